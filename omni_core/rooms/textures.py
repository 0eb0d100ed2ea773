"""Procedural textures, filtered over each pixel's footprint so that they don't alias."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from .lighting import line_share

FEATURES = 32  # across the table of noise, at its lowest octave


def albedo(materials: Tensor, uv: Tensor, footprint: Tensor) -> Tensor:
    """Linear colours (3, ...) of a `Stage`'s materials at places (2, ...) on their surfaces.

    The `footprint` (2, ...) is a pixel's radius along u and v.
    """
    colour, second, cell, pattern, grain_size, _ = materials.split([3, 3, 2, 6, 2, 2])
    stagger, tone, chequer, joint, joint_shade, grain = pattern
    row = (uv[1] / cell[1]).floor()
    shifted = torch.stack([uv[0] + row * stagger * cell[0], uv[1]])
    column = (shifted[0] / cell[0]).floor()
    own = hashed(column, row)
    to_edge = (0.5 - ((shifted / cell) % 1 - 0.5).abs()) * cell
    sharpness = (to_edge / footprint).clamp_(max=1).prod(0)
    by_cell = tone * (own - 0.5) + chequer * ((column + row) % 2 - 0.5)

    contrast = (grain_size / (3 * footprint)).clamp_(max=1).amin(0)
    by_noise = grain * contrast * noise(uv / grain_size + 17 * own * (tone > 0))
    blend = (0.5 + by_cell * sharpness + by_noise).clamp_(0, 1)
    on_joint = line_share(shifted, cell, joint, footprint).sum(0).clamp_(0, 1)
    return torch.lerp(colour, second, blend).mul_(1 + on_joint * (joint_shade - 1))


def hashed(column: Tensor, row: Tensor | float) -> Tensor:
    """A number in 0..1 for each pair of whole numbers, by arithmetic that no device rounds."""
    mixed = (column * 37 + row * 101) % 289
    for _ in range(2):
        mixed = ((34 * mixed + 10) * mixed) % 289
    return mixed / 289


def noise(uv: Tensor) -> Tensor:
    """Fractal noise (...) of about -0.5..0.5 at places (2, ...), with features one unit across."""
    folded = ((uv / FEATURES) % 4 - 2).abs() - 1
    grid = folded.flatten(1).T[None, None]
    table = _noise_table().to(uv.device)
    return F.grid_sample(table, grid, align_corners=True).view_as(uv[0])


@cache
def _noise_table() -> Tensor:
    """Three octaves of value noise, (1, 1, 512, 512)."""
    generator = np.random.RandomState(0)  # whose stream NumPy keeps the same in every release
    table = torch.zeros(1, 1, 512, 512)
    for octave in range(3):
        side = 2 * FEATURES * 2**octave
        values = torch.from_numpy(generator.uniform(-0.5, 0.5, (1, 1, side, side))).float()
        table += F.interpolate(values, 512, mode="bicubic") * 0.8 / 2**octave
    return table
