"""Measure the vertical by the horizon: the skyline, the edge of the ground, and a reflection.

The band about a rough horizon is cut into sectors. Each cue gives, for each sector, the
log-likelihood ratio that the true horizon crosses it in each row: a profile (ROWS, SECTORS).
"""

import math

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from scipy.special import logsumexp
from torch import Tensor

from ...geometry import Equirect, PartialEquirect, resample
from ..tilt import Tilt
from .posterior import Cue, Estimate, Measurement, locate

ROW = 360 / 1024  # degrees
ROWS, COLUMNS, SECTORS = 161, 256, 64
ELEVATIONS = (np.arange(ROWS) - ROWS // 2) * ROW  # Row 0 is the lowest.
HEIGHTS = ELEVATIONS - ELEVATIONS[:, None]  # of an edge in each row (across) over each horizon

# Tuned on the tuning scenes of benchmarks/levelling.py. Angles are in degrees.
SKYLINE = Cue("skyline", bias=0.5, clear=25)
GROUND = Cue("ground line", bias=1.7, clear=9)  # Its bias is from all of the scenes.
REFLECTION = Cue("reflection", bias=0.35, clear=15)
INDEPENDENCE = 0.3  # the worth of a sector: one hill spans several
RELIEFS = (0.15, 0.4, 1.0, 2.5)  # how far a skyline rises over its lowest parts: a sea's, to hills'
LIFTS = (0.0, 1.0, 2.0, 3.0)  # of those lowest parts over the horizon, as in a valley
USUAL_LIFT = 1.5
GROUND_DROP = 0.7  # how far under the horizon open ground ends, on average
MIRROR_ROWS = 44  # each way


def by_horizon(colour: Tensor, known: Tensor, up: np.ndarray) -> list[Measurement]:
    """What the band about the horizon of a rough `up` shows, in log colours (1, 3, H, W)."""
    pitch, roll = Tilt.from_up(up)
    sphere = Equirect(colour.shape[-1], colour.shape[-2], pitch=pitch, roll=roll)
    band = PartialEquirect(2 * COLUMNS, ROWS, fov=360, vertical_fov=ROWS * ROW)
    planes = resample(torch.cat([colour, known], 1), sphere, band, "bilinear")[0].numpy()
    planes = _in_sectors(planes[:, ::-1], COLUMNS)
    colours, is_known = planes[:3], planes[3] > 0.99

    longitudes = (np.arange(SECTORS) + 0.5) * math.tau / SECTORS - math.pi
    level_rays = np.stack([np.sin(longitudes), 0 * longitudes, np.cos(longitudes)], 1)
    rays = level_rays @ sphere.axes().numpy().T
    sky, ground, mirror = (
        _best_horizon(profiles(colours, is_known), rays, up)
        for profiles in (skyline, ground_edge, reflection)
    )
    slope = _slope_of_land(sky, ground)
    return [
        SKYLINE.of_vertical(sky.widened(slope / 2), sky.peak),
        GROUND.of_vertical(ground.widened(slope), ground.peak),
        REFLECTION.of_vertical(mirror, mirror.peak),
    ]


def _slope_of_land(sky: Estimate, ground: Estimate) -> float:
    """The radians by which the land slopes, from the verticals of its skyline and its ground line.

    Uphill the skyline is the ground's edge, and downhill it is the true horizon, so it leans half
    as far as the ground. Their difference is shrunk as far as noise explains it (Wiener's rule).
    """
    faintness = GROUND.variance(ground.peak) - GROUND.variance(math.inf)
    noise = np.trace(sky.covariance + ground.covariance)
    noise += 2 * (faintness + SKYLINE.variance(sky.peak))
    difference = np.linalg.norm(ground.direction - sky.direction)
    return float(2 * difference * difference**2 / (difference**2 + noise))


def skyline(colours: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """Profiles (ROWS, SECTORS, landscapes) for the step up to a sky, which is brighter in blue.

    Trees and hills only ever raise a skyline, so its lowest parts count for most.
    """
    fine, broad = (_slope(colours[2], rows).clip(min=0) for rows in (1.2, 8))
    steps = _in_sectors(_likelihood_ratios((fine * broad * is_known) ** 2, 1e-12), SECTORS)
    landscapes = []
    for relief in RELIEFS:
        rises, dips = HEIGHTS.clip(min=0) / relief, HEIGHTS.clip(max=0) / (0.5 * math.sqrt(relief))
        profile = np.log(0.05 + 0.95 * _spread(steps, np.exp(dips) / (1 + rises**2 / 2)))
        for lift in LIFTS:
            log_prior = -lift / USUAL_LIFT / (INDEPENDENCE * SECTORS)
            landscapes.append(np.roll(profile, -round(lift / ROW), 0) + log_prior)
    return np.stack(landscapes, -1)


def ground_edge(colours: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """A profile (ROWS, SECTORS, 1) for a change of colour at or just under the horizon.

    A kerb can pass for half of a horizon, so an edge counts only with one straight behind it.
    """
    grey = colours.mean(0)
    slopes = _slope(grey + 2 * (colours - grey), 1.0) * is_known
    edges = _likelihood_ratios((_in_sectors(slopes, SECTORS) ** 2).sum(0), 1e-7)
    kernel = np.exp(HEIGHTS.clip(max=0) / GROUND_DROP - HEIGHTS.clip(min=0) / 0.15)
    ahead = _spread(edges, kernel)
    behind = np.roll(ahead[::-1], SECTORS // 2, 1)
    return np.asarray(np.log(0.3 + 0.7 * np.minimum(ahead, behind))[..., None])


def reflection(colours: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """A profile (ROWS, SECTORS, 1) for mirror symmetry, as of still water or a sky-only map."""
    red, _, blue = colours
    brightness_and_hue = np.stack([colours.mean(0), 2 * (blue - red)])
    slopes = _in_sectors(_slope(brightness_and_hue, 2.0) * is_known, SECTORS)
    padded = np.pad(slopes, [(0, 0), (MIRROR_ROWS, MIRROR_ROWS), (0, 0)])
    windows = sliding_window_view(padded, 2 * MIRROR_ROWS + 1, 1)
    below, above = windows[..., MIRROR_ROWS - 1 :: -1], windows[..., MIRROR_ROWS + 1 :]

    def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("crsk,crsk->rs", first, second))

    correlation = -2 * dot(above, below) / (dot(above, above) + dot(below, below) + 1e-6)
    return np.asarray(-np.log(1.02 - correlation)[..., None])


def _best_horizon(profiles: np.ndarray, rays: np.ndarray, near: np.ndarray) -> Estimate:
    """Sum profiles along each vertical's horizon, and marginalise over their last axis."""
    table = profiles.reshape(ROWS * SECTORS, -1).astype(np.float32)
    weights = np.full(SECTORS, INDEPENDENCE, np.float32)

    def log_likelihood(ups: np.ndarray, _: float) -> np.ndarray:
        elevations = np.degrees(np.arctan(-(ups @ rays.T) / (ups @ near)[:, None]))
        rows = np.rint(elevations / ROW).astype(int) + ROWS // 2
        crossed = table.take(rows * SECTORS + np.arange(SECTORS), 0)
        return np.asarray(logsumexp(weights @ crossed, 1))

    return locate(log_likelihood, near)


def _slope(planes: np.ndarray, sigma: float) -> np.ndarray:
    """The change from each row to the next one up, smoothed over `sigma` rows."""
    return np.asarray(ndimage.gaussian_filter1d(planes, sigma, -2, order=1, mode="nearest"))


def _in_sectors(planes: np.ndarray, count: int) -> np.ndarray:
    """The means of (..., W) in `count` equal parts."""
    size = planes.shape[-1] // count
    return np.asarray(sum(planes[..., start::size] for start in range(size)) / size)


def _likelihood_ratios(strengths: np.ndarray, noise: float) -> np.ndarray:
    """Each row's strength over its column's mean. A column with only `noise` is 1 throughout."""
    return np.asarray((strengths + noise) / (strengths + noise).mean(0))


def _spread(ratios: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Likelihood ratios of horizons, from those of edges and a density over `HEIGHTS`."""
    return np.asarray(kernel @ ratios / kernel[ROWS // 2].sum())
