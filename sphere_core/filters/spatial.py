"""Filters for pictures (B, C, h, w). `pad` says what lies beyond the edges.

By default the edges repeat. For a panorama, pass `Equirect.pad`, which crosses seam and poles.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from ..geometry import Equirect, Filter
from ..geometry.interpolation import sample_flat
from ..geometry.peaks import resample_light
from ..geometry.projection import centres

Pad = Callable[[Tensor, int], Tensor]

BLUR_RADIUS = 2.5  # standard deviations, at which a Gaussian is cut off
MIN_SHRUNK_SIGMA = 3  # pixels: a picture is shrunk for a blur only as far as leaves it this wide


def repeat_edges(planes: Tensor, margin: int) -> Tensor:
    """Pad a flat picture by repeating its edges."""
    return F.pad(planes, [margin] * 4, mode="replicate")


def scale(planes: Tensor, size: torch.Size) -> Tensor:
    """Scale a flat picture to `size`, bilinearly and with no aliasing."""
    if planes.shape[-2:] == size:
        return planes
    return F.interpolate(planes, size, mode="bilinear", antialias=True)


def resize(panorama: Tensor, like: Tensor, filter: Filter = "smooth") -> Tensor:
    """Resample a panorama to the size of `like`."""
    if panorama.shape[-2:] == like.shape[-2:]:
        return panorama
    return resample_light(panorama, Equirect.of(panorama), Equirect.of(like), filter)


def dilate(planes: Tensor, radius: int, pad: Pad = repeat_edges) -> Tensor:
    """Give each pixel the largest value within `radius` pixels each way."""
    rows = F.max_pool2d(pad(planes, radius), (1, 2 * radius + 1), 1)
    return F.max_pool2d(rows, (2 * radius + 1, 1), 1)


def erode(planes: Tensor, radius: int, pad: Pad = repeat_edges) -> Tensor:
    """Give each pixel the smallest value within `radius` pixels each way."""
    return -dilate(-planes, radius, pad)


def box_blur(planes: Tensor, pad: Pad = repeat_edges) -> Tensor:
    """Give each pixel the mean of its 3x3 neighbourhood."""
    return F.avg_pool2d(pad(planes, 1), 3, 1)


def blur(planes: Tensor, sigma: float, pad: Pad = repeat_edges) -> Tensor:
    """Blur by a Gaussian of `sigma` pixels. A wide one is done at a smaller size."""
    size, channels = planes.shape[-2:], planes.shape[1]
    shrink = max(1, int(sigma / MIN_SHRUNK_SIGMA))
    small = scale(planes, torch.Size(math.ceil(side / shrink) for side in size))
    radius = math.ceil(BLUR_RADIUS * sigma / shrink)
    offsets = torch.arange(-radius, radius + 1).to(planes) * shrink
    kernel = (-0.5 * (offsets / sigma).square()).softmax(0).expand(channels, 1, 1, -1)
    rows = F.conv2d(pad(small, radius), kernel, groups=channels)
    return enlarge(F.conv2d(rows, kernel.mT, groups=channels), size, pad)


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
    height, width = planes.shape[-2:]
    u = centres(size[1], planes) * (width / (width + 2))
    v = centres(size[0], planes) * (height / (height + 2))
    return sample_flat(pad(planes, 1), u, v[rows, None])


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
    return ((values - low) / (high - low)).clamp(0, 1)
