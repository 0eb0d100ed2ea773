"""Bring a frame and its mask into the state from which Repaint starts."""

from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from ..filters.spatial import scale
from ..frames.frame import Frame
from ..frames.warping import UNKNOWN
from ..geometry import Equirect
from ..runtime.memory import empty_mask
from ..runtime.report import Report
from ..steps.heal import Heal
from ..steps.step import run_steps
from ..views.curves import as_picture
from ..views.layout import polar_weight
from ..views.missing import resize_sphere

MIN_WIDTH = 32
MASK_FADE = (22, 32)  # degrees from a pole, between which its mask fades out
MIN_EMPTY_SHARE = 0.9  # of a mask, from which it is healed before it is painted


class Scene(NamedTuple):
    """A sphere's `frame`, and the `mask` (eyes, 1, H, W) of what to paint on it.

    Missing parts are filled as far as `fill` marks them, or without that, as far as the mask does.
    """

    frame: Frame
    mask: Tensor
    fill: Tensor | None = None

    def eye(self, index: int, device: torch.device) -> "Scene":
        """One eye's scene, on a device."""
        fill = None if self.fill is None else self.fill[index, None].to(device)
        return Scene(self.frame.eye(index).to(device), self.mask[index, None].to(device), fill)


def prepare(
    frame: Frame, mask: Tensor | None, width: int, strength: float, poles: bool, report: Report
) -> Scene:
    """The scene of a sphere as a picture of the `width` to paint.

    The given `mask` and the `poles` are painted, or with neither, everything. Below strength 1,
    missing parts are filled only where the given mask marks them.
    """
    sphere = frame.require_sphere("The panorama")
    if min(sphere.width, width or MIN_WIDTH) < MIN_WIDTH:
        raise ValueError(
            f"A panorama under {MIN_WIDTH} pixels wide can't be repainted. Enlarge it."
        )
    if frame.encoding.is_data:
        report.note(f"It held {frame.encoding.value}, and comes back as a colour picture.")
    if frame.is_stereo:
        report.doubt(
            "Both eyes get the same views and seeds, but a flat model can't keep two eyes "
            "consistent. Check the pair in a headset."
        )
    frame = as_picture(frame).in_floats().erased()
    if mask is not None and strength > 0:
        frame = _healed_if_empty(frame, mask, strength)
    if width and width != sphere.width:
        frame = resize_sphere(frame, Equirect.at_width(width), "smooth")

    like = frame.pixels[:, :1]
    if mask is not None:
        mask = scale(mask, like.shape[-2:]).expand_as(like)
        if not poles:
            return Scene(frame, mask)
    automatic = polar_weight(like, MASK_FADE).expand_as(like) if poles else torch.ones_like(like)
    fill = None
    if frame.missing is not None and strength < 1:
        report.note("Missing parts stay missing. To paint them, mask them or set strength to 1.")
        automatic = automatic * (frame.missing < UNKNOWN)
        fill = empty_mask(like) if mask is None else mask
    return Scene(frame, automatic if mask is None else mask.maximum(automatic), fill)


def _healed_if_empty(frame: Frame, mask: Tensor, strength: float) -> Frame:
    """Heal a masked part that is black, so that the model starts from the right surface."""
    is_black = (frame.pixels == 0).all(1, keepdim=True)
    if not (mask * is_black).sum() > MIN_EMPTY_SHARE * mask.sum():
        return frame
    unmasked = frame if frame.missing is None else frame.with_missing(frame.missing * (mask == 0))
    try:
        healed = run_steps([Heal((mask > 0).to(mask))], unmasked, Report())
    except ValueError:
        if strength < 1:
            raise ValueError(
                "The masked part is empty and large, and would stay dark. Set strength to 1."
            ) from None
        return frame
    return replace(unmasked, pixels=healed.pixels)
