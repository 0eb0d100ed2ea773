"""Do the next piece of work while the last is in use. Codecs and torch free Python's lock."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import get_ident
from typing import TypeVar

import torch

from .progress import cancel_checks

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
) -> Generator[Result, None, None]:
    """Call a function on each item, `at_once()` at a time, and give the results in their order.

    The items are drawn in the caller's thread. While a result is in use, one call fewer runs.
    If the caller is interrupted or closes the generator, the calls stop at `check_interrupt`.
    """
    started: deque[Future[Result]] = deque()
    with _cancelling_pool() as pool:
        for item in items:
            started.append(pool.submit(function, item))
            while len(started) >= at_once():
                yield started.popleft().result()
        while started:
            yield started.popleft().result()


@contextmanager
def _cancelling_pool() -> Iterator[ThreadPoolExecutor]:
    """A pool whose calls are cancelled when it is left. Ctrl+C reaches only the main thread."""
    workers: set[int] = set()
    pool = ThreadPoolExecutor(initializer=lambda: workers.add(get_ident()))

    def cancel_worker() -> None:
        if get_ident() in workers:
            raise CancelledError

    try:
        yield pool
    finally:
        cancel_checks.append(cancel_worker)
        try:
            pool.shutdown(cancel_futures=True)
        finally:
            cancel_checks.remove(cancel_worker)
