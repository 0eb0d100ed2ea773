"""Search the whole sphere for the rough vertical, for which way up it is, and for a runner-up.

A room has three vanishing directions, and its lines alone can't say which is the vertical, or which
end of it is up. So a conditional logit weighs what else an upright scene shows, with a prior on the
tilt.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp, softmax

from .cells import Appearance, Grain
from .edges import Lines
from .posterior import Estimate, moments

CANDIDATES = 1500  # axes, about 3.7° apart
BASIN = 12  # degrees about a winner, beyond which a candidate is another answer
LONGEST_LINES, CLEAREST_CELLS = 400, 500  # that vote

# Fitted by `benchmarks/levelling.py fit --count 2` to the 53 CC0 panoramas, as `features` lists.
WEIGHTS = np.array([28.6, 62.4, 173.1, 59.9, 27.8, 575.6, -0.5, 6.8, 13.7])
# Tuned on those scenes and the cameras' files.
PRIOR_SCALE = 9.0  # degrees of tilt at which the prior has fallen by half
ODDS_OF_HANGING = 0.05  # that the camera was upside down, as under a ceiling or a drone
ODDS_TO_TURN_OVER = 19.0  # that a picture is upside down, from which it is taken to be


class Basin(NamedTuple):
    """A rough vertical, and the probability that the true one is near it or its opposite."""

    estimate: Estimate
    probability: float


class RoughVertical(NamedTuple):
    """The likeliest vertical, the probability that it points down, and the likeliest other axis."""

    winner: Estimate
    upside_down: float
    runner_up: Basin


def hemisphere() -> np.ndarray:
    """The upper ends (K, 3) of the candidate axes: a Fibonacci lattice."""
    heights = 1 - (np.arange(CANDIDATES) + 0.5) / CANDIDATES
    bearings = np.arange(CANDIDATES) * math.pi * (3 - math.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    ups = np.stack([radii * np.cos(bearings), heights, radii * np.sin(bearings)], 1)
    return ups.astype(np.float32)


def features(axes: np.ndarray, lines: Lines, grain: Grain, appearance: Appearance) -> np.ndarray:
    """How upright the scene looks with each of (K, 3) axes as up, and as down: (2, K, features)."""
    heights = axes @ appearance.rays.T
    either_way = [_upright_lines(axes, lines), *_grain(axes, grain), *_zoning(heights, appearance)]
    one_way = [heights @ appearance.glare, heights @ appearance.sky]
    other_way = [-each for each in one_way]
    return np.array([either_way + one_way, either_way + other_way]).swapaxes(1, 2)


def _upright_lines(ups: np.ndarray, lines: Lines) -> np.ndarray:
    """How many of the lines stand upright near the horizon, in 0..1.

    It saturates, since lines mark out a room's three axes, and the busiest is often not up.
    """
    lines = lines.where(np.argsort(-lines.lengths)[:LONGEST_LINES])
    scales = np.radians(np.hypot(4 / lines.lengths, 2))
    upright = _bell(0.5 * (ups @ (lines.normals.T / scales)) ** 2)
    nearness = (1 - (ups @ lines.middles.T) ** 2) ** 2
    weights = np.sqrt(lines.lengths)
    share = (upright * nearness) @ weights / (weights.sum() + 100)
    return np.asarray(np.tanh(np.sqrt(share) / 0.3))


def _grain(ups: np.ndarray, grain: Grain) -> list[np.ndarray]:
    """The shares of grain that lie level, near the horizon and anywhere, as perspective flattens
    ground and clouds, and the share that stands upright across the horizon."""
    weights = grain.coherence**2 * grain.areas
    voters = np.argsort(-weights)[:CLEAREST_CELLS]
    shares = weights[voters] / (weights.sum() + 0.01)
    heights = (ups @ grain.rays[voters].T) ** 2
    levelness = (ups @ grain.normals[voters].T) ** 2 / (1.001 - heights)
    level = _bell(15 * (1 - levelness))
    far_and_level = level * _bell(heights / 0.15)
    upright = _bell(30 * levelness + heights / 0.02)
    return [far_and_level @ shares, upright @ shares, (level * (1 - heights)) @ shares]


def _zoning(heights: np.ndarray, appearance: Appearance) -> list[np.ndarray]:
    """How far appearance varies with latitude, by Legendre's second and fourth polynomials, and how
    mixed it is about the poles. `heights` (K, N) are those of the blocks along each axis."""
    squared = heights**2
    second = (1.5 * squared - 0.5) @ appearance.sums
    fourth = ((4.375 * squared - 3.75) * squared + 0.375) @ appearance.sums
    mixture = _log_variance(_bell(5 - 5 * heights), appearance)
    mixture += _log_variance(_bell(5 + 5 * heights), appearance)
    return [np.linalg.norm(second, axis=1), (fourth**2).sum(1), mixture]


def _log_variance(caps: np.ndarray, appearance: Appearance) -> np.ndarray:
    """The log variance under each of the windows (K, N), summed over the channels."""
    areas = caps @ appearance.areas[:, None] + 1e-9
    variances = caps @ appearance.squares / areas - (caps @ appearance.sums / areas) ** 2
    return np.asarray(np.log(variances + 0.03).sum(1))


def _bell(exponents: np.ndarray) -> np.ndarray:
    """exp(-x), cut off before float32's slow denormal numbers."""
    return np.asarray(np.exp(-np.minimum(exponents, 30)))


def log_prior(ups: np.ndarray) -> np.ndarray:
    """Small tilts are the commonest, for a camera that stands and for one that hangs."""
    tilts = np.degrees(np.arccos(ups[..., 1]))
    standing, hanging = (1 / (1 + (each / PRIOR_SCALE) ** 2) for each in (tilts, 180 - tilts))
    return np.asarray(np.log(standing + ODDS_OF_HANGING * hanging))


def search(lines: Lines, grain: Grain, appearance: Appearance) -> RoughVertical:
    """The rough vertical of a scene."""
    axes = hemisphere()
    scores = features(axes, lines, grain, appearance) @ WEIGHTS + log_prior(np.stack([axes, -axes]))
    probabilities = softmax(scores).sum(0)
    is_near = _is_in_basin(axes, probabilities.argmax())
    best_elsewhere = np.where(is_near, -1, probabilities).argmax()
    is_runner_up = _is_in_basin(axes, best_elsewhere) & ~is_near
    winner, upside_down = _way_up(axes[is_near], scores[:, is_near])
    runner_up, _ = _way_up(axes[is_runner_up], scores[:, is_runner_up])
    probability = float(probabilities[is_runner_up].sum())
    return RoughVertical(winner, upside_down, Basin(runner_up, probability))


def _is_in_basin(axes: np.ndarray, centre: np.intp) -> np.ndarray:
    return np.asarray(abs(axes @ axes[centre]) > math.cos(math.radians(BASIN)))


def _way_up(axes: np.ndarray, scores: np.ndarray) -> tuple[Estimate, float]:
    """The end of a basin of axes that is up, and the probability that it is the other end.

    Turning a good picture over is the worse mistake, so the upper end is favoured as far as it
    points up. `scores` (2, K) are of the upper ends and the lower ones.
    """
    likeliest = axes[scores.max(0).argmax()]
    ends = np.stack([axes, -axes])
    is_upper = ends @ likeliest > 0
    upper, lower = (moments(ends[side], scores[side]) for side in (is_upper, ~is_upper))
    log_odds_of_lower = logsumexp(scores[~is_upper]) - logsumexp(scores[is_upper])
    if log_odds_of_lower > math.log(ODDS_TO_TURN_OVER) * likeliest[1]:
        return lower, float(expit(-log_odds_of_lower))
    return upper, float(expit(log_odds_of_lower))
