"""How likely each pixel of the nadir's view is to show the support, or its shadow."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ...filters.colour import hdr_from_display, to_srgb
from ...filters.inpainting.smooth import fill_smoothly
from ...frames.frame import Frame
from ...geometry import Fisheye, resample
from ...geometry.windows import cap_window
from ...runtime.memory import as_float
from .network import VIEW, bundled_network, network_input, view_offsets

FLIPS = ((), (2,), (3,), (2, 3))  # of the view. Where their answers differ, the mean is unsure.
MIDDLE_GREY = 0.18


def nadir_camera(frame: Frame) -> Fisheye:
    """The network's view, aimed at the camera's own nadir."""
    return frame.metadata.nadir().mount(VIEW)


def chances_of(frame: Frame, flips: int = len(FLIPS)) -> Tensor:
    """The probabilities (2, h, w) of support and of shadow, in either eye, on the CPU."""
    views = _display_views(frame)
    return torch.stack([_mean_over(FLIPS[:flips], view) for view in views.split(1)]).amax(0)


def in_nadir_view(planes: Tensor, frame: Frame) -> Tensor:
    """Planes (eyes, C, H, W) of a frame's sphere as its `nadir_camera` sees them, on the CPU."""
    camera = nadir_camera(frame)
    window = cap_window(frame.require_sphere(), camera.yaw, camera.pitch, camera.fov / 2)
    return as_float(resample(window.crop(planes), window.chart, camera)).float().cpu()


def _display_views(frame: Frame) -> Tensor:
    """Each eye's view in 0..1. An HDR is exposed for its floor, and missing parts are smoothed."""
    views = in_nadir_view(frame.pixels, frame)
    if frame.missing is not None:
        known = (in_nadir_view(frame.missing, frame) == 0) * VIEW.valid_mask(views)
        views = torch.where(known > 0, views, fill_smoothly(views, known))
    if not frame.encoding.is_light:
        return views.clamp(0, 1)
    light = hdr_from_display(replace(frame, pixels=views).display_values())
    return to_srgb(light * MIDDLE_GREY / light.median().clamp(min=1e-6))


@torch.no_grad()
def _mean_over(flips: Sequence[tuple[int, ...]], view: Tensor) -> Tensor:
    flipped = torch.cat([view.flip(axes) for axes in flips])
    features = network_input(flipped, view_offsets().expand(len(flips), -1, -1, -1))
    logits = bundled_network()(features.contiguous(memory_format=torch.channels_last))
    restored = [each.flip(axes) for each, axes in zip(logits.split(1), flips, strict=True)]
    return torch.cat(restored).sigmoid().mean(0)
