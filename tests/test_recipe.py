"""The recipe for the starters, at toy size with a tiny random VAE, on a clock that counts work."""

import shutil
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from unittest.mock import patch

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from torch.optim.optimizer import register_optimizer_step_post_hook

import train_starters
from omnipano.omni_core.prompts import tokenize
from omnipano.omni_core.rooms.pairs import vocabulary
from omnipano.omni_core.suitability import require_editable
from omnipano.omni_core.weights.checkpoint import open_checkpoint
from omnipano.sphere_core.asig.field_files import load_field
from omnipano.sphere_core.asig.starter import STARTER
from omnipano.sphere_core.asig.unet_files import read_metadata
from omnipano.sphere_core.datasets.tasks import TASKS
from omnipano.sphere_core.files.writing import write_image
from recipes import ablation_scores, data, halves, network, plan, pool
from support.card import Card
from support.diffusion import tiny_vae

MIB = 2**20
FIELD_BYTES = 5.1 * MIB  # with an adapter for the SDXL VAE


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A folder with `photos`, a diffusers folder `vae`, and its `pieces`."""
    folder = tmp_path_factory.mktemp("inputs")
    for name in ("street", "hotel_room_1k"):
        write_image(folder / "photos" / f"{name}.png", torch.rand(3, 64, 128))
    tiny_vae().save_pretrained(folder / "vae")
    halves.write_pieces(str(folder / "vae"), folder / "pieces", MIB / 2)
    return folder


@pytest.fixture
def recipe(inputs, monkeypatch):
    """The command. Each step of AdamW takes a second, as does each shard, and nothing else does."""
    events, make = [], pool.Shard.of
    briefly = dict.fromkeys(["mean_rooms", "scored_rooms", "ablation_rooms", "sampling_steps"], 1)
    monkeypatch.setitem(plan.SIZES, "toy", replace(plan.SIZES["toy"], **briefly))
    monkeypatch.setattr("recipes.timing.monotonic", lambda: len(events))
    monkeypatch.setattr(pool.Shard, "of", lambda *args: events.append(None) or make(*args))
    monkeypatch.setattr(halves, "require_sdxl_latents", lambda _: None)
    monkeypatch.setattr("omnipano.sphere_core.training.loop.save_plot", lambda *_: None)

    def tick(optimizer, *_):
        if isinstance(optimizer, torch.optim.AdamW):
            events.append(optimizer.param_groups[0]["lr"])

    def run(work, seconds, *options, vae=inputs / "pieces"):
        """Returns each second's learning rate, or None for a shard."""
        start, sizes = len(events), ["--size", "toy", "--minutes", seconds / 60, "--vae", vae]
        train_starters.main([*map(str, [inputs / "photos", work, *sizes, *options])])
        return events[start:]

    with register_optimizer_step_post_hook(tick):
        yield run


@contextmanager
def older_card():
    """A simulated card without bf16, in whose backward pass a CPU would take minutes."""
    with Card().plugged_in() as card, patch("torch.cuda.get_device_capability", lambda _: (7, 5)):
        yield card


@pytest.mark.slow
@pytest.mark.parametrize("on_card", [False, True])
def test_every_stage_runs_and_its_weights_load(recipe, tmp_path, on_card):
    is_simulated = on_card and not torch.cuda.is_available()
    with older_card() if is_simulated else nullcontext():
        recipe(tmp_path, 1)

    results = tmp_path / "results"
    report = (results / "report.md").read_text(encoding="utf-8")
    metadata = open_checkpoint(results / "omni_starter.safetensors").metadata
    unet = results / "asig_starter.safetensors"
    assert all(f"| {task} |" in report for task in TASKS)
    assert all(claim.measure in report for claim in ablation_scores.CLAIMS)
    assert {path.stem for path in results.glob("*.jpg")} == {"omni", "asig", "ablations"}
    assert load_file(unet).keys() == load_file(STARTER).keys()
    assert read_metadata(unet).family == read_metadata(STARTER).family
    assert load_field(results / "asig_field.safetensors").field.adapter is not None
    with pytest.raises(ValueError, match="can only change the light"):
        require_editable(metadata, "Remove the sofa on my left.", photograph=True)
    assert recipe(tmp_path, 1, "--stages", "omni", "asig", "field", "ablations") == []


@pytest.mark.slow
def test_a_paused_run_leaves_usable_weights_and_resumes_exactly(recipe, inputs, tmp_path):
    """It is given the encoder's pieces alone."""
    vae = shutil.copytree(inputs / "pieces", tmp_path / "vae", ignore=shutil.ignore_patterns("de*"))
    seconds, omni_only = 12 / plan.SHARES["omni"], ["--stages", "omni"]
    paused, whole = (tmp_path / name / "results" / "omni_starter.safetensors" for name in "ab")

    first = recipe(tmp_path / "a", seconds, *omni_only, "--pause-after", 5.5 / 60, vae=vae)
    early = open_checkpoint(paused).family
    second = recipe(tmp_path / "a", seconds, *omni_only, vae=vae)
    unbroken = recipe(tmp_path / "b", seconds, *omni_only, vae=vae)

    assert first + second == unbroken and len(unbroken) == 13  # a step began at the 12th second
    assert None in first and None in second  # the pool grew in both calls
    assert early != open_checkpoint(paused).family
    torch.testing.assert_close(load_file(paused), load_file(whole))
    with pytest.raises(FileNotFoundError, match="lacks the decoder"):
        recipe(tmp_path / "c", seconds, vae=vae)
    assert not (tmp_path / "c").exists()


def test_the_pieces_hold_each_half_and_a_lost_one_is_named(inputs, tmp_path):
    whole = load_file(inputs / "vae" / "diffusion_pytorch_model.safetensors")
    pieces = shutil.copytree(inputs / "pieces", tmp_path / "pieces")

    joined = halves.read_halves(str(pieces), halves.HALVES)

    torch.testing.assert_close(joined, {name: weight.half() for name, weight in whole.items()})
    assert max(path.stat().st_size for path in pieces.iterdir()) < 0.52 * MIB  # with its header
    next(pieces.glob("decoder-2-*")).unlink()
    with pytest.raises(FileNotFoundError, match="lacks decoder-2-of"):
        halves.read_halves(str(pieces), ["decoder"])


@pytest.mark.usefixtures("recipe")
def test_a_flat_photo_is_refused_before_any_training(inputs, tmp_path):
    (tmp_path / "photos").mkdir()
    Image.new("RGB", (64, 48), "grey").save(tmp_path / "photos" / "flat.png")
    folders = [str(tmp_path / name) for name in ("photos", "work")]

    with pytest.raises(ValueError, match=r"flat\.png"):
        train_starters.main([*folders, "--vae", str(inputs / "pieces"), "--stages", "omni"])

    assert not (tmp_path / "work").exists()


def test_held_out_scenes_stay_out_in_any_of_their_sizes(inputs):
    assert [path.stem for path in data.training_photos(inputs / "photos")] == ["street"]


@pytest.mark.parametrize(
    ("flops", "size"), [(1e11 * 180, "toy"), (1e11 * 7200, "small"), (7e14 * 1080, "full")]
)
def test_the_size_follows_the_device_and_the_budget(flops, size):
    assert plan.choose_size(flops) == size


def test_the_full_size_fits_the_limit_and_starts_aimed_at_its_input():
    size, tokenizer = plan.SIZES["full"].omni, network.build_tokenizer(vocabulary())
    torch.manual_seed(0)
    model = network.build_network(size, tokenizer.get_vocab_size())
    block, seen, latents = model.llm.layers[0], [], torch.randn(2, 6, 4, 32, 32)
    stored = 2 * sum(each.numel() for each in model.state_dict().values()) + len(tokenizer.to_str())
    del model.llm.layers[1:]
    block.forward = lambda x, angles, *_: seen.append(block.project(x, angles)) or x

    with torch.no_grad():
        prefix = tokenize(tokenizer, "Remove the sofa on my left.", [latents[0]])
        cache = model.prefill([prefix], 1536, torch.device("cpu"))
        model(latents[1:], torch.zeros(1), cache)

    queries, keys = seen[0][0][0, 0, 1:], cache.layers[0].keys[0, 0]
    looked_at = (queries @ keys.T).argmax(1) - len(prefix.pieces[0])
    assert (looked_at == torch.arange(1536)).float().mean() > 0.9
    assert stored < 14 * MIB and stored + STARTER.stat().st_size < 24 * MIB - FIELD_BYTES


@pytest.mark.parametrize(
    ("mean", "expected"),
    [(3.2, "holds"), (3.1, "no clear difference"), (-3.2, "the reverse holds")],
)
def test_an_ablation_is_answered_by_student_s_table(mean, expected):
    """Four rooms with a standard error of 1, for which the table has 3.18."""
    gains = [mean + offset * 3**0.5 for offset in (-1, -1, 1, 1)]

    assert ablation_scores.answer([*gains, float("nan")]) == expected
