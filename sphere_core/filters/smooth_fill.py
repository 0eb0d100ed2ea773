"""Fill the unknown part of flat pictures with no texture: smoothly, by labels, or as a surface."""

import torch
from scipy import ndimage
from torch import Tensor

from .spatial import dilate, push_pull

RIM_WIDTH = 4  # pixels around a hole that a surface is fitted to
PLANE_ROUNDS = 4  # of reweighting, which set aside what stands on the plane
PLANE_GAIN = 0.5  # the most of a constant distance's median residual that a plane may leave


def fill_smoothly(pixels: Tensor, weights: Tensor) -> Tensor:
    """Smooth values (B, C, h, w) that continue the pixels whose `weights` are above 0.

    Each is a weighted mean of those pixels, so there is no overshoot.
    """
    half_size = (max(weights.shape[-2:]) + 1) // 2
    pairs = zip(pixels.split(1), weights.split(1), strict=True)
    return torch.cat([push_pull(picture * own, own, half_size) for picture, own in pairs])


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


def rim_of(hole: Tensor, known: Tensor) -> Tensor:
    """Booleans (1, 1, h, w) for the `known` pixels near a `hole`."""
    return (dilate(hole.float(), RIM_WIDTH) > 0) & known


def fill_surface(distances: Tensor, rim: Tensor, rays: Tensor) -> Tensor:
    """Continue the distances (1, 1, h, w) along `rays` (h, w, 3) smoothly from the pixels of a rim.

    If the rim lies on a plane, only its ratio to that is interpolated, so the plane comes back.
    Nothing comes out farther than the rim, or nearer than a plane through the rim can lie.
    """
    rim_rays, rim_distances = rays[rim[0, 0]], distances[rim]
    nearest, farthest = float(rim_distances.min()), float(rim_distances.max())
    weights = rim.to(distances)
    plane = _fit_plane(rim_rays, rim_distances)
    if plane is None:
        return fill_smoothly(distances, weights).clamp_(nearest, farthest)
    inverse_distances = (rays * plane).sum(-1).clamp_(min=1e-3 / farthest)
    ratios = fill_smoothly(distances * inverse_distances, weights)
    axis = rays[len(rays) // 2, rays.shape[1] // 2]
    nearest_depth = float((rim_distances * (rim_rays * axis).sum(-1)).min())
    return (ratios / inverse_distances).clamp_(max(0, nearest_depth), farthest)


def _fit_plane(rays: Tensor, distances: Tensor) -> Tensor | None:
    """The vector p (3,) for which most of the points x (n, 3) have p·x = 1, or None if none has.

    It is found by iteratively reweighted least squares.
    """
    lengths = distances.cpu().double()
    points = rays.cpu().double() * lengths[:, None]
    weights = torch.ones_like(lengths)
    for _ in range(PLANE_ROUNDS):
        system = points * weights[:, None], weights[:, None]
        plane: Tensor = torch.linalg.lstsq(*system, driver="gelsd").solution[:, 0]
        residuals = (points @ plane - 1).abs()
        weights = 1 / (residuals + residuals.median() + 1e-9)
    constant_residuals = (lengths / lengths.median() - 1).abs()
    is_planar = residuals.median() < PLANE_GAIN * constant_residuals.median()
    return plane.to(rays) if is_planar else None
