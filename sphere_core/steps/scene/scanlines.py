"""Shift layers along lines by their depth, and keep the nearest surface at each place.

A moved eye sees each point further along its epipolar line, and the nearer it is the further. So
one row at a time can be drawn with no cracks, and the shift itself is the depth test.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .background import ABSENT, MOST_LAYERS
from .facets import find_edges, steps_of

Shift = Callable[[Tensor, float], Tensor]  # (inverse distances, offset in columns) -> columns
SUBPIXELS = 256  # to which a shift is rounded, so that it shares a number with its layer
LAYERS = MOST_LAYERS + 1
MIRROR_SLOPE = 0.5  # columns of shift for each column, beyond which a mirror sees another surface


class Scan(NamedTuple):
    """For each place (rows, N): how many columns back its source lies, in which `layer`, and
    whether it `is_filled` with anything that the panorama didn't show there."""

    shift: Tensor
    layer: Tensor
    is_filled: Tensor


def scan_layers(layers: Sequence[Tensor], shift_of: Shift) -> Scan:
    """Draw rows (rows, N) of inverse distances, front layer first, shifted to the right."""
    keys = torch.full_like(layers[0], -1, dtype=torch.int32)
    for number, inverse in enumerate(layers):
        if (inverse != ABSENT).any():
            _draw(keys, inverse, shift_of, number)
    is_hole = keys < 0
    shift = (keys // LAYERS) / SUBPIXELS
    layer = LAYERS - 1 - keys % LAYERS
    _mirror_into_holes(shift, layer, is_hole)
    return Scan(shift, layer, is_hole | (layer > 0))


def _draw(keys: Tensor, inverse: Tensor, shift_of: Shift, layer: int) -> None:
    """Draw each pixel as a segment, which meets its neighbours except at a depth edge.

    A key holds a shift and then a layer, so the largest is the nearest surface's front layer.
    """
    width = inverse.shape[1]
    halves = steps_of(inverse, -1)
    halves.view(-1)[find_edges(halves, inverse, -1)] = 0
    halves /= 2
    first = shift_of((inverse - halves.roll(1, -1)).clamp_(min=0), -0.5)
    last = shift_of((inverse + halves).clamp_(min=0), 0.5)
    columns = torch.arange(width, dtype=inverse.dtype, device=inverse.device)
    start, end = first + (columns - 0.5), last + (columns + 0.5)
    slope = (last - first).div_((end - start).clamp_(min=1e-6))
    column = start.ceil()
    shift = first.addcmul_(column - start, slope)
    count = end.ceil_().clamp_(max=width).sub_(column).masked_fill_(inverse == ABSENT, 0)
    index = column.long().clamp_(0, width - 1)
    index += torch.arange(len(inverse), device=inverse.device)[:, None] * width
    index, shift, slope, count = (each.flatten() for each in (index, shift, slope, count))
    while len(index):
        key = (shift * SUBPIXELS).round_().int().mul_(LAYERS).add_(LAYERS - 1 - layer)
        keys.view(-1).scatter_reduce_(0, index, key.masked_fill_(count < 1, -1), "amax")
        longer = (count > 1).nonzero()[:, 0]
        slope = slope[longer]
        index, shift, count = index[longer] + 1, shift[longer] + slope, count[longer] - 1


def _mirror_into_holes(shift: Tensor, layer: Tensor, is_hole: Tensor) -> None:
    """Where no layer reaches, show the mirror image of the far side, which is on the left."""
    row, column = is_hole.nonzero().T
    columns = torch.arange(is_hole.shape[1], device=is_hole.device)
    last_drawn = columns.masked_fill(is_hole, 0).cummax(1).values
    shift.masked_fill_(is_hole, 0)
    layer.masked_fill_(is_hole, 0)
    rim = last_drawn[row, column]
    mirrored = last_drawn[row, (2 * rim + 1 - column).clamp_(0).minimum(rim)]
    apart = (shift[row, mirrored] - shift[row, rim]).abs()
    mirrored = torch.where(apart <= MIRROR_SLOPE * (rim - mirrored), mirrored, rim)
    shift[row, column] = shift[row, mirrored] + (column - mirrored)
    layer[row, column] = layer[row, mirrored]
