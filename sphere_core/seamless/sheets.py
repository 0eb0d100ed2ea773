"""Cut a flat picture into overlapping tiles, and join them again at any scale."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ..filters.spatial import ramp

FADE_SHARE = 0.25  # of the least overlap, on each side of a join. The rest is only context.


class Span(NamedTuple):
    """The `pixels` (n,) of an enlarged axis that a tile fills, and its `weights` (n,) there.

    They lie between two `edges` of the tile, which are shares of its side.
    """

    pixels: Tensor
    weights: Tensor
    edges: tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """The fewest tiles of `side` pixels that cover an axis, but for a `margin` at each end.

    Neighbours share `overlap` pixels or more. If the axis `wraps`, so do the last and the first.
    """

    length: int
    side: int
    overlap: int
    margin: int = 0
    wraps: bool = False

    @classmethod
    def evenly(cls, length: int, largest: int, overlap: int, wraps: bool = False) -> "Axis":
        """The fewest tiles of at most the `largest` side, each as small as they can then be."""
        if largest >= length:  # One tile, whose ends repeat each other if it wraps.
            return cls(length, length + wraps * overlap, wraps * overlap, wraps=wraps)
        count = len(cls(length, largest, overlap, wraps=wraps))
        strides = length if wraps else length - overlap
        return cls(length, math.ceil(strides / count) + overlap, overlap, wraps=wraps)

    def __len__(self) -> int:
        stride = self.side - self.overlap
        if self.wraps:
            return math.ceil(self.length / stride)
        return 1 + max(0, math.ceil((self._covered - self.side) / stride))

    def start(self, index: int) -> int:
        """The first pixel of a tile."""
        if self.wraps:
            return index * self.length // len(self)
        if len(self) == 1:
            return (self.length - self.side) // 2
        return self.margin + index * (self._covered - self.side) // (len(self) - 1)

    def pixels(self, index: int, unit: int = 1) -> Tensor:
        """The pixels of a tile, on an axis that has `unit` of them for each of this one's.

        Beyond an end that doesn't wrap, the last one repeats.
        """
        pixels = self.start(index) * unit + torch.arange(self.side * unit)
        length = self.length * unit
        return pixels % length if self.wraps else pixels.clamp(0, length - 1)

    def span(self, index: int, new_length: int) -> Span:
        """A tile's part of the axis at a new length. The weights of all the tiles sum to 1."""
        zoom, start = new_length / self.length, self.start(index)
        pixels = torch.arange(
            math.ceil(start * zoom), math.floor((start + self.side) * zoom + 1e-6)
        )
        places = (pixels.double() + 0.5) / zoom
        weights = self._past_join(index, places) - self._past_join(index + 1, places)
        is_used = (weights > 0) & (self.wraps | ((pixels >= 0) & (pixels < new_length)))
        pixels, weights = pixels[is_used], weights[is_used]
        first, last = (
            (int(edge) / zoom - start) / self.side for edge in (pixels[0], pixels[-1] + 1)
        )
        return Span(pixels % new_length, weights.float(), (max(0, first), min(1, last)))

    @property
    def _covered(self) -> int:
        return self.length - 2 * self.margin

    def _past_join(self, index: int, places: Tensor) -> Tensor:
        """Rises from 0 to 1 in the middle of the overlap between a tile and the one before it."""
        if not self.wraps and index in (0, len(self)):
            return torch.full_like(places, index == 0)
        join = (self.start(index - 1) + self.side + self.start(index)) / 2
        share = ramp(places, join - FADE_SHARE * self.overlap, join + FADE_SHARE * self.overlap)
        return share.square() * (3 - 2 * share)


@dataclass(frozen=True)
class Sheet:
    """The tiles of one flat picture, numbered row by row."""

    rows: Axis
    columns: Axis

    def __len__(self) -> int:
        return len(self.rows) * len(self.columns)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return product(range(len(self.rows)), range(len(self.columns)))

    def cut(self, picture: Tensor, row: int, column: int, unit: int = 1) -> Tensor:
        """One tile of a picture (..., H, W), which has `unit` pixels for each of the axes'."""
        return picture[..., self.rows.pixels(row, unit)[:, None], self.columns.pixels(column, unit)]

    def add(self, total: Tensor, tile: Tensor, row: int, column: int) -> None:
        """Add a tile (..., h, w) under its weight to a picture (..., H, W), both of any size."""
        down = self.rows.span(row, total.shape[-2])
        across = self.columns.span(column, total.shape[-1])
        zoom = total.shape[-1] // self.columns.length
        sizes = self.rows.length, self.columns.length, self.rows.side, self.columns.side
        is_aligned = [*total.shape[-2:], *tile.shape[-2:]] == [zoom * size for size in sizes]
        part = (_cropped_part if is_aligned else _scaled_part)(tile, down, across)
        band = total.narrow(-2, int(down.pixels[0]), len(down.pixels))
        band.index_add_(-1, across.pixels, part * (down.weights[:, None] * across.weights))


def _cropped_part(tile: Tensor, down: Span, across: Span) -> Tensor:
    """A tile's values at the pixels of two spans, where those are its own pixels."""
    for axis, span in ((-2, down), (-1, across)):
        tile = tile.narrow(axis, round(span.edges[0] * tile.shape[axis]), len(span.pixels))
    return tile


def _scaled_part(tile: Tensor, down: Span, across: Span) -> Tensor:
    """The values of a tile (C, h, w) at the pixels of two spans, by Lanczos.

    Pillow's scaler takes edges that lie between pixels, so each tile is resampled only once.
    """
    (top, bottom), (left, right) = down.edges, across.edges
    box = (
        left * tile.shape[-1],
        top * tile.shape[-2],
        right * tile.shape[-1],
        bottom * tile.shape[-2],
    )
    size = len(across.pixels), len(down.pixels)
    planes = (Image.fromarray(plane) for plane in tile.contiguous().numpy())
    scaled = [np.asarray(plane.resize(size, Image.Resampling.LANCZOS, box)) for plane in planes]
    return torch.from_numpy(np.stack(scaled))
