"""How two eyes, and six faces, lie in the plain pictures that files and ComfyUI hold."""

from dataclasses import dataclass

import torch
from einops import rearrange
from torch import Tensor

from ..choices import BOTH_EYES


@dataclass(frozen=True)
class Packing:
    """`eyes` is one of `BOTH_EYES` for a pair. With `faces`, a cube is six square pictures."""

    eyes: str | None = None
    faces: bool = False

    @property
    def count(self) -> int:
        """The number of plain pictures in one frame."""
        return 6 if self.faces else 1

    def packed_size(self, width: int, height: int) -> tuple[int, int]:
        """The size of one plain picture, given that of an eye."""
        across, down = self._eye_grid
        return across * width // self.count, down * height

    def eye_size(self, width: int, height: int) -> tuple[int, int]:
        """Undo `packed_size`."""
        across, down = self._eye_grid
        return width // across * self.count, height // down

    @property
    def _eye_grid(self) -> tuple[int, int]:
        """How many eyes lie across a plain picture, and how many down."""
        if not self.eyes:
            return 1, 1
        return (2, 1) if BOTH_EYES[self.eyes] == -1 else (1, 2)

    def pack(self, planes: Tensor) -> Tensor:
        """Lay a frame's planes (eyes, C, H, W) out as plain pictures (count, C, h, w)."""
        eyes = planes.split(1)
        if self.faces:
            eyes = tuple(rearrange(eye, "1 c h (f w) -> f c h w", f=6) for eye in eyes)
        return torch.cat(eyes, BOTH_EYES[self.eyes]) if self.eyes else eyes[0]

    def unpack(self, pictures: Tensor) -> Tensor:
        """Undo `pack`. An odd row or column between two eyes is dropped."""
        eyes = [pictures]
        if self.eyes:
            axis = BOTH_EYES[self.eyes]
            half = pictures.shape[axis] // 2
            eyes = [pictures.narrow(axis, start, half) for start in (0, -half)]
        if self.faces:
            eyes = [rearrange(eye, "f c h w -> 1 c h (f w)") for eye in eyes]
        return torch.cat(eyes) if self.eyes else eyes[0]
