"""The pinhole camera."""

import math
from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor

from .projection import Chart, join


@dataclass(frozen=True)
class Perspective(Chart):
    """A camera with square pixels that sees `fov` degrees from its left edge to its right."""

    fov: float = 90.0
    broadcasts: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.fov < 180:
            raise ValueError(
                f"A perspective view can't span {self.fov:g}°. Use a fov between 0 and 180."
            )

    @property
    def extent(self) -> tuple[float, float]:
        """Half the width and height of the picture on the plane z = 1."""
        across = math.tan(math.radians(self.fov) / 2)
        return across, across * self.height / self.width

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        across, down = self.extent
        x, y = u * across, v * -down
        z = (x * x + (y * y + 1)).rsqrt_()
        return join(x * z, y * z, z)

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The weight falls linearly from the centre to each edge."""
        across, down = self.extent
        x, y, z = rays.unbind(-1)
        depth = z.clamp(min=1e-6)
        u, v = x / (depth * across), y / (depth * -down)
        return u, v, (1 - u.abs()).clamp(min=0) * (1 - v.abs()).clamp(min=0) * (z > 0)


def fov_of(half_extent: float) -> float:
    """The degrees across a view whose plane z = 1 reaches this far each way."""
    return 2 * math.degrees(math.atan(half_extent))


def half_extent_of(fov: float) -> float:
    """How far the plane z = 1 reaches each way in a view of so many degrees."""
    return math.tan(math.radians(fov) / 2)
