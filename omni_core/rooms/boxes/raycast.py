"""Ray-cast a room into a panorama, with its exact depth and labels."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ....sphere_core.filters.colour import to_linear, to_srgb
from ....sphere_core.geometry import Equirect, pixel_directions
from .scene import COLOURS, EYE, FURNITURE, LINEN, SIDES, Colour, Piece, Room

LABELS = ("wall", "floor", "ceiling", "window", "door", *FURNITURE)
SHADOW_REACH = 0.4  # metres; beyond it, a piece changes no pixel


class Render(NamedTuple):
    """sRGB colour (3, H, W), distance in metres (H, W) and indices into `LABELS` (H, W)."""

    colour: Tensor
    depth: Tensor
    labels: Tensor


class _Hits(NamedTuple):
    """Per ray (N, ...): distance, the axis that the surface faces, its albedo and its label."""

    depth: Tensor
    axis: Tensor
    albedo: Tensor
    labels: Tensor


def render(room: Room, width: int) -> Render:
    """The room as an equirectangular panorama, lit by one ceiling lamp."""
    rays = _rays(width)
    hits = _Hits(*(part.clone() for part in _cast_shell(replace(room, pieces=()), width)))
    shadow = torch.ones(len(rays))
    shell_points = rays * hits.depth[:, None]
    for piece in room.pieces:
        low, high = _corners(piece, room)
        gap = torch.maximum(low.amin(0) - shell_points, shell_points - high.amax(0))
        nearness = (1 - gap.clamp(min=0).norm(dim=-1) / SHADOW_REACH).clamp(min=0)
        shadow *= 1 - 0.6 * nearness.square()
    for piece in room.pieces:
        _cast_piece(piece, room, rays, hits)
    shadow[hits.labels >= LABELS.index("sofa")] = 1
    light = _lamplight(room, rays * hits.depth[:, None], hits.axis) * shadow
    glowing = hits.albedo.amax(-1, keepdim=True) >= 1  # the sky and the lamp
    colour = torch.where(glowing, hits.albedo, to_srgb(to_linear(hits.albedo) * light[:, None]))
    shape = (width // 2, width)
    return Render(colour.T.unflatten(1, shape), hits.depth.view(shape), hits.labels.view(shape))


@lru_cache(maxsize=1)
def _rays(width: int) -> Tensor:
    return pixel_directions(Equirect(width, width // 2)).flatten(0, 1).contiguous()


def _wall_frame(side: int) -> Tensor:
    """Rows: rightward along a wall, up, and towards the wall."""
    sin, cos = [(0, 1), (1, 0), (0, -1), (-1, 0)][side]
    return torch.tensor([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]], dtype=torch.float32)


@lru_cache(maxsize=1)
def _cast_shell(room: Room, width: int) -> _Hits:
    """Walls, floor and ceiling, with what is painted on them."""
    rays = _rays(width)
    front, right, back, left = room.distances
    low, high = torch.tensor([[-left, -EYE, -back], [right, room.ceiling_height - EYE, front]])
    depth, axis = (torch.where(rays > 0, high, low) / rays).abs().min(-1)
    points = rays * depth[:, None]
    x, y, z = points.unbind(-1)
    hits = _Hits(depth, axis, torch.empty_like(rays), torch.empty_like(axis))

    def paint(where: Tensor, colour: Colour | Tensor, label: str) -> None:
        hits.albedo.copy_(torch.where(where[:, None], torch.as_tensor(colour), hits.albedo))
        hits.labels.masked_fill_(where, LABELS.index(label))

    wall, floor, ceiling = axis != 1, (axis == 1) & (y < 0), (axis == 1) & (y > 0)
    paint(wall, COLOURS[room.walls], "wall")
    paint(wall & (y < 0.12 - EYE), LINEN, "wall")
    paint(floor, _floor_albedo(room.floor, x, z), "floor")
    paint(ceiling, (0.92, 0.92, 0.9), "ceiling")
    paint(ceiling & (x * x + z * z < 0.3**2), (1.0, 0.98, 0.9), "ceiling")
    for side, fitting in enumerate(room.fittings):
        along, _, ahead = (points @ _wall_frame(side).T).unbind(-1)
        here = wall & (ahead > room.distances[side] - 1e-3)
        off, up = (along - room.fitting_shifts[side]).abs(), y + EYE
        if fitting == "window":
            paint(here & (off < 0.8) & ((up - 1.7).abs() < 0.6), LINEN, "window")
            panes = here & (off > 0.04) & (off < 0.7) & ((up - 1.7).abs() < 0.5)
            paint(panes, (0.66, 0.84, 1.0), "window")
        elif fitting == "door":
            paint(here & (off < 0.55) & (up < 2.15), LINEN, "door")
            paint(here & (off < 0.45) & (up < 2.05), (0.6, 0.42, 0.25), "door")
    return hits


def _floor_albedo(floor: str, x: Tensor, z: Tensor) -> Tensor:
    """(N, 3): planks, a chequer of tiles, or a carpet with a round rug."""
    if floor == "wooden":
        tone, colour = 0.92 + 0.08 * ((x / 0.35).floor() * 2.4).sin(), (0.74, 0.54, 0.33)
    elif floor == "tiled":
        tone, colour = 0.78 + 0.22 * (((x / 0.7).floor() + (z / 0.7).floor()) % 2), (0.85,) * 3
    else:
        tone, colour = 0.8 + 0.2 * (x * x + z * z < 1.0), (0.42, 0.55, 0.58)
    return tone[:, None] * torch.tensor(colour)


def _corners(piece: Piece, room: Room) -> tuple[Tensor, Tensor]:
    """The low and high corners (boxes, 3) of a piece, in world axes."""
    side = SIDES.index(piece.side)
    extents = torch.tensor([box[:3] for box in FURNITURE[piece.kind]]).mT  # (boxes, 2, 3)
    origin = torch.tensor([piece.shift, -EYE, room.distances[side] - 0.02])
    corners = (extents * torch.tensor([1, 1, -1]) + origin) @ _wall_frame(side)
    return corners.amin(1), corners.amax(1)


def _enter_box(rays: Tensor, low: Tensor, high: Tensor) -> tuple[Tensor, Tensor]:
    """The slab test: distance to a box, infinite for a miss, and the axis of the face entered."""
    first, second = low / rays, high / rays
    near, axis = torch.minimum(first, second).max(-1)
    far = torch.maximum(first, second).amin(-1)
    return torch.where((near > 0) & (near < far), near, torch.inf), axis


def _cast_piece(piece: Piece, room: Room, rays: Tensor, hits: _Hits) -> None:
    """Overwrite `hits` where the piece is nearer."""
    low, high = _corners(piece, room)
    candidates = _enter_box(rays, low.amin(0), high.amax(0))[0].isfinite().nonzero()[:, 0]
    for index, box in enumerate(FURNITURE[piece.kind]):
        depth, axis = _enter_box(rays[candidates], low[index], high[index])
        nearer = depth < hits.depth[candidates]
        won = candidates[nearer]
        hits.depth[won], hits.axis[won] = depth[nearer], axis[nearer]
        hits.albedo[won] = torch.tensor(box.colour or COLOURS[piece.colour])
        hits.labels[won] = LABELS.index(piece.kind)


def _lamplight(room: Room, points: Tensor, axis: Tensor) -> Tensor:
    """Ambient light plus Lambert's law, for points (N, 3) on surfaces that face along `axis`."""
    towards = F.normalize(torch.tensor([0, room.ceiling_height - EYE - 0.7, 0]) - points, dim=-1)
    return 0.4 + 0.6 * towards.gather(1, axis[:, None])[:, 0].abs()
