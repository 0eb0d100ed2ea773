"""Filters for pictures (B, C, h, w). `pad` says what lies beyond the edges.

By default the edges repeat. For a panorama, pass `Equirect.pad`, which crosses seam and poles.

The filters are sums and maxima of shifted views. On a CPU, torch's convolution and pooling of a few
channels take ten times as long.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce

import torch
from torch import Tensor
from torch.nn import functional as F

from ..geometry import Equirect, Filter
from ..geometry.peaks import resample_light

Pad = Callable[[Tensor, int], Tensor]

BLUR_RADIUS = 2.5  # standard deviations, at which a Gaussian is cut off
MIN_SHRUNK_SIGMA = 3  # pixels: a picture is shrunk for a blur only as far as leaves it this wide
LARGE = 1 << 17  # values, from which a CPU scales whole rows at once, about four times as fast


def repeat_edges(planes: Tensor, margin: int) -> Tensor:
    """Pad a flat picture by repeating its edges."""
    return F.pad(planes, [margin] * 4, mode="replicate")


def scale(planes: Tensor, size: torch.Size) -> Tensor:
    """Scale a flat picture to `size`, bilinearly and with no aliasing."""
    if planes.shape[-2:] == size:
        return planes
    is_plain = planes.is_cpu and planes.dtype == torch.float32 and not planes.requires_grad
    if not is_plain or max(planes.numel(), math.prod(size)) < LARGE:
        return F.interpolate(planes, size, mode="bilinear", antialias=True)
    height, width = size
    if height < planes.shape[-2]:  # The slower pass, along the rows, gets the fewer rows.
        return _scale_width(_scale_height(planes, height), width)
    return _scale_height(_scale_width(planes, width), height)


def _scale_width(planes: Tensor, width: int) -> Tensor:
    if planes.shape[-1] == width:
        return planes
    return F.interpolate(planes, (planes.shape[-2], width), mode="bilinear", antialias=True)


def _scale_height(planes: Tensor, height: int) -> Tensor:
    """Make each new row as a weighted sum of whole rows, in the picture's own memory layout."""
    old_height = planes.shape[-2]
    if old_height == height:
        return planes
    rows, weights = _triangle_taps(old_height, height)
    is_interleaved = planes.shape[1] > 1 and planes.stride(1) == 1
    pictures = planes.movedim(1, -1) if is_interleaved else planes.flatten(0, 1)
    starts = old_height * torch.arange(len(pictures))[:, None, None]
    sums = F.embedding_bag(
        (starts + rows).flatten(0, 1),
        pictures.reshape(len(pictures) * old_height, -1),
        per_sample_weights=weights.repeat(len(pictures), 1),
        mode="sum",
    ).view(len(pictures), height, *pictures.shape[2:])
    return sums.movedim(-1, 1) if is_interleaved else sums.unflatten(0, planes.shape[:2])


@lru_cache(maxsize=64)
def _triangle_taps(old: int, new: int) -> tuple[Tensor, Tensor]:
    """The old pixels (new, k) under each new pixel's triangle filter, and their weights."""
    radius = max(1, old / new)
    middles = (torch.arange(new, dtype=torch.float64)[:, None] + 0.5) * (old / new) - 0.5
    pixels = (middles - radius).floor() + 1 + torch.arange(math.ceil(2 * radius))
    inside = pixels.clamp(0, old - 1)
    weights = (radius - (pixels - middles).abs()).clamp(min=0) * (pixels == inside)
    return inside.long(), (weights / weights.sum(1, keepdim=True)).float()


def resize(panorama: Tensor, like: Tensor, filter: Filter = "smooth") -> Tensor:
    """Resample a panorama to the size of `like`."""
    if panorama.shape[-2:] == like.shape[-2:]:
        return panorama
    return resample_light(panorama, Equirect.of(panorama), Equirect.of(like), filter)


def dilate(planes: Tensor, radius: int, pad: Pad = repeat_edges) -> Tensor:
    """Give each pixel the largest value within `radius` pixels each way."""
    largest, side = pad(planes, radius), 2 * radius + 1
    for axis in (-2, -1):
        span = 1  # of the pixels that each value is the largest of, which doubles at each pass
        while span < side:
            step = min(span, side - span)
            length = largest.shape[axis] - step
            largest = largest.narrow(axis, 0, length).maximum(largest.narrow(axis, step, length))
            span += step
    return largest


def erode(planes: Tensor, radius: int, pad: Pad = repeat_edges) -> Tensor:
    """Give each pixel the smallest value within `radius` pixels each way."""
    return -dilate(-planes, radius, pad)


def largest_in_cells(planes: Tensor, side: int) -> Tensor:
    """The largest of some values from 0 up in each square cell. The last cells may be smaller."""
    height, width = planes.shape[-2:]
    if height % side or width % side:
        planes = F.pad(planes, [0, -width % side, 0, -height % side])
    rows = planes.unflatten(-2, (-1, side)).amax(-2)
    largest: Tensor = reduce(torch.maximum, rows.unflatten(-1, (-1, side)).unbind(-1))
    return largest


def box_blur(planes: Tensor, pad: Pad = repeat_edges) -> Tensor:
    """Give each pixel the mean of its 3x3 neighbourhood."""
    return _convolve(pad(planes, 1), [1, 1, 1]).div_(9)


def blur(planes: Tensor, sigma: float, pad: Pad = repeat_edges) -> Tensor:
    """Blur by a Gaussian of `sigma` pixels. A wide one is done at a smaller size."""
    size = planes.shape[-2:]
    shrink = max(1, int(sigma / MIN_SHRUNK_SIGMA))
    small = scale(planes, torch.Size(math.ceil(side / shrink) for side in size))
    radius = math.ceil(BLUR_RADIUS * sigma / shrink)
    offsets = range(-radius * shrink, radius * shrink + 1, shrink)
    bell = [math.exp(-0.5 * (offset / sigma) ** 2) for offset in offsets]
    total = sum(bell)
    return enlarge(_convolve(pad(small, radius), [each / total for each in bell]), size, pad)


def _convolve(padded: Tensor, kernel: Sequence[float]) -> Tensor:
    """Filter by one kernel down and across, which uses up the padding."""
    for axis in (-2, -1):
        first, *others = padded.unfold(axis, len(kernel), 1).unbind(-1)
        padded = first * kernel[0]
        for shifted, weight in zip(others, kernel[1:], strict=True):
            padded.add_(shifted, alpha=weight)
    return padded


def blur_known(planes: Tensor, weights: Tensor, sigma: float) -> Tensor:
    """Blur by a Gaussian in which each pixel counts as its weight (B, 1, h, w). None gives 0."""
    return blur(planes * weights, sigma) / blur(weights, sigma).clamp(min=1e-9)


def enlarge(planes: Tensor, size: torch.Size, pad: Pad = repeat_edges) -> Tensor:
    """Interpolate bilinearly to a larger size, with no step where padded edges meet."""
    if pad is repeat_edges or planes.shape[-2:] == size:
        return scale(planes, size)
    return enlarged_rows(planes, size, slice(None), pad)


def enlarged_rows(planes: Tensor, size: torch.Size, rows: slice, pad: Pad) -> Tensor:
    """Some `rows` of what `enlarge` gives, so that a large result need never be held whole."""
    if planes.shape[-2:] == size:
        return planes[..., rows, :]
    return enlarged_part(pad(planes, 1), size, rows, slice(None))


def enlarged_part(padded: Tensor, size: Sequence[int], rows: slice, columns: slice) -> Tensor:
    """Some `rows` and `columns` of a picture at another `size`. It has a margin of one pixel."""
    band, above, down = _around(padded, -2, size[0], rows)
    part, left, across = _around(band, -1, size[1], columns)
    wide = part[..., left].lerp_(part[..., left + 1], across)
    return wide.index_select(-2, above).lerp_(wide.index_select(-2, above + 1), down[:, None])


def _around(padded: Tensor, axis: int, length: int, pixels: slice) -> tuple[Tensor, Tensor, Tensor]:
    """The part of a padded axis that some `pixels` of a new `length` lie in.

    Also returns the place (n,) in it before each of them, and how far (n,) each lies past that.
    """
    start, stop, _ = pixels.indices(length)
    old, unit = padded.shape[axis] - 2, 2 * length  # Places count in 1 / `unit`, and so are exact.
    first, last = (((2 * pixel + 1) * old + length) // unit for pixel in (start, stop - 1))
    places = (2 * torch.arange(start, stop, device=padded.device) + 1) * old + length
    fractions = (places % unit / unit).to(padded.dtype)
    return padded.narrow(axis, first, last + 2 - first), places // unit - first, fractions


def push_pull(
    weighted: Tensor, weights: Tensor, finest: int = 32, pad: Pad = repeat_edges
) -> Tensor:
    """Fill in smooth values from the weighted ones, with detail up to `finest` cells a side.

    They are pooled down to one pixel, and each level fills its gaps from the one below (Gortler et
    al., 1996).
    """
    size = weights.shape[-2:]
    if size.numel() == 1:
        return weighted / weights.clamp(min=1e-9)
    if max(size) <= finest and pad is not repeat_edges:
        weighted, weights = blur(weighted, 0.5, pad), blur(weights, 0.5, pad)
    halves = [F.avg_pool2d(planes, 2, ceil_mode=True) for planes in (weighted, weights)]
    prior = enlarge(push_pull(halves[0], halves[1], finest, pad), size, pad)
    if max(size) > finest:
        return prior
    prior_weight = 0.5 * weights.mean() + 1e-9
    return (weighted + prior_weight * prior) / (weights + prior_weight)


def ramp(values: Tensor, low: float, high: float) -> Tensor:
    """Map values to 0 up to `low`, to 1 from `high`, and linearly between."""
    return ((values - low) / (high - low)).clamp_(0, 1)
