"""Find the objects of a panorama that can be removed cleanly, and word that (§3.2.1)."""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from ...sphere_core.geometry import Chart, Equirect, Viewports, resample
from ...sphere_core.geometry.viewports import AIMS

LAYOUT = Viewports(512, 110.0)
BACKGROUND = {
    *("floor", "wall", "ceiling", "window", "door", "stairs", "sky", "ground", "road", "grass"),
    *("building", "house", "cityscape", "room", "bedroom", "bathroom", "kitchen", "hall"),
}
EDGE = 4  # pixels
AREA = (0.002, 0.2)  # the share of a view that an object's box may take
NEAR = 0.1  # the widest gap, as a share of the view, between things that are beside each other
FILTERS = (
    "objects detected",
    "of them, not background",
    "and clear of the view's edge",
    "and on that view's own side",
    "and of a usable size",
    "and told apart by words",
    "and segmented whole",
)
# The paper's words for each side, and others.
SIDES = {
    "up": ("on my top", "above me"),
    "front": ("on my front", "in front of me"),
    "right": ("on my right", "to my right"),
    "back": ("on my back", "behind me"),
    "left": ("on my left", "to my left"),
    "down": ("on my bottom", "below me"),
}
VERBS = {
    "remove": ("Remove", "Take away", "Get rid of", "Erase"),
    "add": ("Add", "Put", "Place", "Insert"),
}


class Box(NamedTuple):
    """A detection, in a view's pixels."""

    label: str
    left: float
    top: float
    right: float
    bottom: float

    def gap_to(self, other: "Box") -> float:
        across = max(0, self.left - other.right, other.left - self.right)
        return math.hypot(across, max(0, self.top - other.bottom, other.top - self.bottom))


Detector = Callable[[Tensor], list[Box]]  # of a view (1, 3, h, w)
Segmenter = Callable[[Tensor, Sequence[Box]], Tensor]  # -> a mask (N, 1, h, w) for each box


@dataclass(frozen=True)
class Thing:
    """What tells an object from the others: its class and side, and a neighbour or a rank."""

    label: str
    side: str
    beside: str = ""
    rank: str = ""


class Found(NamedTuple):
    """An object, in the `view` (1, 3, h, w) of a `camera`, where `mask` (1, 1, h, w) is 1."""

    thing: Thing
    camera: Chart
    view: Tensor
    mask: Tensor


def find_objects(
    panorama: Tensor, detect: Detector, segment: Segmenter, counts: Counter[str]
) -> list[Found]:
    """Search six views of a panorama (1, 3, H, W), and count the survivors of each filter."""
    found, size = [], LAYOUT.size
    # Views overlap, so an object belongs to the one whose quarter of the horizon holds its centre.
    reach = size / math.tan(math.radians(LAYOUT.fov / 2))
    tests: list[Callable[[Box], bool]] = [
        lambda box: True,
        lambda box: box.label not in BACKGROUND,
        lambda box: min(box[1:]) >= EDGE and max(box[1:]) <= size - EDGE,
        lambda b: max(abs(b.left + b.right - size), abs(b.top + b.bottom - size)) <= reach,
        lambda b: AREA[0] <= (b.right - b.left) * (b.bottom - b.top) / size**2 <= AREA[1],
    ]
    for side, (camera, _, _) in zip(AIMS, LAYOUT.tiles, strict=True):
        view = resample(panorama, Equirect.of(panorama), camera, "sharp").clamp(0, 1)
        boxes = everything = detect(view)
        for name, test in zip(FILTERS, tests, strict=False):
            boxes = list(filter(test, boxes))
            counts[name] += len(boxes)
        named = {box: thing for box in boxes if (thing := name_of(box, everything, side))}
        masks = segment(view, list(named)) if named else ()
        whole = [
            Found(thing, camera, view, mask[None])
            for thing, mask in zip(named.values(), masks, strict=True)
            if 0 < mask.sum() == mask[..., EDGE:-EDGE, EDGE:-EDGE].sum()
        ]
        counts.update(dict(zip(FILTERS[-2:], (len(named), len(whole)), strict=True)))
        found += whole
    return found


def name_of(box: Box, boxes: Sequence[Box], side: str) -> Thing | None:
    """None if the words would fit another of the view's `boxes` as well."""
    twins = [other for other in boxes if other.label == box.label and other is not box]
    others = [other for other in boxes if other.label != box.label]
    near = NEAR * LAYOUT.size
    references = (
        reference.label
        for reference in sorted(others, key=box.gap_to)
        if box.gap_to(reference) <= near
        and not any(
            t.gap_to(o) <= near for t in twins for o in others if o.label == reference.label
        )
    )
    if (beside := next(references, "")) or not twins:
        return Thing(box.label, side, beside)
    offsets = [twin.left + twin.right - box.left - box.right for twin in twins]
    if min(offsets) > near or max(offsets) < -near:
        return Thing(box.label, side, rank="leftmost" if offsets[0] > 0 else "rightmost")
    return None


def instruction(task: str, things: Sequence[Thing], rng: random.Random | None = None) -> str:
    """To "remove" or "add" things: in the paper's words or, with `rng`, in others."""

    def pick(options: Sequence[str]) -> str:
        return rng.choice(options) if rng else options[0]

    def phrase(thing: Thing) -> str:
        name = f"{thing.rank} {thing.label}".strip()
        beside = (
            f" {pick(['beside', 'next to', 'near'])} the {thing.beside}" if thing.beside else ""
        )
        return f"the {name} {pick(SIDES[thing.side])}{beside}"

    *first, last = map(phrase, things)
    verb = rng.choice(VERBS[task][1:]) if rng else VERBS[task][0]
    return f"{verb} {', '.join(first)}{' and ' if first else ''}{last}."
