"""Exact pairs for all nine tasks, from one ray-cast room."""

import random
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import torch
from einops import rearrange, repeat
from torch import Tensor

from ...sphere_core.geometry import Equirect, Perspective, resample
from .dataset import TASKS, Record, Scene
from .light import GAINS, light_scene
from .raycast import render
from .rooms import COLOURS, Piece, caption, random_room

WHITE_DEPTH = 5.0  # metres; near is dark
PALETTE = torch.tensor(list(COLOURS.values()))  # label k of a semantic map has colour k


def room_scene(name: str, width: int, tasks: Collection[str] = TASKS) -> Scene:
    """The records of `tasks` for the room that `name` seeds, with pictures in that folder."""
    rng = random.Random(name)
    room = random_room(rng)
    furnished = render(room, width)
    full = Path(name, "room.png")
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
        pair("decorate", "Well decorate this room.", store("empty", empty))
    if "inpaint" in tasks:
        hole = _window(width, rng.uniform(30, 70), rng.uniform(0, 360), rng.uniform(-30, 20))
        source = store("hole", furnished.colour * (1 - hole))
        pair("inpaint", f"Inpaint: {caption(room, rng)}", source)
    if "outpaint" in tasks:
        seen = _window(width, rng.uniform(70, 110), rng.choice([0, rng.uniform(0, 360)]), 0)
        source = store("part", furnished.colour * seen)
        pair("outpaint", "outpaint", source)
        pair("outpaint", f"outpaint: {caption(room, rng)}", source)
    if "depth" in tasks:
        depth = repeat(furnished.depth / WHITE_DEPTH, "h w -> 3 h w")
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


def _window(width: int, fov: float, yaw: float, pitch: float) -> Tensor:
    """A mask (1, H, W) that is 1 where a square camera sees the panorama."""
    camera = Perspective(1, 1, fov, yaw=yaw, pitch=pitch)
    return resample(torch.ones(1, 1, 1, 1), camera, Equirect(width, width // 2), "nearest")[0]
