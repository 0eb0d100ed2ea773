"""The processes that train one model together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor

from ..devices import best_device

Item = TypeVar("Item")


@dataclass(frozen=True)
class Team:
    """This process is number `index` of `size`, and computes on `device`. Number 0 writes."""

    device: torch.device
    index: int = 0
    size: int = 1

    @classmethod
    def alone(cls) -> "Team":
        """One process, on the best device."""
        return cls(best_device())

    @classmethod
    def launched(cls) -> "Team":
        """The processes that `accelerate launch` started, or else this one alone.

        An `Accelerator` would fix one precision for the life of the process, so none is made.
        """
        from accelerate import PartialState

        state = PartialState(cpu=best_device().type == "cpu")
        return cls(state.device, state.process_index, state.num_processes)

    @property
    def leads(self) -> bool:
        return self.index == 0

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """This process's part of a job."""
        return items[self.index :: self.size]

    def add_up(self, tensor: Tensor) -> Tensor:
        """The sum over all processes, in place."""
        if self.size > 1:
            torch.distributed.all_reduce(tensor)
        return tensor

    def wait(self) -> None:
        """Until every process has come this far."""
        self.add_up(torch.zeros(1, device=self.device)).item()
