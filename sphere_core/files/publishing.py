"""Everything that is saved for one panorama: the tagged picture, its skybox and its web page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..frames.recognition import recognise_impostor
from ..frames.tags import LOCATION, Metadata
from ..geometry import Equirect, require_full_sphere
from ..geometry.equirect import is_two_to_one
from ..steps.reproject import Conversion
from ..steps.tone_map import has_highlights, tone_map
from .atomic import Writer
from .info import View
from .page import make_page
from .picture import Picture, image_format
from .skybox import face_writers
from .text import text_writer
from .writing import QUALITY, known_crop, picture_writers

NO_PLACE, ALL_TAGS, NO_TAGS = TAG_CHOICES = (
    "all but the location",
    "all, with the location",
    "none",
)
GLARE = 1.1  # above what a filter's overshoot gives


@dataclass(frozen=True)
class Publication:
    """How to save. A `heading` or `view` replaces the picture's own.

    `notes` are JSON by name. They go inside a format that the canvas opens, and
    `workflow_file` is the JSON of a file beside the picture.
    """

    quality: int = QUALITY
    tag_360: bool = True
    heading: float | None = None
    view: View | None = None
    face_names: tuple[str, ...] = ()
    page: bool = False
    notes: Mapping[str, str] = field(default_factory=dict)
    workflow_file: str = ""
    camera_tags: str = NO_PLACE
    clip: bool = False  # an HDR that goes into whole numbers, in place of tone-mapping it

    def prepare(self, picture: Picture) -> tuple[Picture, list[str]]:
        """The picture with the info to publish, and a remark on each thing that is left out."""
        info, remarks = picture.info.fitted(*picture.size), list[str]()
        if info.projection is None and is_two_to_one(*picture.size):
            if impostor := recognise_impostor(picture.colour):
                remarks += [f"No 360 tags: it {impostor}"] if self.tag_360 else []
            else:
                info = replace(info, projection=Equirect(*picture.size))
        if self.face_names or self.page:
            require_full_sphere(picture.colour, "The picture for a skybox or web viewer")
            if not isinstance(info.projection, Equirect):
                raise ValueError(
                    "A skybox or web viewer needs one equirectangular sphere, which this picture "
                    "is not. Pass it through Reproject first."
                )
        placeless = info.metadata.without(LOCATION)
        if self.camera_tags == NO_PLACE and placeless != info.metadata:
            remarks.append(f'The location was left out. To publish it, choose "{ALL_TAGS}".')
        if picture.bits < 32 and not self.clip:
            picture = within_range(picture, remarks.append)
        if picture.bits < 32 and (peak := float(picture.colour.amax())) > GLARE:
            remarks.append(f"Values up to {peak:.4g} were clipped to 1. To keep them, choose exr.")
        info = replace(
            info,
            metadata={ALL_TAGS: info.metadata, NO_PLACE: placeless}.get(
                self.camera_tags, Metadata()
            ),
            projection=info.projection if self.tag_360 else None,
            eyes=info.eyes if self.tag_360 else None,
            heading=info.heading if self.heading is None else self.heading,
            view=self.view or info.view,
        )
        return replace(picture, info=info), remarks

    def writers(self, path: Path, picture: Picture) -> dict[Path, Writer]:
        """A prepared picture's file, and then those that go with it."""
        notes = self.notes if image_format(path).holds_workflow else {}
        writers = picture_writers(path, picture, notes, self.quality)
        if self.face_names:
            colour, holes = Conversion(target="cube-faces")(picture.erased().colour, picture.holes)
            faces = replace(picture, colour=colour, holes=holes)
            writers |= face_writers(path, faces, self.face_names, self.quality)
        if self.page:
            shown = (picture if self.clip else within_range(picture)).flattened().shown()
            page = make_page(path.stem, shown, _view_of_something(picture), known_crop(picture))
            writers[path.with_suffix(".html")] = text_writer(page)
        if self.workflow_file:
            writers[path.with_suffix(".json")] = text_writer(self.workflow_file)
        return writers


def within_range(picture: Picture, say: Callable[[str], None] = lambda _: None) -> Picture:
    """Tone-mapped, if its file was HDR and it still is. Any other picture stays as it is."""
    if picture.info.bits < 32 or picture.info.is_data or not has_highlights(picture.colour):
        return picture
    say("It was HDR, so it was tone-mapped. To keep its light, choose exr.")
    return replace(picture, colour=tone_map(picture.shown()), linear=False)


def _view_of_something(picture: Picture) -> View | None:
    """The opening view, unless it looks at nothing, as a Cardboard photo's does."""
    view, (width, height) = picture.info.view, picture.size
    if view is None or picture.holes is None:
        return view
    row, column = int((90 - view.pitch) / 180 * (height - 1)), int((view.yaw + 180) / 360 * width)
    return view if picture.holes[0, 0, row, column % width] < 1 else None
