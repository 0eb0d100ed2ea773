"""The paths that a GPU takes, on CUDA if there is one, and else on the simulated card."""

from contextlib import nullcontext
from itertools import cycle

import pytest
import torch

from omnipano.omni_core.generation import Request, generate, plan
from omnipano.omni_core.sampling import sample_euler
from omnipano.omni_core.weights.checkpoint import open_checkpoint
from omnipano.omni_core.weights.loading import load_model
from omnipano.sphere_core.asig.autoencoder import SphereVae
from omnipano.sphere_core.asig.field_files import SHIPPED, load_field
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.rendering import Sphere, render
from omnipano.sphere_core.choices import KINDS
from omnipano.sphere_core.geometry import Fisheye
from omnipano.sphere_core.runtime.devices import explaining_no_room
from omnipano.sphere_core.seamless.wrap import circular_convolutions, fold, widen
from support import omnigen
from support.card import CUDA, Card
from support.diffusion import tiny_vae
from support.frames import reprojection

REAL = torch.cuda.is_available()


def same_as_on_the_cpu(job, tolerance):
    expected = job(torch.device("cpu"))
    with nullcontext() if REAL else Card().plugged_in():
        result = job(CUDA)
        assert (result.device, result.shape) == (CUDA, expected.shape)
        assert (result.cpu() - expected).norm() <= tolerance * expected.norm()


def require_quiet_steps(folder, fast):
    """More steps of sampling take no more waits for the card, and no more transfers."""
    base = open_checkpoint(omnigen.save_original(omnigen.tiny_diffusers(), folder / "model"))
    model, counts = load_model(base), []
    with Card().plugged_in() as card:
        model.network.to(CUDA)
        for steps in (6, 6, 18):
            card.counts.clear()
            request = Request("A room", steps=steps, fast=fast)
            generate(model.network, plan(model, request, [], (6, 4, 4, 4)), CUDA)
            counts.append((card.counts["waits"], card.counts["transfers"]))
    assert counts[1] == counts[2], "A step waits for the card"


@pytest.mark.parametrize("fast", [False, True])
def test_omni_s_steps_never_wait_for_the_card(tmp_path, fast):
    require_quiet_steps(tmp_path, fast)


@pytest.mark.parametrize(
    ("planted", "message"),
    [(lambda v: v.cpu(), "two devices"), (lambda v: v.cpu().to(v.device), "A step waits")],
)
def test_a_planted_cpu_call_is_caught(tmp_path, monkeypatch, planted, message):
    def faulty(velocity, *args):
        return sample_euler(lambda x, t: planted(velocity(x, t)), *args)

    monkeypatch.setattr("omnipano.omni_core.generation.sample_euler", faulty)

    with pytest.raises((RuntimeError, AssertionError), match=message):
        require_quiet_steps(tmp_path, fast=False)


def test_the_simulated_card_has_a_limit_and_gets_its_memory_back():
    with Card(1000).plugged_in() as card:
        held = torch.zeros(200, device=CUDA)
        with pytest.raises(torch.OutOfMemoryError):
            held + 1
        held = held[:10].cpu()

        assert (card.used, card.counts["waits"], card.counts["bytes"]) == (0, 1, 40)


def test_an_omni_step(tmp_path):
    base = open_checkpoint(omnigen.save_original(omnigen.tiny_diffusers(), tmp_path / "model"))
    model, image = load_model(base, dtype=torch.bfloat16), torch.randn(6, 4, 4, 4)
    checked = plan(model, Request("Remove it"), [image], image.shape)

    def step(device):
        network = load_model(base, dtype=torch.bfloat16).network.to(device)
        cache = network.prefill([checked.branches[0].prefix], 24, device)
        return network(checked.noise.to(device), torch.zeros(1, device=device), cache)

    same_as_on_the_cpu(step, 0.06)


def test_padded_and_wrapped_convolutions():
    maps = torch.rand(10, 3, 16, 16)

    def step(device):
        torch.manual_seed(0)
        layer = torch.nn.Conv2d(3, 3, 3, padding=1).to(device)
        with seam_aware(layer):
            padded = layer(maps.to(device))
        with circular_convolutions([layer]):
            return fold(widen(layer(padded), 8), 8)

    same_as_on_the_cpu(step, 0.01)


@torch.no_grad()
def test_patches_wait_in_ram_only_when_the_card_is_full_and_decode_alike():
    module, latents = tiny_vae(), torch.randn(10, 4, 4, 4)
    expected = SphereVae(module, torch.device("cpu"), torch.float32).decode(latents)[0]
    every_third = cycle([True, True, False]).__next__
    downloads = []

    with Card().plugged_in() as card:
        module.to(CUDA)
        for has_room in (lambda: True, every_third, lambda: False):
            vae = SphereVae(module, CUDA, torch.float32, has_room, patchwise_from=0)
            card.counts.clear()
            decoded = vae.decode(latents)[0]
            downloads.append(card.counts["waits"])
            torch.testing.assert_close(decoded.cpu(), expected, atol=1e-4, rtol=0)

    assert downloads[0] < 5 < downloads[1] < downloads[2]


@pytest.mark.parametrize("kind", KINDS)
def test_a_conversion_there_and_back(kind):
    image = torch.rand(1, 3, 32, 64)

    def convert(device):
        there = reprojection("equirect", kind)(image.to(device))
        return reprojection(kind, "equirect", 64)(*there)[0]

    same_as_on_the_cpu(convert, 0.02)


def test_rendering_with_the_field():
    sphere = Sphere(torch.rand(10, 3, 32, 32), torch.rand(10, 16, 32, 32))

    def draw(device):
        field = load_field(SHIPPED).field.to(device)
        return next(render(sphere.to(device), field, [Fisheye(64, 64)]))

    same_as_on_the_cpu(draw, 0.01)


@pytest.mark.parametrize(
    ("raised", "expected"),
    [
        (torch.cuda.OutOfMemoryError("CUDA out of memory."), "no room for training. Wait."),
        (RuntimeError("CUDA error: out of memory"), "no room for training. Wait."),
        (RuntimeError("shapes differ"), "shapes differ"),
    ],
)
def test_a_lack_of_memory_gets_the_innermost_remedy_and_the_type_that_comfyui_knows(
    raised, expected
):
    outer, inner = explaining_no_room("the VAE", "Shrink."), explaining_no_room("training", "Wait.")

    with pytest.raises(RuntimeError, match=expected) as caught, outer, inner:
        raise raised

    assert isinstance(caught.value, torch.cuda.OutOfMemoryError) == ("memory" in str(raised))
