"""Light that bounces around the empty room, by radiosity, stored in a grid of ambient cubes.

Furniture has no part in it, so an edit changes no light far from itself. `occlusion.openness`
adds what furniture takes and gives nearby.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from einops import einsum, rearrange
from torch import Tensor
from torch.nn import functional as F

from ...sphere_core.filters.colour import to_linear
from .lighting import Receivers, direct_light
from .plans import bounds_of, is_inside, walls_of
from .scene import Room
from .stage import padded_table, stage_rooms
from .vectors import dot

PATCH = 0.75  # metres; about the side of a patch
PROBES = (9, 4, 9)  # along z, y and x
BOUNCES = 5
BUNDLE = 32
# A camera's white balance takes out much of the walls' tint, and its tone curve lifts a dark room.
# Both are had by moving the albedo of patches this far towards a light grey.
NEUTRALISED, NEUTRAL_ALBEDO = 0.72, 0.58
MEAN_LIGHT = 0.9  # on the shell after exposure, so that a paint shows about its own colour


class Bounce(NamedTuple):
    """Light from six sides (B, 18, *PROBES) between corners (3, B, 1, 1), and the exposure."""

    cubes: Tensor
    low: Tensor
    high: Tensor
    exposure: Tensor

    def at(self, points: Tensor, normals: Tensor) -> Tensor:
        """What white paint gives back of it at points (3, B, T, S)."""
        place = (points.add(normals, alpha=0.3) - self.low) / (self.high - self.low)
        grid = (2 * place - 1).clamp_(-1, 1).movedim(0, -1)[:, None]
        sides = F.grid_sample(self.cubes, grid, align_corners=True)
        sides = rearrange(sides, "b (side rgb) 1 t s -> side rgb b t s", rgb=3)
        weights = torch.cat([normals, -normals]).clamp_(min=0).square_()
        light = torch.zeros_like(points)
        for side, weight in zip(sides, weights, strict=True):
            light.addcmul_(side, weight)
        return light


def solve_bounce(rooms: Sequence[Room], device: torch.device) -> Bounce:
    """Light patches of each shell, pass that between them, and gather it at the probes."""
    table = padded_table([_patches(room) for room in rooms], device)
    table = F.pad(table, (0, -table.shape[-1] % BUNDLE))
    points, normals, colours, areas = table.split([3, 3, 3, 1])
    albedo = to_linear(colours) * (1 - NEUTRALISED) + NEUTRAL_ALBEDO * NEUTRALISED
    light = direct = _direct_on_patches(rooms, points, normals)
    towards, sizes = _seen_from(points, points, normals, areas[0])
    form_factors = _normalised(dot(normals[..., None], towards).clamp(min=0) * sizes, areas[0])
    for _ in range(BOUNCES):
        light = direct + einsum(form_factors, albedo * light, "b i j, c b j -> c b i")
    mean = (light.mean(0) * areas[0]).sum(-1) / areas[0].sum(-1)

    corners = padded_table([_corners(room) for room in rooms], device)
    low, high = corners[..., :1], corners[..., 1:]
    steps = [torch.linspace(0, 1, count, device=device) for count in PROBES]
    places = torch.stack(torch.meshgrid(*steps, indexing="ij")).flip(0).flatten(1)
    towards, sizes = _seen_from(low + (high - low) * places[:, None], points, normals, areas[0])
    weights = _normalised(torch.cat([towards, -towards]).clamp(min=0) * sizes, areas[0])
    cubes = einsum(weights, albedo * light, "side b i j, c b j -> b side c i").flatten(1, 2)
    exposure = MEAN_LIGHT / mean[:, None, None]
    return Bounce(cubes.unflatten(-1, PROBES), low[..., None], high[..., None], exposure)


def _direct_on_patches(rooms: Sequence[Room], points: Tensor, normals: Tensor) -> Tensor:
    """Direct light (3, B, N) in the empty rooms, with the sun's patch blurred to a patch's size."""
    stage = stage_rooms([room.emptied() for room in rooms], points.device)
    points, normals = (each.unflatten(-1, (-1, BUNDLE)) for each in (points, normals))
    no_part = torch.full_like(points[0], -1, dtype=torch.long)
    footprint = torch.full_like(points[0], PATCH)
    receivers = Receivers(points + 0.01 * normals, normals, normals, no_part, footprint)
    return direct_light(stage, receivers)[0].flatten(2)


def _seen_from(
    places: Tensor, points: Tensor, normals: Tensor, areas: Tensor
) -> tuple[Tensor, Tensor]:
    """The directions (3, B, M, N) and solid angles of N patches, as discs, from M places."""
    towards = points[:, :, None] - places[..., None]
    squared = dot(towards, towards) + 1e-6
    towards /= squared.sqrt()
    facing = (-dot(normals[:, :, None], towards)).clamp(min=0)
    return towards, facing * areas[:, None] / (squared + PATCH**2)


def _normalised(weights: Tensor, areas: Tensor) -> Tensor:
    """Weights (..., B, M, N) that sum to 1. A place that sees no patch takes the room's mean."""
    weights = weights + 1e-3 * areas[:, None]
    return weights / weights.sum(-1, keepdim=True)


def _corners(room: Room) -> list[tuple[float, float, float]]:
    """The lowest and the highest probe, which stand clear of the shell."""
    (left, right), (back, front) = bounds_of(room.outline)
    return [(left + 0.3, 0.3, back + 0.3), (right - 0.3, room.height - 0.3, front - 0.3)]


def _patches(room: Room) -> list[tuple[float, ...]]:
    """Each patch's centre, normal, sRGB colour and area."""
    colours = {part.label: part.material.colour for part in reversed(room.shell)}
    rows: list[tuple[float, ...]] = []
    heights, tall = _divided(0, room.height)
    for pose, span, _ in walls_of(room.outline):
        alongs, wide = _divided(-span / 2, span / 2)
        rest = math.sin(pose.yaw), 0, math.cos(pose.yaw), *colours["wall"], wide * tall
        rows += [(*pose.point((x, y, 0)), *rest) for x in alongs for y in heights]
    (xs, wide), (zs, deep) = (_divided(*span) for span in bounds_of(room.outline))
    for x, z in ((x, z) for x in xs for z in zs if is_inside((x, z), room.outline)):
        rows.append((x, 0, z, 0, 1, 0, *colours["floor"], wide * deep))
        rows.append((x, room.height, z, 0, -1, 0, *colours["ceiling"], wide * deep))
    return rows


def _divided(start: float, end: float) -> tuple[list[float], float]:
    """The middles and the length of equal steps, of about `PATCH`, from one place to another."""
    count = math.ceil((end - start) / PATCH)
    step = (end - start) / count
    return [start + (index + 0.5) * step for index in range(count)], step
