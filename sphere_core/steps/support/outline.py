"""From the network's probabilities to an outline of the support and its shadow, with its doubts."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from torch import Tensor

from .network import PIXELS_A_DEGREE, view_offsets

# Tuned on 16 real cameras' nadirs, two tours, and those supports pasted on clean floors. The
# shadow's probabilities were set on all 25 nadirs.
LIKELY = 0.25  # the probability at which a part's outline lies
SURE = 0.65  # that the core of a part must reach
POSSIBLE = 0.4  # that the core of a part must reach to be named as a doubt
SURE_SHADOW, POSSIBLE_SHADOW = 0.88, 0.7  # the same, where lines of text and rails reach 0.8
CORE = 1.0  # square degrees
NADIR_GAP = 14  # degrees: a pole is stitched away, and its feet stand a little off the nadir
SUPPORT_GAP = 3  # degrees between two pieces of one thing
SHADOW_GAP = 8  # degrees between a support and its shadow, or two long stretches of that
THICKEST_SHADOW = 3  # degrees from its middle to its edge
SHORTEST_SHADOW = 12  # degrees outwards. Shorter streaks are mostly joints or the shade of leaves.
WEDGE = 30  # degrees each way from a shadow's bearing
ONE_SIDED = 2.5  # how much more shadow there is in that wedge than in the opposite one

OFFSETS = view_offsets().numpy()
RADIUS = np.hypot(*OFFSETS)  # of each pixel, in degrees from the nadir


class Outline(NamedTuple):
    """Booleans (h, w) of the nadir's view: what is `support`, and what its thin `shadow`.

    `maybe_support` and `maybe_shadow` lie beside those, but are too unsure or too broad to fill.
    """

    support: np.ndarray
    shadow: np.ndarray
    maybe_support: np.ndarray
    maybe_shadow: np.ndarray


def trace_outline(chances: Tensor) -> Outline:
    """Keep the sure parts that join the nadir, by hysteresis, from probabilities (2, h, w)."""
    of_support, of_shadow = chances.numpy()
    sure, possible = (_parts(of_support, least) for least in (SURE, POSSIBLE))
    support = _joined(sure, RADIUS <= NADIR_GAP, SUPPORT_GAP)
    support = ndimage.binary_fill_holes(support) & (support | (of_support > LIKELY / 5))
    maybe_support = _joined(possible, support | (RADIUS <= NADIR_GAP), SUPPORT_GAP) & ~support

    beside = _within(support, SHADOW_GAP)
    of_shadow = of_shadow + of_support * ~support  # The shadow of a head may pass for either.
    sure, possible = (_shadows(of_shadow, least) for least in (SURE_SHADOW, POSSIBLE_SHADOW))
    thin = [part for part in sure if half_width(part) <= THICKEST_SHADOW]
    shadow = _joined(thin, beside, SHADOW_GAP)
    pieces = [part for part in _parts(of_shadow, SURE) if half_width(part) <= THICKEST_SHADOW]
    shadow |= _joined(pieces, _within(shadow, SUPPORT_GAP), 0)  # Joints cut a shadow into these.
    shadow &= ~support
    maybe_shadow = _joined(possible, beside | _within(shadow, SHADOW_GAP), 0) & ~shadow & ~support
    return Outline(support, shadow, maybe_support, maybe_shadow)


def area(marked: np.ndarray) -> float:
    """The square degrees of the view that are marked."""
    return float(marked.sum()) / PIXELS_A_DEGREE**2


def reach(marked: np.ndarray) -> float:
    """The degrees from the nadir to the farthest marked pixel."""
    return float(RADIUS[marked].max(initial=0))


def half_width(marked: np.ndarray) -> float:
    """The radius in degrees of the largest disc that fits in what is marked."""
    return float(ndimage.distance_transform_edt(marked).max()) / PIXELS_A_DEGREE


def _parts(chances: np.ndarray, least: float) -> list[np.ndarray]:
    """The connected regions above `LIKELY` whose core is above `least`."""
    labels, count = ndimage.label(chances > LIKELY, np.ones((3, 3)))
    cores = np.bincount(labels[chances > least], minlength=count + 1) / PIXELS_A_DEGREE**2
    return [labels == number for number in np.flatnonzero(cores >= CORE)]


def _shadows(chances: np.ndarray, least: float) -> list[np.ndarray]:
    """The `_parts` that lead away from the nadir on one side only, as a floor's joints don't."""
    is_likely = chances > LIKELY
    directions, weights = OFFSETS[:, is_likely] / RADIUS[is_likely], chances[is_likely] ** 2
    edge = math.cos(math.radians(WEDGE))

    def is_one_sided(part: np.ndarray) -> bool:
        middle = OFFSETS[:, part].mean(1)
        cosines = middle @ directions / np.hypot(*middle)
        return bool(weights[cosines > edge].sum() > ONE_SIDED * weights[cosines < -edge].sum())

    long = [part for part in _parts(chances, least) if np.ptp(RADIUS[part]) >= SHORTEST_SHADOW]
    return [part for part in long if is_one_sided(part)]


def _joined(parts: list[np.ndarray], start: np.ndarray, gap: float) -> np.ndarray:
    """The parts that touch `start`, or that a chain of them leads to in steps of `gap` degrees."""
    joined = np.zeros_like(start)
    while touching := [part for part in parts if (part & start).any() and not joined[part].any()]:
        joined |= np.any(touching, 0)
        start = _within(joined, gap)
    return joined


def _within(marked: np.ndarray, degrees: float) -> np.ndarray:
    if not marked.any():
        return marked
    near: np.ndarray = ndimage.distance_transform_edt(~marked) <= degrees * PIXELS_A_DEGREE
    return near
