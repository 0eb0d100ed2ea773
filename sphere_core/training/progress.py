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
    """A `report` for a run. Each stage's bar appears with its first step."""
    bars: dict[str, tqdm] = {}

    def report(status: Status) -> None:
        if status.stage not in bars:
            close()
            title = f"Training {status.stage}".strip()
            bars[status.stage] = tqdm(desc=title, total=status.steps, initial=status.step - 1)
        bar = bars[status.stage]
        bar.total = status.steps
        bar.set_postfix_str(summary(status), refresh=False)
        bar.update(status.step - bar.n)

    def close() -> None:
        for bar in bars.values():
            bar.close()

    try:
        yield report
    finally:
        close()
