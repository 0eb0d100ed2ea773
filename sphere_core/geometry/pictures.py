"""Resampling for pictures, whose masks, edges and highlights need more care than plain numbers."""

import math

import torch
from torch import Tensor

from ..runtime.memory import as_float, empty_mask
from .cube import CubeStrip
from .equiangular import EquiangularCube
from .equirect import Equirect
from .fisheye import Stereographic
from .footprints import pixel_pitch, pixel_sides
from .perspective import Perspective
from .projection import Projection, centres
from .remap import Whole
from .resampling import Filter, Lookup, resample

PEAKS = 2048  # the brightest pixels, which are integrated; the sun has about 450 at 16K
SAMPLES, MOST_SAMPLES = 400, 1 << 23  # for each source pixel of those, and in all
GOLDEN = (math.sqrt(5) - 1) / 2


def resample_masked(
    image: Tensor,
    mask: Tensor | None,
    source: Projection,
    target: Projection,
    filter: Filter = "smooth",
) -> tuple[Tensor, Tensor]:
    """Resample a picture and its mask (B, 1, H, W), which becomes 1 where there is no picture too.

    Pixels keep their brightness beside what the source doesn't see, a sun keeps its energy, and
    bicubic overshoot stays within the picture's own range. Bytes stay bytes if there are no holes.
    """
    whole = isinstance(source, Whole | EquiangularCube)
    filled = type(target) in (Equirect, CubeStrip, EquiangularCube, Perspective, Stereographic)
    if mask is None and whole and filled:
        moved = resample_light(image, source, target, filter)
        if filter == "sharp" and image.is_floating_point():
            for picture, given in zip(moved, image, strict=True):
                picture.clamp_(given.amin(), given.amax())
        return moved, empty_mask(moved)
    image = as_float(image)
    ones = torch.ones_like(image[:, :1])
    planes = torch.cat([image, ones, *([] if mask is None else [1 - mask])], 1)
    moved, channels = resample_light(planes, source, target, filter), image.shape[1]
    coverage = moved[:, channels, None]
    picture = moved[:, :channels] / coverage.clamp(min=1e-3)
    picture.clamp_(image.amin((1, 2, 3), True), image.amax((1, 2, 3), True)).mul_(coverage > 0)
    holes = (1 - moved[:, -1:]).clamp_(0, 1)
    return picture, holes.masked_fill_(holes < 1e-5, 0)  # rounding is no hole


def resample_light(
    image: Tensor, source: Projection, target: Projection, filter: Filter = "smooth"
) -> Tensor:
    """`resample`, such that light above 1 keeps its energy by solid angle and doesn't ring.

    A sun is a pixel or two wide, so a few lookups can miss a quarter of it or count that twice.
    """
    if filter not in ("smooth", "sharp") or not (image.is_floating_point() and image.amax() > 1):
        return resample(image, source, target, filter)
    brightness = image.amax(1).flatten(1)
    floor = brightness.topk(min(PEAKS, brightness.shape[1])).values[:, -1].clamp(min=1)
    body = image.minimum(floor[:, None, None, None])
    if filter == "sharp":
        shown = torch.where(image > 1, _darkest_nearby(body).clamp_(max=1), body)
        moved = resample(shown, source, target, filter) + resample(body - shown, source, target)
    else:
        moved = resample(body, source, target)
    for picture, peaks in zip(moved.split(1), (image - body).split(1), strict=True):
        _integrate_into(picture, peaks, source, target)
    return moved


def _darkest_nearby(image: Tensor) -> Tensor:
    """What a sun stands out from. With that in its place, it makes no edge that could ring."""
    for axis in (-2, -1):
        for step in (1, 2):
            image = image.minimum(image.roll(step, axis)).minimum(image.roll(-step, axis))
    return image


def _integrate_into(result: Tensor, peaks: Tensor, source: Projection, target: Projection) -> None:
    """Add the mean of sparse `peaks` (1, C, H, W) over each pixel of `result` that they touch."""
    rows, columns = peaks[0].amax(0).nonzero().T
    near = peaks.new_zeros(1, 1, source.height, source.width, dtype=torch.float32)
    for down in (-1, 0, 1):
        for across in (-1, 0, 1):
            near[
                ..., (rows + down).clamp(0, source.height - 1), (columns + across) % source.width
            ] = 1
    touched = resample(near, source, target) > 0
    for tile in target.tiles:
        chart = tile.chart
        rows, columns = tile.crop(touched)[0, 0].nonzero().T
        if not len(rows):
            continue
        u, v = centres(chart.width, near)[columns], centres(chart.height, near)[rows]
        ratio = float(torch.maximum(*pixel_sides(chart, u, v)).median()) / pixel_pitch(source)
        count = max(1, min(round(SAMPLES * ratio**2), MOST_SAMPLES // len(rows)))
        # A Fibonacci lattice. Source pixels count as squares, unless they would show as such.
        du = centres(count, near)
        dv = 2 * ((torch.arange(count).to(near) * GOLDEN + 0.5) % 1) - 1
        lookup = Lookup(peaks, source, "nearest" if ratio > 0.7 else "bilinear")
        means = [
            lookup.over(target, chart, u_ + du / chart.width, v_ + dv / chart.height).mean(-1)
            for u_, v_ in zip(
                *(x[:, None].split(1 + (1 << 19) // count) for x in (u, v)), strict=True
            )
        ]
        tile.crop(result)[..., rows, columns] += torch.cat(means, -1).to(result)
