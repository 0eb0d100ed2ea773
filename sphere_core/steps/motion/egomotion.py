"""Explain the offsets of patches by a small rotation of the camera, and by its travel.

A patch moves by the rotation, and along its epipolar line by its nearness: its inverse depth, as a
multiple of the scene's usual one. Nearness is unknown, so parallax says little about rotation.
"""

from typing import NamedTuple

import numpy as np

from .patches import Matches, Patches

# Tuned on the tuning scenes of benchmarks/stabilising.py, and on the real walk.
NEARNESS_SPREAD = 1.5  # the deviation of its prior, about 1
OUTLIER = 2.5  # times the usual residual, at which a patch's weight has fallen to a quarter
LEAST_NOISE, MOST_NOISE = 0.5, 6.0  # times the variance that the matches claim
AGREEMENT = 0.25  # of the spacing of samples, within which a patch agrees with a motion
FIXED_VOTE = 0.3  # of a patch that did not move in the picture, as a hand or a pole doesn't
FAINT_REGION = 0.5  # of the mean information, under which a region counts for less than others
PAIRS = 48  # of patches, each of which proposes a rotation
LARGEST_STEP = 2.0  # spacings: the deviation of a prior that holds what the picture leaves open
MOST_STEPS = 12  # of Gauss-Newton
CONVERGED = 0.5  # the squared length of a step, in standard errors, after which none follows

_DRAWS = np.random.default_rng(0).random((PAIRS, 2))


class Motion(NamedTuple):
    """A rotation vector (3,) that corrects a guessed turn, and the camera's `travel` (3,).

    `travel` is the parallax at nearness 1, and `parallax` that of the nearest third of the scene,
    in radians. `agrees` (N,) is true of its inliers. `variance` is the square radians
    by which the rotation may be off. `information` is what a patch tells, on average, about the
    least certain axis, in inverse square spacings. `one_sidedness` is 0 if the corners that agree
    surround the camera, and 1 if they lie in a single direction.
    """

    rotation: np.ndarray
    travel: np.ndarray
    parallax: float
    agrees: np.ndarray
    variance: float
    information: float
    one_sidedness: float


class _Residuals(NamedTuple):
    """What a motion leaves unexplained, in standard deviations, once nearness has been fitted.

    `parallax` (N, 2) is at nearness 1, and `misses` (N, 2) at the best `nearness` (N,), whose
    posterior precision is `stiffness` (N,) over the noise. `costs` (N,) include its prior.
    """

    parallax: np.ndarray
    misses: np.ndarray
    nearness: np.ndarray
    stiffness: np.ndarray
    costs: np.ndarray


def consensus(
    patches: Patches, matches: Matches, trust: np.ndarray, unmoved: np.ndarray, spacing: float
) -> tuple[np.ndarray, float]:
    """The rotation vector that is likeliest to be the scene's, by RANSAC, and its score.

    `unmoved` is the one that gives no turn since the keyframe. What is fixed to the camera votes
    for that whatever the camera does, so such votes count for less. And a scene surrounds the
    camera, so votes count for less when they come from one side, as a passing bus's do.
    """
    offsets, precisions = matches
    found = np.flatnonzero(precisions[:, 1])
    if len(found) < 2:
        return np.zeros(3), 0.0
    flow = patches.flow[:, :, :3]
    pairs = found[(_DRAWS * len(found)).astype(int)]
    rows = (precisions[:, :, None] * flow)[pairs].reshape(PAIRS, 4, 3)
    sides = (precisions * offsets)[pairs].reshape(PAIRS, 4, 1)
    normal = rows.swapaxes(1, 2) @ rows + np.eye(3) / (LARGEST_STEP * spacing) ** 2
    proposed = np.linalg.solve(normal, rows.swapaxes(1, 2) @ sides)[:, :, 0]
    candidates = np.vstack([unmoved, np.zeros(3), proposed])

    misses = offsets - (candidates @ flow.reshape(-1, 3).T).reshape(len(candidates), -1, 2)
    distances = np.einsum(
        "hna,na->hn", (misses * precisions) ** 2, _tolerances(precisions, spacing / 2)
    )
    agreement = np.exp(-distances / 2)
    votes = agreement * trust * (precisions[:, 1] > 0) * (1 - (1 - FIXED_VOTE) * agreement[0])
    one_sided = np.linalg.norm(votes @ patches.centres[:, ::2], axis=1)
    total = votes.sum(1) + 1e-9
    scores = total * (1 - one_sided / total) ** 2
    return candidates[scores.argmax()], float(scores.max())


def _tolerances(precisions: np.ndarray, spacing: float) -> np.ndarray:
    """The weights (N, 2) under which a patch agrees if its squared deviations sum to under 1."""
    return np.asarray(1 / (4 + (precisions * AGREEMENT * spacing) ** 2))


def fit_motion(
    patches: Patches, matches: Matches, trust: np.ndarray, start: np.ndarray, spacing: float
) -> Motion:
    """Refine a rotation and a travel, `start` (6,), by Gauss-Newton with Geman-McClure weights."""
    offsets, precisions = matches
    is_found = precisions[:, 1] > 0
    flow, targets = precisions[:, :, None] * patches.flow, precisions * offsets
    prior = np.eye(6) / (LARGEST_STEP * spacing) ** 2
    say = trust * _declustered(patches.regions, _dot(precisions, precisions))
    motion, noise = start, 1.0
    for _ in range(MOST_STEPS):
        left = _residuals(flow, targets, motion, noise)
        noise = min(max(LEAST_NOISE, _lower_tercile(left.costs[is_found])), MOST_NOISE)
        weights = say / (1 + left.costs / (noise * OUTLIER**2)) ** 2
        normal, gradient = _normal_equations(flow, left, weights / noise)
        restraint = prior + _occam_term(flow, weights / left.stiffness)
        covariance = np.linalg.inv(normal + restraint)
        pull = gradient - restraint @ motion
        motion = motion + covariance @ pull
        if pull @ covariance @ pull < CONVERGED:
            break

    rotation, travel = motion[:3], motion[3:]
    agrees = _agrees(left, precisions, spacing)
    nearest_third = -_lower_tercile(-abs(left.nearness[agrees]))
    weakest = np.linalg.eigvalsh(normal[:3, :3])[0]
    corners = trust * agrees * precisions[:, 0] ** 2
    return Motion(
        rotation,
        travel,
        parallax=nearest_third * float(np.linalg.norm(travel)),
        agrees=agrees,
        variance=float(np.trace(covariance[:3, :3])),
        information=float(weakest * noise * spacing**2 / (1 + trust @ agrees)),
        one_sidedness=float(np.linalg.norm(corners @ patches.centres) / (1 + corners.sum())),
    )


def explain(
    patches: Patches, matches: Matches, motion: np.ndarray, spacing: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each patch's nearness (N,) under a motion (6,), and whether it agrees (N,) with that."""
    offsets, precisions = matches
    left = _residuals(precisions[:, :, None] * patches.flow, precisions * offsets, motion, 1.0)
    agrees = _agrees(left, precisions, spacing)
    return np.where(agrees, left.nearness, 1), agrees


def _agrees(left: _Residuals, precisions: np.ndarray, spacing: float) -> np.ndarray:
    is_close = _dot(left.misses**2, _tolerances(precisions, spacing)) < 1
    return np.asarray(is_close & (precisions[:, 1] > 0))


def _declustered(regions: np.ndarray, information: np.ndarray) -> np.ndarray:
    """Weights (N,) that give each region of the sphere about the same say, whatever its contrast.

    Otherwise one sharp passer-by outweighs a faint scene. They are scaled so that the fit's
    covariance stays true.
    """
    totals = information @ regions
    weights = 1 / (regions @ totals + FAINT_REGION * totals.mean() + 1)
    return np.asarray(weights * (weights @ information) / (weights**2 @ information + 1e-18))


def _residuals(
    flow: np.ndarray, targets: np.ndarray, motion: np.ndarray, noise: float
) -> _Residuals:
    """Compare offsets (N, 2) with a motion (6,). They and `flow` are in standard deviations."""
    rows = flow.reshape(-1, 6)
    parallax = (rows[:, 3:] @ motion[3:]).reshape(-1, 2)
    misses = targets - (rows @ motion).reshape(-1, 2)
    prior = noise / NEARNESS_SPREAD**2
    stiffness = _dot(parallax, parallax) + prior
    excess = (_dot(parallax, misses) / stiffness).clip(-1)  # Nothing lies past infinity.
    misses -= excess[:, None] * parallax
    costs = _dot(misses, misses) + prior * excess**2
    return _Residuals(parallax, misses, 1 + excess, stiffness, costs)


def _normal_equations(
    flow: np.ndarray, left: _Residuals, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The matrix (6, 6) and right side (6,), with nearness eliminated by a Schur complement."""
    jacobian = flow.copy()
    jacobian[:, :, 3:] *= left.nearness[:, None, None]
    along = np.einsum("na,nax->nx", left.parallax, jacobian) * (left.nearness > 0)[:, None]
    rows = jacobian.reshape(-1, 6)
    weighted = rows.T * weights.repeat(2)
    normal = weighted @ rows - (along.T * (weights / left.stiffness)) @ along
    return normal, weighted @ left.misses.ravel()


def _occam_term(flow: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The cost (6, 6) of travel that comes from integrating each nearness out.

    Travel frees every patch along one line. Without this cost a camera that only turns invents
    some to explain a moving object, and errs by 0.2° under a plain sky, not 0.02°.
    """
    by_travel = flow.reshape(-1, 6)[:, 3:]
    cost = np.zeros((6, 6))
    cost[3:, 3:] = (by_travel.T * variances.repeat(2)) @ by_travel
    return cost


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(first[:, 0] * second[:, 0] + first[:, 1] * second[:, 1])


def _lower_tercile(values: np.ndarray) -> float:
    return float(np.partition(values, len(values) // 3)[len(values) // 3]) if len(values) else 0.0
