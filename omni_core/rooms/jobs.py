"""Rooms as the scenes of a dataset."""

from functools import partial
from pathlib import Path

import torch

from ...sphere_core.datasets.manifest import Record
from ...sphere_core.datasets.placing import Job, Scene
from ...sphere_core.datasets.tasks import TASKS
from .boxes.pairs import box_room_job
from .pairs import render_pairs

# By task, the names of the pictures that aren't the furnished room.
INPUT_STEMS = {
    "inpaint": "hole",
    "outpaint": "part",
    "depth": "depth",
    "semantic": "semantic",
    "add": "without",
    "decorate": "empty",
}
OUTPUT_STEMS = {"remove": "without", "light": "relit"}


def room_jobs(folder: Path, seed: int, count: int, width: int) -> list[Job]:
    """The first rooms of a seed, for the dataset in `folder`.

    Where that has a box room, from version 0.5.0 or earlier, it stays a box room. The two kinds
    have different names, so neither can ever take the other's words.
    """
    jobs = []
    for index in range(count):
        box, name = f"room_{seed}_{index:05}", f"interior_{seed}_{index:05}"
        job = Job(name, partial(room_scene, name, width), (width, sorted(TASKS)))
        jobs.append(box_room_job(box, width) if (folder / box).is_dir() else job)
    return jobs


def room_scene(name: str, width: int) -> Scene:
    """The pairs of the room that `name` seeds, as pictures and records."""
    device = "cuda" if torch.cuda.is_available() else "cpu"  # Apple's GPU has no 64-bit minimum
    scene = Scene({}, [])
    for pair in render_pairs([name], TASKS, width, device):
        source = Path(f"{INPUT_STEMS.get(pair.task, 'room')}.png")
        target = Path(f"{OUTPUT_STEMS.get(pair.task, 'room')}.png")
        inputs = {source: pair.inputs[0]} if pair.inputs else {}
        for path, picture in {**inputs, target: pair.output}.items():
            if path not in scene.pictures:
                scene.pictures[path] = picture.cpu()
        scene.records.append(Record(pair.task, pair.instruction, tuple(inputs), target))
    return scene
