"""Aim a camera at each part of a mask."""

import math
from dataclasses import dataclass, replace
from itertools import product

from ..geometry import Perspective
from ..geometry.perspective import fov_of, half_extent_of
from ..geometry.projection import angles_of
from .coarse_mask import CoarseMask

DETAIL_SLACK = 1.15  # how much wider than the narrowest view one may be, and count as sharp


@dataclass(frozen=True)
class Framing:
    """How the parts of a mask get square views of `size` pixels. Angles are in degrees.

    A part takes `share` of its view's width, as far as `min_fov` and `max_fov` allow. It keeps the
    narrowest view while it takes no more than `tightest_share` of that. Parts share one view while
    together they span less than `group_fov`.
    """

    size: int
    share: float
    min_fov: float
    max_fov: float
    tightest_share: float = 0.0
    group_fov: float = 0.0

    def group(self, parts: list[CoarseMask]) -> list[CoarseMask]:
        """Join each part to the first group with which it can share a view."""
        if not self.group_fov:
            return parts
        groups: list[CoarseMask] = []
        for part in parts:
            for index, group in enumerate(groups):
                if self.can_share_view(group | part):
                    groups[index] = group | part
                    break
            else:
                groups.append(part)
        return groups

    def can_share_view(self, parts: CoarseMask) -> bool:
        """Whether all that a mask marks lies within `group_fov`."""
        return fov_of(parts.bounds.half_extent) <= self.group_fov

    def perspective(self, part: CoarseMask) -> Perspective:
        """The upright view around a part that keeps straight lines straight."""
        yaw, pitch, half_extent, _ = part.bounds
        fov = self.min_fov
        if half_extent > self.tightest_share * half_extent_of(self.min_fov):
            fov = min(max(fov_of(half_extent / self.share), self.min_fov), self.max_fov)
        return Perspective(self.size, self.size, fov, yaw=yaw, pitch=pitch)

    def detail_cameras(self, part: CoarseMask) -> list[Perspective]:
        """A grid of views of about `min_fov` that covers a part, on the plane of its own view."""
        camera, narrowest = self.perspective(part), half_extent_of(self.min_fov)
        if camera.extent[0] <= DETAIL_SLACK * narrowest:
            return [camera]
        half_extent, share = part.bounds.half_extent, max(self.share, self.tightest_share)
        count = math.ceil(half_extent / (share * DETAIL_SLACK * narrowest))
        fov = fov_of(max(narrowest, half_extent / count / share))
        centres = [half_extent * ((2 * k + 1) / count - 1) for k in range(count)]
        aims = (angles_of(x, y, 1) for x, y in product(centres, centres))
        return [camera.mount(replace(camera, fov=fov, yaw=yaw, pitch=pitch)) for yaw, pitch in aims]
