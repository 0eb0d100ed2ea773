"""Render rooms to any projection, from any position and for either eye."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import torch
from einops import rearrange
from torch import Tensor
from torch.nn import functional as F

from ...sphere_core.frames.frame import SKY
from ...sphere_core.geometry import Projection
from ...sphere_core.geometry.projection import centres
from .bounce import Bounce, solve_bounce
from .casting import Hits, cast
from .scene import Room, Vector
from .shading import is_outdoors, part_indices, shade
from .stage import Stage, of_parts, stage_rooms
from .vectors import length, unit

TILE = 8  # pixels along the side of a bundle of rays
SHADED_TOGETHER = 128  # points in a bundle
ROTATED_GRID = ((-0.125, -0.375), (0.375, -0.125), (0.125, 0.375), (-0.375, 0.125))  # in pixels
PIXEL_CENTRE = ((0.0, 0.0),)
CPU_PASS, GPU_PASS = 2**17, 2**22  # pixels at a time, which bounds memory
STEREO_FADE = (60.0, 75.0)  # the latitudes between which two eyes become one, as in Blender


class Viewpoint(NamedTuple):
    """A `position` in metres from the room's own camera, and how far to the right the `eye` is.

    An eye is half the interpupillary distance to one side, and negative for the left. It circles
    the position as the gaze turns, which gives omnidirectional stereo.
    """

    position: Vector = (0.0, 0.0, 0.0)
    eye: float = 0.0


class Geometry(NamedTuple):
    """At pixel centres (B, 1, H, W): metres along each ray, and indices into `LABELS`.

    The view through a window is at `SKY`.
    """

    depth: Tensor
    labels: Tensor


CAMERA = Viewpoint()
Samples = tuple[tuple[float, float], ...]
Pass = Callable[[Tensor, Tensor], Tensor]  # (origins, directions) -> values (C, B, T, TILE²)


def render(
    rooms: Sequence[Room],
    projection: Projection,
    device: torch.device | str = "cpu",
    viewpoint: Viewpoint = CAMERA,
) -> Tensor:
    """Antialiased, display-referred pictures (B, 3, H, W)."""
    device = torch.device(device)
    blur = _pixel_radius(projection)

    def prepare(group: Sequence[Room]) -> Pass:
        return partial(_colours, stage_rooms(group, device), solve_bounce(group, device), blur)

    return _in_passes(rooms, projection, device, viewpoint, ROTATED_GRID, prepare)


def render_geometry(
    rooms: Sequence[Room],
    projection: Projection,
    device: torch.device | str = "cpu",
    viewpoint: Viewpoint = CAMERA,
) -> Geometry:
    """The exact depth and labels of the pictures that `render` gives."""
    device = torch.device(device)

    def prepare(group: Sequence[Room]) -> Pass:
        return partial(_depth_and_labels, stage_rooms(group, device))

    both = _in_passes(rooms, projection, device, viewpoint, PIXEL_CENTRE, prepare)
    return Geometry(both[:, :1], both[:, 1:].long())


@torch.no_grad()
def _in_passes(
    rooms: Sequence[Room],
    projection: Projection,
    device: torch.device,
    viewpoint: Viewpoint,
    samples: Samples,
    prepare: Callable[[Sequence[Room]], Pass],
) -> Tensor:
    """Pictures (B, C, H, W), made a few rooms, or a part of one, at a time."""
    directions, shown = _rays(projection, samples, device)
    budget = CPU_PASS if device.type == "cpu" else GPU_PASS
    height, width = projection.height, projection.width
    pictures = []
    with torch.autocast(device.type, enabled=False):
        for group in _groups(rooms, max(1, budget // max(height * width, 2**15))):
            run = prepare(group)
            rays = directions.split(budget // TILE**2, 1)
            tiles = torch.cat([run(_origins(group, viewpoint, part), part) for part in rays], 2)
            pattern = "c b (h w) (y x) -> b c (h y) (w x)"
            whole = rearrange(tiles, pattern, w=math.ceil(width / TILE), y=TILE)
            pictures.append(whole[..., :height, :width] * shown)
    return torch.cat(pictures)


def _groups(rooms: Sequence[Room], size: int) -> Iterator[Sequence[Room]]:
    return (rooms[start : start + size] for start in range(0, len(rooms), size))


def _rays(projection: Projection, samples: Samples, device: torch.device) -> tuple[Tensor, Tensor]:
    """Unit rays (3, T, TILE² * samples), tile by tile, and the pixels (1, 1, H, W) that exist."""
    rays = torch.ones(len(samples), 3, projection.height, projection.width, device=device)
    shown = torch.zeros_like(rays[:1, :1])
    for tile in projection.tiles:
        chart = tile.chart
        u, v = centres(chart.width, rays), centres(chart.height, rays)[:, None]
        tile.crop(shown).copy_(chart.valid_mask(rays))
        for sample, (right, down) in zip(rays, samples, strict=True):
            seen = chart.directions(u + 2 * right / chart.width, v + 2 * down / chart.height)
            tile.crop(sample).copy_(seen.movedim(-1, 0))
    rays = F.pad(rays, (0, -projection.width % TILE, 0, -projection.height % TILE), "replicate")
    return unit(rearrange(rays, "n c (h y) (w x) -> c (h w) (y x n)", y=TILE, x=TILE)), shown


def _pixel_radius(projection: Projection) -> float:
    """Half the angle between two pixels at the middle of the first chart, in radians."""
    chart = projection.tiles[0].chart
    first, second = chart.directions(torch.tensor([-1, 1]) / chart.width, torch.zeros(2))
    return float(length(first - second)) / 2


def _origins(rooms: Sequence[Room], viewpoint: Viewpoint, directions: Tensor) -> Tensor:
    """Where rays (3, T, S) start: (3, B, T, S) for an eye, and else (3, B, T, 1)."""
    x, y, z = viewpoint.position
    heads = directions.new_tensor([(x, y + room.eye_height, z) for room in rooms]).T[
        ..., None, None
    ]
    if not viewpoint.eye:
        return heads.expand(-1, -1, directions.shape[1], 1).contiguous()
    start, end = STEREO_FADE
    latitude = directions[1].abs().clamp(max=1).asin().rad2deg()
    fade = ((end - latitude) / (end - start)).clamp(0, 1)
    right = unit(torch.stack([directions[2], torch.zeros_like(fade), -directions[0]]))
    return heads + (viewpoint.eye * fade * right)[:, None]


def _depth_and_labels(stage: Stage, origins: Tensor, directions: Tensor) -> Tensor:
    hits = cast(stage, origins, directions)
    depth = torch.where(is_outdoors(stage, hits), SKY, hits.depth)
    return torch.stack([depth, of_parts(stage.labels, part_indices(stage, hits)).float()])


def _colours(
    stage: Stage, bounce: Bounce, blur: float, origins: Tensor, directions: Tensor
) -> Tensor:
    """Multisampling: each surface in a pixel is shaded once, at the centroid of its samples."""
    hits = cast(stage, origins, directions)
    points = origins.addcmul(directions[:, None], hits.depth).flatten(2)
    surfaces = hits.surface.flatten(1)
    chosen, slots = _one_for_each_surface(surfaces.unflatten(1, (-1, len(ROTATED_GRID))))

    depth = hits.depth.flatten(1).gather(1, chosen)
    seen = Hits(_bundled(depth), _bundled(surfaces.gather(1, chosen)))
    centroids = _bundled(_centroids(points, surfaces, chosen))
    colours = shade(
        stage, bounce, centroids, _bundled(directions.flatten(1)[:, chosen]), seen, blur
    )
    samples = [colours.flatten(2).gather(2, slot.expand(3, -1, -1)) for slot in slots]
    return torch.unflatten(torch.stack(samples).mean(0), 2, (-1, TILE**2))


def _bundled(values: Tensor) -> Tensor:
    return torch.unflatten(values, -1, (-1, SHADED_TOGETHER))


def _centroids(points: Tensor, surfaces: Tensor, chosen: Tensor) -> Tensor:
    """The mean (3, B, M) of the points that share a pixel and a surface with each chosen one."""
    count, own = len(ROTATED_GRID), surfaces.gather(1, chosen)
    first = chosen - chosen % count
    total, weight = points.new_zeros(3, *chosen.shape), torch.zeros_like(own)
    for sample in range(count):
        neighbour = first + sample
        is_same = surfaces.gather(1, neighbour) == own
        total.addcmul_(points.gather(2, neighbour.expand(3, -1, -1)), is_same)
        weight += is_same
    return total / weight


def _one_for_each_surface(surfaces: Tensor) -> tuple[Tensor, Tensor]:
    """For the surfaces of N pixels' n samples (B, N, n): which to shade, and which each one takes.

    The first are indices (B, M) into all N * n samples, and the second (n, B, N) into those M.
    """
    rooms, pixels, count = surfaces.shape
    planes = surfaces.movedim(-1, 0).contiguous()
    is_first = torch.ones_like(planes, dtype=torch.bool)
    for sample in range(1, count):
        is_first[sample] = (planes[:sample] != planes[sample]).all(0)
    slots = is_first.movedim(0, -1).flatten(1).cumsum(1).view_as(surfaces).movedim(-1, 0) - 1
    slots = slots.contiguous()
    most = int(slots[-1, :, -1].max()) + 1
    padded = most + -most % SHADED_TOGETHER
    chosen = slots.new_full((rooms, padded + 1), pixels * count - 1)
    for sample in range(count):
        samples = torch.arange(sample, pixels * count, count, device=slots.device)
        chosen.scatter_(
            1, torch.where(is_first[sample], slots[sample], padded), samples.expand(rooms, -1)
        )
        for earlier in range(sample):
            slots[sample] = torch.where(
                planes[earlier] == planes[sample], slots[earlier], slots[sample]
            )
    return chosen[:, :padded], slots
