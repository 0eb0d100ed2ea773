"""How a frame's display values are shown in a view, and how a view's values come back."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from ..frames.frame import Encoding, Frame


class ViewCurve(NamedTuple):
    """`encode` gives a view's values, none above `ceiling`. `decode` undoes it below that."""

    encode: Callable[[Tensor], Tensor]
    decode: Callable[[Tensor], Tensor]
    ceiling: float = math.inf


def scaled_to(white: float) -> ViewCurve:
    """The curve that maps 0..`white` to the 0..1 of flat models, and clips the rest."""
    return ViewCurve(lambda values: (values / white).clamp_(0, 1), lambda values: values * white, 1)


def as_picture(frame: Frame) -> Frame:
    """Depth or labels as the colour picture that a screen shows. Any other frame is one already."""
    if not frame.encoding.is_data:
        return frame
    picture = replace(frame, pixels=frame.screen_values(), encoding=Encoding.DISPLAY)
    return picture.with_metadata(bits=8)


def _identity(values: Tensor) -> Tensor:
    return values


def _compress_highlights(values: Tensor) -> Tensor:
    return values.clamp(max=1) + values.clamp(min=1).log() / 2


def _expand_highlights(values: Tensor) -> Tensor:
    return torch.where(values > 1, (2 * (values - 1)).exp(), values)


IDENTITY = ViewCurve(_identity, _identity)
CLIPPING = ViewCurve(lambda values: values.clamp(0, 1), _identity, 1)
# Light above 1 is on a scale of stops, so that a lamp neither rings nor outweighs all else.
LOG_HIGHLIGHTS = ViewCurve(_compress_highlights, _expand_highlights)
