"""Search the whole upper hemisphere for the rough vertical, and for a runner-up.

A room has three vanishing directions, and its lines alone can't say which is up. So a conditional
logit weighs what else a level scene shows, and a prior favours tilts within `MOST_TILT`.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from .edges import Gradient, Lines, local_axes, ring_radii
from .posterior import Estimate, moments

MOST_TILT = 48.0  # degrees, which leaves room for the error of a tilt of 45
CANDIDATES = 1500  # about 3.7° apart
BASIN = 12  # degrees about a winner, beyond which a candidate is another answer
CELL = 16  # pixels each way
LONGEST_LINES, CLEAREST_CELLS = 400, 500  # that vote

# Fitted by `benchmarks/levelling.py fit --count 2`, in the order of `features`.
WEIGHTS = np.array([53.0, 195.0, 81.0, -38.0, 309.0])
# Tuned on the same scenes.
PRIOR_SCALE = 9.0  # degrees of tilt at which the prior has fallen by half
ODDS_PAST_REACH = 0.01


class GrainCells(NamedTuple):
    """N cells of a panorama, with each one's share of the known sphere in `areas`.

    `normals` (N, 3) lie across the grain, whose `coherence` is in 0..1. `looks` (N, 4) are the
    amount of detail, the brightness and two hues, each with a mean of 0 and a variance of 1.
    """

    rays: np.ndarray
    normals: np.ndarray
    coherence: np.ndarray
    looks: np.ndarray
    areas: np.ndarray


class Basin(NamedTuple):
    """A rough vertical, and the probability that the true one is near it."""

    estimate: Estimate
    probability: float


def cells_of(gradient: Gradient, colour: np.ndarray, known: np.ndarray) -> GrainCells:
    """The structure tensor and mean colour of each cell. `colour` is (3, H, W)."""
    east, north = gradient
    level, oblique = _cell_means(north**2 - east**2), _cell_means(2 * north * east)
    energy = _cell_means(north**2 + east**2)
    height = len(east) // CELL
    rows, columns = np.divmod(np.arange(len(energy), dtype=np.float32), 2 * height)
    rays, eastward, northward = local_axes(rows, columns, height)
    angles = np.arctan2(oblique, level)[:, None] / 2
    normals = np.cos(angles) * northward + np.sin(angles) * eastward
    coherence = np.hypot(level, oblique) / (energy + 1e-6)

    areas = ring_radii(height).repeat(2 * height) * (_cell_means(known) > 0.99)
    areas /= areas.sum() + 1e-6
    red, green, blue = map(_cell_means, colour)
    detail = np.log(np.sqrt(energy) + 0.003)
    looks = np.stack([detail, red + green + blue, blue - red, 2 * green - red - blue], 1)
    looks -= areas @ looks
    looks /= np.sqrt(areas @ looks**2 + 1e-4)
    return GrainCells(rays, normals, coherence, looks, areas)


def _cell_means(plane: np.ndarray) -> np.ndarray:
    strips = plane.reshape(-1, CELL, plane.shape[1]).mean(1, dtype=np.float32)
    return np.asarray(strips.reshape(-1, CELL).mean(1))


def hemisphere() -> np.ndarray:
    """The candidates (K, 3) for up: a Fibonacci lattice."""
    heights = 1 - (np.arange(CANDIDATES) + 0.5) / CANDIDATES
    bearings = np.arange(CANDIDATES) * math.pi * (3 - math.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    ups = np.stack([radii * np.cos(bearings), heights, radii * np.sin(bearings)], 1)
    return ups.astype(np.float32)


def features(ups: np.ndarray, lines: Lines, cells: GrainCells) -> np.ndarray:
    """How level the scene looks with each of (K, 3) verticals, in five ways (K, 5)."""
    return np.stack([_upright_lines(ups, lines), *_grain(ups, cells), *_zoning(ups, cells)], 1)


def _upright_lines(ups: np.ndarray, lines: Lines) -> np.ndarray:
    """The root of the share of lines that stand upright near the horizon."""
    lines = lines.where(np.argsort(-lines.lengths)[:LONGEST_LINES])
    scales = np.radians(np.hypot(4 / lines.lengths, 2))
    upright = _bell(0.5 * (ups @ (lines.normals.T / scales)) ** 2)
    nearness = (1 - (ups @ lines.middles.T) ** 2) ** 2
    weights = np.sqrt(lines.lengths)
    return np.asarray(np.sqrt((upright * nearness) @ weights / (weights.sum() + 100)))


def _grain(ups: np.ndarray, cells: GrainCells) -> tuple[np.ndarray, np.ndarray]:
    """The shares of grain near the horizon that lie level, as perspective flattens ground and
    clouds, and that stand upright."""
    weights = cells.coherence**2 * cells.areas
    voters = np.argsort(-weights)[:CLEAREST_CELLS]
    shares = weights[voters] / (weights.sum() + 0.01)
    heights = (ups @ cells.rays[voters].T) ** 2
    levelness = (ups @ cells.normals[voters].T) ** 2 / (1.001 - heights)
    level = _bell(15 * (1 - levelness) + heights / 0.15)
    upright = _bell(30 * levelness + heights / 0.3)
    return level @ shares, upright @ shares


def _zoning(ups: np.ndarray, cells: GrainCells) -> tuple[np.ndarray, np.ndarray]:
    """How much detail lies at the poles, and how far they look unlike the horizon in any way."""
    quadrupoles = np.einsum("nl,ni,nj->lij", cells.looks * cells.areas[:, None], *[cells.rays] * 2)
    polar = ((ups @ quadrupoles) * ups).sum(-1)
    return polar[0], (polar**2).sum(0)


def _bell(exponents: np.ndarray) -> np.ndarray:
    """exp(-x), cut off before float32's slow denormal numbers."""
    return np.asarray(np.exp(-np.minimum(exponents, 30)))


def log_prior(ups: np.ndarray) -> np.ndarray:
    """Small tilts are the commonest, and those past `MOST_TILT` are rare."""
    tilts = np.degrees(np.arccos(ups[:, 1]))
    reach = ODDS_PAST_REACH + expit(MOST_TILT - tilts)
    return np.asarray(np.log(reach) - np.log1p((tilts / PRIOR_SCALE) ** 2))


def search(lines: Lines, cells: GrainCells) -> tuple[Basin, Basin]:
    """The likeliest vertical, and the runner-up."""
    ups = hemisphere()
    scores = features(ups, lines, cells) @ WEIGHTS + log_prior(ups)
    probabilities = softmax(scores)
    basins = []
    for _ in range(2):
        cosines = ups @ ups[scores.argmax()]
        is_near = abs(cosines) > math.cos(math.radians(BASIN))
        nearby = ups[is_near] * np.sign(cosines[is_near, None])
        basins.append(Basin(moments(nearby, scores[is_near]), probabilities[is_near].sum()))
        scores[is_near], probabilities[is_near] = -np.inf, 0
    return basins[0], basins[1]
