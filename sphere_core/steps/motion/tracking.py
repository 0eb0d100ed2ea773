"""Follow a camera through a clip, and split the clip where it can't be followed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ...runtime.progress import check_interrupt
from .ambiguity import Ambiguity
from .keyframe import Keyframe
from .patches import Pyramid


class Shot(NamedTuple):
    """Frames that were tracked from one another. Those between its `frames` were lost.

    Each of the `cameras` takes its frame's rays to the first frame's. `variances` are the square
    radians of each frame's own error, and `keyframes` counts those that were used up before it.
    `ambiguities` hold its `Ambiguity`, or None.
    """

    frames: np.ndarray
    cameras: Rotation
    variances: np.ndarray
    keyframes: np.ndarray
    ambiguities: np.ndarray


class _Row(NamedTuple):
    """One frame of a `Shot`."""

    frame: int
    camera: np.ndarray
    variance: float = 0.0
    keyframes: int = 0
    ambiguity: Ambiguity | None = None


@dataclass
class _Trail:
    """A shot that is still growing. `pose` (3, 3) is its keyframe's camera."""

    keyframe: Keyframe
    pose: np.ndarray
    rows: list[_Row] = field(default_factory=list)
    keyframes: int = 0

    @classmethod
    def begin(cls, index: int, frame: Pyramid) -> "_Trail":
        return cls(Keyframe(frame), np.eye(3), [_Row(index, np.eye(3))])

    def extend(self, index: int, frame: Pyramid) -> bool:
        """Add a frame, if it can be located."""
        fix = self.keyframe.locate(frame)
        if fix is None:
            return False
        camera = self.pose @ fix.turn
        self.rows.append(_Row(index, camera, fix.motion.variance, self.keyframes, fix.ambiguity))
        if self.keyframe.is_stale(fix, frame):
            self.keyframe, self.pose = self.keyframe.successor(frame), camera
            self.keyframes += 1
        return True

    def shot(self) -> Shot:
        frames, cameras, variances, keyframes, ambiguities = map(
            np.array, zip(*self.rows, strict=True)
        )
        return Shot(frames, Rotation.from_matrix(cameras), variances, keyframes, ambiguities)


def track(greys: Iterable[np.ndarray]) -> list[Shot]:
    """The shots of a clip of grey equirects (H, W), in order. Frames in none of them were lost.

    A frame that doesn't fit the shot so far is kept for one frame more. If the next fits it, and
    not the shot, those two begin a new one. So a flash or a hand over the lens splits nothing.
    """
    shots: list[Shot] = []
    trail: _Trail | None = None
    stray: _Trail | None = None
    for index, grey in enumerate(greys):
        check_interrupt()
        frame = Pyramid.of(grey)
        if trail and trail.extend(index, frame):
            stray = None
        elif stray and stray.extend(index, frame):
            shots += [trail.shot()] if trail else []
            trail, stray = stray, None
        else:
            stray = _Trail.begin(index, frame)
    return shots + ([trail.shot()] if trail else [])
