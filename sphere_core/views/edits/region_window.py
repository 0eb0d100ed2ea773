"""The pixels of a panorama that a region of a view reaches, which are all that a blend needs."""

import math
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional as F

from ...filters.inpainting.cells import touched_cells
from ...geometry import Chart, Equirect, PartialEquirect
from ...geometry.projection import angles_of
from ...geometry.windows import Window, cap_window

CELL = 8  # pixels of a view, on which a region's outline is found
FILTER_REACH = 2  # pixels of the sphere, which with one such cell hold a filter's taps


def window_around(region: Tensor, view: Chart, sphere: Equirect) -> Window | None:
    """The window of a sphere that a region (1, 1, h, w) of a view reaches, if it marks any."""
    rows, columns = touched_cells(region > 0, CELL).nonzero().T
    if not len(rows):
        return None
    across, down = torch.tensor([[0, 0, 1, 1], [0, 1, 0, 1]], dtype=torch.float64)[:, :, None]
    u = (columns + across) * (2 * CELL / view.width) - 1
    v = (rows + down) * (2 * CELL / view.height) - 1
    corners = view.directions(u, v)  # (4, cells, 3)
    diagonal = float((corners[0] - corners[3]).square().sum(-1).max().sqrt())
    margin = diagonal + FILTER_REACH * math.pi / sphere.height

    centre = F.normalize(corners.sum((0, 1)), dim=0)
    radius = float((corners @ centre).min().clamp(-1, 1).acos())
    cap = cap_window(sphere, *angles_of(*centre.tolist()), math.degrees(radius + margin))
    return _trimmed(cap, corners, margin)


def _trimmed(window: Window, rays: Tensor, margin: float) -> Window:
    """The part of a cap's window that lies within `margin` radians of some rays (..., 3).

    The cap around a square has about twice its area. One that holds a pole keeps all its columns.
    """
    chart = window.chart
    assert isinstance(chart, PartialEquirect) and isinstance(window.columns, Tensor)
    u, v, _ = chart.locate(rays)
    rows = _pixels_near(v, 2 * math.degrees(margin) / chart.vertical_fov, chart.height)
    columns = slice(0, chart.width)
    if chart.fov <= 180:
        least_ring = math.sqrt(1 - float(rays[..., 1].square().max()))
        longitudes = math.asin(math.sin(margin) / max(least_ring, math.sin(margin)))
        columns = _pixels_near(u, 2 * math.degrees(longitudes) / chart.fov, chart.width)
    top = window.rows.start
    own_rows = slice(top + rows.start, top + rows.stop)
    return Window(_cropped(chart, rows, columns), own_rows, window.columns[columns])


def _pixels_near(places: Tensor, margin: float, count: int) -> slice:
    """Those of `count` pixels that lie within a margin of some chart coordinates."""
    first = math.floor((float(places.min()) - margin + 1) * count / 2)
    last = math.ceil((float(places.max()) + margin + 1) * count / 2)
    return slice(max(0, first), min(count, last))


def _cropped(chart: PartialEquirect, rows: slice, columns: slice) -> PartialEquirect:
    across, down = chart.fov / chart.width, chart.vertical_fov / chart.height
    width, height = columns.stop - columns.start, rows.stop - rows.start
    return replace(
        chart,
        width=width,
        height=height,
        fov=width * across,
        vertical_fov=height * down,
        yaw=chart.yaw + (columns.start + columns.stop - chart.width) / 2 * across,
        latitude=chart.latitude - (rows.start + rows.stop - chart.height) / 2 * down,
    )
