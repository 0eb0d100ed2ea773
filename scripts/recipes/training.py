"""Train on a pool that grows meanwhile, and keep usable weights on the disk."""

from collections.abc import Callable
from pathlib import Path

from omnipano.sphere_core.training.loop import Schedule, TrainingTask, train

from .plan import Plan
from .pool import Pool
from .timing import ENDLESS, Paused, Timer

SAVE_SECONDS = 120
CHECKPOINT_STEPS = 500
# All data is made within this first share of the time. Later pictures would hardly be seen.
GROWING = 0.7


def timed_schedule(plan: Plan, batch_size: int, micro_batch_size: int, warmup: int) -> Schedule:
    """A schedule that the run's time ends. The rate falls to zero over the second half."""
    pace = {"checkpoint_every": CHECKPOINT_STEPS, "read_every": plan.size.read_every}
    return Schedule(ENDLESS, batch_size, micro_batch_size, warmup, decay=0.5, **pace)


def replace_weights(output: Path, save: Callable[[Path], None], timer: Timer) -> None:
    """Put a new file of weights, which `save` writes, in the place of the last."""
    draft = timer.folder / output.name
    draft.unlink(missing_ok=True)
    save(draft)
    output.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(output)


def train_while_growing(
    task: TrainingTask,
    pool: Pool,
    data_share: float,
    refresh: Callable[[], None],
    save: Callable[[Path], None],
    output: Path,
) -> None:
    """Use up the pool's timer, with `data_share` of its time for rendering and encoding.

    `refresh` hands the pool to the objective. `save` writes the weights, which reach `output`
    every few minutes, at a pause, and at the end.
    """
    timer, saved_at = pool.timer, pool.timer.used

    def is_hungry() -> bool:
        due = data_share * min(timer.used / GROWING, timer.seconds)
        return not pool.made or (pool.seconds < due and timer.spent() < 1)

    def between() -> None:
        nonlocal saved_at
        while is_hungry():
            pool.grow()
        refresh()
        if timer.used > saved_at + SAVE_SECONDS:
            replace_weights(output, save, timer)
            saved_at = timer.used

    between()
    try:
        train(task, timer.run(output, between))
    except Paused:
        replace_weights(output, save, timer)
        raise
    replace_weights(output, save, timer)
    print(f"{timer.name}: {pool.pictures} panoramas, made in {pool.seconds:.0f} s", flush=True)
