"""Everything that is saved for one panorama: the tagged picture, its skybox and its web page."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..conversion import Conversion
from ..geometry import Perspective, require_full_sphere
from .gpano import Crop, make_tags
from .page import write_page
from .picture import Picture, image_format
from .skybox import face_paths
from .text import write_text
from .writing import QUALITY, crop_to_known, holds_notes, write_picture


@dataclass(frozen=True)
class Publication:
    """How to save. Only a 2:1 picture is tagged, and only with `tag`."""

    quality: int = QUALITY
    tag: bool = True
    heading: float = 0.0
    view: Perspective | None = None
    face_names: tuple[str, ...] = ()
    page: bool = False
    notes: Mapping[str, str] = field(default_factory=dict)  # JSON, by name

    def paths(self, path: Path) -> list[Path]:
        """The picture, then the files that go with it."""
        page = [path.with_suffix(".html")] * self.page
        workflow = [path.with_suffix(".json")] * (self._sidecar(path) is not None)
        return [path, *face_paths(path, self.face_names), *page, *workflow]

    def write(self, path: Path, picture: Picture) -> None:
        """Write all of `paths`, none of which may exist."""
        if self.face_names or self.page:
            require_full_sphere(picture.colour, "The picture for a skybox or web viewer")
        notes = self.notes if holds_notes(path, self.notes) else {}
        write_picture(path, self.tagged(path, picture), notes, self.quality)
        if self.face_names:
            faces, holes = Conversion(target="cube-faces")(picture.colour, picture.holes)
            for name, *planes in zip(face_paths(path, self.face_names), faces, holes, strict=True):
                face = replace(picture, colour=planes[0][None], holes=planes[1][None], tags={})
                write_picture(name, face, quality=self.quality)
        if self.page:
            write_page(path.with_suffix(".html"), picture.shown(), self.view)
        if (workflow := self._sidecar(path)) is not None:
            write_text(path.with_suffix(".json"), json.dumps(json.loads(workflow), indent=1))

    def tagged(self, path: Path, picture: Picture) -> Picture:
        """A JPEG has no transparency, so it holds the known part and says where that lies."""
        height, width = picture.colour.shape[-2:]
        if not self.tag or abs(width - 2 * height) > 1:
            return replace(picture, tags={})
        crop = Crop(width, height, 0, 0, width, height)
        if image_format(path).name == "JPEG":
            picture, crop = crop_to_known(picture)
        return replace(picture, tags=make_tags(crop, self.heading, self.view))

    def _sidecar(self, path: Path) -> str | None:
        """The workflow, if it must stand beside a picture that has no room for it."""
        if holds_notes(path, self.notes):
            return None
        return self.notes.get("workflow") or self.notes.get("prompt")
