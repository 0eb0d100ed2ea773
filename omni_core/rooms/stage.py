"""A batch of B rooms as tensors on a device, padded to P parts, L lights and W windows each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...sphere_core.filters.colour import to_linear
from .materials import Material
from .scene import LABELS, VIEWS, Light, Part, Room, Window

LABEL_INDICES = {label: index for index, label in enumerate(LABELS)}
NO_LIGHT = Light((0, 50, 0), 1, (0, 0, 0), reach=1)


class Solids(NamedTuple):
    """The geometry of parts: vectors (3, B, P), `axes` (3, 3, B, P), and the rest (B, P).

    `curvature` is 1 over each radius, or 0 along an axis that isn't rounded. `core` is the
    half-extent of the box that is left inside the rounding.
    """

    centre: Tensor
    axes: Tensor
    half: Tensor
    core: Tensor
    curvature: Tensor
    taper: Tensor


class Lights(NamedTuple):
    """The fields of `Light`, each (C, B, 1, 1) so that they broadcast over bundles of points."""

    position: Tensor
    radius: Tensor
    intensity: Tensor
    axis: Tensor
    reach: Tensor


class Stage(NamedTuple):
    """`occluders` are the half-extents (3, B, P) of the boxes that stand for parts in shadows.

    `materials` (C, B, P) has the fields of `Material` in order, with linear colours. `labels`,
    `exists` and `casts_shadow` are (B, P). Each of `windows` is (7, B, 1, 1): x, z, yaw, width,
    sill, head and panes. `views` (B,) indexes `VIEWS`.
    """

    solids: Solids
    occluders: Tensor
    materials: Tensor
    labels: Tensor
    exists: Tensor
    casts_shadow: Tensor
    lights: list[Lights]
    sun: Lights
    windows: list[Tensor]
    views: Tensor


def stage_rooms(rooms: Sequence[Room], device: torch.device) -> Stage:
    """Pack rooms into tensors, with one transfer for each table."""
    parts = [[*room.shell, *(p for piece in room.pieces for p in piece.parts)] for room in rooms]
    table = padded_table([[_part_row(part) for part in own] for own in parts], device)
    centre, half, radii, rest, colours, textures = table.split([3, 3, 3, 6, 6, 12])
    taper, yaw, pitch, casts_shadow, labels, exists = rest
    curvature = torch.where(radii > 0, 1 / radii, 0)
    solids = Solids(centre, _axes(yaw, pitch), half, half - radii, curvature, taper)

    lamps = [[light for piece in room.pieces for light in piece.lights] for room in rooms]
    lights = [[room.sun, *room.lights, *own] for room, own in zip(rooms, lamps, strict=True)]
    light_rows = [[_light_row(light) for light in own] for own in lights]
    light_table = padded_table(light_rows, device, _light_row(NO_LIGHT))[..., None, None]
    sun, *others = (Lights(*slot.split([3, 1, 3, 3, 1])) for slot in light_table.unbind(2))
    window_rows = [[_window_row(window) for window in room.windows] for room in rooms]
    windows = padded_table(window_rows, device, (0, 0, 0, 0, 0, 0, 1))[..., None, None]
    return Stage(
        solids=solids,
        occluders=half - radii * (1 - 0.5**0.5),
        materials=torch.cat([to_linear(colours), textures]),
        labels=labels.long(),
        exists=exists > 0,
        casts_shadow=casts_shadow > 0,
        lights=others,
        sun=sun,
        windows=list(windows.unbind(2)),
        views=torch.tensor([VIEWS.index(room.view) for room in rooms], device=device),
    )


def padded_table(
    rows: Sequence[Sequence[Sequence[float]]], device: torch.device, blank: Sequence[float] = ()
) -> Tensor:
    """Each room's rows of C numbers as (C, B, N), filled up with `blank`, or else with zeros."""
    columns = len(blank) or len(rows[0][0])
    table = np.zeros((len(rows), max(map(len, rows)), columns), dtype=np.float32)
    table[:] = blank or 0
    for index, own in enumerate(rows):
        table[index, : len(own)] = np.reshape(own, (len(own), columns))
    return torch.from_numpy(table).permute(2, 0, 1).contiguous().to(device)


def of_parts(field: Tensor, index: Tensor) -> Tensor:
    """A field (..., B, P) at indices into its B * P parts, as (..., *index.shape)."""
    flat = field.flatten(-2)
    picked = flat.gather(-1, index.flatten().expand(*flat.shape[:-1], -1))
    return picked.view(*flat.shape[:-1], *index.shape)


def _part_row(part: Part) -> tuple[float, ...]:
    rest = part.taper, part.yaw, part.pitch, part.casts_shadow, LABEL_INDICES[part.label], 1
    return *part.centre, *part.half, *part.radii, *rest, *_material_row(part.material)


def _material_row(material: Material) -> tuple[float, ...]:
    colour, second, cell, *pattern, grain_size, gloss, glow = material
    return *colour, *second, *cell, *pattern, *grain_size, gloss, glow


def _light_row(light: Light) -> tuple[float, ...]:
    return *light.position, light.radius, *light.intensity, *light.axis, light.reach


def _window_row(window: Window) -> tuple[float, ...]:
    return *window.pose, window.width, window.sill, window.head, window.panes


def _axes(yaw: Tensor, pitch: Tensor) -> Tensor:
    """The right, up and forward vectors of parts, as rows (3, 3, ...)."""
    right = torch.stack([yaw.cos(), torch.zeros_like(yaw), -yaw.sin()])
    up = torch.stack([pitch.sin() * yaw.sin(), pitch.cos(), pitch.sin() * yaw.cos()])
    forward = torch.stack([pitch.cos() * yaw.sin(), -pitch.sin(), pitch.cos() * yaw.cos()])
    return torch.stack([right, up, forward])
