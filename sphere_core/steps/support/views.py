"""The view of the camera's own nadir, in which the support is looked for."""

from dataclasses import replace

import torch
from torch import Tensor

from ...filters.colour import hdr_from_display, to_srgb
from ...filters.inpainting.smooth import fill_smoothly
from ...frames.frame import Frame
from ...geometry import Fisheye, resample
from ...geometry.windows import cap_window
from ...runtime.memory import as_float
from .network import VIEW

FINENESS = 3  # pixels of a fine view, or of a mask, along each of the network's
MIDDLE_GREY = 0.18
FLOOR_LEVEL = 0.45  # the display value to which a darker floor is raised
DARKEST_FLOOR = 0.03  # below which it is raised no further
FLOOR_SHARE = 0.375  # of a view's width, that is taken for the floor


def nadir_camera(frame: Frame, fineness: int = 1) -> Fisheye:
    """The network's view, aimed at the camera's own nadir, with `fineness` times its pixels."""
    side = fineness * VIEW.width
    return frame.metadata.nadir().mount(replace(VIEW, width=side, height=side))


def in_nadir_view(planes: Tensor, frame: Frame, fineness: int = 1) -> Tensor:
    """Planes (eyes, C, H, W) of a frame's sphere as its `nadir_camera` sees them, on the CPU."""
    camera = nadir_camera(frame, fineness)
    window = cap_window(frame.require_sphere(), camera.yaw, camera.pitch, camera.fov / 2)
    return resample(as_float(window.crop(planes)).float(), window.chart, camera).cpu()


def display_views(frame: Frame, fineness: int = 1) -> Tensor:
    """Each eye's view (eyes, 3, h, w), exposed for its floor and with missing parts smoothed."""
    views = in_nadir_view(frame.pixels, frame, fineness)
    if frame.missing is not None:
        is_valid = nadir_camera(frame, fineness).valid_mask(views)
        known = (in_nadir_view(frame.missing, frame, fineness) == 0) * is_valid
        views = torch.where(known > 0, views, fill_smoothly(views, known))
    if frame.encoding.is_light:
        light = hdr_from_display(replace(frame, pixels=views).display_values())
        views = to_srgb(light * MIDDLE_GREY / light.median().clamp(min=1e-6))
    views = views.clamp(0, 1)
    floor = middle_of(views, round(FLOOR_SHARE * views.shape[-1])).mean()
    return views * (FLOOR_LEVEL / floor.clamp(DARKEST_FLOOR, FLOOR_LEVEL))


def middle_of(planes: Tensor, side: int) -> Tensor:
    """The square of so many pixels at the centre of square planes (..., h, w)."""
    start = (planes.shape[-1] - side) // 2
    return planes[..., start : start + side, start : start + side]
