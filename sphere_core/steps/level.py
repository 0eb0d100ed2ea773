"""Set a panorama upright."""

from dataclasses import dataclass, replace

from ..frames.frame import Frame
from ..runtime.report import Report
from .reproject import Reproject
from .reprojection import Reprojection
from .step import Source, key_frame, sample_frames
from .tilt import Tilt
from .vertical.finding import find_vertical
from .vertical.posterior import angle_between
from .vertical.verdict import POSE_ERROR, UNKNOWN, Verdict, judge

SAMPLED_FRAMES = 5  # of a clip
STEADY_TILT = 2.0  # degrees, which is about what two measurements of one tilt may differ by


@dataclass(frozen=True)
class Level:
    """Undo a `tilt`, or else the one that the frames show.

    `output` says what else to make of the level sphere, which takes no second resampling.
    """

    tilt: Tilt | None = None
    output: Reproject = Reproject()  # noqa: RUF009

    def fit(self, frames: Source, report: Report) -> "Levelling":
        """Find the tilt. Where it can't be told, say so, and leave the picture as it lies."""
        key_frame(frames).require_sphere("The picture to level")
        if self.tilt is None:
            tilt, uncertainty = _measure_clip(frames, report)
        else:
            tilt, uncertainty = self.tilt, 0.0
            report.note(f"Levelled by the camera: {tilt}.")
        output = replace(self.output, level=bool(self.output.yaw))  # A given yaw is undone too.
        if tilt.pitch or tilt.roll:
            output = replace(output, level=True, pitch=tilt.pitch, roll=tilt.roll)
        reprojection = output.fit(frames, report)
        return Levelling(**vars(reprojection), **tilt._asdict(), uncertainty=uncertainty)


@dataclass(frozen=True)
class Levelling(Reprojection):
    """A fitted `Level`, with the camera's pitch and roll that it undoes.

    `uncertainty` is the degrees by which the result may be off level, as a root mean square.
    """

    pitch: float = 0.0
    roll: float = 0.0
    uncertainty: float = 0.0


def _measure_clip(frames: Source, report: Report) -> Verdict:
    """The most typical answer of a few frames, or else the surest refusal.

    A tilt that changes is reported.
    """
    samples = sample_frames(frames, SAMPLED_FRAMES)
    reports = [Report() for _ in samples]
    verdicts = [_measure(*pair) for pair in zip(samples, reports, strict=True)]
    surest = min(verdicts, key=lambda each: each.uncertainty)
    answers = [each for each in verdicts if each.is_answer] or [surest]
    typical = min(answers, key=lambda own: sum(_angles_to(answers, own)))
    report.extend(reports[verdicts.index(typical)])
    spread = max(_angles_to(answers, typical))
    if spread > STEADY_TILT:
        report.doubt(
            f"The tilt changes by {spread:.0f}° during the clip, and one turn can't level all of "
            "it. Use Stabilise with its level on, or add --stabilise smooth."
        )
    return typical


def _angles_to(others: list[Verdict], own: Verdict) -> list[float]:
    """The degrees between one verdict's vertical and each of the others'."""
    return [angle_between(own.tilt.up(), each.tilt.up()) for each in others]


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
