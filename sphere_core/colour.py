"""The sRGB transfer curve (IEC 61966-2-1)."""

import torch
from torch import Tensor


def to_linear(srgb: Tensor) -> Tensor:
    """Light from display values in 0..1."""
    return torch.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(light: Tensor) -> Tensor:
    """Display values from light, clipped to 0..1."""
    light = light.clamp(0, 1)
    return torch.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
