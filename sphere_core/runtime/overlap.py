"""Do the next piece of work while the last is in use. Codecs and torch free Python's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


def prefetched(items: Iterator[Item]) -> Iterator[Item]:
    """Have another thread make each item, none of which is None, one ahead of its use."""
    with ThreadPoolExecutor(1) as pool:
        upcoming = pool.submit(next, items, None)
        while (item := upcoming.result()) is not None:
            upcoming = pool.submit(next, items, None)
            yield item


@contextmanager
def torch_threads_shared(workers: int) -> Iterator[None]:
    """Give each of some new threads its share of torch's. This holds for the whole process."""
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, threads // max(1, workers)))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], at_once: Callable[[], int]
) -> Iterator[Future[Result]]:
    """Call a function on each item, `at_once()` at a time, and give the outcomes in their order.

    The items are drawn in the caller's thread. While an outcome is in use, one call fewer runs.
    """
    started: deque[Future[Result]] = deque()
    with ThreadPoolExecutor() as pool:
        for item in items:
            started.append(pool.submit(function, item))
            while len(started) >= at_once():
                yield started.popleft()
        while started:
            yield started.popleft()
