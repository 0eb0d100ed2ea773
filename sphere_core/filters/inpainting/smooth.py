"""Fill the unknown part of flat pictures with no texture: smoothly, by labels, or as a surface."""

import math

import numpy as np
import torch
from scipy import ndimage, sparse
from scipy.sparse.linalg import splu
from torch import Tensor
from torch.nn import functional as F

from ..spatial import dilate, push_pull
from .graph_cut import Floats, Indices

RIM_WIDTH = 4  # pixels around a hole, that its fill must meet
EDGE_RATIO = 1.25  # a gap this wide among a rim's distances lies between two surfaces
MAX_SURFACES = 4
FIT_SIZE = 256  # the most samples across a picture, from which a surface's shape is fitted
FIT_BAND = 8  # of those samples around a hole
FIT_ROUNDS = 4  # of reweighting, which set aside what stands on the surface
MAX_FIT_RESIDUAL = 0.5  # as a share of a constant distance's median residual


def fill_smoothly(pixels: Tensor, weights: Tensor) -> Tensor:
    """Smooth values (B, C, h, w) that continue the pixels whose `weights` are above 0.

    Each is a weighted mean of those pixels, so there is no overshoot.
    """
    half_size = (max(weights.shape[-2:]) + 1) // 2
    pairs = zip(pixels.split(1), weights.split(1), strict=True)
    return torch.cat([push_pull(picture * own, own, half_size) for picture, own in pairs])


def solve_membrane(
    wanted: Floats,
    weights: Floats,
    edges: tuple[Indices, Indices],
    steps: Floats | None = None,
    stiffness: float = 0,
) -> Floats:
    """Values (n, C) for a graph's nodes, near those `wanted` as their `weights` (n,) say.

    By least squares, each edge's first node exceeds its second by its `steps` (edges, C), or by 0.
    With `stiffness` it is a spline under tension, whose slopes carry on for about so many edges.
    """
    numbers = np.arange(len(edges[0]))
    signs = np.repeat([1.0, -1.0], len(numbers))
    places = np.tile(numbers, 2), np.concatenate(edges)
    differences = sparse.csr_matrix((signs, places), (len(numbers), len(wanted)))
    laplacian = differences.T @ differences
    system = laplacian + sparse.diags(weights.astype(float) + 1e-10)
    if stiffness:
        system += stiffness**2 * (laplacian @ laplacian)
    targets = weights[:, None] * wanted.astype(float)
    if steps is not None:
        targets += differences.T @ steps
    values: Floats = splu(
        system.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    ).solve(targets)
    return values


def fill_nearest(pixels: Tensor, known: Tensor) -> Tensor:
    """Give each pixel (B, C, h, w) the value of the nearest one that is `known` (B, 1, h, w)."""
    filled = []
    for picture, (own,) in zip(pixels, known, strict=True):
        if own.any():
            unknown = ~own.cpu().numpy()
            nearest = ndimage.distance_transform_edt(unknown, None, False, return_indices=True)
            rows, columns = torch.from_numpy(nearest).to(picture.device)
            picture = picture[:, rows, columns]
        filled.append(picture)
    return torch.stack(filled)


def rim_of(hole: Tensor, known: Tensor, width: int = RIM_WIDTH) -> Tensor:
    """Booleans (1, 1, h, w) for the `known` pixels within `width` of a `hole`."""
    return (dilate(hole.float(), width) > 0) & known


def fill_depth(distances: Tensor, hole: Tensor, known: Tensor, rays: Tensor) -> Tensor:
    """Continue the `known` distances (1, 1, h, w) along `rays` (h, w, 3) smoothly across a hole.

    Where several surfaces meet its rim, each pixel goes to the nearest one, so that no point flies
    between a thing and what lies behind it.
    """
    rim = rim_of(hole, known)
    if not rim.any():
        return distances
    edges = _depth_edges(distances[rim])
    if not len(edges):
        return _fill_surface(distances, hole, known, rays)
    surfaces = torch.bucketize(distances.contiguous(), edges)
    owners = fill_nearest(surfaces, rim)
    filled = distances
    for number in range(len(edges) + 1):
        surface = _fill_surface(distances, hole, known & (surfaces == number), rays)
        filled = torch.where(owners == number, surface, filled)
    return filled


def _depth_edges(distances: Tensor) -> Tensor:
    """A value in each of the widest gaps among some distances (n,), in rising order."""
    ordered: Tensor = distances.unique()
    ratios = ordered[1:] / ordered[:-1].clamp(min=1e-9)
    widest = ratios.topk(min(MAX_SURFACES - 1, len(ratios)))
    gaps = widest.indices[widest.values > EDGE_RATIO].sort().values
    return ordered[gaps] * math.sqrt(EDGE_RATIO)


def _fill_surface(distances: Tensor, hole: Tensor, known: Tensor, rays: Tensor) -> Tensor:
    """Interpolate one surface, as its ratio to a plane or a dome if one of those fits it.

    Nothing comes out farther than the rim, or nearer than a plane through the rim can lie.
    """
    rim = rim_of(hole, known)
    nearest, farthest = float(distances[rim].min()), float(distances[rim].max())
    step = math.ceil(max(hole.shape) / FIT_SIZE)
    sampled = ..., slice(None, None, step), slice(None, None, step)
    band = rim_of(hole[sampled], known[sampled], FIT_BAND)
    shape = _fit_shape(rays[::step, ::step][band[0, 0]], distances[sampled][band])
    if shape is None:
        return fill_smoothly(distances, rim.to(distances)).clamp_(nearest, farthest)
    inverse_distances = ((rays * shape[:3]).sum(-1) + shape[3]).clamp_(min=1e-3 / farthest)
    ratios = fill_smoothly(distances * inverse_distances, rim.to(distances))
    axis = rays[len(rays) // 2, rays.shape[1] // 2]
    nearest_depth = float((distances[rim] * (rays[rim[0, 0]] * axis).sum(-1)).min())
    return (ratios / inverse_distances).clamp_(max(0, nearest_depth), farthest)


def _fit_shape(rays: Tensor, distances: Tensor) -> Tensor | None:
    """The (a, b), four numbers, with 1 / distance = a·ray + b for most of some rays (n, 3).

    A plane has b = 0, and a sphere around the camera a = 0. The fit is by iteratively reweighted
    least squares, and is None if it is little better than one distance for all.
    """
    lengths = distances.cpu().double()
    if len(lengths) < FIT_BAND**2 or not lengths.median() > 0:
        return None
    terms = F.pad(rays.cpu().double(), [0, 1], value=1) * lengths[:, None]
    weights = torch.ones_like(lengths)
    for _ in range(FIT_ROUNDS):
        system = terms * weights[:, None], weights[:, None]
        shape: Tensor = torch.linalg.lstsq(*system, driver="gelsd").solution[:, 0]
        residuals = (terms @ shape - 1).abs()
        weights = 1 / (residuals + residuals.median() + 1e-9)
    constant_residuals = (lengths / lengths.median() - 1).abs()
    fits = residuals.median() < MAX_FIT_RESIDUAL * constant_residuals.median()
    return shape.to(rays) if fits else None
