"""Small folders of panoramas."""

import numpy as np
from PIL import Image


def scene(path, seed, brightness=1.0):
    """Store a smooth random picture of 128x64, which another `seed` makes another scene."""
    cells = np.random.default_rng(seed).integers(20, 200, (8, 16, 3)) * brightness
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(cells.astype(np.uint8)).resize((128, 64), Image.Resampling.BICUBIC).save(path)
    return path


def tour(folder, *names, seed=0):
    """A scene under each name."""
    for index, name in enumerate(names):
        scene(folder / name, seed + index)
    return folder


def contents(folder):
    """The bytes of each file but the hidden ones and the contact sheet, by its way there."""
    files = (path for path in sorted(folder.rglob("[!._]*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
