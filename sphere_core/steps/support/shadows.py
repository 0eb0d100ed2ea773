"""From the network's probabilities to the thin shadow of a support."""

import math
from typing import NamedTuple

import numpy as np

from .regions import (
    LIKELY,
    OFFSETS,
    PIECE_GAP,
    RADIUS,
    SURE,
    half_width,
    joined,
    parts_of,
    union,
    within,
)

# Tuned on 25 real cameras' nadirs and two tours.
SURE_SHADOW = 0.88  # the probability of a part's core. Rails reach 0.8.
POSSIBLE_SHADOW = 0.7  # from which a part is named as a doubt
SHADOW_GAP = 8  # degrees between a support and its shadow, or two long stretches of that
THICKEST = 3  # degrees from its middle to its edge
SHORTEST = 12  # degrees outwards. Shorter streaks are mostly joints or the shade of leaves.
WEDGE = 30  # degrees each way from a shadow's bearing
ONE_SIDED = 2.5  # how much more shadow there is in that wedge than in the opposite one


class Shadow(NamedTuple):
    """Booleans (h, w) of what is `sure`, and of what `maybe` is one but is unsure or too broad."""

    sure: np.ndarray
    maybe: np.ndarray


def trace_shadow(chances: np.ndarray, support: np.ndarray) -> Shadow:
    """The streaks that begin beside a `support`, from the probabilities (h, w) of shadow."""
    beside = within(support, SHADOW_GAP)
    thin = [part for part in parts_of(chances, SURE) if half_width(part) <= THICKEST]
    cores = union(parts_of(chances, SURE_SHADOW))
    streaks = [part for part in thin if cores[part].any() and _leads_away(part, chances)]
    sure = joined(streaks, beside, SHADOW_GAP)
    sure |= joined(thin, within(sure, PIECE_GAP), 0)  # Joints cut a shadow into pieces.
    possible = [part for part in parts_of(chances, POSSIBLE_SHADOW) if _leads_away(part, chances)]
    maybe = joined(possible, beside | within(sure, SHADOW_GAP), 0)
    maybe |= _in_line_with(sure, chances)
    return Shadow(sure & ~support, maybe & ~sure & ~support)


def _in_line_with(shadow: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The long thin parts on the line of a `shadow`, however far away and on either side.

    A pole's shadow is lost in a tree's shade, and comes out beyond it. What is traced beside the
    pole may then be the shade of a twig, which the sun draws out along the same line.
    """
    if not shadow.any():
        return shadow
    least_cosine = math.cos(math.radians(WEDGE))
    parts = parts_of(chances, POSSIBLE_SHADOW)
    long = [part for part in parts if np.ptp(RADIUS[part]) >= SHORTEST]
    in_line = [part for part in long if abs(_bearing(part) @ _bearing(shadow)) > least_cosine]
    return union([part for part in in_line if half_width(part) <= THICKEST])


def _bearing(part: np.ndarray) -> np.ndarray:
    """The unit vector (2,) from the nadir towards the middle of a part."""
    middle = OFFSETS[:, part].mean(1)
    return np.asarray(middle / np.hypot(*middle))


def _leads_away(part: np.ndarray, chances: np.ndarray) -> bool:
    """Whether a part leads far from the nadir on one side only, as a floor's joints don't."""
    if np.ptp(RADIUS[part]) < SHORTEST:
        return False
    is_likely = chances > LIKELY
    directions, weights = OFFSETS[:, is_likely] / RADIUS[is_likely], chances[is_likely] ** 2
    cosines = _bearing(part) @ directions
    edge = math.cos(math.radians(WEDGE))
    return bool(weights[cosines > edge].sum() > ONE_SIDED * weights[cosines < -edge].sum())
