import math
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from diffusers import FlowMatchEulerDiscreteScheduler

from harness.environment import CACHE
from omnipano.omni_core.generation import Request, choose_layout, generate, plan
from omnipano.omni_core.prompts import OMNIGEN_NEGATIVE, tokenize
from omnipano.omni_core.sampling import sample_euler, sample_multistep, uniform_times
from omnipano.omni_core.weights.checkpoint import open_checkpoint
from omnipano.omni_core.weights.loading import load_model
from omnipano.omni_core.weights.metadata import ModelMetadata
from omnipano.sphere_core.geometry import Viewports
from support import omnigen

CPU, SHAPE = torch.device("cpu"), (6, 4, 4, 4)


@pytest.mark.parametrize("original_max", [4096, 140])  # at 140, the branches' factors differ
@pytest.mark.parametrize(("images", "negative"), [(0, ""), (1, ""), (2, "blurry")])
def test_every_cached_step_equals_diffusers_uncached(tmp_path, original_max, images, negative):
    oracle = omnigen.tiny_diffusers(original_max)
    model = load_model(open_checkpoint(omnigen.save_diffusers(oracle, tmp_path)))
    inputs = [torch.randn(SHAPE) for _ in range(images)]
    checked = plan(model, Request("Remove the sofa.", negative, steps=4), inputs, SHAPE)
    estimates = []

    result = generate(model.network, checked, CPU, lambda _, clean: estimates.append(clean[0]))

    texts = [("Remove the sofa.", inputs), ("", inputs), (negative or OMNIGEN_NEGATIVE, [])]
    branches = [tokenize(model.tokenizer, *text).pieces for text in texts]
    scheduler = FlowMatchEulerDiscreteScheduler(invert_sigmas=True, num_train_timesteps=1)
    scheduler.set_timesteps(sigmas=np.linspace(1, 0, 5)[:4])
    x = checked.noise[0]
    for t, estimate in zip(scheduler.timesteps, estimates, strict=True):
        c, i, u = (omnigen.diffusers_velocity(oracle, b, x, float(t)) for b in branches)
        v = u + 1.8 * (i - u) + 2.5 * (c - i) if images else u + 3 * (c - u)
        torch.testing.assert_close(estimate, x + (1 - t) * v, atol=3e-4, rtol=0)
        x = scheduler.step(v, t, x).prev_sample
    torch.testing.assert_close(result[0], x, atol=3e-4, rtol=0)


def test_branches_in_one_batch_give_what_they_do_one_at_a_time(base, monkeypatch):
    model, batches = load_model(base), []
    model.network.register_forward_pre_hook(lambda _, inputs: batches.append(len(inputs[0])))
    checked = plan(model, Request("Remove the sofa.", steps=1), [torch.randn(SHAPE)], SHAPE)

    together = generate(model.network, checked, CPU)
    monkeypatch.setattr("omnipano.omni_core.generation.MAX_BATCH_TOKENS", 0)
    singly = generate(model.network, checked, CPU)

    assert batches == [3, 1, 1, 1]
    torch.testing.assert_close(together, singly, atol=1e-4, rtol=0)


def test_an_edit_does_not_reuse_the_noise_that_made_its_input(base):
    model, request = load_model(base), Request("a room", seed=7)

    made, again = (plan(model, request, [], SHAPE).noise for _ in range(2))
    edited = plan(model, request, [torch.zeros(SHAPE)], SHAPE).noise

    assert torch.equal(made, again)
    assert not torch.allclose(made, edited)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_follows_full_precision(base, dtype):
    def sample(dtype):
        model = load_model(base, dtype=dtype)
        return generate(
            model.network, plan(model, Request("a", steps=2, guidance=1), [], SHAPE), CPU
        )

    half, full = sample(dtype), sample(torch.float32)

    assert (half - full).norm() / full.norm() < 8 * torch.finfo(dtype).eps


def test_an_overflow_in_fp16_is_an_error_that_names_the_remedy(oracle, tmp_path):
    oracle.layers[0].mlp.gate_up_proj.weight *= 1000
    base = open_checkpoint(omnigen.save_diffusers(oracle, tmp_path))

    def sample(dtype):
        model = load_model(base, dtype=dtype)
        return generate(model.network, plan(model, Request("a", steps=2), [], SHAPE), CPU)

    assert sample(torch.bfloat16).isfinite().all()
    with pytest.raises(FloatingPointError, match=r"fp16.*bf16 or fp32"):
        sample(torch.float16)


TWO_STEPS = """
import sys, torch, transformers
from pathlib import Path
from omnipano.omni_core.generation import Request, generate, plan
from omnipano.omni_core.sampling import uniform_times, sample_euler, sample_multistep
from omnipano.omni_core.weights.checkpoint import open_checkpoint
from omnipano.omni_core.weights.loading import load_model
model = load_model(open_checkpoint(Path(sys.argv[1])))
checked = plan(model, Request("a room", steps=2), [], (6, 4, 4, 4))
torch.save(generate(model.network, checked, torch.device("cpu")), sys.argv[2])
print(transformers.__version__)
"""


@pytest.mark.slow
def test_the_oldest_and_newest_transformers_give_one_result(base, folder, tmp_path):
    old = {**os.environ, "PYTHONPATH": str(CACHE / "old-transformers")}
    command = [sys.executable, "-c", TWO_STEPS, folder, tmp_path / "old.pt"]
    version = subprocess.check_output(command, env=old, cwd=tmp_path, text=True)
    model = load_model(base)

    newest = generate(model.network, plan(model, Request("a room", steps=2), [], SHAPE), CPU)

    assert version.strip() == "4.50.3"
    torch.testing.assert_close(torch.load(tmp_path / "old.pt", weights_only=True), newest)


def test_six_views_need_training_or_consent():
    with pytest.raises(ValueError, match=r"never trained on panoramas.*text_to_360"):
        choose_layout(ModelMetadata(), [], allow_untrained=False)

    assert choose_layout(ModelMetadata(), [], allow_untrained=True) == Viewports(256, 110)


def test_views_of_another_layout_are_refused_even_with_consent():
    with pytest.raises(ValueError, match=r"256 px views of 110°.*256 px views of 100°"):
        choose_layout(
            ModelMetadata(Viewports(256, 100)), [Viewports(256, 110)], allow_untrained=True
        )


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((1, 4, 5, 4), "multiple of 16"),
        ((1, 4, 258, 4), "at most 2048"),
        ((6, 4, 200, 200), "limit"),
    ],
)
def test_a_size_that_the_model_cannot_take_is_refused(base, shape, message):
    with pytest.raises(ValueError, match=message):
        plan(load_model(base), Request("a"), [], shape)


def test_the_fast_solver_is_of_second_order():
    def error(solve, steps):
        end = solve(lambda x, t: x, torch.ones(1).double(), uniform_times(steps))
        return abs(float(end) - math.e)

    assert error(sample_multistep, 40) / error(sample_multistep, 80) == pytest.approx(4, rel=0.2)
    assert error(sample_multistep, 18) < 0.5 * error(sample_euler, 18)


@pytest.mark.parametrize("guidance", [1, 3])
def test_the_fast_preset_does_at_most_two_fifths_of_the_work(base, guidance):
    model, calls = load_model(base), []
    model.network.register_forward_hook(lambda _, inputs, __: calls.extend([fast] * len(inputs[0])))

    for fast in (False, True):
        request = Request("a room", guidance=guidance, fast=fast)
        generate(model.network, plan(model, request, [], (6, 4, 2, 2)), CPU)

    assert calls.count(False) == (50 if guidance == 1 else 100) >= calls.count(True) / 0.4
