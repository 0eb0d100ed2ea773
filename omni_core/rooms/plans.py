"""Floor plans: their outlines, and the plane geometry that keeps furniture apart."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from .scene import Point, Pose, Span

PLANS = ("rectangle", "ell", "ell", "alcove", "bay", "bay", "cut corner", "slanted")


class Wall(NamedTuple):
    """A side of an outline. `pose` is at its middle, and faces into the room.

    `juts` says of its two ends whether the corner there points into the room.
    """

    pose: Pose
    length: float
    juts: tuple[bool, bool]


def random_outline(rng: random.Random) -> tuple[Point, ...]:
    """One of `PLANS`, mirrored and turned at random, with the origin in its open middle."""
    x, z = rng.uniform(2.2, 3.2), rng.uniform(2.0, 2.8)
    far_side = _far_side(rng.choice(PLANS), x, z, rng)
    shift_x, shift_z = rng.uniform(-0.4, 0.4), rng.uniform(-0.2, 0.4)
    corners = [(a + shift_x, b + shift_z) for a, b in [(-x, -z), (x, -z), *far_side]]
    if rng.random() < 0.5:
        corners = [(-a, b) for a, b in reversed(corners)]
    for _ in range(rng.randrange(4)):
        corners = [(b, -a) for a, b in corners]
    return tuple(corners)


def _far_side(plan: str, x: float, z: float, rng: random.Random) -> list[Point]:
    """The corners from right to left, where a rectangle would have (x, z) and (-x, z)."""
    if plan == "ell":
        inner, near, far = rng.uniform(0.2, 0.9), z - 0.5, z + rng.uniform(1.0, 1.8)
        return [(x, near), (inner, near), (inner, far), (-x, far)]
    if plan in ("alcove", "bay"):
        mouth, far = rng.uniform(1.3, 1.7), z + rng.uniform(0.6, 0.9)
        back = mouth if plan == "alcove" else mouth - 0.5
        return [(x, z), (mouth, z), (back, far), (-back, far), (-mouth, z), (-x, z)]
    if plan == "cut corner":
        cut = rng.uniform(1.3, 1.8)
        return [(x, z - cut), (x - cut, z), (-x, z)]
    slant = rng.uniform(0.5, 0.8) if plan == "slanted" else 0.0
    return [(x, z - slant), (-x, z + slant)]


def walls_of(outline: Sequence[Point]) -> list[Wall]:
    """The wall from each corner to the next."""
    count = len(outline)
    juts = [_turn(outline[k - 1], outline[k], outline[(k + 1) % count]) < 0 for k in range(count)]
    walls = []
    for index, (start, end) in enumerate(_edges(outline)):
        yaw = math.atan2(start[1] - end[1], end[0] - start[0])
        pose = Pose((start[0] + end[0]) / 2, (start[1] + end[1]) / 2, yaw)
        walls.append(Wall(pose, math.dist(start, end), (juts[index], juts[(index + 1) % count])))
    return walls


def bounds_of(outline: Sequence[Point]) -> tuple[Span, Span]:
    """The spans of x and of z."""
    xs, zs = zip(*outline, strict=True)
    return (min(xs), max(xs)), (min(zs), max(zs))


def is_in_sight(point: Point, outline: Sequence[Point], eye: Point = (0.0, 0.0)) -> bool:
    """Whether the line from the `eye` to a point crosses no side of the outline."""
    return not any(_cross(eye, point, start, end) for start, end in _edges(outline))


def is_inside(point: Point, outline: Sequence[Point]) -> bool:
    """Whether a point lies within the outline, by the even-odd rule."""
    outside = (point[0] + 97.0, point[1] + 89.0)
    return sum(_cross(point, outside, start, end) for start, end in _edges(outline)) % 2 == 1


def _edges(outline: Sequence[Point]) -> list[tuple[Point, Point]]:
    return list(zip(outline, [*outline[1:], outline[0]], strict=True))


def _turn(a: Point, b: Point, c: Point) -> float:
    """Twice the signed area of a triangle."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _cross(a: Point, b: Point, c: Point, d: Point) -> bool:
    """Whether the segments ab and cd cross."""
    return _turn(a, b, c) * _turn(a, b, d) < 0 and _turn(c, d, a) * _turn(c, d, b) < 0
