"""Probabilities over directions: summarise a likelihood, and fuse what several cues measured.

Directions are unit vectors, and covariances are (3, 3) in square radians.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

# (directions (K, 3), the radians by which a grid may miss the peak) -> log-likelihoods (K,)
LogLikelihood = Callable[[np.ndarray, float], np.ndarray]

WINDOW = math.radians(8)  # each way from the rough vertical, within which the cues look
DEGREES_OF_FREEDOM = 5  # of Student's t, by whose tails one wrong cue is outvoted


class Estimate(NamedTuple):
    """The mean and covariance of a direction, and the highest log-likelihood near it."""

    direction: np.ndarray
    covariance: np.ndarray
    peak: float

    @property
    def error(self) -> float:
        """The root-mean-square angle to the true direction, in degrees."""
        return math.degrees(math.sqrt(np.trace(self.covariance)))

    def widened(self, radians: float) -> "Estimate":
        """This estimate with a further error of that root mean square, in any direction."""
        across = np.eye(3) - np.outer(self.direction, self.direction)
        return self._replace(covariance=self.covariance + radians**2 / 2 * across)


class Measurement(NamedTuple):
    """What one cue says: `up @ precision @ up` is a squared Mahalanobis distance.

    It has two `dimensions` if it fixes the vertical, and one if it only says what is level.
    """

    cue: str
    precision: np.ndarray
    dimensions: int

    @property
    def direction(self) -> np.ndarray:
        """The vertical that it finds likeliest, if it has two dimensions."""
        axis = np.linalg.eigh(self.precision)[1][:, 0]
        return np.asarray(axis * math.copysign(1, axis[1]))

    @property
    def error(self) -> float:
        """The root-mean-square degrees by which it misses the vertical, if it were alone."""
        if self.dimensions < 2:
            return math.inf
        return math.degrees(math.sqrt(sum(1 / np.linalg.eigvalsh(self.precision)[1:])))

    def log_density(self, ups: np.ndarray) -> np.ndarray:
        """Student's t for each of (K, 3) verticals, up to a constant."""
        squared = ((ups @ self.precision) * ups).sum(-1)
        exponent = (DEGREES_OF_FREEDOM + self.dimensions) / 2
        return np.asarray(-exponent * np.log1p(squared / DEGREES_OF_FREEDOM))


class Cue(NamedTuple):
    """A kind of evidence, and how far it misleads, which its own likelihood can't know.

    Even a clear one errs by `bias` degrees each way: ground slopes, and walls lean. One that
    beats chance by less than `clear` nats may be something else, and soon counts for nothing.
    """

    name: str
    bias: float
    clear: float

    def variance(self, evidence: float) -> float:
        """The square radians that it errs by each way, with this many nats of evidence."""
        faintness = self.clear / max(evidence, self.clear / 30)
        return math.radians(self.bias) ** 2 * (1 + faintness**4)

    def of_vertical(self, found: Estimate, evidence: float) -> Measurement:
        """The measurement that the vertical is the direction that was `found`."""
        plane = tangents(found.direction)
        covariance = plane @ found.covariance @ plane.T + self.variance(evidence) * np.eye(2)
        return Measurement(self.name, plane.T @ np.linalg.inv(covariance) @ plane, 2)

    def of_horizontal(self, found: Estimate, evidence: float, up: np.ndarray) -> Measurement:
        """The measurement that the direction that was `found` is level. `up` may be rough."""
        variance = up @ found.covariance @ up + self.variance(evidence)
        return Measurement(self.name, np.outer(found.direction, found.direction) / variance, 1)


def tangents(direction: np.ndarray) -> np.ndarray:
    """Two unit vectors (2, 3) at right angles to a direction and to each other."""
    first = np.cross(direction, np.eye(3)[abs(direction).argmin()])
    first /= np.linalg.norm(first)
    return np.stack([first, np.cross(direction, first)])


def angle_between(first: np.ndarray, second: np.ndarray) -> float:
    """The degrees between two unit vectors."""
    return math.degrees(2 * math.asin(min(1, float(np.linalg.norm(first - second)) / 2)))


def moments(directions: np.ndarray, log_likelihoods: np.ndarray) -> Estimate:
    """The mean and covariance of (K, 3) evenly spread directions, weighted by their likelihood."""
    weights = softmax(log_likelihoods.astype(np.float64))
    mean = weights @ directions
    mean /= np.linalg.norm(mean)
    offsets = directions - mean
    return Estimate(mean, offsets.T * weights @ offsets, float(log_likelihoods.max()))


def locate(
    log_likelihood: LogLikelihood, near: np.ndarray, reach: float = WINDOW, steps: int = 10
) -> Estimate:
    """The posterior within `reach` radians each way: on a grid, then on one that fits the first's.

    A posterior mean moves little when the picture changes a little, unlike the highest peak.
    """
    ticks = np.linspace(-1, 1, 2 * steps + 1)
    square = np.stack(np.meshgrid(ticks, ticks), -1).reshape(-1, 2)

    def on_grid(centre: np.ndarray, half_side: float) -> Estimate:
        grid = centre + half_side * square @ tangents(centre)
        grid /= np.linalg.norm(grid, axis=1, keepdims=True)
        return moments(grid, log_likelihood(grid.astype(np.float32), half_side / steps / 2))

    rough = on_grid(near, reach)
    return on_grid(rough.direction, min(reach, 3 * math.radians(rough.error) + reach / steps))


def fuse(measurements: Sequence[Measurement], near: np.ndarray) -> Estimate:
    """The posterior of the vertical, given independent measurements."""

    def log_likelihood(ups: np.ndarray, _: float) -> np.ndarray:
        return np.asarray(sum(each.log_density(ups.astype(np.float64)) for each in measurements))

    return locate(log_likelihood, near, 1.5 * WINDOW, steps=24)
