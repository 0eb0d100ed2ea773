"""Resample HDR light, whose peaks are too small and too bright for a few lookups to measure."""

import math
from itertools import product

import torch
from torch import Tensor

from .atlas import Atlas
from .footprints import pixel_pitch, pixel_sides
from .interpolation import Interpolation
from .projection import Chart, Projection, centres
from .warp import AVERAGING_FILTERS, Filter, Warp

PEAKS = 2048  # the brightest pixels, which are integrated; the sun has about 450 at 16K
SAMPLES_PER_PEAK = 400  # for each source pixel of those
MAX_SAMPLES = 1 << 23  # for each chart of the target
SAMPLES_IN_FLIGHT = 1 << 19
MIN_BOX_RATIO = 0.7  # of a target pixel's side to a source pixel's, below which squares would show
GOLDEN = (math.sqrt(5) - 1) / 2


def resample_light(
    image: Tensor, source: Projection, target: Projection, filter: Filter = "smooth"
) -> Tensor:
    """Resample (B, C, H, W) so that light above 1 keeps its energy and doesn't ring.

    A sun is a pixel or two wide, so a few lookups can miss a quarter of it or count that twice.
    The brightest pixels are therefore cut off, and integrated over each target pixel instead.
    """
    warp, smooth = Warp(source, target, filter), Warp(source, target, "smooth")
    may_hold_light = filter in AVERAGING_FILTERS and image.is_floating_point()
    if not (may_hold_light and image.amax() > 1):
        return warp(image)

    brightness = image.amax(1).flatten(1)
    dimmest_peak = brightness.topk(min(PEAKS, brightness.shape[1])).values[:, -1]
    body = image.minimum(dimmest_peak.clamp(min=1)[:, None, None, None])
    if filter == "sharp":
        background = torch.where(image > 1, _darkest_nearby(body).clamp_(max=1), body)
        result = warp(background) + smooth(body - background)
    else:
        result = smooth(body)
    for picture, peaks in zip(result.split(1), (image - body).split(1), strict=True):
        _add_peaks(picture, peaks, smooth)
    return result


def _darkest_nearby(image: Tensor) -> Tensor:
    """The least value within three pixels. In a sun's place, it makes no edge that could ring."""
    for axis, step in product((-2, -1), (1, 2)):
        image = image.minimum(image.roll(step, axis)).minimum(image.roll(-step, axis))
    return image


def _add_peaks(result: Tensor, peaks: Tensor, warp: Warp) -> None:
    """Add the mean of sparse `peaks` (1, C, H, W) over each pixel of `result` that they touch."""
    near = _near_peaks(peaks)
    touched = warp(near) > 0
    atlas = Atlas(peaks, warp.source)
    for tile in warp.target.tiles:
        rows, columns = tile.crop(touched)[0, 0].nonzero().T
        if len(rows):
            u = centres(tile.chart.width, near)[columns]
            v = centres(tile.chart.height, near)[rows]
            means = _pixel_means(atlas, tile.chart, u, v)
            tile.crop(result)[..., rows, columns] += means.to(result)


def _near_peaks(peaks: Tensor) -> Tensor:
    """A mask (1, 1, H, W) of the pixels that hold a peak, and of their neighbours."""
    height, width = peaks.shape[-2:]
    rows, columns = peaks[0].amax(0).nonzero().T
    near = peaks.new_zeros(1, 1, height, width, dtype=torch.float32)
    for down, across in product((-1, 0, 1), repeat=2):
        near[..., (rows + down).clamp(0, height - 1), (columns + across) % width] = 1
    return near


def _pixel_means(atlas: Atlas, chart: Chart, u: Tensor, v: Tensor) -> Tensor:
    """Average an atlas over the N pixels of a chart that are centred on (u, v), as (1, C, N).

    The samples in each pixel form a Fibonacci lattice.
    """
    side = float(torch.maximum(*pixel_sides(chart, u, v)).median())
    ratio = side / pixel_pitch(atlas.source)
    count = max(1, min(round(SAMPLES_PER_PEAK * ratio**2), MAX_SAMPLES // len(u)))
    du = centres(count, u) / chart.width
    dv = (2 * ((torch.arange(count).to(u) * GOLDEN + 0.5) % 1) - 1) / chart.height
    mode: Interpolation = "nearest" if ratio > MIN_BOX_RATIO else "bilinear"

    at_once = 1 + SAMPLES_IN_FLIGHT // count
    means = []
    for some_u, some_v in zip(u.split(at_once), v.split(at_once), strict=True):
        directions = chart.directions(some_u[:, None] + du, some_v[:, None] + dv)
        means.append(atlas.blend(directions, mode).mean(-1))
    return torch.cat(means, -1)
