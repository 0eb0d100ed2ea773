"""Guess the layout of a hole, by continuing the straight lines that cross it.

A line says much if it looks the same all along, on both sides of the hole. That holds beside a
table's edge and along a plank, and never across them.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional as F

from ...spatial import blur_known, ramp
from ..cells import LOOK, PATTERN, Cells

# Tuned with the constants of `inpainting.cells`, and in its units.
ANGLES_PER_DEPTH = 5  # so that a line strays by less than half a cell in the hole
MIN_ANGLES, MAX_ANGLES = 48, 150
MIN_REACH = 18  # cells from the hole, within which a line is followed
REACH_DEPTHS = 1.2
MIN_LENGTH = 5.0  # weighted cells, that a line needs on each side
ONE_SIDED_VARIANCE = 1.0  # added to that of a line which is seen on one side only
MIN_VARIANCE = 0.03
SHARPNESS = 3  # the power of its variance, by which a line's weight falls
JOINT_SIGMA = 2.0  # cells: a joint is what is narrower than this
JOINT_STEADINESS = (0.3, 0.55)  # squared mean over mean square, from chance to a sure joint
AT_ONCE = 1024  # cells, whose lines fit a cache


class Guide(NamedTuple):
    """The expected `look` (7, h, w) of a hole's cells, and the pattern (h, w) of its `joints`.

    `joint_contrast` has them as logarithms of brightness, which says how visible they are.
    """

    look: Tensor
    joints: Tensor
    joint_contrast: Tensor


def find_guide(cells: Cells) -> Guide:
    """Average the features along all lines through the hole, by a Radon transform of each side."""
    reach = max(MIN_REACH, REACH_DEPTHS * cells.depth)
    around = cells.known & (cells.distance < reach)
    lines = _Lines(cells.hole, around, round(ANGLES_PER_DEPTH * cells.depth))
    long = (1 - (cells.distance / reach).square())[None]
    near = (1 + cells.distance / cells.band_width * 2).pow(-2)[None]

    pattern_and_brightness = cells.features[PATTERN.start], cells.colour.mean(0)
    ridges = [ridges_of(plane, cells.known)[None] for plane in pattern_and_brightness]
    moments = [near * _with_moments(cells.features[LOOK])]
    moments += [long * _with_moments(each) for each in ridges]
    sums = lines.sums(torch.cat(moments)[:, around])
    look_sums, *ridge_sums = sums.split([len(each) for each in moments], -1)

    look, joints = torch.zeros_like(cells.features[LOOK]), torch.zeros(2, *cells.hole.shape)
    look[:, cells.hole] = lines.mean(*_look_of_lines(look_sums))
    for found, own_sums in zip(joints, ridge_sums, strict=True):
        found[cells.hole] = lines.strongest(_joints_of_lines(own_sums))
    return Guide(look, *joints)


def ridges_of(plane: Tensor, known: Tensor) -> Tensor:
    """The thin features (h, w) in the `known` cells of a plane."""
    smooth = blur_known(plane[None, None], known.float()[None, None], JOINT_SIGMA)[0, 0]
    return (plane - smooth) * known


def _with_moments(planes: Tensor) -> Tensor:
    """Planes (C, h, w), then their squared length, then ones."""
    return torch.cat([planes, planes.square().sum(0, keepdim=True), torch.ones_like(planes[:1])])


def _look_of_lines(sums: Tensor) -> tuple[Tensor, Tensor]:
    """The mean (lines, C) and the weight (lines,) of each line, from its sums (lines, 2, C + 2)."""
    total = sums.sum(1)
    means = total[:, :-1] / total[:, -1:].clamp(min=1e-6)
    variance = (means[:, -1] - means[:, :-1].square().sum(1)).clamp(min=0) + MIN_VARIANCE
    variance += ONE_SIDED_VARIANCE * (sums[..., -1].amin(1) < 0.1)
    return means[:, :-1], total[:, -1].clamp(max=1) * variance.pow(-SHARPNESS)


def _joints_of_lines(sums: Tensor) -> Tensor:
    """The contrast (lines,) that each line steadily has on both sides, from sums (lines, 2, 3)."""
    totals, squares, lengths = sums.unbind(-1)
    means = totals / lengths.clamp(min=MIN_LENGTH)
    steadiness = (totals * means / squares.clamp(min=1e-6)).amin(1)
    shared = means.amin(1).clamp(min=0) + means.amax(1).clamp(max=0)
    return shared * ramp(steadiness, *JOINT_STEADINESS)


class _Lines:
    """Lines at many angles, one cell apart, through the cells of a `hole` and those `around` it."""

    def __init__(self, hole: Tensor, around: Tensor, count: int) -> None:
        count = min(max(count, MIN_ANGLES), MAX_ANGLES)
        angles = torch.arange(count) * (math.pi / count)
        normals = torch.stack([angles.cos(), angles.sin()])
        tangents = torch.stack([-angles.sin(), angles.cos()])
        inner, outer = hole.nonzero().float(), around.nonzero().float()
        radius = math.ceil(math.hypot(*hole.shape))
        starts = radius + torch.arange(count) * (2 * radius + 1.0)
        self.count = count * (2 * radius + 1)
        self.inner = (inner @ normals).round_().add_(starts).int()  # (cells, angles)

        crossings = self.inner.flatten().bincount(minlength=self.count).clamp(min=1)
        along = self.inner.flatten().bincount((inner @ tangents).flatten(), self.count)
        middles = along / crossings
        self.halves = self.inner.new_empty(len(outer), count)
        for cells, halves in zip(outer.split(AT_ONCE), self.halves.split(AT_ONCE), strict=True):
            numbers = (cells @ normals).round_().add_(starts)
            is_past = (cells @ tangents).gt_(_looked_up(middles, numbers.int()))
            halves.copy_(is_past.add_(numbers, alpha=2))

    def sums(self, values: Tensor) -> Tensor:
        """The sums (lines, 2, C) on each side of the hole, of values (C, n) around it."""
        summed = _incidence(self.halves, 2 * self.count).T @ values.T.contiguous().numpy()
        return torch.from_numpy(summed).view(self.count, 2, -1)

    def mean(self, values: Tensor, weights: Tensor) -> Tensor:
        """The weighted mean (C, n) of the values (lines, C) that pass each cell of the hole."""
        weighted = torch.cat([values, torch.ones_like(values[:, :1])], 1) * weights[:, None]
        sums = F.embedding_bag(self.inner, weighted, mode="sum").T
        return sums[:-1] / sums[-1].clamp(min=1e-12)

    def strongest(self, values: Tensor) -> Tensor:
        """Of the values (lines,) that pass each cell of the hole, the one (n,) farthest from 0."""
        passing = _looked_up(values, self.inner)
        highest, lowest = passing.amax(1), passing.amin(1)
        return torch.where(highest >= -lowest, highest, lowest)


def _looked_up(values: Tensor, numbers: Tensor) -> Tensor:
    """`values[numbers]`, several times as fast."""
    return values.index_select(0, numbers.flatten()).view(numbers.shape)


def _incidence(numbers: Tensor, count: int) -> sparse.csr_matrix:
    """A matrix (cells, count) with a 1 at each of a cell's `numbers` (cells, angles)."""
    starts = np.arange(len(numbers) + 1, dtype=np.int32) * numbers.shape[1]
    ones = np.ones(numbers.numel(), np.float32)
    return sparse.csr_matrix((ones, numbers.flatten().numpy(), starts), (len(numbers), count))
