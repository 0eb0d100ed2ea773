"""Which views repaint a mask, how strongly, and which of them can be painted together."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..geometry import Equirect, Perspective, pixel_directions
from ..geometry.coverage import INNER, WIDEST, cover, covering
from ..geometry.framing import coarse, fov_of, frame, outwards, parts_of
from ..geometry.projection import angles_of
from ..runtime.progress import Progress

FITS, CONTEXT = 0.85, 0.65  # the most of a view's width that a mask takes, and the usual share
SHARPER = 1.15  # how much denser than a view the panorama must be, to earn a detail pass
MOST_PARTS = 8  # of a mask, that each get views of their own
LATER_ROUNDS, MENDS = 0.4, 0.35  # a round's share of the last one's strength, and its least
KEEPS_CONTENT = 0.45  # below this strength, a coarse view would only blur
GROWS = 0.7  # from this strength, a view needs its neighbours to be painted first
MOST_GROUPS, LARGEST_GROUP = 5, 16  # each group swaps the VAE and the model once each way


class Visit(NamedTuple):
    """One view of one round."""

    camera: Perspective
    strength: float
    round: int


def plan(
    mask: Tensor, size: int, fov: float, strength: float, rounds: int, progress: Progress = iter
) -> list[list[Visit]]:
    """The views of `fov` that a mask (1, 1, H, W) needs, in groups that hardly overlap.

    A compact mask gets one view that fits it, and then a detail pass if that view is too coarse.
    Otherwise each round starts beside what is known, and grows from there.
    """
    marked, rays = coarse(mask)
    if not marked.any() or not strength:
        return []
    strengths = [max(strength * LATER_ROUNDS**k, min(strength, MENDS)) for k in range(rounds + 1)]
    if fitted := _fitted(marked, rays, size, fov):
        wide = [camera for camera, _ in fitted]
        fine = [view for camera, reach in fitted for view in _detail_views(camera, reach, fov)]
        first = [wide] if fine != wide and strength >= KEEPS_CONTENT else []
        passes = first + [fine] * max(1, rounds - len(first))
    else:
        passes = [covering(mask, cover(size, fov, k), progress) for k in range(rounds)]
    return [
        [Visit(camera, strengths[index], index) for camera in group[start : start + LARGEST_GROUP]]
        for index, cameras in enumerate(passes)
        for group in _grouped(cameras, in_order=strengths[index] >= GROWS)
        for start in range(0, len(group), LARGEST_GROUP)
    ]


def _fitted(marked: Tensor, rays: Tensor, size: int, fov: float) -> list[tuple[Perspective, float]]:
    """A view around the mask, or around each of its parts, and their half-widths. Or none."""
    most = FITS * math.tan(math.radians(max(fov, WIDEST)) / 2)
    frames = [frame(marked, rays)]
    if frames[0][2] > FITS * math.tan(math.radians(fov) / 2):
        parts = parts_of(marked)
        apart = [frame(part, rays) for part in parts] if 1 < len(parts) <= MOST_PARTS else []
        frames = apart if apart and frames[0][2] > most else frames
    if any(reach > most for *_, reach in frames):
        return []
    fitted = []
    for yaw, pitch, reach in frames:
        own = min(fov_of(reach / CONTEXT), max(fov, WIDEST))
        own = fov if reach <= FITS * math.tan(math.radians(fov) / 2) else own
        fitted.append((Perspective(size, size, own, yaw=yaw, pitch=pitch), reach))
    return fitted


def _detail_views(camera: Perspective, reach: float, fov: float) -> list[Perspective]:
    """A grid of views of about `fov`, over the middle of a wider one's plane."""
    native = math.tan(math.radians(fov) / 2)
    if camera.extent[0] <= SHARPER * native:
        return [camera]
    count = math.ceil(reach / (FITS * SHARPER * native))
    own = fov_of(max(native, reach / count / FITS))
    places = [reach * ((2 * k + 1) / count - 1) for k in range(count)]
    aims = (angles_of(x, y, 1) for x, y in product(places, places))
    return [camera.mount(replace(camera, fov=own, yaw=yaw, pitch=pitch)) for yaw, pitch in aims]


def _grouped(cameras: Sequence[Perspective], in_order: bool) -> list[list[Perspective]]:
    """Groups with no overlap inside. Unless `in_order`, a little is allowed to make them few."""
    rays = pixel_directions(Equirect(192, 96)).flatten(0, 1)
    inside = torch.stack([outwards(camera, rays) < INNER for camera in cameras]).float()
    shared = (inside * rays[:, [0, 2]].norm(dim=1)) @ inside.T
    overlap = (shared / shared.diagonal().clamp(min=1e-6)).fill_diagonal_(0).numpy()
    overlap = np.maximum(overlap, overlap.T)
    levels = np.zeros(len(cameras), int)
    if in_order:
        for index, row in enumerate(overlap):
            levels[index] = levels[:index][row[:index] > 0].max(initial=-1) + 1
    else:
        tries = (_colouring(overlap > tolerance) for tolerance in np.linspace(0, 1, 51))
        levels = next(colours for colours in tries if colours.max() < MOST_GROUPS)
    return [list(compress(cameras, levels == n)) for n in range(levels.max() + 1)]


def _colouring(adjacent: np.ndarray) -> np.ndarray:
    """A number for each vertex that none of its neighbours has, by DSATUR (Brélaz, 1979)."""
    colours, taken = np.full(len(adjacent), -1), np.zeros((len(adjacent),) * 2, bool)
    degrees = adjacent.mean(1)
    for _ in adjacent:
        vertex = np.where(colours < 0, taken.sum(1) + degrees, -1).argmax()
        colours[vertex] = taken[vertex].argmin()
        taken[adjacent[vertex], colours[vertex]] = True
    return colours
