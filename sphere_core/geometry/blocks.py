"""Walk over a picture in blocks, which bounds the working memory and lets Cancel be heard."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor

from ..runtime.progress import check_interrupt
from .projection import Chart, Projection, centres

BLOCK = 512  # the side of the pixels in flight on a CPU


class Block(NamedTuple):
    """A rectangle of one chart's pixels, which lies at `rows` and `columns` of the whole picture.

    `u` (w,) and `v` (h, 1) are the chart coordinates of its pixels and of any halo around them.
    `valid` (h, w), without the halo, marks those that are part of the picture, or is True for all.
    """

    chart: Chart
    rows: slice
    columns: slice
    u: Tensor
    v: Tensor
    valid: Tensor | bool

    def crop(self, picture: Tensor) -> Tensor:
        """This block's part of a picture (..., H, W), sharing its memory."""
        return picture[..., self.rows, self.columns]

    def split(self, side: int) -> Iterator[tuple["Block", slice, slice]]:
        """Cut a block with no halo into parts of about `side` pixels, each with its place."""
        for rows, columns in product(_even_runs(len(self.v), side), _even_runs(len(self.u), side)):
            valid = self.valid
            if isinstance(valid, Tensor):
                valid = valid.expand(len(self.v), len(self.u))[rows, columns]
            own = _shifted(rows, self.rows.start), _shifted(columns, self.columns.start)
            yield Block(self.chart, *own, self.u[columns], self.v[rows], valid), rows, columns

    def write(self, picture: Tensor, values: Tensor) -> None:
        """Store floats (..., h, w), which are used up, in this block's part of a picture.

        Pixels that are not `valid` become 0, and values are rounded if the picture holds bytes.
        """
        if self.valid is not True:
            values.masked_fill_(~torch.as_tensor(self.valid), 0)
        if picture.dtype == torch.uint8:
            values = values.clamp_(0, 255).round_().short()  # A CPU casts floats to bytes slowly.
        picture[..., self.rows, self.columns] = values


def blocks(
    projection: Projection, like: Tensor, size: tuple[int, int] = (BLOCK, BLOCK), halo: int = 0
) -> Iterator[Block]:
    """Cover each chart of a projection with blocks of at most `size` (height, width) pixels.

    Their coordinates reach `halo` pixels further each way, even past the chart's edges. They lie
    on the device of `like`, and have its precision, or fp32 if that is more.
    """
    like = like.new_empty(0, dtype=working_dtype(like))
    height, width = size
    inner = slice(halo, -halo or None)
    for tile in projection.tiles:
        chart = tile.chart
        across = centres(chart.width, like, halo)
        down = centres(chart.height, like, halo)[:, None]
        for top, left in product(range(0, chart.height, height), range(0, chart.width, width)):
            check_interrupt()
            bottom, right = min(top + height, chart.height), min(left + width, chart.width)
            u, v = across[left : right + 2 * halo], down[top : bottom + 2 * halo]
            valid = _valid(chart, u[inner], v[inner])
            rows = slice(tile.top + top, tile.top + bottom)
            columns = slice(tile.left + left, tile.left + right)
            yield Block(chart, rows, columns, u, v, valid)


def even_blocks(projection: Projection, like: Tensor, side: int) -> Iterator[Block]:
    """`blocks` of about `side` pixels each way, which leave no sliver at a chart's edges."""
    chart = projection.tiles[0].chart
    height, width = (_even_runs(count, side)[0].stop for count in (chart.height, chart.width))
    return blocks(projection, like, (height, width))


def _even_runs(count: int, most: int) -> list[slice]:
    """Nearly equal runs. Their length is a multiple of 8, so that threads can share a block."""
    length = 8 * math.ceil(count / math.ceil(count / most) / 8)
    return [slice(start, min(count, start + length)) for start in range(0, count, length)]


def _shifted(run: slice, offset: int) -> slice:
    return slice(run.start + offset, run.stop + offset)


def _valid(chart: Chart, u: Tensor, v: Tensor) -> Tensor | bool:
    """Find which pixels are part of the picture. Only a CPU can tell for free that all are."""
    valid = chart.contains(u, v)
    are_all = isinstance(valid, Tensor) and valid.is_cpu and valid.all()
    return True if are_all else valid


def working_dtype(pixels: Tensor) -> torch.dtype:
    """The type in which pixels are read. Half precision would misplace them by several pixels."""
    return torch.promote_types(pixels.dtype, torch.float32)
