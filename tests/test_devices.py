"""The paths that a GPU takes. With none, tensors that have no values stand in for its own.

Those refuse to mix with the CPU's and to be read, so a stray device or a wait is an error.
"""

import pytest
import torch

from omnipano.omni_core.generation import Request, plan
from omnipano.omni_core.weights.checkpoint import open_checkpoint
from omnipano.omni_core.weights.loading import load_model
from omnipano.sphere_core.asig.field_files import SHIPPED, load_field
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.rendering import Sphere, render
from omnipano.sphere_core.conversion import Conversion
from omnipano.sphere_core.devices import explaining_no_room
from omnipano.sphere_core.geometry import Fisheye
from omnipano.sphere_core.kinds import KINDS
from omnipano.sphere_core.seamless.wrap import circular_convolutions, fold, widen
from support import omnigen

GPU = torch.device("cuda" if torch.cuda.is_available() else "meta")


def same_as_on_the_cpu(job, tolerance):
    result, expected = job(GPU), job(torch.device("cpu"))
    assert (result.device.type, result.shape) == (GPU.type, expected.shape)
    if not result.is_meta:
        assert (result.cpu() - expected).norm() <= tolerance * expected.norm()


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


@pytest.mark.parametrize("kind", KINDS)
def test_a_conversion_there_and_back(kind):
    image = torch.rand(1, 3, 32, 64)

    def convert(device):
        there = Conversion("equirect", kind)(image.to(device))
        return Conversion(kind, "equirect", 64)(*there)[0]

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
