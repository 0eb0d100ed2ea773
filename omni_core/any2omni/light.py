"""Exact light edits: tinting every lamp in a scene scales its linear colours."""

import random
from collections.abc import Sequence
from pathlib import Path

from torch import Tensor

from ...sphere_core.geometry import Equirect, resample
from ...sphere_core.image.colour import to_linear, to_srgb
from .building import Scene
from .dataset import Record

GAINS = {
    "warm": (1.35, 0.92, 0.45),
    "cold": (0.55, 0.9, 1.45),
    "dim": (0.35, 0.35, 0.38),
    "bright": (2.1, 2.1, 2.0),
}
WORDINGS = ("Turn the image into {}light tone.", "Make the light {}.")


def relight(image: Tensor, tone: str) -> Tensor:
    """An sRGB picture (..., 3, H, W) under light of another `tone`."""
    return to_srgb(to_linear(image) * image.new_tensor(GAINS[tone])[:, None, None])


def light_scene(source: Path, panorama: Tensor, tones: Sequence[str]) -> Scene:
    """Pairs that relight a panorama (3, H, W), stored as `source`, in each wording."""
    scene = Scene({source: panorama}, [])
    for tone in tones:
        target = source.with_stem(f"{source.stem}_{tone}")
        scene.pictures[target] = relight(panorama, tone)
        for wording in WORDINGS:
            scene.records.append(Record("light", wording.format(tone), (source,), target))
    return scene


def vary(panorama: Tensor, width: int, rng: random.Random) -> Tensor:
    """A panorama (3, H, W) turned, tilted, perhaps mirrored and exposed anew, `width` wide."""
    turned = Equirect(width, width // 2, yaw=rng.uniform(0, 360), pitch=rng.uniform(-20, 20))
    picture = resample(panorama[None], Equirect.of(panorama), turned)[0]
    picture = picture.flip(-1) if rng.random() < 0.5 else picture
    return to_srgb(to_linear(picture) * 2 ** rng.uniform(-0.5, 0.7))
