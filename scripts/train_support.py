"""Train the network that finds a camera's support, on drawn rigs over CC0 and drawn floors.

Run it again with the same arguments to go on after a stop.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.nn import functional as F
from tqdm import trange

from omnipano.sphere_core.files.reading import read_image
from omnipano.sphere_core.files.tensors import write_tensors
from omnipano.sphere_core.steps.support.network import SupportNet, network_input
from omnipano.sphere_core.training.loop import Schedule, TrainingTask, train
from omnipano.sphere_core.training.muon import Muon
from omnipano.sphere_core.training.run import Run, Status
from recipes.supports.floors import draw_floor
from recipes.supports.rigs import draw_rig
from recipes.supports.samples import draw_sample

WIDTHS = (24, 32, 64, 96, 128)
SIDES = {160: 0.84, 224: 0.12, 320: 0.04}  # of a batch's crops, and how often each is taken
BATCH_SIZE = 16
MUON_RATE, ADAM_RATE = 0.02, 0.003
REPORT_EVERY = 100  # steps
HELD_OUT = 3  # every third panorama, from the first, is left for the benchmark


class Objective(nn.Module):
    """Cross entropy, with outlines weighted more, and a Dice loss that lets small feet count."""

    def __init__(self, floors: np.ndarray, rigs: np.ndarray) -> None:
        super().__init__()
        self.network = SupportNet(WIDTHS).to(memory_format=torch.channels_last)
        self.floors, self.rigs = floors, rigs

    def forward(self, generators: Sequence[Generator]) -> Tensor:
        (side,) = Random(generators[0].initial_seed() + 1).choices(list(SIDES), SIDES.values())
        with torch.autocast("cpu", enabled=False):
            samples = [draw_sample(each, self.floors, self.rigs, side) for each in generators]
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
    add("--steps", type=int, default=12000)
    add("--floors", type=int, default=2500, help="how many to draw. There are twice as many rigs.")
    add("--precision", choices=("auto", "bf16", "fp32"), default="auto")
    args = parser.parse_args(arguments)

    paths = sorted(args.photos.glob("*.jpg"))
    photos = [read_image(path)[0] for index, path in enumerate(paths) if index % HELD_OUT]
    args.work.mkdir(parents=True, exist_ok=True)
    floors = bank(args.work / "floors.npy", args.floors, partial(draw_floor, photos=photos))
    rigs = bank(args.work / "rigs.npy", 2 * args.floors, draw_rig)

    torch.manual_seed(0)
    run = Run(args.work / "support_finder.safetensors", report, precision=args.precision)
    objective = Objective(floors, rigs).to(run.world.device)
    nn.init.constant_(objective.network.head[0].bias, -4)  # nearly all of a view is floor
    schedule = Schedule(args.steps, BATCH_SIZE, BATCH_SIZE, 50, decay=0.6, read_every=REPORT_EVERY)
    train(TrainingTask(objective, optimizers(objective.network), schedule, "support"), run)
    weights = objective.network.half().state_dict()
    write_tensors(run.output, weights, "support-finder", 1, {"widths": WIDTHS})
    print(run.output)


if __name__ == "__main__":
    main()
