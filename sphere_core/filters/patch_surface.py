"""Tell the surface that a hole lies in from the objects on it."""

import math

import torch
from scipy import ndimage
from torch import Tensor

from .patch_cells import LOOK, TONE, Cells, box_of, distance_to, shifted
from .spatial import blur_known

# Tuned with the constants of patch_cells.py, and in its units.
SAMPLES = 192  # of the cells around a hole, that stand for its surface
SURROUNDINGS = 1.6  # depths of the hole, within which most of what is seen is its surface
MIN_SURROUNDINGS, MAX_SURROUNDINGS = 12, 56  # cells
USUAL_SHARE = 0.3  # of the surroundings, that must look like a cell for it to be usual there
MIN_UNUSUAL = 0.6  # squared distance, below which a colour is the surface's in another light
SPREADS = 5.0  # the same, over its median, for a surface of many colours
EXPLAINED = 0.4  # of that distance: what a repeat of an unusual thing may differ by
SURFACE_WIDTH = 8  # cells from the hole, whose colours are those of its surface
FOREIGN = 0.5  # squared distance from all of those, beyond which nothing is copied
DETACHED_COST = 0.5  # of a cell that looks like the surface, but is not joined to it
MARGIN = 2.0  # cells, that sources keep from all that may not be copied


def find_objects(cells: Cells, barred: Tensor, offsets: Tensor) -> Tensor:
    """The cells (h, w) of things that the hole cuts into.

    They are unlike most of its surroundings, and no offset repeats them in cells that aren't
    `barred`. So a joint, a border or a table's edge, which can be carried across, is no object.
    """
    unusual, limit = _unusual_colours(cells)
    things = torch.from_numpy(ndimage.label(distance_to(unusual > limit) <= 1)[0]) * cells.known
    tone = blur_known(cells.features[None, TONE], cells.known.float()[None, None], 1)[0]
    objects = torch.zeros_like(cells.known)
    for number in things[cells.rim & (unusual > limit)].unique():
        weights = cells.band * (things == number)
        box = box_of(weights > 0)
        errors = (shifted(tone, box, offsets) - tone[(..., *box)]).square().sum(1)
        errors = torch.where(shifted(cells.known & ~barred, box, offsets), errors, unusual[box])
        if (errors * weights[box]).sum((1, 2)).min() > EXPLAINED * (unusual * weights).sum():
            objects |= things == number
    return objects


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
    return look_distance.masked_fill(distance_to(excluded) <= MARGIN, math.inf)


def _sample(points: Tensor) -> Tensor:
    """At most `SAMPLES` of some points (n, C), evenly spaced."""
    return points[torch.linspace(0, len(points) - 1, min(SAMPLES, len(points))).long()]


def _distance_to_rank(points: Tensor, samples: Tensor, rank: int) -> Tensor:
    """The squared distance (n,) from each point (n, C) to its `rank`th nearest sample."""
    lengths, nearest = samples.square().sum(1), []
    for part in points.split(4096):
        partial = torch.addmm(lengths, part, samples.T, alpha=-2)
        nearest.append(partial.amin(1) if rank == 1 else partial.kthvalue(rank, 1).values)
    return (torch.cat(nearest) + points.square().sum(1)).clamp(min=0)
