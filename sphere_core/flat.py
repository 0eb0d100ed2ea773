"""Filters for flat pictures (B, C, h, w), which end at their edges."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F


def scale(planes: Tensor, size: torch.Size) -> Tensor:
    """The picture at another size."""
    if planes.shape[-2:] == size:
        return planes
    return F.interpolate(planes, size, mode="bilinear", antialias=True)


def grow(planes: Tensor, radius: int) -> Tensor:
    """The largest value within `radius` pixels each way."""
    rows = F.max_pool2d(planes, (1, 2 * radius + 1), 1, (0, radius))
    return F.max_pool2d(rows, (2 * radius + 1, 1), 1, (radius, 0))


def soften(planes: Tensor) -> Tensor:
    """The mean of each 3x3 neighbourhood."""
    return F.avg_pool2d(_repeat_edges(planes, 1), 3, 1)


def blur(planes: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur of `sigma` pixels. A wide one is done at a smaller size."""
    size, shrink = planes.shape[-2:], max(1, int(sigma / 3))
    small = scale(planes, torch.Size(math.ceil(side / shrink) for side in size))
    return scale(gaussian(small, sigma / shrink, _repeat_edges), size)


def gaussian(planes: Tensor, sigma: float, pad: Callable[[Tensor, int], Tensor]) -> Tensor:
    """The blur itself. `pad` adds a margin of what lies beyond the edges."""
    radius, channels = math.ceil(2.5 * sigma), planes.shape[1]
    offsets = torch.arange(-radius, radius + 1).to(planes)
    kernel = (-0.5 * (offsets / sigma).square()).softmax(0).expand(channels, 1, 1, -1)
    rows = F.conv2d(pad(planes, radius), kernel, groups=channels)
    return F.conv2d(rows, kernel.mT, groups=channels)


def _repeat_edges(planes: Tensor, margin: int) -> Tensor:
    return F.pad(planes, [margin] * 4, mode="replicate")


def spread(weighted: Tensor, weights: Tensor, finest: int = 32) -> Tensor:
    """Smooth values that follow the weighted ones, with detail up to `finest` cells a side.

    They are pooled down to one pixel, and each level fills its gaps from the one below.
    """
    size = weights.shape[-2:]
    if size.numel() == 1:
        return weighted / weights.clamp(min=1e-9)
    halves = (F.avg_pool2d(planes, 2, ceil_mode=True) for planes in (weighted, weights))
    prior = scale(spread(next(halves), next(halves), finest), size)
    if max(size) > finest:
        return prior
    doubt = 0.5 * weights.mean() + 1e-9
    return (weighted + doubt * prior) / (weights + doubt)
