"""The processes that train one model together, by accelerate's data parallelism."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from ..runtime.devices import best_device

Item = TypeVar("Item")


@dataclass(frozen=True)
class World:
    """This process has the `rank` among `size`, and computes on `device`. Rank 0 writes."""

    device: torch.device = field(default_factory=best_device)
    rank: int = 0
    size: int = 1
    accelerator: Any = None

    @classmethod
    def launched(cls) -> "World":
        """The processes that `accelerate launch` started, or else this one alone."""
        from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs

        ddp = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
        patience = InitProcessGroupKwargs(timeout=timedelta(hours=3))  # while rank 0 validates
        cpu = best_device().type == "cpu"
        it = Accelerator(cpu=cpu, mixed_precision="no", kwargs_handlers=[ddp, patience])
        return cls(it.device, it.process_index, it.num_processes, it)

    @property
    def is_main_process(self) -> bool:
        return self.rank == 0

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """This process's part of a job."""
        return items[self.rank :: self.size]

    def prepare(self, module: nn.Module) -> nn.Module:
        """The module on this device. Its backward pass averages gradients over the processes."""
        module = module.to(self.device)
        return self.accelerator.prepare_model(module) if self.size > 1 else module

    def no_sync(self, prepared: nn.Module) -> AbstractContextManager[None]:
        """Accumulate gradients in this process alone."""
        return self.accelerator.no_sync(prepared) if self.size > 1 else nullcontext()

    def all_reduce(self, tensor: Tensor) -> Tensor:
        """The sum over all processes."""
        return self.accelerator.reduce(tensor, "sum") if self.size > 1 else tensor

    def barrier(self) -> None:
        """Wait until every process has come this far."""
        self.all_reduce(torch.zeros(1, device=self.device)).item()
