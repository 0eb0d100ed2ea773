"""Cameras that move."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from .fisheye import Fisheye, Stereographic
from .perspective import Perspective
from .projection import Chart, camera_axes

AnyLens = Perspective | Fisheye | Stereographic
Lens = TypeVar("Lens", bound=AnyLens)
AnyChart = TypeVar("AnyChart", bound=Chart)
ANGLES = ("yaw", "pitch", "roll", "fov")
DEGREES_A_METRE = 32  # about what a move turns a thing 2 m away, to weigh it against a turn


def moved(camera: AnyChart, right: float, up: float, forward: float) -> AnyChart:
    """A camera that has moved by some metres, on the level and as its yaw faces."""
    if not (right or up or forward):
        return camera
    offset = np.dot([right, up, forward], camera_axes(camera.yaw, 0, 0))
    x, y, z = np.add(camera.position, offset).tolist()
    return replace(camera, position=(x, y, z))


def has_moved(cameras: Iterable[Chart]) -> bool:
    """Whether any camera is away from the sphere's centre."""
    return any(any(camera.position) for camera in cameras)


def fly_through(start: Lens, end: AnyLens, frames: int) -> list[Lens]:
    """Even steps of each angle and the fov, with the size and lens of `start`."""
    first, last = _poses([start, end])
    return _cameras(start, np.linspace(first, last, frames))


def smooth_path(keys: Sequence[Lens], frames: int, loop: bool = False) -> list[Lens]:
    """A move through each camera in turn, the short way round, with the first one's size and lens.

    It starts and ends at rest, or else loops with no jolt. Longer legs get more of the frames.
    """
    poses = _unwrapped_poses([*keys, keys[0]] if loop else keys)
    times = np.cumsum([0, *np.sqrt(np.linalg.norm(np.diff(poses, axis=0), axis=1) + 1)])
    moments = np.linspace(0, times[-1], frames, endpoint=not loop)
    return _cameras(keys[0], _spline_at(times, poses, loop, moments))


def timed_path(
    keys: Sequence[Lens], times: Sequence[float], moments: Sequence[float]
) -> list[Lens]:
    """The cameras at some `moments` of a smooth move that passes each key at its rising time.

    It rests on the first key until that one's time, and on the last from that one's on.
    """
    within = np.clip(moments, times[0], times[-1])
    return _cameras(keys[0], _spline_at(np.array(times), _unwrapped_poses(keys), False, within))


def _spline_at(times: np.ndarray, poses: np.ndarray, loop: bool, moments: np.ndarray) -> np.ndarray:
    from scipy.interpolate import CubicHermiteSpline, PchipInterpolator

    speeds = PchipInterpolator(times, poses).derivative()(times)  # which never overshoot a key
    first, last = (np.diff(poses, axis=0) / np.diff(times)[:, None])[[0, -1]]
    speeds[[0, -1]] = np.where(loop & (first * last > 0), np.minimum(abs(first), abs(last)), 0)
    speeds[[0, -1]] *= np.sign(first)
    return np.asarray(CubicHermiteSpline(times, poses, speeds)(moments))


def _unwrapped_poses(cameras: Sequence[AnyLens]) -> np.ndarray:
    """`_poses`, with each yaw and roll within half a turn of the one before."""
    poses = _poses(cameras)
    poses[:, [0, 2]] = np.unwrap(poses[:, [0, 2]], period=360, axis=0)
    return poses


def _poses(cameras: Sequence[AnyLens]) -> np.ndarray:
    """A row for each camera: its `ANGLES`, and its position as degrees of parallax."""
    angles = [[getattr(camera, name) for name in ANGLES] for camera in cameras]
    positions = np.array([camera.position for camera in cameras], float)
    return np.hstack([angles, positions * DEGREES_A_METRE])


def _cameras(like: Lens, poses: np.ndarray) -> list[Lens]:
    positions = map(tuple, (poses[:, len(ANGLES) :] / DEGREES_A_METRE).tolist())
    return [
        replace(like, position=position, **dict(zip(ANGLES, row, strict=False)))
        for row, position in zip(poses.tolist(), positions, strict=True)
    ]


def retimed(path: Sequence[Lens], frames: int) -> list[Lens]:
    """The same move from its first camera to its last, in another number of frames."""
    poses = _poses(path)
    moments = np.linspace(0, len(path) - 1, frames)
    columns = [np.interp(moments, np.arange(len(path)), column) for column in poses.T]
    return _cameras(path[0], np.stack(columns, 1))
