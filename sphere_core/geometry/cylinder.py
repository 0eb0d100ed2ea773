"""The cylindrical projection, which a phone's sweep has."""

import math
from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor

from .equirect import pad_band
from .projection import Chart, join


@dataclass(frozen=True)
class Cylindrical(Chart):
    """`fov` degrees round an upright cylinder, with square pixels.

    The middle row lies `rise` radii above the horizon.
    """

    fov: float = 180.0
    rise: float = 0.0
    broadcasts: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.fov < 360.001:
            raise ValueError(f"A cylinder can't span {self.fov:g}°. Use a fov from 1 to 360.")

    @property
    def extent(self) -> tuple[float, float]:
        """Half the width and height of the picture, on a cylinder of radius 1."""
        across = math.radians(self.fov) / 2
        return across, across * self.height / self.width

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        across, down = self.extent
        longitude, y = u * across, self.rise - v * down
        ring = (1 + y * y).rsqrt()
        return join(ring * longitude.sin(), ring * y, ring * longitude.cos())

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        across, down = self.extent
        x, y, z = rays.movedim(-1, 0).contiguous()
        u, v = x.atan2(z) / across, (self.rise - y / x.hypot(z).clamp(min=1e-6)) / down
        return u, v, (u.abs().maximum(v.abs()) < 1 + 1e-6).to(u)

    def pad(self, image: Tensor, margin: int) -> Tensor:
        return pad_band(image, margin, self.fov)
