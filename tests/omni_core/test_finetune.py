import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from omnipano.cli import main
from omnipano.omni_core.training import finetune
from omnipano.omni_core.training.finetune import Recipe, check_job, choose_recipe, train_lora
from omnipano.sphere_core.geometry import Viewports
from omnipano.sphere_core.training.run import Run, work_folder
from omnipano.sphere_core.vae.codec import Codec
from support.paths import EXAMPLES

RECIPE = Recipe(Viewports(16, 110.0), steps=3, batch_size=2, rank=1)
PLAIN = Codec(lambda _: torch.ones(1, 4, 2, 2), lambda x: torch.rand(len(x), 3, 16, 16))


def trained(output, base, recipe=RECIPE, **options):
    run = Run(output, **options)
    train_lora(check_job(EXAMPLES, base, recipe, run), base, recipe, PLAIN, run)
    return load_file(output)


def test_the_paper_s_preset_is_section_5_1_1(base):
    assert choose_recipe(base, {}, "paper") == Recipe(Viewports(256, 110), 10_000, 16, 1e-3, 16)
    assert choose_recipe(base, {}, "paper", steps=7, rank=0).steps == 7


def test_a_large_model_s_accumulation_and_checkpointing_change_nothing(tmp_path, base, monkeypatch):
    plain = trained(tmp_path / "plain.safetensors", base, precision="fp32")
    monkeypatch.setattr(finetune, "LARGE_WIDTH", 1)

    frugal = trained(tmp_path / "frugal.safetensors", base, precision="fp32")
    halved = trained(tmp_path / "halved.safetensors", base, precision="bf16")

    torch.testing.assert_close(frugal, plain, atol=2e-5, rtol=0)
    assert 0 < max((halved[key] - plain[key]).abs().max() for key in plain if "_B" in key) < 0.007


def test_a_finished_run_goes_on_only_when_asked(tmp_path, base):
    first, longer = tmp_path / "three.safetensors", replace(RECIPE, steps=6)
    three = trained(first, base)

    six = trained(tmp_path / "six.safetensors", base, longer, resume=first)

    torch.testing.assert_close(
        six, trained(tmp_path / "whole.safetensors", base, longer), rtol=0, atol=0
    )
    inherited = Run(tmp_path / "next", resume=first).inherited()
    assert choose_recipe(base, inherited, fov=0) == Recipe(RECIPE.layout, rank=1)
    assert choose_recipe(base, inherited, view_size=32).layout == Viewports(32, 110)
    with pytest.raises(ValueError, match="another model or rank"):
        trained(tmp_path / "a.safetensors", base, replace(longer, rank=2), resume=first)
    with pytest.raises(ValueError, match="has done 3 steps"):
        trained(tmp_path / "b.safetensors", base, resume=first)
    first.unlink()
    again = trained(first, base, replace(RECIPE, learning_rate=0.1))
    assert not any(torch.equal(again[key], three[key]) for key in three if "lora_B" in key)


def test_a_released_checkpoint_resumes(tmp_path, base):
    output, seen = tmp_path / "old.safetensors", []
    work_folder(output).mkdir()
    released = Path(__file__).with_name("released") / "checkpoint_0.2.0.pt"
    shutil.copy(released, work_folder(output) / "checkpoint.pt")

    weights = trained(output, base, replace(RECIPE, steps=4), report=seen.append)

    assert [status.step for status in seen] == [4]
    for name, old in torch.load(released, weights_only=True)["weights"].items():
        new = weights[f"base_model.{name.replace('.default', '')}"]
        assert (new - old).abs().max() < 2e-3  # a step of AdamW


@pytest.mark.slow
def test_two_processes_give_the_weights_of_one(tmp_path, folder):
    assert main(["dataset", "rooms", "-o", str(tmp_path / "rooms"), "--count=1", "--width=64"]) == 0
    words = ["train", "omni", tmp_path / "rooms", "--model", folder, "--view-size=16", "--steps=4"]
    words += ["--batch-size=5", "--precision=fp32", "--review-every=0", "-o"]
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # --multi_gpu is how accelerate starts several processes. With no GPU in sight, they use gloo.
    launch = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes=2",
    ]
    launch += ["--main_process_ip=127.0.0.1", f"--main_process_port={port}", "-m", "omnipano"]
    one, two = tmp_path / "one.safetensors", tmp_path / "two.safetensors"
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}

    said = subprocess.check_output([*launch, *words, two], cwd=tmp_path, env=hidden, text=True)

    if torch.cuda.is_available():  # which this process can no longer hide from itself
        subprocess.run([sys.executable, "-m", "omnipano", *words, one], env=hidden, check=True)
    else:
        assert main([*map(str, words), str(one)]) == 0
    assert said.count(two.name) == 2
    torch.testing.assert_close(load_file(two), load_file(one), atol=2e-5, rtol=0)
