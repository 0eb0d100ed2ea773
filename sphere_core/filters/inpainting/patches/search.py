"""Choose where each part of a hole is copied from.

A few offsets are found at which the surroundings repeat, and a graph cut shares the hole among them
(He and Sun, 2012). Only the surface that the hole lies in is a source.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from ...spatial import blur, blur_known
from ..cells import (
    ADJACENT,
    GRAIN,
    LOOK,
    PATTERN,
    TEXTURE_WEIGHT,
    Box,
    Cells,
    box_of,
    pool,
    shifted,
    within,
)
from ..graph_cut import expand_labels, neighbours
from ..smooth import fill_nearest
from .alignment import aligned_shifts, planes_to_align
from .guide import Guide, find_guide
from .offsets import JOINT_GAIN, LOOK_COST, UNSEEN_ERROR, distance_cost, find_offsets
from .surface import find_objects, source_costs

# Tuned with the constants of `inpainting.cells`, and in its units.
MAX_NODES = 2500  # of the graph. The cells of a larger hole are labelled in blocks.
MAX_LABELS = 20
CELL_WEIGHT = 8.0  # of the costs across the hole's depth, beside those of a seam
SEAM_COST = 1.0  # of any seam, so that pieces stay large
NO_SOURCE_COST = 20.0
RESAMPLING_LOSS = 1.15  # the gain that makes up for interpolating a piece
RIM_WEIGHT = 2.0  # of the seam with the picture, which has two ends as any other


class Piece(NamedTuple):
    """The cells of a `region` (h, w), and the `shifts` (2, h, w) from them to their source.

    Both cover only the piece's `box`. Shifts are down and across, in cells. With none, the piece
    has no source, and is filled smoothly. `sharpening` is the gain that its grain needs.
    """

    box: Box
    region: Tensor
    shifts: Tensor | None
    sharpening: float = 1.0


@dataclass(frozen=True)
class Collage:
    """The `pieces` that cover a hole and its rim, on cells of `step` pixels.

    The cells (h, w) of `objects` lie at the hole, and are neither continued nor blended with.
    `joints` (h, w) is the contrast of those it should have, and `supply` is the area that could
    be copied from, over the hole's.
    """

    step: int
    pieces: list[Piece]
    objects: Tensor
    joints: Tensor
    supply: float = 0


class _Candidates(NamedTuple):
    """The `offsets` (n, 2) that may fill the hole of some `cells`, and what they were chosen by."""

    cells: Cells
    guide: Guide
    source_cost: Tensor
    offsets: Tensor


def find_collage(cells: Cells, barred: Tensor) -> Collage:
    """Plan the fill of a hole, with nothing from the `barred` cells (h, w)."""
    objects = torch.zeros_like(cells.hole)
    found = _find_candidates(cells, barred)
    if found:
        objects = find_objects(cells, barred, found.offsets)
    if found and objects.any():
        surface = replace(cells, known=cells.known & ~within(objects, ADJACENT))
        found = _find_candidates(surface, barred) or found
    if not found:
        return Collage(cells.step, [], objects, torch.zeros(objects.shape))
    labels, planes = _label(found), planes_to_align(found.cells)
    used = labels[labels >= 0].unique().tolist()
    pieces = [_piece(found, planes, labels == each, each) for each in used]
    supply = float(found.source_cost.isfinite().sum() / cells.hole.sum())
    return Collage(cells.step, pieces, objects, found.guide.joint_contrast, supply)


def _find_candidates(cells: Cells, barred: Tensor) -> _Candidates | None:
    """The offsets for a hole, or None if it has no rim or nothing to copy."""
    if not cells.hole.any() or not cells.rim.any():
        return None
    guide, source_cost = find_guide(cells), source_costs(cells, barred)
    offsets = find_offsets(cells, guide, source_cost)
    return _Candidates(cells, guide, source_cost, offsets) if len(offsets) else None


def _piece(found: _Candidates, planes: Tensor, region: Tensor, label: int) -> Piece:
    box = box_of(within(region, 2))
    if label == len(found.offsets):
        return Piece(box, region[box], None)
    cells, offset = found.cells, found.offsets[label]
    shifts = aligned_shifts(cells, planes, region, box, offset)
    return Piece(box, region[box], shifts, _sharpening(cells, found.guide, region, offset))


def _label(found: _Candidates) -> Tensor:
    """The offset's number (h, w) for the hole and the cells next to it, and -1 for all others.

    One more than the last number stands for no source.
    """
    cells, guide, source_cost, offsets = found
    box = cells.box
    hole, known = cells.hole[box], cells.known[box]
    own, theirs = cells.features[(..., *box)], shifted(cells.features, box, offsets)
    errors = torch.stack([(each - own).square_().sum(0) for each in theirs])
    errors = torch.where(shifted(cells.known, box, offsets), errors, UNSEEN_ERROR)

    costs = _carried_inwards(errors, cells)
    look = guide.look[(..., *box)]
    costs += LOOK_COST * torch.stack([(each[LOOK] - look).square_().sum(0) for each in theirs])
    joints = guide.joints[box]
    costs += JOINT_GAIN * (joints * (joints - theirs[:, PATTERN.start])).clamp(min=0)
    costs += distance_cost(offsets[:, 0], offsets[:, 1], max(cells.hole.shape))[:, None, None]
    costs += shifted(source_cost, box, offsets, math.inf)
    weight = CELL_WEIGHT / max(cells.depth, CELL_WEIGHT)
    rim = cells.rim[box].float()[None, None]
    on_edge = hole & within(known, 1)
    costs = weight * costs + RIM_WEIGHT * on_edge * blur_known(errors[None], rim, 1)[0]

    costs = torch.cat([costs, torch.full_like(costs[:1], NO_SOURCE_COST)])
    labels = torch.full(cells.hole.shape, -1)
    labels[box] = _cut(costs, theirs, hole)
    nearest = fill_nearest(labels[None, None], cells.hole[None, None])[0, 0]
    return nearest.masked_fill(cells.distance > ADJACENT, -1)


def _carried_inwards(planes: Tensor, cells: Cells) -> Tensor:
    """Planes (n, rows, columns) of the hole's box, as means over the nearer part of its band."""
    band = cells.band[cells.box][None, None]
    weighted = torch.cat([planes[None] * band, band], 1)
    sums = blur(weighted, 1.5 * cells.band_width) + blur(weighted, 4 * cells.band_width)
    return sums[0, :-1] / sums[0, -1].clamp(min=1e-9)


def _cut(costs: Tensor, features: Tensor, hole: Tensor) -> Tensor:
    """The label (h, w) of each cell, from `costs` (n + 1, h, w) and `features` (n, C, h, w).

    The last label has no source, and takes the mean of the others' features.
    """
    side = math.ceil(math.sqrt(float(hole.sum()) / MAX_NODES))
    nodes = pool(hole.float()[None], side)[0] > 0
    costs = side * pool(costs.masked_fill(~hole, 0), side)[:, nodes]
    kept = _useful_labels(costs)
    of_kept = torch.cat([features.mean(0, keepdim=True), features[kept[1:]]])
    features = pool(of_kept, side)[:, :, nodes].mT.contiguous()
    chosen = expand_labels(
        costs[kept].numpy(), features.numpy(), neighbours(nodes.numpy()), SEAM_COST
    )
    labels = torch.zeros(nodes.shape, dtype=torch.long)
    labels[nodes] = kept[chosen]
    enlarged = labels.repeat_interleave(side, 0).repeat_interleave(side, 1)
    return enlarged[: hole.shape[0], : hole.shape[1]]


def _useful_labels(costs: Tensor) -> Tensor:
    """The labels that come nearest to being the best for many nodes. The last comes first."""
    merit = (costs.amin(0) - costs).exp()
    kept, covered = [len(costs) - 1], torch.zeros(costs.shape[1])
    for _ in range(min(MAX_LABELS, len(costs) - 1)):
        gains = (merit / (covered + 1e-3)).sum(1)
        gains[kept] = -1
        kept.append(int(gains.argmax()))
        covered += merit[kept[-1]]
    return torch.tensor(kept)


def _sharpening(cells: Cells, guide: Guide, region: Tensor, offset: Tensor) -> float:
    """The gain for a piece's high frequencies, which are fainter where it was seen at a slant."""
    inside = (region & cells.hole)[cells.box]
    theirs = shifted(cells.features[GRAIN], cells.box, offset[None])[0, inside]
    wanted = guide.look[GRAIN - LOOK.start][cells.box][inside]
    ratio = ((wanted - theirs).median() / TEXTURE_WEIGHT).exp()
    return RESAMPLING_LOSS * float(ratio)
