"""The fast paths of Heal, Merge Tiles and Tone Map, against plain sums and loops."""

import math

import numpy as np
import torch
from torch.nn import functional as F

from omnipano.sphere_core.filters.inpainting.cells import LOOK, PATTERN, Cells, shifted
from omnipano.sphere_core.filters.inpainting.graph_cut import minimum_cut
from omnipano.sphere_core.filters.inpainting.patches import offsets
from omnipano.sphere_core.filters.inpainting.patches.guide import find_guide
from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.geometry import Equirect
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps import tone_map
from omnipano.sphere_core.views import joins


def noise(*shape):
    return torch.rand(shape, generator=torch.Generator().manual_seed(0))


def test_the_fourier_transform_gives_each_offset_the_cost_of_a_direct_sum():
    hole = torch.zeros(1, 1, 64, 64, dtype=torch.bool)
    hole[..., 28:34, 25:33] = True
    cells = Cells.of(noise(1, 3, 64, 64), hole, torch.zeros_like(hole))
    guide, box = find_guide(cells), cells.box
    source_cost = noise(*cells.hole.shape).masked_fill(cells.hole, math.inf)
    band, inside = cells.band[box], cells.hole[box].float()
    shifts = torch.tensor([[9, 0], [-8, 11], [2, -12], [4, 5]])

    theirs = shifted(cells.features, box, shifts)
    errors = (theirs - cells.features[(..., *box)]).square().sum(1)
    errors = errors.where(shifted(cells.known, box, shifts), offsets.UNSEEN_ERROR)
    copying = shifted(source_cost, box, shifts).clamp(max=offsets.BARRED_COST)
    copying += offsets.LOOK_COST * shifted(cells.features[LOOK], box, shifts).square().sum(1)
    look = guide.look[(..., *box)]
    is_known = shifted(cells.known, box, shifts)
    copying += offsets.LOOK_COST * (is_known * look.square().sum(0))
    copying -= 2 * offsets.LOOK_COST * (theirs[:, LOOK] * look).sum(1)
    copying -= offsets.JOINT_GAIN * guide.joints[box] * theirs[:, PATTERN.start]
    direct = (errors * band / band.sum() + copying * inside / inside.sum()).sum((1, 2))

    costs = offsets._Matcher(cells, guide, source_cost)._costs(band, inside)

    found = costs[box[0].start + shifts[:, 0], box[1].start + shifts[:, 1]]
    assert torch.allclose(found.diff(), direct.diff(), atol=1e-3)  # They differ by a constant.


def test_overlaps_that_are_cut_together_are_cut_as_each_is_alone():
    random, sphere = np.random.default_rng(0), Equirect(16, 8)
    counts = range(40, 40 + 8 * (joins.CUTS_AT_ONCE + 1), 8)
    graphs = [
        joins._graph_of_blocks(np.arange(n), random.random(n) / 4, random.normal(size=n), sphere)
        for n in counts
    ]

    for graph, is_taken in zip(graphs, joins._cut_each(graphs), strict=True):
        alone = minimum_cut(graph.rise, graph.coupling, graph.edges, joins.CUT_PRECISION)
        assert is_taken.any() and np.array_equal(is_taken, alone[graph.node_of])


def test_tone_map_finds_the_regions_on_every_second_pixel_as_on_all(monkeypatch, hotel):
    flare = 0.01  # Lone black pixels, whose logarithm is extreme, do move a sample's mean.
    light = F.interpolate(4 * hotel.square() + flare, scale_factor=2, mode="bilinear")
    frame = Frame(light, None, Encoding.LINEAR)

    def mapped(sampled_side):
        monkeypatch.setattr(tone_map, "SAMPLED_SIDE", sampled_side)
        return tone_map.ToneMap().fit([frame], Report())(frame).pixels

    error = mapped(tone_map.SAMPLED_SIDE) - mapped(frame.size[1])

    assert 0 < error.abs().max() < 1 / 255
