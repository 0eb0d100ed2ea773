"""Optimise an objective, with checkpoints from which a run resumes exactly."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.optim import Optimizer

from ..devices import fast_dtype
from .checkpoints import restore, store


@dataclass(frozen=True)
class Schedule:
    """How long to train, and how the learning rate rises and falls.

    Each step adds up the gradients of `accumulation` batches. The rate climbs over `warmup`
    steps, and falls linearly to zero over the last `decay` share of the run.
    """

    steps: int
    accumulation: int = 1
    warmup: int = 0
    decay: float = 0.0
    seed: int = 0
    checkpoint_every: int = 200

    def rate_factor(self, step: int) -> float:
        """The share of the full learning rate at `step`, counted from 0."""
        falling = (self.steps - step) / max(1, self.decay * self.steps)
        return min(1, (step + 1) / (self.warmup + 1), falling)


def work_folder(output: Path) -> Path:
    """Where a run keeps what it needs to resume, until `output` is written."""
    return Path(f"{output.resolve()}.omnipano-training")


def train(
    objective: nn.Module,
    optimizers: Sequence[Optimizer],
    schedule: Schedule,
    checkpoint: Path,
    run_id: str,
    report: Callable[[int, float], None],
) -> None:
    """Minimise `objective(generator)`, which draws its own batch, and report (step, loss).

    All randomness comes from that generator, which is seeded by the step. So the weights and
    the optimisers are a run's whole state, and a `checkpoint` of the same `run_id` is resumed.
    """
    from accelerate import Accelerator

    # Precision is left to autocast: accelerate would fix it for the whole process.
    accelerator = Accelerator(mixed_precision="no")
    dtype = fast_dtype(accelerator.device)
    prepared = accelerator.prepare(objective)
    trained = {name: p for name, p in objective.named_parameters() if p.requires_grad}
    rates = [group["lr"] for each in optimizers for group in each.param_groups]
    done = restore(checkpoint, run_id, trained, optimizers) if checkpoint.exists() else 0
    groups = [group for each in optimizers for group in each.param_groups]

    for step in range(done, schedule.steps):
        generator = _generator(schedule.seed, step, accelerator.process_index)
        total = 0.0
        for _ in range(schedule.accumulation):
            with torch.autocast(accelerator.device.type, dtype, enabled=dtype != torch.float32):
                loss = prepared(generator) / schedule.accumulation
            accelerator.backward(loss)
            total += loss.item()
        norm = accelerator.clip_grad_norm_(trained.values(), 1.0)
        if not math.isfinite(total + norm.item()):
            raise FloatingPointError(
                f"The loss or its gradient is not finite at step {step + 1}. "
                "Train again with a lower learning rate."
            )
        for group, rate in zip(groups, rates, strict=True):
            group["lr"] = rate * schedule.rate_factor(step)
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        due = (step + 1) % schedule.checkpoint_every == 0 or step + 1 == schedule.steps
        if due and accelerator.is_main_process:
            store(checkpoint, run_id, step + 1, trained, optimizers)
        report(step + 1, total)


def _generator(*entropy: int) -> torch.Generator:
    return torch.Generator().manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))
