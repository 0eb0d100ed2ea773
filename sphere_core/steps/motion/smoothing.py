"""Smooth a path of rotations over uneven times."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

REACH = 4.0  # sigmas, at which a Gaussian is cut off
MOST_PASSES = 64


def local_line(values: np.ndarray, times: np.ndarray, sigma: float) -> np.ndarray:
    """Local linear regression of values (N, K) on rising times, under a Gaussian of `sigma`.

    A steady change comes through untouched, at the ends too.
    """
    count = len(times)
    width = int((np.searchsorted(times, times + REACH * sigma, "right") - np.arange(count)).max())
    moments, sums = np.zeros((3, count)), np.zeros((2, *values.shape))
    for lag in range(1 - width, width):
        here = slice(max(0, -lag), count - max(0, lag))
        there = slice(max(0, lag), count - max(0, -lag))
        gap = (times[there] - times[here]) / sigma
        weight = (np.exp(-(gap**2) / 2) - math.exp(-(REACH**2) / 2)).clip(0)
        moments[:, here] += [weight, weight * gap, weight * gap**2]
        sums[0, here] += weight[:, None] * values[there]
        sums[1, here] += (weight * gap)[:, None] * values[there]
    total, first, second = moments[:, :, None]
    second = second + 1e-12  # for a frame with no neighbours
    return np.asarray((second * sums[0] - first * sums[1]) / (total * second - first**2))


def smoothed(path: Rotation, times: np.ndarray, sigma: float) -> Rotation:
    """A path with what is quicker than about `sigma` seconds taken out.

    Quaternions are averaged as vectors, which holds for angles up to about a radian. A path that
    spins further within `sigma` is smoothed in several narrower passes.
    """
    if sigma <= 0:
        return path
    quaternions = _continuous(path.as_quat())
    swept = np.cumsum([0, *(2 * np.linalg.norm(np.diff(quaternions, axis=0), axis=1))])
    sweep = (np.interp(times + sigma, times, swept) - swept).max()
    passes = min(MOST_PASSES, 1 + int(sweep**2))
    for _ in range(passes):
        quaternions = local_line(quaternions, times, sigma / math.sqrt(passes))
        quaternions /= np.linalg.norm(quaternions, axis=1, keepdims=True)
    return Rotation.from_quat(quaternions)


def _continuous(quaternions: np.ndarray) -> np.ndarray:
    """The same rotations (N, 4), each with the sign that is nearer to the one before."""
    flips = (quaternions[1:] * quaternions[:-1]).sum(1) < 0
    signs = np.cumprod([1, *np.where(flips, -1, 1)])
    return np.asarray(quaternions * signs[:, None])
