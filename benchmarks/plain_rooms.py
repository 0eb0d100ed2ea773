"""The simple captioned rooms that the bundled ASIG starter learned from."""

import random
from pathlib import Path

from omnipano.omni_core.rooms.boxes.raycast import render
from omnipano.omni_core.rooms.boxes.scene import random_room
from omnipano.sphere_core.files.writing import write_image

WIDTH = 768


def rooms(folder: Path, count: int) -> dict[Path, str]:
    """Each room's file, and a caption of its walls and, for half, its floor."""
    captions = {}
    for index in range(count):
        room, path = random_room(random.Random(f"asig_{index}")), folder / f"{index:04}.png"
        if not path.exists():
            write_image(path, render(room, WIDTH).colour)
        captions[path] = f"{room.walls} walls" + index % 2 * f" and a {room.floor} floor"
    return captions
