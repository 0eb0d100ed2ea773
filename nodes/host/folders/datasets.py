"""Datasets and folders of panoramas, which lie right inside the input folder."""

import os
import re
from pathlib import Path

import folder_paths

from ....sphere_core.datasets.listing import MANIFEST
from ....sphere_core.datasets.manifest import examples_in, pictures_of, read_all, read_dataset
from ..staleness import stamp
from .names import prefix_fault
from .pictures import EXAMPLES, folder_names, folder_path

BUNDLED = {
    "example: one hotel room": EXAMPLES,
    "example: an empty room": EXAMPLES.with_name("example_pair") / "empty",
    "example: that room, furnished": EXAMPLES.with_name("example_pair") / "furnished",
}


def dataset_names() -> list[str]:
    """The bundled examples, then the folders right inside the input folder."""
    return [*BUNDLED, *folder_names()]


def dataset_path(name: str) -> Path:
    """The folder behind a listed dataset."""
    if name in BUNDLED:
        return BUNDLED[name]
    folder_path(name)
    root = Path(os.path.normpath(folder_paths.get_input_directory()))
    for path in pictures_of(read_all(root / name)) if (root / name / MANIFEST).exists() else ():
        if not Path(os.path.normpath(path)).is_relative_to(root):
            raise ValueError(
                f"The manifest of {name} names {path}, which is outside ComfyUI's input folder. "
                "Copy the pictures into the dataset, or use the command line."
            )
    return root / name


def new_dataset_path(name: str) -> Path:
    """Where a dataset is built: right inside the input folder, which the trainers list."""
    name = name.strip()
    if prefix_fault(name) or re.search(r"[/\\]|^\.|\.$", name):
        raise ValueError(f"{name!r} can't name a folder. Use a plain name, like my_dataset.")
    return Path(folder_paths.get_input_directory(), name)


def folder_stamp(name: str) -> object:
    """Changes with the files of a listed folder, or with what lies right inside a dataset."""
    listed = name not in BUNDLED and name in dataset_names()
    folder = Path(folder_paths.get_input_directory(), name)
    paths = folder.glob("[!.]*" if (folder / MANIFEST).exists() else "**/[!.]*") if listed else ()
    return [(path.name, stamp(path)) for path in sorted(paths) if path.exists()]


def data_stamp(folder: Path) -> object:
    """Changes with what a trainer would learn from, and not with a look at it."""
    records = read_dataset(folder) if (folder / MANIFEST).exists() else []
    examples = [] if records else examples_in(folder)
    paths = pictures_of(records) or [example.path for example in examples]
    words = [record.instruction for record in records] or [each.caption for each in examples]
    return words, [(path.name, stamp(path)) for path in paths]
