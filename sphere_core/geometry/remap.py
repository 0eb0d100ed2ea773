"""A `Warp` from a whole sphere on a CPU, as a remap table that is kept if the warp is repeated.

A table holds only places in the source, so it serves any picture and any interpolation.
"""

import threading
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from functools import partial

import torch
from torch import Tensor

from .atlas import Atlas
from .blocks import Block, even_blocks, working_dtype
from .footprints import Footprint
from .gathering import Lookup
from .lattice import interpolate_map
from .many_planes import MIN_PLANES
from .projection import Projection, stack_vectors

CACHE_BYTES = 600 * 2**20  # of all kept tables; one may take half. An 8K panorama's is 256 MiB.
RECENT_WARPS = 256  # that are remembered, to tell whether one is repeated
REGION = 1024  # the side of the places that are computed at once
PART = 352  # the side of those that share a window, to fit a core's cache; half for many planes
TOLERANCE = 1e-3  # source pixels by which an interpolated place may miss, as fp32 does at 16K

Table = Iterable[tuple[Block, Lookup]]

_cache: OrderedDict[object, tuple[Table, int]] = OrderedDict()
_recent: deque[object] = deque(maxlen=RECENT_WARPS)
_lock = threading.Lock()


def table_for(atlas: Atlas, target: Projection, footprint: Footprint) -> Table:
    """The parts of a target with their lookups.

    Most warps are used once. So a table is made as it is read, and is kept only the second time.
    """
    side = PART // 2 if atlas.pixels.shape[1] >= MIN_PLANES else PART
    fresh = _make_table(atlas, target, footprint, side)
    dtype = working_dtype(atlas.pixels)
    size = target.width * target.height * footprint.side**2 * 2 * dtype.itemsize
    # Autograd refuses a table that was made in inference mode.
    if size > CACHE_BYTES // 2 or atlas.pixels.requires_grad:
        return fresh
    key = atlas.source, target, footprint, dtype, side
    with _lock:
        if key not in _cache:
            if key not in _recent:
                _recent.append(key)
                return fresh
            while cached_bytes() + size > CACHE_BYTES:
                _cache.popitem(last=False)
            _cache[key] = list(fresh), size
        _cache.move_to_end(key)
        return _cache[key][0]


def places_of(atlas: Atlas, block: Block, footprint: Footprint) -> tuple[Tensor, Tensor]:
    """Where the S lookups of a block's pixels lie in an atlas's flat picture, as two (S, h, w)."""
    exact = partial(_exact_places, atlas, block, footprint)
    flat_width = atlas.flat_size(footprint.reduction)[0]
    samples = footprint.side**2
    places = interpolate_map(exact, block.u, block.v, 2 * TOLERANCE / flat_width, samples)
    return places[:samples], places[samples:]


def cached_bytes() -> int:
    """The size of the remap cache."""
    return sum(size for _, size in _cache.values())


def clear_remap_cache() -> None:
    """Free every cached table."""
    with _lock:
        _cache.clear()
        _recent.clear()


def _exact_places(atlas: Atlas, block: Block, footprint: Footprint, u: Tensor, v: Tensor) -> Tensor:
    rays = stack_vectors(footprint.directions(block.chart, u, v))
    return torch.cat(atlas.flat_places(rays, footprint.reduction))


def _make_table(
    atlas: Atlas, target: Projection, footprint: Footprint, side: int
) -> Iterator[tuple[Block, Lookup]]:
    size = atlas.flat_size(footprint.reduction)
    for region in even_blocks(target, atlas.pixels, REGION // footprint.side):
        u, v = places_of(atlas, region, footprint)
        for part, rows, columns in region.split(side // footprint.side):
            yield part, Lookup.at(u[:, rows, columns], v[:, rows, columns], size, atlas.wraps)
