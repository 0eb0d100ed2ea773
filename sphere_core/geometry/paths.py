"""Cameras that move."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from .fisheye import Fisheye, Stereographic
from .perspective import Perspective

AnyLens = Perspective | Fisheye | Stereographic
Lens = TypeVar("Lens", bound=AnyLens)
ANGLES = ("yaw", "pitch", "roll", "fov")


def fly_through(start: Lens, end: AnyLens, frames: int) -> list[Lens]:
    """Even steps of each angle and the fov, with the size and lens of `start`."""
    first, last = _angles([start, end])
    return _cameras(start, np.linspace(first, last, frames))


def smooth_path(keys: Sequence[Lens], frames: int, loop: bool = False) -> list[Lens]:
    """A move through each camera in turn, the short way round, with the first one's size and lens.

    It starts and ends at rest, or else loops with no jolt. Longer legs get more of the frames.
    """
    angles = _unwrapped_angles([*keys, keys[0]] if loop else keys)
    times = np.cumsum([0, *np.sqrt(np.linalg.norm(np.diff(angles, axis=0), axis=1) + 1)])
    moments = np.linspace(0, times[-1], frames, endpoint=not loop)
    return _cameras(keys[0], _spline_at(times, angles, loop, moments))


def timed_path(
    keys: Sequence[Lens], times: Sequence[float], moments: Sequence[float]
) -> list[Lens]:
    """The cameras at some `moments` of a smooth move that passes each key at its rising time.

    It rests on the first key until that one's time, and on the last from that one's on.
    """
    within = np.clip(moments, times[0], times[-1])
    return _cameras(keys[0], _spline_at(np.array(times), _unwrapped_angles(keys), False, within))


def _spline_at(
    times: np.ndarray, angles: np.ndarray, loop: bool, moments: np.ndarray
) -> np.ndarray:
    from scipy.interpolate import CubicHermiteSpline, PchipInterpolator

    speeds = PchipInterpolator(times, angles).derivative()(times)  # which never overshoot a key
    first, last = (np.diff(angles, axis=0) / np.diff(times)[:, None])[[0, -1]]
    speeds[[0, -1]] = np.where(loop & (first * last > 0), np.minimum(abs(first), abs(last)), 0)
    speeds[[0, -1]] *= np.sign(first)
    return np.asarray(CubicHermiteSpline(times, angles, speeds)(moments))


def _unwrapped_angles(cameras: Sequence[AnyLens]) -> np.ndarray:
    """`_angles`, with each yaw and roll within half a turn of the one before."""
    angles = _angles(cameras)
    angles[:, [0, 2]] = np.unwrap(angles[:, [0, 2]], period=360, axis=0)
    return angles


def _angles(cameras: Sequence[AnyLens]) -> np.ndarray:
    return np.array([[getattr(camera, name) for name in ANGLES] for camera in cameras], float)


def _cameras(like: Lens, angles: np.ndarray) -> list[Lens]:
    return [replace(like, **dict(zip(ANGLES, row, strict=True))) for row in angles.tolist()]


def retimed(path: Sequence[Lens], frames: int) -> list[Lens]:
    """The same move from its first camera to its last, in another number of frames."""
    angles = _angles(path)
    moments = np.linspace(0, len(path) - 1, frames)
    columns = [np.interp(moments, np.arange(len(path)), column) for column in angles.T]
    return _cameras(path[0], np.stack(columns, 1))
