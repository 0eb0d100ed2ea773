"""The starter's training set: rooms, and light edits of real panoramas."""

import random
from functools import partial
from pathlib import Path

from ...sphere_core.files.images import read_image
from ..any2omni.building import Job, Scene
from ..any2omni.light import light_scene, vary
from ..any2omni.listing import Listing
from ..any2omni.room_pairs import room_job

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


def starter_jobs(photos: Path, rooms: int) -> list[Job]:
    """Every scene, in a fixed order."""
    lit = [
        Job(f"photos/{path.stem}_{turn}", partial(_relit, path, turn), WIDTH, (path,))
        for path in Listing.of(photos).pictures
        for turn in range(TURNS_PER_PHOTO)
        if path.stem not in HELD_OUT
    ]
    return lit + [
        room_job(f"train_{index:04}", WIDTH, (*CHEAP_TASKS, DEAR_TASKS[index % len(DEAR_TASKS)]))
        for index in range(rooms)
    ]


def _relit(path: Path, turn: int) -> Scene:
    rng = random.Random(f"{path.stem}_{turn}")
    tones = ["warm", rng.choice(["cold", "dim", "bright"])]
    return light_scene(Path("photo.png"), vary(read_image(path)[0][0], WIDTH, rng), tones)
