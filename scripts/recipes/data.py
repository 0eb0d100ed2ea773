"""What the starters learn from: rendered rooms, and light edits of real panoramas."""

import random
import re
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from omnipano.omni_core.any2omni.light import relight
from omnipano.omni_core.rooms.pairs import Pair, render_captioned
from omnipano.omni_core.rooms.wording import light_change
from omnipano.sphere_core.datasets.listing import Listing
from omnipano.sphere_core.files.whole_spheres import read_whole
from omnipano.sphere_core.filters.colour import to_linear, to_srgb
from omnipano.sphere_core.geometry import Equirect, resample

# Never trained on, whatever follows these names. The first is the bundled example.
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
SURFACES = re.compile(r".*? walls(?:(?:,| and) a \w+ floor\b(?! lamp))?")  # a caption's start
LIGHT_WORDINGS = 2  # for each relit photograph, which gives photographs most of the light task


def training_photos(folder: Path) -> list[Path]:
    """A folder's panoramas, less the held-out ones."""
    photos = [path for path in Listing.of(folder).pictures if not path.stem.startswith(HELD_OUT)]
    if not photos:
        raise ValueError(f"All the panoramas in {folder} are held out. Add others to train on.")
    return photos


def held_out_photos(folder: Path) -> list[Path]:
    """A folder's panoramas that are never trained on."""
    return [path for path in Listing.of(folder).pictures if path.stem.startswith(HELD_OUT)]


def read_photo(path: Path, width: int, device: torch.device) -> Tensor:
    """A panorama file as a picture (3, width / 2, width) on the device."""
    panorama = read_whole(path).to(device)
    resized = resample(panorama, Equirect.of(panorama), Equirect.at_width(width), "sharp")
    return resized[0].clamp(0, 1)


def training_seeds(shard: int, count: int) -> list[str]:
    """The names of the rooms in a shard of that many."""
    return [f"train_{index:04}" for index in range(shard * count, (shard + 1) * count)]


def unseen_seeds(count: int) -> list[str]:
    """The names of rooms that are only ever scored."""
    return [f"unseen_{index}" for index in range(count)]


def captioned_pairs(seeds: Sequence[str], width: int, device: torch.device) -> list[Pair]:
    """Each seed's room as a pair of the text task, whose caption ends with its walls or floor.

    The ASIG starter reads a bag of words, so it couldn't tell a piece's colour from the walls'.
    """
    rooms = zip(seeds, render_captioned(seeds, width, device), strict=True)
    return [Pair(seed, "text", SURFACES.match(text)[0], (), room) for seed, (text, room) in rooms]


def light_pairs(scene: str, photo: Tensor, tones: Sequence[str], rng: random.Random) -> list[Pair]:
    """A photograph (3, H, W) relit in each tone, in a few everyday wordings."""
    relit = {tone: relight(photo, tone) for tone in tones}
    return [
        Pair(scene, "light", light_change(tone, rng), (photo,), picture)
        for tone, picture in relit.items()
        for _ in range(LIGHT_WORDINGS)
    ]


def vary(panorama: Tensor, rng: random.Random) -> Tensor:
    """A panorama (3, H, W) turned, tilted, perhaps mirrored, and exposed anew."""
    height, width = panorama.shape[-2:]
    turned = Equirect(width, height, yaw=rng.uniform(0, 360), pitch=rng.uniform(-20, 20))
    picture = resample(panorama[None], Equirect.of(panorama), turned, "sharp")[0].clamp(0, 1)
    picture = picture.flip(-1) if rng.random() < 0.5 else picture
    return to_srgb(to_linear(picture) * 2 ** rng.uniform(-0.5, 0.7))
