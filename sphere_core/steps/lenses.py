"""The step that stitches a dual fisheye, by its own calibration or by its folder's."""

from dataclasses import dataclass, replace
from functools import partial

from ..frames.frame import Encoding, Frame
from ..geometry import DualFisheye
from ..runtime.memory import as_float
from ..runtime.report import Report
from .lens_calibration import Calibration, Circles, MeasuredPair, calibrate, shared_calibration
from .read_as import ReadAs
from .step import Source, Transform, run_steps, unchanged

BROKEN = 0.04  # a residual with which the join shows
# A ring's detail. On six real scenes with their rings faded by steps, the fov was within 0.1° at
# 0.002 and above, and up to 16° off below.
PLAIN = 0.0025
REFERENCES = 5  # the most pictures of a folder that are calibrated for a plain one


@dataclass(frozen=True)
class StitchLenses:
    """Give a dual fisheye its true lenses as its projection, and even out their brightness.

    The geometry is measured on the first frame, and serves pictures of any size and encoding. If
    that frame is too plain where the lenses meet, its folder's other pictures are measured.
    """

    def fit(self, frames: Source, report: Report) -> Transform:
        """Calibrate the lenses. If nothing fits clearly better than ideal ones, those stay."""
        first = frames[0].eye(0)
        ideal = first.projection
        if not isinstance(ideal, DualFisheye):
            raise ValueError("Only a dual fisheye has lenses to stitch. Read it as dual-fisheye.")
        circles = Circles.of(first)
        shared = _from_folder(first, ideal, circles, report)
        found, residual = shared or calibrate(circles, ideal)
        if first.encoding.is_data:
            report.doubt(
                f"The lenses were measured on {first.encoding.value}. To line it up exactly with "
                "its photograph, give that to Reproject's lenses_from, or to --lenses-from."
            )
        if residual > BROKEN:
            report.doubt("The two lenses disagree where they meet. Check the join, and the fov.")
        if found is None:
            report.note(f"The lenses were taken as ideal, at {ideal.fov:g}°.")
            return unchanged
        report.note(f"The lenses measure {found.fov:.1f}°, with {found.loss:.0%} vignetting.")
        return partial(_with_lenses, found)


def _with_lenses(found: MeasuredPair, frame: Frame) -> Frame:
    lenses = replace(found, size=frame.size[1])
    if frame.encoding.is_data:
        return replace(frame, projection=lenses)
    display = frame.encoded_as(Encoding.HDR)
    evened = replace(display, pixels=lenses.evened(as_float(display.pixels)), projection=lenses)
    return evened.encoded_as(frame.encoding)


def _from_folder(
    frame: Frame, ideal: DualFisheye, circles: Circles, report: Report
) -> Calibration | None:
    """For a frame with a plain ring, the lenses of its folder's pictures, with its own gains."""
    folder = frame.metadata.folder
    if folder is None or frame.encoding.is_data or circles.ring_detail() >= PLAIN:
        return None
    references = folder.survey(_ReferenceCalibration(ideal, _camera_of(frame)), REFERENCES)
    if not references:
        report.doubt(
            "It is too plain where the lenses meet to calibrate them well, and the folder has no "
            "better picture of this size and camera. Check the join."
        )
        return None
    report.note(
        "It is too plain where the lenses meet to calibrate them, so it takes the calibration of "
        f"{', '.join(references)}."
    )
    return shared_calibration(list(references.values()), circles, ideal)


@dataclass(frozen=True)
class _ReferenceCalibration:
    """For a survey: calibrates a picture that has these `ideal` lenses' size and this `camera`."""

    ideal: DualFisheye
    camera: tuple[str, str]

    def __call__(self, frame: Frame) -> Calibration | None:
        if frame.encoding.is_data or _camera_of(frame) != self.camera:
            return None
        try:
            pair = run_steps([ReadAs("dual-fisheye", fov=self.ideal.fov)], frame, Report()).eye(0)
        except ValueError:  # It has another shape.
            return None
        if pair.projection != self.ideal or (circles := Circles.of(pair)).ring_detail() < PLAIN:
            return None
        calibration = calibrate(circles, self.ideal)
        return calibration if calibration.residual <= BROKEN else None


def _camera_of(frame: Frame) -> tuple[str, str]:
    return frame.metadata.tags.text("Make"), frame.metadata.tags.text("Model")
