"""Tell a gap in the clouds, under a picture that is upside down, from a support."""

import math

import numpy as np
from torch import Tensor

from ...filters.spatial import scale
from ...frames.frame import Frame
from ..vertical.finding import find_vertical
from ..vertical.verdict import ON_ITS_SIDE
from .chances import SIZE
from .regions import within

# Tuned on 25 real cameras' nadirs, two tours, and 20 pictures that were turned over.
SURROUNDINGS = 15  # degrees round a support
LEAST_BLUE = 0.4  # the display value of a sky's or a cloud's blue
SKY_SHARE = 0.75  # of the surroundings


def lies_in_sky(support: np.ndarray, view: Tensor, eye: Frame) -> bool:
    """Whether a `support` (h, w), in the nadir's `view` (1, 3, H, W) of an eye, has sky all round.

    Snow and a blue floor have the sky's colours too, so the nadir must likelier point up than not.
    """
    if not support.any():
        return False
    red, _, blue = scale(view, SIZE)[0].numpy()
    is_blue_or_white = blue >= np.maximum(red, LEAST_BLUE)
    surroundings = within(support, SURROUNDINGS) & ~support
    return bool(is_blue_or_white[surroundings].mean() > SKY_SHARE) and _nadir_is_up(eye) > 0.5


def _nadir_is_up(eye: Frame) -> float:
    """The probability that the camera's nadir points to the sky."""
    vertical = find_vertical(eye.display_values(), eye.missing)
    height = vertical.estimate.direction @ eye.metadata.nadir().axes()[2].numpy()
    if abs(height) < math.cos(math.radians(ON_ITS_SIDE)):
        return 0.0
    return 1 - vertical.upside_down if height > 0 else vertical.upside_down
