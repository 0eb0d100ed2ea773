"""What a room is made of. Lengths are metres, angles are radians, and the floor is at y = 0."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from .materials import Colour, Material

Vector = tuple[float, float, float]
Span = tuple[float, float]
Point = tuple[float, float]  # x and z on the floor

VIEWS = ("garden", "city", "sea")
GLASS = "glass"  # the label of a pane, which shows the distant view
LABELS = (
    *("wall", "floor", "ceiling", "window", GLASS, "door", "curtain", "picture", "rug", "lamp"),
    *("sofa", "chair", "bed", "table", "cabinet", "wardrobe", "shelf", "plant", "television"),
)


class Part(NamedTuple):
    """A box whose edges are rounded by a radius along each axis: the renderer's one primitive.

    Radii as large as the box make an ellipsoid, or a cylinder if one of them is 0. A cylinder's
    top is narrower than its bottom by the share `taper`, or its bottom if that is negative. The
    box is tipped forward by `pitch`, and then turned by `yaw`.
    """

    centre: Vector
    half: Vector
    material: Material
    radii: Vector = (0.0, 0.0, 0.0)
    taper: float = 0.0
    yaw: float = 0.0
    pitch: float = 0.0
    casts_shadow: bool = True
    label: str = "wall"


def box(x: Span, y: Span, z: Span, material: Material, radius: float = 0.0) -> Part:
    """The box between three pairs of bounds, which may come in either order."""
    centre = (x[0] + x[1]) / 2, (y[0] + y[1]) / 2, (z[0] + z[1]) / 2
    half = abs(x[1] - x[0]) / 2, abs(y[1] - y[0]) / 2, abs(z[1] - z[0]) / 2
    radii = min(radius, half[0]), min(radius, half[1]), min(radius, half[2])
    return Part(centre, half, material, radii)


def cylinder(at: Point, y: Span, radius: float, material: Material, taper: float = 0.0) -> Part:
    """An upright cylinder, or the frustum of a cone."""
    centre, half = (at[0], (y[0] + y[1]) / 2, at[1]), (radius, (y[1] - y[0]) / 2, radius)
    return Part(centre, half, material, (radius, 0.0, radius), taper)


def ellipsoid(centre: Vector, half: Vector, material: Material) -> Part:
    """The ellipsoid with these semi-axes."""
    return Part(centre, half, material, half)


def around(middle: float, length: float) -> Span:
    """The span of that `length` about a middle."""
    return middle - length / 2, middle + length / 2


class Pose(NamedTuple):
    """A frame on the floor. Its z axis is turned from the world's by `yaw`, towards +x."""

    x: float
    z: float
    yaw: float

    def point(self, local: Vector) -> Vector:
        """A point of this frame, in the world's."""
        x, y, z = local
        sin, cos = math.sin(self.yaw), math.cos(self.yaw)
        return self.x + x * cos + z * sin, y, self.z - x * sin + z * cos

    def moved(self, right: float, forward: float = 0.0, turn: float = 0.0) -> "Pose":
        """A frame that is given in this one."""
        x, _, z = self.point((right, 0.0, forward))
        return Pose(x, z, self.yaw + turn)

    def place(self, part: Part, label: str) -> Part:
        """A part of this frame, in the world's."""
        return part._replace(centre=self.point(part.centre), yaw=self.yaw + part.yaw, label=label)


class Block(NamedTuple):
    """Space that is taken: `width` about a pose, `depth` in front of it, and a span of heights."""

    pose: Pose
    width: float
    depth: float
    heights: Span

    def corners(self) -> list[Point]:
        """Its four corners on the floor, in order."""
        half = self.width / 2
        local = (-half, 0.0), (half, 0.0), (half, self.depth), (-half, self.depth)
        return [self.pose.point((x, 0.0, z))[::2] for x, z in local]

    def centre(self) -> Point:
        """The middle of its footprint."""
        return self.pose.point((0.0, 0.0, self.depth / 2))[::2]

    def volume(self) -> float:
        """Its size in cubic metres."""
        return self.width * self.depth * (self.heights[1] - self.heights[0])

    def overlaps(self, other: "Block") -> bool:
        """Whether the two share any space, by the separating axis theorem."""
        if self.heights[0] >= other.heights[1] or other.heights[0] >= self.heights[1]:
            return False
        (x, z), (other_x, other_z) = self.centre(), other.centre()
        for yaw in (self.pose.yaw, other.pose.yaw):
            for angle in (yaw, yaw + math.pi / 2):
                apart = (other_x - x) * math.sin(angle) + (other_z - z) * math.cos(angle)
                if abs(apart) >= self._half_extent(angle) + other._half_extent(angle):
                    return False
        return True

    def _half_extent(self, angle: float) -> float:
        turn = angle - self.pose.yaw
        return (self.width * abs(math.sin(turn)) + self.depth * abs(math.cos(turn))) / 2


class Light(NamedTuple):
    """A disc that faces along a unit `axis`. A shorter axis blends it with a sphere.

    `intensity` is linear RGB: what white paint gives back when it faces the light from 1 m. It
    fades to nothing at `reach`, so that taking a lamp away leaves the rest of its room as it was.
    """

    position: Vector
    radius: float
    intensity: Colour
    axis: Vector = (0.0, 0.0, 0.0)
    reach: float = math.inf


class Window(NamedTuple):
    """An opening that is centred on `pose`, which faces into the room from the wall's surface."""

    pose: Pose
    width: float
    sill: float
    head: float
    panes: int


@dataclass(frozen=True)
class Piece:
    """Something that can be taken out of a room. `colour` is the word for it, if it has one."""

    noun: str
    label: str
    colour: str
    space: Block
    parts: tuple[Part, ...]
    lights: tuple[Light, ...] = ()


@dataclass(frozen=True)
class Room:
    """A room whose camera stands over the origin, at `eye_height`.

    The `outline` runs from +x towards +z. `shell` is its walls, floor, ceiling and fittings. The
    `sun` shines only through the `windows`, and `view` names what is seen through them.
    """

    kind: str
    wall_colour: str
    flooring: str
    outline: tuple[Point, ...]
    height: float
    eye_height: float
    shell: tuple[Part, ...]
    windows: tuple[Window, ...]
    lights: tuple[Light, ...]
    sun: Light
    view: str
    pieces: tuple[Piece, ...] = ()

    def without(self, *pieces: Piece) -> "Room":
        """The same room, less some of its pieces."""
        kept = (own for own in self.pieces if not any(own is piece for piece in pieces))
        return replace(self, pieces=tuple(kept))

    def emptied(self) -> "Room":
        """The same room with nothing in it."""
        return replace(self, pieces=())
