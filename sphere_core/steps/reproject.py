"""Convert between named kinds of picture, choosing whatever the user left open."""

import math
from dataclasses import dataclass, replace

import torch
from einops import rearrange
from torch import Tensor

from ..choices import BOTH_EYES, FILTERS, KINDS, advice_for_shape
from ..filters.spatial import dilate
from ..geometry import (
    CubeCross,
    CubeStrip,
    Cylindrical,
    DualFisheye,
    EquiangularCube,
    Equirect,
    Filter,
    Fisheye,
    PartialEquirect,
    Perspective,
    Projection,
    Stereographic,
    resample_masked,
)
from ..geometry.equirect import is_two_to_one
from ..geometry.projection import Aimed
from ..runtime.limits import MAX_PIXELS, PLACED_WIDTH, require_size
from ..runtime.memory import as_float, empty_mask
from .lenses import calibrate

Angles = tuple[float, float, float]  # yaw, pitch and roll
VIDEO_FRAME = 16 / 9  # a Ricoh Theta's: two circles with their tops outwards, above a black bar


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
    filter: Filter = "sharp"

    @property
    def levels_nothing(self) -> bool:
        """Whether `level` is asked for with no angle to undo."""
        return self.level and not (self.yaw or self.pitch or self.roll)

    def aims(self) -> tuple[Aimed, Aimed]:
        """How the source's and the result's own frames lie. A partial panorama's stays level."""
        source, target = (
            Aimed(yaw=yaw, pitch=0 if kind == "equirect-partial" else pitch, roll=roll)
            for kind, (yaw, pitch, roll) in zip(
                (self.source, self.target), self._angles(), strict=True
            )
        )
        return source, target

    def projections(self, width: int, height: int) -> tuple[Projection, Projection]:
        """The source's and the result's, for each eye of a stored picture of this size."""
        width //= 2 if self.eye.endswith(("left", "right")) else 1
        height //= 2 if self.eye.endswith(("top", "bottom")) else 1
        if on_side := self._is_video_frame(width, height):
            width, height = width // 4 * 4, width // 4 * 2
        if self._is_upright_cross(width, height):
            width, height = height, width
        if not _fits(self.source, width, height):
            misfit = _misfit(self.source, width, height, "The source")
            raise ValueError(f"{misfit} {advice_for_shape(width, height)}")
        first, second = KINDS[self.source], KINDS[self.target]
        source_fov = self.source_fov or (0 if second.fov else self.fov) or first.fov or 0
        fov = self.fov or second.fov or 0
        placing = second.whole and not first.whole
        density = width / _degrees(self.source, source_fov)
        size = self._size(min(density, PLACED_WIDTH / 360) if placing else density, fov)
        if self.source == self.target and first.shape and not (self.width or self.height):
            size = width, height
        source_aim, target_aim = self._angles()
        if on_side:
            turned = self.aims()[0].mount(Aimed(roll=90))
            source_aim = turned.yaw, turned.pitch, turned.roll
        source = projection(self.source, width, height, source_fov, *source_aim)
        target = projection(self.target, *size, fov, *target_aim)
        require_size(target.width, target.height, "The result", "Ask for a smaller size.")
        return source, target

    def __call__(self, image: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Convert (B, C, H, W) and its mask. The new mask is also 1 where there is no picture.

        Cube faces travel as six pictures of the batch: front, right, back, left, up, down. At the
        edge of a hole, the colour is that of the picture alone, not mixed with the hole's.
        """
        if axis := BOTH_EYES.get(self.eye):
            eyes = [replace(self, eye=eye)(image, mask) for eye in self.eye.split(" and ")]
            image, mask = (torch.cat(planes, axis) for planes in zip(*eyes, strict=True))
            return image, mask
        source, target = self.projections(image.shape[-1], image.shape[-2])
        holes = None if mask is None else self._join(mask)
        image = self._join(image)
        if isinstance(source, DualFisheye) and image.shape[1] == 3 and self.filter in FILTERS[:2]:
            image, source = calibrate(as_float(image), source)
        if source == target and not isinstance(target, CubeCross | Fisheye | DualFisheye):
            # Only the file format or the eye changes, so no pixel may.
            holes = empty_mask(image) if holes is None else holes
        elif holes is None or not holes.any():
            image, holes = resample_masked(image, None, source, target, self.filter)
        else:
            image, holes = self._around_holes(as_float(image), holes, source, target)
        return self._part(image), self._part(holes)

    def first_eye(self, image: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """The first picture of a batch and its mask, and of a stereo pair only one eye."""
        one = replace(self, eye=self.eye.partition(" ")[0])
        return one._join(image[:1]), None if mask is None else one._join(mask[:1])

    def _around_holes(
        self, image: Tensor, holes: Tensor, source: Projection, target: Projection
    ) -> tuple[Tensor, Tensor]:
        """A sharp filter would ring against a hole, so the smooth one draws what is beside it."""
        edge: Filter = "smooth" if self.filter == "sharp" else self.filter
        plain, _ = resample_masked(image, None, source, target, self.filter)
        near = dilate(holes, 2) if self.filter == "sharp" else holes
        planes = torch.cat([image * (1 - holes), near], 1)
        planes, holes = resample_masked(planes, holes, source, target, edge)
        inner = ((planes[:, -1:] > 0) | (holes > 0)) & (holes < 0.99)
        alone = (planes[:, :-1] / (1 - holes)).clamp_(max=image.amax())
        return torch.where(inner, alone, plain), holes

    def _angles(self) -> tuple[Angles, Angles]:
        """The source's and the result's."""
        aim, ahead = (self.yaw, self.pitch, self.roll), (0.0, 0.0, 0.0)
        placing = KINDS[self.target].whole and not KINDS[self.source].whole
        return (aim, ahead) if placing or self.level else (ahead, aim)

    def _is_video_frame(self, width: int, height: int) -> bool:
        return self.source == "dual-fisheye" and abs(width / max(height, 1) - VIDEO_FRAME) < 0.01

    def _is_upright_cross(self, width: int, height: int) -> bool:
        return self.source == "cube-cross" and 4 * width == 3 * height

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
        """The chosen eye, with its parts laid out as the source's projection has them."""
        if self.eye != "mono":
            axis = -2 if self.eye in ("top", "bottom") else -1
            half = planes.shape[axis] // 2
            planes = planes.narrow(axis, 0 if self.eye in ("top", "left") else -half, half)
        height, width = planes.shape[-2:]
        if self._is_video_frame(width, height):
            circles, bar = (
                planes[..., : width // 4 * 2, : width // 4 * 4],
                planes[..., width // 2 :, :],
            )
            if planes.shape[1] > 1 and as_float(bar).median() > 0.1:
                raise ValueError(
                    f"This {width}x{height} picture has no black bar below its circles. Crop it to "
                    "the two circles, at 2:1. If they lie on their sides, level it with roll 90."
                )
            return circles
        if self._is_upright_cross(width, height):  # the back face hangs below, upside down
            cross, side = (
                torch.nn.functional.pad(planes[..., :width, :], [0, width // 3]),
                width // 3,
            )
            cross[..., side : 2 * side, width:] = planes[..., width:, side : 2 * side].flip(-2, -1)
            return cross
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
        case "cylindrical":
            return Cylindrical(width, height, fov, yaw=yaw, pitch=pitch, roll=roll)
        case "perspective":
            return Perspective(width, height, fov, yaw=yaw, pitch=pitch, roll=roll)
        case "fisheye":
            return Fisheye(width, height, fov, yaw=yaw, pitch=pitch, roll=roll)
        case "dual-fisheye":
            return DualFisheye(height, fov, yaw=yaw, pitch=pitch, roll=roll)
        case "little-planet":
            return Stereographic(width, height, fov, yaw=yaw, pitch=pitch - 90, roll=roll)
        case "equi-angular-cube":
            return EquiangularCube(width, height, yaw=yaw, pitch=pitch, roll=roll)
        case "cube-cross":
            return CubeCross(height // 3, yaw=yaw, pitch=pitch, roll=roll)
        case _:
            return CubeStrip(height, yaw=yaw, pitch=pitch, roll=roll)


def _degrees(name: str, fov: float) -> float:
    kind = KINDS[name]
    return kind.degrees * (fov / kind.fov if kind.fov else 1)


def _fits(name: str, width: int, height: int) -> bool:
    across, down = KINDS[name].shape or (width, height)
    fits = is_two_to_one(width, height) if name == "equirect" else width * down == height * across
    return min(width, height) > 0 and (fits or name == "equi-angular-cube")


def _misfit(name: str, width: int, height: int, role: str) -> str:
    across, down = KINDS[name].shape or (1, 1)
    return f"{role} is {width}x{height}, but {name} is exactly {across}:{down}."
