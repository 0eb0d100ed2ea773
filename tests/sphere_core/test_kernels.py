"""Kernels that other hosts have or lack: fused norms on CUDA, and lookups on Apple's GPU."""

from functools import partial

import pytest
import torch
from torch import nn
from torch.nn import functional as F

from omnipano.sphere_core.asig.cube import cross_faded, on_cube
from omnipano.sphere_core.asig.hooks import seam_aware, shared_norms
from omnipano.sphere_core.geometry import Equirect, Icosahedron, resample
from omnipano.sphere_core.geometry.interpolation import sample_flat
from omnipano.sphere_core.runtime.hooking import always_called
from omnipano.sphere_core.seamless.wrap import circular_convolutions

MAPS = torch.rand(30, 4, 4, 4, generator=torch.Generator().manual_seed(0))
HOOKS = [seam_aware, shared_norms, on_cube, lambda network: circular_convolutions([network])]


class Block(nn.Module):
    """While its attribute `switch` is set, it reads its layers' weights and calls neither."""

    def __init__(self, switch):
        super().__init__()
        self.layers = nn.Sequential(nn.GroupNorm(2, 4), nn.Conv2d(4, 4, 3, padding=1))
        self.switch = switch
        setattr(self, switch, True)

    def forward(self, maps):
        if not getattr(self, self.switch):
            return self.layers(maps)
        norm, conv = self.layers
        return F.conv2d(F.group_norm(maps, 2, norm.weight, norm.bias), conv.weight, conv.bias, 1, 1)


@pytest.mark.parametrize("hooked", HOOKS)
def test_a_fused_block_is_hooked_like_a_plain_one_and_is_fused_again_afterwards(hooked):
    block = Block("fused_norm")
    stock = block(MAPS)
    with hooked(block.layers):
        plain = block.layers(MAPS)

    with hooked(nn.Sequential(block)):
        assert torch.equal(block(MAPS), plain)

    assert not torch.allclose(plain, stock, atol=1e-3)
    assert block.fused_norm


@pytest.mark.parametrize("hooked", HOOKS)
def test_a_block_that_goes_round_its_layers_in_an_unknown_way_is_refused(hooked):
    network = nn.Sequential(Block("some_new_kernel"))

    with hooked(network), pytest.raises(RuntimeError, match="Block ran without calling its"):
        network(MAPS)


def test_a_hooked_layer_is_guarded_inside_a_block_that_is_hooked_too():
    network = nn.Sequential(Block("some_new_kernel"))
    hooked = [network[0], network[0].layers[1]]

    with always_called(network, hooked), pytest.raises(RuntimeError, match="its Conv2d"):
        network(MAPS)


class OnApple(torch.Tensor):
    """Stands for a tensor on Apple's GPU under an older torch, whose lookups refuse two options."""

    is_mps, is_cpu = True, False

    def cpu(self):
        return self.as_subclass(torch.Tensor)

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        if function is F.grid_sample:
            assert kwargs["padding_mode"] != "border"
            assert kwargs["mode"] != "bicubic"
        return super().__torch_function__(function, types, args, kwargs)


@pytest.mark.parametrize("mode", ["nearest", "bilinear", "bicubic"])
def test_flat_lookups_on_apple_s_gpu_repeat_the_edges_as_on_a_cpu(mode):
    u, v = torch.linspace(-1.5, 1.5, 23), torch.linspace(-1.2, 1.2, 14)[:, None]

    found = sample_flat(MAPS.as_subclass(OnApple), u, v, mode)

    torch.testing.assert_close(found.cpu(), sample_flat(MAPS, u, v, mode))


@pytest.mark.parametrize(
    ("shape", "function"),
    [
        ((6, 3, 80, 80), cross_faded),
        ((1, 3, 80, 8), partial(resample, source=Icosahedron(8), target=Equirect(32, 16))),
    ],
)
def test_the_cube_and_the_patches_are_read_on_apple_s_gpu(shape, function):
    pixels = torch.rand(shape)

    torch.testing.assert_close(function(pixels.as_subclass(OnApple)).cpu(), function(pixels))
