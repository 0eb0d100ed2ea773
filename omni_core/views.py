"""A panorama as six viewports, as their latents, and back."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from einops import rearrange
from torch import Tensor

from ..sphere_core.edits import fill_masked, transfer_edit
from ..sphere_core.geometry import Equirect, Viewports, resample
from ..sphere_core.geometry.viewports import AIMS
from ..sphere_core.vae import CHANNELS, STRIDE
from .model.config import PATCH

VIEW_STRIDE = STRIDE * PATCH  # pixels a token


@dataclass(frozen=True)
class Views:
    """Pixels (B, 6, 3, S, S) in 0..1, and the layout that says where they look."""

    pixels: Tensor
    layout: Viewports

    @property
    def natural_width(self) -> int:
        """The panorama width that holds the views' detail: the paper's 1024 for 256 px."""
        return 4 * self.layout.size


def latent_shape(layout: Viewports) -> tuple[int, int, int, int]:
    """(V, C, h, w) of one panorama."""
    if layout.size % VIEW_STRIDE:
        raise ValueError(f"Views can't be {layout.size} px. Use a multiple of {VIEW_STRIDE}.")
    return len(AIMS), CHANNELS, layout.size // STRIDE, layout.size // STRIDE


def split(panorama: Tensor, layout: Viewports, mask: Tensor | None = None) -> Views:
    """Cut panoramas (B, 3, H, W) into views. `mask` goes black, which Omni² reads as a hole."""
    known = panorama if mask is None else panorama * (1 - mask)
    stacked = resample(known, Equirect.of(panorama), layout, "sharp")
    return Views(rearrange(stacked, "b c (v h) w -> b v c h w", h=layout.size).clamp(0, 1), layout)


def stitch(views: Views, width: int = 0) -> Tensor:
    """Blend viewports into panoramas (B, 3, width / 2, width), by default at their own size."""
    width = width or views.natural_width
    stacked = rearrange(views.pixels, "b v c h w -> b c (v h) w")
    return resample(stacked, views.layout, Equirect(width, width // 2), "sharp").clamp_(0, 1)


def stitch_onto(views: Views, original: Tensor, mask: Tensor | None = None) -> Tensor:
    """Put edited views into their `original` (B, 3, H, W), at its size.

    With a `mask` (B, 1, H, W), the views fill what it marks. With none, they are compared with
    the original's own views to find what the edit changed.
    """
    width = min(views.natural_width, original.shape[-1])
    after = stitch(views, width)
    if mask is not None:
        return fill_masked(original, after, mask)
    return transfer_edit(original, stitch(split(original, views.layout), width), after)


def map_views(function: Callable[[Tensor], Tensor], views: Tensor) -> Tensor:
    """Apply a function of pictures (N, C, H, W), such as half of a VAE, to (B, V, C, H, W)."""
    return torch.stack([function(panorama) for panorama in views])
