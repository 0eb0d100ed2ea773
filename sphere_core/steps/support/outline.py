"""Outline the support and its shadow in one eye of a picture or a clip, with the doubts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...frames.frame import Frame
from .chances import Chances, chances_of, glance
from .lettering import find_lettering
from .masks import grown, reduced, resized, with_margin
from .refining import PIXEL, refine
from .regions import (
    AT_NADIR,
    LIKELY,
    PIECE_GAP,
    POSSIBLE,
    at_nadir,
    half_width,
    joined,
    parts_of,
    within,
)
from .shadows import trace_shadow
from .views import FINENESS, display_views

SHADOW_MARGIN = 0.6  # degrees, round a shadow or a hole
WIDEST = 54  # degrees from the middle of a support. With its margin, Heal fills no wider hole.
FIST_DEPTH = 19  # degrees from its middle to its edge. A large pan head has 15.
# Tuned on 50 pasted supports, two of which lost a ghost.
GHOST_GAP = 14  # degrees from a stand
GHOST_SHARE = 0.2  # of its area
LETTERING_RING = 3  # degrees round the mask, where text is looked for


class Sighting(NamedTuple):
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
        return bool(
            (at_nadir(self.chances.possible, POSSIBLE) & ~within(self.support, PIECE_GAP)).any()
        )

    def with_known(self, support: np.ndarray) -> "Sighting":
        """This sighting with more that is known to be support."""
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


def sight(frames: Sequence[Frame]) -> Sighting:
    """Look at one eye. In the mean of a clip, a moving floor blurs and the support stays sharp.

    What only a few frames show is something that passes by, unless it joins the support.
    """
    view = torch.stack([display_views(frame, FINENESS) for frame in frames]).mean(0)
    chances = chances_of(view)
    if len(frames) == 1:
        return Sighting(view, chances, np.zeros_like(AT_NADIR))
    glances = [glance(display_views(frame)) for frame in frames]
    steady = np.maximum(chances.support, np.median(glances, 0))
    moving = joined([at_nadir(each) for each in glances], at_nadir(steady), 0)
    return Sighting(view, chances._replace(support=steady), moving)


def trace_outline(sighting: Sighting) -> Outline:
    """Fit the sure parts to the picture, and add their margin and their shadow."""
    view, chances, known = sighting
    if half_width(sighting.support) >= FIST_DEPTH:  # Its fingers move in and out of its notches.
        known = ~within(~within(sighting.support, FIST_DEPTH), FIST_DEPTH)
    fitted = refine(at_nadir(chances.support), chances.support, view)
    fitted |= resized(known, len(fitted)) > 0.5
    fitted &= _near_its_centre(fitted)
    support, mask = reduced(fitted), with_margin(fitted)
    covered = reduced(mask)
    if not support.any():
        return Outline(mask, support, support, support, support, lettering=0)
    lettering = find_lettering(view, covered)
    shadow = trace_shadow(chances.shadow * ~lettering, support)
    mask |= grown(shadow.sure, SHADOW_MARGIN)
    maybe_support = _left_over(chances.possible, support, reduced(mask))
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
    left: np.ndarray = pieces & (outside > POSSIBLE) | ghost & has_ghost
    return left


def _near_its_centre(fitted: np.ndarray) -> np.ndarray:
    """The pixels of a refined outline's grid that lie within `WIDEST` of its centre of mass."""
    if not fitted.any():
        return fitted
    centre = np.reshape(ndimage.center_of_mass(fitted), (2, 1, 1))
    near: np.ndarray = np.hypot(*(np.indices(fitted.shape) - centre)) * PIXEL <= WIDEST
    return near
