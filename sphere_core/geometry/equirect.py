"""The equirectangular projection: longitude across, latitude down."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from .projection import Chart


@dataclass(frozen=True)
class Equirect(Chart):
    """The whole sphere, with the direction (`yaw`, `pitch`) at the picture's centre."""

    @classmethod
    def of(cls, image: Tensor) -> "Equirect":
        """The projection of a level, full panorama (..., H, W)."""
        require_full_sphere(image)
        return cls(image.shape[-1], image.shape[-2])

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        longitude, latitude = u * math.pi, v * (-math.pi / 2)
        ring = latitude.cos()
        return torch.stack([ring * longitude.sin(), latitude.sin(), ring * longitude.cos()], -1)

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, y, z = rays.movedim(-1, 0).contiguous()
        latitude = torch.atan2(y, (x * x + z * z).sqrt())  # asin loses precision at the poles
        return torch.atan2(x, z) / math.pi, latitude / (-math.pi / 2), torch.ones_like(x)

    def pad(self, image: Tensor, margin: int) -> Tensor:
        """Columns wrap at the seam. Past a pole lie the same rows, half a turn away."""
        height, width = image.shape[-2:]
        rows = torch.arange(margin, device=image.device).clamp(max=height - 1)
        north, south = (
            image[..., beyond, :].roll(width // 2, -1) for beyond in (rows.flip(0), -1 - rows)
        )
        columns = torch.arange(-margin, width + margin, device=image.device) % width
        return torch.cat([north, image, south], -2)[..., columns]


def require_full_sphere(image: Tensor, name: str = "This image") -> None:
    """Reject an image (..., H, W) that is not 2:1, give or take the rounding of an odd width."""
    height, width = image.shape[-2:]
    if abs(width - 2 * height) > 1:
        raise ValueError(
            f"{name} is {width}x{height}, but a full panorama is twice as wide as it is tall "
            f"(2:1). If it shows the whole sphere, resize it to {2 * height}x{height}. "
            "If it is an ordinary photo, project it onto a panorama first."
        )
