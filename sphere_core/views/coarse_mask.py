"""Masks on a coarse grid of the sphere, on which views are planned."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ..filters.spatial import dilate
from ..geometry import Equirect, Perspective, pixel_directions
from ..geometry.projection import angles_of

GRID_ROWS = 256  # the most that a mask is planned on
POLAR_PITCH = 88  # degrees, beyond which a mask counts as centred on the pole


class Bounds(NamedTuple):
    """The direction of a mask's centroid in degrees, and how far the mask lies from that.

    `half_extent` is that of the smallest upright square on the plane z = 1 of a camera aimed there.
    It is infinite if the mask reaches round the side. `radius` is in degrees.
    """

    yaw: float
    pitch: float
    half_extent: float
    radius: float


@dataclass(frozen=True, eq=False)
class CoarseMask:
    """The marked `cells` (h, 2h) of an equirectangular grid, as booleans on the CPU."""

    cells: Tensor

    @classmethod
    def of(cls, mask: Tensor, threshold: float = 0.0) -> "CoarseMask":
        """Mark each cell in which a mask (eyes, 1, H, W) is anywhere above `threshold`."""
        height = mask.shape[-2]
        rows = min(GRID_ROWS, height)
        # Pooling the rows by `amax` first is several times quicker than one adaptive pool.
        bands = (
            slice(row * height // rows, math.ceil((row + 1) * height / rows)) for row in range(rows)
        )
        pooled = torch.stack([mask[:, 0, band].amax((0, 1)) for band in bands])
        return cls(F.adaptive_max_pool1d(pooled, 2 * rows).cpu() > threshold)

    def __bool__(self) -> bool:
        return bool(self.cells.any())

    def __or__(self, other: "CoarseMask") -> "CoarseMask":
        return CoarseMask(self.cells | other.cells)

    def __and__(self, other: "CoarseMask") -> "CoarseMask":
        return CoarseMask(self.cells & other.cells)

    def __sub__(self, other: "CoarseMask") -> "CoarseMask":
        return CoarseMask(self.cells & ~other.cells)

    @property
    def grid(self) -> Equirect:
        """The projection of the cells."""
        return Equirect.at_width(2 * len(self.cells))

    def rays(self) -> Tensor:
        """The directions (n, 3) of the marked cells."""
        return grid_rays(self.grid)[self.cells]

    def area(self) -> float:
        """The solid angle that is marked, in cells of the horizon."""
        return float(cell_areas(self.rays()).sum())

    def grown(self) -> "CoarseMask":
        """This mask and the cells next to it, across the seam and the poles too."""
        return CoarseMask(dilate(self.cells[None, None].float(), 1, self.grid.pad)[0, 0] > 0)

    def enlarged(self, like: Tensor) -> Tensor:
        """Booleans (1, 1, H, W) for the pixels of a panorama that lie in a marked cell."""
        cells = self.cells[None, None].to(like.device, torch.uint8)
        return F.interpolate(cells, like.shape[-2:], mode="nearest-exact").bool()

    def parts(self) -> list["CoarseMask"]:
        """Each connected part, the largest first."""
        labels = connected_parts(self.cells.numpy())
        counts = np.bincount(labels.ravel())
        order = [label for label in np.argsort(-counts, kind="stable") if label and counts[label]]
        return [CoarseMask(torch.from_numpy(labels == label)) for label in order]

    @cached_property
    def bounds(self) -> Bounds:
        """Where the mask lies. It must mark something."""
        rays = self.rays()
        centroid = (rays * cell_areas(rays)[:, None]).sum(0)
        yaw, pitch = angles_of(*centroid.tolist())
        if abs(pitch) > POLAR_PITCH:
            yaw, pitch = 0.0, math.copysign(90, pitch)
        camera = Perspective(1, 1, 90, yaw=yaw, pitch=pitch)
        cell = math.pi / len(self.cells)
        half_extent = float(normalised_radius(camera, rays).max()) + cell
        farthest = camera.from_world(rays)[:, 2].min().clamp(-1, 1).acos()
        return Bounds(yaw, pitch, half_extent, math.degrees(farthest + cell / 2))


@lru_cache(maxsize=2)
def grid_rays(grid: Equirect) -> Tensor:
    """The directions (h, w, 3) of a grid's cells. They are shared, so never write into them."""
    return pixel_directions(grid)


def cell_areas(rays: Tensor) -> Tensor:
    """The solid angles (...) of equirectangular cells in directions (..., 3), 1 on the horizon."""
    return rays[..., 0].hypot(rays[..., 2])


def normalised_radius(camera: Perspective, rays: Tensor) -> Tensor:
    """How far out directions (..., 3) lie in a square view: 0 at its centre, and 1 on its edge."""
    x, y, z = camera.from_world(rays).unbind(-1)
    return torch.where(z > 0, x.abs().maximum(y.abs()) / z, math.inf) / camera.extent[0]


def connected_parts(marked: np.ndarray, wraps: bool = True) -> np.ndarray:
    """Number the connected parts of booleans (h, w) from 1. With `wraps`, they cross the seam."""
    labels: np.ndarray = ndimage.label(marked, np.ones((3, 3)))[0]
    if wraps:
        for row in np.flatnonzero(marked[:, 0] & marked[:, -1]):
            labels[labels == labels[row, -1]] = labels[row, 0]
    return labels
