"""Measure the vertical by vanishing points: the zenith, and those of level lines."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from .edges import Lines
from .posterior import Cue, Measurement, locate, tangents

# Tuned on the tuning scenes of benchmarks/levelling.py. Angles are in degrees.
VERTICALS = Cue("vertical lines", bias=0.2, clear=4)
TRUNKS = Cue("upright shapes", bias=1.3, clear=8)
HORIZONTALS = Cue("horizontal lines", bias=0.25, clear=4)
BUILT, GROWN = 0.15, 3.0  # how far things lean: walls and posts, and trunks
AIM_ERROR = 4.0  # of a line 1° long. Longer ones are surer in proportion.
WIDEST_MISS = 20  # by which a line may pass a point, and still be weighed for or against it
CONVERGING = 0.6  # the share of those lines that do run to a vanishing point
SHARES = np.array([0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9])  # that `exactness` tries
INDEPENDENCE = 0.3  # the worth of a line: one post gives several
FLATTEST = 8  # a line nearer to the horizon's own circle runs to every point on it
FAMILIES, FAMILIES_APART = 4, 15  # of level lines
FAMILY_REACH = 3


class Pencil(NamedTuple):
    """The lines that run roughly towards a point, and the sines of their `distances` from it."""

    lines: Lines
    distances: np.ndarray

    @classmethod
    def towards(cls, point: np.ndarray, lines: Lines) -> "Pencil":
        """Those that miss it by less than `WIDEST_MISS`."""
        distances = np.sqrt((1 - (lines.middles @ point.astype(np.float32)) ** 2).clip(min=1e-4))
        is_aimed = abs(lines.normals @ point) < distances * math.sin(math.radians(WIDEST_MISS))
        return cls(lines.where(is_aimed), distances[is_aimed])

    def ratios(self, points: np.ndarray, lean: float, slack: float = 0) -> np.ndarray:
        """How much likelier (K, N) each line is if it runs to each point than if it is random.

        Such a line misses by Student's t with three degrees of freedom. Others miss evenly.
        """
        own_errors = np.radians(np.hypot(lean, AIM_ERROR / self.lines.lengths))
        scales = math.sqrt(3) * np.hypot(own_errors, slack / self.distances)
        misses = points @ (self.lines.normals.T / (self.distances * scales))
        peaks = 2 / (math.pi * scales) * math.radians(2 * WIDEST_MISS)
        return np.asarray(peaks / (1 + misses**2) ** 2)

    def log_likelihood(self, lean: float, points: np.ndarray, slack: float) -> np.ndarray:
        """The log-likelihood ratio (K,) that each of (K, 3) points is a vanishing point."""
        mixture = 1 - CONVERGING + CONVERGING * self.ratios(points, lean, slack)
        return np.asarray(INDEPENDENCE * np.log(mixture).sum(1))

    def exactness(self, point: np.ndarray) -> float:
        """The nats of evidence that some lines run to a point exactly, and not just roughly.

        This likelihood-ratio test tells built things from trees, and from ground in perspective.
        """
        exact, loose = (self.ratios(point, lean) - 1 for lean in (BUILT, GROWN))
        exact_shares, loose_shares = SHARES[:, None, None], SHARES[:, None]
        mixtures = 1 + exact_shares * exact + (1 - exact_shares) * loose_shares * loose
        fits = INDEPENDENCE * np.log(mixtures).sum(-1)
        return float(fits.max() - fits[0].max())


def by_zenith(lines: Lines, up: np.ndarray) -> list[Measurement]:
    """Where the lines meet that are upright by a rough `up`: exactly, and as trunks do."""
    pencil = Pencil.towards(up, lines)
    exact, loose = (locate(partial(pencil.log_likelihood, lean), up) for lean in (BUILT, GROWN))
    return [
        VERTICALS.of_vertical(exact, pencil.exactness(exact.direction)),
        TRUNKS.of_vertical(loose, loose.peak),
    ]


def by_level_lines(lines: Lines, up: np.ndarray) -> list[Measurement]:
    """The vanishing points near the horizon of `up`. Walls need not meet at right angles."""
    reach, flatness = math.radians(FAMILY_REACH), abs(lines.normals @ up)
    is_upright, is_flat = flatness < math.sin(reach), flatness > math.cos(math.radians(FLATTEST))
    lines = lines.where(~is_upright & ~is_flat)
    measurements = []
    for bearing in _busiest_bearings(lines, up):
        pencil = Pencil.towards(bearing, lines)
        point = locate(partial(pencil.log_likelihood, BUILT), bearing, reach, steps=6)
        measurements.append(HORIZONTALS.of_horizontal(point, pencil.exactness(point.direction), up))
    return measurements


def _busiest_bearings(lines: Lines, up: np.ndarray) -> list[np.ndarray]:
    """The directions on the horizon in which most lines cross it, each well apart from the rest."""
    plane = tangents(up)
    x, y = plane @ np.cross(lines.normals, up).T
    crossings = np.degrees(np.arctan2(y, x))
    bearings = np.arange(180)
    apart = (bearings[:, None] - bearings + 90) % 180 - 90
    totals = np.bincount(np.rint(crossings).astype(int) % 180, lines.lengths, 180)
    votes = np.exp(-0.5 * (apart / 1.5) ** 2) @ totals
    found = []
    for _ in range(FAMILIES):
        best = votes.argmax()
        votes[abs(apart[best]) < FAMILIES_APART] = -1
        found.append(np.array([math.cos(math.radians(best)), math.sin(math.radians(best))]) @ plane)
    return found
