"""Optimise an objective, with checkpoints from which a run resumes exactly."""

import logging
import math
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.optim import Optimizer

from ..devices import is_out_of_memory
from .checkpoints import State
from .journal import save_plot, save_sample
from .run import CHECKPOINT, FINISHED, Run, Status, work_folder

# One generator for each sample to draw -> their mean loss
Objective = Callable[[Sequence[Generator]], Tensor]

CHECKPOINT_SECONDS = 300
HELD_OUT_DRAWS = 32


@dataclass(frozen=True)
class Schedule:
    """How long to train, on how many samples a step, and how many of them pass `at_once`.

    The rate climbs over `warmup` steps, and falls linearly to zero over the last `decay` share.
    """

    steps: int
    batch_size: int = 1
    at_once: int = 1
    warmup: int = 0
    decay: float = 0.0
    seed: int = 0
    checkpoint_every: int = 200

    def rate_factor(self, step: int) -> float:
        """The share of the full learning rate at `step`, counted from 0."""
        falling = (self.steps - step) / max(1, self.decay * self.steps)
        return min(1, (step + 1) / (self.warmup + 1), falling)


class Lesson(NamedTuple):
    """What to learn. `objective` is an `Objective` that holds the weights.

    `sample` draws a panorama (3, H, W) with them. `run_id`, `base` and `settings` are `State`'s.
    """

    objective: nn.Module
    optimizers: Sequence[Optimizer]
    schedule: Schedule
    run_id: str
    base: str = ""
    held_out: Objective | None = None
    sample: Callable[[], Tensor] | None = None
    settings: dict[str, float] | None = None


def trainable_in_fp32(module: nn.Module) -> list[Tensor]:
    """Put the weights that train in fp32, and list them."""
    weights: list[Tensor] = [weight for weight in module.parameters() if weight.requires_grad]
    for weight in weights:
        weight.data = weight.data.float()
    return weights


def train(lesson: Lesson, run: Run) -> None:
    """Train, or go on from the run's checkpoint. Whatever stops it, the finished steps are kept.

    Each sample's randomness is seeded by its step and its place in the batch. So the weights and
    the optimisers are a run's whole state, and it doesn't matter which process draws a sample.
    """
    schedule, team = lesson.schedule, run.team
    lesson.objective.to(team.device)
    rates = [group["lr"] for each in lesson.optimizers for group in each.param_groups]
    state = _start(lesson, run)  # which replaces the groups
    groups = [group for each in lesson.optimizers for group in each.param_groups]
    stored, stored_at, whole, sample = state.step, time.monotonic(), True, None
    try:
        while state.step < schedule.steps:
            loss = _find_gradients(lesson, run, state)
            for group, rate in zip(groups, rates, strict=True):
                group["lr"] = rate * schedule.rate_factor(state.step)
            whole = False  # Ctrl+C here would leave some weights a step ahead of the others
            for optimizer in lesson.optimizers:
                optimizer.step()
            state.step += 1
            state.losses.append((state.step, loss))
            whole = True
            if not team.leads:
                continue
            late = time.monotonic() > stored_at + CHECKPOINT_SECONDS
            if late or state.step % schedule.checkpoint_every == 0:
                state.store(run.work / CHECKPOINT)
                stored, stored_at = state.step, time.monotonic()
            last = state.step == schedule.steps
            if run.review_every and (last or state.step % run.review_every == 0):
                sample = _review(lesson, run, state)
            run.report(Status(state.step, schedule.steps, state.losses, state.held_out, sample))
    finally:
        lesson.objective.zero_grad()
        if team.leads and whole and state.step > stored:
            state.store(run.work / CHECKPOINT)
            save_plot(run.work, state.losses, state.held_out)


def finish(run: Run) -> None:
    """Once the output has loaded back: keep the state for `resume`, and drop the encoded data."""
    (run.work / CHECKPOINT).replace(run.work / FINISHED)
    shutil.rmtree(run.work / "latents", ignore_errors=True)
    for scene in run.work.glob("*.safetensors"):
        scene.unlink()


def _start(lesson: Lesson, run: Run) -> State:
    team, steps, size = run.team, lesson.schedule.steps, lesson.schedule.batch_size
    if size < team.size:
        raise ValueError(f"A batch of {size} can't be shared by {team.size} processes. Raise it.")
    trained = {name: p for name, p in lesson.objective.named_parameters() if p.requires_grad}
    state = State(lesson.run_id, lesson.base, trained, lesson.optimizers, lesson.settings or {})
    if (run.work / CHECKPOINT).exists():
        state.restore(run.work / CHECKPOINT)
    elif run.resume:
        state.inherit(work_folder(run.resume) / FINISHED)
        if state.step >= steps:
            raise ValueError(
                f"That run has done {state.step} steps. Ask for more than that in all."
            )
    done = team.add_up(torch.tensor([state.step], device=team.device))
    if done.item() != state.step * team.size:
        raise ValueError(
            f"The machines see different checkpoints. Put {run.work} on a shared disk."
        )
    if team.leads and run.review_every and not state.step:
        _score_held_out(lesson, run, state)
    for weight in trained.values():  # so that every process has every gradient to add up
        weight.grad = torch.zeros_like(weight)
    return state


def _find_gradients(lesson: Lesson, run: Run, state: State) -> float:
    """Those of the next step's mean loss, clipped to norm 1, and that loss."""
    schedule, team, weights = lesson.schedule, run.team, list(state.weights.values())
    lesson.objective.zero_grad(set_to_none=False)
    mine = team.share(range(schedule.batch_size))
    generators = [_generator(schedule.seed, state.step, sample) for sample in mine]
    total = torch.zeros((), device=team.device)
    for loss in _sums(lesson.objective, generators, schedule.at_once, run):
        (loss / schedule.batch_size).backward()
        total += loss.detach() / schedule.batch_size
    for tensor in (total, *(weight.grad for weight in weights if weight.grad is not None)):
        team.add_up(tensor)
    mean, norm = torch.stack([total, nn.utils.clip_grad_norm_(weights, 1.0)]).tolist()
    if not math.isfinite(mean + norm):
        raise FloatingPointError(
            f"The loss or its gradient is NaN or infinite at step {state.step + 1}. Train again "
            "under another name, with a lower learning rate or in fp32."
        )
    return float(mean)


def _sums(
    objective: Objective, generators: Sequence[Generator], at_once: int, run: Run
) -> Iterator[Tensor]:
    """The summed loss of each group of samples that passes together."""
    for start in range(0, len(generators), at_once):
        group = generators[start : start + at_once]
        with run.autocast():
            loss = objective(group)
        yield loss.float() * len(group)


@torch.no_grad()
def _score_held_out(lesson: Lesson, run: Run, state: State) -> None:
    """Always on the same draws, so that scores differ only as the weights do."""
    if lesson.held_out:
        generators = [_generator(draw) for draw in range(HELD_OUT_DRAWS)]
        total = sum(map(float, _sums(lesson.held_out, generators, lesson.schedule.at_once, run)))
        state.held_out.append((state.step, total / HELD_OUT_DRAWS))


@torch.no_grad()
def _review(lesson: Lesson, run: Run, state: State) -> Tensor | None:
    _score_held_out(lesson, run, state)
    save_plot(run.work, state.losses, state.held_out)
    if lesson.sample is None:
        return None
    try:
        sample = lesson.sample().cpu()
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        logging.warning(
            "omnipano: the GPU has no room to draw a sample, so training goes on without"
        )
        return None
    save_sample(run.work, state.step, sample)
    return sample


def _generator(*entropy: int) -> Generator:
    return Generator().manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))
