"""The sink that Save and the commands share: which tags are published, and in which files."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..filters.colour import has_highlights
from ..frames.frame import Encoding, Frame
from ..frames.metadata import OpeningView
from ..frames.tags import LOCATION, Tags
from ..runtime.report import Report
from ..steps.reproject import Reproject
from ..steps.step import Source, Transform, run_steps, unchanged
from ..steps.tone_map import ToneMap
from .atomic import Writer
from .formats import image_format
from .page import make_page
from .skybox import WORDS, face_writers
from .text import text_writer
from .writing import WriteOptions, picture_writers

NO_LOCATION = "all but the location"
ALL_TAGS = "all, with the location"
NO_TAGS = "none"
TAG_CHOICES = (NO_LOCATION, ALL_TAGS, NO_TAGS)
LOCATION_LEFT_OUT = (
    "The location was left out. To publish it, set Save's camera_tags to "
    f'"{ALL_TAGS}", or give the command --keep-location.'
)
OVERSHOOT = 1.1  # the most that a filter's ringing gives


@dataclass(frozen=True)
class Publication:
    """How to save. As a step, it makes frames ready for `writers`.

    A `heading` or `view` replaces the picture's own. `face_names` name the files of a cube: those
    of a frame that is six faces, or else an extra skybox.
    """

    bits: int = 8  # of the files
    options: WriteOptions = field(default_factory=WriteOptions)
    tag_360: bool = True
    heading: float | None = None
    view: OpeningView | None = None
    face_names: tuple[str, ...] = ()
    page: bool = False
    workflow_file: str = ""  # the JSON of a file beside the picture
    camera_tags: str = NO_LOCATION
    clip: bool = False  # values above 1 that go into whole numbers, in place of fitting them in
    is_jpeg: bool = False

    def fit(self, frames: Source, report: Report) -> Transform:
        """Say what the files will lack, and bring all the frames into their range in one way."""
        first = frames[0]
        if self.page or (self.face_names and not first.metadata.packing.faces):
            first.require_sphere("The picture for a skybox or web viewer")
            if first.is_stereo and self.face_names:
                report.note("The skybox shows only the left eye.")
        if first.metadata.lookalike and self.tag_360:
            report.doubt(f"No 360 tags: it {first.metadata.lookalike}")
        if transfer := first.metadata.hdr_transfer:
            report.doubt(f"It is a frame of an HDR video ({transfer}), so as a picture it is dull.")
        tags = first.metadata.tags
        if self.camera_tags == NO_LOCATION and tags.without(LOCATION) != tags:
            report.note(LOCATION_LEFT_OUT)
        if first.encoding.is_data and self.is_jpeg:
            report.doubt(
                f"A JPEG mixes the {first.encoding.value}. To keep each value, choose png."
            )
        into_range = unchanged if self.bits == 32 else fit_range(frames, self.clip, report)
        return lambda frame: self._tagged(into_range(frame))

    def writers(self, path: Path, frame: Frame) -> dict[Path, Writer]:
        """The writers of a prepared frame's file, and then of those that go with it."""
        plain = replace(self.options, notes={})
        if frame.metadata.packing.faces:
            return face_writers(path, frame, self.face_names or WORDS, plain)
        own = self.options if image_format(path).holds_workflow else plain
        writers = picture_writers(path, frame if self.tag_360 else _untagged(frame), own)
        if self.face_names:
            faces = run_steps([Reproject(target="cube-faces")], frame.eye(0).erased(), Report())
            writers |= face_writers(path, faces, self.face_names, plain)
        if self.page:
            writers[path.with_suffix(".html")] = text_writer(self._page(path.stem, frame))
        if self.workflow_file:
            writers[path.with_suffix(".json")] = text_writer(self.workflow_file)
        return writers

    def writers_at_own_depth(self, path: Path, frame: Frame, report: Report) -> dict[Path, Writer]:
        """Prepare a frame for the format of `path`, at the depth nearest to its own."""
        format = image_format(path)
        bits = format.nearest_bits(frame.metadata.bits)
        publication = replace(self, bits=bits, is_jpeg=format.name == "JPEG")
        return publication.writers(path, run_steps([publication], frame, report))

    def _tagged(self, frame: Frame) -> Frame:
        metadata = frame.metadata
        choices = {ALL_TAGS: metadata.tags, NO_LOCATION: metadata.tags.without(LOCATION)}
        tags, heading = choices.get(self.camera_tags, Tags()), metadata.heading
        if self.heading is not None:
            tags, heading = tags.with_direction(None), self.heading
        view = self.view or metadata.view
        return frame.with_metadata(tags=tags, heading=heading, view=view, bits=self.bits)

    def _page(self, title: str, frame: Frame) -> str:
        in_range = fit_range([frame], self.clip, Report())(frame)
        return make_page(title, in_range)


def fit_range(frames: Source, clip: bool, report: Report) -> Transform:
    """Tone-map real light and scale depth, so that whole numbers can hold them."""
    first = frames[0]
    if not first.pixels.is_floating_point():
        return unchanged
    if not clip and first.encoding.is_light and any(has_highlights(f.pixels) for f in frames):
        report.note("It was HDR, so it was tone-mapped. To keep its light, choose exr.")
        return ToneMap().fit(frames, Report())
    if not clip and (white := max(frame.white_level() for frame in frames)) > 1:
        report.doubt(f"The depth was scaled so that white is {white:.4g}. To keep it, choose exr.")
        return partial(_scaled, 1 / white)
    if (peak := float(first.pixels.amax())) > OVERSHOOT and first.encoding is not Encoding.DISTANCE:
        report.note(f"Values up to {peak:.4g} were clipped to 1. To keep them, choose exr.")
    if first.encoding.is_data and (least := float(first.pixels.amin())) < 0:
        report.doubt(f"Values down to {least:.4g} were clipped to 0. To keep them, choose exr.")
    return unchanged


def _scaled(factor: float, frame: Frame) -> Frame:
    return replace(frame, pixels=frame.pixels * factor)


def _untagged(frame: Frame) -> Frame:
    """A frame as one plain picture, which says nothing of a sphere or of eyes."""
    one = frame.repacked(replace(frame.metadata.packing, eyes=None))
    return replace(one, projection=None)
