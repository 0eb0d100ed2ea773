"""Upright views that between them cover the sphere."""

import math
from itertools import count

import torch

from ..geometry import Perspective
from ..geometry.equirect import PartialEquirect

INNER = 0.91  # the share of a view's width that it is trusted with; the rest is context
ODD_ROUND_CAPS = 0.72  # the share of their reach that the polar views get in every other round


def cover(size: int, fov: float, round_index: int) -> list[Perspective]:
    """Rings from the horizon outwards, then the poles. Each round has its borders elsewhere."""
    reach = math.degrees(math.atan(INNER * math.tan(math.radians(fov / 2))))
    span = 90 - reach * (ODD_ROUND_CAPS if round_index % 2 else 1)
    fewest = math.floor(span / reach) + 1
    views = min(
        (_rings(size, fov, span, bands, round_index) for bands in (fewest, fewest + 1)), key=len
    )
    poles = [Perspective(size, size, fov, yaw=30 * round_index, pitch=pitch) for pitch in (90, -90)]
    return [*sorted(views, key=lambda view: abs(view.pitch)), *poles]


def _rings(size: int, fov: float, span: float, bands: int, round_index: int) -> list[Perspective]:
    """Views for equal bands of latitude between -span and span. The first round faces the seam."""
    tall, views = 2 * span / bands, []
    for band in range(bands):
        pitch = (band + 0.5) * tall - span
        camera = Perspective(size, size, fov, pitch=pitch)
        number = next(n for n in count(3) if n > 360 or _holds(camera, 360 / n, tall))
        yaws = (180 + 360 * (k + 0.382 * round_index + band / 2) / number for k in range(number))
        views += [Perspective(size, size, fov, yaw=yaw % 360, pitch=pitch) for yaw in yaws]
    return views


def _holds(camera: Perspective, across: float, tall: float) -> bool:
    """Whether a patch of longitude and latitude around its centre lies in its inner part."""
    patch = PartialEquirect(3, 3, across, tall, camera.pitch)
    edges = torch.linspace(-1, 1, 9)
    u, v, weight = camera.locate(patch.directions(edges, edges[:, None]))
    return bool(weight.min() > 0 and u.abs().maximum(v.abs()).max() <= INNER)
