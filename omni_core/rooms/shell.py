"""The parts of an empty room: walls with their openings, windows, a door and a ceiling lamp.

A fitting is drawn in the frame of its wall, where z points into the room.
"""

from collections.abc import Sequence

from .materials import BRASS, IRON, OPAL, TRIM, Material, plaster
from .plans import Wall, bounds_of
from .scene import GLASS, Part, Point, Pose, Span, Window, around, box, cylinder, ellipsoid

THICKNESS = 0.2  # of a wall
GLAZING = 0.14  # how far the panes are set back from the wall's surface
BAR = 0.05  # the width of a window's frame, and of the bars between its panes
DOOR_WIDTH, DOOR_HEIGHT = 0.86, 2.04
CASING = 0.07  # the width of the trim around an opening
OVERLAP = 0.002  # of boxes that meet, so that no ray passes between them
CEILING = plaster((0.93, 0.93, 0.92))


def slabs(outline: Sequence[Point], height: float, flooring: Material, yaw: float) -> list[Part]:
    """The floor, whose boards run along `yaw`, and the ceiling."""
    size = 2 * max(abs(bound) for span in bounds_of(outline) for bound in span) + 1
    extent = around(0, size)
    floor = box(extent, (-THICKNESS, 0), extent, flooring)
    ceiling = box(extent, (height, height + THICKNESS), extent, CEILING)
    return _fixed(Pose(0, 0, yaw), [floor], "floor") + _fixed(Pose(0, 0, 0), [ceiling], "ceiling")


def wall_parts(
    wall: Wall, height: float, finish: Material, openings: Sequence[tuple[Span, Span]]
) -> list[Part]:
    """A wall around its `openings`, which are spans along it and up it, from left to right."""
    left, right = (wall.length / 2 + (0 if juts else THICKNESS) for juts in wall.juts)
    depth, top = (-THICKNESS, 0.0), height + OVERLAP
    parts, start = [], -left
    for (first, last), (sill, head) in openings:
        across = first - OVERLAP, last + OVERLAP
        parts.append(box((start, first), (-OVERLAP, top), depth, finish))
        parts.append(box(across, (-OVERLAP, sill), depth, finish))
        parts.append(box(across, (head, top), depth, finish))
        start = last
    parts.append(box((start, right), (-OVERLAP, top), depth, finish))
    can_hide_a_light = any(wall.juts) and not openings
    solid = [
        wall.pose.place(part._replace(casts_shadow=can_hide_a_light), "wall") for part in parts
    ]
    skirting = box(around(0, wall.length + 0.02), (0, 0.11), (0, 0.015), TRIM)
    cornice = box(around(0, wall.length + 0.03), (height - 0.06, height), (0, 0.03), TRIM)
    return solid + _fixed(wall.pose, [skirting, cornice], "wall")


def window_parts(window: Window, frame: Material) -> list[Part]:
    """The panes, their frame, the casing and the sill."""
    half, sill, head = window.width / 2, window.sill, window.head
    depth, across = (-GLAZING, -GLAZING + 0.04), around(0, window.width)
    uprights = (window.width * index / window.panes - half for index in range(window.panes + 1))
    parts = [box(around(x, BAR), (sill, head), depth, frame) for x in uprights]
    parts += [box(across, around(y, 2 * BAR), depth, frame) for y in (sill, head)]
    parts += _casing(half, (sill, head))
    ledge = around(0, window.width + 2 * CASING + 0.04)
    parts.append(box(ledge, (sill - 0.03, sill + 0.005), (-GLAZING, 0.05), TRIM))
    pane = box(around(0, window.width + 0.1), (sill - 0.05, head + 0.05), (-0.16, -GLAZING), TRIM)
    return _fixed(window.pose, parts, "window") + _fixed(window.pose, [pane], GLASS)


def door_parts(pose: Pose, finish: Material, handle_side: int) -> list[Part]:
    """A closed door of two panels, with its casing and handle."""
    half, stile, raised = DOOR_WIDTH / 2 - 0.006, 0.12, (0.02, 0.045)
    parts = [box(around(0, DOOR_WIDTH), (0, DOOR_HEIGHT), (0, 0.02), finish)]
    for side in (-1, 1):
        edge = side * half, side * (half - stile)
        parts.append(box(edge, (0.008, DOOR_HEIGHT - 0.006), raised, finish))
    for rail in ((0.008, 0.22), (0.86, 1.02), (DOOR_HEIGHT - 0.14, DOOR_HEIGHT - 0.006)):
        parts.append(box((stile - half, half - stile), rail, raised, finish))
    spindle = handle_side * (half - 0.06)
    parts.append(box(around(spindle, 0.04), (0.93, 1.11), (0, 0.052), BRASS))
    parts.append(box((spindle, spindle - handle_side * 0.13), (1.04, 1.06), (0.05, 0.09), BRASS))
    return _fixed(pose, parts + _casing(DOOR_WIDTH / 2, (0, DOOR_HEIGHT), 0.06), "door")


def ceiling_lamp(at: Point, height: float, drop: float) -> list[Part]:
    """An opal globe whose middle hangs `drop` below the ceiling."""
    parts = [
        cylinder(at, (height - 0.03, height), 0.06, IRON),
        cylinder(at, (height - drop, height), 0.008, IRON),
        ellipsoid((at[0], height - drop, at[1]), (0.19, 0.13, 0.19), OPAL),
    ]
    return _fixed(Pose(0, 0, 0), parts, "lamp")


def _casing(half: float, heights: Span, depth: float = 0.02) -> list[Part]:
    """The trim beside and above an opening."""
    outer, head = half + CASING, heights[1]
    jambs = [box((side * half, side * outer), heights, (0, depth), TRIM) for side in (-1, 1)]
    return [*jambs, box((-outer, outer), (head, head + CASING), (0, depth), TRIM)]


def _fixed(pose: Pose, parts: Sequence[Part], label: str) -> list[Part]:
    """Parts in the world's frame, which lie too flat against the shell to cast a shadow."""
    return [pose.place(part._replace(casts_shadow=False), label) for part in parts]
