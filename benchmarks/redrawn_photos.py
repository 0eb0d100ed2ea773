"""How exactly Insert View finds a photo that a model scaled, bent, softened and toned."""

import argparse
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from omnipano.sphere_core.geometry import Perspective
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.views.edits.redrawn_photo import find_photo

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.redrawing import FULL_WIDTH, Redrawing, as_tensor, degraded

ABSENT_EVERY = 4  # cases, in one of which the photo is also looked for on the far side
LENSES = (25, 40, 60, 75, 90, 100, 115)
WARPS = {
    "canvas 1/1.41, bent": lambda rng: {"scale": 1 / 1.41, "radial": rng.uniform(-0.12, 0.12)},
    "lens 1/1.41, bent": lambda rng: {"zoom": 1 / 1.41, "radial": rng.uniform(-0.12, 0.12)},
    "canvas 0.6 to 1.4": lambda rng: {"scale": any_scale(rng), "radial": rng.uniform(-0.15, 0.15)},
    "lens 0.6 to 1.4, turned": lambda rng: {
        "zoom": any_scale(rng),
        "radial": rng.uniform(-0.15, 0.15),
        "turn": tuple(rng.uniform(-1, 1, 3) * (25, 12, 3)),
    },
    "stretched, bulging, wavy": lambda rng: {
        "scale": any_scale(rng),
        "stretch": rng.uniform(0.96, 1.04),
        "bulge": rng.uniform(-0.06, 0.06),
        "wobble": 0.004,
    },
}


def any_scale(rng):
    """From 0.6 to 1.4, and at an end of that range in a third of the cases."""
    return float(np.clip(rng.uniform(0.4, 1.6), 0.6, 1.4))


def simulate(path, index):
    """The name of a warp, the warp, its photo, and the model's panorama 2048 wide."""
    rng = np.random.default_rng(index)
    scene = np.asarray(Image.open(path).convert("RGB"))
    scene = np.roll(scene, rng.integers(scene.shape[1]), 1)
    name = [*WARPS][index % len(WARPS)]
    camera = {
        "fov": LENSES[index % len(LENSES)],
        "pitch": rng.choice([0, rng.uniform(-20, 10)]),
        "aspect": rng.choice([9 / 16, 2 / 3, 3 / 4, 4 / 3]),
    }
    truth = Redrawing(**camera, **WARPS[name](rng))
    return name, truth, truth.photo(scene), degraded(truth.panorama(scene), rng)


def summary(name, results):
    """A line on the cases' errors, each over the whole photo, and on what the node said."""
    placed = [(errors, warned) for errors, warned in results if errors is not None]
    medians = [np.median(errors) for errors, _ in placed] or [np.nan]
    worsts = [errors.max() for errors, _ in placed] or [np.nan]
    silent = max((errors.max() for errors, warned in placed if not warned), default=np.nan)
    return (
        f"{name}: {sum(worst < 2 for worst in worsts)} of {len(results)} within 2 px everywhere; "
        f"median {np.median(medians):.2f}, median worst {np.median(worsts):.2f}, "
        f"worst {max(worsts):.2f}, worst with no warning {silent:.2f}; "
        f"{sum(warned for _, warned in placed)} warned, {len(results) - len(placed)} refused"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panoramas", type=Path, nargs="+")
    parser.add_argument("--cases", type=int, default=70)
    arguments = parser.parse_args()
    results, seconds, absent = defaultdict(list), [], []
    for index in range(arguments.cases):
        path = arguments.panoramas[index % len(arguments.panoramas)]
        name, truth, photo, drawn = simulate(path, index)
        large = Image.fromarray(drawn).resize((FULL_WIDTH, FULL_WIDTH // 2), Image.LANCZOS)
        photo, panorama = as_tensor(photo), as_tensor(np.asarray(large))
        camera, report = Perspective(4, 3, truth.fov, pitch=float(truth.pitch)), Report()
        start = time.process_time()
        found = find_photo(photo, panorama, camera, report)
        seconds.append(time.process_time() - start)

        errors = None if found is None else truth.errors(found)
        for group in (name, f"{truth.fov}° lens", "all"):
            results[group].append((errors, bool(report.doubts)))
        worst = "refused" if errors is None else f"{errors.max():.2f} px"
        print(f"{path.stem}, {truth.fov}°, {name}: {worst}", *report.doubts, flush=True)
        if index % ABSENT_EVERY == 0:
            behind, report = Perspective(4, 3, truth.fov, yaw=180), Report()
            absent.append((find_photo(photo, panorama, behind, report), bool(report.doubts)))

    for group in (*WARPS, *(f"{fov}° lens" for fov in LENSES), "all"):
        print(summary(group, results[group]))
    pasted = [warned for found, warned in absent if found is not None]
    print(
        f"Of {len(absent)} absent photos, {len(pasted)} were pasted, {sum(pasted)} with a warning."
    )
    print(f"CPU seconds to find one: median {np.median(seconds):.1f}, most {max(seconds):.1f}.")


if __name__ == "__main__":
    main()
