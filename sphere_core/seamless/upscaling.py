"""Enlarge a panorama with a model that knows only flat pictures."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from ..filters.spatial import ramp, scale
from ..geometry import Equirect, Perspective, resample
from ..geometry.windows import cap_window
from ..runtime.progress import Progress
from ..views.edits.compositing import redrawn
from .tiles import in_tiles

OVERLAP = 32  # pixels
AGAIN = 2  # the model runs again while its picture is this many times too small
CAP = (22, 30)  # degrees from a pole, between which its own view fades out


def upscale(
    model: Callable[[Tensor], Tensor],
    panorama: Tensor,
    width: int,
    tile: int,
    progress: Progress = iter,
) -> Tensor:
    """One panorama (1, 3, H, W) at a new `width`. `model` enlarges a picture in 0..1.

    Near a pole a flat model's texture would be squeezed into rays, so each is enlarged from a
    view of its own. Light beyond 0..1 is carried past the model.
    """
    factor, shown = math.ceil(width / panorama.shape[-1]), panorama.clamp(0, 1)

    def enlarge(piece: Tensor) -> Tensor:
        size = torch.Size(side * factor for side in piece.shape[-2:])
        larger = model(piece)
        while piece.shape[-1] < larger.shape[-1] <= size[1] / AGAIN:
            piece, larger = larger, model(larger)
        return scale(larger, size)

    sphere, result = (
        Equirect(width, width // 2),
        in_tiles(enlarge, shown, tile, OVERLAP, 1, progress),
    )
    if result.shape[-2:] != (sphere.height, sphere.width):
        result = resample(result, Equirect(result.shape[-1], result.shape[-2]), sphere, "sharp")
    fov = 2 * CAP[1] + 10
    side = math.ceil(panorama.shape[-1] / math.pi * math.tan(math.radians(fov / 2)))
    for pitch in (90, -90):
        small, large = (Perspective(n, n, fov, pitch=pitch) for n in (side, side * factor))
        view = enlarge(resample(shown, Equirect.of(shown), small, "sharp").clamp_(0, 1))
        window, rows, _ = cap_window(sphere, 0, pitch, CAP[1])
        latitude = 90 - (torch.arange(sphere.height)[rows, None] + 0.5) * (180 / sphere.height)
        share = 1 - ramp((latitude - pitch).abs(), *CAP)
        result[..., rows, :].lerp_(resample(view, large, window, "sharp"), share)
    return redrawn(result.clamp_(0, 1), panorama)
