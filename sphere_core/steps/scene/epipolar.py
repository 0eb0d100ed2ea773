"""Draw a scene through a camera that has moved from where the panorama was taken."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ...filters.spatial import box_blur
from ...geometry import Chart, Equirect
from ...geometry.projection import Aimed, angles_of, centres, join
from ...runtime.memory import bands
from ...runtime.progress import check_interrupt
from .facets import Facets, MapPoints
from .layers import LayeredScene, Sources
from .scanlines import Scan, scan_layers

SPHERE = Equirect(2, 1)  # for its chart coordinates
OUTLINE_BEND = 0.5  # pixels, by which a shift differs from its neighbours' mean at an outline
OWN_SHARE = 0.25  # of its own colour that a pixel there keeps, beside their mean
SPARE_SAMPLES = 3  # around the lines that a view needs


class Correspondence(NamedTuple):
    """For a view's pixels (H, W): their `sources`, whether each `is_filled`, and its `shift`."""

    sources: Sources
    is_filled: Tensor
    shift: Tensor  # in pixels of the scene


@dataclass(frozen=True)
class Pencil:
    """The epipolar lines of a move, whose direction is the z axis of `aim`.

    A line has a `bearing` around that axis, and a place on it an `angle` from the axis.
    """

    aim: Aimed

    @classmethod
    def of(cls, camera: Chart) -> "Pencil":
        """The lines of a camera's move. The one through its picture's centre has the bearing 0."""
        yaw, pitch = angles_of(*camera.position)
        x, y, _ = Aimed(yaw=yaw, pitch=pitch).from_world(camera.axes()[2]).tolist()
        return cls(Aimed(yaw=yaw, pitch=pitch, roll=-math.degrees(math.atan2(y, x))))

    def locate(self, directions: Tensor) -> tuple[Tensor, Tensor]:
        """The bearings and angles of directions (..., 3), in radians."""
        x, y, z = self.aim.from_world(directions).unbind(-1)
        return torch.atan2(y, x), torch.atan2(torch.hypot(x, y), z)

    def chart_coordinates(self, bearing: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
        """The panorama's (u, v) at bearings and angles, which broadcast together."""
        ring = angle.sin()
        rays = join(ring * bearing.cos(), ring * bearing.sin(), angle.cos())
        return SPHERE.project(self.aim.to_world(rays))[:2]


def trace_view(scene: LayeredScene, camera: Chart) -> Correspondence:
    """Find each pixel's source, by scanning the epipolar lines that cross a camera's view."""
    pencil = Pencil.of(camera)
    distance = math.hypot(*camera.position)
    u, v = centres(camera.width, scene.inverse), centres(camera.height, scene.inverse)[:, None]
    bearing, angle = pencil.locate(camera.directions(u, v))

    step = math.tau / scene.inverse.shape[1]
    largest_shift = math.asin(min(1, distance * float(scene.inverse.amax())))
    first_angle = max(0, float(angle.amin()) - largest_shift)
    angles = _spanning(first_angle, float(angle.amax()), step, u)
    bearing_step = step / float(angles.sin().amax())
    bearings = _spanning(float(bearing.amin()), float(bearing.amax()), bearing_step, u)
    parts = [
        _scan_lines(scene, pencil, bearings[lines, None], angles, distance)
        for lines in bands(len(bearings), len(angles))
    ]
    seen = Scan(*map(torch.cat, zip(*parts, strict=True)))

    columns, rows = (angle - angles[0]) / step, (bearing - bearings[0]) / bearing_step
    points = MapPoints.of(columns, rows, seen.shift.shape)
    shift = Facets.of(seen.shift).at(points)
    origin = angle - step * shift
    sources = Sources(*pencil.chart_coordinates(bearing, origin), points.pick(seen.layer))
    return Correspondence(sources, points.pick(seen.is_filled), shift)


def draw_view(scene: LayeredScene, traced: Correspondence) -> Tensor:
    """The planes (1, C, H, W) of a view, antialiased where one surface ends before another."""
    planes = scene.colours_at(traced.sources)[None]
    shift = traced.shift[None, None]
    is_outline = (box_blur(shift) - shift).abs_() > OUTLINE_BEND
    return torch.where(is_outline, box_blur(planes).lerp_(planes, OWN_SHARE), planes)


def clearance(scene: LayeredScene, camera: Chart) -> float:
    """The metres between a moved camera and the surface ahead of its move, negative if past it."""
    position = torch.tensor([camera.position], device=scene.inverse.device)
    points = MapPoints.on_sphere(*SPHERE.project(position)[:2], scene.inverse.shape)
    surface = 1 / max(float(points.pick(scene.inverse)), 1e-9)
    return surface - math.hypot(*camera.position)


def _spanning(first: float, last: float, step: float, like: Tensor) -> Tensor:
    """Even steps from `first` to `last`, with `SPARE_SAMPLES` more on each side."""
    count = math.ceil((last - first) / step) + SPARE_SAMPLES
    return torch.arange(-SPARE_SAMPLES, count + 1, device=like.device) * step + first


def _scan_lines(
    scene: LayeredScene, pencil: Pencil, bearings: Tensor, angles: Tensor, distance: float
) -> Scan:
    """Scan the lines at some `bearings` (n, 1), for a move of `distance` metres."""
    check_interrupt()
    step = math.tau / scene.inverse.shape[1]

    def shift_of(inverse: Tensor, offset: float) -> Tensor:
        angle = (angles + offset * step).clamp_(0, math.pi)
        moved = inverse * distance
        return torch.atan2(moved * angle.sin().abs(), 1 - moved * angle.cos()).div_(step)

    points = MapPoints.on_sphere(*pencil.chart_coordinates(bearings, angles), scene.inverse.shape)
    front = scene.facets.at(points).clamp_(min=0)
    return scan_layers([front, *(points.pick(layer.inverse) for layer in scene.hidden)], shift_of)
