"""Read a panorama where it lies: each lookup copies only the window of pixels that it reaches."""

import math

import torch
from torch import Tensor

from .interpolation import MARGIN


def gather_window(panorama: Tensor, u: Tensor, v: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The part of a panorama (B, C, H, W) that lookups at (u, v) reach, and their places in it.

    The window is a flat picture, which continues across the seam and the poles. `u` and `v` are
    used up.
    """
    if _span(u) > 1:
        across_the_seam = u + 2 * (u < 0)
        u = min(u, across_the_seam, key=_span)
    columns, u = _reached_pixels(u, panorama.shape[-1])
    rows, v = _reached_pixels(v, panorama.shape[-2])
    return _crop(panorama, rows, columns), u, v


def _span(places: Tensor) -> float:
    low, high = places.aminmax()
    return float(high - low)


def _reached_pixels(places: Tensor, count: int) -> tuple[range, Tensor]:
    """Which of `count` pixels lookups at chart coordinates reach, and the places among those."""
    low, high = ((float(end) + 1) * count / 2 for end in places.aminmax())
    pixels = range(math.floor(low) - MARGIN - 1, math.ceil(high) + MARGIN + 1)
    middle = (pixels.start + pixels.stop) / count - 1
    return pixels, places.sub_(middle).mul_(count / len(pixels))


def _crop(panorama: Tensor, rows: range, columns: range) -> Tensor:
    """Crop past the edges: columns wrap, and past a pole lie the same rows, half a turn away."""
    height, width = panorama.shape[-2:]
    between = _wrapped(panorama[..., max(0, rows.start) : rows.stop, :], columns)
    if rows.start >= 0 and rows.stop <= height:
        return between
    opposite = range(columns.start + width // 2, columns.stop + width // 2)
    north = (-1 - torch.arange(min(rows.start, 0), 0)).clamp_(max=height - 1)
    south = (2 * height - 1 - torch.arange(height, max(rows.stop, height))).clamp_(min=0)
    above, below = (_wrapped(panorama[..., each, :], opposite) for each in (north, south))
    return torch.cat([above, between, below], -2)


def _wrapped(rows: Tensor, columns: range) -> Tensor:
    """Some columns, which may run past the seam. Slices are ten times as quick as an index."""
    width = rows.shape[-1]
    starts = range(columns.start // width * width, columns.stop, width)
    parts = [rows[..., max(0, columns.start - start) : columns.stop - start] for start in starts]
    return parts[0] if len(parts) == 1 else torch.cat(parts, -1)
