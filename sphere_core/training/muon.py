"""The Muon optimiser (Jordan and others, 2024). torch has its own only from 2.9."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim import Optimizer

MOMENTUM = 0.9
# Odd polynomials of the singular values: Muon's steep one, and then one that converges on 1.
POLYNOMIALS = 5 * [(3.4445, -4.775, 2.0315)] + 2 * [(1.875, -1.25, 0.375)]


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
                weight.sub_(direction.reshape(weight.shape), alpha=length)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The nearest matrix whose singular values are 1, by Newton-Schulz iteration.

    An SVD would wait for the GPU. Values under about a thousandth of the norm stay small.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    nearest: Tensor = matrix / (matrix.norm() + 1e-12)
    for linear, cubic, quintic in POLYNOMIALS:
        gram = nearest @ nearest.T
        nearest = linear * nearest + (cubic * gram + quintic * gram @ gram) @ nearest
    return nearest
