"""Run a flat function over a panorama: in overlapping tiles that go round the wrap, or twice."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..runtime.progress import Progress
from .sheets import Axis, Sheet

FADE_CELLS = 4  # between two runs, as ComfyUI-Seamless-Equirectangular uses on LTX and MiniMax H3


def in_tiles(
    function: Callable[[Tensor], Tensor],
    planes: Tensor,
    tile: int,
    overlap: int,
    unit: int = 1,
    progress: Progress = iter,
) -> Tensor:
    """Map (..., H, W) to the same picture at another scale, with no line at any join.

    `tile` and `overlap` count blocks of `unit` pixels, which the function may merge. A tile as
    large as the panorama gives one call, on a picture whose sides repeat each other.
    """
    height, width = (side // unit for side in planes.shape[-2:])
    overlap = max(1, min(overlap, tile // 2, width))
    sheet = Sheet(Axis.evenly(height, tile, overlap), Axis.evenly(width, tile, overlap, wraps=True))
    total = torch.empty(0)
    for row, column in progress([*sheet]):
        piece = function(sheet.cut(planes, row, column, unit)).float().cpu()
        scale = piece.shape[-1] // sheet.columns.side
        if not total.numel():
            total = piece.new_zeros(*piece.shape[:-2], height * scale, width * scale)
        sheet.add(total, piece, row, column)
    return total


def twice_round(
    function: Callable[[Tensor], Tensor], planes: Tensor, unit: int = 1, progress: Progress = iter
) -> Tensor:
    """Map (..., W) to the same picture at another scale, in two runs that are half a turn apart.

    Each run gives the half of the picture that lies in its own middle, so every column is made
    about a quarter turn or more from an edge. W counts blocks of `unit` columns. The second result
    is written into the first, so `function` must return a tensor of its own.
    """
    cells = planes.shape[-1] // unit
    half = cells // 2
    first, second = (function(planes.roll(turn * unit, -1)) for turn in progress([0, half]))
    scale = first.shape[-1] // cells
    fade = min(FADE_CELLS, half // 2) * scale
    # The wrap is at this column of the second result. A piece of it goes to each end of the first.
    wrap = half * scale
    extent = (wrap + fade) // 2
    share = torch.ones(extent).to(first)
    share[extent - fade :] = 1 - (torch.arange(fade).to(first) + 0.5) / fade
    first[..., :extent].lerp_(second[..., wrap : wrap + extent], share)
    first[..., first.shape[-1] - extent :].lerp_(second[..., wrap - extent : wrap], share.flip(0))
    return first
