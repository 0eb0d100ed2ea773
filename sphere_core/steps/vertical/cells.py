"""A panorama as a coarse grid of cells: the grain and the appearance of each."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from .edges import Gradient, local_axes, ring_radii

CELL = 16  # pixels each way
# Tuned on the scenes of benchmarks/levelling.py.
GLARE = 8  # the power of brightness that picks out lamps, windows and sky
SKY_HUE, SKY_HUE_SOFTNESS = 0.1, 0.04  # the least log(blue / red) of a clear sky
SKY_BLUE, SKY_BLUE_SOFTNESS = -0.6, 0.15  # and its least log(blue)


class Grain(NamedTuple):
    """N cells, with the `normals` (N, 3) that lie across their grain, whose `coherence` is in 0..1.

    `areas` are their shares of the known sphere.
    """

    rays: np.ndarray
    normals: np.ndarray
    coherence: np.ndarray
    areas: np.ndarray


class Appearance(NamedTuple):
    """N blocks of four cells, with each one's shares of the known sphere and of its `glare`.

    Its four channels are the amount of detail, the brightness and two hues, each with a mean of 0
    and a variance of 1. `sums` and `squares` (N, 4) are their integrals, and their squares'.
    `sky` is the part of a block's area that is bright and blue.
    """

    rays: np.ndarray
    areas: np.ndarray
    sums: np.ndarray
    squares: np.ndarray
    glare: np.ndarray
    sky: np.ndarray


def cells_of(gradient: Gradient, colour: np.ndarray, known: np.ndarray) -> tuple[Grain, Appearance]:
    """The structure tensor and the appearance of each cell. `colour` (3, H, W) is in logarithms."""
    east, north = gradient
    level = _means(north**2 - east**2)
    oblique = _means(2 * north * east)
    energy = _means(north**2 + east**2)
    height = len(east) // CELL
    rays, eastward, northward = _axes(height)
    angles = np.arctan2(oblique, level)[:, None] / 2
    normals = np.cos(angles) * northward + np.sin(angles) * eastward
    coherence = np.hypot(level, oblique) / (energy + 1e-6)
    is_known = _means(known) > 0.99
    areas = _shares(ring_radii(height).repeat(2 * height) * is_known)

    red, green, blue = map(_means, colour)
    detail = np.log(np.sqrt(energy) + 0.003)
    appearance = np.stack([detail, red + green + blue, blue - red, 2 * green - red - blue], 1)
    appearance -= areas @ appearance
    appearance /= np.sqrt(areas @ appearance**2 + 1e-4)
    glare = _shares(areas * np.exp(GLARE * _peaks(colour.mean(0))))
    is_blue = expit((blue - red - SKY_HUE) / SKY_HUE_SOFTNESS)
    is_bright = expit((blue - SKY_BLUE) / SKY_BLUE_SOFTNESS)
    sky = areas * is_blue * is_bright
    parts = areas, areas[:, None] * appearance, areas[:, None] * appearance**2, glare, sky
    blocks = (_block_sums(part, height) for part in parts)
    return Grain(rays, normals, coherence, areas), Appearance(_axes(height // 2)[0], *blocks)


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
