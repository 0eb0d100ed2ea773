"""Evaluate a map on a coarse lattice of pixels, and interpolate it wherever it is smooth."""

from collections.abc import Callable

import torch
from torch import Tensor

Map = Callable[[Tensor, Tensor], Tensor]  # (u, v), which broadcast to (...), -> planes (K, ...)

STEP = 8  # pixels between nodes. At 16, four times as many pixels around a pole need the map.
MIN_PLACES = 1 << 17  # below which the lattice costs more than it saves
MAX_ROUGH_SHARE = 0.5  # of the cells, beyond which the map is quicker for all of them
CUBIC_ERROR = 3 / 128  # of a Lagrange cubic at most, over the fourth difference of its nodes


def interpolate_map(function: Map, u: Tensor, v: Tensor, tolerance: float, cost: int = 1) -> Tensor:
    """`function(u, v)` as (K, h, w), for evenly spaced `u` (w,) and `v` (h, 1).

    Between nodes it is a bicubic polynomial. Cells in which that could err by `tolerance`, as at
    a seam, a pole or a cube's edge, get the function's own values. So does a small grid, whose
    pixels each count `cost` times, and one in fp64.
    """
    is_small = len(u) * len(v) * cost < MIN_PLACES or min(len(u), len(v)) <= STEP
    if is_small or u.dtype != torch.float32:
        return function(u, v)
    across, down = _nodes(u), _nodes(v[:, 0])
    nodes = function(across, down[:, None])
    is_rough = ~(_error_bounds(nodes) < tolerance)  # NaN too
    if is_rough.float().mean() > MAX_ROUGH_SHARE:
        return function(u, v)

    inner = nodes[:, 1:-1, 1:-1].to(u.dtype)
    planes = _enlarge_rows(_enlarge_rows(inner.mT.contiguous()).mT.contiguous())
    rows, columns = is_rough.nonzero().T
    if len(rows):
        cell_u, cell_v = _cell_pixels(across, columns).to(u), _cell_pixels(down, rows).to(u)
        cells = planes.unflatten(2, (-1, STEP)).unflatten(1, (-1, STEP)).transpose(2, 3)
        cells[:, rows, columns] = function(cell_u[:, None], cell_v[:, :, None])
    return planes[:, : len(v), : len(u)]


def _nodes(places: Tensor) -> Tensor:
    """The coordinate of every STEP-th pixel, and of two more nodes beyond each end, in fp64."""
    first, last = float(places[0]), float(places[-1])
    cells = -(-len(places) // STEP)
    spacing = STEP * (last - first) / (len(places) - 1)
    return torch.arange(-2, cells + 3, dtype=torch.float64).mul_(spacing).add_(first)


def _cell_pixels(nodes: Tensor, cells: Tensor) -> Tensor:
    """The coordinates (N, STEP) of the pixels in N cells."""
    return nodes[cells + 2, None] + torch.arange(STEP) * ((nodes[1] - nodes[0]) / STEP)


def _error_bounds(nodes: Tensor) -> Tensor:
    """The most by which the cubics can err in each cell, judged from the nodes that they read."""
    along_rows = nodes[:, 1:-1].diff(4, -1).abs_().amax(0)
    along_columns = nodes[:, :, 1:-1].diff(4, -2).abs_().amax(0)
    return CUBIC_ERROR * (_worst_of_cell(along_rows) + _worst_of_cell(along_columns.T).T)


def _worst_of_cell(differences: Tensor) -> Tensor:
    """The greatest of (n + 3, m + 1) differences in the 4x2 that bear on each of (n, m) cells."""
    sides = differences[:, 1:].maximum(differences[:, :-1])
    pairs = sides[1:].maximum(sides[:-1])
    return pairs[2:].maximum(pairs[:-2])


def _enlarge_rows(nodes: Tensor) -> Tensor:
    """Interpolate (K, n + 3, w) to (K, STEP * n, w). Autocast would round a matrix product."""
    cells = nodes.shape[1] - 3
    weights = _WEIGHTS.to(nodes)
    rows = nodes[:, :cells, None] * weights[0]
    for k in (1, 2, 3):
        rows.addcmul_(nodes[:, k : k + cells, None], weights[k])
    return rows.flatten(1, 2)


def _lagrange_weights(t: Tensor) -> Tensor:
    """The weights (4, ...) of the nodes at -1, 0, 1 and 2, for places `t` between 0 and 1."""
    a, b, c, d = t + 1, t, t - 1, t - 2
    return torch.stack([b * c * d / -6, a * c * d / 2, a * b * d / -2, a * b * c / 6])


_WEIGHTS = _lagrange_weights(torch.arange(STEP, dtype=torch.float64)[:, None] / STEP)
