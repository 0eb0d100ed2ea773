"""Read a large picture where it lies: each lookup copies only the window that it reaches.

A lookup in such a copy takes half as long as one in the whole picture, whose rows lie far apart.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from .blocks import working_dtype
from .interpolation import MARGIN, make_grid

SPARE = 3  # pixels around all that a lookup reads, for filters that run on its window
MAX_COPIED = 3  # pixels of a window to each place, beyond which it is quicker to read in place


class Lookup(NamedTuple):
    """A `grid` (..., 2) of coordinates in the window of a picture's `rows` and `columns`.

    Those may run past a panorama's edges.
    """

    rows: range
    columns: range
    grid: Tensor

    @classmethod
    def at(cls, u: Tensor, v: Tensor, size: tuple[int, int], wraps: bool) -> "Lookup":
        """For coordinates (...) in a picture of `size` (width, height), which perhaps `wraps`."""
        u, v = u.contiguous(), v.contiguous()
        low, high = _bounds(u)
        seam = 0
        if wraps and high - low > 1:
            from_the_seam = u - u.sign().add_(0.5).sign_()
            start, end = _bounds(from_the_seam)
            if end - start < high - low:
                u, low, high, seam = from_the_seam, start, end, 1
        columns = _reached_pixels(low + seam, high + seam, size[0])
        rows = _reached_pixels(*_bounds(v), size[1])
        if not wraps:
            columns, rows = _clipped(columns, size[0]), _clipped(rows, size[1])
        grid = make_grid(_within(columns, size[0], u, seam), _within(rows, size[1], v, 0))
        return cls(rows, columns, grid)

    def window(self, picture: Tensor) -> Tensor:
        """Its part of a picture (B, C, H, W) as floats."""
        rows, columns = self.rows, self.columns
        height, width = picture.shape[-2:]
        is_inside = min(rows[0], columns[0]) >= 0 and rows[-1] < height and columns[-1] < width
        is_sparse = len(rows) * len(columns) > MAX_COPIED * self.grid[..., 0].numel()
        if is_inside and is_sparse and picture.dtype == working_dtype(picture):
            return picture[..., rows.start : rows.stop, columns.start : columns.stop]
        return _copy_window(picture, rows, columns)


def _bounds(places: Tensor) -> tuple[float, float]:
    low, high = places.aminmax()
    return float(low), float(high)


def _reached_pixels(low: float, high: float, count: int) -> range:
    """Which of `count` pixels the lookups between two coordinates reach."""
    first, last = math.floor((low + 1) * count / 2), math.ceil((high + 1) * count / 2)
    return range(first - MARGIN - SPARE, last + MARGIN + SPARE)


def _clipped(pixels: range, count: int) -> range:
    return range(max(0, pixels.start), min(count, pixels.stop))


def _within(pixels: range, count: int, places: Tensor, origin: float) -> Tensor:
    """Coordinates among `count` pixels, measured from `origin`, as those among some of them."""
    middle = (pixels.start + pixels.stop) / count - 1
    return (places - (middle - origin)).mul_(count / len(pixels))


def _copy_window(panorama: Tensor, rows: range, columns: range) -> Tensor:
    """Crop past the edges: columns wrap, and past a pole lie the same rows, half a turn away."""
    height, width = panorama.shape[-2:]
    is_interleaved = panorama.shape[1] > 1 and panorama.stride(1) == 1
    window = torch.empty(
        (*panorama.shape[:2], len(rows), len(columns)),
        dtype=working_dtype(panorama),
        memory_format=torch.channels_last if is_interleaved else torch.contiguous_format,
    )
    for down, own_rows, turn in _row_runs(rows, height, width):
        band = panorama[..., own_rows, :]
        for across, own_columns in _column_runs(columns.start + turn, len(columns), width):
            window[..., down, across] = band[..., own_columns]
    return window


def _row_runs(rows: range, height: int, width: int) -> Iterator[tuple[slice, slice | Tensor, int]]:
    """Runs of a window's rows, the panorama's rows that fill each, and the columns they turn by."""
    top, bottom = max(0, rows.start), min(height, rows.stop)
    yield slice(top - rows.start, bottom - rows.start), slice(top, bottom), 0
    if rows.start < 0:
        north = (-1 - torch.arange(rows.start, 0)).clamp_(max=height - 1)
        yield slice(-rows.start), north, width // 2
    if rows.stop > height:
        south = (2 * height - 1 - torch.arange(height, rows.stop)).clamp_(min=0)
        yield slice(height - rows.start, None), south, width // 2


def _column_runs(start: int, count: int, width: int) -> Iterator[tuple[slice, slice]]:
    """Runs of a window's columns, and the panorama's. Slices are ten times as quick as an index."""
    for origin in range(start // width * width, start + count, width):
        left, right = max(start, origin), min(start + count, origin + width)
        yield slice(left - start, right - start), slice(left - origin, right - origin)
