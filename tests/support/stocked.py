"""A real ComfyUI with tiny models, faulty files and the tests' own nodes in its folders."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import torch
from filelock import FileLock
from huggingface_hub import snapshot_download
from PIL import Image
from safetensors.torch import load_file, save_file

from harness.environment import REUSE_MEMORY, VAE, comfyui_path
from harness.server import serve

from . import omnigen
from .paths import EXAMPLES, SUPPORT

# Streams, pinned memory and paging are not simulated.
PLAIN_CUDA = ["dynamic-vram", "async-offload", "pinned-memory", "cuda-malloc"]
INSTALL_WINOGRAD = """
from . import winograd
winograd.install()
NODE_CLASS_MAPPINGS = {}
"""


def stock(base):
    """Fill a data folder. Lanes of tests that run side by side copy what the first one made."""
    if not (lanes := os.environ.get("OMNIPANO_LANES_FOLDER")):
        _fill(base)
        return
    original, unfinished = Path(lanes, "stock"), Path(lanes, f"stock.{os.getpid()}")
    with FileLock(original.with_suffix(".lock")):
        if not original.exists():
            _fill(unfinished)
            unfinished.rename(original)
    shutil.copytree(original, base, dirs_exist_ok=True)


def _fill(base):
    models = base / "models"
    for folder in (base / "input", models / "vae", models / "loras"):
        folder.mkdir(parents=True)
    maker = SUPPORT / "native_models.py"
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
    settings = helper / "preprocessor_config.json"  # It would enlarge each view, to 800 pixels.
    size = {"size": {"shortest_edge": 384, "longest_edge": 384}}
    settings.write_text(json.dumps(json.loads(settings.read_bytes()) | size), encoding="utf-8")
    omnigen.cache_as_download(models / "omnigen" / "diffusers", base / "hub", "tiny/gen")


def stocked_server(base, stocked=None, mebibytes=0, options=()):
    """With the models of the folder `stocked`, and perhaps on a simulated card of that size."""
    (base / "custom_nodes").mkdir(exist_ok=True)
    for name in ("odd_nodes.py", "architectures.py", "spies.py", "stand_ins.py"):
        shutil.copy(SUPPORT / name, base / "custom_nodes")
    kernels = base / "custom_nodes" / "kernels"
    kernels.mkdir(exist_ok=True)
    shutil.copy(SUPPORT / "winograd.py", kernels)
    (kernels / "__init__.py").write_text(INSTALL_WINOGRAD, encoding="utf-8")
    if stocked:
        (base / "input").mkdir(exist_ok=True)
        shutil.copy(stocked / "input" / "photo.png", base / "input")
        options = [*options, "--models-directory", stocked / "models"]
    variables = {"HF_HUB_CACHE": str((stocked or base) / "hub"), "HF_HUB_OFFLINE": "1"}
    if mebibytes:
        options = [*options, *(f"--disable-{name}" for name in PLAIN_CUDA), "--reserve-vram=0"]
        variables |= REUSE_MEMORY | {"CUDA_VISIBLE_DEVICES": ""}  # a real card would mix in
    else:
        options = [*options, "--fp32-text-enc"]  # which it would else convert for every prompt
    launcher = [SUPPORT / "card.py", str(mebibytes)] if mebibytes else []
    return serve(base, base / "output", "My-Omni.Pano", variables, options, launcher)
