"""Explain the offsets of patches by a small rotation of the camera, and by its travel.

A patch moves by the rotation, and along its epipolar line by its nearness: its inverse depth, as a
multiple of the scene's usual one. Nearness is unknown, so parallax says little about rotation.
"""

from typing import NamedTuple

import numpy as np

from .patches import Matches, Patches

# Tuned on the tuning scenes of benchmarks/stabilising.py, and on the real walk.
NEARNESS_SPREAD = 0.8  # its prior's deviation about 1. From 1 up, noise would pass for parallax.
OUTLIER = 3.0  # times the usual residual, at which a patch's weight has fallen to a quarter
AGREEMENT = 0.25  # of the spacing of samples, within which a patch agrees with a motion
FIXED_VOTE = 0.4  # of a patch that did not move in the picture, as a hand or a pole doesn't
PAIRS = 48  # of patches, each of which proposes a rotation
LARGEST_STEP = 2.0  # spacings: the deviation of a prior that holds what the picture leaves open


class Motion(NamedTuple):
    """A rotation vector (3,) that corrects the guessed turn, and the camera's `travel` (3,).

    `travel` is the parallax at nearness 1, in radians. `nearness` and `agrees` are for each patch.
    `variance` is the square radians by which the rotation may be off.
    """

    rotation: np.ndarray
    travel: np.ndarray
    nearness: np.ndarray
    agrees: np.ndarray
    variance: float


def rotation_flow(patches: Patches) -> np.ndarray:
    """The offsets (N, 2, 3) that a radian about each axis would undo."""
    return np.cross(patches.axes, patches.centres[:, None])


def consensus(
    flow: np.ndarray, matches: Matches, trust: np.ndarray, unmoved: np.ndarray, spacing: float
) -> np.ndarray:
    """The rotation vector that most patches agree with, by RANSAC.

    `unmoved` is the one that means no motion since the last frame. What is fixed to the camera
    votes for that whatever the camera does, so such votes count for less.
    """
    offsets, precisions = matches
    found = np.flatnonzero(precisions[:, 1])
    if len(found) < 2:
        return np.zeros(3)
    pairs = np.random.default_rng(0).choice(found, (PAIRS, 2))
    rows = (precisions[:, :, None] * flow)[pairs].reshape(PAIRS, 4, 3)
    sides = (precisions * offsets)[pairs].reshape(PAIRS, 4, 1)
    normal = rows.swapaxes(1, 2) @ rows + np.eye(3) / (LARGEST_STEP * spacing) ** 2
    proposed = np.linalg.solve(normal, rows.swapaxes(1, 2) @ sides)[:, :, 0]
    candidates = np.vstack([unmoved, proposed])

    misses = offsets - (candidates @ flow.reshape(-1, 3).T).reshape(len(candidates), -1, 2)
    distances = np.einsum("hna,na->hn", misses**2, _tolerances(precisions, spacing / 2))
    agreement = np.exp(-distances / 2)
    votes = trust * (precisions[:, 1] > 0) * (1 - (1 - FIXED_VOTE) * agreement[0])
    return np.asarray(candidates[(agreement @ votes).argmax()])


def _tolerances(precisions: np.ndarray, spacing: float) -> np.ndarray:
    """Inverse squares (N, 2) of the distances within which patches agree with a motion."""
    return np.asarray(precisions**2 / (4 + (precisions * AGREEMENT * spacing) ** 2))


def fit_motion(
    flow: np.ndarray,
    matches: Matches,
    trust: np.ndarray,
    start: np.ndarray,
    spacing: float,
    steps: int,
) -> Motion:
    """Refine a rotation and a travel, `start` (6,), by Gauss-Newton with Geman-McClure weights.

    `flow` (N, 2, 6) holds the offsets for a unit of each. Nearness is eliminated from the normal
    equations by a Schur complement.
    """
    offsets, precisions = matches
    is_found = precisions[:, 1] > 0
    whitened, targets = precisions[:, :, None] * flow, precisions * offsets
    by_rotation, by_travel = whitened[:, :, :3].reshape(-1, 3), whitened[:, :, 3:].reshape(-1, 3)
    prior = np.eye(6) / (LARGEST_STEP * spacing) ** 2
    motion = start
    for _ in range(steps):
        parallax = (by_travel @ motion[3:]).reshape(-1, 2)
        misses = targets - (by_rotation @ motion[:3]).reshape(-1, 2) - parallax
        stiffness = _dot(parallax, parallax) + NEARNESS_SPREAD**-2
        excess = _dot(parallax, misses) / stiffness
        misses -= excess[:, None] * parallax
        costs = _dot(misses, misses) + (excess / NEARNESS_SPREAD) ** 2
        usual = max(1.0, _lower_tercile(costs[is_found]))
        weights = trust / (1 + costs / (usual * OUTLIER**2)) ** 2 / usual

        jacobian = whitened.copy()
        jacobian[:, :, 3:] *= 1 + excess[:, None, None]
        along = np.einsum("na,nax->nx", parallax, jacobian)
        rows = jacobian.reshape(-1, 6)
        weighted = rows.T * weights.repeat(2)
        normal = weighted @ rows - (along.T * (weights / stiffness)) @ along + prior
        covariance = np.linalg.inv(normal)
        motion = motion + covariance @ (weighted @ misses.ravel() - prior @ motion)

    distances = _dot(misses**2, 1 / (4 + (precisions * AGREEMENT * spacing) ** 2))
    variance = float(np.trace(covariance[:3, :3]))
    return Motion(motion[:3], motion[3:], 1 + excess, is_found & (distances < 1), variance)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(first[:, 0] * second[:, 0] + first[:, 1] * second[:, 1])


def _lower_tercile(values: np.ndarray) -> float:
    return float(np.partition(values, len(values) // 3)[len(values) // 3]) if len(values) else 0.0
