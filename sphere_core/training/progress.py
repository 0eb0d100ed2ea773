"""Training progress in a terminal."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean

from tqdm import tqdm


@contextmanager
def loss_bar(steps: int) -> Iterator[Callable[[int, float], None]]:
    """A `report` for `train` that shows the mean loss of the last hundred steps."""
    recent: deque[float] = deque(maxlen=100)
    with tqdm(desc="Training", total=steps) as bar:

        def report(step: int, loss: float) -> None:
            recent.append(loss)
            bar.set_postfix_str(f"loss {fmean(recent):.4f}", refresh=False)
            bar.update(step - bar.n)

        yield report
