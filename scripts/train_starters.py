"""Train the starters, the field and the ablations within a budget of minutes, and score them.

Run it again to go on after a pause or a crash. The results are in WORK/results.
"""

import argparse
import math
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from omnipano.sphere_core.files.text import read_text, write_text
from omnipano.sphere_core.files.whole_spheres import read_whole
from omnipano.sphere_core.runtime.devices import best_device
from omnipano.sphere_core.runtime.hub import library
from omnipano.sphere_core.vae.codec import SDXL_VAE
from recipes import timing
from recipes.ablations import train_ablations
from recipes.asig import train_asig
from recipes.data import held_out_photos, training_photos
from recipes.field import perceptual_weights, train_tuned_field
from recipes.halves import require_halves
from recipes.omni import train_omni
from recipes.plan import SIZES, Plan, choose_size, measure_speed
from recipes.scoring import write_report

SIZE_FILE = "size.txt"


class Stage(NamedTuple):
    """A part of the recipe, with the halves of the VAE and the optional libraries that it needs."""

    run: Callable[[Plan], None]
    halves: tuple[str, ...]
    libraries: tuple[str, ...]


STAGES = {
    "omni": Stage(train_omni, ("encoder",), ("matplotlib",)),
    "asig": Stage(train_asig, ("encoder",), ("matplotlib", "diffusers")),
    "field": Stage(train_tuned_field, ("encoder", "decoder"), ("matplotlib", "diffusers")),
    "ablations": Stage(train_ablations, ("encoder",), ("matplotlib", "diffusers")),
    "scores": Stage(write_report, ("encoder", "decoder"), ("diffusers",)),
}


def positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"{text} is no length of time. Use more than 0.")
    return float(text)


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of CC0 panoramas")
    parser.add_argument("work", type=Path, help="a folder for the data, checkpoints and results")
    parser.add_argument(
        "--minutes", type=positive, default=18, help="in all; give it at each call (default: 18)"
    )
    parser.add_argument(
        "--pause-after", type=positive, default=math.inf, help="the minutes that this call may take"
    )
    parser.add_argument(
        "--stages", nargs="+", choices=STAGES, default=list(STAGES), help="each keeps its share"
    )
    parser.add_argument("--size", choices=SIZES, help="by default, what the budget pays for")
    parser.add_argument(
        "--vae", default=SDXL_VAE, help="a hub name, a diffusers folder, or split_vae.py's folder"
    )
    return parser.parse_args(arguments)


def require_inputs(
    args: argparse.Namespace, stages: Collection[Stage], device: torch.device
) -> None:
    """Find what is missing before any of the budget is spent."""
    photos = training_photos(args.photos)
    libraries = {name for stage in stages for name in stage.libraries}
    if "field" in args.stages and perceptual_weights(args.vae):
        libraries.add("lpips")
    for name in sorted(libraries):
        library(name)
    require_halves(args.vae, {half for stage in stages for half in stage.halves}, device)
    if not (args.work / SIZE_FILE).exists():  # only the first call takes the time to read them
        for photo in (*photos, *held_out_photos(args.photos)):
            read_whole(photo)


def settle_size(args: argparse.Namespace, device: torch.device) -> str:
    """The size that the first call in this folder chose."""
    file = args.work / SIZE_FILE
    if not file.exists():
        chosen = args.size or choose_size(measure_speed(device) * 60 * args.minutes)
        write_text(file, chosen, replace=True)
    size = read_text(file).strip()
    if args.size not in (None, size):
        raise ValueError(
            f"{args.work} holds a run of the size {size}. Leave out --size, or use a new folder."
        )
    return size


def main(arguments: Sequence[str] | None = None) -> None:
    start, args, device = timing.monotonic(), parse(arguments), best_device()
    stages = {name: stage for name, stage in STAGES.items() if name in args.stages}
    require_inputs(args, stages.values(), device)
    size, deadline = settle_size(args, device), start + 60 * args.pause_after
    plan = Plan(args.photos, args.work, args.vae, SIZES[size], args.minutes, deadline, device)
    print(f"The {size} size, for {args.minutes:g} minutes on {device}", flush=True)
    # cuDNN builds a plan for each new shape of attention, and nearly every mixed batch has one.
    backends = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    try:
        for name, stage in stages.items():
            if name == "scores":  # which can't pause, so it needs its share, or half a call
                timing.require_time(plan, min(plan.seconds(name), 30 * args.pause_after))
            with sdpa_kernel(backends):
                stage.run(plan)
    except timing.Paused:
        print("Paused. Run the same command to go on.")
    else:
        print(f"Done. The results are in {plan.results}.")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(str(error))
