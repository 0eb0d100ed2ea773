"""A panorama as six viewports, as their latents, and back."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from einops import rearrange
from torch import Tensor

from ..sphere_core.filters.spatial import dilate, resize
from ..sphere_core.frames.metadata import Metadata
from ..sphere_core.geometry import Equirect, Viewports, resample
from ..sphere_core.geometry.viewports import AIMS
from ..sphere_core.runtime.progress import check_interrupt
from ..sphere_core.runtime.report import Report
from ..sphere_core.vae.codec import CHANNELS, STRIDE
from ..sphere_core.views.edits.changes import BLACK
from ..sphere_core.views.edits.compositing import composite
from ..sphere_core.views.edits.edit import Edit, Kind
from .instructions import kind_of, side_of
from .model.config import PATCH

VIEW_STRIDE = STRIDE * PATCH  # pixels a token
TONE_REACH = 1 / 60  # the share of the horizon over which a filling meets the tone beside it
VAE_ERROR = 1.5  # the significance of the VAE's errors in six views, set on seven photographs


@dataclass(frozen=True)
class Views:
    """Pixels (B, 6, 3, S, S) in 0..1, where they look, and the instruction that made them.

    `sources` is the metadata of the panoramas that they come from, if any. `depth_kind` is the
    kind of depth that they hold, if any.
    """

    pixels: Tensor
    layout: Viewports
    instruction: str = ""
    sources: tuple[Metadata, ...] = ()
    depth_kind: str = ""

    @property
    def natural_width(self) -> int:
        """The panorama width that holds the views' detail: the paper's 1024 for 256 px."""
        return 4 * self.layout.size

    def showing(self, pictures: Tensor) -> "Views":
        """With other pictures (B * 6, 3, S, S), of any size, in the views' place."""
        count, _, height, width = pictures.shape
        if count != self.pixels.shape[:2].numel() or height != width:
            raise ValueError(
                f"{count} pictures of {width}x{height} can't stand for {len(self.pixels)} x 6 "
                "views. Keep them all, square and in their order."
            )
        pixels = pictures.unflatten(0, self.pixels.shape[:2]).clamp(0, 1)
        return replace(self, pixels=pixels, layout=replace(self.layout, size=width))


def latent_shape(layout: Viewports) -> tuple[int, int, int, int]:
    """(V, C, h, w) of one panorama."""
    if layout.size % VIEW_STRIDE:
        raise ValueError(f"Views can't be {layout.size} px. Use a multiple of {VIEW_STRIDE}.")
    return len(AIMS), CHANNELS, layout.size // STRIDE, layout.size // STRIDE


def split(panorama: Tensor, layout: Viewports, mask: Tensor | None = None) -> Views:
    """Cut panoramas (B, 3, H, W) into views. `mask` goes black, which Omni² reads as a hole."""
    known = panorama.clamp(0, 1) if mask is None else panorama.clamp(0, 1) * (1 - mask)
    stacked = resample(known, Equirect.of(panorama), layout, "sharp")
    return Views(rearrange(stacked, "b c (v h) w -> b v c h w", h=layout.size).clamp(0, 1), layout)


def stitch(views: Views, width: int = 0) -> Tensor:
    """Blend viewports into panoramas (B, 3, width / 2, width), by default at their own size."""
    width = width or views.natural_width
    stacked = rearrange(views.pixels, "b v c h w -> b c (v h) w")
    return resample(stacked, views.layout, Equirect(width, width // 2), "sharp").clamp_(0, 1)


def stitch_onto(
    views: Views,
    original: Tensor,
    mask: Tensor | None = None,
    kind: Kind | None = None,
    report: Report | None = None,
) -> Tensor:
    """Put edited views into their `original` (B, 3, H, W), at its size.

    Unless `kind` is given, the views fill what a `mask` (B, 1, H, W) marks, and with no mask their
    instruction says what kind of edit they hold. A given kind is confined to the mask.
    """
    kind = kind or (kind_of(views.instruction) if mask is None else Kind.REPLACE)
    width = min(views.natural_width, original.shape[-1] // 2 * 2)
    results = []
    for index, after in enumerate(stitch(views, width).split(1)):
        check_interrupt()
        scene, limit = original[index, None], None if mask is None else mask[index, None]
        frame, holes = Equirect.of(after), None
        if kind is Kind.REPLACE and limit is not None:
            holes = limit * (scene.amax(1, keepdim=True) < BLACK)
            near = dilate((resize(limit, after) > 0).to(after), 1, frame.pad)
            edit = Edit(
                kind, frame, after, mask=near, match_tone=True, tone_decay=TONE_REACH * width
            )
        else:
            before = stitch(split(scene, views.layout), width)
            side = side_of(views.instruction)
            edit = Edit(kind, frame, after, before, is_noisy=True, threshold=VAE_ERROR, side=side)
        results.append(composite(edit, scene, holes, limit, report).panorama)
    return torch.cat(results)


def map_views(function: Callable[[Tensor], Tensor], views: Tensor) -> Tensor:
    """Apply a function of pictures (N, C, H, W), such as half of a VAE, to (B, V, C, H, W)."""
    return torch.stack([function(panorama) for panorama in views])
