"""The filters' fast paths, against torch's own operators and closed forms."""

import pytest
import torch
from torch.nn import functional as F
from torchvision.transforms.functional import gaussian_blur

from omnipano.sphere_core.filters.colour import hdr_from_display, hdr_to_display
from omnipano.sphere_core.filters.inpainting.cells import within
from omnipano.sphere_core.filters.radial_symmetry import gradient_directions, radial_symmetry
from omnipano.sphere_core.filters.reduction import reduced
from omnipano.sphere_core.filters.spatial import (
    blur,
    box_blur,
    dilate,
    enlarged_part,
    largest_in_cells,
    repeat_edges,
    scale,
)
from omnipano.sphere_core.filters.tables import Tabulated


def noise(*shape):
    return torch.rand(shape, generator=torch.Generator().manual_seed(0))


def plainly_scaled(planes, size):
    return F.interpolate(planes.double(), size, mode="bilinear", antialias=True)


@pytest.mark.parametrize("size", [(37, 50), (100, 150), (200, 11), (333, 300), (90, 700), (1, 1)])
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_a_large_picture_is_scaled_as_torch_scales_it(size, layout):
    planes = noise(2, 3, 200, 300).contiguous(memory_format=layout)

    error = scale(planes, torch.Size(size)) - plainly_scaled(planes, size)

    assert error.abs().max() < 300 * 2**-23  # Torch finds a column's place in single precision.


def test_a_picture_is_reduced_in_strips_as_it_is_whole():
    picture, size = noise(1, 3, 400, 800), torch.Size((30, 70))

    error = reduced(picture, size, torch.square) - plainly_scaled(picture.square(), size)

    assert error.abs().max() < 1e-5


def test_a_part_of_an_enlargement_is_that_of_the_whole():
    planes, size, box = noise(2, 2, 7, 9), (31, 50), (slice(3, 31), slice(0, 22))

    part = enlarged_part(repeat_edges(planes, 1), size, *box)

    assert (part - plainly_scaled(planes, size)[(..., *box)]).abs().max() < 1e-6


@pytest.mark.parametrize("radius", [0, 1, 2, 5, 8])
def test_a_dilation_is_a_maximum_pool(radius):
    planes = noise(2, 2, 20, 30)

    assert torch.equal(dilate(planes, radius), F.max_pool2d(planes, 2 * radius + 1, 1, radius))


def test_the_largest_in_cells_is_a_maximum_pool_that_keeps_the_last_cells():
    planes = noise(2, 2, 21, 30)

    assert torch.equal(largest_in_cells(planes, 4), F.max_pool2d(planes, 4, ceil_mode=True))


@pytest.mark.parametrize("distance", [0, 1, 1.5, 4.2])
def test_the_cells_within_a_distance_are_found_in_their_box_as_in_the_whole_grid(distance):
    marked = F.pad(noise(6, 7) > 0.8, [2, 9, 8, 1])
    cells = torch.ones_like(marked).nonzero().double()

    nearest = torch.cdist(cells, marked.nonzero().double()).amin(1).view(marked.shape)

    assert torch.equal(within(marked, distance), nearest <= distance + 1e-6)


def test_the_blurs_are_torch_s_convolutions():
    planes = noise(2, 2, 20, 30)

    gaussian = gaussian_blur(repeat_edges(planes, 5), 11, 2.0)[..., 5:-5, 5:-5]

    assert torch.allclose(blur(planes, 2), gaussian, atol=1e-6)
    assert torch.allclose(box_blur(planes), F.avg_pool2d(repeat_edges(planes, 1), 3, 1), atol=1e-6)


def test_the_display_curve_is_the_standard_s_and_leaves_other_values_exact():
    values = torch.linspace(0, 1, 4097).double()
    light = torch.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    others = torch.tensor([-3, -1e-4, 0, 1, 1.001, 2050, 65504])

    assert torch.allclose(hdr_from_display(values.float()).double(), light, 2e-6, 0)
    assert torch.allclose(hdr_to_display(light.float()).double(), values, 0, 1e-6)
    for each in (others, others.half()):
        assert torch.equal(hdr_from_display(each), each) and torch.equal(hdr_to_display(each), each)


def test_a_table_gives_its_curve_at_a_value_that_is_rounded_to_15_bits():
    values, table = 2 ** (12 * noise(3, 500) - 10), Tabulated(torch.square, 2**-11, 4)

    assert torch.allclose(table(values), values.square(), 2.01 * 2**-15, 0)
    assert table(torch.tensor([-1, -0.0, 0, 1e-9, 1, 9])).tolist() == [0, 0, 0, 0, 1, 16]
    assert table(torch.tensor([-torch.inf, torch.inf, torch.nan])).tolist() == [0, 16, 16]


def test_radial_symmetry_near_the_middle_needs_only_a_small_transform():
    directions, voters, middle = gradient_directions(noise(48, 48), 1), noise(48, 48), slice(18, 30)

    near, whole = (radial_symmetry(directions, voters, 20, within) for within in (6, 48))

    assert (near - whole)[middle, middle].abs().max() < 1e-6 < (near - whole).abs().max()
