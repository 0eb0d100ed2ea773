"""Measure what is wrong with a collage, by laying it on the cells that it was planned on."""

from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from ...spatial import blur_known, dilate, erode
from ..cells import ADJACENT, DARK, TONE_WEIGHTS, Cells, opponent_colours, within
from .blending import MAX_SHARPENING, blended_pieces, lay_pieces
from .guide import ridges_of
from .search import Collage

# Tuned on the tuning nadirs and floors of benchmarks/healing.py. Colours are logarithms.
SEAM_SIGMA = 1.5  # cells along a seam, over which a mismatch must last
SEAM_REACH = 5  # cells from a seam, within which the plainest surface shows it up
SMEAR_SIGMA = 6.0  # cells: a gain that changes faster hides a step under a smear
SMEAR_WEIGHT = 2.0  # of such a smear, beside a step that is left
VISIBLE_STEP = 0.04  # on a plain surface
VISIBLE_JOINTS = 0.01  # their squared contrast, summed over the hole's cells, for each of its depth
TINTED_SHARE = 0.1  # of the hole, whose tint counts


class Flaws(NamedTuple):
    """What a fill lacks. Each is 0 for a perfect one."""

    cut_objects: float = 0  # their share of the rim
    no_source: float = 0  # the share of the hole
    scarcity: float = 0  # its area over that of all that could be copied
    broken_edge: float = 0  # the worst step at a seam, over the roughness of the surface there
    lost_joints: float = 0  # the share of those that cross the hole
    tint: float = 0  # how far pieces were recoloured to meet the rim
    lost_grain: float = 0  # the share of the surface's, that sharpening couldn't restore


def measure_flaws(cells: Cells, collage: Collage) -> Flaws:
    """The flaws of a collage for the hole of some cells."""
    if not collage.pieces:
        return Flaws(no_source=1)
    picture, hole = cells.colour.exp()[None] - DARK, cells.hole[None, None]
    unsharpened = [each._replace(sharpening=1) for each in collage.pieces]
    plain = replace(collage, step=1, pieces=unsharpened)
    blended = list(blended_pieces(plain, picture, cells.known[None, None]))
    colour = (lay_pieces(plain, blended, picture, hole)[0] + DARK).log()
    filled = replace(cells, colour=colour, known=cells.known | cells.hole)

    steps, tints, no_source, lost_grain = torch.zeros(4, *cells.hole.shape)
    for piece, (copy, gain) in zip(collage.pieces, blended, strict=True):
        box, own = piece.box, piece.region & cells.hole[piece.box]
        beside = within(own, ADJACENT) & ~own & filled.known[box]
        mismatch = (copy * gain).log() - colour[(..., *box)]
        lasting = blur_known(mismatch, beside.float()[None, None], SEAM_SIGMA)[0]
        smooth_gain = blur_known(gain.log(), piece.region.float()[None, None], SMEAR_SIGMA)
        smeared = (gain.log() - smooth_gain)[0]
        step = lasting.square().mean(0).sqrt() + SMEAR_WEIGHT * smeared.square().mean(0).sqrt()
        steps[box] = steps[box].maximum(step * beside)
        tints[box] += own * (opponent_colours(gain[0].log()) * TONE_WEIGHTS)[1:].norm(dim=0)
        no_source[box] += own * (piece.shifts is None)
        lost_grain[box] += own * max(0, 1 - MAX_SHARPENING / piece.sharpening)
    return Flaws(
        cut_objects=float(collage.objects[cells.rim].float().mean()),
        no_source=float(no_source[cells.hole].mean()),
        scarcity=1 / collage.supply,
        broken_edge=float((steps / (VISIBLE_STEP + _roughness(filled))).max()),
        lost_joints=_lost_joints(filled, collage.joints),
        tint=float(tints[cells.hole].quantile(1 - TINTED_SHARE)),
        lost_grain=float(lost_grain[cells.hole].mean()),
    )


def _roughness(cells: Cells) -> Tensor:
    """The contrast (h, w) of the plainest surface near each cell."""
    colour, known = cells.colour[None], cells.known.float()[None, None]
    energy = (colour - blur_known(colour, known, SEAM_SIGMA)).square().mean(1, keepdim=True)
    contrast = blur_known(energy, known, SEAM_SIGMA).sqrt().masked_fill(known == 0, 1)
    return 2 * erode(contrast, SEAM_REACH)[0, 0]


def _lost_joints(filled: Cells, joints: Tensor) -> float:
    """The share of the expected `joints` (h, w) that the fill has nowhere within a cell."""
    ridges = ridges_of(filled.colour.mean(0), filled.known)[None, None]
    found = torch.where(joints > 0, dilate(ridges, 1), dilate(-ridges, 1))[0, 0]
    lost = (joints.abs() * (joints.abs() - found).clamp(min=0)).sum()
    return float(lost / (joints.square().sum() + VISIBLE_JOINTS * filled.depth))
