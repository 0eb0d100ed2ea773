"""Bring a frame and its mask into the state from which Repaint starts."""

from dataclasses import replace

import torch
from torch import Tensor

from ..filters.spatial import scale
from ..frames.frame import Frame
from ..frames.warping import UNKNOWN
from ..geometry import Equirect
from ..runtime.report import Report
from ..steps.heal import Heal
from ..steps.step import run_steps
from ..views.curves import as_picture
from ..views.layout import polar_weight
from ..views.missing import resize_sphere

MIN_WIDTH = 32
POLAR_FADE = (22, 32)  # degrees from a pole, between which its mask fades out
MIN_EMPTY_SHARE = 0.9  # of a mask, from which it is healed before it is painted


def prepare(
    frame: Frame, mask: Tensor | None, width: int, strength: float, poles: bool, report: Report
) -> tuple[Frame, Tensor]:
    """A sphere as a picture of the `width` to paint, and the mask (eyes, 1, H, W) of what to paint.

    That is the given `mask` and the `poles`, or with neither, everything. Below strength 1, missing
    parts are painted only where the given mask marks them.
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
            return frame, mask
    unasked = polar_weight(like, POLAR_FADE).expand_as(like) if poles else torch.ones_like(like)
    if frame.missing is not None and strength < 1:
        report.note("Missing parts stay missing. To paint them, mask them or set strength to 1.")
        unasked = unasked * (frame.missing == 0 if poles else frame.missing < UNKNOWN)
    return frame, unasked if mask is None else mask.maximum(unasked)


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
