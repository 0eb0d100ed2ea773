"""Lay a collage of patches into a picture.

Each piece is copied whole, to keep its high frequencies. All are then Poisson-blended at once, on a
logarithmic scale, which takes out the differences of their lighting (Pérez et al., 2003).
"""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ....runtime.progress import check_interrupt
from ...spatial import blur, blur_known
from ..cells import ADJACENT, DARK, Box, Cells, in_pixels, pool, within
from ..graph_cut import Floats, Indices, neighbours
from ..smooth import fill_smoothly, solve_membrane
from .search import Collage, Piece, find_collage

FEATHER = 0.5  # cells: the standard deviation of the fade between two pieces
GRAIN_SIGMA = 1.5  # pixels: what is finer may be sharpened
MAX_SHARPENING = 2.0
GAIN_SIGMA = 1.0  # cells, by which the gain of a piece is smoothed and extended
RIM_WEIGHT = 2.0  # of a known cell's tone, beside the smoothness between two cells
OUTLIER_SIGMA = 4.0  # cells along the rim
OUTLIER_STEP = 0.25  # of the logarithm: a step of tone that stands out by this counts a quarter


def fill_from_patches(picture: Tensor, mask: Tensor) -> Tensor:
    """Fill a picture (1, 3, h, w) wherever a mask (1, 1, h, w) is above 0."""
    hole = mask > 0
    cells = Cells.of(picture, hole, hole)
    return lay_collage(find_collage(cells, cells.hole), picture, hole, hole)


def lay_collage(collage: Collage, picture: Tensor, hole: Tensor, unknown: Tensor) -> Tensor:
    """Fill all or a part of a collage's hole in any picture (1, 3, H, W), as in a second eye.

    Both masks are booleans (1, 1, H, W). The fill is blended with no `unknown` pixel.
    """
    known = ~(hole | unknown)
    if not collage.pieces:
        return torch.where(hole, fill_smoothly(picture, known.to(picture)), picture)
    return lay_pieces(collage, blended_pieces(collage, picture, known), picture, hole)


def lay_pieces(
    collage: Collage, blended: Iterable[tuple[Tensor, Tensor]], picture: Tensor, hole: Tensor
) -> Tensor:
    """A picture with the `blended_pieces` of a collage in its hole, faded into each other."""
    filled = picture.clone()
    total = torch.zeros_like(picture[:, :1])
    for piece, (copy, gain) in zip(collage.pieces, blended, strict=True):
        box = _pixels_of(piece.box, collage.step)
        fade = blur(piece.region.float()[None, None], FEATHER)
        weight = in_pixels(fade, collage.step, copy).square() * hole[box]
        total[box] += weight
        filled[box].lerp_((copy * gain - DARK).clamp_(min=0), weight / total[box].clamp(min=1e-9))
    return filled


def blended_pieces(
    collage: Collage, picture: Tensor, known: Tensor
) -> Iterator[tuple[Tensor, Tensor]]:
    """For the box of each piece, its source plus `DARK`, and the gain that blends that in."""
    copies = [_copy(picture, piece, collage.step) for piece in collage.pieces]
    corrections = _tone_corrections(collage, copies, picture, known)
    for piece, copy in zip(collage.pieces, copies, strict=True):
        check_interrupt()
        region = piece.region.float()[None, None]
        log_gain = blur_known(corrections[(..., *piece.box)], region, GAIN_SIGMA)
        yield copy, in_pixels(log_gain.exp(), collage.step, copy)


def _pixels_of(box: Box, step: int) -> tuple[slice, ...]:
    """The index of a box's pixels in planes (1, C, H, W)."""
    return slice(None), slice(None), *(slice(s.start * step, s.stop * step) for s in box)


def _copy(picture: Tensor, piece: Piece, step: int) -> Tensor:
    """The source (1, 3, rows, columns) of a piece's box, plus `DARK`."""
    target = picture[_pixels_of(piece.box, step)]
    if piece.shifts is None:
        return torch.ones_like(target)
    down, across = step * in_pixels(piece.shifts[None], step, target)[0]
    rows = torch.arange(down.shape[0]).to(picture)[:, None] + piece.box[0].start * step
    columns = torch.arange(down.shape[1]).to(picture) + piece.box[1].start * step
    u = (2 * (columns + across) + 1) / picture.shape[-1] - 1
    v = (2 * (rows + down) + 1) / picture.shape[-2] - 1
    grid = torch.stack([u, v], -1)[None]
    copy = F.grid_sample(picture, grid, "bicubic", "border", False)
    if piece.sharpening > 1:
        copy = blur(copy, GRAIN_SIGMA).lerp_(copy, min(piece.sharpening, MAX_SHARPENING))
    return copy.clamp_(min=0).add_(DARK)


def _tone_corrections(
    collage: Collage, copies: list[Tensor], picture: Tensor, known: Tensor
) -> Tensor:
    """The logarithm (1, 3, h, w) of the gain that joins each piece to the others and the rim.

    It is smooth within a piece, and steps between two by the difference of their tones.
    """
    shape = collage.objects.shape
    labels, weights = torch.full(shape, -1), torch.zeros(shape)
    wanted, tones = torch.zeros(3, *shape), []
    for label, (piece, copy) in enumerate(zip(collage.pieces, copies, strict=True)):
        pixels = _pixels_of(piece.box, collage.step)
        tone, ratio, share = _compare(copy, picture[pixels], known[pixels], collage.step)
        labels[piece.box][piece.region] = label
        weights[piece.box][piece.region] = share[piece.region]
        wanted[(..., *piece.box)][:, piece.region] = ratio[:, piece.region]
        tones.append(tone)
    weights *= ~within(collage.objects, ADJACENT)
    usual = blur_known(wanted[None], weights[None, None], OUTLIER_SIGMA)[0]
    weights *= RIM_WEIGHT / (1 + ((wanted - usual) / OUTLIER_STEP).square().mean(0)) ** 2

    domain = labels >= 0
    edges = neighbours(domain.numpy())
    steps = _steps_at_seams(collage.pieces, tones, labels, edges)
    solved = solve_membrane(wanted[:, domain].T.numpy(), weights[domain].numpy(), edges, steps)
    corrections = torch.zeros(1, 3, *shape)
    corrections[0][:, domain] = torch.from_numpy(solved).float().T
    return corrections


def _compare(
    copy: Tensor, target: Tensor, known: Tensor, step: int
) -> tuple[Tensor, Tensor, Tensor]:
    """For each cell: a copy's tone, that of the known pixels less the copy's, and their share."""
    seen = known.to(copy)
    planes = torch.cat([copy, copy * seen, (target.clamp(min=0) + DARK) * seen, seen], 1)
    tone, theirs, own, share = pool(planes, step)[0].cpu().float().split(3)
    return tone.log(), ((own + 1e-9) / (theirs + 1e-9)).log(), share[0]


def _steps_at_seams(
    pieces: list[Piece], tones: list[Tensor], labels: Tensor, edges: tuple[Indices, Indices]
) -> Floats:
    """The tone (edges, 3) of the piece at each edge's second end, less that of the other."""
    places = (labels >= 0).nonzero()[torch.from_numpy(np.stack(edges))]  # (2, edges, 2)
    ends = labels[places[..., 0], places[..., 1]]
    steps = torch.zeros(3, places.shape[1])
    for label, (piece, tone) in enumerate(zip(pieces, tones, strict=True)):
        signs = (ends[1] == label).float() - (ends[0] == label).float()
        rows, columns = places[:, signs != 0].unbind(-1)
        own = tone[:, rows - piece.box[0].start, columns - piece.box[1].start].mean(1)
        steps[:, signs != 0] += signs[signs != 0] * own
    return steps.T.numpy()
