"""Set a panorama upright."""

from dataclasses import dataclass, replace

from ..frames.frame import Frame
from ..runtime.report import Report
from .reproject import Reproject
from .step import Source, Transform
from .tilt import Tilt, find_tilt

NO_VERTICAL = "Not levelled: too few vertical lines, and no horizon that is clearly tilted."


@dataclass(frozen=True)
class Level:
    """Undo a `tilt`, or else the one that the first frame shows.

    `output` says what else to make of the level sphere, which takes no second resampling.
    """

    tilt: Tilt | None = None
    output: Reproject = Reproject()  # noqa: RUF009

    def fit(self, frames: Source, report: Report) -> "Levelling":
        """Find the tilt. Where it can't be told, say so, and leave the picture as it lies."""
        frames[0].require_sphere("The picture to level")
        tilt = self.tilt or _measure(frames[0], report)
        output = replace(self.output, level=False)
        if tilt:
            report.note(str(tilt))
        if tilt and (tilt.pitch or tilt.roll):
            output = replace(output, level=True, pitch=tilt.pitch, roll=tilt.roll)
        return Levelling(output.fit(frames, report), output.pitch, output.roll)


@dataclass(frozen=True)
class Levelling:
    """A fitted `Level`, with the camera's pitch and roll that it undoes."""

    transform: Transform
    pitch: float
    roll: float

    def __call__(self, frame: Frame) -> Frame:
        return self.transform(frame)


def _measure(frame: Frame, report: Report) -> Tilt | None:
    if frame.metadata.is_level:
        report.note("It was levelled already, by its pose tags or an earlier step.")
        return None
    if frame.encoding.is_data:
        report.doubt(
            f"Not levelled: a map of {frame.encoding.value} must turn exactly as its photograph "
            "does. Give that one's pitch and roll to Reproject's level, or to convert's --level."
        )
        return None
    first_eye = frame.eye(0)
    tilt = find_tilt(first_eye.display_values(), first_eye.missing)
    if tilt is None:
        report.doubt(NO_VERTICAL)
    return tilt
