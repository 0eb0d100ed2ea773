"""Patterns at the nadir that the network takes for a support."""

import math

import numpy as np
from scipy import ndimage
from torch import Tensor

from ...filters.spatial import scale
from .chances import SIZE
from .network import PIXELS_A_DEGREE
from .regions import RADIUS, area, reach

LOGO_ROUNDNESS = 0.85  # the least share of a disc round the nadir that it fills
LOGO_INSIDE = 0.85  # of its radius, within which its pattern is measured
LOGO_CONTRAST = 0.4  # the least range of its display values there
# Tuned on one carved rosette, 25 real cameras' nadirs, and those supports pasted on clean floors.
FOLDS = range(4, 17)  # of an ornament's rotational symmetry. A tripod has three, and a mount two.
SYMMETRY = 0.2  # the least share, beyond chance, of the variation along circles that has it
CENTRE_SHIFTS = np.arange(-4, 5)  # pixels from the middle of a part, where its centre may lie
RINGS, BEARINGS = 8, 128  # samples of a part, and as many of its surroundings


def lookalike(support: np.ndarray, view: Tensor) -> str | None:
    """What a `support` (h, w) in a view (1, 3, H, W) really is, if it is part of the floor."""
    if not support.any():
        return None
    brightness = scale(view, SIZE)[0].amax(0).numpy()
    if _is_logo(support, brightness):
        return "a logo"
    return "an ornament" if symmetry(support, brightness) > SYMMETRY else None


def _is_logo(support: np.ndarray, brightness: np.ndarray) -> bool:
    """Whether a support is a true disc on the nadir with a bold pattern, as no mount is."""
    radius = reach(support)
    if area(support) < LOGO_ROUNDNESS * math.pi * radius**2:
        return False
    is_inside = radius * LOGO_INSIDE > RADIUS
    darkest, brightest = np.quantile(brightness[is_inside], [0.03, 0.97])
    return bool(brightest - darkest > LOGO_CONTRAST)


def symmetry(part: np.ndarray, brightness: np.ndarray) -> float:
    """How far, from 0 by chance to 1, a part and its surroundings share one rotational symmetry.

    With n folds, the brightness along a circle has only harmonics that are multiples of n.
    """
    radius = math.sqrt(area(part) / math.pi) * PIXELS_A_DEGREE
    radii = radius * np.stack([np.linspace(0.2, 0.8, RINGS), np.linspace(1.2, 2, RINGS)])
    circles = radii[..., None] * np.exp(1j * math.tau * np.arange(BEARINGS) / BEARINGS)
    row, column = ndimage.center_of_mass(part)
    centres = column + CENTRE_SHIFTS + 1j * (row + CENTRE_SHIFTS[:, None])
    points = centres.reshape(-1, 1, 1, 1) + circles  # (centres, 2, rings, bearings)
    samples = ndimage.map_coordinates(brightness, [points.imag, points.real], order=1)
    power = np.square(abs(np.fft.rfft(samples))).sum(2)
    total = power[..., 1:].sum(-1) + 1e-6
    shares = {folds: (power[..., folds::folds].sum(-1) / total).min(-1).max() for folds in FOLDS}
    return max(float(folds * share - 1) / (folds - 1) for folds, share in shares.items())
