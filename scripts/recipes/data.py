"""The starter's training set: rooms, and light edits of real panoramas."""

import random
from functools import partial
from pathlib import Path

from torch import Tensor

from omnipano.omni_core.any2omni.light import light_scene
from omnipano.omni_core.any2omni.room_pairs import room_job
from omnipano.sphere_core.datasets.listing import Listing
from omnipano.sphere_core.datasets.placing import Job, Scene
from omnipano.sphere_core.files.reading import read_image
from omnipano.sphere_core.filters.colour import to_linear, to_srgb
from omnipano.sphere_core.geometry import Equirect, resample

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
        Job(f"photos/{path.stem}_{copy_index}", partial(_relit, path, copy_index), WIDTH, (path,))
        for path in Listing.of(photos).pictures
        for copy_index in range(TURNS_PER_PHOTO)
        if path.stem not in HELD_OUT
    ]
    return lit + [
        room_job(f"train_{index:04}", WIDTH, (*CHEAP_TASKS, DEAR_TASKS[index % len(DEAR_TASKS)]))
        for index in range(rooms)
    ]


def _relit(path: Path, copy_index: int) -> Scene:
    rng = random.Random(f"{path.stem}_{copy_index}")
    tones = ["warm", rng.choice(["cold", "dim", "bright"])]
    return light_scene(Path("photo.png"), vary(read_image(path)[0][0], WIDTH, rng), tones)


def vary(panorama: Tensor, width: int, rng: random.Random) -> Tensor:
    """A panorama (3, H, W) turned, tilted, perhaps mirrored and exposed anew, `width` wide."""
    turned = Equirect(width, width // 2, yaw=rng.uniform(0, 360), pitch=rng.uniform(-20, 20))
    picture = resample(panorama[None], Equirect.of(panorama), turned)[0]
    picture = picture.flip(-1) if rng.random() < 0.5 else picture
    return to_srgb(to_linear(picture) * 2 ** rng.uniform(-0.5, 0.7))
