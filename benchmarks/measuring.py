"""Clocks and memory gauges for the speed benchmarks."""

import sys
import threading
import time
import weakref
from pathlib import Path

import psutil
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from omnipano.sphere_core.runtime.devices import best_device, fast_dtype

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for the tests' oracles

DEVICE = best_device()
DTYPE = fast_dtype(DEVICE)
MIB, GB = 2**20, 10**9


def seconds(job) -> float:
    """Wall time, with a GPU's queue drained."""
    drain = torch.cuda.synchronize if DEVICE.type == "cuda" else lambda: None
    drain()
    start = time.perf_counter()
    job()
    drain()
    return time.perf_counter() - start


def best_of(rounds: int, **jobs) -> dict[str, float]:
    """Each job's least time. They take turns, so that a busy moment hurts all alike."""
    times = [{name: seconds(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in jobs}


def peak_growth(job, owner: psutil.Process | None = None) -> tuple[float, int]:
    """A job's seconds, and the most bytes that it adds: on the GPU, or else to private RAM."""
    if DEVICE.type == "cuda" and owner is None:
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        return seconds(job), torch.cuda.max_memory_allocated() - before
    process, done = owner or psutil.Process(), threading.Event()

    def private() -> int:
        info = process.memory_info()
        return info.rss - getattr(info, "shared", 0)

    seen = [private()]

    def poll() -> None:
        while not done.wait(0.002):
            seen.append(private())

    watcher = threading.Thread(target=poll)
    watcher.start()
    try:
        taken = seconds(job)
    finally:
        done.set()
        watcher.join()
    return taken, max(seen) - seen[0]


class Tally(TorchDispatchMode):
    """Counts the bytes of the tensors that are alive, which needs no real ones."""

    def __init__(self) -> None:
        super().__init__()
        self.sizes, self.now, self.peak = {}, 0, 0

    def __torch_dispatch__(self, function, _types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        self.add(result)
        return result

    def add(self, tensors) -> None:
        for storage in (t.untyped_storage() for t in tree_leaves(tensors) if torch.is_tensor(t)):
            if (key := id(storage)) not in self.sizes:
                self.sizes[key] = storage.nbytes()
                self.now += storage.nbytes()
                weakref.finalize(storage, self._drop, key)
        self.peak = max(self.peak, self.now)

    def _drop(self, key: int) -> None:
        self.now -= self.sizes.pop(key)


def randomise(module: torch.nn.Module, dtype=DTYPE, device=DEVICE) -> torch.nn.Module:
    """Give a module from the meta device small random weights, quickly."""
    module.to(dtype).to_empty(device=device).requires_grad_(False)
    noise = 0.02 * torch.randn(2**20 + 7, dtype=dtype, device=device)
    for name, weight in module.state_dict().items():
        values = noise.repeat(weight.numel() // len(noise) + 1)[: weight.numel()]
        weight.copy_(values.view(weight.shape) + ("norm" in name and weight.ndim == 1))
    return module.eval()
