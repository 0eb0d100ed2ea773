"""Where Save's files go: as Load Folder foresees it, and as they are written."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import folder_paths
from comfy_api.latest import io, ui

from ...sphere_core.choices import AUTO
from ...sphere_core.files.atomic import Writer, write_files
from ...sphere_core.files.skybox import AXES, UNITY, WORDS, face_paths
from ...sphere_core.folders.contents import Picture
from ...sphere_core.folders.results import NUMBER, ResultWriter, Target
from ..host.folders.names import prefix_fault, with_date, with_names
from ..host.prompts import is_link

BY_DEPTH = {8: "png", 16: "png 16-bit", 32: "exr"}
HALF = "exr half float"
FORMATS = {
    "png": (".png", 8),
    "png 16-bit": (".png", 16),
    "jpeg": (".jpg", 8),
    "webp": (".webp", 8),
    "tiff 16-bit": (".tif", 16),
    "exr": (".exr", 32),
    "hdr": (".hdr", 32),
    HALF: (".exr", 32),
}
SKYBOXES = {"none": (), "front, right, back...": WORDS, "px, nx, py...": AXES, "Unity": UNITY}
LATE_FIELDS = ("%width%", "%height%", "%batch_num%")  # known only once the picture is made


@dataclass(frozen=True)
class Destination:
    """How one Save names the results of a folder. `prefix` has its date filled in."""

    prefix: str
    format: str
    numbered: bool
    face_names: tuple[str, ...]
    extras: tuple[str, ...]  # the suffixes of the files that go with a picture

    @classmethod
    def of(cls, inputs: Mapping[str, Any]) -> "Destination | None":
        """From Save's inputs, unless they leave open which picture a file is the result of."""
        prefix, format = inputs["filename_prefix"], inputs.get("format", "png")
        numbered, skybox = inputs.get("numbered", True), inputs.get("skybox", "none")
        if any(map(is_link, (prefix, format, numbered))) or "%name%" not in prefix:
            return None
        prefix = with_date(prefix)
        if prefix_fault(prefix) or any(late in str(Path(prefix).parent) for late in LATE_FIELDS):
            return None
        switches = {".html": inputs.get("web_viewer"), ".json": inputs.get("workflow_file")}
        extras = tuple(suffix for suffix, switch in switches.items() if switch is True)
        return cls(prefix, format, numbered, () if is_link(skybox) else SKYBOXES[skybox], extras)

    @property
    def variant(self) -> str:
        """What tells its files from those of another Save with the same prefix."""
        ending = f".{AUTO}" if self.format == AUTO else FORMATS[self.format][0]
        return NUMBER + ending if self.numbered else ending

    def path(self, name: str, folder: str, subfolder: str = "") -> Path:
        """The path of a picture's result, with no counter or suffix."""
        prefix = with_names(self.prefix, name, folder, subfolder)
        return Path(folder_paths.get_output_directory(), prefix)

    def top_folder(self, folder: str) -> Path:
        """The folder that holds all the results of the folder of that name."""
        of_any_two = [self.path(name, folder).parent for name in ("first", "second")]
        return Path(os.path.commonpath(of_any_two))

    def target(self, pictures: tuple[Picture, ...], folder: str, settings: str) -> Target:
        """The result of some pictures, of which the first lies in the folder of that name."""
        path = self.path(pictures[0].name, folder, pictures[0].subfolder)
        stem = path.name + NUMBER if self.numbered else path.name
        formats = BY_DEPTH.values() if self.format == AUTO else [self.format]
        own = [Path(stem + FORMATS[format][0]) for format in formats]
        faces = [face for each in own for face in face_paths(each, self.face_names)]
        files = (*(each.name for each in own + faces), *(stem + suffix for suffix in self.extras))
        return Target(pictures, path.parent, path.name, self.variant, files, settings)


def prefix_of(target: Target) -> str:
    """The prefix under which Save writes a target's files."""
    return str((target.folder / target.name).relative_to(folder_paths.get_output_directory()))


@dataclass(frozen=True)
class NewFiles:
    """Writes a batch's pictures of `size` under names that are free, or stale ones of `result`."""

    prefix: str
    suffix: str
    numbered: bool
    size: tuple[int, int]
    result: ResultWriter | None

    def write(
        self, index: int, writers_for: Callable[[Path], Mapping[Path, Writer]]
    ) -> list[ui.SavedResult]:
        """Write the files of the batch's picture `index`, and list them."""
        root = folder_paths.get_output_directory()
        own = self.prefix.replace("%batch_num%", str(index))
        folder, stem, number, subfolder, _ = folder_paths.get_save_image_path(own, root, *self.size)
        for name in self._names(stem, number):
            writers = writers_for(Path(folder, name))
            if not (taken := [path for path in writers if not self._is_free(path)]):
                (self.result.write if self.result else write_files)(writers)
                return [ui.SavedResult(p.name, subfolder, io.FolderType.output) for p in writers]
        raise FileExistsError(
            f"{Path(subfolder, taken[0].name)} is in the output folder already. Move it, change "
            "the prefix, or turn on numbered."
        )

    def _names(self, stem: str, next_number: int) -> Iterator[str]:
        """Each name that Save Image would try in turn, but from a stale result's own number."""
        if not self.numbered:
            return iter([stem + self.suffix])
        first = (self.result and self.result.first_number) or next_number
        return (f"{stem}_{number:05}_{self.suffix}" for number in count(first))

    def _is_free(self, path: Path) -> bool:
        return self.result.can_write(path) if self.result else not path.exists()
