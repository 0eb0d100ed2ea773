"""Maps that are smooth but for their edges, in which each pixel is a small tilted facet."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

# Two inverse distances lie on different surfaces if they are this share of the larger apart, and
# this many 1/m more: about a pixel at 4096 wide, after a move of 0.3 m.
EDGE_SHARE, EDGE_FLOOR = 0.03, 0.005
LEAST_COSINE = 0.25  # of a latitude, by which lengths along a row are divided near a pole
SLOPE_ALLOWANCE = 1.5  # times the steps beside it, that a step on one curved surface may be


def latitudes(height: int, like: Tensor) -> Tensor:
    """The latitude (H, 1) of each row of a panorama, in radians, on the device of `like`."""
    rows = torch.arange(height, dtype=torch.float32, device=like.device)[:, None]
    return (0.5 - (rows + 0.5) / height) * math.pi


def row_scales(height: int, like: Tensor) -> Tensor:
    """The width (H, 1) of each row's pixels, as a share of the equator's, and not near 0."""
    return latitudes(height, like).cos().clamp_(min=LEAST_COSINE)


def pixel_of(u: Tensor, v: Tensor, shape: torch.Size) -> tuple[Tensor, Tensor]:
    """The fractional column and row of a map, at chart coordinates."""
    height, width = shape[-2:]
    return (u + 1) * (width / 2) - 0.5, (v + 1) * (height / 2) - 0.5


def steps_of(values: Tensor, dim: int) -> Tensor:
    """The next value less each one, along an axis of (..., H, W). Columns wrap, and rows don't."""
    steps = values.roll(-1, dim).sub_(values)
    if dim == -2:
        steps[..., -1, :] = 0
    return steps


def neighbour_of(pixel: Tensor, step: Tensor | int, dim: int, shape: torch.Size) -> Tensor:
    """Flat indices of a map, a step along an axis. Columns wrap, and at a pole there is no step."""
    width = shape[1]
    if dim == -1:
        column = pixel % width
        return pixel - column + (column + step) % width
    moved = pixel + step * width
    return torch.where((moved >= 0) & (moved < shape.numel()), moved, pixel)


def minmod(first: Tensor, second: Tensor) -> Tensor:
    """The one that is nearer to 0, or 0 if their signs differ."""
    return first.clamp(second.clamp(max=0), second.clamp(min=0))


def slopes_of(values: Tensor, dim: int) -> Tensor:
    """The change for each pixel along an axis, by the minmod limiter, which no edge disturbs."""
    steps = steps_of(values, dim)
    return minmod(steps, steps.roll(1, dim))


def edge_tolerance(inverse: Tensor) -> Tensor:
    """By how much another inverse distance may differ from this, on the same surface."""
    return inverse * EDGE_SHARE + EDGE_FLOOR


def find_edges(steps: Tensor, inverse: Tensor, dim: int) -> Tensor:
    """The flat indices of the pixels that a depth edge parts from the next along an axis.

    `steps` are those of the map `inverse` (H, W). A steep slope is no edge.
    """
    pixel = (steps.abs() > EDGE_FLOOR).flatten().nonzero()[:, 0]
    before, own, after = (steps.take(neighbour_of(pixel, k, dim, steps.shape)) for k in (-1, 0, 1))
    nearer = inverse.take(pixel) + own.clamp(min=0)
    allowed = edge_tolerance(nearer) + SLOPE_ALLOWANCE * minmod(before, after).abs()
    return pixel[own.abs() > allowed]


@dataclass(frozen=True)
class MapPoints:
    """Points of a map: the flat `index` of each one's pixel, and its offset from the centre."""

    index: Tensor
    across: Tensor
    down: Tensor

    @classmethod
    def of(cls, columns: Tensor, rows: Tensor, shape: torch.Size) -> "MapPoints":
        """The points at fractional columns and rows, which broadcast together."""
        height, width = shape[-2:]
        column, row = columns.round().clamp_(0, width - 1), rows.round().clamp_(0, height - 1)
        return cls(row.long() * width + column.long(), columns - column, rows - row)

    @classmethod
    def on_sphere(cls, u: Tensor, v: Tensor, shape: torch.Size) -> "MapPoints":
        """The points at a panorama's chart coordinates."""
        return cls.of(*pixel_of(u, v, shape), shape)

    def pick(self, values: Tensor) -> Tensor:
        """The value of a map (H, W) in each point's pixel."""
        return values.take(self.index)


@dataclass(frozen=True)
class Facets:
    """A map's `values` (H, W), with their slopes `across` and `down`."""

    values: Tensor
    across: Tensor
    down: Tensor

    @classmethod
    def of(cls, values: Tensor) -> "Facets":
        """The facets of a map (H, W)."""
        return cls(values, slopes_of(values, -1), slopes_of(values, -2))

    def at(self, points: MapPoints) -> Tensor:
        """Interpolate the map, with no value that lies between the two sides of an edge."""
        values = points.pick(self.values).addcmul_(points.pick(self.across), points.across)
        return values.addcmul_(points.pick(self.down), points.down)
