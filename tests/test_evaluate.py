import json
import math

import numpy as np
import pytest
import torch
from pypiqe import piqe as reference_piqe
from scipy import linalg

from harness.environment import comfyui_path
from omnipano.cli import main
from omnipano.omni_core.views import split
from omnipano.sphere_core.geometry import Viewports
from omnipano.sphere_core.metrics import networks
from omnipano.sphere_core.metrics.fidelity import edit_fidelity, view_agreement
from omnipano.sphere_core.metrics.piqe import piqe
from omnipano.sphere_core.metrics.protocols import CROPS, compare
from support import omnigen
from support.sphere import cap

CPU = torch.device("cpu")


@pytest.mark.parametrize("noise", [0, 0.1])
def test_piqe_matches_the_port_of_matlab_s(hotel, noise):
    grey = hotel[:, :1, 200:360, 300:492] + noise * torch.rand(160, 192)
    grey = (255 * grey / grey.max()).round()

    ours = piqe(grey.expand(1, 3, -1, -1) / 255)

    assert float(ours) == pytest.approx(reference_piqe(grey[0, 0].byte().numpy())[0], abs=1e-3)


def test_views_agree_unless_one_is_off_and_an_edit_is_scored_in_its_two_parts():
    layout, grey = Viewports(64, 100.0), torch.full((1, 3, 64, 128), 0.5)
    views = split(grey, layout).pixels[0]
    brighter = views + 0.1 * (torch.arange(6) == 1)[:, None, None, None]
    truth = grey + 0.3 * cap(128, 0, 0, 20)

    assert view_agreement(views, layout) > 90
    assert view_agreement(brighter, layout) == pytest.approx(20 + 10 * math.log10(3), abs=0.3)
    assert edit_fidelity(grey + 0.01, grey, truth) == pytest.approx((10.75, 40), abs=0.01)


def test_fid_kid_and_is_have_their_closed_forms():
    torch.manual_seed(0)
    real, made = torch.randn(60, 4), 2 * torch.randn(60, 4) + 1
    logits = 50 * torch.eye(3).repeat(20, 1)
    surveys = (
        {(crop, name): x for crop in CROPS for name, x in (("features", each), ("logits", logits))}
        for each in (made, real)
    )

    row = compare(*surveys)["fisheye"]

    first, second = np.cov(real.T), np.cov(made.T)
    spread = np.trace(first + second - 2 * linalg.sqrtm(first @ second).real)
    assert row["FID"] == pytest.approx(float((real - made).mean(0).square().sum()) + spread, 1e-4)
    rr, mm, rm = ((a @ b.T / 4 + 1) ** 3 for a, b in ((real, real), (made, made), (real, made)))
    within = (rr.sum() - rr.trace() + mm.sum() - mm.trace()) / (60 * 59)
    assert row["KID x100"] == pytest.approx(100 * float(within - 2 * rm.mean()), 1e-3)
    assert row["IS"] == pytest.approx(3, 1e-3)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A tiny CLIP with random weights."""
    import transformers as t

    folder = tmp_path_factory.mktemp("clip")
    sizes = {
        "hidden_size": 16,
        "intermediate_size": 8,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
    }
    t.CLIPModel(
        t.CLIPConfig(text_config=sizes, vision_config=sizes, projection_dim=8)
    ).save_pretrained(folder)
    words = t.CLIPTokenizer.from_pretrained(
        comfyui_path() / "comfy" / "sd1_tokenizer", model_max_length=77
    )
    t.CLIPProcessor(t.CLIPImageProcessor(), words).save_pretrained(folder)
    return str(folder)


@torch.no_grad()
@pytest.mark.slow
def test_embeddings_give_clip_s_own_similarity(clip, hotel):
    import transformers as t

    square, ours = hotel[..., :224, :224], networks.load_embedder(clip, CPU)
    model, processor = t.CLIPModel.from_pretrained(clip), t.CLIPProcessor.from_pretrained(clip)
    inputs = processor(text=["a room"], images=(255 * square).round().byte(), return_tensors="pt")

    similarity = torch.cosine_similarity(ours.look(square), ours.read("a room"))

    expected = model(**inputs).logits_per_image[0] / model.logit_scale.exp()
    torch.testing.assert_close(similarity, expected)


def test_the_standard_inception_is_read_only_with_its_hash(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    (tmp_path / "hub" / "checkpoints").mkdir(parents=True)
    torch.save({}, tmp_path / "hub" / "checkpoints" / "weights-inception-2015-12-05-6726825d.pth")

    with pytest.raises(OSError, match=r"is damaged.*--features timm/"):
        networks.load_classifier("inception-2015-12-05", CPU)


@pytest.mark.slow
def test_a_model_and_then_its_results_are_scored_and_the_report_names_its_networks(tmp_path, clip):
    model = omnigen.save_original(omnigen.tiny_diffusers(), tmp_path / "model")
    rooms, lora = tmp_path / "rooms", tmp_path / "lora"

    def run(*words):
        assert main([*map(str, words)]) == 0

    def report(name, data, *words):
        run("evaluate", data, "-o", tmp_path / name, "--features", "timm/resnet18.a1_in1k", *words)
        return json.loads((tmp_path / name / "report.json").read_bytes())

    run("dataset", "rooms", "-o", rooms, "--count", 1, "--width", 64)
    run("train", "omni", rooms, "-o", lora, "--model", model, "--steps=1", "--view-size=16")
    sampling = ["--model", model, "--lora", lora, "--steps=1", "--tasks", "text", "decorate"]
    sampled = report("sampled", rooms, "--clip", clip, *sampling)
    results = tmp_path / "sampled" / "results"
    itself = report("itself", results, "--clip", "none", "--results", results)

    decorate = sampled["tasks"]["decorate"]
    # 40 dB is an error of 1%. Soft shadows reach faintly beyond what counts as changed.
    assert decorate["outside it, copying"] > 40 > decorate["inside the change, copying"]
    assert {"CLIP-FID", "CLIP score", "PIQE", "IS"} < sampled["sets"]["perspective"].keys()
    assert all(abs(itself["sets"][c]["FID"]) < 0.1 < sampled["sets"][c]["FID"] for c in CROPS)
    text = (tmp_path / "itself" / "report.md").read_text(encoding="utf-8")
    assert "resnet18.a1_in1k, not the standard network" in text and "Left out: FAED" in text
