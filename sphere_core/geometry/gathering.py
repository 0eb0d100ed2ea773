"""Read a panorama where it lies: each lookup copies only the window of pixels that it reaches."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from .equirect import Equirect

MARGIN = 2  # pixels around a place that a bicubic lookup reads


def look_up_sphere(panorama: Tensor, sphere: Equirect, directions: Tensor, mode: str) -> Tensor:
    """What (B, C, H, W) on a CPU shows in `directions` (..., 3), as floats (B, C, ...)."""
    u, v, _ = sphere.locate(directions)
    if u.max() - u.min() > 1:  # the window may be narrower across the seam
        u = min(u, u + 2 * (u < 0), key=lambda each: float(each.max() - each.min()))
    grid = u.new_empty(*u.shape, 2)
    columns = _frame(u, sphere.width, grid[..., 0])
    rows = _frame(v, sphere.height, grid[..., 1])
    window = _crop(panorama, rows, columns).to(u.dtype, memory_format=torch.contiguous_format)
    # grid_sample shares out only the pictures of a batch among its threads.
    parts = math.gcd(torch.get_num_threads(), u.numel()) if len(window) == 1 else 1
    batch = len(window) * parts
    grid = grid.view(parts, 1, -1, 2).expand(batch, -1, -1, -1)
    seen = F.grid_sample(window.expand(batch, -1, -1, -1), grid, mode, "zeros", False)
    return (seen.transpose(0, 1) if parts > 1 else seen).reshape(*window.shape[:2], *u.shape)


def _frame(places: Tensor, count: int, out: Tensor) -> range:
    """The pixels that chart coordinates reach. `out` gets their coordinates among those."""
    low, high = ((float(end) + 1) * count / 2 for end in places.aminmax())
    pixels = range(math.floor(low) - MARGIN - 1, math.ceil(high) + MARGIN + 1)
    middle = (pixels.start + pixels.stop) / count - 1
    torch.mul(places - middle, count / len(pixels), out=out)
    return pixels


def _crop(panorama: Tensor, rows: range, columns: range) -> Tensor:
    """Columns wrap at the seam. Past a pole lie the same rows, half a turn away."""
    height, width = panorama.shape[-2:]
    if 0 <= rows.start < rows.stop <= height and 0 <= columns.start < columns.stop <= width:
        return panorama[..., rows.start : rows.stop, columns.start : columns.stop]
    across = torch.arange(columns.start, columns.stop) % width
    north = (-1 - torch.arange(min(rows.start, 0), 0)).clamp_(max=height - 1)
    south = (2 * height - 1 - torch.arange(height, max(rows.stop, height))).clamp_(min=0)
    over, under = (
        panorama[..., each, :][..., (across + width // 2) % width] for each in (north, south)
    )
    return torch.cat([over, panorama[..., max(0, rows.start) : rows.stop, across], under], -2)
