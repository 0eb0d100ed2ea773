"""Training progress in a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean

from tqdm import tqdm

from .run import Status


def summary(status: Status) -> str:
    """The mean loss of the last hundred steps, and the last held-out loss."""
    held = f", held out {status.held_out[-1][1]:.4f}" if status.held_out else ""
    return f"loss {fmean(loss for _, loss in status.losses[-100:]):.4f}{held}"


@contextmanager
def loss_bar() -> Iterator[Callable[[Status], None]]:
    """A `report` for a run. The bar appears with the first step."""
    bars: list[tqdm] = []

    def report(status: Status) -> None:
        if not bars:
            bars.append(tqdm(desc="Training", total=status.steps, initial=status.step - 1))
        bars[0].total = status.steps
        bars[0].set_postfix_str(summary(status), refresh=False)
        bars[0].update()

    try:
        yield report
    finally:
        for bar in bars:
            bar.close()
