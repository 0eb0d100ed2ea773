"""The stored form of a bilinear `Warp` on a CPU: a remap table, which is kept for the next call.

It reads the picture where it lies, with no padded copy, and serves every picture of a batch.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import torch
from einops import rearrange
from torch import Tensor

from ..runtime.memory import zeros
from ..runtime.progress import check_interrupt
from .blocks import Block, blocks, working_dtype
from .footprints import Footprint
from .locating import Locator, SingleCover
from .projection import Projection
from .taps import BilinearTaps, bilinear_taps

CACHE_BYTES = 600 * 2**20  # of all kept tables; one may take half. A 4K panorama's is 256 MiB.
MAX_INTERLEAVED_BYTES = CACHE_BYTES // 4  # of a picture that is copied to put its channels last
MIN_HEIGHT = 9  # of a source, so that each of its tiles has an inside
SIDE = 256  # of the target pixels in flight on each core, which then fit its cache


class TableBlock(NamedTuple):
    """A block of the target, whose pixels are the mean of its `lookups`."""

    block: Block
    lookups: Iterable[BilinearTaps]


_cache: OrderedDict[object, tuple[list[TableBlock], int]] = OrderedDict()
_lock = threading.Lock()


def suits_table(pixels: Tensor) -> bool:
    """Whether a table can read pictures (B, C, H, W): floats on a CPU that need no gradient."""
    is_plain = pixels.is_cpu and pixels.is_floating_point() and not pixels.requires_grad
    return is_plain and pixels.shape[-2] >= MIN_HEIGHT


def apply_table(
    pixels: Tensor, source: SingleCover, target: Projection, footprint: Footprint
) -> Tensor:
    """Warp pictures (B, C, H, W), by a footprint with no reduction, keeping their memory layout."""
    result = zeros((*pixels.shape[:2], target.height, target.width), pixels)
    inputs, outputs = _channel_groups(pixels.to(working_dtype(pixels)), result)
    for block, lookups in _table(source, target, footprint, inputs):
        check_interrupt()
        totals = _sum_lookups(lookups, inputs)
        for output, total in zip(outputs, totals, strict=True):
            mean = total.div_(footprint.side**2) if footprint.side > 1 else total
            block.write(output, mean.T.unflatten(1, (len(block.v), len(block.u))))
    return result


def cached_bytes() -> int:
    """The size of the remap cache."""
    return sum(size for _, size in _cache.values())


def clear_remap_cache() -> None:
    """Free every cached table."""
    with _lock:
        _cache.clear()


def _channel_groups(pixels: Tensor, result: Tensor) -> tuple[Tensor, Tensor]:
    """Split pictures into groups (G, H * W, K) of channels, and their result as (G, K, h, w).

    A table is read once for each group. So channels that lie together are one group, and a small
    picture is rearranged to make them so. Otherwise each channel is a group.
    """
    is_interleaved = pixels.shape[1] > 1 and pixels.stride(1) == 1
    is_small = pixels.nbytes < MAX_INTERLEAVED_BYTES and pixels.numel() < 4 * result.numel()
    if not (is_interleaved or is_small):
        pixels, result = (rearrange(each, "b c h w -> (b c) 1 h w") for each in (pixels, result))
    return pixels.movedim(1, -1).contiguous().flatten(1, 2), result


def _sum_lookups(lookups: Iterable[BilinearTaps], groups: Tensor) -> list[Tensor]:
    """The sum (N, K) of the lookups in each group of channels."""
    remaining = iter(lookups)
    totals = list(map(next(remaining).read, groups))
    for lookup in remaining:
        for total, group in zip(totals, groups, strict=True):
            total.add_(lookup.read(group))
    return totals


def _table(
    source: SingleCover, target: Projection, footprint: Footprint, like: Tensor
) -> Iterable[TableBlock]:
    """The cached table. One that is too large to keep is made block by block, and dropped."""
    fresh = _make_table(source, target, footprint, like)
    bytes_per_tap = 4 + like.element_size()
    target_pixels = sum(tile.chart.width * tile.chart.height for tile in target.tiles)
    size = target_pixels * footprint.side**2 * 4 * bytes_per_tap
    if size > CACHE_BYTES // 2:
        return fresh
    key = source, target, footprint, like.dtype
    with _lock:
        if key not in _cache:
            while cached_bytes() + size > CACHE_BYTES:
                _cache.popitem(last=False)
            table = [TableBlock(block, list(lookups)) for block, lookups in fresh]
            size += sum(lookup.edge_taps.nbytes for _, lookups in table for lookup in lookups)
            _cache[key] = table, size
        _cache.move_to_end(key)
        return _cache[key][0]


def _make_table(
    source: SingleCover, target: Projection, footprint: Footprint, like: Tensor
) -> Iterator[TableBlock]:
    """Make a table lazily, in blocks of one square for each core, whose taps lie close together."""
    locate = Locator(source)
    for block in blocks(target, like, (SIDE * torch.get_num_threads(), SIDE)):
        rays = footprint.directions(block.chart, block.u, block.v)
        yield TableBlock(block, (bilinear_taps(locate, each) for each in rays))
