"""How a target's pixels cover a source's, for filters that average where a picture shrinks."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor

from .projection import Chart, Projection, centres

SLACK = 0.3  # source pixels that one lookup may skip; a cube's faces skip 0.27 at their middles
MAX_TAPS = 12  # per axis; beyond that the source is reduced first


class Footprint(NamedTuple):
    """A target pixel is the mean of `side` x `side` lookups in a source shrunk by `reduction`.

    `pitch` is the width of the shrunk source's pixels, in radians.
    """

    reduction: int = 1
    side: int = 1
    pitch: float = 0.0

    @staticmethod
    @lru_cache(maxsize=64)
    def between(source: Projection, target: Projection) -> "Footprint":
        """Choose a footprint that lets no detail of the source alias."""
        pitch = pixel_pitch(source)
        ratios = _pixel_angles(target) / pitch
        unnoticed = int(ratios.min() / 2)  # leaves two source pixels to the finest target pixel
        needed = math.ceil(ratios.max() / MAX_TAPS)
        reduction = max(1, unnoticed, needed)
        side = max(1, math.ceil(ratios.max() / reduction - SLACK))
        if reduction == side == 1:
            return Footprint()
        return Footprint(reduction, side, pitch * reduction)

    def directions(self, chart: Chart, u: Tensor, v: Tensor) -> Iterator[Tensor]:
        """Yield the directions (..., 3) of each lookup, for the pixels centred on (u, v).

        A source pixel already averages over its own width, and widths add in quadrature. So the
        grid spans only the rest of the target pixel, and closes to a point where nothing shrinks.
        """
        if self.side == 1:
            yield chart.directions(u, v)
            return
        across, down = (self._spanned_share(side) for side in pixel_sides(chart, u, v))
        offsets = [(2 * k + 1) / self.side - 1 for k in range(self.side)]
        for du, dv in product(offsets, repeat=2):
            yield chart.directions(u + across * (du / chart.width), v + down * (dv / chart.height))

    def _spanned_share(self, pixel_side: Tensor) -> Tensor:
        return (1 - (self.pitch / pixel_side).square()).clamp(min=0).sqrt()


def pixel_pitch(projection: Projection) -> float:
    """The longer side, in radians, of a typical pixel."""
    return float(_pixel_angles(projection).median())


def pixel_sides(chart: Chart, u: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
    """The width and height, in radians, of the pixels centred on (u, v)."""
    du, dv = 1 / chart.width, 1 / chart.height
    across = chart.directions(u + du, v) - chart.directions(u - du, v)
    down = chart.directions(u, v + dv) - chart.directions(u, v - dv)
    return across.square().sum(-1).sqrt(), down.square().sum(-1).sqrt()


@lru_cache(maxsize=16)
def _pixel_angles(projection: Projection) -> Tensor:
    """The longer side, in radians, of a spread of the projection's pixels."""
    spread = centres(9, torch.empty(0, dtype=torch.float64))
    sides = (pixel_sides(tile.chart, spread, spread[:, None]) for tile in projection.tiles)
    return torch.stack([torch.maximum(*pair) for pair in sides])
