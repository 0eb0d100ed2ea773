"""One rig lies in the same place in every picture, so a folder settles what a picture can't."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...frames.frame import Frame
from .outline import detect
from .regions import AT_NADIR

REFERENCES = 12  # the most pictures of a folder that are looked at
FEWEST = 2  # other pictures that must agree
AGREEMENT = 0.75  # the share of them in which a pixel must be support
SAME_RIG = 0.5  # the least intersection over union of two supports
TRACE = 0.03  # the mean probability that a hidden support has, and a clean floor has not


class Rig(NamedTuple):
    """Where, as booleans (h, w), so many `others` of the folder all have their `support`."""

    support: np.ndarray
    others: int

    def leaves_a_trace(self, chances: np.ndarray) -> bool:
        """Whether a picture's own probabilities (h, w) allow that this support is in it."""
        return bool(chances[self.support].mean() > TRACE)


def has_trace(chances: np.ndarray) -> bool:
    """Whether probabilities (h, w) allow any support near the nadir."""
    return bool(chances[AT_NADIR].max() > TRACE)


def rig_of(frame: Frame, seen: np.ndarray) -> Rig | None:
    """What the folder's supports share, of those from this camera that are like the one `seen`.

    If none was seen, it is what all of that camera's supports share.
    """
    folder = frame.metadata.folder
    if folder is None:
        return None
    findings = folder.survey(_SureSupport(_camera_of(frame)), REFERENCES).values()
    others = [each for each in findings if each.any() and not np.array_equal(each, seen)]
    if seen.any():
        others = [each for each in others if (each & seen).sum() > SAME_RIG * (each | seen).sum()]
    if len(others) < FEWEST:
        return None
    shared = np.mean(others, 0) >= AGREEMENT
    return Rig(shared, len(others)) if shared.any() else None


@dataclass(frozen=True)
class _SureSupport:
    """For a survey: the support of a sphere from this `camera`."""

    camera: tuple[str, str]

    def __call__(self, frame: Frame) -> np.ndarray | None:
        if frame.encoding.is_data or _camera_of(frame) != self.camera:
            return None
        try:
            return detect([frame.eye(0)]).support
        except ValueError:  # It is no sphere.
            return None


def _camera_of(frame: Frame) -> tuple[str, str]:
    return frame.metadata.tags.text("Make"), frame.metadata.tags.text("Model")
