"""Find the tiles whose tone is unlike the others', and the gains that even out the rest.

Tones, steps and offsets are logarithms of ratios of colours, with one value for each channel.
"""

import math
from itertools import groupby
from operator import itemgetter

import numpy as np
from scipy.sparse import csgraph

Steps = dict[tuple[int, int], np.ndarray]  # how much brighter one tile became than its neighbour

GAIN_PRIOR = 1e-3  # the weight that holds each gain at 1, beside 1 for each overlap
MAX_STEP = math.log(2)  # the largest that a gain corrects. A larger one is no drift in tone.
MIN_OUTLIER = 0.02  # the offset from which a tile is named
MAX_SPREAD = 0.5 / 255  # by which one tile's offset may move the tone of the others
OUTLIER_DEVIATIONS = 6  # times the median deviation, which is four standard ones
OUTLIER_STEPS = 4  # times the median step, which is about the same limit
SHARED_TINT = (3, 5)  # standard errors of the tiles' drift, over which their mean tone is an edit
MIN_STEPS = 3  # of which a median is taken
MIN_MAJORITY = 2  # neighbours, that outvote a tile


def are_outliers(tones: np.ndarray) -> np.ndarray:
    """Which tiles' tones (N, channels) lie far from the median one."""
    deviations = _deviations(tones)
    return np.asarray(deviations > max(MIN_OUTLIER, OUTLIER_DEVIATIONS * np.median(deviations)))


def even_gains(tones: np.ndarray, steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """Gains (N, channels) that make changed tiles agree, and which tiles (N,) are outliers.

    `tones` (N, channels) are each tile's against its own original. The gains are fitted (Brown and
    Lowe, 2007) so that a shared tint stays, and a shared drift goes. A tile with an unusual step is
    left out of the fit. It is matched to its neighbours, if they outvote it or the step is small.
    """
    steps = steps | {(second, first): -step for (first, second), step in steps.items()}
    is_excluded = _excluded(tones, steps)
    to_inliers = {pair: step for pair, step in steps.items() if not is_excluded[pair[1]]}

    normal_matrix, right_side = GAIN_PRIOR * np.eye(len(tones)), np.zeros(tones.shape)
    for (own, other), step in to_inliers.items():
        if not is_excluded[own]:
            normal_matrix[own, [own, other]] += [1, -1]
            right_side[own] -= step
    log_gains = np.linalg.solve(normal_matrix, right_side)
    _, groups = csgraph.connected_components(normal_matrix != 0, directed=False)
    for is_member in groups == np.unique(groups)[:, None]:
        log_gains[is_member] -= _shared_drift(tones[is_member], log_gains[is_member])

    offsets = _median_steps(to_inliers, log_gains)
    sizes = np.abs(offsets).max(1)
    votes = np.bincount([own for own, _ in to_inliers], minlength=len(tones))
    is_slight = (votes > 0) & (sizes < MIN_OUTLIER)
    is_outvoted = (votes >= MIN_MAJORITY) & (sizes < MAX_STEP)
    is_matched = is_excluded & (is_slight | is_outvoted)
    log_gains[is_matched] = -offsets[is_matched]
    return np.exp(log_gains), is_excluded & ~is_slight


def _shared_drift(tones: np.ndarray, log_gains: np.ndarray) -> np.ndarray:
    """The part (channels,) of some tiles' mean tone that their drifts could give by chance.

    Without it they keep the originals' tone, on which no one tile has any effect.
    """
    mean = tones.mean(0)
    standard_error = np.sqrt(np.square(log_gains).mean() / max(1, len(tones) - 1))
    significance = np.abs(mean).max() / (standard_error + 1e-12)
    return np.asarray(mean * np.interp(significance, SHARED_TINT, (1, 0)))


def _excluded(tones: np.ndarray, steps: Steps) -> np.ndarray:
    """Which tiles (N,) to leave out, so that no other's median step exceeds its tolerance.

    A step shows on both of its sides. So tiles go one at a time, by how unusual their own tone is.
    """
    tolerances, deviations = _tolerances(steps, *tones.shape), _deviations(tones)
    is_excluded = np.zeros(len(tones), bool)
    while True:
        offsets = _median_steps(steps, np.zeros(tones.shape))
        suspects = np.flatnonzero(np.abs(offsets).max(1) > tolerances)
        if not len(suspects):
            return is_excluded
        worst = suspects[deviations[suspects].argmax()]
        is_excluded[worst] = True
        steps = {pair: step for pair, step in steps.items() if worst not in pair}


def _tolerances(steps: Steps, count: int, channels: int) -> np.ndarray:
    """The largest step (N,) of each tile that the steps between the others in its group explain.

    A group is the tiles that overlaps connect. With too few steps in it, only an offset that is
    invisible once they share it is tolerated.
    """
    is_overlap, sizes = np.zeros((count, count), bool), np.zeros((count, count, channels))
    for pair, step in steps.items():
        is_overlap[pair], sizes[pair] = True, np.abs(step)
    _, groups = csgraph.connected_components(is_overlap, directed=False)
    first, second = np.nonzero(np.triu(is_overlap))

    tolerances = np.minimum(MAX_SPREAD * np.bincount(groups)[groups], MIN_OUTLIER)
    for tile, group in enumerate(groups):
        is_between_others = (groups[first] == group) & (first != tile) & (second != tile)
        if is_between_others.sum() >= MIN_STEPS:
            usual = np.median(sizes[first, second][is_between_others])
            tolerances[tile] = np.clip(OUTLIER_STEPS * usual, tolerances[tile], MAX_STEP)
    return np.asarray(tolerances)


def _deviations(tones: np.ndarray) -> np.ndarray:
    """How far (N,) each tone lies from the median one. The originals' tone of 0 settles a tie."""
    votes = tones if len(tones) % 2 else np.vstack([tones, np.zeros_like(tones[0])])
    return np.asarray(np.abs(tones - np.median(votes, 0)).max(1))


def _median_steps(steps: Steps, log_gains: np.ndarray) -> np.ndarray:
    """Each tile's median step (N, channels) to its neighbours, once those have their gains."""
    medians = np.zeros_like(log_gains)
    for own, pairs in groupby(sorted(steps), itemgetter(0)):
        medians[own] = np.median([steps[pair] - log_gains[pair[1]] for pair in pairs], 0)
    return medians
