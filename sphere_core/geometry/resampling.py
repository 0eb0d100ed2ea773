"""Move pixels, masks, depth or features from one projection to another."""

import math
from collections.abc import Callable
from functools import partial, reduce
from itertools import product
from typing import Literal, get_args

import torch
from torch import Tensor
from torch.nn import functional as F

from ..runtime.memory import zeros
from ..runtime.progress import check_interrupt
from .cube import CubeStrip
from .equirect import Equirect
from .footprints import Footprint
from .gathering import MARGIN, look_up_sphere
from .projection import Chart, Projection, centres
from .remap import Whole, remap

# "smooth" and "sharp" interpolate bilinearly and bicubically, and average over each target pixel
# where the picture shrinks. "bilinear" and "nearest" are one plain lookup at the pixel's centre.
Filter = Literal["smooth", "sharp", "bilinear", "nearest"]

BLOCK = 512  # the side of the target pixels in flight, which bounds the working memory


def resample(
    image: Tensor, source: Projection, target: Projection, filter: Filter = "smooth"
) -> Tensor:
    """Redraw `image` (B, C, H, W), a picture in the `source` projection, in the `target` one.

    Overlapping charts of the source are blended, and directions that it doesn't see come out 0.
    Values are not clipped. The result has the device and dtype of `image`, which may be bytes.
    """
    _require_picture(image, source, filter)
    footprint = _footprint(source, target, filter)
    bilinear = filter in ("smooth", "bilinear") and footprint.reduction == 1
    plain = image.is_cpu and not image.requires_grad and source.height > 8
    if bilinear and plain and image.is_floating_point() and isinstance(source, Whole):
        return remap(image, source, target, footprint)
    return resample_by_lookup(image, source, target, filter)


def resample_by_lookup(
    image: Tensor, source: Projection, target: Projection, filter: Filter
) -> Tensor:
    """The general way, for any source and filter."""
    lookup = Lookup(image, source, filter)
    block = BLOCK // _footprint(source, target, filter).side if image.is_cpu else 4 * BLOCK
    result = zeros((*image.shape[:2], target.height, target.width), image)
    like = image.new_empty(0, dtype=lookup.dtype)
    for tile in target.tiles:
        chart = tile.chart
        across, down = centres(chart.width, like), centres(chart.height, like)
        for top, left in product(range(0, chart.height, block), range(0, chart.width, block)):
            check_interrupt()
            rows, columns = slice(top, top + block), slice(left, left + block)
            u, v = across[columns], down[rows, None]
            pixels, shown = lookup.over(target, chart, u, v), chart.contains(u, v)
            pixels = pixels if shown is True else pixels * shown
            if image.dtype == torch.uint8:
                pixels.clamp_(0, 255).round_()
            tile.crop(result)[..., rows, columns] = pixels
    return result


class Lookup:
    """A picture made ready to be read: the inside of `resample`, for callers that read it often."""

    def __init__(self, image: Tensor, source: Projection, filter: Filter) -> None:
        _require_picture(image, source, filter)
        self.image, self.dtype = image, torch.promote_types(image.dtype, torch.float32)
        self.source, self.filter = source, filter
        self._readers: dict[int, Callable[[Tensor, str], Tensor]] = {}  # by reduction

    def over(self, target: Projection, chart: Chart, u: Tensor, v: Tensor) -> Tensor:
        """(B, C, h, w) for pixels of one of the target's charts. They may lie past its edges."""
        footprint = _footprint(self.source, target, self.filter)
        mode = {"smooth": "bilinear", "sharp": "bicubic"}.get(self.filter, self.filter)
        rays, reduction = footprint.directions(chart, u, v), footprint.reduction
        if isinstance(self.source, Equirect) and self.image.is_cpu and reduction == 1:
            if footprint.side == 1:
                return look_up_sphere(self.image, self.source, next(rays), mode)
            planes = torch.stack([each.movedim(-1, 0) for each in rays], 1)
            return look_up_sphere(self.image, self.source, planes.movedim(0, -1), mode).mean(2)
        if reduction not in self._readers:
            self._readers = {reduction: self._reader(reduction)}
        looks = (self._readers[reduction](directions, mode) for directions in rays)
        return reduce(torch.add, looks) / footprint.side**2

    def _reader(self, reduction: int) -> Callable[[Tensor, str], Tensor]:
        charts = _pad_charts(self.image.to(self.dtype), self.source, reduction)
        if isinstance(self.source, CubeStrip):
            return partial(_look_up_cube, self.source, torch.cat([face for _, face in charts], -1))
        return partial(_look_up, charts)


def look_up_flat(image: Tensor, u: Tensor, v: Tensor, mode: str = "bilinear") -> Tensor:
    """A flat picture (1, C, H, W) at chart coordinates (h, w). Its edges repeat."""
    grid = torch.stack(torch.broadcast_tensors(u.clamp(-1, 1), v.clamp(-1, 1)), -1)
    return F.grid_sample(image, grid[None], mode, "border", align_corners=False)


def _footprint(source: Projection, target: Projection, filter: Filter) -> Footprint:
    return Footprint.between(source, target) if filter in ("smooth", "sharp") else Footprint()


def _require_picture(image: Tensor, source: Projection, filter: Filter) -> None:
    if filter not in get_args(Filter):
        raise ValueError(f"There is no filter {filter!r}. Use one of {get_args(Filter)}.")
    if image.ndim != 4 or image.shape[-2:] != (source.height, source.width):
        raise ValueError(
            f"This image has shape {tuple(image.shape)}, but its projection describes "
            f"(batch, channels, {source.height}, {source.width}). Give the projection its size."
        )
    if not image.is_floating_point() and image.dtype != torch.uint8:
        raise ValueError(f"This image holds {image.dtype}. Convert it to floating point or bytes.")


def _pad_charts(image: Tensor, source: Projection, reduction: int) -> list[tuple[Chart, Tensor]]:
    """Each chart with its pixels, reduced and then given a margin."""
    reduced = (
        (tile.chart, _reduce(tile.chart, tile.crop(image), reduction)) for tile in source.tiles
    )
    charts = [
        (chart, pixels if chart.plain_edges else chart.pad(pixels, MARGIN))
        for chart, pixels in reduced
    ]
    _fill_margins(charts)
    return charts


def _reduce(chart: Chart, pixels: Tensor, factor: int) -> Tensor:
    """A picture (B, C, H, W) with about `factor` times fewer pixels each way."""
    if factor == 1:
        return pixels
    size = [math.ceil(side / factor) for side in pixels.shape[-2:]]
    return F.interpolate(
        pixels if chart.plain_edges else chart.pad(pixels, 0), size, mode="bilinear", antialias=True
    )


def _fill_margins(charts: list[tuple[Chart, Tensor]]) -> None:
    """Where padded charts meet edge to edge, write into each margin what its neighbours show."""
    whole, first, last = slice(None), slice(MARGIN), slice(-MARGIN, None)
    for chart, padded in (pair for pair in charts if pair[0].abuts):
        v, u = (centres(n, padded) * (n / (n - 2 * MARGIN)) for n in padded.shape[-2:])
        for rows, columns in ((first, whole), (last, whole), (whole, first), (whole, last)):
            beyond = chart.directions(u[columns], v[rows, None])
            padded[..., rows, columns] = _look_up(charts, beyond, "bilinear")


def _look_up(charts: list[tuple[Chart, Tensor]], directions: Tensor, mode: str) -> Tensor:
    """Blend what padded charts (B, C, ...) show in `directions` (h, w, 3), as (B, C, h, w)."""
    batch, channels = charts[0][1].shape[:2]
    total = directions.new_zeros(batch, channels, *directions.shape[:2])
    weights = directions.new_zeros(directions.shape[:2])
    for chart, padded in charts:
        u, v, weight = chart.locate(directions)
        if weight.is_cpu and not weight.any():  # on a GPU, asking would cost more than it saves
            continue
        down, across = (1 - (0 if chart.plain_edges else 2 * MARGIN / n) for n in padded.shape[-2:])
        grid = torch.stack([u.clamp(-1, 1) * across, v.clamp(-1, 1) * down], -1)
        seen = F.grid_sample(padded, grid.expand(batch, -1, -1, -1), mode, "border", False)
        total = total + weight * seen
        weights = weights + weight
    return total / weights.clamp(min=torch.finfo(weights.dtype).tiny)


def _look_up_cube(cube: CubeStrip, strip: Tensor, directions: Tensor, mode: str) -> Tensor:
    """`_look_up` in one pass, for a row of six padded faces."""
    u, v, face = cube.faces_of(directions)
    inner = 1 - 2 * MARGIN / strip.shape[-2]
    grid = torch.stack([(u * inner + 2 * face - 5) / 6, v * inner], -1)
    return F.grid_sample(strip, grid.expand(len(strip), -1, -1, -1), mode, "border", False)
