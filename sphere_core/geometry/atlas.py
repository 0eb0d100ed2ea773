"""The source side of a `Warp`: a picture's charts, prepared so that lookups cross their edges."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional as F

from .blocks import working_dtype
from .cube import CubeStrip
from .equirect import Equirect
from .gathering import gather_window
from .interpolation import MARGIN, Interpolation, sample_flat
from .locating import Locator, Places
from .projection import Chart, Projection, centres


class Atlas:
    """Pictures (B, C, H, W) in the `source` projection, to be looked up by direction.

    Their charts are reduced and padded on first use, and kept. So several warps of one picture
    should share its atlas.
    """

    def __init__(self, pixels: Tensor, source: Projection) -> None:
        self.pixels = pixels
        self.source = source
        self._locate = Locator(source)
        self._padded: list[Tensor] = []  # one for each tile, or a cube's six in one row
        self._prepared_for: tuple[int, bool] | None = None

    def is_read_in_place(self, reduction: int) -> bool:
        """Whether lookups crop windows from the picture, and need no padded copy of all of it."""
        return isinstance(self.source, Equirect) and self.pixels.is_cpu and reduction == 1

    def blend(self, directions: Tensor, mode: Interpolation, reduction: int = 1) -> Tensor:
        """Look up directions (..., 3) as floats (B, C, ...), blending the charts that see each.

        The charts are first shrunk by the factor `reduction`. What none sees comes out 0.
        """
        self._prepare(reduction, fill_margins=mode != "nearest")
        return self._weighted_mean(directions, self._locate(directions), mode)

    def pick(self, directions: Tensor) -> Tensor:
        """Look up directions (..., 3) as floats (B, C, ...), each the exact value of one pixel.

        That is the nearest pixel of the chart that sees it best. What none sees comes out 0.
        """
        self._prepare(1, fill_margins=False)
        picked, best = self._zeros(directions)
        for places in self._locate(directions):
            values = self._sample(places, "nearest")
            if places.weight is None:
                return values
            picked = torch.where(places.weight > best, values, picked)
            best = best.maximum(places.weight)
        return picked.contiguous()

    def _weighted_mean(
        self, directions: Tensor, located: Iterable[Places], mode: Interpolation
    ) -> Tensor:
        total, weights = self._zeros(directions)
        for places in located:
            if places.weight is None:
                return self._sample(places, mode)
            total = total.addcmul(self._sample(places, mode), places.weight)
            weights = weights + places.weight
        return total / weights.clamp(min=torch.finfo(weights.dtype).tiny)

    def _zeros(self, directions: Tensor) -> tuple[Tensor, Tensor]:
        """Values (B, C, ...) and weights (...) to start from, which take no memory."""
        weights = directions.new_zeros(()).expand(directions.shape[:-1])
        return weights.expand(*self.pixels.shape[:2], *weights.shape), weights

    def _sample(self, places: Places, mode: Interpolation) -> Tensor:
        """Interpolate in a flat picture that holds the places and their surroundings."""
        tile, u, v, _ = places
        if not self._padded:
            window, u, v = gather_window(self.pixels, u, v)
            window = window.to(working_dtype(window), memory_format=torch.contiguous_format)
            return sample_flat(window, u, v, mode, padded=True)
        if isinstance(tile, Tensor):
            (faces,) = self._padded
            inner = 1 - 2 * MARGIN / faces.shape[-2]
            along_the_row = u.mul_(inner).add_(2 * tile - 5).div_(6)
            return sample_flat(faces, along_the_row, v.mul_(inner), mode, padded=True)
        pixels = self._padded[tile]
        if self._locate.tiles[tile].chart.plain_edges:
            return sample_flat(pixels, u, v, mode)
        down, across = (1 - 2 * MARGIN / side for side in pixels.shape[-2:])
        return sample_flat(pixels, u.mul_(across), v.mul_(down), mode, padded=True)

    def _prepare(self, reduction: int, fill_margins: bool) -> None:
        """Reduce and pad the charts, unless the last lookup needed the same."""
        if self._prepared_for == (reduction, fill_margins):
            return
        self._padded, self._prepared_for = [], None
        if self.is_read_in_place(reduction):
            return
        dtype = working_dtype(self.pixels)
        self._padded = [
            _reduce_and_pad(tile.chart, tile.crop(self.pixels).to(dtype), reduction)
            for tile in self._locate.tiles
        ]
        if fill_margins:
            self._fill_margins()
        if isinstance(self.source, CubeStrip):
            self._padded = [torch.cat(self._padded, -1)]
        self._prepared_for = reduction, fill_margins

    def _fill_margins(self) -> None:
        """Where charts meet edge to edge, write into each margin what the neighbours show there."""
        whole, first, last = slice(None), slice(MARGIN), slice(-MARGIN, None)
        for tile, padded in zip(self._locate.tiles, self._padded, strict=True):
            if not tile.chart.abuts:
                continue
            v, u = (centres(side - 2 * MARGIN, padded, MARGIN) for side in padded.shape[-2:])
            for rows, columns in ((first, whole), (last, whole), (whole, first), (whole, last)):
                beyond = tile.chart.directions(u[columns], v[rows, None])
                located = self._locate.tile_by_tile(beyond)
                padded[..., rows, columns] = self._weighted_mean(beyond, located, "bilinear")


def _reduce_and_pad(chart: Chart, pixels: Tensor, reduction: int) -> Tensor:
    """Give a chart's pixels (B, C, H, W) about `reduction` times fewer each way, and a margin."""
    if reduction > 1:
        size = [math.ceil(side / reduction) for side in pixels.shape[-2:]]
        filled = pixels if chart.plain_edges else chart.pad(pixels, 0)
        pixels = F.interpolate(filled, size, mode="bilinear", antialias=True)
    return pixels if chart.plain_edges else chart.pad(pixels, MARGIN)
