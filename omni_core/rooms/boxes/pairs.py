"""Exact pairs for all nine tasks, from one box room."""

import random
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from einops import rearrange, repeat
from torch import Tensor

from ....sphere_core.datasets.manifest import Record
from ....sphere_core.datasets.placing import Job, Scene
from ....sphere_core.datasets.tasks import TASKS
from ....sphere_core.filters.depth import encode_depth
from ...any2omni.generation_pairs import hole_camera, seen_by, view_camera
from ...any2omni.given_pairs import DECORATE
from ...any2omni.light import GAINS, light_scene
from .raycast import render
from .scene import COLOURS, Piece, caption, random_room

PALETTE = torch.tensor(list(COLOURS.values()))  # label k of a semantic map has colour k


def box_room_job(name: str, width: int, tasks: Collection[str] = TASKS) -> Job:
    """That room, in the folder `name`."""
    return Job(name, partial(box_room_scene, name, width, tasks), (width, sorted(tasks)))


def box_room_scene(name: str, width: int, tasks: Collection[str] = TASKS) -> Scene:
    """The records of `tasks` for the room that `name` seeds."""
    rng = random.Random(name)
    room = random_room(rng)
    furnished = render(room, width)
    full = Path("room.png")
    scene = Scene({full: furnished.colour}, [])

    def store(stem: str, picture: Tensor) -> Path:
        scene.pictures[full.with_stem(stem)] = picture
        return full.with_stem(stem)

    def pair(task: str, instruction: str, source: Path | None, target: Path = full) -> None:
        if task in tasks:
            scene.records.append(Record(task, instruction, (source,) if source else (), target))

    for _ in range(3):
        pair("text", caption(room, rng), None)
    for piece in room.pieces[:2] if {"remove", "add"} & set(tasks) else ():
        rest = replace(room, pieces=tuple(other for other in room.pieces if other != piece))
        without = store(f"without_{piece.side}", render(rest, width).colour)
        pair("text", caption(rest, rng), None, without)
        pair("remove", _object_edit("Remove", piece, rng, 0.25), full, without)
        pair("add", _object_edit("Add", piece, rng, 0.8), without)
    if "decorate" in tasks:
        empty = render(replace(room, pieces=()), width).colour
        pair("decorate", DECORATE, store("empty", empty))
    if "inpaint" in tasks:
        source = store("hole", furnished.colour * (1 - seen_by(hole_camera(rng), furnished.colour)))
        pair("inpaint", f"Inpaint: {caption(room, rng)}", source)
    if "outpaint" in tasks:
        source = store("part", furnished.colour * seen_by(view_camera(rng), furnished.colour))
        pair("outpaint", "outpaint", source)
        pair("outpaint", f"outpaint: {caption(room, rng)}", source)
    if "depth" in tasks:
        depth = repeat(encode_depth(furnished.depth), "h w -> 3 h w")
        pair("depth", caption(room, rng), store("depth", depth))
    if "semantic" in tasks:
        labels = rearrange(PALETTE[furnished.labels], "h w c -> c h w")
        pair("semantic", caption(room, rng), store("semantic", labels))
    if "light" in tasks:
        lit = light_scene(full, furnished.colour, [rng.choice(list(GAINS))])
        scene.pictures.update(lit.pictures)
        scene.records.extend(lit.records)
    return scene


def _object_edit(verb: str, piece: Piece, rng: random.Random, colour_chance: float) -> str:
    """The paper's wording, which names the piece's colour only some of the time."""
    what = piece.phrase if rng.random() < colour_chance else f"{piece.kind} on my {piece.side}"
    article = "a" if verb == "Add" and rng.random() < 0.3 else "the"
    return f"{verb} {article} {what}{rng.choice(['.', '.', ''])}"
