"""Upright views that between them cover the sphere."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor

from ..runtime.progress import Progress
from .equirect import PartialEquirect
from .framing import coarse, fov_of, outwards
from .perspective import Perspective

WIDEST = 100.0  # degrees, beyond which flat models bend straight lines
INNER = 0.91  # the share of a view's width that it is trusted with; the rest is context
ODD_ROUND_CAPS = 0.72  # the share of their reach that the polar views get in every other round


def matching_fov(width: int, size: int) -> float:
    """The widest view of `size` pixels that holds all the detail of a panorama of `width`."""
    return min(WIDEST, fov_of(math.pi * size / width))


def cover(size: int, fov: float, round_index: int, inner: float = INNER) -> list[Perspective]:
    """Rings from the horizon outwards, then the poles. Each round has its borders elsewhere."""
    reach = math.degrees(math.atan(inner * math.tan(math.radians(fov / 2))))
    span = 90 - reach * (ODD_ROUND_CAPS if round_index % 2 else 1)
    fewest = math.floor(span / reach) + 1
    views = min(
        (_rings(size, fov, span, bands, round_index, inner) for bands in (fewest, fewest + 1)),
        key=len,
    )
    poles = [Perspective(size, size, fov, yaw=30 * round_index, pitch=pitch) for pitch in (90, -90)]
    return [*sorted(views, key=lambda view: abs(view.pitch)), *poles]


def covering(
    mask: Tensor, cameras: Sequence[Perspective], progress: Progress = iter, inner: float = INNER
) -> list[Perspective]:
    """The cameras that a mask needs. Each next one is level, and sees most of what is known."""
    wanted, rays = coarse(mask)
    slack = 1 + 4 / (len(wanted) * math.sin(math.radians(cameras[0].fov)))  # a coarse pixel or so
    area, todo = rays[..., [0, 2]].norm(dim=-1).flatten().numpy(), wanted.flatten().numpy()
    cells = {}
    for camera in progress(cameras):
        places = outwards(camera, rays).flatten().numpy()
        cells[camera] = [np.flatnonzero(places < inner * factor) for factor in (slack, 1 / slack)]

    def known(camera: Perspective) -> float:
        seen = cells[camera][0]
        return float(area[seen] @ ~todo[seen]) * (1 - abs(camera.pitch) / 100)

    chosen, left = [], list(cameras)
    for _ in progress(cameras):
        if left := [camera for camera in left if todo[cells[camera][0]].any()]:
            chosen.append(max(left, key=known))
            left.remove(chosen[-1])
            todo[cells[chosen[-1]][1]] = False
    return chosen


def _rings(
    size: int, fov: float, span: float, bands: int, round_index: int, inner: float
) -> list[Perspective]:
    """Views for equal bands of latitude between -span and span. The first round faces the seam."""
    tall, views = 2 * span / bands, []
    for band in range(bands):
        pitch = (band + 0.5) * tall - span
        camera = Perspective(size, size, fov, pitch=pitch)
        number = next(n for n in count(3) if n > 360 or _holds(camera, 360 / n, tall, inner))
        yaws = (180 + 360 * (k + 0.382 * round_index + band / 2) / number for k in range(number))
        views += [Perspective(size, size, fov, yaw=yaw % 360, pitch=pitch) for yaw in yaws]
    return views


def _holds(camera: Perspective, across: float, tall: float, inner: float) -> bool:
    """Whether a patch of longitude and latitude around its centre lies in its inner part."""
    patch = PartialEquirect(3, 3, across, tall, camera.pitch)
    edges = torch.linspace(-1, 1, 9)
    u, v, weight = camera.locate(patch.directions(edges, edges[:, None]))
    return bool(weight.min() > 0 and u.abs().maximum(v.abs()).max() <= inner)
