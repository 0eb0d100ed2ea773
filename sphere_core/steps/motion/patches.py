"""Small square patches on the sphere's tangent planes, and their alignment by Lucas-Kanade.

Directions are unit vectors, and offsets on a tangent plane are in radians.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import softmax
from torch.nn import functional as F

SIDE = 8  # samples along a patch
# Tuned on the tuning scenes of benchmarks/stabilising.py.
SPACING = 1.5  # pixels between samples
LEAST_CORRELATION = 0.6  # of a patch with what it is taken to match
INDEPENDENT_SAMPLES = 16  # that a patch's residual is worth, as the blur ties its neighbours
NOISE_IN_GRADIENT = 0.3  # the share of a residual's energy that noise adds to a gradient's
BEST_ERROR = 0.03  # of the spacing, which not even a perfect match beats
ABOVE_NOISE = 5.0  # times the gradient energy of the plainest tenth of the patches
FAINTEST_GRADIENT = 0.15  # grey levels a sample, under which rounding alone could have drawn it
FIXED_SHARE = 0.5  # of the way that a turn would move a patch, under which it stayed put
LEAST_CHANGE = 0.01  # in correlation, that is worth looking for
REGIONS = 60  # that overlap and cover the sphere
REGION_SHARPNESS = 20.0  # the concentration of each one's von Mises-Fisher kernel: a sigma of 13°


class Layer(NamedTuple):
    """A blurred grey equirect (1, 1, H, W + 2), with a wrapped column on each side."""

    pixels: torch.Tensor

    @property
    def spacing(self) -> float:
        """The radians between a patch's samples."""
        return SPACING * math.pi / self.pixels.shape[-2]

    def sample(self, rays: np.ndarray) -> np.ndarray:
        """The values (N, K) along rays (3, N, K) of any length."""
        return self.look_up(_grid(rays, self.pixels.shape[-1]))

    def look_up(self, grid: torch.Tensor) -> np.ndarray:
        """The values (N, K) on a `_grid` (1, N, K, 2)."""
        return F.grid_sample(self.pixels, grid, "bilinear", "border", False)[0, 0].numpy()


class Pyramid(NamedTuple):
    """A frame at its full size, and at a quarter of its width."""

    fine: Layer
    coarse: Layer

    @classmethod
    def of(cls, grey: np.ndarray) -> "Pyramid":
        """The layers of a byte equirect (H, W), whose height is a multiple of 4."""
        fine = _blurred(grey.astype(np.uint16))  # holds 256 times a byte, and is twice as quick
        coarse = _blurred(_halved(_halved(fine[:, 1:-1])))
        return cls(*(Layer(torch.from_numpy(each)[None, None]) for each in (fine, coarse)))


def _grid(rays: np.ndarray, width: int) -> torch.Tensor:
    """Where (1, N, K, 2) rays (3, N, K) lie in a layer of some `width`, for `grid_sample`."""
    x, y, z = torch.from_numpy(rays)
    planes = torch.empty(2, 1, *x.shape, dtype=x.dtype, device=x.device)
    u, v = planes[:, 0]
    torch.atan2(x, z, out=u).mul_((width - 2) / width / math.pi)
    # NumPy's root, since torch's wakes its threads even for so few, which doubles a frame's time.
    ring = np.sqrt(rays[0] ** 2 + rays[2] ** 2)
    torch.atan2(y, torch.from_numpy(ring), out=v).mul_(-2 / math.pi)
    return planes.movedim(0, -1)


def _halved(picture: np.ndarray) -> np.ndarray:
    rows = picture[::2] + picture[1::2]
    return np.asarray((rows[:, ::2] + rows[:, 1::2]) / 4)


def _blurred(picture: np.ndarray) -> np.ndarray:
    """Floats (H, W + 2) of an equirect under a binomial filter, whose sigma is one pixel."""
    wide = np.concatenate([picture[:, -3:], picture, picture[:, :3]], 1)
    sums = np.concatenate([wide[1::-1], wide, wide[:-3:-1]])
    for _ in range(4):
        sums = sums[1:] + sums[:-1]
        sums = sums[:, 1:] + sums[:, :-1]
    return np.asarray(sums * np.float32(1 / 256))


@cache
def fibonacci_frames(count: int) -> np.ndarray:
    """Evenly spread directions, each after its east and north: (count, 3, 3)."""
    y = 1 - (2 * np.arange(count) + 1) / count
    longitude = np.arange(count) * math.pi * (3 - math.sqrt(5))
    ring = np.sqrt(1 - y * y)
    centres = np.stack([ring * np.sin(longitude), y, ring * np.cos(longitude)], 1)
    east = np.stack([np.cos(longitude), 0 * y, -np.sin(longitude)], 1)
    return np.stack([east, np.cross(centres, east), centres], 1)


@cache
def _memberships(count: int) -> np.ndarray:
    """The share (count, REGIONS) of each of `fibonacci_frames` that belongs to each region."""
    cosines = fibonacci_frames(count)[:, 2] @ fibonacci_frames(REGIONS)[:, 2].T
    return np.asarray(softmax(REGION_SHARPNESS * cosines, 1))


def _square_rays(frames: np.ndarray, centres: np.ndarray, side: int, spacing: float) -> np.ndarray:
    """Rays (3, N, side²) around `centres` (N, 3), along the tangents of `frames` (N, 3, 3)."""
    bases = frames.transpose(2, 0, 1).astype(np.float32, "C")
    bases[:, :, 2] = centres.T
    rays = bases.reshape(-1, 3) @ _square(side, spacing)
    return np.asarray(rays.reshape(3, len(frames), side * side))


@cache
def _home_grid(count: int, side: int, spacing: float, width: int) -> torch.Tensor:
    frames = fibonacci_frames(count)
    return _grid(_square_rays(frames, frames[:, 2], side, spacing), width)


def _home_squares(layer: Layer, count: int, side: int) -> np.ndarray:
    """Squares (count, side²) at `fibonacci_frames`. Their grid is kept, which halves the cost."""
    return layer.look_up(_home_grid(count, side, layer.spacing, layer.pixels.shape[-1]))


@cache
def _square(side: int, spacing: float) -> np.ndarray:
    """Points (3, side²) of a grid on the plane z = 1."""
    ticks = (np.arange(side) - (side - 1) / 2) * spacing
    return np.array([np.tile(ticks, side), ticks.repeat(side), np.ones(side * side)], np.float32)


class Matches(NamedTuple):
    """Each patch's `offsets` (N, 2) along its axes, and their inverse standard deviations.

    A precision is 0 along an edge, and both are 0 for a patch that was not found.
    """

    offsets: np.ndarray
    precisions: np.ndarray


class Patches(NamedTuple):
    """The textured patches of one layer of a keyframe.

    `frames` (N, 3, 3) hold the tangents along which the samples lie, and then the centre. `axes`
    (N, 2, 3) are the tangents along which the gradient is weakest and strongest, and `strengths`
    (N, 2) its energies there. `filters` (N, 3, K) are those two gradients and the patch itself, of
    unit length and zero mean. `flow` (N, 2, 6) holds the offsets along the axes for a radian of
    rotation about x, y and z, and for a radian of travel along them. `regions` (N, R) hold the
    share of a patch that belongs to each region of the sphere. `is_kept` marks these among all
    the patches that were cut.
    """

    frames: np.ndarray
    axes: np.ndarray
    strengths: np.ndarray
    filters: np.ndarray
    flow: np.ndarray
    regions: np.ndarray
    is_kept: np.ndarray

    @property
    def centres(self) -> np.ndarray:
        """The direction (N, 3) of each patch."""
        return self.frames[:, 2]

    def align(self, layer: Layer, turn: np.ndarray, offsets: np.ndarray, steps: int) -> Matches:
        """Find the patches in a layer whose rays `turn` (3, 3) takes to about the keyframe's.

        This is inverse compositional Lucas-Kanade from `offsets`, blind to gain and bias.
        """
        frames = (self.frames.reshape(-1, 3) @ turn).reshape(-1, 3, 3)
        axes = (self.axes.reshape(-1, 3) @ turn).reshape(-1, 2, 3)
        for _ in range(steps):
            centres = frames[:, 2] + np.einsum("na,nax->nx", offsets, axes)
            seen, _ = _standardised(
                layer.sample(_square_rays(frames, centres, SIDE, layer.spacing))
            )
            products = np.einsum("nfk,nk->nf", self.filters, seen)
            slopes, correlation = products[:, :2], products[:, 2]
            unexplained = (1 - correlation**2 - (slopes**2 / self.strengths).sum(1)).clip(1e-6)
            signal = (self.strengths - NOISE_IN_GRADIENT * unexplained[:, None]).clip(0)
            shift = slopes / np.maximum(signal, self.strengths / 2)
            offsets = offsets - shift.clip(-1, 1) * layer.spacing
        information = INDEPENDENT_SAMPLES * signal**2 / (self.strengths * unexplained[:, None])
        precisions = np.sqrt(information / (1 + information * BEST_ERROR**2)) / layer.spacing
        return Matches(offsets, precisions * (correlation > LEAST_CORRELATION)[:, None])

    def are_fixed(self, layer: Layer, turn: np.ndarray) -> np.ndarray:
        """Whether each patch (N,) stayed where it was in the picture, though `turn` would move it.

        Its loss of correlation in place is compared with what the turn would cause.
        """
        shifts = np.einsum("nax,nx->na", self.axes, self.centres @ turn) / layer.spacing
        expected = np.einsum("na,na->n", self.strengths, shifts**2).clip(max=2) / 2
        if expected.max(initial=0) < LEAST_CHANGE:
            return np.zeros(len(expected), bool)
        seen, _ = _standardised(_home_squares(layer, len(self.is_kept), SIDE)[self.is_kept])
        loss = 1 - np.einsum("nk,nk->n", self.filters[:, 2], seen)
        return np.asarray(loss < FIXED_SHARE**2 * expected)


def cut_patches(layer: Layer, count: int) -> Patches:
    """Those of `count` evenly spread patches that show any texture."""
    frames = fibonacci_frames(count)
    squares = _home_squares(layer, count, SIDE + 2).reshape(count, SIDE + 2, -1)
    patches, contrasts = _standardised(squares[:, 1:-1, 1:-1].reshape(count, -1))
    east = squares[:, 1:-1, 2:] - squares[:, 1:-1, :-2]
    north = squares[:, 2:, 1:-1] - squares[:, :-2, 1:-1]
    gradients = np.stack([east, north], 1).reshape(count, 2, -1) / (2 * contrasts[:, None, None])
    gradients -= gradients.mean(2, keepdims=True)
    gradients -= (gradients @ patches[:, :, None]) * patches[:, None]

    strengths, vectors = np.linalg.eigh(gradients @ gradients.swapaxes(1, 2))
    to_axes = vectors.swapaxes(1, 2)
    filters = np.concatenate([to_axes @ gradients, patches[:, None]], 1)
    weakest, strongest = strengths.T * contrasts**2
    noise = np.partition(weakest, count // 10)[count // 10]
    is_textured = strongest > max(ABOVE_NOISE * noise, (FAINTEST_GRADIENT * SIDE) ** 2)
    axes = to_axes @ frames[:, :2]
    flow = np.concatenate([np.cross(axes, frames[:, 2:]), axes], 2)
    every = (frames, axes, strengths.clip(1e-4), filters, flow, _memberships(count))
    return Patches._make([*(part[is_textured] for part in every), is_textured])


def _standardised(squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows (N, K) with zero mean and unit length, and the lengths (N,) that they had."""
    centred = squares - np.einsum("nk->n", squares)[:, None] / squares.shape[1]
    lengths = np.sqrt(np.einsum("nk,nk->n", centred, centred)) + np.float32(1e-3)
    return centred / lengths[:, None], lengths
