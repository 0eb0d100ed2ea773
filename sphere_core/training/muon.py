"""The Muon optimiser (Jordan and others, 2024). torch has its own only from 2.9."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim import Optimizer

MOMENTUM = 0.9


class Muon(Optimizer):
    """Steps each matrix along its Nesterov momentum, with every singular value set to 1."""

    def __init__(self, weights: Iterable[Tensor], lr: float) -> None:
        super().__init__(weights, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                direction = orthogonalised(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
                rows, columns = direction.shape
                length = group["lr"] * max(1, rows / columns) ** 0.5
                weight.sub_(direction.view(weight.shape), alpha=length)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The nearest matrix whose singular values are 1. Those that are 0 stay so."""
    left, values, right = torch.linalg.svd(matrix, full_matrices=False)
    nearest: Tensor = (left * values.sign()) @ right
    return nearest
