"""Outline the support and its shadow in one eye of a picture or a clip, with the doubts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...frames.frame import Frame
from .chances import Chances, chances_of, quick_chances
from .lettering import find_lettering
from .masks import at_network_size, grown, resized, with_margin
from .refining import PIXEL, refine
from .regions import (
    AT_NADIR,
    LIKELY,
    PIECE_GAP,
    POSSIBLE,
    at_nadir,
    closed,
    half_width,
    joined,
    parts_of,
    within,
)
from .shadows import trace_shadow
from .views import FINENESS, display_views

WIDEST = 54  # degrees from the middle of a support. With its margin, Heal fills no wider hole.
# Tuned on 25 real cameras' nadirs and one hand-held clip.
SHADOW_MARGIN = 0.6  # degrees, round a shadow or a hole
FIST_HALF_WIDTH = 19  # degrees from its middle to its edge. A large pan head has 15.
LETTERING_RING = 3  # degrees round the mask, where text is looked for
# Tuned on 50 pasted supports, two of which lost a ghost.
GHOST_GAP = 14  # degrees from a stand
GHOST_SHARE = 0.2  # of its area


class Detection(NamedTuple):
    """One eye's fine `view` (1, 3, H, W), and its `chances`.

    Booleans (h, w) are `known` to be support from other evidence: single frames, or the folder.
    """

    view: Tensor
    chances: Chances
    known: np.ndarray

    @property
    def support(self) -> np.ndarray:
        """Booleans (h, w) of the sure parts that join the nadir."""
        support: np.ndarray = at_nadir(self.chances.support) | self.known
        return support

    @property
    def is_unsure(self) -> bool:
        """Whether there are other parts that may belong to those."""
        possible = at_nadir(self.chances.possible, POSSIBLE)
        return bool(possible[~within(self.support, PIECE_GAP)].any())

    @property
    def is_fist(self) -> bool:
        """Whether the support is as broad as a fist that fills the nadir."""
        return half_width(self.support) >= FIST_HALF_WIDTH

    def with_known(self, support: np.ndarray) -> "Detection":
        """This detection with more that is known to be support."""
        return self._replace(known=self.known | support)


class Outline(NamedTuple):
    """A fine `mask` (H, W), and booleans (h, w) of the `support` and the `shadow` that it holds.

    `maybe_support` and `maybe_shadow` lie beside it, but are too unsure or too broad to fill.
    `lettering` is the share of its rim that lies on text.
    """

    mask: np.ndarray
    support: np.ndarray
    shadow: np.ndarray
    maybe_support: np.ndarray
    maybe_shadow: np.ndarray
    lettering: float

    @classmethod
    def union(cls, outlines: Iterable["Outline"]) -> "Outline":
        """All that any of the outlines marks, with the most lettering that any has."""
        fields = zip(*outlines, strict=True)
        return cls(*map(np.maximum.reduce, fields))


def detect(frames: Sequence[Frame]) -> Detection:
    """Detect the support in one eye of a picture, or of a few frames of a clip.

    In their mean, a moving floor blurs and the support stays sharp. What only some of them show is
    something that passes by, unless it joins the support.
    """
    view = torch.stack([display_views(frame, FINENESS) for frame in frames]).mean(0)
    chances = chances_of(view)
    if len(frames) == 1:
        return Detection(view, chances, np.zeros_like(AT_NADIR))
    of_frames = [quick_chances(display_views(frame)) for frame in frames]
    steady = np.maximum(chances.support, np.median(of_frames, 0))
    moving = joined([at_nadir(each) for each in of_frames], at_nadir(steady), 0)
    return Detection(view, chances._replace(support=steady), moving)


def trace_outline(detection: Detection) -> Outline:
    """Fit the sure parts to the picture, and add their margin and their shadow."""
    view, chances, known = detection
    if detection.is_fist:  # Its fingers move in and out of its notches.
        known = closed(detection.support, FIST_HALF_WIDTH)
    fitted = refine(at_nadir(chances.support), chances.support, view)
    fitted |= resized(known, len(fitted)) > 0.5
    fitted &= _near_its_centre(fitted)
    support, mask = at_network_size(fitted), with_margin(fitted)
    covered = at_network_size(mask)
    if not support.any():
        return Outline(mask, support, support, support, support, lettering=0)
    lettering = find_lettering(view, covered)
    shadow = trace_shadow(chances.shadow * ~lettering, support)
    mask |= grown(shadow.sure, SHADOW_MARGIN)
    maybe_support = _left_over(chances.possible, support, at_network_size(mask))
    rim = within(covered, LETTERING_RING) & ~covered
    share = float(lettering[rim].mean())
    return Outline(mask, support, shadow.sure, maybe_support, shadow.maybe, share)


def _left_over(chances: np.ndarray, support: np.ndarray, covered: np.ndarray) -> np.ndarray:
    """Booleans (h, w) of what may belong to a `support`, but is not `covered` by its mask.

    Stitching leaves a faint ghost beside a small stand, which is about as large as the stand.
    """
    outside = chances * ~covered
    pieces = joined(parts_of(chances, POSSIBLE), support | AT_NADIR, PIECE_GAP)
    ghost = within(support, GHOST_GAP) & (outside > LIKELY)
    has_ghost = ghost.sum() >= GHOST_SHARE * support.sum()
    unsure: np.ndarray = pieces & (outside > POSSIBLE)
    return unsure | ghost if has_ghost else unsure


def _near_its_centre(fitted: np.ndarray) -> np.ndarray:
    """The pixels of a refined outline's grid that lie within `WIDEST` of its centre of mass."""
    if not fitted.any():
        return fitted
    centre = np.reshape(ndimage.center_of_mass(fitted), (2, 1, 1))
    offsets = np.indices(fitted.shape) - centre
    near: np.ndarray = np.hypot(*offsets) * PIXEL <= WIDEST
    return near
