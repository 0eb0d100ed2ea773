"""Convert between named kinds of picture, choosing whatever the user left open."""

import math
from dataclasses import dataclass

import torch
from einops import rearrange
from torch import Tensor

from .geometry import (
    CubeCross,
    CubeStrip,
    DualFisheye,
    Equirect,
    Filter,
    Fisheye,
    PartialEquirect,
    Perspective,
    Projection,
    Stereographic,
    resample_masked,
)
from .kinds import KINDS
from .limits import MAX_PIXELS, require_size

PLACED_WIDTH = 8192  # the most that a photo is given unasked, when it goes onto a sphere
LIKELY = {  # by width over height
    2: "It has the shape of equirect or dual-fisheye.",
    6: "It has the shape of cube-strip.",
    4 / 3: "If it is an unfolded cube, choose cube-cross. If it is a photo, choose perspective.",
    4: "If it is a stereo pair, choose the eye: left or right.",
    1: "If it is a stereo pair, choose the eye: top or bottom. "
    "Else choose equirect-180, fisheye or cube-faces.",
}


@dataclass(frozen=True)
class Conversion:
    """From one of `KINDS` to another. A size or fov of 0 is chosen to suit.

    The angles aim the result. But when a part of the sphere goes onto a whole one, or with
    `level`, they say how the source was aimed. `fov` is the result's, or else the source's.
    """

    source: str = "equirect"
    target: str = "equirect"
    width: int = 0
    height: int = 0
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    fov: float = 0.0
    source_fov: float = 0.0
    level: bool = False
    eye: str = "mono"
    filter: Filter = "smooth"

    def projections(self, width: int, height: int) -> tuple[Projection, Projection]:
        """The source's and the result's, for a stored picture of this size."""
        width //= 2 if self.eye in ("left", "right") else 1
        height //= 2 if self.eye in ("top", "bottom") else 1
        if not _fits(self.source, width, height):
            hint = LIKELY.get(width / max(height, 1), "Choose the kind of picture that it is.")
            raise ValueError(f"{_misfit(self.source, width, height, 'The source')} {hint}")
        first, second = KINDS[self.source], KINDS[self.target]
        source_fov = self.source_fov or (0 if second.fov else self.fov) or first.fov or 0
        fov = self.fov or second.fov or 0
        placing = second.whole and not first.whole
        density = width / _degrees(self.source, source_fov)
        size = self._size(min(density, PLACED_WIDTH / 360) if placing else density, fov)
        if self.source == self.target and first.shape and not (self.width or self.height):
            size = width, height
        aim, ahead = (self.yaw, self.pitch, self.roll), (0.0, 0.0, 0.0)
        source_aim, target_aim = (aim, ahead) if placing or self.level else (ahead, aim)
        source = projection(self.source, width, height, source_fov, *source_aim)
        target = projection(self.target, *size, fov, *target_aim)
        require_size(target.width, target.height, "The result", "Ask for a smaller size.")
        return source, target

    def __call__(self, image: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Convert (B, C, H, W) and its mask. The new mask is also 1 where there is no picture.

        Cube faces travel as six pictures of the batch: front, right, back, left, up, down.
        """
        source, target = self.projections(image.shape[-1], image.shape[-2])
        holes = None if mask is None else self._join(mask)
        image = self._join(image)
        if source != target or isinstance(target, CubeCross | Fisheye | DualFisheye):
            image, holes = resample_masked(image, holes, source, target, self.filter)
        elif holes is None:  # only the file format or the eye changes, so no pixel may
            holes = torch.zeros_like(image[:, :1])
        return self._part(image), self._part(holes)

    def _size(self, density: float, fov: float) -> tuple[int, int]:
        """The result's, at about `density` pixels a degree unless a size was asked for."""
        across, down = KINDS[self.target].shape or (1, 1)
        if self.target == "equirect-partial":  # no taller than the room up to the nearer pole
            across = math.ceil(fov / max(1, 180 - 2 * abs(self.pitch)))
        if self.width and self.height:
            size = self.width, self.height
        elif self.width or self.height:
            size = (
                self.width or self.height * across // down,
                self.height or self.width * down // across,
            )
        else:
            faces = 6 if self.target == "cube-faces" else 1
            largest = math.isqrt(MAX_PIXELS // (across * down * faces))
            unit = max(1, min(largest, round(density * _degrees(self.target, fov) / across)))
            size = across * unit, down * unit
        if not _fits(self.target, *size):
            raise ValueError(f"{_misfit(self.target, *size, 'The result')} Change its size.")
        return size

    def _join(self, planes: Tensor) -> Tensor:
        """The chosen eye, and six faces as a strip."""
        if self.eye != "mono":
            axis = -2 if self.eye in ("top", "bottom") else -1
            half = planes.shape[axis] // 2
            planes = planes.narrow(axis, 0 if self.eye in ("top", "left") else -half, half)
        if self.source != "cube-faces":
            return planes
        if len(planes) % 6:
            raise ValueError(
                f"A cube has six faces, but this batch has {len(planes)}. "
                "Give front, right, back, left, up and down, in that order."
            )
        return rearrange(planes, "(b f) c h w -> b c h (f w)", f=6)

    def _part(self, planes: Tensor) -> Tensor:
        if self.target != "cube-faces":
            return planes
        return rearrange(planes, "b c h (f w) -> (b f) c h w", f=6)


def projection(
    kind: str, width: int, height: int, fov: float, yaw: float, pitch: float, roll: float
) -> Projection:
    """One of `KINDS`. A little planet looks down at pitch 0; a partial panorama stays level."""
    match kind:
        case "equirect":
            return Equirect(width, height, yaw=yaw, pitch=pitch, roll=roll)
        case "equirect-180":
            return PartialEquirect(width, height, 180, 180, yaw=yaw, pitch=pitch, roll=roll)
        case "equirect-partial":
            tall = fov * height / width
            return PartialEquirect(width, height, fov, tall, pitch, yaw=yaw, roll=roll)
        case "perspective":
            return Perspective(width, height, fov, yaw=yaw, pitch=pitch, roll=roll)
        case "fisheye":
            return Fisheye(width, height, fov, yaw=yaw, pitch=pitch, roll=roll)
        case "dual-fisheye":
            return DualFisheye(height, fov, yaw=yaw, pitch=pitch, roll=roll)
        case "little-planet":
            return Stereographic(width, height, fov, yaw=yaw, pitch=pitch - 90, roll=roll)
        case "cube-cross":
            return CubeCross(height // 3, yaw=yaw, pitch=pitch, roll=roll)
        case _:
            return CubeStrip(height, yaw=yaw, pitch=pitch, roll=roll)


def _degrees(name: str, fov: float) -> float:
    kind = KINDS[name]
    return kind.degrees * (fov / kind.fov if kind.fov else 1)


def _fits(name: str, width: int, height: int) -> bool:
    across, down = KINDS[name].shape or (width, height)
    rounding = 1 if name == "equirect" else 0  # of an odd width
    return min(width, height) > 0 and abs(width * down - height * across) <= rounding


def _misfit(name: str, width: int, height: int, role: str) -> str:
    across, down = KINDS[name].shape or (1, 1)
    return f"{role} is {width}x{height}, but {name} is exactly {across}:{down}."
