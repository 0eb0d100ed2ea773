"""The equi-angular cube of YouTube's 360° video, laid out as FFmpeg's `v360=eac` has it."""

import math
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from .projection import Aimed, Chart, Tile, join

BORDER = 2  # pixels round each row that repeat what lies beyond it


@dataclass(frozen=True)
class EquiangularRow(Chart):
    """Three faces side by side, each with even steps of angle both ways."""

    abuts: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if min(self.width, self.height) <= 4 * BORDER:
            raise ValueError("An equi-angular cube can't be that small. Use 96x64 or more.")

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        longitude = u * self._reach(self.width) * (3 * math.pi / 4)
        y = _depth(longitude) * (v * self._reach(self.height) * (-math.pi / 4)).tan()
        ring = (1 + y * y).rsqrt()
        return join(ring * longitude.sin(), ring * y, ring * longitude.cos())

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, y, z = rays.movedim(-1, 0).contiguous()
        u = torch.atan2(x, z) / (3 * math.pi / 4)
        v = torch.atan2(y, x.abs().maximum(z.abs())) / (-math.pi / 4)
        seen = u.abs().maximum(v.abs()) < 1 + 1e-5
        return u / self._reach(self.width), v / self._reach(self.height), seen.to(u)

    @staticmethod
    def _reach(pixels: int) -> float:
        return pixels / (pixels - 2 * BORDER)


@dataclass(frozen=True)
class EquiangularCube(Aimed):
    """Left, front and right above; down, back and up below, on their sides. It has any shape."""

    width: int
    height: int

    @property
    def tiles(self) -> tuple[Tile, ...]:
        top = self.height // 2
        upper = EquiangularRow(self.width, top)
        lower = EquiangularRow(self.width, self.height - top, yaw=180, roll=-90)
        return Tile(self.mount(upper), 0, 0), Tile(self.mount(lower), top, 0)


def _depth(longitude: Tensor) -> Tensor:
    """The cosine of the angle from the middle of the face that each longitude meets."""
    return (longitude - (longitude / (math.pi / 2)).round().clamp(-1, 1) * (math.pi / 2)).cos()
