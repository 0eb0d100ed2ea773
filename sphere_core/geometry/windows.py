"""The part of a large panorama that a local job touches."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from .equirect import Equirect, PartialEquirect
from .projection import Chart


class Window(NamedTuple):
    """`panorama[..., rows, columns]` is a picture in the projection `chart`."""

    chart: Equirect | PartialEquirect
    rows: slice
    columns: Tensor | slice

    def crop(self, panorama: Tensor) -> Tensor:
        """Its part of a panorama (..., H, W)."""
        return panorama[..., self.rows, self.columns]


def window_of(sphere: Equirect, chart: Chart) -> Window:
    """The pixels of a level panorama that hold all that a chart shows."""
    if isinstance(chart, Equirect) or not chart.contains(*torch.ones(2)):  # a circle has no corners
        return Window(sphere, slice(None), slice(None))
    line = torch.linspace(-1, 1, 17, dtype=torch.float64)  # a bent chart's corners differ
    farthest = chart.unproject(*torch.meshgrid(line, line, indexing="xy"))[..., 2].min()
    return cap_window(sphere, chart.yaw, chart.pitch, math.degrees(math.acos(farthest)))


def cap_window(sphere: Equirect, yaw: float, pitch: float, radius: float) -> Window:
    """The pixels of a level panorama that hold all directions within `radius` degrees of one."""
    across, down = 360 / sphere.width, 180 / sphere.height
    top = max(0, math.floor((90 - pitch - radius) / down) - 1)
    bottom = min(sphere.height, math.ceil((90 - pitch + radius) / down) + 1)
    left, count = 0, sphere.width
    if abs(pitch) + radius < 90:
        sine = math.sin(math.radians(radius)) / math.cos(math.radians(pitch))
        reach = math.degrees(math.asin(min(sine, 1)))
        left = math.floor((yaw + 180 - reach) / across) - 1
        count = min(count, math.ceil(2 * reach / across) + 3)
    chart = PartialEquirect(
        count,
        bottom - top,
        fov=count * across,
        vertical_fov=(bottom - top) * down,
        latitude=90 - (top + bottom) / 2 * down,
        yaw=(left + count / 2) * across - 180,
    )
    return Window(chart, slice(top, bottom), torch.arange(left, left + count) % sphere.width)
