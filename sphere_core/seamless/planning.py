"""Which views repaint a mask, how strongly, and which of them can be painted together."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..geometry import Equirect, Perspective, pixel_directions
from ..geometry.perspective import fov_of, half_extent_of
from ..views.coarse_mask import CoarseMask, cell_areas, normalised_radius
from ..views.coverage import INNER_SHARE, MAX_FOV, Coverage
from ..views.framing import Framing

USUAL_SHARE = 0.65  # of a view's width, that a mask takes
TIGHTEST_SHARE = 0.85
MAX_PARTS = 8  # of a mask, that each get views of their own
LATER_ROUND_SHARE = 0.4  # of the last round's strength
MIN_LATER_STRENGTH = 0.35  # which still repairs a border
MIN_COARSE_STRENGTH = 0.45  # below this, a coarse view would only blur
MIN_GROWING_STRENGTH = 0.7  # from this, a view needs its neighbours to be painted first
MAX_GROUPS = 5  # each swaps the VAE and the model once each way
MAX_GROUP_SIZE = 16
OVERLAP_GRID = Equirect(192, 96)


class ViewPass(NamedTuple):
    """One view of one round."""

    camera: Perspective
    strength: float
    round: int


def plan(mask: Tensor, size: int, fov: float, strength: float, rounds: int) -> list[list[ViewPass]]:
    """The views of `fov` that a mask (eyes, 1, H, W) needs, in groups that hardly overlap.

    A compact mask gets one view that fits it, and then a detail pass if that view is too coarse.
    Otherwise each round starts beside what is known, and grows from there.
    """
    marked = CoarseMask.of(mask)
    if not marked or not strength:
        return []
    groups = []
    for number, cameras in enumerate(_cameras_by_round(marked, size, fov, strength, rounds)):
        own = max(strength * LATER_ROUND_SHARE**number, min(strength, MIN_LATER_STRENGTH))
        for group in _grouped(cameras, in_order=own >= MIN_GROWING_STRENGTH):
            passes = [ViewPass(camera, own, number) for camera in group]
            starts = range(0, len(passes), MAX_GROUP_SIZE)
            groups += [passes[start : start + MAX_GROUP_SIZE] for start in starts]
    return groups


def _cameras_by_round(
    marked: CoarseMask, size: int, fov: float, strength: float, rounds: int
) -> list[list[Perspective]]:
    max_fov = max(fov, MAX_FOV)
    group_fov = fov_of(TIGHTEST_SHARE * half_extent_of(max_fov))
    framing = Framing(size, USUAL_SHARE, fov, max_fov, TIGHTEST_SHARE, group_fov)
    parts = [marked] if framing.can_share_view(marked) else marked.parts()
    if len(parts) > MAX_PARTS or not all(map(framing.can_share_view, parts)):
        return [Coverage(size, fov, variant=number).cameras(marked) for number in range(rounds)]
    wide = [framing.perspective(part) for part in parts]
    fine = [camera for part in parts for camera in framing.detail_cameras(part)]
    if fine != wide and strength >= MIN_COARSE_STRENGTH:
        return [wide] + [fine] * max(1, rounds - 1)
    return [fine] * rounds


def _grouped(cameras: Sequence[Perspective], in_order: bool) -> list[list[Perspective]]:
    """Groups with no overlap inside. Unless `in_order`, a little is allowed to make them few."""
    overlap = _overlaps(cameras)
    if in_order:
        numbers = np.zeros(len(cameras), int)
        for index, row in enumerate(overlap):
            earlier_neighbours = numbers[:index][row[:index] > 0]
            numbers[index] = earlier_neighbours.max(initial=-1) + 1
    else:
        colourings = (_colouring(overlap > tolerance) for tolerance in np.linspace(0, 1, 51))
        numbers = next(colours for colours in colourings if colours.max() < MAX_GROUPS)
    return [list(compress(cameras, numbers == number)) for number in range(numbers.max() + 1)]


def _overlaps(cameras: Sequence[Perspective]) -> np.ndarray:
    """For each two views (N, N), the share of the smaller inner part that the other one covers."""
    rays = pixel_directions(OVERLAP_GRID).flatten(0, 1)
    inside = torch.stack([normalised_radius(camera, rays) < INNER_SHARE for camera in cameras])
    shared = (inside * cell_areas(rays)) @ inside.float().T
    overlap = (shared / shared.diagonal().clamp(min=1e-6)).fill_diagonal_(0)
    return overlap.maximum(overlap.T).numpy()


def _colouring(adjacent: np.ndarray) -> np.ndarray:
    """A number for each vertex that none of its neighbours has, by DSATUR (Brélaz, 1979)."""
    colours = np.full(len(adjacent), -1)
    taken = np.zeros_like(adjacent)  # for each vertex, the colours of its neighbours
    degrees = adjacent.mean(1)
    for _ in adjacent:
        vertex = np.where(colours < 0, taken.sum(1) + degrees, -1).argmax()
        colours[vertex] = taken[vertex].argmin()
        taken[adjacent[vertex], colours[vertex]] = True
    return colours
