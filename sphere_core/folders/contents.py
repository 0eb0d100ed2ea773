"""The pictures in a folder and its subfolders, what else lies there, and pairs across folders."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..choices import VIDEO_SUFFIXES
from ..files.formats import READABLE
from ..files.radiance import sidecar
from ..files.reading import RAW_SUFFIXES
from .sheet import NAME as SHEET_NAME

OUTPUT_MARK = ".omnipano-output"  # a file in a folder of results that lies among their sources
PLAN_FILE = "tour.json"  # a tour's rooms and links, which lie beside its pictures
UNREADABLE = {
    **dict.fromkeys((".heic", ".heif", ".hif"), "HEIC, to be exported as JPEG"),
    **dict.fromkeys(RAW_SUFFIXES, "raw, to be developed as JPEG or TIFF"),
    **dict.fromkeys(VIDEO_SUFFIXES, "video, to be converted on its own"),
    **dict.fromkeys((".jxl", ".psd", ".psb", ".gif", ".bmp"), "to be exported as PNG or TIFF"),
}

LeftOut = dict[str, str]  # the reason, by the name of a file or subfolder


class Picture(NamedTuple):
    """A picture's `path`, and its `file`: the way to it from the top of its folder.

    Its results are called `name`: its stem, with its suffix too if a neighbour has that stem.
    """

    path: Path
    file: PurePosixPath
    name: str

    @property
    def subfolder(self) -> str:
        """The folders of `file`, which are none at the top."""
        return "/".join(self.file.parent.parts)


class Contents(NamedTuple):
    """A folder's pictures in the order of their names, and all that is not taken."""

    pictures: tuple[Picture, ...]
    left_out: LeftOut


def files_of(picture: Path) -> list[Path]:
    """The files that are read for a picture: itself, and any sidecar with its tags."""
    has_sidecar = picture.suffix.lower() == ".hdr" and sidecar(picture).is_file()
    return [picture, sidecar(picture)] if has_sidecar else [picture]


def scan(root: Path, outputs: Sequence[Path] = (), bounds: Sequence[Path] = ()) -> Contents:
    """List a folder, less the `outputs` inside it. With `bounds`, links must stay inside those."""
    found = dict(_walk(root, (root.resolve(),), outputs, bounds))
    paths = [path for path, reason in found.items() if reason is None]
    stems = Counter(_stem_key(path.relative_to(root)) for path in paths)
    pictures = []
    for path in paths:
        file = PurePosixPath(path.relative_to(root).as_posix())
        has_twin = stems[_stem_key(file)] > 1
        name = f"{path.stem}_{path.suffix[1:]}" if has_twin else path.stem
        pictures.append(Picture(path, file, name))
    read = {file for path in paths for file in files_of(path)}
    left_out = {
        path.relative_to(root).as_posix(): reason
        for path, reason in found.items()
        if reason and path not in read
    }
    return Contents(tuple(pictures), left_out)


def is_inside(path: Path, folders: Iterable[Path]) -> bool:
    """Whether a path, with its links followed, lies in any of the folders."""
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)


def pair_by_name(folders: Sequence[Sequence[Picture]]) -> list[tuple[Picture, ...]]:
    """Each picture of the first folder that has a partner in every other, with those partners.

    Partners share a subfolder and a stem. Among several, the one with the same suffix is taken.
    """
    first, *others = folders
    indexes = [defaultdict[str, list[Picture]](list) for _ in others]
    for index, pictures in zip(indexes, others, strict=True):
        for picture in pictures:
            index[_stem_key(picture.file)].append(picture)
    groups = []
    for picture in first:
        partners = [_partner(picture, index[_stem_key(picture.file)]) for index in indexes]
        if all(partners):
            groups.append((picture, *filter(None, partners)))
    return groups


def _partner(picture: Picture, namesakes: Sequence[Picture]) -> Picture | None:
    if len(namesakes) > 1:
        suffix = picture.file.suffix.lower()
        namesakes = [each for each in namesakes if each.file.suffix.lower() == suffix]
    return namesakes[0] if len(namesakes) == 1 else None


def _stem_key(file: Path | PurePosixPath) -> str:
    """Folded, since Windows and macOS take IMG and img for one name."""
    return file.with_suffix("").as_posix().casefold()


def _walk(
    folder: Path, above: tuple[Path, ...], outputs: Sequence[Path], bounds: Sequence[Path]
) -> Iterator[tuple[Path, str | None]]:
    """Each path with the reason to leave it out, which is None for a picture.

    `above` are the resolved folders on the way here.
    """
    for path in sorted(folder.iterdir()):
        is_picture = path.suffix.lower() in READABLE
        if SHEET_NAME.fullmatch(path.name) or path.name == PLAN_FILE:
            continue
        if path.name.startswith("."):
            is_clutter = path.name.startswith("._") or not (is_picture or path.is_dir())
            yield from () if is_clutter else [(path, "hidden")]
        elif not path.exists():
            yield path, "broken link"
        elif bounds and path.resolve() != above[-1] / path.name and not is_inside(path, bounds):
            yield path, "link that leads outside"
        elif path.is_dir():
            yield from _walk_subfolder(path, above, outputs, bounds)
        elif is_picture and path.is_file():
            yield path, None
        else:
            yield path, UNREADABLE.get(path.suffix.lower(), "not a picture")


def _walk_subfolder(
    folder: Path, above: tuple[Path, ...], outputs: Sequence[Path], bounds: Sequence[Path]
) -> Iterator[tuple[Path, str | None]]:
    real = folder.resolve()
    try:
        if any(each.is_relative_to(real) for each in above):
            yield folder, "link to a folder above it"
        elif real in map(Path.resolve, outputs) or (folder / OUTPUT_MARK).exists():
            yield folder, "folder of results"
        else:
            yield from _walk(folder, (*above, real), outputs, bounds)
    except PermissionError:
        yield folder, "no permission to read it"
