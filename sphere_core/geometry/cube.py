"""Cube maps: six 90° faces seen from inside, none mirrored, the side ones upright."""

from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor

from .perspective import Perspective
from .projection import Aimed, Tile

# (yaw, pitch) of each face. Up has the front face below it, and down has it above.
FACES = {
    "front": (0, 0),
    "right": (90, 0),
    "back": (180, 0),
    "left": (-90, 0),
    "up": (0, 90),
    "down": (0, -90),
}


@dataclass(frozen=True)
class CubeFace(Perspective):
    """A face, which meets its neighbours edge to edge."""

    abuts: ClassVar[bool] = True

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The slack keeps rounding from leaving a ray on an edge to neither face."""
        u, v, _ = super().project(rays)
        return u, v, ((u.abs().maximum(v.abs()) < 1 + 1e-5) & (rays[..., 2] > 0)).to(u)


@dataclass(frozen=True)
class CubeStrip(Aimed):
    """Faces of `size` pixels in a row: front, right, back, left, up, down."""

    size: int
    cells: ClassVar[tuple[tuple[int, int], ...]] = tuple((0, column) for column in range(6))

    @property
    def width(self) -> int:
        return self.size * (1 + max(column for _, column in self.cells))

    @property
    def height(self) -> int:
        return self.size * (1 + max(row for row, _ in self.cells))

    @property
    def tiles(self) -> tuple[Tile, ...]:
        size = self.size
        return tuple(
            Tile(self.mount(CubeFace(size, size, yaw=yaw, pitch=pitch)), row * size, column * size)
            for (yaw, pitch), (row, column) in zip(FACES.values(), self.cells, strict=True)
        )


@dataclass(frozen=True)
class CubeCross(CubeStrip):
    """Left, front, right and back in a row, with up above and down below the front."""

    cells: ClassVar[tuple[tuple[int, int], ...]] = ((1, 1), (1, 2), (1, 3), (1, 0), (0, 1), (2, 1))
