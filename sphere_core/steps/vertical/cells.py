"""A panorama as a coarse grid of cells: the grain of each, and how it looks."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from .edges import Gradient, local_axes, ring_radii

CELL = 16  # pixels each way
# Tuned on the scenes of benchmarks/levelling.py.
GLARE = 8  # the power of brightness that picks out lamps, windows and sky
SKY_HUE, SKY_BLUE = 0.1, -0.6  # the least log(blue / red) and log(blue) of a clear sky


class Grain(NamedTuple):
    """N cells, with the `normals` (N, 3) that lie across their grain, whose `coherence` is in 0..1.

    `areas` are their shares of the known sphere.
    """

    rays: np.ndarray
    normals: np.ndarray
    coherence: np.ndarray
    areas: np.ndarray


class Looks(NamedTuple):
    """N blocks of four cells, with each one's shares of the known sphere and of its `glare`.

    A look is the amount of detail, the brightness or one of two hues, scaled to a mean of 0 and a
    variance of 1. `sums` and `squares` (N, 4) are the integrals of looks and their squares.
    `sky` is the part of a block's area that is bright and blue.
    """

    rays: np.ndarray
    areas: np.ndarray
    sums: np.ndarray
    squares: np.ndarray
    glare: np.ndarray
    sky: np.ndarray


def cells_of(gradient: Gradient, colour: np.ndarray, known: np.ndarray) -> tuple[Grain, Looks]:
    """The structure tensor and the look of each cell. `colour` (3, H, W) is in logarithms."""
    east, north = gradient
    level, oblique = _means(north**2 - east**2), _means(2 * north * east)
    energy = _means(north**2 + east**2)
    height = len(east) // CELL
    rays, eastward, northward = _axes(height)
    angles = np.arctan2(oblique, level)[:, None] / 2
    normals = np.cos(angles) * northward + np.sin(angles) * eastward
    coherence = np.hypot(level, oblique) / (energy + 1e-6)
    areas = _shares(ring_radii(height).repeat(2 * height) * (_means(known) > 0.99))

    red, green, blue = map(_means, colour)
    detail = np.log(np.sqrt(energy) + 0.003)
    looks = np.stack([detail, red + green + blue, blue - red, 2 * green - red - blue], 1)
    looks -= areas @ looks
    looks /= np.sqrt(areas @ looks**2 + 1e-4)
    glare = _shares(areas * np.exp(GLARE * _peaks(colour.mean(0))))
    sky = areas * expit((blue - red - SKY_HUE) / 0.04) * expit((blue - SKY_BLUE) / 0.15)
    parts = areas, areas[:, None] * looks, areas[:, None] * looks**2, glare, sky
    blocks = (_block_sums(part, height) for part in parts)
    return Grain(rays, normals, coherence, areas), Looks(_axes(height // 2)[0], *blocks)


def _axes(height: int) -> tuple[np.ndarray, ...]:
    """The ray, east and north (N, 3) of each cell of a grid with `height` rows."""
    rows, columns = np.divmod(np.arange(2 * height**2, dtype=np.float32), 2 * height)
    return local_axes(rows, columns, height)


def _means(plane: np.ndarray) -> np.ndarray:
    strips = plane.reshape(-1, CELL, plane.shape[1]).mean(1, dtype=np.float32)
    return np.asarray(strips.reshape(-1, CELL).mean(1))


def _peaks(plane: np.ndarray) -> np.ndarray:
    strips = plane.reshape(-1, CELL, plane.shape[1]).max(1)
    return np.asarray(strips.reshape(-1, CELL).max(1))


def _shares(weights: np.ndarray) -> np.ndarray:
    return np.asarray(weights / (weights.sum() + 1e-12))


def _block_sums(values: np.ndarray, height: int) -> np.ndarray:
    """The sums (N / 4, ...) over two by two cells of a grid with `height` rows."""
    rest = values.shape[1:]
    return np.asarray(values.reshape(-1, 2, height, 2, *rest).sum((1, 3)).reshape(-1, *rest))
