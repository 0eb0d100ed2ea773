"""A camera's tilt, as two angles."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry.projection import Aimed


class Tilt(NamedTuple):
    """A camera's pitch and roll, in degrees."""

    pitch: float = 0.0
    roll: float = 0.0

    @classmethod
    def from_up(cls, up: np.ndarray) -> "Tilt":
        """The tilt of a camera that sees the zenith in this direction, a unit vector."""
        x, y, z = up.tolist()
        return cls(math.degrees(math.asin(z)), math.degrees(math.atan2(-x, y)))

    def up(self) -> np.ndarray:
        """The unit vector along which a camera with this tilt sees the zenith."""
        return Aimed(pitch=self.pitch, roll=self.roll).axes()[:, 1].numpy()

    def __str__(self) -> str:
        pitch, roll = (round(angle, 1) + 0 for angle in self)  # never "-0.0"
        return f"pitch {pitch:.1f}°, roll {roll:.1f}°"


def tilt_of(camera: Aimed) -> Tilt:
    """The tilt of a panorama in which this camera's view looks level."""
    return Tilt.from_up(camera.axes()[1].numpy())
