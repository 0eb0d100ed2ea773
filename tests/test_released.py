"""What users stored with version 1 of our formats opens whole. That release wrote these files."""

from dataclasses import make_dataclass

import pytest
import torch

from omnipano.cli import main
from omnipano.omni_core.any2omni import object_pairs, pretrained
from omnipano.omni_core.any2omni.object_pairs import own_job
from omnipano.omni_core.training.finetune import Recipe
from omnipano.omni_core.weights.checkpoint import STARTER, open_checkpoint
from omnipano.omni_core.weights.lora import open_lora
from omnipano.sphere_core.asig.training.field import FieldRecipe
from omnipano.sphere_core.asig.training.unet import UnetRecipe
from omnipano.sphere_core.datasets import building
from omnipano.sphere_core.datasets.manifest import Record, read_all, read_dataset
from omnipano.sphere_core.geometry import Viewports
from omnipano.sphere_core.training.fitting import run_id

pytestmark = pytest.mark.slow

TRAININGS = {
    "omni": "--rank 1 --view-size 16 --batch-size 2",
    "asig": "--rank 1 --level 2 --batch-size 1",
    "field": "--level 2 --turns 1 --perceptual 0",
}
BUILDS = [
    "folder photos -o set --turns 2",
    "folder bare -o set",
    "pairs depth maps photos -o set",
    "objects photos -o set --segmenter boxes --inpainter patches",
    "rooms -o set --count 1 --width 64",
]


@pytest.fixture(autouse=True)
def among_them(released, monkeypatch):
    monkeypatch.chdir(released)


@pytest.mark.parametrize("kind", TRAININGS)
def test_a_stopped_run_goes_on_from_its_step(released, kind):
    work = released / f"stopped_{kind}.safetensors.omnipano-training"
    before = torch.load(work / "checkpoint.pt", weights_only=True)
    words = f"train {kind} photos -o stopped_{kind}.safetensors --steps 2 --review-every 0"

    assert main(f"{words} {TRAININGS[kind]}".split()) == 0

    after = torch.load(work / "finished.state", weights_only=True)
    assert (before["step"], after["step"]) == (1, 2) and after["losses"][0] == before["losses"][0]


def test_a_finished_lora_loads_and_trains_further(released):
    words = "train omni photos -o more.safetensors --resume omni.safetensors --steps 2"

    assert main(f"{words} --batch-size 2 --review-every 0".split()) == 0

    base = open_checkpoint(STARTER)
    for name in ("omni", "more"):
        assert open_lora(released / f"{name}.safetensors", base).layout.size == 16


def test_a_dataset_keeps_its_rejection_and_no_build_makes_its_scenes_again(released, monkeypatch):
    for helper in (pretrained.HubCaptioner, pretrained.HubDetector):
        monkeypatch.setattr(helper, "__call__", lambda *_: pytest.fail("A scene was made again."))
    folder = released / "set"
    records, pictures = read_all(folder), {p: p.read_bytes() for p in folder.rglob("*.png")}

    assert [main(f"dataset {words}".split()) for words in BUILDS] == [0] * len(BUILDS)

    assert {*read_all(folder)} == {*records} > {*read_dataset(folder)}
    assert {path: path.read_bytes() for path in folder.rglob("*.png")} == pictures


def test_a_dataset_s_edits_outlive_a_rebuild_at_another_width(released):
    folder = released / "set"
    manifest = folder / "manifest.jsonl"
    text = manifest.read_text().replace("A room with green walls", "A study", 1)
    manifest.write_text(text.replace("Make the light bright.", "Brighter, please."))

    for words in ("folder photos -o set --turns 2", "rooms -o set --count 1"):
        assert main(f"dataset {words} --width 96".split()) == 0

    records = read_dataset(folder)
    photos = [r.instruction for r in records if "photos_whole" in r.output_image.parts]
    copy = ["A study", "Inpaint: A study", "outpaint", "outpaint: A study"]
    assert photos == [copy[0], *copy[2:], *copy]  # it was released with one hole rejected
    assert records[-1].instruction == "Brighter, please." and len(read_all(folder)) == 34


@pytest.mark.parametrize(
    ("recipe", "digest"),
    [
        (Recipe(Viewports(16)), "7ab69b219c7e1971"),
        (UnetRecipe(rank=4), "34561911bab7d722"),
        (FieldRecipe(level=2), "9f6b6f03acd9fbfa"),
    ],
)
def test_a_run_keeps_its_digest_when_its_class_is_renamed_and_gains_a_field(recipe, digest):
    later = make_dataclass("Later", [("new", int, 0)], bases=(type(recipe),), frozen=True)

    assert run_id(later(**vars(recipe)), ["café"]).startswith(digest)
    assert not run_id(later(**vars(recipe), new=1), ["café"]).startswith(digest)


def test_a_dataset_keeps_its_digests_when_its_models_classes_are_renamed(released, monkeypatch):
    for name in ("HubCaptioner", "HubDetector", "HubSegmenter", "HubInpainter"):
        monkeypatch.setattr(pretrained, name, type("Renamed", (getattr(pretrained, name),), {}))
    monkeypatch.setattr(object_pairs, "Record", type("Renamed", (Record,), {}))
    monkeypatch.setattr(building, "_store", lambda *_: pytest.fail("A scene was made again."))

    assert [main(f"dataset {words}".split()) for words in BUILDS] == [0] * len(BUILDS)
    grey = torch.full((2, 1, 3, 32, 64), 0.5)
    assert own_job("light", "Dim it.", "", *grey).name == "own/1acfe2b94fff34df"
