"""Pair each bundle of neighbouring rays or points with the few parts that it can touch.

All exact tests then run on one flat list of pairs, which is a few hundredths of all of them.
"""

from collections.abc import Iterator
from typing import NamedTuple

from torch import Tensor

from .stage import Solids
from .vectors import largest, length, rotate, smallest

# Values in each temporary: few enough for a CPU's cache, and enough to hide a GPU's launch time.
CPU_CHUNK, GPU_CHUNK = 2**16, 2**22


class Pairs(NamedTuple):
    """Indices (N,) of rooms and of their B * T bundles, and (N, 1) of their B * P parts."""

    room: Tensor
    bundle: Tensor
    part: Tensor


def bounding_spheres(points: Tensor) -> tuple[Tensor, Tensor]:
    """The centres (3, ..., 1) and radii (..., 1) of bundles of points (3, ..., S)."""
    centres = (points.amin(-1, keepdim=True) + points.amax(-1, keepdim=True)) / 2
    return centres, length(points - centres).amax(-1, keepdim=True)


def in_frames(solids: Solids, points: Tensor) -> Tensor:
    """One point for each bundle (3, B, T, 1) in the frame of every part, as (3, B, T, P)."""
    return rotate(solids.axes[..., None, :], points - solids.centre[..., None, :])


def slab_test(origins: Tensor, steps: Tensor, half: Tensor) -> tuple[Tensor, Tensor]:
    """In a box's frame, after how many steps rays enter each of its slabs, and leave the first."""
    inverse = (steps + 1e-12).reciprocal_()
    middle, extent = origins * -inverse, inverse.abs_() * half
    return middle - extent, smallest(middle + extent)


def crosses(origins: Tensor, steps: Tensor, half: Tensor, limit: float) -> Tensor:
    """In a box's frame, whether rays touch it within `limit` steps."""
    entries, leaves = slab_test(origins, steps, half)
    return largest(entries).clamp_(min=0) <= leaves.clamp_(max=limit)


def pairs_in(candidates: Tensor, bundle_size: int) -> Iterator[Pairs]:
    """The true entries of (B, T, P), in chunks. Counting them is the one wait for the device."""
    _, bundles, parts = candidates.shape
    room, bundle, part = candidates.nonzero().unbind(1)
    bundle, part = room * bundles + bundle, room * parts + part
    step = max(1, (CPU_CHUNK if candidates.is_cpu else GPU_CHUNK) // bundle_size)
    for start in range(0, len(room), step):
        chunk = slice(start, start + step)
        yield Pairs(room[chunk], bundle[chunk], part[chunk, None])
