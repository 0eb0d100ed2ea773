"""The gradient of a panorama, and the straight lines that its edges make."""

import math
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage, sparse

# Tuned on the tuning scenes of benchmarks/levelling.py, at 1024 pixels wide.
FAINTEST_EDGE = 0.008  # the change of log brightness in one pixel
STEEPEST = 80  # degrees of latitude, beyond which no edge is used
SHARPEST_BEND = 10  # degrees between neighbours in a chain
SHORTEST = 2.0  # degrees along a line
THICKEST = 0.08  # the deviation across a line, in degrees
HALVINGS = 6  # of a chain that is not straight


class Gradient(NamedTuple):
    """The slopes (H, W) of a panorama towards the east and north, for one row's height of arc."""

    east: np.ndarray
    north: np.ndarray


class Edges(NamedTuple):
    """N edge points: `rays` and the `normals` of their great circles (N, 3), the degrees of edge
    that each stands for, and their pixels."""

    rays: np.ndarray
    normals: np.ndarray
    lengths: np.ndarray
    rows: np.ndarray
    columns: np.ndarray


class Lines(NamedTuple):
    """N arcs of great circles: their `normals` and `middles` (N, 3), and `lengths` in degrees."""

    normals: np.ndarray
    middles: np.ndarray
    lengths: np.ndarray

    def where(self, chosen: np.ndarray) -> "Lines":
        """Those that a mask or indices choose."""
        return Lines(*(each[chosen] for each in self))


def local_axes(rows: np.ndarray, columns: np.ndarray, height: int) -> tuple[np.ndarray, ...]:
    """The ray, east and north (N, 3) at pixels of a panorama, which may be fractional."""
    longitude = (columns + 0.5) * (math.pi / height) - math.pi
    latitude = math.pi / 2 - (rows + 0.5) * (math.pi / height)
    sine, cosine = np.sin(longitude), np.cos(longitude)
    rise, ring = np.sin(latitude), np.cos(latitude)
    rays = np.stack([ring * sine, rise, ring * cosine], 1)
    east = np.stack([cosine, np.zeros_like(sine), -sine], 1)
    north = np.stack([-rise * sine, ring, -rise * cosine], 1)
    return rays, east, north


def ring_radii(height: int) -> np.ndarray:
    """The cosine of each row's latitude (H,)."""
    return np.sin((np.arange(height, dtype=np.float32) + 0.5) * np.float32(math.pi / height))


def gradient_of(grey: np.ndarray, known: np.ndarray, sigma: float) -> Gradient:
    """Derivatives of a Gaussian that is round on the sphere, and 0 where not `known`.

    A tilt carries a scene's verticals to high latitudes, where a filter that is round in pixels
    would favour some directions. So each row is filtered at its own scale, by its spectrum.
    """
    height, width = grey.shape
    cycles = np.arange(width // 2 + 1, dtype=np.float32)
    frequencies = cycles * np.float32(math.tau / width) / ring_radii(height)[:, None]
    response = np.exp(-0.5 * np.minimum(frequencies * sigma, 8) ** 2)  # no slow denormal numbers
    spectrum = fft.rfft(grey) * response
    east = _filter_columns(fft.irfft(spectrum * (1j * frequencies)), sigma, order=0)
    south = _filter_columns(fft.irfft(spectrum), sigma, order=1)
    return Gradient(east * known, -south * known)


def _filter_columns(plane: np.ndarray, sigma: float, order: int) -> np.ndarray:
    return np.asarray(ndimage.gaussian_filter1d(plane, sigma, 0, order, mode="nearest"))


def find_edges(gradient: Gradient) -> Edges:
    """Canny's ridge of the gradient, to a fraction of a pixel. Normals point to the bright side."""
    height, width = gradient.east.shape
    strength, radii = np.sqrt(gradient.east**2 + gradient.north**2), ring_radii(height)
    is_steep = abs(gradient.north) > abs(gradient.east) * radii[:, None]  # from pixel to pixel
    before = np.where(is_steep, np.roll(strength, 1, 0), np.roll(strength, 1, 1))
    after = np.where(is_steep, np.roll(strength, -1, 0), np.roll(strength, -1, 1))
    is_ridge = (strength > before) & (strength >= after) & (strength > FAINTEST_EDGE)
    is_ridge[radii < math.cos(math.radians(STEEPEST))] = False
    rows, columns = at = np.nonzero(is_ridge)

    own, steep = strength[at], is_steep[at]
    rise, fall = own - before[at], own - after[at]
    shift = (rise - fall) / (2 * (rise + fall))
    rays, east, north = local_axes(rows + shift * steep, columns + shift * ~steep, height)
    eastward, northward = gradient.east[at] / own, gradient.north[at] / own
    normals = east * eastward[:, None] + north * northward[:, None]
    points_per_pixel = np.maximum(abs(eastward), abs(northward) / radii[rows])
    return Edges(rays, normals, 360 / width / points_per_pixel, rows, columns)


def find_lines(gradient: Gradient, coarseness: float = 1) -> Lines:
    """Chains of edge points, each halved until its pieces lie on great circles.

    A picture that was enlarged `coarseness` times has larger steps, which must not pass for lines.
    """
    edges = find_edges(gradient)
    rays, lengths = edges.rays, edges.lengths
    labels = _chains(edges, gradient.east.shape)
    found = []
    for _ in range(HALVINGS + 1):
        is_long = np.bincount(labels, lengths)[labels] > SHORTEST * coarseness
        rays, lengths = rays[is_long], lengths[is_long]
        labels = np.unique(labels[is_long], return_inverse=True)[1]
        totals = np.bincount(labels, lengths)
        spreads, axes = np.linalg.eigh(_second_moments(rays, lengths / totals[labels], labels))
        is_straight = spreads[:, 0] < math.radians(THICKEST * coarseness) ** 2
        found.append(Lines(axes[..., 0], axes[..., 2], totals).where(is_straight))

        is_bent = ~is_straight[labels]
        rays, lengths, labels = rays[is_bent], lengths[is_bent], labels[is_bent]
        labels = 2 * labels + (np.einsum("ni,ni->n", rays, axes[labels, :, 1]) > 0)
    return Lines(*(np.concatenate(parts, dtype=np.float32) for parts in zip(*found, strict=True)))


def _chains(edges: Edges, shape: tuple[int, ...]) -> np.ndarray:
    """A label (N,) for each set of neighbouring points that run the same way."""
    count = len(edges.rays)
    numbers = np.full(shape, -1, np.int32)
    numbers[edges.rows, edges.columns] = np.arange(count)
    pairs = []
    for down, across in ((0, 1), (1, -1), (1, 0), (1, 1)):
        neighbours = numbers[edges.rows + down, (edges.columns + across) % shape[1]]
        own = np.flatnonzero(neighbours >= 0)
        pair = np.stack([own, neighbours[own]])
        cosines = np.einsum("ni,ni->n", *edges.normals.take(pair, 0))
        pairs.append(pair[:, cosines > math.cos(math.radians(SHARPEST_BEND))])
    links = np.concatenate(pairs, 1)
    graph = sparse.coo_matrix((np.ones(links.shape[1]), links), (count, count))
    return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1])


def _second_moments(rays: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The weighted sum (L, 3, 3) of the outer products of each label's rays."""
    weighted = rays.T * weights
    sums = [np.bincount(labels, first * second) for first in weighted for second in rays.T]
    return np.stack(sums, 1).reshape(-1, 3, 3)
