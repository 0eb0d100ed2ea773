"""How much of a known edit Insert View brings back, where it lands, and what else changes.

Each result is seen through the view's camera, beside the whole return pasted in its known place.

- Energy: the result's change, projected on the true edit, over the same for the pasted return.
- Offset: the shift of the pasted return that best fits the result, around the edit.
- Elsewhere: the mean absolute change, of 255, more than 8 pixels from the edit.

A case is good with an energy of 0.95, an offset within 1 pixel and under 1 elsewhere.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

import measuring  # noqa: F401 (puts the tests' helpers on the path)
import numpy as np
import torch
from known_edits import EDITS, ROUTES, Return
from PIL import Image
from scipy import ndimage, signal

from omnipano.sphere_core.files.eight_bit import from_pillow, to_pillow
from omnipano.sphere_core.geometry import Equirect, Perspective, resample_masked
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.vae.codec import load_codec
from omnipano.sphere_core.views.edits.edit import Kind
from omnipano.sphere_core.views.edits.insertion import Insertion
from support import winograd

FEATHER = 8  # pixels
NEAR = 8  # pixels from the edit, beyond which a change counts as elsewhere
MAX_SHIFT = 14  # pixels, of the largest offset that is looked for


class Case(NamedTuple):
    name: str
    panorama: torch.Tensor
    camera: Perspective
    before: Image.Image
    edited: Image.Image
    returned: Return


class Score(NamedTuple):
    energy: float
    offset: float
    elsewhere: float
    is_warned: bool
    seconds: float

    def is_good(self) -> bool:
        return self.energy >= 0.95 and self.offset <= 1 and self.elsewhere < 1


def extract(panorama: torch.Tensor, camera: Perspective) -> torch.Tensor:
    return resample_masked(panorama, None, Equirect.of(panorama), camera)[0]


def through_vae(stored: Path, view: Image.Image, _rng: Random) -> Return:
    """The view after the SDXL VAE, which is slow enough to keep in a file."""
    if not stored.exists():
        winograd.install()
        codec = _codec()
        to_pillow(codec.decode(codec.encode(from_pillow(view)))[0].clamp(0, 1)).save(stored)
    return Return(Image.open(stored).convert("RGB"))


_codec = cache(load_codec)


def cases(photos: list[Path], rounds: range, store: Path) -> Iterator[Case]:
    """Each edit by each route, in each round. A view with no edit is in every other round."""
    routes: dict[str, Callable | None] = {route.__name__: route for route in ROUTES} | {"vae": None}
    for turn, edit, (way, route) in product(rounds, EDITS, routes.items()):
        if edit.__name__ == "nothing" and turn % 2:
            continue
        name = f"{edit.__name__} {way} {turn}"
        photo = Random(name).choice(sorted(photos))
        name += f" {photo.stem}"
        rng = Random(name)
        panorama = from_pillow(Image.open(photo).convert("RGB"))
        size = (384, 320) if route else (256, 256)
        aim = {"yaw": rng.uniform(-180, 180), "pitch": rng.uniform(-25, 10)}
        camera = Perspective(*size, 70 if route else 50, **aim)
        before = to_pillow(extract(panorama, camera)[0])
        edited = edit(before, rng)
        route = route or partial(through_vae, store / f"{name}.png")
        yield Case(name, panorama, camera, before, edited, route(edited, rng))


def insert(case: Case, kind: Kind) -> tuple[torch.Tensor, bool]:
    """The panorama with the return in it, and whether there was a warning."""
    report = Report()
    insertion = Insertion(case.camera, kind, FEATHER, report=report)
    result = insertion(from_pillow(case.returned.picture), case.panorama)
    return result.panorama, bool(report.doubts)


def pasted(case: Case, view: Image.Image) -> np.ndarray:
    """What the camera sees (3, h, w) once all of a view has been pasted."""
    picture = view.resize(case.before.size, Image.Resampling.LANCZOS)
    result = Insertion(case.camera, Kind.REPLACE, FEATHER)(from_pillow(picture), case.panorama)
    return extract(result.panorama, case.camera)[0].numpy()


def offset(seen: np.ndarray, wanted: np.ndarray, near: np.ndarray) -> float:
    """The length of the shift with the least squared error where it is `near`, in pixels."""
    padded = np.pad(wanted, [(0, 0), *[(MAX_SHIFT, MAX_SHIFT)] * 2], "edge").astype(float)
    slide = partial(signal.correlate, mode="valid", method="fft")
    errors = slide((padded**2).sum(0), near * 1.0) - 2 * slide(padded, seen * (near * 1.0))[0]
    inner = errors[1:-1, 1:-1]
    row, column = np.add(np.unravel_index(inner.argmin(), inner.shape), 1)
    lines = errors[row - 1 : row + 2, column], errors[row, column - 1 : column + 2]
    fractions = [(a - c) / (2 * (a - 2 * b + c) + 1e-12) for a, b, c in lines]
    return float(np.hypot(*np.add((row, column), fractions) - MAX_SHIFT))


def references(case: Case) -> tuple[np.ndarray, np.ndarray]:
    """The true edit and the whole return, as the camera sees them once they are pasted."""
    edit = pasted(case, case.edited) - pasted(case, case.before)
    return edit, pasted(case, case.returned.in_place(case.before))


def score(case: Case, kind: Kind) -> Score:
    start = time.process_time()
    try:
        result, is_warned = insert(case, kind)
    except ValueError:
        result, is_warned = case.panorama, True
    seconds = time.process_time() - start

    before, seen = (extract(each, case.camera)[0].numpy() for each in (case.panorama, result))
    is_edited = (np.array(case.edited) != np.array(case.before)).any(-1)
    near = ndimage.maximum_filter(is_edited, 2 * NEAR + 1)
    elsewhere = 255 * float(np.abs(seen - before)[:, ~near].mean()) if not near.all() else 0.0
    if not is_edited.any():
        return Score(1, 0, elsewhere, is_warned, seconds)
    edit, whole = references(case)
    energy = float(((seen - before) * edit).sum() / ((whole - before) * edit).sum())
    return Score(energy, offset(seen, whole, near), elsewhere, is_warned, seconds)


def summarise(scores: dict[str, Score]) -> None:
    """Print a row for each edit, each route and all, and then the views with no edit."""
    edits = {name: each for name, each in scores.items() if not name.startswith("nothing")}
    words = dict.fromkeys(name.split()[place] for place in (0, 1) for name in edits)
    print("| | Cases | Good | Energy | Place | Elsewhere | Misses warned | Good warned | CPU s |")
    for word in [*words, "all"]:
        own = [each for name, each in edits.items() if word in [*name.split()[:2], "all"]]
        counts = [
            len(own),
            sum(each.is_good() for each in own),
            sum(each.energy >= 0.95 for each in own),
            sum(each.offset <= 1 for each in own),
            sum(each.elsewhere < 1 for each in own),
            sum(each.is_warned and not each.is_good() for each in own),
            sum(each.is_warned and each.is_good() for each in own),
            f"{np.mean([each.seconds for each in own]):.2f}",
        ]
        print("|", " | ".join(map(str, [word, *counts])), "|")
    idle = [each for name, each in scores.items() if name not in edits]
    clean, warned = sum(each.is_good() for each in idle), sum(each.is_warned for each in idle)
    print(f"Of {len(idle)} views with no edit, {clean} changed by under 1, and {warned} warned.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+", help="full panoramas")
    parser.add_argument("--rounds", type=int, default=8, help="of 30 edits each")
    parser.add_argument("--first", type=int, default=0, help="round, whose number seeds its edits")
    parser.add_argument("--objects", action="store_true", help='the kind "object", and no tints')
    parser.add_argument("--store", type=Path, required=True, help="a folder for the VAE's returns")
    arguments = parser.parse_args()
    arguments.store.mkdir(parents=True, exist_ok=True)
    scores = {}
    rounds = range(arguments.first, arguments.first + arguments.rounds)
    for case in cases(arguments.photos, rounds, arguments.store):
        if arguments.objects and case.name.startswith("tint"):
            continue
        scores[case.name] = result = score(case, Kind.OBJECT if arguments.objects else Kind.OTHER)
        if not result.is_good():
            print(
                "Missed {}: energy {:.2f}, offset {:.1f}, elsewhere {:.2f}, warned {}".format(
                    case.name, *result
                ),
                flush=True,
            )
    summarise(scores)


if __name__ == "__main__":
    main()
