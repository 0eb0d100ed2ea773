"""How a slow loop reports its progress, and hears of Cancel."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

Progress = Callable[[Sequence[Any]], Iterable[Any]]  # wraps a loop's items, as tqdm does

cancel_checks: list[Callable[[], None]] = []  # a host adds one that raises once Cancel is pressed


def check_interrupt() -> None:
    """Call it at least once a second."""
    for check in cancel_checks:
        check()
