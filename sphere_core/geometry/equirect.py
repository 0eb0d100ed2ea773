"""The equirectangular projection: longitude across, latitude down."""

import math
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional as F

from ..choices import advice_for_shape
from .projection import Chart, join


@dataclass(frozen=True)
class Equirect(Chart):
    """The whole sphere, with the direction (`yaw`, `pitch`) at the picture's centre."""

    broadcasts: ClassVar[bool] = True

    @classmethod
    def of(cls, image: Tensor) -> "Equirect":
        """The projection of a level, full panorama (..., H, W)."""
        require_full_sphere(image)
        return cls(image.shape[-1], image.shape[-2])

    @classmethod
    def at_width(cls, width: int) -> "Equirect":
        """A level, full panorama."""
        if width % 2:
            raise ValueError(f"A 2:1 panorama can't be {width} pixels wide. Use an even width.")
        return cls(width, width // 2)

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        return _rays(u * math.pi, v * (-math.pi / 2))

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        longitude, latitude = _longitude_latitude(rays)
        return longitude / math.pi, latitude / (-math.pi / 2), torch.ones_like(longitude)

    def pad(self, image: Tensor, margin: int) -> Tensor:
        """Columns wrap at the seam. Past a pole lie the same rows, half a turn away."""
        height, width = image.shape[-2:]
        padded = F.pad(image, [margin] * 4)
        inner = padded[..., margin : margin + width]
        rows = torch.arange(margin, device=image.device).clamp(max=height - 1)
        inner[..., :margin, :] = image[..., rows.flip(0), :].roll(width // 2, -1)
        inner[..., margin + height :, :] = image[..., -1 - rows, :].roll(width // 2, -1)
        sides = inner[..., torch.arange(-margin, margin, device=image.device) % width]
        padded[..., :margin] = sides[..., :margin]
        padded[..., margin + width :] = sides[..., margin:]
        return padded


@dataclass(frozen=True)
class PartialEquirect(Chart):
    """`fov` degrees of longitude by `vertical_fov` of latitude, centred on `latitude`."""

    fov: float = 180.0
    vertical_fov: float = 180.0
    latitude: float = 0.0
    broadcasts: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        reach = abs(self.latitude) + self.vertical_fov / 2
        if not (0 < self.fov < 360.001 and self.vertical_fov > 0 and reach < 90.001):
            raise ValueError(
                f"{self.fov:g}° by {self.vertical_fov:g}° around latitude {self.latitude:g} "
                "doesn't fit on the sphere. Use a smaller fov or pitch, or a wider picture."
            )

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        latitude = self.latitude - v * (self.vertical_fov / 2)
        return _rays((u * (self.fov / 2)).deg2rad(), latitude.deg2rad())

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        longitude, latitude = (angle.rad2deg() for angle in _longitude_latitude(rays))
        u, v = longitude / (self.fov / 2), (self.latitude - latitude) / (self.vertical_fov / 2)
        return u, v, (u.abs().maximum(v.abs()) < 1 + 1e-6).to(u)

    def pad(self, image: Tensor, margin: int) -> Tensor:
        return pad_band(image, margin, self.fov)


def pad_band(image: Tensor, margin: int, fov: float) -> Tensor:
    """Repeat a band's edges. One that goes all the way round wraps at the seam."""
    rows = F.pad(image, [0, 0, margin, margin], mode="replicate")
    if fov <= 359.999:
        return F.pad(rows, [margin, margin, 0, 0], "replicate")
    sides = rows[..., torch.arange(-margin, margin, device=rows.device) % rows.shape[-1]]
    return torch.cat([sides[..., :margin], rows, sides[..., margin:]], -1)


def _rays(longitude: Tensor, latitude: Tensor) -> Tensor:
    ring = latitude.cos()
    return join(ring * longitude.sin(), latitude.sin(), ring * longitude.cos())


def _longitude_latitude(rays: Tensor) -> tuple[Tensor, Tensor]:
    x, y, z = rays.movedim(-1, 0).contiguous()
    return torch.atan2(x, z), torch.atan2(y, (x * x + z * z).sqrt())  # asin is coarse at the poles


def is_two_to_one(width: int, height: int) -> bool:
    """Whether a size is a sphere's, give or take the few pixels that stitchers and editors do."""
    return abs(width - 2 * height) <= min(8, max(1, width // 100))


def require_full_sphere(image: Tensor, name: str = "This image") -> None:
    """Reject an image (..., H, W) that is not 2:1."""
    height, width = image.shape[-2:]
    if not is_two_to_one(width, height):
        raise ValueError(
            f"{name} is {width}x{height}, but a full panorama is twice as wide as it is tall "
            f"(2:1). {advice_for_shape(width, height)}"
        )
