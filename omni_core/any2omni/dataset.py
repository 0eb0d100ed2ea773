"""A dataset on disk: pictures and a JSON Lines manifest, or just captioned panoramas."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from ...sphere_core.files.atomic import atomic_write
from ...sphere_core.files.images import read_whole
from ...sphere_core.files.picture import FORMATS
from ...sphere_core.files.writing import write_image

SUFFIXES = [suffix for suffix, kind in FORMATS.items() if 8 in kind.bits]  # HDR has no exposure

VERSION = 1
MANIFEST = "manifest.jsonl"
TASKS = ("text", "inpaint", "outpaint", "depth", "semantic", "remove", "add", "light", "decorate")


@dataclass(frozen=True)
class Record:
    """One training sample: following `instruction` turns the inputs into the output."""

    task: str
    instruction: str
    input_images: tuple[Path, ...]
    output_image: Path


@dataclass(frozen=True)
class Scene:
    """Panoramas (3, H, W) by relative file name, and the records that use them."""

    pictures: dict[Path, Tensor]
    records: list[Record]


def write_dataset(folder: Path, scenes: Iterable[Scene]) -> int:
    """Write a new dataset and count its records. The manifest appears last."""
    if folder.exists() and any(folder.iterdir()):
        raise FileExistsError(f"{folder} is not empty. Choose a new folder for the dataset.")
    lines = []
    for scene in scenes:
        for name, picture in scene.pictures.items():
            write_image(folder / name, picture)
        for record in scene.records:
            fields = {"version": VERSION, **vars(record)}
            lines.append(json.dumps(fields, default=Path.as_posix) + "\n")
    with atomic_write(folder / MANIFEST) as temporary:
        temporary.write_text("".join(lines), encoding="utf-8")
    return len(lines)


def read_dataset(folder: Path) -> list[Record]:
    """The records of a folder's manifest or, with none, of its captioned panoramas."""
    if not folder.is_dir():
        raise FileNotFoundError(f"{folder} is not a folder. Name the folder of your panoramas.")
    records = _read_manifest(folder) if (folder / MANIFEST).exists() else _read_captioned(folder)
    if not records:
        raise ValueError(
            f"{folder} holds nothing to train on. Fill it with panoramas ({', '.join(SUFFIXES)}), "
            "each with a .txt caption of the same name, or run `omnipano dataset rooms`."
        )
    return records


def captioned_panoramas(folder: Path) -> list[tuple[Path, str]]:
    """A dataset's text records alone, once each picture has been seen to load."""
    pairs = [(r.output_image, r.instruction) for r in read_dataset(folder) if r.task == "text"]
    if not pairs:
        raise ValueError(f'{folder / MANIFEST} has no record of the task "text". Add some.')
    for path in dict(pairs):
        read_whole(path)
    return pairs


def training_panoramas(folder: Path) -> list[Path]:
    """The same pictures, where no captions are needed."""
    if not folder.is_dir() or (folder / MANIFEST).exists() or not panoramas_in(folder):
        return list(dict(captioned_panoramas(folder)))
    for path in panoramas_in(folder):
        read_whole(path)
    return panoramas_in(folder)


def pictures_of(records: Iterable[Record]) -> list[Path]:
    """Each file that the records use, once, in order."""
    paths = (path for record in records for path in (*record.input_images, record.output_image))
    return list(dict.fromkeys(paths))


def panoramas_in(folder: Path) -> list[Path]:
    """A folder's pictures, less the hidden companions that macOS leaves beside them."""
    files = sorted(folder.iterdir())
    return [path for path in files if path.suffix.lower() in SUFFIXES and path.name[0] != "."]


def _read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.")
    return text


def _read_captioned(folder: Path) -> list[Record]:
    captions = {path.stem: path for path in folder.iterdir() if path.suffix.lower() == ".txt"}
    records = []
    for picture in panoramas_in(folder):
        words = _read_text(captions[picture.stem]).split() if picture.stem in captions else []
        if not words:
            raise ValueError(
                f"{picture} has no caption. Describe it in {picture.stem}.txt beside it."
            )
        records.append(Record("text", " ".join(words), (), picture))
    return records


def _read_manifest(folder: Path) -> list[Record]:
    records = []
    for number, line in enumerate(_read_text(folder / MANIFEST).split("\n"), 1):
        try:
            records += [_parse_record(json.loads(line), folder)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(
                f"{folder / MANIFEST}, line {number} is not JSON ({error.msg}). "
                "Write one whole JSON object a line, and nothing else."
            ) from error
        except ValueError as error:
            raise ValueError(f"{folder / MANIFEST}, line {number}: {error}") from error
    return records


def _parse_record(fields: object, folder: Path) -> Record:
    match fields:
        case {"version": version} if version != VERSION:
            raise ValueError(f"version {version!r} is not the number {VERSION}. Update omnipano.")
        case {
            "task": task,
            "instruction": str(instruction),
            "input_images": list(inputs),
            "output_image": str(output),
        } if task in TASKS and all(isinstance(name, str) for name in inputs):
            paths = [folder / name.replace("\\", "/") for name in (output, *inputs)]
            return Record(task, instruction, tuple(paths[1:]), paths[0])
    raise ValueError(
        f'a record needs "task" (one of {", ".join(TASKS)}), "instruction" (text), '
        '"input_images" (a list of file names) and "output_image" (a file name).'
    )
