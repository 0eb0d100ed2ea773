"""The CPU's quick way to resample a whole sphere: a remap table of bilinear taps.

It reads the picture where it lies, with no padded copy, and is cached for the next call.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import torch
from einops import rearrange
from torch import Tensor
from torch.nn import functional as F

from ..runtime.memory import zeros
from ..runtime.progress import check_interrupt
from .cube import CubeStrip
from .equirect import Equirect
from .footprints import Footprint
from .projection import Projection, Tile, centres

Whole = Equirect | CubeStrip
CACHE_BYTES = 600 * 2**20  # of all kept tables; one may take half. A 4K panorama's is 256 MiB.
SIDE = 256  # of the target pixels in flight on each core, which then fit its cache


class Taps(NamedTuple):
    """N results, each the sum of K source pixels: their numbers and weights, both (N, K)."""

    pixels: Tensor
    weights: Tensor

    def read(self, values: Tensor) -> Tensor:
        """(N, C), from the source's pixels (H * W, C)."""
        return F.embedding_bag(self.pixels, values, mode="sum", per_sample_weights=self.weights)


class BilinearTaps(NamedTuple):
    """One bilinear lookup for each pixel. The few `at_edges` of the source have their own taps."""

    taps: Taps
    at_edges: Tensor
    edge_taps: Taps

    def read(self, values: Tensor) -> Tensor:
        result = self.taps.read(values)
        result[self.at_edges] = self.edge_taps.read(values)
        return result


class Block(NamedTuple):
    """Part of one of the target's tiles: the mean of its `lookups`, where it is `valid_mask`."""

    rows: slice
    columns: slice
    lookups: Iterable[BilinearTaps]
    valid_mask: Tensor | bool


_cache: OrderedDict[object, tuple[list[Block], int]] = OrderedDict()
_lock = threading.Lock()


def remap(image: Tensor, source: Whole, target: Projection, footprint: Footprint) -> Tensor:
    """`resample`, for a footprint with no reduction. The result is laid out as `image` is."""
    pixels = image.to(torch.promote_types(image.dtype, torch.float32))
    interleaved = image.shape[1] > 1 and image.stride(1) == 1
    result = zeros((*pixels.shape[:2], target.height, target.width), pixels)
    # A table is read once for pixels whose channels lie together, so a small picture is rearranged.
    together = interleaved or pixels.nbytes < min(CACHE_BYTES // 4, 4 * result.nbytes)
    pattern = "b c h w -> b h w c" if together else "b c h w -> (b c) h w 1"
    sheets = rearrange(pixels, pattern).contiguous().flatten(1, 2)
    outputs = rearrange(result, pattern)
    for rows, columns, lookups, valid_mask in _cached_blocks(source, target, footprint, pixels):
        check_interrupt()
        totals: list[Tensor] = []
        for lookup in lookups:
            seen = [lookup.read(sheet) for sheet in sheets]
            totals = [a.add_(b) for a, b in zip(totals, seen, strict=True)] if totals else seen
        for part, total in zip(outputs[:, rows, columns], totals, strict=True):
            mean = (total.div_(footprint.side**2) if footprint.side > 1 else total).view(part.shape)
            part.copy_(mean if isinstance(valid_mask, bool) else mean * valid_mask[..., None])
    return result.to(image.dtype)


def cached_bytes() -> int:
    """The size of the remap cache."""
    return sum(size for _, size in _cache.values())


def clear_remap_cache() -> None:
    """Free every cached table."""
    with _lock:
        _cache.clear()


def _cached_blocks(
    source: Whole, target: Projection, footprint: Footprint, like: Tensor
) -> Iterable[Block]:
    """One that is too large to keep is made block by block, and dropped."""
    blocks, key = _blocks(source, target, footprint, like), (source, target, footprint, like.dtype)
    per_pixel = 4 * footprint.side**2 * (4 + like.element_size())
    size = per_pixel * sum(tile.chart.width * tile.chart.height for tile in target.tiles)
    if size > CACHE_BYTES // 2:
        return blocks
    with _lock:
        if key not in _cache:
            while cached_bytes() + size > CACHE_BYTES:
                _cache.popitem(last=False)
            whole = [block._replace(lookups=list(block.lookups)) for block in blocks]
            edges = (lookup.edge_taps for block in whole for lookup in block.lookups)
            _cache[key] = whole, size + sum(t.pixels.nbytes + t.weights.nbytes for t in edges)
        _cache.move_to_end(key)
        return _cache[key][0]


def _blocks(
    source: Whole, target: Projection, footprint: Footprint, like: Tensor
) -> Iterator[Block]:
    """Squares, whose source pixels lie close together. Each core gets one's worth of rows."""
    height, tiles = SIDE * torch.get_num_threads(), source.tiles
    for chart, top, left in target.tiles:
        across, down = centres(chart.width, like), centres(chart.height, like)
        for y, x in product(range(0, chart.height, height), range(0, chart.width, SIDE)):
            u, v = across[x : x + SIDE], down[y : y + height, None]
            lookups = (
                _bilinear_taps(source, tiles, rays) for rays in footprint.directions(chart, u, v)
            )
            rows, columns = slice(top + y, top + y + len(v)), slice(left + x, left + x + len(u))
            yield Block(rows, columns, lookups, chart.contains(u, v))


def _bilinear_taps(source: Whole, tiles: tuple[Tile, ...], directions: Tensor) -> BilinearTaps:
    """A tap past the edge of its tile is itself looked up, in the direction that it points."""
    x, y, owner = _place(source, tiles, directions)
    width, height = tiles[0].chart.width, tiles[0].chart.height
    beyond = torch.maximum(
        (x - (width - 1) / 2).abs_() - (width - 1) / 2,
        (y - (height - 1) / 2).abs_() - (height - 1) / 2,
    )
    at_edges = (beyond > 0).nonzero()[:, 0]
    taps = _taps(source, tiles, x, y, owner)
    if not len(at_edges):
        return BilinearTaps(taps, at_edges, Taps(taps.pixels[:0], taps.weights[:0]))
    x, y = x[at_edges], y[at_edges]
    u = (2 * (x.floor()[:, None] + x.new_tensor([0, 1, 0, 1])) + 1) / width - 1
    v = (2 * (y.floor()[:, None] + y.new_tensor([0, 0, 1, 1])) + 1) / height - 1
    outer = _weights(x - x.floor(), y - y.floor())
    corners = (
        source.directions(u, v)
        if isinstance(source, Equirect)
        else source.face_directions(u, v, owner[at_edges, None])
    )
    inner = _taps(source, tiles, *_place(source, tiles, corners))
    weights = inner.weights.view(-1, 4, 4) * outer[..., None]
    return BilinearTaps(taps, at_edges, Taps(inner.pixels.view(-1, 16), weights.view(-1, 16)))


def _place(
    source: Whole, tiles: tuple[Tile, ...], directions: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Flat lists of x and y in a tile, where pixel k has its centre at k, and of a cube's face."""
    u, v, owner = (
        source.locate(directions) if isinstance(source, Equirect) else source.faces_of(directions)
    )
    across, down = tiles[0].chart.width / 2, tiles[0].chart.height / 2
    return (
        u.mul_(across).add_(across - 0.5).flatten(),
        v.mul_(down).add_(down - 0.5).flatten(),
        owner.flatten(),
    )


def _taps(source: Whole, tiles: tuple[Tile, ...], x: Tensor, y: Tensor, owner: Tensor) -> Taps:
    """The four pixels around each place, which is first moved inside its tile."""
    width, height = tiles[0].chart.width, tiles[0].chart.height
    left, top = x.floor().clamp_(0, width - 2), y.floor().clamp_(0, height - 2)
    first = left.int().add_(top.int(), alpha=source.width)
    if len(tiles) > 1:
        starts = first.new_tensor([tile.top * source.width + tile.left for tile in tiles])
        first += starts.index_select(0, owner)
    pixels = first.new_empty(len(first), 4)
    for column, step in zip(pixels.T, (0, 1, source.width, source.width + 1), strict=True):
        torch.add(first, step, out=column)
    return Taps(pixels, _weights((x - left).clamp_(0, 1), (y - top).clamp_(0, 1)))


def _weights(right: Tensor, down: Tensor) -> Tensor:
    """(N, 4), row by row."""
    weights, both = right.new_empty(len(right), 4), right * down
    lower = down - both
    for column, part in zip(
        weights.T, ((1 - right).sub_(lower), right - both, lower, both), strict=True
    ):
        column.copy_(part)
    return weights
