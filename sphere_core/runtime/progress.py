"""How a slow loop reports its progress."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

Progress = Callable[[Sequence[Any]], Iterable[Any]]  # wraps a loop's items, as tqdm does
