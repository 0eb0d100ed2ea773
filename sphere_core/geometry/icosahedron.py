"""ASIG's subdivided icosahedron, unfolded as ten diamond patches (§3.1).

A patch is two faces, drawn as the diamond |u| + |v| <= 1 of a square map. The square's corners
hold the neighbouring faces, unfolded across the shared edges. At level L the map has 2^(L+1)
cells a side, and the diamond has one for each of its 2 * 4^L triangles: the cell centred on that
triangle's left edge. Barycentres would not line up from one level to the next.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional as F

from .projection import Chart, Tile

PATCHES = 10
HALF_WIDTH = math.atan(2) / 2  # radians from a diamond's centre to its left and right vertices
HALF_HEIGHT = math.pi / 2 - HALF_WIDTH
TABLE_LEVEL = 9  # finer triangles are interpolated


def vertices(level: int) -> Tensor:
    """The mesh of a diamond around +z, as (n + 1, n + 1, 3) with n = 2^level.

    [0, 0] is the top vertex, [n, 0] the left and [0, n] the right. Each level splits every edge
    at its midpoint, and puts that back on the sphere.
    """
    (x, side), (y, tip) = ((math.sin(a), math.cos(a)) for a in (HALF_WIDTH, HALF_HEIGHT))
    corners = [[[0, y, tip], [x, 0, side]], [[-x, 0, side], [0, -y, tip]]]
    mesh = torch.tensor(corners, dtype=torch.float64)
    for _ in range(level):
        finer = mesh.new_empty(2 * len(mesh) - 1, 2 * len(mesh) - 1, 3)
        finer[::2, ::2] = mesh
        finer[1::2, ::2] = mesh[1:] + mesh[:-1]
        finer[::2, 1::2] = mesh[:, 1:] + mesh[:, :-1]
        finer[1::2, 1::2] = mesh[1:, :-1] + mesh[:-1, 1:]
        mesh = F.normalize(finer, dim=-1)
    return mesh


@dataclass(frozen=True)
class Diamond(Chart):
    """One patch. It draws its whole square, but only the diamond is ever read."""

    plain_edges: ClassVar[bool] = True

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        """A corner mirrors the diamond in their shared edge, both flat and on the sphere."""
        beyond = (u.abs() + v.abs() - 1).clamp(min=0)
        folded = _read(_tables(u.device, u.dtype)[0], u.abs() - 1.5 * beyond, beyond / 2 - v.abs())
        rays = F.normalize(folded, dim=-1)
        edge = rays.new_tensor(_edge_normal())
        rays = torch.where(
            beyond[..., None] > 0, rays - 2 * (rays * edge).sum(-1, True) * edge, rays
        )
        signs = [torch.where(u < 0, -1, 1), torch.where(v > 0, -1, 1), torch.ones_like(u)]
        return rays * torch.stack(signs, -1)

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        flat_u, flat_v, ahead = _on_faces(rays)
        u, v = _read(_tables(rays.device, rays.dtype)[1], flat_u, flat_v).unbind(-1)
        return u, v, (ahead & (flat_u.abs() + flat_v.abs() < 1 + 1e-5)).to(u)


@dataclass(frozen=True)
class Icosahedron:
    """Ten patches of `size` pixels, stacked from the top.

    Patch p is centred on yaw 36p. The even ones meet at the zenith, and the odd at the nadir.
    """

    size: int

    @classmethod
    def at_level(cls, level: int) -> "Icosahedron":
        """The mesh after `level` subdivisions."""
        return cls(2 ** (level + 1))

    def __str__(self) -> str:
        return f"ten patches at level {math.log2(self.size) - 1:g}"

    @property
    def width(self) -> int:
        return self.size

    @property
    def height(self) -> int:
        return PATCHES * self.size

    @property
    def tiles(self) -> tuple[Tile, ...]:
        size, tilt = self.size, math.degrees(HALF_WIDTH)
        return tuple(
            Tile(Diamond(size, size, yaw=36 * p, pitch=-tilt if p % 2 else tilt), p * size, 0)
            for p in range(PATCHES)
        )


def _on_faces(rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """(u, v) where rays meet the planes of the diamond's two faces, and whether that is ahead."""
    x, y, z = rays.unbind(-1)
    tip = y / math.sin(HALF_HEIGHT)
    total = tip.abs() + (z - tip.abs() * math.cos(HALF_HEIGHT)) / math.cos(HALF_WIDTH)
    scale = total.clamp(min=1e-6)
    return x / (math.sin(HALF_WIDTH) * scale), -tip / scale, total > 0


def _read(table: Tensor, u: Tensor, v: Tensor) -> Tensor:
    """Interpolate a table (1, C, n + 1, n + 1), laid out as `vertices`, at (u, v): (..., C)."""
    grid = torch.stack([v + u, v - u], -1).reshape(1, 1, -1, 2)
    # Clamping stands for border padding, which Apple's GPU lacks in older torch.
    values = F.grid_sample(table, grid.clamp_(-1, 1), align_corners=True)
    return values[0, :, 0].T.reshape(*u.shape, -1)


@cache
def _edge_normal() -> list[float]:
    """Of the great circle through the top and right vertices."""
    top, right = vertices(0)[0]
    return F.normalize(top.cross(right, dim=0), dim=0).tolist()


@cache
@torch.inference_mode(False)
def _tables(device: torch.device, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """Rays by their (u, v), and (u, v) by where rays meet the flat faces.

    The two differ by at most 1.3°, so a fixed-point iteration inverts one into the other.
    """
    if (device.type, dtype) != ("cpu", torch.float64):
        rays, places = _tables(torch.device("cpu"), torch.float64)
        return rays.to(device, dtype), places.to(device, dtype)
    rays = vertices(TABLE_LEVEL).movedim(-1, 0)[None].contiguous()
    steps = torch.linspace(0, 1, rays.shape[-1], dtype=dtype)
    wanted = torch.stack([steps - steps[:, None], steps + steps[:, None] - 1])
    places = wanted
    for _ in range(12):
        places = places + wanted - torch.stack(_on_faces(_read(rays, *places))[:2])
    return rays, places[None]
