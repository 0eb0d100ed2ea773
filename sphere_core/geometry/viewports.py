"""Omni²'s six overlapping viewports."""

from dataclasses import dataclass

from .perspective import Perspective
from .projection import Tile

# (yaw, pitch) of each view, in the order in which the transformer reads them.
AIMS = {
    "up": (0, 90),
    "front": (0, 0),
    "right": (90, 0),
    "back": (180, 0),
    "left": (270, 0),
    "down": (0, -90),
}


@dataclass(frozen=True)
class Viewports:
    """Six square views of `size` pixels, stacked from top to bottom in the order of `AIMS`."""

    size: int = 256
    fov: float = 110.0

    def __post_init__(self) -> None:
        if not 90 < self.fov < 180:
            raise ValueError(
                f"Six views of {self.fov:g}° can't cover the sphere and overlap. "
                "Use a fov above 90 and below 180."
            )

    def __str__(self) -> str:
        return f"six {self.size} px views of {self.fov:g}°"

    @property
    def width(self) -> int:
        return self.size

    @property
    def height(self) -> int:
        return len(AIMS) * self.size

    @property
    def tiles(self) -> tuple[Tile, ...]:
        size = self.size
        return tuple(
            Tile(Perspective(size, size, self.fov, yaw=yaw, pitch=pitch), index * size, 0)
            for index, (yaw, pitch) in enumerate(AIMS.values())
        )
