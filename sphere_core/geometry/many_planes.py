"""Bicubic lookups in many planes at once, on a CPU.

`grid_sample` fetches each tap of each plane by itself. Here the planes lie last in memory, and
`embedding_bag` fetches a tap of them all. With 16 planes, that takes half the time.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

MIN_PLANES = 8
MAX_PIXELS_A_PLACE = 3  # beyond which it costs more to rearrange the planes than is saved
PHASES = 4096  # places within a pixel that have weights of their own
RUN = 12288  # places in flight on each core, whose taps then fit its cache
KEYS_A = -0.75  # the parameter of the cubic, as in `grid_sample`


def suits_many_planes(pixels: Tensor, grid: Tensor) -> bool:
    """Whether `bicubic_in_many_planes` can read pictures (B, C, H, W), and is the quicker way."""
    is_plain = pixels.is_cpu and pixels.dtype == torch.float32 and not pixels.requires_grad
    is_dense = pixels[0, 0].numel() <= MAX_PIXELS_A_PLACE * grid[..., 0].numel()
    return is_plain and is_dense and pixels.shape[1] >= MIN_PLANES


def bicubic_in_many_planes(pixels: Tensor, grid: Tensor) -> Tensor:
    """Interpolate (B, C, H, W) at a grid (..., 2) that stays two pixels inside, as (B, C, ...)."""
    height, width = pixels.shape[-2:]
    left, across = _first_tap_and_phase(grid[..., 0].flatten(), width)
    top, down = _first_tap_and_phase(grid[..., 1].flatten(), height)
    first = left.add_(top, alpha=width)
    four = torch.arange(4, dtype=torch.int32)
    steps = (four[:, None] * width + four).flatten()
    by_column, by_row = _weights()

    pictures = pixels.movedim(1, -1).contiguous().flatten(1, 2)
    result = pixels.new_empty(len(pixels), len(first), pixels.shape[1])
    length = RUN * torch.get_num_threads()
    for start in range(0, len(first), length):
        run = slice(start, start + length)
        taps = first[run, None] + steps
        weights = by_column.index_select(0, across[run]).mul_(by_row.index_select(0, down[run]))
        for picture, values in zip(pictures, result, strict=True):
            values[run] = F.embedding_bag(taps, picture, mode="sum", per_sample_weights=weights)
    return result.view(len(pixels), *grid.shape[:-1], -1).movedim(-1, 1)


def _first_tap_and_phase(places: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The first of the four pixels around each place, and which of `PHASES` it has among them."""
    exact = (places * (count / 2)).add_(count / 2 - 1.5)
    first = exact.floor()
    phase = exact.sub_(first).mul_(PHASES).round_()
    return first.clamp_(0, count - 4).int(), phase.int()


@cache
def _weights() -> tuple[Tensor, Tensor]:
    """The two factors (PHASES + 1, 16) of the weights of 4x4 pixels, row by row."""
    phases = torch.linspace(0, 1, PHASES + 1, dtype=torch.float64)
    d = (phases[:, None] - torch.arange(-1, 3)).abs()
    near = ((KEYS_A + 2) * d - (KEYS_A + 3)) * d * d + 1
    far = KEYS_A * (((d - 5) * d + 8) * d - 4)
    weights = torch.where(d <= 1, near, far).float()
    return weights.repeat(1, 4), weights.repeat_interleave(4, 1)
