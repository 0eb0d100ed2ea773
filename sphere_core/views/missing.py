"""A frame's missing parts: keep their black away from models and filters, and say which to fill."""

from dataclasses import replace

import torch
from torch import Tensor

from ..filters.inpainting.smooth import fill_nearest, fill_smoothly
from ..frames.frame import Encoding, Frame
from ..frames.warping import UNKNOWN, warp_frame
from ..geometry import Equirect, Filter, resample
from .coarse_mask import CoarseMask


def extend_known(frame: Frame) -> Frame:
    """Continue a frame's known pixels into its missing parts, which stay marked as missing."""
    if frame.missing is None or not (hidden := frame.missing >= UNKNOWN).any():
        return frame
    pixels = frame.in_floats().pixels
    if frame.encoding is Encoding.LABELS:
        return replace(frame, pixels=fill_nearest(pixels, ~hidden))
    weights = (1 - frame.missing).masked_fill_(hidden, 0)
    return replace(frame, pixels=torch.where(hidden, fill_smoothly(pixels, weights), pixels))


def resize_sphere(frame: Frame, sphere: Equirect, filter: Filter = "sharp") -> Frame:
    """A whole sphere at another size, with no line along its missing parts, which stay black."""
    if frame.size == (sphere.width, sphere.height):
        return frame
    resized = warp_frame(frame, frame.require_sphere(), sphere, filter)
    resized = replace(resized, projection=sphere)
    if frame.encoding.is_data:  # whose missing parts came from the same pixels as the values
        return resized
    return with_missing_of(resized, frame)


def with_missing_of(resized: Frame, original: Frame) -> Frame:
    """A sphere with the missing parts of its `original` in black. A hard edge stays hard."""
    if original.missing is None:
        return resized
    missing = resample(original.missing, original.require_sphere(), resized.require_sphere())
    is_soft = ((original.missing > 0) & (original.missing < 1)).any()
    missing = missing.masked_fill_(missing >= UNKNOWN, 1) if is_soft else missing.round_()
    return resized.with_missing(missing).erased()


def outline_of(frame: Frame, marked: CoarseMask) -> CoarseMask:
    """The missing parts of a frame that reach beyond a mask, and so are not to be filled."""
    outline = CoarseMask(torch.zeros_like(marked.cells))
    if frame.missing is not None:
        for part in CoarseMask.of(frame.missing, 0.5).parts():
            if part - marked:
                outline |= part
    return outline


def fill_mask(mask: Tensor, missing: Tensor, outline: CoarseMask) -> tuple[Tensor, Tensor]:
    """Make a mask spare the `outline` and take other missing pixels whole. Say what stays missing.

    All planes are (eyes or 1, 1, H, W).
    """
    on_outline = outline.grown().enlarged(mask)
    is_filled = (mask > 0) & (missing > 0) & ~on_outline
    weights = torch.where(is_filled, 1, mask).masked_fill_(on_outline & (missing >= UNKNOWN), 0)
    return weights, missing.masked_fill(is_filled, 0)
