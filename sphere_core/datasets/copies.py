"""The turned copies of a folder's panoramas that a dataset holds, and their names."""

import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from torch import Tensor

from ..geometry import Equirect, Filter, resample

_SIDE = re.compile(r"\b(left|right|front|back|behind|ahead)\b", re.IGNORECASE)


class Captioner(Protocol):
    """Describes a panorama (1, 3, H, W). Its `name`, or else its `repr`, tells it from others."""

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


def job_name(kind: str, path: Path, copy_index: int = 0) -> str:
    """Where in a dataset the copies of a picture go."""
    name = f"{path.resolve().parent.name}_{kind}/{path.name.replace('.', '_')}_{copy_index}"
    return name.replace("\\", "_")  # which a manifest would take for Windows' separator


def scene_name(path: Path) -> str:
    """A name that all pairs share which are made from one picture."""
    return f"{path.resolve().parent.name}/{path.stem}"
