"""Find which way is up all through a shot, from the verticals of a few of its frames."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation
from torch import Tensor

from ...geometry.projection import Aimed
from ...runtime.progress import check_interrupt
from ...runtime.report import Report
from ..vertical.finding import find_vertical
from ..vertical.verdict import ROUGH, judge
from .smoothing import local_line
from .tracking import Shot

UP = np.array([0.0, 1.0, 0.0])
HALF_ROLL = Rotation.from_quat([0, 0, 1, 0])
SAMPLE_SECONDS = 5.0  # between the frames whose vertical is found, which costs as much as 25 frames
FEWEST_SAMPLES = 3  # with which one wrong answer is outvoted
# Set from the rendered walks of benchmarks/stabilising.py, and from the real one.
DRIFT = 0.1  # degrees that the track may wander with each new keyframe
CLEAR_JUMP = 2.0  # standard errors between two verticals, past which up may have changed
DEGREES_OF_FREEDOM = 3  # of Student's t, for the error of a frame's vertical


class Sighting(NamedTuple):
    """A frame's up (3,) in its own axes, and the degrees by which that may be off.

    `upside_down` is the probability that up is the opposite way.
    """

    up: np.ndarray
    uncertainty: float
    upside_down: float = 0.0


class Gravity(NamedTuple):
    """Up (N, 3) in a shot's axes at each of its frames, and the degrees (N,) it may be off.

    `upside_down` is the probability that all of them point down.
    """

    ups: np.ndarray
    uncertainties: np.ndarray
    upside_down: float


def sight(picture: Tensor) -> Sighting:
    """What Level would make of a frame (1, 3, H, W)."""
    check_interrupt()
    vertical = find_vertical(picture)
    tilt, uncertainty = judge(vertical, False, Report())
    up = Aimed(pitch=tilt.pitch, roll=tilt.roll).axes()[:, 1].numpy()
    return Sighting(up, uncertainty, vertical.upside_down)


def samples_of(times: np.ndarray) -> np.ndarray:
    """The rising places, among a shot's frames at these times, whose vertical is wanted."""
    count = max(FEWEST_SAMPLES, round((times[-1] - times[0]) / SAMPLE_SECONDS))
    moments = times[0] + (times[-1] - times[0]) * (np.arange(count) + 0.5) / count
    return np.unique(np.searchsorted(times, moments).clip(max=len(times) - 1))


def fuse(
    shot: Shot, times: np.ndarray, samples: np.ndarray, sightings: Sequence[Sighting]
) -> Gravity:
    """Follow up through a shot as a random walk, by a Kalman smoother with Student's t weights."""
    seen, upside_down = _one_way_up(shot.cameras[samples], sightings)
    variances = np.array([each.uncertainty for each in sightings]) ** 2 + 1e-4
    steps = DRIFT**2 * np.diff(shot.keyframes[samples]) + _jumps(seen, variances)

    weights = 1 / variances
    for _ in range(12):
        totals = _spread(np.c_[seen * weights[:, None], weights], steps)
        ups = _unit(totals[:, :3])
        misses = np.degrees(np.linalg.norm(seen - ups, axis=1))
        weights = (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM * variances + misses**2)
    # Frames of one scene share their error, so together they are no surer than the best is alone.
    errors = np.sqrt(_least_variance(np.maximum(variances, misses**2), np.cumsum([0, *steps])))

    between = np.stack([np.interp(times, times[samples], axis) for axis in ups.T], 1)
    rounded = _unit(local_line(between, times, SAMPLE_SECONDS / 8))
    return Gravity(rounded, np.interp(times, times[samples], errors), upside_down)


def _one_way_up(cameras: Rotation, sightings: Sequence[Sighting]) -> tuple[np.ndarray, float]:
    """The sightings' ups (K, 3) in the shot's axes, and the probability that they point down.

    Each takes the sign of the majority of the sure ones. The cameras' own tops break a tie.
    """
    ups, uncertainties, chances = map(np.array, zip(*sightings, strict=True))
    seen, is_sure = cameras.apply(ups), uncertainties <= ROUGH
    if not is_sure.any():
        return seen, 0.0
    axis = np.linalg.eigh(seen[is_sure].T @ seen[is_sure])[1][:, -1]
    majority = np.sign(seen[is_sure] @ axis).sum() + (cameras.apply(UP) @ axis).mean() / 2
    is_opposed = (seen @ axis < 0) != (majority < 0)
    upside_down = np.where(is_opposed, 1 - chances, chances)[is_sure].mean()
    return np.where(is_opposed[:, None], -seen, seen), float(upside_down)


def _jumps(seen: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The square degrees (K - 1,) by which ups (K, 3) change for good, beyond their own errors.

    They do where a track runs through a dissolve. A running median hides one wrong answer.
    """
    lasting = median_filter(seen, (3, 1), mode="mirror")
    changes = np.degrees(np.linalg.norm(np.diff(lasting, axis=0), axis=1))
    return np.asarray((changes**2 - CLEAR_JUMP**2 * (variances[:-1] + variances[1:])).clip(0))


def _spread(information: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Add to each sample's information (K, 4) what the others tell it, by two information filters.

    A row is a weighted up and its weight. `steps` (K - 1,) are the variances between samples.
    """
    earlier, later = np.zeros_like(information), np.zeros_like(information)
    for index, step in enumerate(steps):
        known = earlier[index] + information[index]
        earlier[index + 1] = known / (1 + step * known[3])
    for index, step in reversed(list(enumerate(steps))):
        known = later[index + 1] + information[index + 1]
        later[index] = known / (1 + step * known[3])
    return np.asarray(earlier + information + later)


def _least_variance(variances: np.ndarray, wander: np.ndarray) -> np.ndarray:
    """For each sample, the least of any sample's variance plus the wander between the two."""
    from_earlier = np.minimum.accumulate(variances - wander) + wander
    from_later = np.minimum.accumulate((variances + wander)[::-1])[::-1] - wander
    return np.asarray(np.minimum(from_earlier, from_later))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def uprighting(ups: np.ndarray) -> Rotation:
    """Rotations that take unit vectors (N, 3) straight up, and that vary as little as they do."""
    if ups[:, 1].mean() < 0:  # The shortest way up from straight down could be any way.
        return uprighting(HALF_ROLL.apply(ups)) * HALF_ROLL
    return Rotation.from_quat(np.c_[np.cross(ups, UP), 1 + ups[:, 1] + math.ulp(1)])


def headings(cameras: Rotation) -> Rotation:
    """The level camera that is nearest to each: the twist of a swing-twist decomposition.

    Cameras that hang upside down have no such twist, so they are rolled over first.
    """
    upright = cameras * HALF_ROLL if cameras.apply(UP)[:, 1].mean() < 0 else cameras
    return Rotation.from_quat(upright.as_quat() * [0, 1, 0, 1] + [0, 0, 0, math.ulp(1)])
