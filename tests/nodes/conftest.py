import shutil
import subprocess
import sys

import pytest
import torch
from huggingface_hub import snapshot_download
from PIL import Image
from playwright.sync_api import sync_playwright
from safetensors.torch import load_file, save_file

from harness.environment import ROOT, VAE, comfyui_path
from harness.server import serve
from support import omnigen
from support.canvas import launch, open_canvas
from support.paths import EXAMPLES


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real ComfyUI for all tests, with tiny OmniGens and faulty files in its folders."""
    base = tmp_path_factory.mktemp("comfyui")
    models = base / "models"
    for folder in (base / "input", models / "vae", models / "loras"):
        folder.mkdir(parents=True)
    maker = ROOT / "tests" / "support" / "native_models.py"
    subprocess.run([sys.executable, maker, models], cwd=comfyui_path(), check=True)
    oracle = omnigen.tiny_diffusers()
    omnigen.save_original(oracle, models / "omnigen" / "original")
    omnigen.save_diffusers(oracle, models / "omnigen" / "diffusers")
    omnigen.save_lora(models / "loras" / "tiny")
    cut = omnigen.save_original(oracle, models / "omnigen" / "cut") / "model.safetensors"
    cut.write_bytes(cut.read_bytes()[:-1000])
    oracle.layers[0].mlp.gate_up_proj.weight *= 1000
    omnigen.save_original(oracle, models / "omnigen" / "loud")

    other = {key: tensor.half() for key, tensor in load_file(VAE).items()}
    for key in ("quant_conv.weight", "quant_conv.bias"):  # SDXL's shape, but other latents
        other[key] = other[key][torch.tensor([3, 2, 1, 0, 7, 6, 5, 4])]
    save_file(other, models / "vae" / "other.safetensors")
    Image.open(EXAMPLES / "hotel_room.jpg").resize((96, 64)).save(base / "input" / "photo.png")

    helper = models / "omnipano_helpers" / "detr"
    snapshot_download(
        "facebook/detr-resnet-50", allow_patterns=["*.json", "*.safetensors"], local_dir=helper
    )
    (base / "custom_nodes").mkdir()
    shutil.copy(ROOT / "tests" / "support" / "odd_nodes.py", base / "custom_nodes")
    omnigen.cache_as_download(models / "omnigen" / "diffusers", base / "hub", "tiny/gen")
    offline = {"HF_HUB_CACHE": str(base / "hub"), "HF_HUB_OFFLINE": "1"}
    with serve(base, base / "output", pack_name="My-Omni.Pano", variables=offline) as running:
        yield running


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="module")
def browser(playwright):
    with launch(playwright) as running:
        yield running


@pytest.fixture(scope="module")
def canvas(server, browser):
    """The real frontend, with the classic canvas."""
    with open_canvas(browser, server) as page:
        yield page
