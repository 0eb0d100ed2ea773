"""Cube maps: six 90° faces seen from inside, none mirrored, the side ones upright."""

from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor

from .perspective import Perspective
from .projection import Aimed, Tile, camera_axes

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

    def __str__(self) -> str:
        return f"six faces of {self.size}x{self.size}"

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

    def faces_of(self, directions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(u, v) of world directions on the face that each one meets, and that face's number."""
        x, y, z = self.from_world(directions).unbind(-1)
        across, up, ahead = x.abs(), y.abs(), z.abs()
        level = across.maximum(ahead)
        upright, sideways, depth = (
            (level - up).sign_().clamp_(min=0),
            (across - ahead).sign_().clamp_(min=0),
            level.maximum(up),
        )
        x_sign, y_sign, z_sign = x.sign(), y.sign(), z.sign()
        u = x.lerp((x * z_sign).lerp_(z * -x_sign, sideways), upright)
        v = (z * y_sign).lerp_(-y, upright)
        face = (4.5 - y_sign / 2).lerp_((1 - z_sign).lerp_(2 - x_sign, sideways), upright)
        return u.div_(depth), v.div_(depth), face.int()

    def face_directions(self, u: Tensor, v: Tensor, face: Tensor) -> Tensor:
        """Directions (..., 3), not of unit length, of places on faces or past their edges."""
        right, up, ahead = u.new_tensor([camera_axes(*aim, 0) for aim in FACES.values()])[
            face
        ].unbind(-2)
        return self.to_world(right * u[..., None] - up * v[..., None] + ahead)


@dataclass(frozen=True)
class CubeCross(CubeStrip):
    """Left, front, right and back in a row, with up above and down below the front."""

    cells: ClassVar[tuple[tuple[int, int], ...]] = ((1, 1), (1, 2), (1, 3), (1, 0), (0, 1), (2, 1))
