"""Find the offsets at which the surroundings of a hole repeat, such as a tile's or a plank's."""

import math

import numpy as np
import torch
from torch import Tensor

from ....runtime.progress import check_interrupt
from ..cells import CONTRAST, LOOK, PATTERN, Cells, shifted
from .guide import Guide

# Tuned with the constants of `inpainting.cells`, and in its units.
UNSEEN_ERROR = 3.0  # of a known cell that an offset compares with an unknown one
BARRED_COST = 6.0  # of a cell of the hole for which an offset has no source
DISTANCE_COST = 0.4  # of a source half the picture away
LOOK_COST = 1.2  # of a source whose tone and texture aren't those of the guide
JOINT_GAIN = 3.0  # of a source that has the guide's joints
MIN_WINDOW = 6.0  # cells: the standard deviation of the smallest window
WINDOWS = ((math.inf, 1, 6), (0.9, 6, 3), (0.35, 16, 2))  # size in depths, count, offsets of each
WINDOW_RADIUS = 5  # standard deviations
MIN_COVERAGE = 0.4  # of a window's hole with sources, beside the best of any offset
SPACING = 4  # cells between two offsets of one window
MAX_EXTRA_OFFSETS = 12  # for cells that those leave with no source


Offset = tuple[int, int]  # in cells, down and across


def find_offsets(cells: Cells, guide: Guide, source_cost: Tensor) -> Tensor:
    """The offsets (n, 2), down and across, that best continue windows around the hole's rim.

    `source_cost` (h, w) is that of copying each cell, and is infinite where none may be copied.
    """
    matcher = _Matcher(cells, guide, source_cost)
    band, hole, is_rim = cells.band[cells.box], cells.hole[cells.box], cells.rim[cells.box]
    rim, contrast = is_rim.nonzero().float(), cells.features[CONTRAST, cells.rim].exp()
    found = []
    for size, count, kept in WINDOWS:
        sigma = max(MIN_WINDOW, size * cells.depth)
        for centre in _spread(rim, contrast, count, sigma):
            check_interrupt()
            down, across = map(_bell, hole.shape, centre, (sigma, sigma))
            window = down[:, None] * across
            found += matcher.best(window * band, window * hole, kept)
    found += _covering_offsets(cells, matcher, source_cost.isfinite(), found)
    return torch.tensor(sorted(set(found)), dtype=torch.long).view(-1, 2)


def _bell(length: int, middle: Tensor, sigma: float) -> Tensor:
    """A Gaussian (length,) with no tails, in which numbers would be so small as to slow a CPU."""
    deviations = (torch.arange(length) - middle).abs() / sigma
    return (-0.5 * deviations.square()).exp() * (deviations < WINDOW_RADIUS)


class _Matcher:
    """Gives the cost of every offset at once, by the Fourier transform.

    Each of its planes is 0 where there is nothing to compare or to copy, as beyond the edges.
    """

    def __init__(self, cells: Cells, guide: Guide, source_cost: Tensor) -> None:
        features, box = cells.features, (..., *cells.box)
        self.shape, self.box = cells.hole.shape, cells.box
        energy, known = features.square().sum(0, keepdim=True), cells.known.float()[None]
        copying = source_cost.clamp(max=BARRED_COST) - BARRED_COST
        copying += LOOK_COST * features[LOOK].square().sum(0)
        planes = [-2 * features, known, energy - UNSEEN_ERROR * known, copying[None]]
        self.size = [32 * math.ceil(1.1 * side / 32) for side in self.shape]
        self.spectra = self._spectra(torch.cat(planes))
        self.sources = self._spectra(source_cost.isfinite().float())

        # What each of those planes is compared with, for a cell of the band and one of the hole.
        ones = torch.ones_like(known[box])
        self.in_band = torch.cat([features[box], energy[box], ones, 0 * ones])
        self.in_hole = torch.zeros_like(self.in_band)
        self.in_hole[LOOK] = LOOK_COST * guide.look[box]
        self.in_hole[PATTERN.start] = JOINT_GAIN / 2 * guide.joints[box]
        self.in_hole[len(features)] = LOOK_COST * guide.look[box].square().sum(0)
        self.in_hole[-1] = 1

    def best(self, band: Tensor, hole: Tensor, count: int) -> list[Offset]:
        """Up to `count` distinct offsets of least cost, for weights on the band and on the hole.

        Both cover the hole's box.
        """
        height, width = self.shape
        row, column = (
            round(float(totals @ torch.arange(float(len(totals))) / totals.sum()))
            for totals in (hole.sum(1), hole.sum(0))
        )
        costs = self._costs(band, hole).roll((row, column), (0, 1))[:height, :width]
        down = torch.arange(height) - (row + self.box[0].start)
        across = torch.arange(width) - (column + self.box[1].start)
        totals = (costs + distance_cost(down[:, None], across, max(height, width))).numpy()
        best: list[Offset] = []
        while len(best) < count and np.isfinite(totals.min()):
            row, column = divmod(int(totals.argmin()), width)
            best.append((int(down[row]), int(across[column])))
            rows, columns = (slice(max(0, at - SPACING), at + SPACING + 1) for at in (row, column))
            totals[rows, columns] = math.inf
        return best

    def _costs(self, band: Tensor, hole: Tensor) -> Tensor:
        """The cost of copying the box from each place, less a constant.

        It is infinite where there is too little to copy. Only the box's own rows are transformed.
        """
        band, hole = (weights / weights.sum().clamp(min=1e-9) for weights in (band, hole))
        rows = (self.in_band * band).addcmul_(self.in_hole, hole)
        total = torch.zeros_like(self.sources)
        for spectrum, plane in zip(self.spectra, torch.fft.rfft(rows, self.size[1]), strict=True):
            kernel = torch.fft.fft(plane.mT, self.size[0])
            total.addcmul_(spectrum, kernel)
        both = torch.stack([total, self.sources * kernel]).conj()
        planes: Tensor = torch.fft.irfft2(both.mT, self.size)
        costs, coverage = planes.unbind()
        return costs.masked_fill_(coverage <= MIN_COVERAGE * coverage.amax() + 1e-4, math.inf)

    def _spectra(self, planes: Tensor) -> Tensor:
        """The conjugate spectra of planes (..., h, w), transposed as `_costs` finds its own."""
        spectra: Tensor = torch.fft.rfft2(planes, self.size)
        return spectra.mT.conj().resolve_conj().contiguous()


def distance_cost(down: Tensor, across: Tensor, size: int) -> Tensor:
    """What far sources cost: they are seen at another slant and in another light."""
    return DISTANCE_COST * (down.square() + across.square()) / (size / 2) ** 2


def _spread(points: Tensor, merits: Tensor, count: int, spacing: float) -> list[Tensor]:
    """Up to `count` points (n, 2) that lie `spacing` apart, those of greatest merit (n,) first."""
    chosen: list[Tensor] = []
    while len(chosen) < count and len(points):
        chosen.append(points[merits.argmax()])
        is_far = (points - chosen[-1]).norm(dim=1) > spacing
        points, merits = points[is_far], merits[is_far]
    return chosen


def _covering_offsets(
    cells: Cells, matcher: _Matcher, is_source: Tensor, found: list[Offset]
) -> list[Offset]:
    """More offsets, for the cells of the hole to which those `found` give no source."""
    left = cells.hole[cells.box].clone()
    extra: list[Offset] = []
    latest = found
    while latest and len(extra) < MAX_EXTRA_OFFSETS:
        left &= ~shifted(is_source, cells.box, torch.tensor(latest)).any(0)
        latest = matcher.best(torch.zeros(left.shape), left.float(), 1) if left.any() else []
        extra += latest
    return extra
