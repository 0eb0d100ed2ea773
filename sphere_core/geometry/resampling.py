"""Move pixels, masks, depth or features from one projection to another."""

import math
from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import product
from typing import Literal, get_args

import torch
from torch import Tensor
from torch.nn import functional as F

from .projection import Chart, Projection, centres

# "smooth" and "sharp" interpolate bilinearly and bicubically, and average over each target pixel
# where the picture shrinks. "bilinear" and "nearest" are one plain lookup at the pixel's centre.
Filter = Literal["smooth", "sharp", "bilinear", "nearest"]

MARGIN = 2  # pixels that a bicubic lookup reaches past an edge
BLOCK = 512  # the side of the target pixels in flight, which bounds the working memory
MAX_TAPS = 12  # per axis; beyond that the source is reduced first


def resample(
    image: Tensor, source: Projection, target: Projection, filter: Filter = "smooth"
) -> Tensor:
    """Redraw `image` (B, C, H, W), a picture in the `source` projection, in the `target` one.

    Overlapping charts of the source are blended, and directions that it doesn't see come out 0.
    Values are not clipped. The result has the device and dtype of `image`.
    """
    lookup = Lookup(image, source, filter)
    result = image.new_zeros(*image.shape[:2], target.height, target.width)
    for tile in target.tiles:
        chart = tile.chart
        across, down = (centres(n, lookup.image) for n in (chart.width, chart.height))
        for top, left in product(range(0, chart.height, BLOCK), range(0, chart.width, BLOCK)):
            rows, columns = slice(top, top + BLOCK), slice(left, left + BLOCK)
            u, v = across[columns], down[rows, None]
            pixels = lookup.over(target, chart, u, v)
            tile.crop(result)[..., rows, columns] = pixels * chart.shows(u, v)
    return result


class Lookup:
    """A picture made ready to be read: the inside of `resample`, for callers that read it often."""

    def __init__(self, image: Tensor, source: Projection, filter: Filter) -> None:
        _require_picture(image, source, filter)
        self.image = image.to(torch.promote_types(image.dtype, torch.float32))
        self.source, self.filter = source, filter
        self._padded: dict[int, list[tuple[Chart, Tensor]]] = {}  # by reduction

    def over(self, target: Projection, chart: Chart, u: Tensor, v: Tensor) -> Tensor:
        """(B, C, h, w) for pixels of one of the target's charts. They may lie past its edges."""
        shrinks = self.filter in ("smooth", "sharp")
        reduction, taps, pitch = _plan(self.source, target) if shrinks else (1, 1, 0.0)
        if reduction not in self._padded:
            self._padded = {reduction: _pad_charts(self.image, self.source, reduction)}
        mode = {"smooth": "bilinear", "sharp": "bicubic"}.get(self.filter, self.filter)
        footprint = _footprint(chart, u, v, taps, pitch)
        looks = (_look_up(self._padded[reduction], directions, mode) for directions in footprint)
        return reduce(torch.add, looks) / taps**2


def resample_masked(
    image: Tensor,
    mask: Tensor | None,
    source: Projection,
    target: Projection,
    filter: Filter = "smooth",
) -> tuple[Tensor, Tensor]:
    """Resample a picture and its mask (B, 1, H, W), which becomes 1 where there is no picture too.

    Pixels keep their brightness beside what the source doesn't see, and bicubic overshoot stays
    within the picture's own range.
    """
    ones = torch.ones_like(image[:, :1])
    planes = torch.cat([image, ones, *([] if mask is None else [1 - mask])], 1)
    moved, channels = resample(planes, source, target, filter), image.shape[1]
    picture = moved[:, :channels] / moved[:, channels, None].clamp(min=1e-3)
    if filter == "sharp":
        low, high = image.amin((1, 2, 3), True), image.amax((1, 2, 3), True)
        picture = picture.clamp_(low, high) * (moved[:, channels, None] > 0)
    holes = (1 - moved[:, -1:]).clamp_(0, 1)
    return picture, holes.masked_fill_(holes < 1e-5, 0)  # rounding is no hole


def _require_picture(image: Tensor, source: Projection, filter: Filter) -> None:
    if filter not in get_args(Filter):
        raise ValueError(f"There is no filter {filter!r}. Use one of {get_args(Filter)}.")
    if image.ndim != 4 or image.shape[-2:] != (source.height, source.width):
        raise ValueError(
            f"This image has shape {tuple(image.shape)}, but its projection describes "
            f"(batch, channels, {source.height}, {source.width}). Give the projection its size."
        )
    if not image.is_floating_point():
        raise ValueError(f"This image holds {image.dtype}. Convert it to floating point first.")


def _pixel_sides(chart: Chart, u: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
    """The width and height, in radians, of the pixels centred on (u, v)."""
    du, dv = 1 / chart.width, 1 / chart.height
    across = chart.directions(u + du, v) - chart.directions(u - du, v)
    down = chart.directions(u, v + dv) - chart.directions(u, v - dv)
    return across.norm(dim=-1), down.norm(dim=-1)


def _plan(source: Projection, target: Projection) -> tuple[int, int, float]:
    """How much to reduce the source, the taps a side, and the reduced pixels' width in radians."""
    pitch = float(_pixel_angles(source).median())
    ratios = _pixel_angles(target) / pitch
    reduction = max(1, int(ratios.min() / 2), math.ceil(ratios.max() / MAX_TAPS))
    return reduction, max(1, math.ceil(ratios.max() / reduction - 0.1)), pitch * reduction


@lru_cache(maxsize=16)
def _pixel_angles(projection: Projection) -> Tensor:
    """The longer side, in radians, of a spread of the projection's pixels."""
    spread = centres(9, torch.empty(0, dtype=torch.float64))
    sides = (_pixel_sides(tile.chart, spread, spread[:, None]) for tile in projection.tiles)
    return torch.stack([torch.maximum(*pair) for pair in sides])


def _pad_charts(image: Tensor, source: Projection, reduction: int) -> list[tuple[Chart, Tensor]]:
    """Each chart with its pixels, reduced and then given a margin."""
    reduced = (
        (tile.chart, _reduce(tile.chart, tile.crop(image), reduction)) for tile in source.tiles
    )
    charts = [(chart, chart.pad(pixels, MARGIN)) for chart, pixels in reduced]
    _fill_margins(charts)
    return charts


def _reduce(chart: Chart, pixels: Tensor, factor: int) -> Tensor:
    """The same picture (B, C, H, W) with about `factor` times fewer pixels each way."""
    if factor == 1:
        return pixels
    size = [math.ceil(side / factor) for side in pixels.shape[-2:]]
    return F.interpolate(chart.pad(pixels, 0), size, mode="bilinear", antialias=True)


def _fill_margins(charts: list[tuple[Chart, Tensor]]) -> None:
    """Where padded charts meet edge to edge, write into each margin what its neighbours show."""
    whole, first, last = slice(None), slice(MARGIN), slice(-MARGIN, None)
    for chart, padded in (pair for pair in charts if pair[0].abuts):
        v, u = (centres(n, padded) * (n / (n - 2 * MARGIN)) for n in padded.shape[-2:])
        for rows, columns in ((first, whole), (last, whole), (whole, first), (whole, last)):
            beyond = chart.directions(u[columns], v[rows, None])
            padded[..., rows, columns] = _look_up(charts, beyond, "bilinear")


def _footprint(chart: Chart, u: Tensor, v: Tensor, taps: int, pitch: float) -> Iterator[Tensor]:
    """Directions of a `taps` x `taps` grid in each pixel, for source pixels `pitch` radians wide.

    A source pixel already averages over its own width, and widths add in quadrature. So the grid
    spans only the rest of the target pixel, and closes to a point where nothing shrinks.
    """
    if taps == 1:
        yield chart.directions(u, v)
        return
    across, down = (
        (1 - (pitch / side).square()).clamp(min=0).sqrt() for side in _pixel_sides(chart, u, v)
    )
    for du, dv in product([(2 * tap + 1) / taps - 1 for tap in range(taps)], repeat=2):
        yield chart.directions(u + across * (du / chart.width), v + down * (dv / chart.height))


def _look_up(charts: list[tuple[Chart, Tensor]], directions: Tensor, mode: str) -> Tensor:
    """Blend what padded charts (B, C, ...) show in `directions` (h, w, 3), as (B, C, h, w)."""
    batch, channels = charts[0][1].shape[:2]
    total = directions.new_zeros(batch, channels, *directions.shape[:2])
    weights = directions.new_zeros(directions.shape[:2])
    for chart, padded in charts:
        u, v, weight = chart.locate(directions)
        if weight.is_cpu and not weight.any():  # on a GPU, asking would cost more than it saves
            continue
        inset = 1 - 2 * MARGIN / u.new_tensor([padded.shape[-1], padded.shape[-2]])
        grid = torch.stack([u, v], -1).clamp(-1, 1) * inset
        grid = grid.expand(batch, -1, -1, -1)
        total = total + weight * F.grid_sample(padded, grid, mode, align_corners=False)
        weights = weights + weight
    return total / weights.clamp(min=torch.finfo(weights.dtype).tiny)
