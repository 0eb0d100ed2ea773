"""Optimise an objective, with checkpoints from which a run resumes exactly."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.optim import Optimizer

from ..runtime.devices import is_out_of_memory
from .checkpoints import State
from .logs import save_plot, save_sample
from .run import CHECKPOINT, Run, Status

# One generator for each sample to draw -> their mean loss
Objective = Callable[[Sequence[Generator]], Tensor]

CHECKPOINT_SECONDS = 300
VALIDATION_DRAWS = 32


@dataclass(frozen=True)
class Schedule:
    """How long to train, on how many samples a step, and how many of them pass together.

    The rate climbs over `warmup` steps, and falls linearly to zero over the last `decay` share.
    Losses are read and reported once in `read_every` steps, since each reading waits for a GPU.
    """

    steps: int
    batch_size: int = 1
    micro_batch_size: int = 1
    warmup: int = 0
    decay: float = 0.0
    seed: int = 0
    checkpoint_every: int = 200
    read_every: int = 1

    def rate_factor(self, step: int, spent: float = 0.0) -> float:
        """The share of the full rate at `step`, from 0, with that share of the time `spent`."""
        by_steps = (self.steps - step) / max(1, self.decay * self.steps)
        by_time = max(0, 1 - spent) / self.decay if self.decay else 1
        return min(1, (step + 1) / (self.warmup + 1), by_steps, by_time)


class TrainingTask(NamedTuple):
    """What to learn. `objective` is an `Objective` that holds the weights.

    `sample` draws a panorama (3, H, W) with them. `run_id`, `base` and `settings` are `State`'s.
    """

    objective: nn.Module
    optimizers: Sequence[Optimizer]
    schedule: Schedule
    run_id: str
    base: str = ""
    validation: Objective | None = None
    sample: Callable[[], Tensor] | None = None
    settings: dict[str, float] | None = None


def trainable_in_fp32(module: nn.Module) -> list[Tensor]:
    """Put the weights that train in fp32, and list them."""
    weights: list[Tensor] = [weight for weight in module.parameters() if weight.requires_grad]
    for weight in weights:
        weight.data = weight.data.float()
    return weights


def train(task: TrainingTask, run: Run) -> None:
    """Train, or go on from the run's checkpoint. Whatever stops it, the finished steps are kept.

    Each sample's randomness is seeded by its step and its place in the batch. So the weights and
    the optimisers are a run's whole state, and it doesn't matter which process draws a sample.
    """
    schedule, world = task.schedule, run.world
    objective = world.prepare(task.objective)
    rates = [group["lr"] for each in task.optimizers for group in each.param_groups]
    state = _start(task, run)  # which replaces the groups
    groups = [group for each in task.optimizers for group in each.param_groups]
    stored, stored_at, whole, sample = state.step, time.monotonic(), True, None
    unread: list[Tensor] = []  # the loss and gradient norm of steps that are already taken
    last = state.step >= schedule.steps
    try:
        while not last:
            factor = schedule.rate_factor(state.step, run.spent())
            figures = _find_gradients(objective, schedule, run, state)
            last = state.step + 1 == schedule.steps or run.spent() >= 1
            is_read = last or (state.step + 1) % schedule.read_every == 0
            losses = _read_losses([*unread, figures], state.step + 1) if is_read else []
            for group, rate in zip(groups, rates, strict=True):
                group["lr"] = rate * factor
            whole = False  # Ctrl+C here would leave some weights a step ahead of the others
            for optimizer in task.optimizers:
                optimizer.step()
            state.step += 1
            state.losses += losses
            unread = [] if is_read else [*unread, figures]
            whole = True
            if not (is_read and world.is_main_process):
                continue
            late = time.monotonic() > stored_at + CHECKPOINT_SECONDS
            if late or state.step % schedule.checkpoint_every == 0:
                state.store(run.work / CHECKPOINT)
                stored, stored_at = state.step, time.monotonic()
            if run.review_every and (last or state.step % run.review_every == 0):
                sample = _validate(task, run, state)
            curves = state.losses, state.held_out
            pace = {"batch_size": schedule.batch_size, "learning_rate": rates[0]}
            run.report(Status(state.step, schedule.steps, *curves, sample, **pace))
    finally:
        task.objective.zero_grad()
        is_sound = whole and all(figures.isfinite().all() for figures in unread)
        if world.is_main_process and is_sound and state.step > stored:
            state.losses += _read_losses(unread, state.step) if unread else []
            state.store(run.work / CHECKPOINT)
            save_plot(run.work, state.losses, state.held_out)


def _start(task: TrainingTask, run: Run) -> State:
    world, steps, size = run.world, task.schedule.steps, task.schedule.batch_size
    if size < world.size:
        raise ValueError(f"A batch of {size} can't be shared by {world.size} processes. Raise it.")
    trained = {name: p for name, p in task.objective.named_parameters() if p.requires_grad}
    state = State(task.run_id, task.base, trained, task.optimizers, task.settings or {})
    if (run.work / CHECKPOINT).exists():
        state.restore(run.work / CHECKPOINT)
    elif run.resume:
        state.inherit(run.resumed_state())
        if state.step >= steps:
            raise ValueError(
                f"That run has done {state.step} steps. Ask for more than that in all."
            )
    done = world.all_reduce(torch.tensor([state.step], device=world.device))
    if done.item() != state.step * world.size:
        raise ValueError(
            f"The machines see different checkpoints. Put {run.work} on a shared disk."
        )
    if world.is_main_process and run.review_every and not state.step:
        _validation_loss(task, run, state)
    for weight in trained.values():  # so that an unused weight takes the same step in any world
        weight.grad = torch.zeros_like(weight)
    return state


def _find_gradients(objective: nn.Module, schedule: Schedule, run: Run, state: State) -> Tensor:
    """Find the next step's gradients, clipped to norm 1, and give its mean loss and their norm."""
    world, weights = run.world, list(state.weights.values())
    objective.zero_grad(set_to_none=False)
    mine = world.share(range(schedule.batch_size))
    batches = _micro_batches([(schedule.seed, state.step, sample) for sample in mine], schedule)
    total = torch.zeros((), device=world.device)
    for batch in batches:
        with nullcontext() if batch is batches[-1] else world.no_sync(objective):
            share = _summed_loss(objective, batch, run) / schedule.batch_size
            (share * world.size).backward()
        total += share.detach()
    return torch.stack([world.all_reduce(total), nn.utils.clip_grad_norm_(weights, 1.0)])


def _read_losses(figures: list[Tensor], last_step: int) -> list[tuple[int, float]]:
    """Bring (step, loss) of the steps up to `last_step` to the host, unless one has diverged."""
    first_step, losses = last_step + 1 - len(figures), []
    for step, (loss, norm) in enumerate(torch.stack(figures).tolist(), first_step):
        if not math.isfinite(loss + norm):
            raise FloatingPointError(
                f"The loss or its gradient is NaN or infinite at step {step}. Train again "
                "under another name, with a lower learning rate or in fp32."
            )
        losses.append((step, loss))
    return losses


def _micro_batches(seeds: Sequence[Sequence[int]], schedule: Schedule) -> list[list[Generator]]:
    """A generator for each sample, in the groups that pass together."""
    states = (np.random.SeedSequence(seed).generate_state(1)[0] for seed in seeds)
    generators = [Generator().manual_seed(int(state)) for state in states]
    size = schedule.micro_batch_size
    return [generators[start : start + size] for start in range(0, len(generators), size)]


def _summed_loss(objective: Objective, batch: Sequence[Generator], run: Run) -> Tensor:
    with run.autocast():
        return objective(batch).float() * len(batch)


@torch.no_grad()
def _validation_loss(task: TrainingTask, run: Run, state: State) -> None:
    """Always on the same draws, so that scores differ only as the weights do."""
    if task.validation:
        batches = _micro_batches([(draw,) for draw in range(VALIDATION_DRAWS)], task.schedule)
        total = sum(float(_summed_loss(task.validation, batch, run)) for batch in batches)
        state.held_out.append((state.step, total / VALIDATION_DRAWS))


@torch.no_grad()
def _validate(task: TrainingTask, run: Run, state: State) -> Tensor | None:
    _validation_loss(task, run, state)
    save_plot(run.work, state.losses, state.held_out)
    if task.sample is None:
        return None
    try:
        sample = task.sample().cpu()
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        logging.warning(
            "omnipano: the GPU has no room to draw a sample, so training goes on without"
        )
        return None
    save_sample(run.work, state.step, sample)
    return sample
