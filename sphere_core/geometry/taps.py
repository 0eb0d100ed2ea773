"""Bilinear lookups in a whole sphere, written out as pixel numbers and weights."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from .cube import CubeStrip
from .locating import Locator


class Taps(NamedTuple):
    """N results, each the sum of K source pixels: their numbers and weights, both (N, K)."""

    pixels: Tensor
    weights: Tensor

    @property
    def nbytes(self) -> int:
        return self.pixels.nbytes + self.weights.nbytes

    def read(self, values: Tensor) -> Tensor:
        """Compute the results (N, C) from the source's pixels (H * W, C)."""
        return F.embedding_bag(self.pixels, values, mode="sum", per_sample_weights=self.weights)


class BilinearTaps(NamedTuple):
    """N bilinear lookups. The few `at_edges` of a source's tile have taps of their own."""

    taps: Taps
    at_edges: Tensor
    edge_taps: Taps

    def read(self, values: Tensor) -> Tensor:
        """Compute the results (N, C) from the source's pixels (H * W, C)."""
        result = self.taps.read(values)
        result[self.at_edges] = self.edge_taps.read(values)
        return result


def bilinear_taps(locate: Locator, directions: Tensor) -> BilinearTaps:
    """The taps with which to look up directions (..., 3) in a `SingleCover`."""
    x, y, tile = _pixel_coordinates(locate, directions)
    taps = _taps_inside(locate, x, y, tile)
    chart = locate.tiles[0].chart
    overhang = torch.maximum(_overhang(x, chart.width), _overhang(y, chart.height))
    at_edges = (overhang > 0).nonzero()[:, 0]
    if not len(at_edges):
        return BilinearTaps(taps, at_edges, Taps(taps.pixels[:0], taps.weights[:0]))
    tile = tile[at_edges, None] if isinstance(tile, Tensor) else tile
    return BilinearTaps(taps, at_edges, _taps_across(locate, x[at_edges], y[at_edges], tile))


def _pixel_coordinates(locate: Locator, directions: Tensor) -> tuple[Tensor, Tensor, int | Tensor]:
    """Flat lists of x and y in a tile, where pixel k has its centre at k, and of that tile."""
    ((tile, u, v, _),) = locate(directions)
    chart = locate.tiles[0].chart
    x = u.mul_(chart.width / 2).add_(chart.width / 2 - 0.5)
    y = v.mul_(chart.height / 2).add_(chart.height / 2 - 0.5)
    return x.flatten(), y.flatten(), tile.flatten() if isinstance(tile, Tensor) else tile


def _overhang(places: Tensor, count: int) -> Tensor:
    """How far places lie beyond the outer centres of `count` pixels; negative between those."""
    middle = (count - 1) / 2
    return (places - middle).abs_().sub_(middle)


def _taps_inside(locate: Locator, x: Tensor, y: Tensor, tile: int | Tensor) -> Taps:
    """The four pixels around each place, which is first moved inside its tile."""
    chart, stride = locate.tiles[0].chart, locate.source.width
    left = x.floor().clamp_(0, chart.width - 2)
    top = y.floor().clamp_(0, chart.height - 2)
    first = left.int().add_(top.int(), alpha=stride)
    if isinstance(tile, Tensor):
        starts = first.new_tensor([each.top * stride + each.left for each in locate.tiles])
        first += starts.index_select(0, tile)
    pixels = first.new_empty(len(first), 4)
    for column, step in zip(pixels.T, (0, 1, stride, stride + 1), strict=True):
        torch.add(first, step, out=column)
    return Taps(pixels, _bilinear_weights((x - left).clamp_(0, 1), (y - top).clamp_(0, 1)))


def _taps_across(locate: Locator, x: Tensor, y: Tensor, tile: int | Tensor) -> Taps:
    """Sixteen taps for each place at a tile's edge.

    Some of the four pixels around it lie past the edge, so each of the four is itself looked up,
    in the direction that it points.
    """
    chart, source = locate.tiles[0].chart, locate.source
    left, top = x.floor(), y.floor()
    u = (2 * (left[:, None] + x.new_tensor([0, 1, 0, 1])) + 1) / chart.width - 1
    v = (2 * (top[:, None] + y.new_tensor([0, 0, 1, 1])) + 1) / chart.height - 1
    if isinstance(source, CubeStrip):
        corners = source.face_directions(u, v, torch.as_tensor(tile))
    else:
        corners = chart.directions(u, v)
    inner = _taps_inside(locate, *_pixel_coordinates(locate, corners))
    weights = inner.weights.view(-1, 4, 4) * _bilinear_weights(x - left, y - top)[..., None]
    return Taps(inner.pixels.view(-1, 16), weights.view(-1, 16))


def _bilinear_weights(right: Tensor, down: Tensor) -> Tensor:
    """The weights (N, 4) of 2x2 pixels, row by row, for places that far from the first."""
    lower_right = right * down
    lower_left = down - lower_right
    upper_right = right - lower_right
    upper_left = (1 - right).sub_(lower_left)
    weights = right.new_empty(len(right), 4)
    corners = upper_left, upper_right, lower_left, lower_right
    for column, corner in zip(weights.T, corners, strict=True):
        column.copy_(corner)
    return weights
