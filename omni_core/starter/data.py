"""The starter's training set: rooms, and light edits of real panoramas."""

import random
from collections.abc import Iterator
from pathlib import Path

from ...sphere_core.files.images import read_image
from ..any2omni.dataset import Scene, panoramas_in
from ..any2omni.light import light_scene, vary
from ..any2omni.room_pairs import room_scene

WIDTH = 512
# Never trained on. The first is the bundled example.
HELD_OUT = (
    "hotel_room",
    "autoshop_01",
    "canary_wharf",
    "chinese_garden",
    "kiara_1_dawn",
    "lebombo",
    "royal_esplanade",
    "spruit_sunrise",
    "thatch_chapel",
    "venice_sunset",
)
# These tasks reuse most of a room's views, so they cost little to encode. Each room has them all.
CHEAP_TASKS = ("text", "remove", "add", "decorate")
# These change every view, so the rooms take turns.
DEAR_TASKS = ("outpaint", "depth", "inpaint", "outpaint", "semantic", "light")
TURNS_PER_PHOTO = 4


def starter_scenes(photos: Path, rooms: int) -> Iterator[Scene]:
    """Every scene, in a fixed order."""
    rng = random.Random(0)
    for path in panoramas_in(photos):
        if path.stem not in HELD_OUT:
            panorama = read_image(path)[0][0]
            for turn in range(TURNS_PER_PHOTO):
                name = Path("photos", f"{path.stem}_{turn}.png")
                tones = ["warm", rng.choice(["cold", "dim", "bright"])]
                yield light_scene(name, vary(panorama, WIDTH, rng), tones)
    for index in range(rooms):
        tasks = (*CHEAP_TASKS, DEAR_TASKS[index % len(DEAR_TASKS)])
        yield room_scene(f"train_{index:04}", WIDTH, tasks)
