"""The kernel that the tests run wide convolutions on, against torch's own in fp64."""

from unittest.mock import patch

import pytest
import torch
from torch.nn import functional as F

from support import winograd

LAYOUTS = [torch.contiguous_format, torch.channels_last]
TOLERANCE = 64 * 2**-24  # a few dozen roundings, as a share of the result's norm


def operands(shape, layout=torch.contiguous_format):
    generator = torch.Generator().manual_seed(0)
    maps = torch.randn(shape, generator=generator).contiguous(memory_format=layout)
    weight = torch.randn(130, shape[1], 3, 3, generator=generator)
    return maps, weight, torch.randn(130, generator=generator)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("shape", "padding"), [((1, 128, 67, 70), 1), ((70, 128, 8, 7), 0), ((2, 129, 9, 31), (0, 1))]
)
def test_it_gives_the_direct_convolution_in_the_same_layout(shape, padding, layout):
    given = operands(shape, layout)

    with patch.object(winograd, "convolve", wraps=winograd.convolve) as convolve:
        found = F.conv2d(*given, padding=padding)

    expected = F.conv2d(*(each.double() for each in given), padding=padding)
    assert convolve.called or not torch.backends.mkldnn.is_available()
    assert (found - expected).norm() < TOLERANCE * expected.norm()
    assert found.is_contiguous(memory_format=layout)


@pytest.mark.parametrize("options", [{}, {"stride": 2}, {"dilation": 2}], ids=str)
def test_gradients_and_other_kinds_of_convolution_are_unchanged(options):
    def gradients(dtype):
        given = [each.to(dtype).requires_grad_() for each in operands((2, 128, 16, 16))]
        return torch.autograd.grad(F.conv2d(*given, **options).square().sum(), given)

    for found, expected in zip(gradients(torch.float32), gradients(torch.float64), strict=True):
        assert (found - expected).norm() < TOLERANCE * expected.norm()
