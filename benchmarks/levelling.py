"""Score Level on real panoramas.

`tilts` turns each scene by known angles. `sizes` compares a picture at full size with copies that
are 1024 wide. `fit` refits the search's weights. Tuning scenes are every other one of the
panoramas, in name order from the first, and the files of Ricoh Thetas but for `OTHER_THETAS`.
The others have shaped the rules too, though less.
"""

import argparse
import math
import random
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import ExifTags, Image
from scipy.optimize import minimize
from scipy.special import logsumexp

from omnipano.sphere_core.files.eight_bit import to_pillow
from omnipano.sphere_core.files.reading import Reading
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect, resample
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.level import Level
from omnipano.sphere_core.steps.vertical import search
from omnipano.sphere_core.steps.vertical.finding import find_vertical, scene_of
from omnipano.sphere_core.steps.vertical.posterior import angle_between

UP = np.array([0.0, 1.0, 0.0])
OTHER_THETAS = ("handheld_plaza",)  # It shares no origin with a tuning file.


class Outcome(NamedTuple):
    """What Level made of one picture. `up` is the direction that it set upright."""

    up: np.ndarray
    uncertainty: float
    report: Report
    seconds: float

    @property
    def is_answer(self) -> bool:
        return not any(line.startswith("Not levelled") for line in self.report.lines)

    @property
    def suspects_upside_down(self) -> bool:
        return any("upside down" in doubt for doubt in self.report.doubts)


def level(frame: Frame) -> Outcome:
    report, start = Report(), time.process_time()
    fitted = Level().fit([frame], report)
    seconds = time.process_time() - start
    up = Equirect(1, 1, pitch=fitted.pitch, roll=fitted.roll).axes()[:, 1].numpy()
    return Outcome(up, fitted.uncertainty, report, seconds)


def read(path: Path) -> Frame:
    """The first eye, as its pose tags leave it."""
    return Reading().placed(path, Report()).eye(0)


def is_tuning_camera(path: Path) -> bool:
    with Image.open(path) as image:
        model = image.getexif().get(ExifTags.Base.Model, "")
    return "THETA" in model.upper() and path.stem not in OTHER_THETAS


def narrowed(frame: Frame, width: int) -> Frame:
    """A copy such as another program would make."""
    if frame.size[0] <= width:
        return frame
    small = to_pillow(frame.pixels[0]).resize((width, width // 2), Image.Resampling.LANCZOS)
    pixels = torch.from_numpy(np.array(small)).permute(2, 0, 1)[None]
    return replace(frame, pixels=pixels, projection=Equirect.of(pixels))


def tilted(path: Path, args: argparse.Namespace) -> Iterator[tuple[Frame, np.ndarray]]:
    """Copies of a scene in bytes, and their cameras' axes. Tilts cover 0 to `--most` evenly."""
    most, count, width = args.most, args.count, args.width
    pixels, draw = narrowed(read(path), 2 * width).in_floats().pixels, random.Random(path.name)
    for index in range(count):
        bearing, amount = draw.uniform(0, math.tau), most * (index + draw.random()) / count
        aim = {"pitch": amount * math.cos(bearing), "roll": args.roll + amount * math.sin(bearing)}
        camera = Equirect(width, width // 2, yaw=draw.uniform(0, 360), **aim)
        turned = resample(pixels, Equirect.of(pixels), camera, "sharp").clamp(0, 1)
        yield Frame((255 * turned).round().byte()), camera.axes().numpy()


def cell(outcome: Outcome, error: float) -> str:
    return f"{error:5.1f}±{outcome.uncertainty:<4.1f}" if outcome.is_answer else "  refused "


def summarise(title: str, results: list[tuple[Outcome, float]]) -> None:
    answers = [(outcome, error) for outcome, error in results if outcome.is_answer]
    errors = np.array([error for _, error in answers])
    stated = np.array([outcome.uncertainty for outcome, _ in answers])
    warned = np.array([bool(outcome.report.doubts) for outcome, _ in answers])
    print(
        f"{title}: {len(answers)} of {len(results)} answered ({len(answers) / len(results):.1%}), "
        f"{warned.sum()} with a warning. Median error {np.median(errors):.2f}°. "
        f"Over 2°: {(errors > 2).sum()} ({(errors > 2).mean():.1%}), "
        f"{(errors[~warned] > 2).sum()} with no warning. Within the uncertainty: "
        f"{(errors < stated).mean():.0%}; within twice it: {(errors < 2 * stated).mean():.0%}. "
        f"{np.median([outcome.seconds for outcome, _ in results]):.3f} CPU seconds each."
    )


def summarise_as_they_are(outcomes: dict[str, Outcome]) -> None:
    moves = {name: angle_between(outcome.up, UP) for name, outcome in outcomes.items()}
    moved = [f"{name} {move:.1f}°" for name, move in moves.items() if move]
    print(f"  Turned as they are: {len(moved)} of {len(moves)}.", ", ".join(moved))
    suspects = [name for name, outcome in outcomes.items() if outcome.suspects_upside_down]
    print(f"  Suspected of being upside down: {len(suspects)}.", ", ".join(suspects))


def score_tilts(groups: dict[str, list[Path]], args: argparse.Namespace) -> None:
    """Each scene as it is, and under known tilts. A scene's own tilt counts as an error."""
    everything = []
    for title, paths in groups.items():
        results, unturned = [], {}
        for path in paths:
            if not args.roll:
                unturned[path.stem] = level(read(path))
            copies = tilted(path, args)
            found = [(level(frame), axes @ UP) for frame, axes in copies]
            own = [(outcome, angle_between(outcome.up, truth)) for outcome, truth in found]
            results += own
            if args.verbose:
                print(f"{path.stem:28}", *(cell(*each) for each in own))
        summarise(title, results)
        if unturned:
            summarise_as_they_are(unturned)
        everything += results
    summarise("All", everything)


def score_sizes(groups: dict[str, list[Path]], args: argparse.Namespace) -> None:
    """How far the turns at two sizes differ, and how far tilted copies differ from full size."""
    for title, paths in groups.items():
        gaps, estimates, results, posed, suspects = [], [], [], [], 0
        for path in paths:
            frame = read(path)
            copy = narrowed(frame, 1024)
            full, small = level(frame), level(copy)
            gaps.append(angle_between(full.up, small.up))
            suspects += full.suspects_upside_down
            if frame.metadata.is_level:
                posed.append(angle_between(full.up, UP))
            if args.verbose:
                print(f"{path.parent.name}/{path.stem}: {gaps[-1]:.2f}°", *full.report.lines)
            own_up, small_up = (find_vertical(f.pixels).estimate.direction for f in (frame, copy))
            if full.is_answer:
                estimates.append(angle_between(own_up, small_up))
            for copy, axes in tilted(path, args):
                outcome = level(copy)
                results.append((outcome, angle_between(outcome.up, axes @ own_up)))
        print(
            f"{title}: {sum(gap <= 0.3 for gap in gaps)} of {len(gaps)} agree within 0.3°. Median "
            f"{np.median(gaps):.2f}°, most {max(gaps):.2f}°. The verticals behind its "
            f"answers: median {np.median(estimates):.2f}°, most {max(estimates):.2f}°. "
            f"Poses overridden: {np.count_nonzero(posed)} of {len(posed)}, "
            f"by {max(posed, default=0):.1f}° at most. Suspected of being upside down: {suspects}."
        )
        if results:
            summarise("  Tilted, against its own vertical at full size", results)


def fit_weights(groups: dict[str, list[Path]], args: argparse.Namespace) -> None:
    """The conditional logit's weights, by penalised maximum likelihood on every scene given."""
    candidates, features, misses = search.hemisphere(), [], []
    ups = np.concatenate([candidates, -candidates])
    for path in chain(*groups.values()):
        for frame, axes in tilted(path, args):
            scene = scene_of(frame.pixels)
            both_ways = search.features(candidates, scene.lines, scene.grain, scene.appearance)
            features.append(np.concatenate(both_ways))
            misses.append(np.degrees(np.arccos((ups @ axes[:, 1]).clip(-1, 1))))
    table, closeness = np.array(features, float), -0.5 * (np.array(misses) / 3) ** 2
    table -= table.mean(1, keepdims=True)
    scales = table.std(1).mean(0)

    def loss(weights: np.ndarray) -> float:
        scores = table @ (weights / scales)
        surprise = logsumexp(scores, 1) - logsumexp(scores + closeness, 1)
        return surprise.mean() + 0.003 * weights @ weights

    print("WEIGHTS =", (minimize(loss, np.zeros(len(scales))).x / scales).round(1).tolist())


JOBS = {"tilts": score_tilts, "sizes": score_sizes, "fit": fit_weights}


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("--panoramas", type=Path, help="a folder of level panoramas")
    parser.add_argument("--cameras", type=Path, help="a folder tree of cameras' files")
    parser.add_argument("--only", choices=("Tuning", "Other"))
    parser.add_argument("--most", type=float, default=45, help="degrees of tilt")
    parser.add_argument("--roll", type=float, default=0, help="degrees added to each tilt")
    parser.add_argument("--count", type=int, default=4, help="tilts of each scene")
    parser.add_argument("--width", type=int, default=1024, help="of the tilted copies")
    parser.add_argument("--verbose", action="store_true", help="list each scene")
    args = parser.parse_args()
    panoramas = sorted(args.panoramas.glob("*.jpg")) if args.panoramas else []
    groups = {"Tuning": panoramas[::2], "Other": panoramas[1::2]}
    for path in sorted(args.cameras.rglob("*.jpg")) if args.cameras else []:
        groups["Tuning" if is_tuning_camera(path) else "Other"].append(path)
    JOBS[args.job]({key: groups[key] for key in groups if args.only in (None, key)}, args)


if __name__ == "__main__":
    main()
