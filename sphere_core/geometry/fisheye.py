"""Lenses that see half the sphere or more."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from .interpolation import sample_flat
from .projection import Aimed, Chart, Tile, centres, join

RIM = 2  # pixels inside an image circle that lookups would mix with the black around it


@dataclass(frozen=True)
class Fisheye(Chart):
    """An equidistant fisheye, whose image circle spans the picture's width and `fov` degrees."""

    fov: float = 180.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.fov <= 360:
            raise ValueError(f"A fisheye can't span {self.fov:g}°. Use a fov from 1 to 360.")

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        half = math.radians(self.fov) / 2
        x, y = u * half, v * (-half * self.height / self.width)
        angle = torch.hypot(x, y)
        shrink = torch.sinc(angle / math.pi)
        return join(x * shrink, y * shrink, angle.cos())

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, y, z = rays.movedim(-1, 0).contiguous()
        radius = torch.atan2(torch.hypot(x, y), z) / (math.radians(self.fov) / 2)
        bearing = torch.atan2(y, x)
        u, v = radius * bearing.cos(), radius * bearing.sin() * (-self.width / self.height)
        return u, v, (self._reach() - radius).clamp(min=0) * (v.abs() <= 1)

    def contains(self, u: Tensor, v: Tensor) -> Tensor:
        return self._radius(u, v) <= 1

    def pad(self, image: Tensor, margin: int) -> Tensor:
        """Around the circle lies no picture, so its edge is drawn outwards."""
        height, width = image.shape[-2:]
        u, v = centres(width, image), centres(height, image)[:, None]
        radius = self._radius(u, v)
        to_rim = (1 - 2 / width) / radius.clamp(min=0.5)
        edge = sample_flat(image, u * to_rim, v * to_rim, "nearest")
        return super().pad(torch.where(radius > 1, edge, image), margin)

    def _radius(self, u: Tensor, v: Tensor) -> Tensor:
        return torch.hypot(u, v * (self.height / self.width))

    def _reach(self) -> float:
        """The share of the circle's radius that counts as seen."""
        return 1 - 2 * RIM / self.width


@dataclass(frozen=True)
class Lens(Fisheye):
    """One of two fisheyes back to back. It is read to its very rim, where the other may end."""

    def _reach(self) -> float:
        return 1 + 1e-5


@dataclass(frozen=True)
class DualFisheye(Aimed):
    """The front lens on the left and the back lens on the right, each `size` pixels across."""

    size: int
    fov: float = 190.0

    def __post_init__(self) -> None:
        if not 180 <= self.fov <= 360:
            raise ValueError(
                f"Two lenses of {self.fov:g}° don't make a sphere. Use a fov from 180 to 360."
            )

    @property
    def width(self) -> int:
        return 2 * self.size

    @property
    def height(self) -> int:
        return self.size

    @property
    def tiles(self) -> tuple[Tile, ...]:
        lenses = (Lens(self.size, self.size, self.fov, yaw=yaw) for yaw in (0, 180))
        return tuple(Tile(self.mount(lens), 0, k * self.size) for k, lens in enumerate(lenses))


@dataclass(frozen=True)
class Stereographic(Chart):
    """The lens that keeps shapes true at any `fov`. Aimed straight down, it is a little planet."""

    fov: float = 270.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.fov < 360:
            raise ValueError(f"A little planet can't span {self.fov:g}°. Use a fov below 360.")

    @property
    def extent(self) -> tuple[float, float]:
        """Half the width and height of the picture on the plane z = 0, seen from z = -1."""
        across = math.tan(math.radians(self.fov) / 4)
        return across, across * self.height / self.width

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        across, down = self.extent
        x, y = u * across, v * -down
        scale = 2 / (1 + x * x + y * y)
        return join(x * scale, y * scale, scale - 1)

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        across, down = self.extent
        x, y, z = rays.unbind(-1)
        depth = (1 + z).clamp(min=1e-6)
        u, v = x / (depth * across), y / (depth * -down)
        return u, v, ((u.abs().maximum(v.abs()) <= 1) & (depth > 1e-6)).to(u)
