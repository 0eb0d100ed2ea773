"""Align a copied piece with the picture around it, to a fraction of a cell."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ...spatial import blur
from ..cells import PATTERN, Box, Cells, within

# Tuned with the constants of `inpainting.cells`.
STEPS = 4
SMOOTHING = 0.7  # cells
DAMPING = 0.05  # of the mean curvature. It holds a piece still along its planks.
MIN_LEVER = 8  # cells, over which the shifts may change by about one
MAX_REFINEMENT = 1.5  # cells. Sources keep a wider margin.
MIN_CORRELATION = 0.3  # of the patterns, under which there is nothing to align


def planes_to_align(cells: Cells) -> Tensor:
    """The pattern, its slopes down and across, and where it is known, as (4, h, w)."""
    pattern = blur(cells.features[PATTERN.start][None, None], SMOOTHING)[0, 0]
    return torch.stack([pattern, *torch.gradient(pattern), cells.known.float()])


def aligned_shifts(
    cells: Cells, planes: Tensor, region: Tensor, box: Box, offset: Tensor
) -> Tensor:
    """The shifts (2, h, w) in a region's box: an affine map near `offset` (Lucas and Kanade, 1981).

    A joint then meets the rim on both sides, even in a slightly tilted floor.
    """
    middle, lever = region.nonzero().float().mean(0), max(cells.depth, MIN_LEVER)

    def terms_at(places: Tensor) -> Tensor:
        return F.pad((places - middle) / lever, [0, 1], value=1).movedim(-1, 0)

    near = (cells.band > 0) & within(region, 2 * cells.band_width)
    places = near.nonzero()
    affine = _fit_affine(cells, planes, near, (places + offset).T, terms_at(places))
    sides = (torch.arange(side.start, side.stop) for side in box)
    in_box = torch.stack(torch.meshgrid(*sides, indexing="ij"), -1)
    refinement = torch.einsum("ij,jhw->ihw", affine, terms_at(in_box))
    return offset[:, None, None] + refinement.clamp(-MAX_REFINEMENT, MAX_REFINEMENT)


def _fit_affine(
    cells: Cells, planes: Tensor, near: Tensor, sources: Tensor, terms: Tensor
) -> Tensor:
    """The map (2, 3) of `terms` (3, n) that moves `sources` (2, n) to match the cells `near`."""
    wanted, band, extent = planes[0][near], cells.band[near], torch.tensor(near.shape)[:, None] - 1
    affine = torch.zeros(2, 3)
    for _ in range(STEPS):
        grid = ((sources + affine @ terms) / extent * 2 - 1).flip(0).T[None, None]
        found, *slopes, known = F.grid_sample(planes[None], grid, align_corners=True)[0, :, 0]
        weights = band * (known > 0.99)
        if not F.cosine_similarity(weights * found, weights * wanted, 0) > MIN_CORRELATION:
            return torch.zeros(2, 3)
        jacobian = torch.cat([slope * terms for slope in slopes])
        hessian = (jacobian * weights) @ jacobian.T
        damping = DAMPING * hessian.diagonal().mean() + 1e-6
        gradient = (jacobian * weights) @ (wanted - found) - damping * affine.flatten()
        affine += torch.linalg.solve(hessian + damping * torch.eye(6), gradient).view(2, 3)
    return affine
