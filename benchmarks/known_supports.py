"""Real cameras' supports with model-labelled outlines, and those pasted on clean floors."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter
from torch import Tensor

from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.filters.spatial import dilate, push_pull, scale
from omnipano.sphere_core.geometry import Equirect, Stereographic, resample
from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.runtime.memory import to_bytes

LABELS = Path(__file__).parent / "data" / "supports.json"
PER_UNIT = 16  # pixels of the drawn outlines, to each of their units
FRINGE = 3  # of those pixels, in which an outline may hold some of its floor
PRIOR_WEIGHT = 0.005  # of a pixel's own colour, for parts that are too thin to have a core
DOWN = Aimed(pitch=-90)
FLOORS_EACH = 2
WIDEST_FLOOR = 2048  # pixels, so that a floor is no sharper than the supports

Polygon = Sequence[Sequence[float]]


class Support(NamedTuple):
    """One file's labels. `LABELS` explains them, and their coordinates."""

    name: str
    rig: str
    solid: list[Polygon]
    ghost: list[Polygon]
    shadow: list[Polygon]

    @property
    def whole(self) -> list[Polygon]:
        """The support itself, with no shadow."""
        return [*self.solid, *self.ghost]

    @property
    def reach(self) -> float:
        """The degrees from the nadir to its farthest part."""
        return angle_at(max(math.hypot(*point) for polygon in self.whole for point in polygon))


class Case(NamedTuple):
    """A `support` on a floor. `truth` and `pasted` are bytes, and `cover` is its share of each."""

    name: str
    support: Support
    truth: Tensor
    pasted: Tensor
    cover: Tensor


def supports() -> list[Support]:
    """All that are labelled, in the order of their names."""
    files = json.loads(LABELS.read_text())["files"]
    return [Support(name, **files[name]) for name in sorted(files)]


def angle_at(radius: float) -> float:
    """The degrees from the nadir at a radius of the labels' coordinates."""
    return math.degrees(2 * math.atan(math.radians(radius) / 2))


def mask_of(
    polygons: Sequence[Polygon], sphere: Equirect, nadir: Aimed = DOWN, inset: int = 0
) -> Tensor:
    """The share (1, 1, H, W) of each pixel that lies in any polygon, less `inset` drawn pixels."""
    extent = math.ceil(max((np.abs(polygon).max() for polygon in polygons), default=0)) + 1
    side = 2 * extent * PER_UNIT
    drawing = Image.new("L", (side, side))
    for polygon in polygons:
        corners = (np.array(polygon) + extent) * PER_UNIT
        ImageDraw.Draw(drawing).polygon(corners.flatten().tolist(), 1)
    if inset:
        drawing = drawing.filter(ImageFilter.MinFilter(2 * inset + 1))
    chart = nadir.mount(Stereographic(side, side, 2 * angle_at(extent)))
    return resample(torch.from_numpy(np.array(drawing)).float()[None, None], chart, sphere)


def held_out_panoramas(folder: Path) -> list[Path]:
    """Every third in the order of their names. The finder is trained on the others."""
    return sorted(folder.glob("*.jpg"))[::3]


def cases(tripods: Path, panoramas: Path, chosen: Sequence[Support], seed: int) -> Iterator[Case]:
    """Each chosen support on `FLOORS_EACH` floors, which depend only on the `seed`."""
    floors = [path for path in held_out_panoramas(panoramas) if "puresky" not in path.stem]
    random = Random(seed)
    random.shuffle(floors)
    next_floors = cycle(floors)
    for support in supports():
        draws = [(next(next_floors), random.random()) for _ in range(FLOORS_EACH)]
        if support in chosen:
            photo = read_picture(tripods / f"{support.name}.jpg").pixels
            core = (mask_of(support.solid, Equirect.of(photo), inset=FRINGE) > 0.5).float()
            yield from (paste(support, photo, core, floor, turn) for floor, turn in draws)


def paste(support: Support, photo: Tensor, core: Tensor, floor: Path, turn: float) -> Case:
    """Lay the support of a `photo` on a floor, turned about the nadir by a share of a circle.

    Solid parts hide the floor, and take their colour from their `core`, so that no fringe of their
    own floor comes along. A ghost tints the floor as it tinted its own. No shadow is cast.
    """
    truth = read_picture(floor).pixels
    width = min(truth.shape[-1], WIDEST_FLOOR)
    sphere = Equirect(width, width // 2)
    truth = scale(truth, torch.Size((sphere.height, width)))
    weighted, core, photo = (scale(each, truth.shape[-2:]) for each in (photo * core, core, photo))
    colour = (weighted + PRIOR_WEIGHT * photo) / (core + PRIOR_WEIGHT)
    solid, cover = mask_of(support.solid, sphere), mask_of(support.whole, sphere)
    is_floor = 1 - dilate((mask_of(support.whole + support.shadow, sphere) > 0).float(), 1)
    own_floor = push_pull(photo * is_floor, is_floor, sphere.width // 4)
    tint = photo / own_floor.clamp(min=0.02)
    hidden = colour * solid
    passed = 1 - cover + (cover - solid).clamp(min=0) * tint
    shift = round(turn * sphere.width)
    pasted = hidden.roll(shift, -1) + truth * passed.roll(shift, -1)
    name = f"{support.name} on {floor.stem}"
    return Case(name, support, to_bytes(truth), to_bytes(pasted), cover.roll(shift, -1))
