"""Exact pairs for all nine tasks, from rendered rooms."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ...sphere_core.datasets.tasks import TASKS
from ...sphere_core.datasets.wording import worded
from ...sphere_core.filters.depth import encode_depth
from ...sphere_core.geometry import Equirect
from ..any2omni.generation_pairs import hole_camera, seen_by, view_camera
from ..any2omni.light import GAINS, brightened, relight
from . import wording
from .drawing import draw_room
from .rendering import render, render_geometry
from .scene import LABELS, Room
from .wording import Sighting

CAPTIONS = 2  # text pairs for each room
# The colours of a semantic map, in 8 bits.
LABEL_COLOURS = {
    "wall": (174, 199, 232),
    "floor": (152, 223, 138),
    "ceiling": (235, 235, 235),
    "window": (197, 150, 225),
    "glass": (120, 70, 170),
    "door": (214, 39, 40),
    "curtain": (219, 219, 100),
    "picture": (196, 140, 130),
    "rug": (90, 90, 90),
    "lamp": (255, 230, 0),
    "sofa": (140, 70, 50),
    "chair": (150, 150, 20),
    "bed": (255, 187, 120),
    "table": (255, 110, 170),
    "cabinet": (31, 100, 200),
    "wardrobe": (255, 127, 14),
    "shelf": (23, 190, 207),
    "plant": (20, 130, 40),
    "television": (20, 20, 70),
}


@dataclass(frozen=True, eq=False)
class Pair:
    """Following `instruction` turns the `inputs`, of which text has none, into the `output`.

    Pictures are display-referred panoramas (3, H, W). One that several pairs of a `scene` show is
    the same tensor in each. An input to fill is black where `missing` (1, H, W) is 1.
    """

    scene: str
    task: str
    instruction: str
    inputs: tuple[Tensor, ...]
    output: Tensor
    missing: Tensor | None = None


class Subject(NamedTuple):
    """A seed's room, what is `seen` in it, and the piece that its pairs remove and add, if any."""

    seed: str
    room: Room
    seen: list[Sighting]
    edited: Sighting | None

    @classmethod
    def of(cls, seed: str) -> "Subject":
        """Draw the room, and choose a piece that a side singles out, a large one more often."""
        room = draw_room(seed)
        seen = wording.sightings(room)
        placed = [each for each in seen if each.side is not None]
        odds = [math.sqrt(each.piece.space.volume()) for each in placed]
        edited = random.Random(f"{seed} piece").choices(placed, odds)[0] if placed else None
        return cls(seed, room, seen, edited)

    def versions(self, tasks: Sequence[str]) -> dict[str, Room]:
        """The rooms that have to be rendered for `tasks`, by name."""
        versions = {"room": self.room}
        if self.edited and {"remove", "add"} & set(tasks):
            versions["without"] = self.room.without(self.edited.piece)
        if "decorate" in tasks:
            versions["empty"] = self.room.emptied()
        return versions


def render_pairs(
    seeds: Sequence[str], tasks: Sequence[str], width: int, device: torch.device | str
) -> list[Pair]:
    """The pairs of `tasks` for each seed's room, room by room. The seed is the scene's name.

    A pair is the same whatever else is asked for. The few rooms in which no side singles out a
    piece have no removal or addition.
    """
    if unknown := sorted({*tasks} - {*TASKS}):
        raise ValueError(f"Rooms have no task {unknown[0]}. Choose any of {', '.join(TASKS)}.")
    if not seeds:
        return []
    projection = Equirect(width, width // 2)
    subjects = [Subject.of(seed) for seed in seeds]
    versions = [subject.versions(tasks) for subject in subjects]
    rendered = iter(render([room for own in versions for room in own.values()], projection, device))
    pictures = [{name: next(rendered) for name in own} for own in versions]
    if {"depth", "semantic"} & set(tasks):
        depths, labels = render_geometry([each.room for each in subjects], projection, device)
        palette = depths.new_tensor([LABEL_COLOURS[label] for label in LABELS]).T / 255
        for own, depth, label in zip(pictures, depths, labels, strict=True):
            own["depth"] = encode_depth(depth[0]).expand(3, -1, -1)
            own["semantic"] = palette[:, label[0]]
    return [
        pair
        for subject, own in zip(subjects, pictures, strict=True)
        for task in tasks
        for pair in _pairs_of(subject, task, own)
    ]


def render_captioned(
    seeds: Sequence[str], width: int, device: torch.device | str
) -> list[tuple[str, Tensor]]:
    """A caption and the display-referred panorama (3, H, W) of each seed's room."""
    pairs = render_pairs(seeds, ["text"], width, device)
    return [(pair.instruction, pair.output) for pair in pairs[::CAPTIONS]]


def vocabulary() -> set[str]:
    """Every word, in lower case, that a caption or an instruction can contain."""
    return wording.known_words()


def _pairs_of(subject: Subject, task: str, pictures: Mapping[str, Tensor]) -> Iterator[Pair]:
    seed, room, seen, edited = subject
    rng, full = random.Random(f"{seed} {task}"), pictures["room"]

    def captioned() -> str:
        return worded(task, wording.caption(room, seen, rng))

    if task == "text":
        yield from (Pair(seed, task, captioned(), (), full) for _ in range(CAPTIONS))
    elif task in ("inpaint", "outpaint"):
        is_hole = task == "inpaint"
        window = seen_by(hole_camera(rng) if is_hole else view_camera(rng), full)
        missing = window if is_hole else 1 - window
        inputs = (full * (1 - missing),)
        for words in (captioned(), worded(task, "")):
            yield Pair(seed, task, words, inputs, full, missing)
    elif task in ("depth", "semantic"):
        yield Pair(seed, task, captioned(), (pictures[task],), full)
    elif task == "remove" and edited:
        yield Pair(seed, task, wording.removal(edited, rng), (full,), pictures["without"])
    elif task == "add" and edited:
        yield Pair(seed, task, wording.addition(edited, rng), (pictures["without"],), full)
    elif task == "light":
        tone = rng.choice(list(GAINS))
        relit = brightened(full) if tone == "bright" else relight(full, tone)
        yield Pair(seed, task, wording.light_change(tone, rng), (full,), relit)
    elif task == "decorate":
        yield Pair(seed, task, wording.furnishing(room, rng), (pictures["empty"],), full)
