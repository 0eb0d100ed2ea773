"""Train a network that finds a camera's support or a fist, on drawings over CC0 and drawn floors.

Run it again with the same arguments to go on after a stop.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean
from typing import NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.nn import functional as F
from tqdm import trange

from omnipano.sphere_core.files.reading import read_image
from omnipano.sphere_core.files.tensors import write_tensors
from omnipano.sphere_core.steps.support.network import CLASSES, FIST_SIDE, SupportNet, network_input
from omnipano.sphere_core.training.loop import Schedule, TrainingTask, train
from omnipano.sphere_core.training.muon import Muon
from omnipano.sphere_core.training.run import Run, Status
from recipes.supports.fists import draw_fist, draw_fist_sample, draw_surroundings
from recipes.supports.floors import draw_floor
from recipes.supports.rigs import draw_rig
from recipes.supports.samples import Sample, draw_sample

BATCH_SIZE = 16
MUON_RATE, ADAM_RATE = 0.02, 0.003
REPORT_EVERY = 100  # steps
HELD_OUT = 3  # every third panorama, from the first, is left for the benchmark


class Recipe(NamedTuple):
    """A network's `widths`, and how its drawings and samples are made.

    `sides` are those of a batch's crops, with how often each is taken.
    """

    widths: tuple[int, ...]
    steps: int
    floors: int
    sides: dict[int, float]
    draw_floor: Callable[..., np.ndarray]
    draw_rig: Callable[[Random], np.ndarray]
    draw_sample: Callable[[Generator, np.ndarray, np.ndarray, int], Sample]


RECIPES = {
    "support": Recipe(
        widths=(24, 32, 64, 96, 128),
        steps=12000,
        floors=2500,
        sides={160: 0.84, 224: 0.12, 320: 0.04},
        draw_floor=draw_floor,
        draw_rig=draw_rig,
        draw_sample=draw_sample,
    ),
    "fist": Recipe(
        widths=(12, 24, 40, 64),
        steps=2500,
        floors=1200,
        sides={FIST_SIDE: 1},
        draw_floor=draw_surroundings,
        draw_rig=draw_fist,
        draw_sample=draw_fist_sample,
    ),
}


class Objective(nn.Module):
    """Cross entropy, with outlines weighted more, and a Dice loss that lets small feet count."""

    def __init__(self, name: str, floors: np.ndarray, rigs: np.ndarray) -> None:
        super().__init__()
        self.recipe = RECIPES[name]
        self.network = SupportNet(self.recipe.widths, CLASSES[name])
        self.network.to(memory_format=torch.channels_last)
        self.floors, self.rigs = floors, rigs

    def forward(self, generators: Sequence[Generator]) -> Tensor:
        sides, draw = self.recipe.sides, self.recipe.draw_sample
        (side,) = Random(generators[0].initial_seed() + 1).choices(list(sides), sides.values())
        with torch.autocast("cpu", enabled=False):
            samples = [draw(each, self.floors, self.rigs, side) for each in generators]
            views, offsets, truth = map(torch.stack, zip(*samples, strict=True))
            features = network_input(views, offsets)
        device = next(self.parameters()).device
        features, truth = features.to(device, memory_format=torch.channels_last), truth.to(device)
        logits = self.network(features).float().contiguous()
        weights = 1 + 3 * truth
        entropy = F.binary_cross_entropy_with_logits(logits, truth, weights)
        found = logits.sigmoid()
        overlap, total = (2 * found * truth).sum((2, 3)), (found + truth).sum((2, 3))
        dice = 1 - (overlap + 20) / (total + 20)
        return 8 * entropy + dice.mean()


def bank(path: Path, count: int, draw: Callable[[Random], np.ndarray]) -> np.ndarray:
    """Seeded drawings, which are kept on the disk."""
    if not path.exists():
        draft = path.with_suffix(".draft.npy")
        np.save(draft, np.stack([draw(Random(seed)) for seed in trange(count, disable=None)]))
        draft.replace(path)
    return np.load(path, mmap_mode="r").view(np.ndarray)


def optimizers(network: SupportNet) -> list[torch.optim.Optimizer]:
    """Muon for the inner convolutions, and Adam for the rest."""
    inner = [p for name, p in network.named_parameters() if p.ndim > 1 and "head" not in name]
    rest = [p for name, p in network.named_parameters() if p.ndim == 1 or "head" in name]
    return [Muon(inner, MUON_RATE), torch.optim.Adam(rest, ADAM_RATE)]


def report(status: Status) -> None:
    recent = mean(loss for _, loss in status.losses[-REPORT_EVERY:])
    print(f"Step {status.step} of {status.steps}: loss {recent:.3f}", flush=True)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("photos", type=Path, help="a folder of CC0 panoramas with clean nadirs")
    add("work", type=Path, help="a folder for the drawings, checkpoints and weights")
    add("--network", choices=RECIPES, default="support")
    add("--steps", type=int)
    add("--floors", type=int, help="how many to draw. There are twice as many rigs.")
    add("--precision", choices=("auto", "bf16", "fp32"), default="auto")
    args = parser.parse_args(arguments)
    name, recipe = args.network, RECIPES[args.network]
    steps, count = args.steps or recipe.steps, args.floors or recipe.floors

    paths = sorted(args.photos.glob("*.jpg"))
    photos = [read_image(path)[0] for index, path in enumerate(paths) if index % HELD_OUT]
    args.work.mkdir(parents=True, exist_ok=True)
    floors = bank(
        args.work / f"{name}_floors.npy", count, partial(recipe.draw_floor, photos=photos)
    )
    rigs = bank(args.work / f"{name}_rigs.npy", 2 * count, recipe.draw_rig)

    torch.manual_seed(0)
    run = Run(args.work / f"{name}_finder.safetensors", report, precision=args.precision)
    objective = Objective(name, floors, rigs).to(run.world.device)
    nn.init.constant_(objective.network.head[0].bias, -4)  # nearly all of a view is floor
    schedule = Schedule(steps, BATCH_SIZE, BATCH_SIZE, 50, decay=0.6, read_every=REPORT_EVERY)
    train(TrainingTask(objective, optimizers(objective.network), schedule, name), run)
    weights = objective.network.half().state_dict()
    write_tensors(run.output, weights, "support-finder", 1, {"widths": recipe.widths})
    print(run.output)


if __name__ == "__main__":
    main()
