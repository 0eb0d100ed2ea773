"""Brush strokes on the sphere, as the viewer stores them in a workflow, and their masks."""

import json
import math
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from ..geometry import Equirect, pixel_directions
from ..geometry.projection import angles_of, camera_axes
from ..geometry.windows import cap_window
from ..runtime.memory import zeros
from ..runtime.progress import check_interrupt

VERSION = 1
COLOURS = ("red", "green", "blue")
MAX_POINTS, MAX_RADIUS = 50_000, 45


class Stroke(NamedTuple):
    """All within `radius` degrees of the great-circle arcs that join `points` (yaw, pitch)."""

    colour: str  # or "erase", which clears every colour
    radius: float
    points: list[tuple[float, float]]
    time: float | None = None  # the second of a video at which it was painted


def parse_strokes(text: str) -> list[Stroke]:
    """Read `{"version": 1, "strokes": [{"colour", "radius", "points"}]}`, or nothing."""
    if not text.strip():
        return []
    try:
        stored = json.loads(text)
        newer = stored["version"] > VERSION
        strokes = [] if newer else [_stroke(**fields) for fields in stored["strokes"]]
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise ValueError(
            f"The painted strokes can't be read ({error!r}). Press Clear in the viewer."
        ) from error
    if newer:
        raise ValueError("These strokes were painted with a newer omnipano. Update omnipano.")
    if sum(len(stroke.points) for stroke in strokes) > MAX_POINTS:
        raise ValueError(
            f"The strokes have over {MAX_POINTS} points. Clear some, and use a larger brush."
        )
    return strokes


def _stroke(
    colour: str, radius: float, points: list[list[float]], time: float | None = None
) -> Stroke:
    path = [(float(yaw), float(pitch)) for yaw, pitch in points]
    on_sphere = all(abs(yaw) <= 360 and abs(pitch) <= 90 for yaw, pitch in path)
    if colour not in (*COLOURS, "erase") or not 0 < radius <= MAX_RADIUS or not on_sphere:
        raise ValueError("a colour, radius or point is out of range")
    return Stroke(colour, radius, path, None if time is None else float(time))


def painting_time(strokes: list[Stroke], colour: str) -> float | None:
    """The second of a video at which the last stroke of a colour was painted, if it says."""
    return next((stroke.time for stroke in reversed(strokes) if stroke.colour == colour), None)


def paint(strokes: list[Stroke], sphere: Equirect) -> Tensor:
    """One mask for each of `COLOURS`, as booleans (3, H, W)."""
    masks = zeros((len(COLOURS), sphere.height, sphere.width), torch.empty(0, dtype=torch.bool))
    for colour, radius, points, _ in strokes:
        ends = [torch.tensor(camera_axes(*point, 0)[2], dtype=torch.float64) for point in points]
        for start, end in pairwise(ends * 2 if len(ends) == 1 else ends):
            check_interrupt()
            half = math.degrees(math.asin(min(1, float((end - start).norm()) / 2)))
            middle = angles_of(*(start + end).tolist())
            window, rows, columns = cap_window(sphere, *middle, half + radius)
            hit = _near_arc(pixel_directions(window), start, end, math.radians(radius))
            if colour == "erase":
                masks[:, rows, columns] &= ~hit
            else:
                masks[COLOURS.index(colour), rows, columns] |= hit
    return masks


def _near_arc(rays: Tensor, start: Tensor, end: Tensor, radius: float) -> Tensor:
    """Whether rays (..., 3) are near either end, or beside the arc between the two."""
    normal = torch.nn.functional.normalize(start.cross(end, dim=0), dim=0)
    probes = torch.stack([start, end, normal, normal.cross(start, dim=0), end.cross(normal, dim=0)])
    to_start, to_end, aside, past_start, before_end = (rays @ probes.T.to(rays)).unbind(-1)
    beside = (aside.abs() < math.sin(radius)) & (past_start > 0) & (before_end > 0)
    return beside | (to_start.maximum(to_end) > math.cos(radius))
