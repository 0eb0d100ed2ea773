"""Keep the black of a frame's missing parts away from models and filters."""

from dataclasses import replace

import torch

from ..filters.smooth_fill import fill_nearest, fill_smoothly
from ..frames.frame import Encoding, Frame
from ..frames.warping import UNKNOWN, warp_frame
from ..geometry import Equirect


def extend_known(frame: Frame) -> Frame:
    """Continue a frame's known pixels, which are floats, into its missing parts.

    Those parts stay marked as missing.
    """
    if frame.missing is None or not (hidden := frame.missing >= UNKNOWN).any():
        return frame
    if frame.encoding is Encoding.LABELS:
        return replace(frame, pixels=fill_nearest(frame.pixels, ~hidden))
    weights = (1 - frame.missing).masked_fill_(hidden, 0)
    extension = fill_smoothly(frame.pixels, weights)
    return replace(frame, pixels=torch.where(hidden, extension, frame.pixels))


def resize_sphere(frame: Frame, sphere: Equirect) -> Frame:
    """A whole sphere at another size. Its missing parts stay black, and a hard edge stays hard."""
    if frame.size == (sphere.width, sphere.height):
        return frame
    resized = warp_frame(frame, frame.require_sphere(), sphere)
    resized = replace(resized, projection=sphere)
    if frame.missing is None or resized.missing is None:
        return resized
    is_hard = not ((frame.missing > 0) & (frame.missing < 1)).any()
    hidden = resized.missing >= (0.5 if is_hard else UNKNOWN)
    missing = hidden.to(resized.missing) if is_hard else resized.missing.masked_fill(hidden, 1)
    return resized.with_missing(missing).erased()
