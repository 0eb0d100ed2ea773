"""The projections that a frame may have, by the names of `KINDS`."""

import math
from dataclasses import replace

from ..choices import KINDS
from ..geometry import (
    Chart,
    CubeCross,
    CubeStrip,
    Cylindrical,
    DualFisheye,
    EquiangularCube,
    Equirect,
    Fisheye,
    PartialEquirect,
    Perspective,
    Stereographic,
)
from ..geometry.equirect import is_two_to_one
from ..geometry.projection import Aimed

FrameProjection = Chart | CubeStrip | DualFisheye | EquiangularCube
STRETCH = 0.01  # how far scaling to whole pixels may change a picture's shape
NAMES: dict[type, str] = {  # a subclass stands before its base
    Equirect: "equirect",
    PartialEquirect: "equirect-partial",
    Cylindrical: "cylindrical",
    Perspective: "perspective",
    Fisheye: "fisheye",
    DualFisheye: "dual-fisheye",
    Stereographic: "little-planet",
    CubeCross: "cube-cross",
    CubeStrip: "cube-strip",
    EquiangularCube: "equi-angular-cube",
}


def kind_of(projection: FrameProjection) -> str:
    """The name of a projection's kind."""
    return next(name for base, name in NAMES.items() if isinstance(projection, base))


def is_whole(projection: FrameProjection | None) -> bool:
    """Whether a projection shows the whole sphere."""
    return projection is not None and KINDS[kind_of(projection)].whole


def make_projection(
    kind: str, width: int, height: int, fov: float = 0, latitude: float = 0
) -> FrameProjection:
    """One of `KINDS` in its own axes. A `fov` of 0 is the usual one; a little planet looks down.

    `latitude` is that of the middle of a partial panorama.
    """
    fov = fov or KINDS[kind].fov or 0
    match kind:
        case "equirect":
            return Equirect(width, height)
        case "equirect-180":
            return PartialEquirect(width, height, 180, 180)
        case "equirect-partial":
            return PartialEquirect(width, height, fov, fov * height / width, latitude)
        case "cylindrical":
            return Cylindrical(width, height, fov)
        case "perspective":
            return Perspective(width, height, fov)
        case "fisheye":
            return Fisheye(width, height, fov)
        case "dual-fisheye":
            return DualFisheye(height, fov)
        case "little-planet":
            return Stereographic(width, height, fov, pitch=-90)
        case "equi-angular-cube":
            return EquiangularCube(width, height)
        case "cube-cross":
            return CubeCross(height // 3)
        case _:
            return CubeStrip(height)


def aim_of(kind: str, yaw: float, pitch: float, roll: float) -> Aimed:
    """How the axes of one of `KINDS` lie when the user gives these angles."""
    if kind == "equirect-partial":  # it stays level, and its pitch is its latitude
        return Aimed(yaw=yaw, roll=roll)
    if kind == "little-planet" and roll:  # it rolls about the direction in which it looks
        return Aimed(yaw=yaw, pitch=pitch - 90, roll=roll).mount(Aimed(pitch=90))
    return Aimed(yaw=yaw, pitch=pitch, roll=roll)


def aimed(projection: FrameProjection, aim: Aimed) -> FrameProjection:
    """A projection whose own axes lie along `aim`."""
    if projection.yaw or projection.pitch or projection.roll:
        return aim.mount(projection)
    return replace(projection, yaw=aim.yaw, pitch=aim.pitch, roll=aim.roll)


def has_shape(kind: str, width: int, height: int) -> bool:
    """Whether a picture of this size can be of one of `KINDS`."""
    shape = KINDS[kind].shape
    if min(width, height) < 1:
        return False
    if kind == "equirect":
        return is_two_to_one(width, height)
    if shape is None or kind == "equi-angular-cube":
        return True
    return width * shape[1] == height * shape[0]


def unstretched(kind: str, width: int, height: int) -> tuple[int, int]:
    """A size as it is, or for a video's oblong pixels the least with square ones and even sides."""
    if has_shape(kind, width, height):
        return width, height
    across, down = KINDS[kind].shape or (1, 1)
    unit = 2 * math.ceil(max(width / across, height / down) / 2)
    return across * unit, down * unit


def shape_fault(kind: str, width: int, height: int, name: str) -> str:
    """The sentence that says why a picture is not of one of `KINDS`."""
    across, down = KINDS[kind].shape or (1, 1)
    return f"{name} is {width}x{height}, but {kind} is exactly {across}:{down}."


def resized(projection: FrameProjection, width: int, height: int) -> FrameProjection | None:
    """The projection of the same picture at another size, or None if that has another shape."""
    if isinstance(projection, Equirect):
        return Equirect(width, height) if is_two_to_one(width, height) else None
    stretch = width * projection.height / (height * projection.width)
    if abs(stretch - 1) > STRETCH + 1 / height:
        return None
    if isinstance(projection, Chart | EquiangularCube):
        return replace(projection, width=width, height=height)
    scaled = replace(projection, size=projection.size * height // projection.height)
    return scaled if (scaled.width, scaled.height) == (width, height) else None
