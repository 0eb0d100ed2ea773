"""Filters for flat pictures (B, C, h, w), which end at their edges."""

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
