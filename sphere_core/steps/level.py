"""Set a panorama upright."""

from dataclasses import dataclass, replace

from ..frames.frame import Frame
from ..runtime.report import Report
from .reproject import Reproject
from .step import Source, Transform
from .tilt import Tilt
from .vertical.finding import find_vertical
from .vertical.verdict import POSE_ERROR, UNKNOWN, Verdict, judge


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
        if self.tilt is None:
            tilt, uncertainty = _measure(frames[0], report)
        else:
            tilt, uncertainty = self.tilt, 0.0
            report.note(f"Levelled by the camera: {tilt}.")
        output = replace(self.output, level=bool(self.output.yaw))  # A given yaw is undone too.
        if tilt.pitch or tilt.roll:
            output = replace(output, level=True, pitch=tilt.pitch, roll=tilt.roll)
        return Levelling(output.fit(frames, report), tilt.pitch, tilt.roll, uncertainty)


@dataclass(frozen=True)
class Levelling:
    """A fitted `Level`, with the camera's pitch and roll that it undoes.

    `uncertainty` is the degrees by which the result may be off level, as a root mean square.
    """

    transform: Transform
    pitch: float
    roll: float
    uncertainty: float

    def __call__(self, frame: Frame) -> Frame:
        return self.transform(frame)


def _measure(frame: Frame, report: Report) -> Verdict:
    is_posed = frame.metadata.is_level
    if frame.encoding.is_data:
        if is_posed:
            report.note("It was levelled already, by its pose tags or an earlier step.")
        report.doubt(
            f"Not levelled{' again' if is_posed else ''}: a map of {frame.encoding.value} must "
            "turn exactly as its photograph does. Give that one's pitch and roll to Reproject's "
            "level, or to convert's --level."
        )
        return Verdict(Tilt(), POSE_ERROR if is_posed else UNKNOWN)
    first_eye = frame.eye(0)
    return judge(find_vertical(first_eye.display_values(), first_eye.missing), is_posed, report)
