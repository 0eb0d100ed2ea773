"""Aim cameras at the parts of the sphere that a mask marks."""

import math

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from .equirect import Equirect
from .perspective import Perspective
from .projection import angles_of, pixel_directions

COARSE = 256  # the rows at which a mask is planned for


def coarse(mask: Tensor) -> tuple[Tensor, Tensor]:
    """Where a mask (1, 1, H, W) marks anything, as (h, w), and those cells' directions."""
    height = min(COARSE, mask.shape[-2])
    marked = F.adaptive_max_pool2d(mask, (height, 2 * height))[0, 0].cpu() > 0
    return marked, pixel_directions(Equirect(2 * height, height))


def connected_parts(marked: np.ndarray, wraps: bool = True) -> np.ndarray:
    """A number from 1 for each connected part of (h, w), which may go round the seam."""
    labels: np.ndarray = ndimage.label(marked, np.ones((3, 3)))[0]
    for row in np.flatnonzero(marked[:, 0] & marked[:, -1]) if wraps else ():
        labels[labels == labels[row, -1]] = labels[row, 0]
    return labels


def parts_of(marked: Tensor) -> list[Tensor]:
    """Each connected part of a coarse mask (h, w), the largest first."""
    labels = connected_parts(marked.numpy())
    counts = np.bincount(labels.ravel())
    order = [label for label in np.argsort(-counts, kind="stable") if label and counts[label]]
    return [torch.from_numpy(labels == label) for label in order]


def frame(marked: Tensor, rays: Tensor) -> tuple[float, float, float]:
    """The yaw and pitch of the middle of a coarse mask, and its half-width on that view's plane.

    The half-width is infinite if the mask reaches round the side.
    """
    wanted = rays[marked]
    middle = (wanted * wanted[:, [0, 2]].norm(dim=1, keepdim=True)).sum(0)
    yaw, pitch = angles_of(*middle.tolist())
    if abs(pitch) > 88:
        yaw, pitch = 0.0, math.copysign(90, pitch)
    places = plane_coordinates(Perspective(1, 1, yaw=yaw, pitch=pitch), wanted)
    return yaw, pitch, float(places.max()) + math.pi / len(marked)


def plane_coordinates(camera: Perspective, rays: Tensor) -> Tensor:
    """The larger of |x| and |y| at which each of `rays` (..., 3) meets the plane z = 1."""
    x, y, z = camera.from_world(rays).unbind(-1)
    return torch.where(z > 0, x.abs().maximum(y.abs()) / z, math.inf)


def outwards(camera: Perspective, rays: Tensor) -> Tensor:
    """For a square view: 0 at its centre, 1 on its frame, and more beyond."""
    return plane_coordinates(camera, rays) / camera.extent[0]


def fov_of(half_width: float) -> float:
    """The degrees across a view whose plane reaches this far each way."""
    return 2 * math.degrees(math.atan(half_width))
