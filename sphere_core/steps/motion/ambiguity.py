"""Notice when what was followed may not be the scene."""

import math
from enum import Enum

import numpy as np

from .egomotion import Motion
from .rotations import vector_of

# Tuned on the tuning scenes of benchmarks/stabilising.py, and on the real clips.
ONE_SIDED = 0.9  # is a cap of radius 37°. A sky of clouds with no ground has 0.75.
UNMOVED = math.radians(0.1)  # from a keyframe, within which a turn may be a mount's
FAR_SIDE = -0.1  # the cosine to the middle of what agrees, past which its own rim is not counted
FEWEST_PATCHES = 10  # of which anything is a share
LEAST_FAR_SUPPORT = 0.3
CLOSE_RIVAL = 0.5  # Two halves give 0.6 to 0.9, and a passer-by under a bare sky up to 0.49.


class Ambiguity(Enum):
    """Why a frame's rotation may not be the camera's."""

    MOUNT = (
        "all that could be followed there lies on one side and stays put, so it may be fixed to "
        "the camera"
    )
    NARROW = (
        "only one small part of the picture could be followed there, and it may have been moving"
    )
    RIVAL = "two large parts of the picture move differently there, and either may be the scene"


def ambiguity_of(turn: np.ndarray, motion: Motion, centres: np.ndarray) -> Ambiguity | None:
    """Judge a turn (3, 3) from a keyframe, which was fitted to patches at `centres` (N, 3)."""
    is_unmoved = np.linalg.norm(vector_of(turn)) < UNMOVED
    if is_unmoved and _far_support(centres, motion.agrees) < LEAST_FAR_SUPPORT:
        return Ambiguity.MOUNT
    if motion.one_sidedness > ONE_SIDED:
        return Ambiguity.NARROW
    return Ambiguity.RIVAL if _rivalry(centres, motion.agrees) > CLOSE_RIVAL else None


def _far_support(centres: np.ndarray, agrees: np.ndarray) -> float:
    """The share that agrees, of the patches across the sphere from most of those that do."""
    opposite = agrees[_are_opposite(centres, agrees @ centres)]
    return float(opposite.sum() / max(len(opposite), FEWEST_PATCHES))


def _rivalry(centres: np.ndarray, agrees: np.ndarray) -> float:
    """The majority against, at the bearings opposite those that agree, as a share of those.

    Only patches above the camera count, since its mount lies below.
    """
    is_above = centres[:, 1] > 0
    centres, agrees = centres[is_above], agrees[is_above]
    opposite = agrees[_are_opposite(centres, agrees @ centres * [1, 0, 1])]
    return float((len(opposite) - 2 * opposite.sum()) / max(agrees.sum(), FEWEST_PATCHES))


def _are_opposite(centres: np.ndarray, middle: np.ndarray) -> np.ndarray:
    return np.asarray(centres @ middle < FAR_SIDE * np.linalg.norm(middle))
