"""Find the offsets at which the surroundings of a hole repeat, such as a tile's or a plank's."""

import math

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
MIN_COVERAGE = 0.4  # of a window's hole with sources, beside the best of any offset
SPACING = 4  # cells between two offsets of one window
MAX_EXTRA_OFFSETS = 12  # for cells that those leave with no source


Offset = tuple[int, int]  # in cells, down and across


def find_offsets(cells: Cells, guide: Guide, source_cost: Tensor) -> Tensor:
    """The offsets (n, 2), down and across, that best continue windows around the hole's rim.

    `source_cost` (h, w) is that of copying each cell, and is infinite where none may be copied.
    """
    matcher = _Matcher(cells, guide, source_cost)
    places = torch.ones_like(cells.hole).nonzero().view(*cells.hole.shape, 2)
    rim, contrast = places[cells.rim].float(), cells.features[CONTRAST, cells.rim].exp()
    found = []
    for size, count, kept in WINDOWS:
        sigma = max(MIN_WINDOW, size * cells.depth)
        for centre in _spread(rim, contrast, count, sigma):
            check_interrupt()
            window = (-0.5 * ((places - centre) / sigma).square().sum(-1)).exp()
            found += matcher.best(window * cells.band, window * cells.hole, kept)
    found += _covering_offsets(cells, matcher, source_cost.isfinite(), found)
    return torch.tensor(sorted(set(found)), dtype=torch.long).view(-1, 2)


class _Matcher:
    """Gives the cost of every offset at once, by the Fourier transform.

    Each of its planes is 0 where there is nothing to compare or to copy, as beyond the edges.
    """

    def __init__(self, cells: Cells, guide: Guide, source_cost: Tensor) -> None:
        self.features, self.energy = cells.features, cells.features.square().sum(0, keepdim=True)
        self.guide = torch.zeros_like(cells.features)
        self.guide[LOOK] = LOOK_COST * guide.look
        self.guide[PATTERN.start] = JOINT_GAIN / 2 * guide.joints
        self.guide_energy = LOOK_COST * guide.look.square().sum(0)

        known = cells.known.float()[None]
        copying = source_cost.clamp(max=BARRED_COST) - BARRED_COST
        copying += LOOK_COST * cells.features[LOOK].square().sum(0)
        planes = [self.features, known, self.energy - UNSEEN_ERROR * known, copying[None]]
        self.size = [32 * math.ceil(1.1 * side / 32) for side in cells.hole.shape]
        self.spectra = torch.fft.rfft2(torch.cat(planes), self.size)
        self.sources = torch.fft.rfft2(source_cost.isfinite().float(), self.size)

    def best(self, band: Tensor, hole: Tensor, count: int) -> list[Offset]:
        """Up to `count` distinct offsets of least cost, for weights (h, w) on band and hole."""
        height, width = hole.shape
        row, column = (
            round(float(totals @ torch.arange(float(len(totals))) / totals.sum()))
            for totals in (hole.sum(1), hole.sum(0))
        )
        costs = self._costs(band, hole).roll((row, column), (0, 1))[:height, :width]
        down, across = torch.arange(height) - row, torch.arange(width) - column
        costs = costs + distance_cost(down[:, None], across, max(height, width))
        best: list[Offset] = []
        while len(best) < count and costs.min().isfinite():
            row, column = divmod(int(costs.argmin()), width)
            best.append((int(down[row]), int(across[column])))
            rows, columns = (slice(max(0, at - SPACING), at + SPACING + 1) for at in (row, column))
            costs[rows, columns] = math.inf
        return best

    def _costs(self, band: Tensor, hole: Tensor) -> Tensor:
        """The cost of each offset, less a constant. It is infinite with too little to copy."""
        band, hole = (weights[None] / weights.sum().clamp(min=1e-9) for weights in (band, hole))
        wanted = band * self.features + hole * self.guide
        energy = band * self.energy + hole * self.guide_energy
        kernels = torch.fft.rfft2(torch.cat([-2 * wanted, energy, band, hole]), self.size).conj()
        costs: Tensor = torch.fft.irfft2((self.spectra * kernels).sum(0), self.size)
        coverage = torch.fft.irfft2(self.sources * kernels[-1], self.size)
        return costs.masked_fill(coverage <= MIN_COVERAGE * coverage.max() + 1e-4, math.inf)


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
    left = cells.hole.clone()
    extra: list[Offset] = []
    latest = found
    while latest and len(extra) < MAX_EXTRA_OFFSETS:
        left[cells.box] &= ~shifted(is_source, cells.box, torch.tensor(latest)).any(0)
        latest = matcher.best(torch.zeros_like(cells.band), left.float(), 1) if left.any() else []
        extra += latest
    return extra
