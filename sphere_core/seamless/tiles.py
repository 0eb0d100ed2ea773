"""Run a flat function over a panorama: in overlapping tiles that go round the wrap, or twice."""

import math
from collections.abc import Callable, Sequence
from itertools import product

import torch
from torch import Tensor

from ..runtime.progress import Progress
from .wrap import fade_in

Spans = Sequence[tuple[int, int]]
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
    rows = _spans(height, tile, overlap)
    columns = _spans(width + overlap, tile + overlap * (tile >= width), overlap)
    total = weights = torch.empty(0)
    for (top, bottom), (left, right) in progress([*product(rows, columns)]):
        across = torch.arange(left * unit, right * unit) % (width * unit)
        piece = function(planes[..., top * unit : bottom * unit, across]).float().cpu()
        scale = piece.shape[-1] // (right - left)
        if not total.numel():
            total = piece.new_zeros(*piece.shape[:-2], height * scale, width * scale)
            weights = piece.new_zeros(height * scale, width * scale)
        weight = _window(piece.shape[-2], overlap * scale, top > 0, bottom < height)[:, None]
        weight = weight * _window(piece.shape[-1], overlap * scale, True, True)
        down, across = slice(top * scale, bottom * scale), torch.arange(left * scale, right * scale)
        for target, part in ((total, piece * weight), (weights, weight)):
            target[..., down, :].index_add_(-1, across % (width * scale), part)
    return total.div_(weights)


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


def _spans(length: int, tile: int, overlap: int) -> Spans:
    """The fewest, of about one size, that share `overlap` with the next."""
    count = 1 if length <= tile else math.ceil((length - overlap) / (tile - overlap))
    starts = [k * (length - overlap) // count for k in range(count + 1)]
    return [(starts[k], starts[k + 1] + overlap) for k in range(count)]


def _window(length: int, overlap: int, fades_in: bool, fades_out: bool) -> Tensor:
    window = torch.ones(length)
    if fades_in:
        window[:overlap] *= fade_in(overlap, window)
    if fades_out:
        window[-overlap:] *= fade_in(overlap, window).flip(0)
    return window
