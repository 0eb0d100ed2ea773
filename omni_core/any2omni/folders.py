"""Folders of panoramas as people keep them, and the turned copies that datasets hold."""

import random
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from torch import Tensor

from ...sphere_core.files.picture import FORMATS
from ...sphere_core.files.text import read_text
from ...sphere_core.geometry import Equirect, Filter, resample

SUFFIXES = [suffix for suffix, kind in FORMATS.items() if 8 in kind.bits]  # HDR has no exposure
_SIDE = re.compile(r"\b(left|right|front|back|behind|ahead)\b", re.IGNORECASE)


class Captioner(Protocol):
    """Describes a panorama (1, 3, H, W). Its `repr` tells it from others."""

    def __call__(self, panorama: Tensor) -> str: ...


@dataclass(frozen=True)
class Copies:
    """Each panorama is stored at most `width` wide, and in `turns` ways. The first is as it is."""

    width: int = 1024
    turns: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        Equirect.at_width(self.width)

    def random(self, *names: object) -> random.Random:
        """The choices of one job, which don't depend on what else is built."""
        return random.Random(ascii((self.seed, *names)))

    def turns_for(self, text: str) -> range:
        """Words that name a side would be wrong for a turned copy, so they get none."""
        return range(1 if names_a_side(text) else self.turns)

    def fit(self, panorama: Tensor, share: float = 0, filter: Filter = "smooth") -> Tensor:
        """(1, 3, H, W) as it is stored, (3, h, w): turned by whole pixels, a `share` of the way."""
        height = min(self.width // 2, panorama.shape[-2])
        if panorama.shape[-2:] != (height, 2 * height):
            panorama = resample(
                panorama, Equirect.of(panorama), Equirect(2 * height, height), filter
            )
        return panorama[0].roll(round(2 * height * share), -1)


def names_a_side(text: str) -> bool:
    """Whether English words say where something is."""
    return bool(_SIDE.search(text))


def panoramas_in(folder: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """A folder's pictures, less the hidden companions that macOS leaves beside them."""
    files = sorted(folder.iterdir())
    return [path for path in files if path.suffix.lower() in suffixes and path.name[0] != "."]


def require_panoramas(folder: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """The same, from a folder that must have some."""
    if not folder.is_dir():
        raise FileNotFoundError(f"{folder} is not a folder. Name the folder of your panoramas.")
    if not (paths := panoramas_in(folder, suffixes)):
        raise ValueError(
            f"{folder} holds no panoramas ({', '.join(suffixes)}). Put them right inside it."
        )
    return paths


def captions_in(folder: Path) -> dict[str, str]:
    """The text beside each picture, on one line, by the name that the two share."""
    stems = {path.stem for path in panoramas_in(folder, FORMATS)}
    files = (path for path in panoramas_in(folder, [".txt"]) if path.stem in stems)
    return {path.stem: " ".join(read_text(path).split()) for path in files}


def job_name(kind: str, path: Path, turn: int = 0) -> str:
    """Where in a dataset the copies of a picture go."""
    return f"{path.resolve().parent.name}_{kind}/{path.name.replace('.', '_')}_{turn}"


def scene_name(path: Path) -> str:
    """The same for every kind of pair that is made from one picture."""
    return f"{path.resolve().parent.name}/{path.stem}"
