"""A dataset on disk: pictures and a JSON Lines manifest, or just captioned panoramas."""

import json
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ..choices import INVERTED_DISPARITY
from ..files.text import read_text
from ..files.whole_spheres import read_whole
from .listing import MANIFEST, REJECTED, Listing
from .tasks import TASKS

VERSION = 1


class Example(NamedTuple):
    """A panorama to learn from. Those of one `scene` are held out together."""

    path: Path
    caption: str
    scene: str


@dataclass(frozen=True)
class Record:
    """One training sample: following `instruction` turns the inputs into the output.

    If it combines several edits, `parts` are their own pictures. `depth_encoding` names the
    encoding of its depth map, and is empty for a map that was stored as it came.
    """

    task: str
    instruction: str
    input_images: tuple[Path, ...]
    output_image: Path
    scene: str = ""
    parts: tuple[Path, ...] = ()
    rejected: bool = field(default=False, repr=False, compare=False)
    depth_encoding: str = field(default="", repr=False, compare=False)

    def is_out(self, rejected_pictures: Set[Path]) -> bool:
        """Whether it was rejected by itself, or through one of its pictures."""
        own = (*self.input_images, self.output_image, *self.parts)
        return self.rejected or not rejected_pictures.isdisjoint(own)


def own_picture(record: Record) -> Path:
    """The picture that was made for this pair."""
    made_result = record.task in ("text", "remove", "light") or not record.input_images
    return record.output_image if made_result else record.input_images[0]


@lru_cache(2**15)
def name_in(folder: Path, path: Path) -> str:
    """A picture's path as a manifest has it."""
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def read_all(folder: Path) -> list[Record]:
    """The records of a folder's manifest or, with none, of its captioned panoramas."""
    if not (folder / MANIFEST).exists():
        return _read_captioned(Listing.of(folder))
    if not (records := read_manifest(folder)):
        raise ValueError(f"{folder / MANIFEST} lists nothing to train on. Build the dataset again.")
    return records


def left_out_of(*folders: Path) -> str:
    """Which files of plain folders are neither a panorama nor its caption, and why."""
    plain = (folder for folder in folders if not (folder / MANIFEST).exists())
    return "\n".join(filter(None, (Listing.of(folder).remarks() for folder in plain)))


def read_rejected(folder: Path) -> set[Path]:
    """The pictures that the user has struck out."""
    lines = read_text(folder / REJECTED).split("\n") if (folder / REJECTED).exists() else []
    return {*_paths((line.strip() for line in lines if line.strip()), folder)}


def rejected_text(pictures: Iterable[Path], folder: Path) -> str:
    """What `read_rejected` reads."""
    return "".join(f"{name}\n" for name in sorted(name_in(folder, path) for path in pictures))


def read_dataset(folder: Path) -> list[Record]:
    """The records that the review has not rejected."""
    records, rejected = read_all(folder), read_rejected(folder)
    if not (kept := [record for record in records if not record.is_out(rejected)]):
        raise ValueError(f"The review of {folder} rejects every pair. Restore some.")
    require_present(kept)
    return kept


def require_present(records: Iterable[Record]) -> None:
    """Name a picture that a manifest lists in vain."""
    if gone := next((path for path in pictures_of(records) if not path.exists()), None):
        raise FileNotFoundError(
            f"{gone} doesn't exist. Put it back, or take its lines out of {MANIFEST}. If you "
            "deleted a scene's whole folder, build the dataset again."
        )


def examples_in(folder: Path) -> list[Example]:
    """A folder's panoramas, or a dataset's results, each with its caption if it has one."""
    if not (folder / MANIFEST).exists():
        listing, rejected = Listing.of(folder), read_rejected(folder)
        kept = (path for path in listing.pictures if path not in rejected)
        return [Example(path, listing.captions.get(path, ""), listing.name(path)) for path in kept]
    records = read_dataset(folder)
    captions = {r.output_image: r.instruction for r in reversed(records) if r.task == "text"}
    scenes = dict(zip((record.output_image for record in records), scenes_of(records), strict=True))
    return [Example(path, captions.get(path, ""), scene) for path, scene in scenes.items()]


def captioned_panoramas(folder: Path) -> list[Example]:
    """A dataset's text records alone, once each picture has been seen to load."""
    records = read_dataset(folder)
    pairs = zip(records, scenes_of(records), strict=True)
    examples = [Example(r.output_image, r.instruction, s) for r, s in pairs if r.task == "text"]
    if not examples:
        raise ValueError(f'{folder / MANIFEST} has no record of the task "text". Add some.')
    for path in {example.path for example in examples}:
        read_whole(path)
    return examples


def training_panoramas(folder: Path) -> list[Example]:
    """A folder's panoramas, or a dataset's text records, once each. They need no captions."""
    if (folder / MANIFEST).exists():
        return list({example.path: example for example in captioned_panoramas(folder)}.values())
    listing, rejected = Listing.of(folder), read_rejected(folder)
    paths = [path for path in listing.pictures if path not in rejected]
    for path in paths:
        read_whole(path)
    return [Example(path, "", listing.name(path)) for path in paths]


def pictures_of(records: Iterable[Record]) -> list[Path]:
    """Each file that the records use, once, in order."""
    paths = (path for record in records for path in (*record.input_images, record.output_image))
    return list(dict.fromkeys(paths))


def depth_encoding_of(records: Iterable[Record]) -> str | None:
    """The one in which their depth maps train: empty if none names it, and None with no maps."""
    encodings = [record.depth_encoding for record in records if record.task == "depth"]
    return max(encodings, default=None)


def maps_to_encode(records: Sequence[Record]) -> set[Path]:
    """The depth maps that name no encoding, if they train beside others that do."""
    if not depth_encoding_of(records):
        return set()
    unnamed = (r for r in records if r.task == "depth" and not r.depth_encoding)
    return {path for record in unnamed for path in record.input_images[:1]}


def scenes_of(records: Sequence[Record]) -> list[str]:
    """A name for each record's scene. Records that share a picture are of one scene too."""
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(range(len(records)))
    first: dict[Path | str, int] = {}
    for index, record in enumerate(records):
        for link in (*pictures_of([record]), record.scene or record.output_image):
            groups.merge(index, first.setdefault(link, index))
    names: dict[int, str] = {}
    return [
        names.setdefault(groups[index], record.scene or f"{index} {record.output_image.name}")
        for index, record in enumerate(records)
    ]


def _read_captioned(listing: Listing) -> list[Record]:
    for picture in listing.pictures:
        if not listing.captions.get(picture):
            raise ValueError(
                f"{picture} has no caption. Describe it in {picture.stem}.txt beside it, or build "
                "a dataset from the folder, which writes captions."
            )
    return [Record("text", listing.captions[path], (), path) for path in listing.pictures]


def read_manifest(folder: Path) -> list[Record]:
    """Its records, which may be none."""
    records = []
    for number, line in enumerate(read_text(folder / MANIFEST).split("\n"), 1):
        try:
            records += [parse_line(line, folder)[1]] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(
                f"{folder / MANIFEST}, line {number} is not JSON ({error.msg}). "
                "Write one whole JSON object a line, and nothing else."
            ) from error
        except ValueError as error:
            raise ValueError(f"{folder / MANIFEST}, line {number}: {error}") from error
    return records


def parse_line(text: str, folder: Path) -> tuple[dict[str, Any], Record]:
    """A manifest line's JSON object, which must not be changed, and its record."""
    depends_on_files = "\\\\" in text  # see `_paths`
    return (_parse_line.__wrapped__ if depends_on_files else _parse_line)(text, folder)


@lru_cache(2**15)
def _parse_line(text: str, folder: Path) -> tuple[dict[str, Any], Record]:
    """Each click in a review reads every line several times, and changes only a few."""
    fields = json.loads(text)
    return fields, parse_record(fields, folder)


def parse_record(fields: object, folder: Path) -> Record:
    """One line of a folder's manifest, from its JSON value."""
    match fields:
        case {"version": version} if version != VERSION:
            raise ValueError(f"version {version!r} is not the number {VERSION}. Update omnipano.")
        case {"depth_encoding": encoding} if encoding != INVERTED_DISPARITY:
            raise ValueError(
                f'"depth_encoding" is {encoding!r}, not "{INVERTED_DISPARITY}". Take the field '
                "out, or update omnipano."
            )
        case {
            "task": task,
            "instruction": str(instruction),
            "input_images": list(inputs),
            "output_image": str(output),
            **rest,
        } if task in TASKS and _are_names(inputs) and _are_names(parts := rest.get("parts", [])):
            given, (made,), own = (_paths(names, folder) for names in (inputs, [output], parts))
            return Record(
                task,
                instruction,
                given,
                made,
                str(rest.get("scene", "")),
                own,
                rest.get("rejected") is True,
                str(rest.get("depth_encoding", "")),
            )
    raise ValueError(
        f'a record needs "task" (one of {", ".join(TASKS)}), "instruction" (text), '
        '"input_images" (a list of file names) and "output_image" (a file name).'
    )


def _paths(names: Any, folder: Path) -> tuple[Path, ...]:
    """A backslash is Windows' separator, unless a file has it in its name."""
    spellings = (
        n if "\\" not in n or (folder / n).exists() else n.replace("\\", "/") for n in names
    )
    return tuple(folder / name for name in spellings)


def _are_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)
