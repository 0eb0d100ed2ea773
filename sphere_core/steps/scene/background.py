"""Invent what lies behind each depth edge, as far as a moved eye can see.

The far side of an edge carries on behind the near side, along its row or its column, as its own
mirror image. That keeps its texture, and along a row it keeps level lines and a floor's depth.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ...runtime.memory import as_float, zeros
from ...runtime.progress import check_interrupt
from .facets import edge_tolerance, find_edges, neighbour_of, pixel_of, row_scales, steps_of

ABSENT = -1.0  # the inverse distance of a layer where it has no surface
TRACE = 1e-6  # a weight that counts only where there is no other
MOST_LAYERS = 2  # behind one pixel
SLANT = math.sqrt(2)  # the most that a row or a column need run, for each pixel across an edge
SPARE_PIXELS = 2  # added to each run, for rounding and interpolation
LONGEST_RUN = 60  # degrees
SAME_SURFACE = 4  # times the tolerance of an edge, within which hidden surfaces are blended
COLUMN_HANDICAP = 2  # a run along a column counts as so many times as long as one along a row


@dataclass(frozen=True)
class HiddenLayer:
    """Hidden surfaces: their `inverse` distances (H, W), or `ABSENT`, and `colours` (H, W, C)."""

    inverse: Tensor
    colours: Tensor

    def colours_at(self, u: Tensor, v: Tensor, elsewhere: Tensor) -> Tensor:
        """Interpolate (n, C) bilinearly among the layer's pixels, or else give `elsewhere`."""
        height, width = self.inverse.shape
        columns, rows = pixel_of(u, v, self.inverse.shape)
        total, weights = elsewhere * TRACE, torch.full_like(columns, TRACE)
        for row in (rows.floor(), rows.floor() + 1):
            for column in (columns.floor(), columns.floor() + 1):
                index = row.long().clamp(0, height - 1) * width + column.long() % width
                weight = (1 - (rows - row).abs()) * (1 - (columns - column).abs())
                weight *= self.inverse.take(index) != ABSENT
                total.addcmul_(weight[:, None], self.colours.flatten(0, 1)[index])
                weights += weight
        return total / weights[:, None]


class HiddenSamples(NamedTuple):
    """Guesses (n,) of what is behind a `pixel`: a `source` pixel's colour, at an `inverse`
    distance, from an edge that is `length` pixels away."""

    pixel: Tensor
    source: Tensor
    inverse: Tensor
    length: Tensor

    def where(self, chosen: Tensor) -> "HiddenSamples":
        """Those that a mask chooses."""
        numbers = chosen.nonzero()[:, 0]
        return HiddenSamples(*(field[numbers] for field in self))


def hidden_layers(
    inverse: Tensor, pixels: Tensor, reach: float, axes: tuple[int, ...]
) -> list[HiddenLayer]:
    """What a picture (C, H, W) hides from an eye that moves `reach` metres along some `axes`."""
    runs = [each for dim in axes for each in _runs(inverse, dim, reach)]
    layers: list[HiddenLayer] = []
    if not runs:
        return layers
    samples = HiddenSamples(*map(torch.cat, zip(*runs, strict=True)))
    while len(samples.pixel) and len(layers) < MOST_LAYERS:
        is_used = _on_closest_surface(samples, inverse.numel())
        layers.append(_blended(samples.where(is_used), pixels))
        samples = samples.where(~is_used)
    return layers


def _runs(inverse: Tensor, dim: int, reach: float) -> Iterator[HiddenSamples]:
    """Walk from every edge along an axis into its near side, a pixel at a time.

    A mirror image walks the other way, and turns back where its own surface ends.
    """
    height, width = inverse.shape
    steps = steps_of(inverse, dim)
    before = find_edges(steps, inverse, dim)
    edges = torch.zeros_like(inverse, dtype=torch.bool)
    edges.view(-1)[before] = True
    jump = steps.take(before)
    heading = jump.sign().long()
    pixel = neighbour_of(before, (heading < 0).long(), dim, inverse.shape)
    far = inverse.take(pixel)
    source, mirror_heading = pixel, -heading

    radians = (SLANT * reach * jump.abs()).clamp_(max=math.radians(LONGEST_RUN))
    if dim == -1:
        radians /= row_scales(height, inverse)[before // width, 0]
    lengths = radians * (width / math.tau) + SPARE_PIXELS
    length = 0
    while len(pixel):
        check_interrupt()
        length += 1
        ahead = neighbour_of(pixel, heading, dim, inverse.shape)
        is_hidden = inverse.take(ahead) > far + edge_tolerance(far)
        is_at_pole = ahead == pixel
        going = (is_hidden & (lengths >= length) & ~is_at_pole).nonzero()[:, 0]
        state = ahead, heading, source, mirror_heading, far, lengths
        pixel, heading, source, mirror_heading, far, lengths = (each[going] for each in state)
        handicap = COLUMN_HANDICAP if dim == -2 else 1
        yield HiddenSamples(pixel, source, far, torch.full_like(far, length * handicap))

        beyond = neighbour_of(source, mirror_heading, dim, inverse.shape)
        is_blocked = edges.take(torch.where(mirror_heading > 0, source, beyond))
        source = torch.where(is_blocked, source, beyond)
        mirror_heading = torch.where(is_blocked, -mirror_heading, mirror_heading)


def _on_closest_surface(samples: HiddenSamples, count: int) -> Tensor:
    """Whether each sample is at about the depth of its pixel's sample from the closest edge."""
    pixel = samples.pixel
    shortest = samples.length.new_empty(count)
    shortest.scatter_reduce_(0, pixel, samples.length, "amin", include_self=False)
    of_shortest = samples.inverse.masked_fill(samples.length > shortest[pixel], ABSENT)
    nearest = shortest.scatter_reduce_(0, pixel, of_shortest, "amax", include_self=False)
    chosen = nearest[pixel]
    return (samples.inverse - chosen).abs() < SAME_SURFACE * edge_tolerance(chosen)


def _blended(samples: HiddenSamples, pixels: Tensor) -> HiddenLayer:
    """The mean of each pixel's samples, by the inverse square of their lengths."""
    channels, height, width = pixels.shape
    present, number = samples.pixel.unique(return_inverse=True)
    colours = as_float(pixels[:, samples.source // width, samples.source % width]).T
    weights = samples.length[:, None] ** -2
    terms = torch.cat([colours, samples.inverse[:, None], torch.ones_like(weights)], 1) * weights
    sums = terms.new_zeros(len(present), channels + 2).index_add_(0, number, terms)
    means = sums[:, :-1] / sums[:, -1:]
    inverse = means.new_full((height, width), ABSENT).put_(present, means[:, -1])
    plane = zeros((height * width, channels), means).index_copy_(0, present, means[:, :-1])
    return HiddenLayer(inverse, plane.view(height, width, channels))
