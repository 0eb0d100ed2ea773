"""The kernel of `Warp`, which also reads flat pictures: interpolation at given coordinates."""

import math
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from .many_planes import bicubic_in_many_planes, suits_many_planes

Interpolation = Literal["nearest", "bilinear", "bicubic"]

MARGIN = 2  # pixels around a place that a bicubic lookup reads
MAX_SHARED_PLACES = 1 << 20  # sharing among threads copies the result, so only a block's is shared


def sample_flat(
    pixels: Tensor, u: Tensor, v: Tensor, mode: Interpolation = "bilinear", *, padded: bool = False
) -> Tensor:
    """Interpolate flat pictures (B, C, H, W) at chart coordinates (...), giving (B, C, ...).

    `u` and `v` broadcast together. They run from -1 to 1 between a picture's edges, and beyond
    that the edges repeat. Set `padded` if no lookup that matters reaches the edges: leaving them
    out of account makes a bicubic lookup about 7% quicker.
    """
    u, v = u.to(pixels.dtype), v.to(pixels.dtype)
    if not padded:
        u, v = u.clamp(-1, 1), v.clamp(-1, 1)
    return sample_grid(pixels, make_grid(u, v), mode, padded=padded)


def make_grid(u: Tensor, v: Tensor) -> Tensor:
    """Interleave two coordinates that broadcast together, as (..., 2)."""
    if u.is_cpu and u.dtype == torch.float32:  # seven times as fast as a stack
        return torch.view_as_real(torch.complex(u, v))
    return torch.stack(torch.broadcast_tensors(u, v), -1)


def sample_grid(pixels: Tensor, grid: Tensor, mode: Interpolation, padded: bool = True) -> Tensor:
    """`sample_flat` at the coordinates of a grid (..., 2)."""
    if pixels.is_mps and mode == "bicubic":  # which Apple's GPU lacks in older torch
        return sample_grid(pixels.cpu(), grid.cpu(), mode, padded).to(pixels.device)
    places = grid.numel() // 2
    parts = _parts_for_threads(pixels, places)
    batch = len(pixels) * parts
    grids = grid.reshape(parts, 1, places // parts, 2).expand(batch, -1, -1, -1)
    # Apple's GPU lacks border padding too. Within half a pixel of an edge, a mirror gives the same.
    repeating = "reflection" if pixels.is_mps else "border"
    beyond = "zeros" if padded else repeating
    values = F.grid_sample(pixels.expand(batch, -1, -1, -1), grids, mode, beyond, False)
    if parts > 1:
        values = values.transpose(0, 1)
    return values.reshape(*pixels.shape[:2], *grid.shape[:-1])


def mean_of_samples(pixels: Tensor, grid: Tensor, mode: Interpolation) -> Tensor:
    """Average the S lookups of each pixel of a grid (S, h, w, 2), giving (B, C, h, w).

    No lookup may reach the edges of `pixels`.
    """
    if mode == "bicubic" and suits_many_planes(pixels, grid):
        samples = bicubic_in_many_planes(pixels, grid)
    else:
        samples = sample_grid(pixels, grid, mode)
    return samples.mean(2) if len(grid) > 1 else samples[:, :, 0]


def _parts_for_threads(pixels: Tensor, places: int) -> int:
    """How many equal parts to split the places into: a CPU gives each picture only one thread."""
    is_single_on_cpu = pixels.is_cpu and len(pixels) == 1
    if not is_single_on_cpu or pixels.requires_grad or places > MAX_SHARED_PLACES:
        return 1
    return math.gcd(torch.get_num_threads(), places)
