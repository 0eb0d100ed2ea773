"""Filters for flat pictures (B, C, h, w), which end at their edges."""

import math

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
    return F.avg_pool2d(F.pad(planes, [1] * 4, mode="replicate"), 3, 1)


def blur(planes: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur of `sigma` pixels. A wide one is done at a smaller size."""
    size, shrink = planes.shape[-2:], max(1, int(sigma / 3))
    small = scale(planes, torch.Size(math.ceil(side / shrink) for side in size))
    radius, channels = math.ceil(2.5 * sigma / shrink), planes.shape[1]
    offsets = torch.arange(-radius, radius + 1).to(planes) * shrink
    kernel = (-0.5 * (offsets / sigma).square()).softmax(0).expand(channels, 1, 1, -1)
    padded = F.pad(small, [radius] * 4, mode="replicate")
    return scale(
        F.conv2d(F.conv2d(padded, kernel, groups=channels), kernel.mT, groups=channels), size
    )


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
