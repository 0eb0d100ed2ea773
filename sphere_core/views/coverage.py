"""Upright views that between them cover the sphere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch

from ..geometry import PartialEquirect, Perspective
from ..geometry.perspective import fov_of, half_extent_of
from ..runtime.progress import check_interrupt
from .coarse_mask import CoarseMask, cell_areas, grid_rays, normalised_radius

MAX_FOV = 100.0  # degrees, beyond which flat models bend straight lines
INNER_SHARE = 0.91  # of a view's width, which it is trusted with. The rest is context.
ODD_CAP_SHARE = 0.72  # of their inner part, that the polar views cover in every other variant
VARIANT_SHIFT = 0.382  # of the step between a ring's views: the golden section, which never repeats
VARIANT_POLE_YAW = 30  # degrees


def matching_fov(width: int, size: int) -> float:
    """The widest view of `size` pixels that holds all the detail of a panorama of `width`."""
    return min(MAX_FOV, fov_of(math.pi * size / width))


@dataclass(frozen=True)
class Coverage:
    """Square views of `size` pixels and `fov` degrees, whose `inner_share` leaves no gap.

    Each `variant` has its borders elsewhere, and the first faces the seam.
    """

    size: int
    fov: float
    inner_share: float = INNER_SHARE
    variant: int = 0

    def cameras(self, mask: CoarseMask | None = None) -> list[Perspective]:
        """Rings from the horizon outwards and then the poles, or only those that a mask needs."""
        half_inner = fov_of(self.inner_share * half_extent_of(self.fov)) / 2
        cap_radius = half_inner * (ODD_CAP_SHARE if self.variant % 2 else 1)
        max_latitude = 90 - cap_radius
        fewest = math.floor(max_latitude / half_inner) + 1
        choices = (self._rings(max_latitude, number) for number in (fewest, fewest + 1))
        rings = min(choices, key=len)
        rings.sort(key=lambda camera: abs(camera.pitch))
        cameras = [*rings, *self.poles()]
        return cameras if mask is None else self._needed_for(mask, cameras)

    def poles(self) -> list[Perspective]:
        """The views straight up and straight down."""
        return [self._camera(VARIANT_POLE_YAW * self.variant, pitch) for pitch in (90, -90)]

    def _camera(self, yaw: float, pitch: float) -> Perspective:
        return Perspective(self.size, self.size, self.fov, yaw=yaw, pitch=pitch)

    def _rings(self, max_latitude: float, number: int) -> list[Perspective]:
        """The fewest views for each of a `number` of equal bands of latitude."""
        band_height = 2 * max_latitude / number
        cameras = []
        for band in range(number):
            pitch = (band + 0.5) * band_height - max_latitude
            views = next(n for n in count(3) if n > 360 or self._holds(pitch, 360 / n, band_height))
            offset = VARIANT_SHIFT * self.variant + band / 2
            yaws = (180 + 360 * (k + offset) / views for k in range(views))
            cameras += [self._camera(yaw % 360, pitch) for yaw in yaws]
        return cameras

    def _holds(self, pitch: float, longitudes: float, latitudes: float) -> bool:
        """Whether so many degrees around a view's centre lie in its inner part."""
        patch = PartialEquirect(3, 3, longitudes, latitudes, pitch)
        edges = torch.linspace(-1, 1, 9)
        radius = normalised_radius(self._camera(0, pitch), patch.directions(edges, edges[:, None]))
        return bool(radius.max() <= self.inner_share)

    def _needed_for(self, mask: CoarseMask, cameras: Sequence[Perspective]) -> list[Perspective]:
        """Choose views until a mask is covered, each time the one that sees most outside it.

        So a painting grows outwards from what is known. Level views are preferred.
        """
        rays = grid_rays(mask.grid).flatten(0, 1)
        areas = cell_areas(rays).numpy()
        uncovered = mask.cells.flatten().numpy().copy()
        slack = 1 + 4 / (len(mask.cells) * math.sin(math.radians(self.fov)))  # about one cell
        touched, covered = {}, {}
        for camera in cameras:
            check_interrupt()
            radius = normalised_radius(camera, rays).numpy()
            touched[camera] = np.flatnonzero(radius < self.inner_share * slack)
            covered[camera] = np.flatnonzero(radius < self.inner_share / slack)

        def context(camera: Perspective) -> float:
            cells = touched[camera]
            return float(areas[cells] @ ~uncovered[cells]) * (1 - abs(camera.pitch) / 100)

        chosen: list[Perspective] = []
        while cameras := [camera for camera in cameras if uncovered[touched[camera]].any()]:
            check_interrupt()
            best = max(cameras, key=context)
            chosen.append(best)
            cameras.remove(best)
            uncovered[covered[best]] = False
        return chosen
