"""Redraw a picture in another projection, choosing whatever the user left open."""

import math
from dataclasses import dataclass, replace

from ..choices import AUTO, KINDS
from ..frames.frame import Frame
from ..frames.projections import (
    FrameProjection,
    aim_of,
    has_shape,
    is_whole,
    kind_of,
    make_projection,
    shape_fault,
    unstretched,
)
from ..geometry import DualFisheye, Equirect, Filter, PartialEquirect
from ..geometry.projection import Aimed
from ..runtime.limits import MAX_PIXELS, PLACED_WIDTH, require_size
from ..runtime.report import Report
from .lenses import StitchLenses
from .read_as import ReadAs
from .reprojection import Reprojection
from .step import Source, Transform, key_frame, run_steps, unchanged

FLAT_KINDS = ("perspective", "little-planet")  # that are watched on an ordinary screen


@dataclass(frozen=True)
class Reproject:
    """From one of `KINDS`, or with `AUTO` from the frame's own, to another.

    The angles aim the result. But when a part of the sphere goes onto a whole one, or with
    `level`, they say how the source was aimed. `fov` is the result's, or else the source's. A size
    or fov of 0 is chosen to suit. To `calibrate` a dual fisheye's lenses, they are measured on the
    picture itself, or on `lenses_from`.
    """

    source: str = AUTO
    target: str = "equirect"
    width: int = 0
    height: int = 0
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    fov: float = 0.0
    source_fov: float = 0.0
    level: bool = False
    eye: str = "mono"
    filter: Filter = "sharp"
    calibrate: bool = True
    lenses_from: Frame | None = None

    @property
    def has_angles(self) -> bool:
        """Whether any angle is given."""
        return bool(self.yaw or self.pitch or self.roll)

    def fit(self, frames: Source, report: Report) -> Reprojection:
        """Find how the key frame is laid out, and calibrate its lenses if it has two."""
        given = key_frame(frames)
        read = self._reading().fit([given], report)
        first = read(given)
        source = _projection_of(first)
        target = self._target_for(source)
        if self.level and not self.has_angles:
            report.doubt("Nothing was levelled: give the angles, or use Level.")
        if self.lenses_from and not isinstance(source, DualFisheye):
            report.doubt("The photograph for the lenses was not used: this is no dual fisheye.")
        is_same = source == target and not self.has_angles
        stitch: Transform = unchanged
        if self.calibrate and isinstance(source, DualFisheye) and not is_same:
            stitch = StitchLenses().fit([self._lens_reference() or first], report)
        is_band = isinstance(source, Equirect | PartialEquirect)
        keeps_pixels = is_band and first.packed_size == given.packed_size
        is_read_as_given = keeps_pixels and first.metadata.packing == given.metadata.packing
        is_read_as_given &= source == given.projection
        is_flat_film = first.metadata.frame_number is not None and self.target in FLAT_KINDS
        drops_an_eye = is_flat_film and first.is_stereo and self.eye == "mono"
        if drops_an_eye:
            report.note("The film shows the left eye. For both, choose them as the eye.")
        return Reprojection(
            source,
            target,
            *self._aims(source),
            filter=self.filter,
            prepare=unchanged if is_read_as_given else lambda frame: stitch(read(frame)),
            levels=self.level and self.has_angles,
            as_faces=self.target == "cube-faces",
            left_eye_only=drops_an_eye,
            is_copy=keeps_pixels and self._only_relabels(source, target),
        )

    def through_sphere(self) -> tuple["Reproject", "Reproject"]:
        """The same work in two steps, between which the picture is an equirectangular sphere."""
        onto = Reproject(
            self.source,
            source_fov=self._source_fov(),
            eye=self.eye,
            filter=self.filter,
            calibrate=self.calibrate,
            lenses_from=self.lenses_from,
        )
        rest = replace(self, source=AUTO, eye="mono", source_fov=0, lenses_from=None)
        places_a_part = self.source != AUTO and self._aims_source(KINDS[self.source].whole)
        if places_a_part and not self.level:
            onto = replace(onto, yaw=self.yaw, pitch=self.pitch, roll=self.roll)
            rest = replace(rest, yaw=0, pitch=0, roll=0)
        return onto, rest

    def _source_fov(self) -> float:
        target_has_fov = KINDS[self.target].fov is not None
        return self.source_fov or (0 if target_has_fov else self.fov)

    def _aims_source(self, source_is_whole: bool) -> bool:
        """Whether the angles say where the source lies, and not where the result looks."""
        return self.level or (KINDS[self.target].whole and not source_is_whole)

    def _reading(self) -> ReadAs:
        latitude = self.pitch if self._aims_source(source_is_whole=False) else 0
        return ReadAs(self.source, self.eye, self._source_fov(), latitude)

    def _lens_reference(self) -> Frame | None:
        if self.lenses_from is None:
            return None
        reading = replace(self._reading(), kind="dual-fisheye")
        return run_steps([reading], self.lenses_from, Report())

    def _aims(self, source: FrameProjection) -> tuple[Aimed, Aimed]:
        """How the source's axes and the result's lie."""
        angles = self.yaw, self.pitch, self.roll
        if self._aims_source(is_whole(source)):
            return aim_of(self.source, *angles), Aimed()
        return Aimed(), aim_of(self.target, *angles)

    def _target_for(self, source: FrameProjection) -> FrameProjection:
        """The result's projection, in its own axes."""
        width, height = self._size_for(source)
        if not has_shape(self.target, width, height):
            fault = shape_fault(self.target, width, height, "The result")
            raise ValueError(f"{fault} Change its size.")
        latitude = 0 if self.level else self.pitch
        target = make_projection(self.target, width, height, self.fov, latitude)
        require_size(target.width, target.height, "The result", "Ask for a smaller size.")
        return target

    def _size_for(self, source: FrameProjection) -> tuple[int, int]:
        """The size that was asked for, or else one with the source's pixels a degree."""
        kind = KINDS[self.target]
        fov = self.fov or kind.fov or 0
        across, down = kind.shape or (1, 1)
        if self.target == "equirect-partial":  # no taller than the room up to the nearer pole
            across = math.ceil(fov / max(1, 180 - 2 * abs(self.pitch)))
        if self.width or self.height:
            return (
                self.width or self.height * across // down,
                self.height or self.width * down // across,
            )
        if kind.shape and kind_of(source) == self.target:
            return unstretched(self.target, source.width, source.height)
        density = source.width / _degrees_across(kind_of(source), getattr(source, "fov", 0))
        if kind.whole and not is_whole(source):
            density = min(density, PLACED_WIDTH / 360)
        pictures = 6 if self.target == "cube-faces" else 1
        largest = math.isqrt(MAX_PIXELS // (across * down * pictures))
        unit = max(1, min(largest, round(density * _degrees_across(self.target, fov) / across)))
        return across * unit, down * unit

    def _only_relabels(self, source: FrameProjection, target: FrameProjection) -> bool:
        """Whether 360 tags could say of an equirectangular source what the target shows."""
        if self.has_angles or self.width or self.height:
            return False
        if not isinstance(target, Equirect | PartialEquirect):
            return False
        return source == replace(target, width=source.width, height=source.height)


def _projection_of(frame: Frame) -> FrameProjection:
    return frame.projection or frame.require_sphere()


def _degrees_across(name: str, fov: float) -> float:
    kind = KINDS[name]
    return kind.degrees * (fov / kind.fov if kind.fov else 1)
