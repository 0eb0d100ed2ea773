"""Seam-aware padding (Eq. 3 and 4): fill each patch's corners from its neighbours."""

from functools import lru_cache

import torch
from einops import rearrange
from torch import Tensor

from ..geometry.icosahedron import PATCHES, Icosahedron
from ..geometry.projection import Chart, centres
from ..vae.codec import STRIDE


def cells_at(chart: Chart, directions: Tensor) -> tuple[Tensor, Tensor]:
    """The number of a square chart's cell in each direction, and whether it has one there."""
    size, (u, v, weight) = chart.width, chart.locate(directions)
    # Many fall midway between two cells. The inner one is always a patch's own.
    column, row = ((((1 - 0.05 / size) * t + 1) * (size / 2)).long() for t in (u, v))
    return row * size + column, weight > 0


def own_cells(size: int) -> Tensor:
    """The cells (size, size) that are a patch's own: its diamond, less its two right edges."""
    offsets = 2 * torch.arange(size) + 1 - size
    return (offsets + 1).abs() + offsets.abs()[:, None] < size


@lru_cache(maxsize=16)
@torch.inference_mode(False)
def padding_table(size: int, device: torch.device) -> Tensor:
    """For each of the 10 * size² cells, the own cell of any patch that lies in its direction.

    Two patches are solved, and the rest follow by turns of 72°.
    """
    if size == 1:
        return torch.arange(PATCHES, device=device)
    charts = [tile.chart for tile in Icosahedron(size).tiles]
    steps, area = centres(size, torch.empty(0, dtype=torch.float64)), size * size
    directions = torch.stack([chart.directions(steps, steps[:, None]) for chart in charts[:2]])
    table = torch.arange(2 * area).view(2, size, size)
    for patch in range(2):
        corners = ~own_cells(size)
        wanted, found = directions[patch][corners], table[patch][corners]
        for neighbour in ((patch + step) % PATCHES for step in (-2, -1, 1, 2)):
            cells, seen = cells_at(charts[neighbour], wanted)
            found = torch.where(seen, neighbour * area + cells, found)
        table[patch][corners] = found
    turns = torch.arange(0, PATCHES, 2)[:, None] * area
    table = ((table.flatten() + turns) % (PATCHES * area)).flatten()
    return table[table].int().to(device)  # a right edge is the next patch's left


@lru_cache(maxsize=8)
def corner_sources(size: int, device: torch.device) -> list[list[tuple[Tensor, int, Tensor]]]:
    """`padding_table` for each patch, as (some cells, the patch that fills them, from where)."""
    area, patches = size * size, []
    table = padding_table(size, torch.device("cpu")).view(-1, area)
    for patch, sources in enumerate(table):
        moved, parts = sources != torch.arange(patch * area, (patch + 1) * area), []
        for neighbour in (sources[moved] // area).unique().tolist():
            cells = (moved & (sources // area == neighbour)).nonzero()[:, 0]
            parts.append((cells.int().to(device), neighbour, (sources[cells] % area).to(device)))
        patches.append(parts)
    return patches


@lru_cache(maxsize=8)
def own_ranks(size: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The numbers of a patch's own cells, and for each cell, its rank among them or any other."""
    own = own_cells(size).flatten()
    ranks = (own.cumsum(0) - 1).clamp(min=0)
    return own.nonzero()[:, 0].int().to(device), ranks.int().to(device)


@lru_cache(maxsize=16)
@torch.inference_mode(False)
def own_tables(size: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The numbers of a patch's own cells, and `padding_table` in terms of a scene's own cells."""
    own = own_cells(size).flatten() | (size == 1)
    ranks = own.repeat(PATCHES).cumsum(0) - 1
    sources = ranks[padding_table(size, torch.device("cpu"))]
    return own.nonzero()[:, 0].to(device), sources.to(device)


def seam_pad(maps: Tensor) -> Tensor:
    """Overwrite the corners of (scenes * 10, C, size, size), in one gather."""
    require_patches(maps)
    size = maps.shape[-1]
    cells = rearrange(maps, "(b p) c h w -> b (p h w) c", p=PATCHES)
    padded = cells.index_select(1, padding_table(size, maps.device))
    result = rearrange(padded, "b (p h w) c -> (b p) c h w", p=PATCHES, h=size)
    # Given another memory layout, a convolution would copy its weights into that one too.
    return result.contiguous() if maps.is_contiguous() else result


def require_patches(maps: Tensor, name: str = "This batch", count: int = PATCHES) -> None:
    """Reject what can't be whole scenes of `count` square patches."""
    if maps.ndim != 4 or not len(maps) or len(maps) % count:
        raise ValueError(
            f"{name} has shape {tuple(maps.shape)}, but a sphere is {count} patches, so the batch "
            f"must be a multiple of {count}. Use Empty Sphere or Encode Sphere, and don't cut it."
        )
    height, width = maps.shape[-2:]
    if height != width or (width % 2 and width > 1):
        raise ValueError(
            f"{name} holds {width}x{height} maps, but patches are squares of an even size. "
            "Take out any node that resizes or tiles the latent."
        )


def stack(maps: Tensor, count: int = PATCHES) -> Tensor:
    """Patches as one picture a scene, in the `Icosahedron` projection."""
    return rearrange(maps, "(b p) c h w -> b c (p h) w", p=count)


def unstack(picture: Tensor, count: int = PATCHES) -> Tensor:
    """Pictures in the `Icosahedron` projection as patches (scenes * 10, C, size, size)."""
    return rearrange(picture, "b c (p h) w -> (b p) c h w", p=count)


def size_conditioning(latent_size: int) -> list[int]:
    """SDXL's original size, crop and target size: each patch is a whole picture."""
    side = STRIDE * latent_size
    return [side, side, 0, 0, side, side]
