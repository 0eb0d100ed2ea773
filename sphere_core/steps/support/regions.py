"""Measure and join regions of the nadir's view. Each is booleans (h, w)."""

import numpy as np
from scipy import ndimage

from .network import PIXELS_A_DEGREE, view_offsets

# Tuned on 25 real cameras' nadirs, two tours, and those supports pasted on clean floors.
LIKELY = 0.25  # the probability at which a part's outline lies
SURE = 0.65  # that the core of a part must reach
POSSIBLE = 0.4  # that the core of a part must reach to be named as a doubt
CORE = 1.0  # square degrees
NADIR_GAP = 14  # degrees: a pole is stitched away, and its feet stand a little off the nadir
PIECE_GAP = 3  # degrees between two pieces of one thing

OFFSETS = view_offsets().numpy()
RADIUS = np.hypot(*OFFSETS)  # of each pixel, in degrees from the nadir
AT_NADIR = RADIUS <= NADIR_GAP


def area(marked: np.ndarray) -> float:
    """The square degrees of the view that are marked."""
    return float(marked.sum()) / PIXELS_A_DEGREE**2


def reach(marked: np.ndarray) -> float:
    """The degrees from the nadir to the farthest marked pixel."""
    return float(RADIUS[marked].max(initial=0))


def half_width(marked: np.ndarray) -> float:
    """The radius in degrees of the largest disc that fits in what is marked."""
    return float(ndimage.distance_transform_edt(marked).max()) / PIXELS_A_DEGREE


def parts_of(chances: np.ndarray, least: float) -> list[np.ndarray]:
    """The connected regions above `LIKELY` whose core is above `least`: a hysteresis threshold."""
    labels, count = ndimage.label(chances > LIKELY, np.ones((3, 3)))
    cores = np.bincount(labels[chances > least], minlength=count + 1) / PIXELS_A_DEGREE**2
    return [labels == number for number in np.flatnonzero(cores >= CORE)]


def union(parts: list[np.ndarray]) -> np.ndarray:
    """All that any of the parts marks, which is nothing if there are none."""
    marked: np.ndarray = np.any([np.zeros_like(AT_NADIR), *parts], 0)
    return marked


def joined(parts: list[np.ndarray], start: np.ndarray, gap: float) -> np.ndarray:
    """The parts that touch `start`, or that a chain of them leads to in steps of `gap` degrees."""
    chain = np.zeros_like(start)
    while touching := [part for part in parts if (part & start).any() and not chain[part].any()]:
        chain |= np.any(touching, 0)
        start = within(chain, gap)
    return chain


def within(marked: np.ndarray, degrees: float) -> np.ndarray:
    """All that lies no farther than this from what is marked."""
    if not marked.any():
        return marked
    near: np.ndarray = ndimage.distance_transform_edt(~marked) <= degrees * PIXELS_A_DEGREE
    return near


def closed(marked: np.ndarray, degrees: float) -> np.ndarray:
    """The morphological closing by a disc of this radius, which fills narrower notches."""
    return ~within(~within(marked, degrees), degrees)


def at_nadir(chances: np.ndarray, least: float = SURE) -> np.ndarray:
    """The `parts_of` some probabilities (h, w) that lie at the nadir, with all that adjoin them."""
    return joined(parts_of(chances, least), AT_NADIR, PIECE_GAP)
