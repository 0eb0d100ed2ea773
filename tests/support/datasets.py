"""Small sources for datasets."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image


def noise(path, seed=0, size=(64, 128)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(1, 256, (*size, 3), np.uint8)).save(path)
    return path


@dataclass
class Counting:
    """A captioner that fails on its call number `fails`."""

    fails: int = field(default=0, repr=False)
    calls: int = field(default=0, repr=False)

    def __call__(self, _panorama):
        self.calls += 1
        if self.calls == self.fails:
            raise KeyboardInterrupt
        return "A 360 view of noise"
