"""Find which way is up in a panorama, from its straight lines or else its horizon."""

import math
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage, sparse
from torch import Tensor

from ..filters.reduction import reduced
from ..geometry.projection import Aimed

# Tuned on every other one of 53 Poly Haven photographs, in the order of their names.
WIDTH = 1024
MOST_TILT = 20.0  # degrees each way
FAINTEST_EDGE = 0.006  # the change of brightness in one pixel
STEEPEST = 70  # degrees of latitude, beyond which no edge is used
SHORTEST = 3.0  # degrees along a line
THICKEST = 0.12  # the deviation across a line, in degrees
# The least support and the largest runner-up of a vote that counts.
MANY_LINES = ((85, 0.8), (59.5, 0.55))  # degrees of line
FEW_LINES = (25, 0.85)
HORIZON = (0.35, 0.6)  # a share of the way round
ELSEWHERE = 3  # degrees from the winner, beyond which a candidate is another answer
ROUGH = 3.5  # few lines or a skyline err by up to 2°, so a smaller tilt than this may be none


class Vote(NamedTuple):
    """An `up`, its support, and the score of the best one elsewhere as a share of its own."""

    up: np.ndarray
    support: float
    runner_up: float

    def passes(self, least_support: float, most_runner_up: float) -> bool:
        """Whether it has enough support, and the runner-up is far enough behind."""
        return self.support > least_support and self.runner_up < most_runner_up


class Tilt(NamedTuple):
    """A camera's pitch and roll in degrees, and what showed them."""

    pitch: float
    roll: float
    evidence: str

    def __str__(self) -> str:
        return f"Levelled by {self.evidence}: pitch {self.pitch:.1f}°, roll {self.roll:.1f}°."


class Edges(NamedTuple):
    """N edge points: `rays` and the `normals` of their great circles (N, 3), and their pixels."""

    rays: np.ndarray
    normals: np.ndarray
    rows: np.ndarray
    columns: np.ndarray


class Lines(NamedTuple):
    """N arcs of great circles: their `normals` and `middles` (N, 3), and `lengths` in degrees."""

    normals: np.ndarray
    middles: np.ndarray
    lengths: np.ndarray


def find_tilt(panorama: Tensor, holes: Tensor | None = None) -> Tilt | None:
    """The tilt of a panorama (1, 3, H, W) as a screen shows it, or None if it can't be told."""
    size = torch.Size((WIDTH // 2, WIDTH))
    grey = reduced(panorama, size).mean(1)[0].numpy()
    known = np.ones(size, bool) if holes is None else reduced(holes, size)[0, 0].numpy() == 0
    edges = find_edges(grey, ndimage.minimum_filter(known, 9))
    lines = _by_verticals(join_lines(edges))
    if any(lines.passes(*limits) for limits in MANY_LINES):
        return _tilt(lines.up, "its vertical lines")
    if lines.passes(*FEW_LINES):
        rough = _tilt(lines.up, "a few vertical lines")
    elif (horizon := _by_horizon(edges)).passes(*HORIZON):
        rough = _tilt(horizon.up, "its horizon")
    else:
        return None
    return rough if math.hypot(rough.pitch, rough.roll) > ROUGH else None


def tilt_of(camera: Aimed) -> Tilt:
    """The tilt of a panorama in which this camera's view looks level."""
    return _tilt(camera.axes()[1].numpy(), "the camera")


def _tilt(up: np.ndarray, evidence: str) -> Tilt:
    x, y, z = up.tolist()
    return Tilt(math.degrees(math.asin(z)), math.degrees(math.atan2(-x, y)), evidence)


def find_edges(grey: np.ndarray, known: np.ndarray) -> Edges:
    """Canny's ridge of the gradient, to a fraction of a pixel. Normals point to the bright side."""
    modes = ["nearest", "wrap"]
    down, across = (
        ndimage.gaussian_filter(grey, 1.0, order, mode=modes) for order in np.eye(2, dtype=int)
    )
    strength, latitude = np.hypot(down, across), 90 - (np.arange(len(grey)) + 0.5) * 360 / WIDTH
    rows, columns = np.nonzero(
        (strength > FAINTEST_EDGE) & known & (abs(latitude) < STEEPEST)[:, None]
    )
    steep = abs(down[rows, columns]) > abs(across[rows, columns])
    before, own, after = (
        strength[rows + step * steep, (columns + step * ~steep) % WIDTH] for step in (-1, 0, 1)
    )
    ridge = (own > before) & (own >= after)
    rows, columns, steep = rows[ridge], columns[ridge], steep[ridge]
    shift = (before - after)[ridge] / (2 * (before - 2 * own + after)[ridge])
    longitude = (columns + shift * ~steep + 0.5) * math.tau / WIDTH - math.pi
    latitude = math.pi / 2 - (rows + shift * steep + 0.5) * math.tau / WIDTH
    ring = np.cos(latitude)
    east = np.stack([np.cos(longitude), 0 * longitude, -np.sin(longitude)], 1)
    rays = np.stack([ring * np.sin(longitude), np.sin(latitude), ring * np.cos(longitude)], 1)
    north = np.cross(rays, east)
    normals = east * (across[rows, columns] / ring)[:, None] - north * down[rows, columns, None]
    return Edges(rays, normals / np.linalg.norm(normals, axis=1, keepdims=True), rows, columns)


def join_lines(edges: Edges) -> Lines:
    """Chains of neighbouring points that lie on one great circle."""
    count = len(edges.rays)
    numbers = np.full((WIDTH // 2, WIDTH), -1)
    numbers[edges.rows, edges.columns] = range(count)
    pairs = []
    for down, across in ((0, 1), (1, -1), (1, 0), (1, 1)):
        other = numbers[edges.rows + down, (edges.columns + across) % WIDTH]
        alike = (edges.normals * edges.normals[other]).sum(1) > math.cos(math.radians(5))
        pairs.append(np.stack([np.arange(count), other])[:, (other >= 0) & alike])
    links = np.concatenate(pairs, 1)
    graph = sparse.coo_array((np.ones(links.shape[1]), links), (count, count))
    chains, labels = sparse.csgraph.connected_components(graph, directed=False)
    moments, sizes = np.zeros((chains, 3, 3)), np.bincount(labels, minlength=chains)
    np.add.at(moments, labels, edges.rays[:, :, None] * edges.rays[:, None])
    spreads, axes = np.linalg.eigh(moments[sizes > 5] / sizes[sizes > 5, None, None])
    across, along = np.degrees(np.sqrt(spreads[:, :2].clip(0))).T
    lengths = along * math.sqrt(12)
    straight = (lengths > SHORTEST) & (across < THICKEST)
    return Lines(axes[straight, :, 0], axes[straight, :, 2], lengths[straight])


def _candidates(step: float) -> np.ndarray:
    """Directions (N, 3) that may be up."""
    slopes = np.tan(np.radians(np.arange(-MOST_TILT, MOST_TILT + step / 2, step)))
    x, z = (each.ravel() for each in np.meshgrid(slopes, slopes))
    ups: np.ndarray = np.stack([x, np.ones_like(x), z], 1) / np.sqrt(1 + x * x + z * z)[:, None]
    return ups


def _by_verticals(lines: Lines) -> Vote:
    """The point in which most lines meet, refined by reweighted least squares."""
    spreads = np.radians(0.15 + 2.5 / lines.lengths)  # of a true vertical's normal from level

    def agreement(ups: np.ndarray, slack: float = 0) -> np.ndarray:
        return np.asarray(np.exp(-0.5 * (ups @ lines.normals.T / np.hypot(spreads, slack)) ** 2))

    ups = _candidates(0.5)
    scores = agreement(ups, math.radians(0.25)) @ lines.lengths
    up = ups[scores.argmax()]
    for _ in range(8):
        weights = agreement(up, math.radians(0.2)) / spreads**2
        up = np.linalg.eigh(lines.normals.T * weights @ lines.normals)[1][:, 0]
        up = up * math.copysign(1, up[1])
    # Lines all on one side fix only one angle, so what counts is the weakest bearing's support.
    moments = lines.normals.T * (agreement(up) * lines.lengths) @ lines.normals
    return Vote(up, np.linalg.eigvalsh(moments)[1], _runner_up(up, ups, scores))


def _by_horizon(edges: Edges) -> Vote:
    """The great circle that has a level edge on it at most longitudes."""
    level = (abs(edges.normals[:, 1]) > 0.88) & (abs(edges.rays[:, 1]) < 0.45)
    rays, normals, sectors = edges.rays[level], edges.normals[level], edges.columns[level] // 16
    ups = _candidates(0.5).astype(np.float32)
    covered = np.zeros((len(ups), WIDTH // 16))
    for sector in np.unique(sectors):
        own = sectors == sector
        off = ups @ rays[own].T.astype(np.float32) / np.float32(math.radians(0.6))
        along = (ups @ normals[own].T.astype(np.float32)) ** 2 > math.cos(math.radians(6)) ** 2
        covered[:, sector] = ((1 - off * off).clip(0) * along).sum(1).clip(max=16) / 16
    scores = covered.mean(1)
    up = ups[scores.argmax()]
    return Vote(up, scores.max(), _runner_up(up, ups, scores))


def _runner_up(winner: np.ndarray, ups: np.ndarray, scores: np.ndarray) -> float:
    """The best score of a candidate well away from the winner, as a share of the best of all."""
    is_elsewhere = ups @ winner < math.cos(math.radians(ELSEWHERE))
    return float(scores[is_elsewhere].max() / (scores.max() + 1e-9))
