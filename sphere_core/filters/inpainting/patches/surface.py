"""Tell the surface that a hole lies in from the objects on it."""

import math

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...spatial import blur_known
from ..cells import LOOK, TONE, Cells, box_of, shifted, within

# Tuned with the constants of `inpainting.cells`, and in its units.
SAMPLES = 192  # of the cells around a hole, that stand for its surface
SURROUNDINGS = 1.6  # depths of the hole, within which most of what is seen is its surface
MIN_SURROUNDINGS, MAX_SURROUNDINGS = 12, 56  # cells
USUAL_SHARE = 0.3  # of the surroundings, that must look like a cell for it to be usual there
MIN_UNUSUAL = 0.6  # squared distance, below which a colour is the surface's in another light
SPREADS = 5.0  # the same, over its median, for a surface of many colours
EXPLAINED = 0.4  # of that distance: what a repeat of an unusual thing may differ by
THIN = 2.5  # cells: half the width of the widest joint
MIN_NEARBY = 60  # cells of the band. A smaller thing can't mislead the search.
SURFACE_WIDTH = 8  # cells from the hole, whose colours are those of its surface
FOREIGN = 0.5  # squared distance from all of those, beyond which nothing is copied
DETACHED_COST = 0.5  # of a cell that looks like the surface, but is not joined to it
MARGIN = 2.0  # cells, that sources keep from all that may not be copied


def find_objects(cells: Cells, barred: Tensor, offsets: Tensor) -> Tensor:
    """The cells (h, w) of things that the hole cuts into, or that stand next to it.

    They are unlike most of its surroundings, and no offset repeats them in cells that aren't
    `barred`. So a joint, a border or a table's edge, which can be carried across, is no object.
    """
    unusual, limit = _unusual_colours(cells)
    things = _number_things(unusual > limit) * cells.known
    tone = blur_known(cells.features[None, TONE], cells.known.float()[None, None], 1)[0]
    objects = torch.zeros_like(cells.known)
    cut = things[cells.rim & (unusual > limit)].unique()
    numbers, sizes = things[(cells.band > 0) & (unusual > limit)].unique(return_counts=True)
    nearby = numbers[(sizes >= MIN_NEARBY) | torch.isin(numbers, cut)]
    elsewhere = cells.known & ~barred & ~torch.isin(things, cut)  # One foot explains no other.
    for number in nearby:
        weights = cells.band * (things == number)
        box = box_of(weights > 0)
        errors = (shifted(tone, box, offsets) - tone[(..., *box)]).square().sum(1)
        sources = elsewhere | (things == number) & ~barred
        errors = torch.where(shifted(sources, box, offsets), errors, unusual[box])
        if (errors * weights[box]).sum((1, 2)).min() > EXPLAINED * (unusual * weights).sum():
            objects |= things == number
    attached = things[within(objects, 1)].unique()
    is_spur = ~torch.isin(attached, things[cells.band == 0])  # A joint goes on beyond the band.
    return objects | torch.isin(things, attached[is_spur])


def _number_things(marked: Tensor) -> Tensor:
    """Number the connected parts (h, w) from 1. A joint is no part of a thing on it."""
    cores = ~within(~marked, THIN)
    grown = within(marked, 1)
    thick = grown & within(cores, THIN + 2)
    numbers, count = ndimage.label(thick)
    thin_numbers = torch.from_numpy(ndimage.label(grown & ~thick)[0])
    return torch.where(thin_numbers > 0, thin_numbers + count, torch.from_numpy(numbers))


def _unusual_colours(cells: Cells) -> tuple[Tensor, float]:
    """How unlike (h, w) most of the hole's surroundings each cell is, and the surface's limit."""
    reach = min(max(SURROUNDINGS * cells.depth, MIN_SURROUNDINGS), MAX_SURROUNDINGS)
    near = cells.known & (cells.distance < reach)
    tones = cells.features[TONE, near].T
    samples = _sample(tones)
    unusual = torch.zeros(near.shape)
    unusual[near] = _distance_to_rank(tones, samples, math.ceil(USUAL_SHARE * len(samples)))
    return unusual, max(MIN_UNUSUAL, SPREADS * float(unusual[near].median()))


def source_costs(cells: Cells, barred: Tensor) -> Tensor:
    """What it costs (h, w) to copy each cell: how unlike it is to all that lies around the hole.

    It is infinite near a cell that is unknown, `barred`, or of a colour that the surface lacks.
    """
    around = cells.known & (cells.distance <= min(cells.band_width, SURFACE_WIDTH))
    if (around & ~barred).any():
        around = around & ~barred
    colour_distance, look_distance = (
        _distance_to_rank(planes.flatten(1).T, _sample(planes[:, around].T), 1).view(around.shape)
        for planes in (cells.features[TONE], cells.features[LOOK])
    )
    smoothed = blur_known(colour_distance[None, None], cells.known.float()[None, None], 1)[0, 0]
    excluded = barred | ~cells.known | (smoothed > FOREIGN)
    parts = torch.from_numpy(ndimage.label(~excluded)[0])
    look_distance += DETACHED_COST * ~torch.isin(parts, parts[around])
    excluded[[0, -1]] = excluded[:, [0, -1]] = True
    return look_distance.masked_fill(within(excluded, MARGIN), math.inf)


def _sample(points: Tensor) -> Tensor:
    """At most `SAMPLES` of some points (n, C), evenly spaced."""
    return points[torch.linspace(0, len(points) - 1, min(SAMPLES, len(points))).long()]


def _distance_to_rank(points: Tensor, samples: Tensor, rank: int) -> Tensor:
    """The squared distance (n,) from each point (n, C) to its `rank`th nearest sample."""
    lengths, nearest = samples.square().sum(1), []
    for part in points.split(1024):
        partial = torch.addmm(lengths, part, samples.T, alpha=-2)
        if rank > 1:  # NumPy sorts short rows several times as fast as `kthvalue` selects.
            partial = torch.from_numpy(np.sort(partial.numpy())[:, rank - 1 : rank])
        nearest.append(partial.amin(1))
    return (torch.cat(nearest) + points.square().sum(1)).clamp(min=0)
