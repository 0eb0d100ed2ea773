"""A dual fisheye with a real camera's flaws."""

import math

import torch
from torch.nn import functional as F

from .sphere import erp_rays, turned


def flawed_pair(panorama, size, misalignment=1, decentring=3, vignetting=0.4, gap=0.15, fov=195):
    """Two circles of `size` pixels. The back lens is turned by degrees, and darker by `gap`."""
    halves, steps = [], torch.arange(size, dtype=torch.float64) + 0.5 - size / 2
    for back, (right, down) in enumerate([(0.6, -0.8), (-1.0, 0.0)]):
        x, y = torch.meshgrid(steps - right * decentring, down * decentring - steps, indexing="xy")
        radius = x.hypot(y) / (size / 2)
        angle, bearing = radius * math.radians(fov / 2), torch.atan2(y, x)
        rays = torch.stack(
            [angle.sin() * bearing.cos(), angle.sin() * bearing.sin(), angle.cos()], -1
        )
        off = back * misalignment / math.sqrt(3)
        x, y, z = turned(rays, yaw=180 * back + off, pitch=-off, roll=off).unbind(-1)
        grid = torch.stack([torch.atan2(x, z) / math.pi, y.asin() / (-math.pi / 2)], -1).float()
        seen = F.grid_sample(panorama, grid[None], "bicubic", "border", align_corners=False)
        halves.append(seen * (1 - vignetting * radius**2) * (1 - back * gap) * (radius < 1))
    return (torch.cat(halves, -1).float().clamp(0, 1) * 255).round() / 255


def with_plain_ring(panorama):
    """A panorama with nothing but one grey within 17° of where two lenses meet."""
    return torch.where(erp_rays(panorama.shape[-1])[..., 2].abs() < 0.3, 0.6, panorama)
