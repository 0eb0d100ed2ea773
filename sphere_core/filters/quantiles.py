"""Quantiles of samples that count unequally, as by solid angle."""

import torch
from torch import Tensor


def weighted_quantiles(values: Tensor, weights: Tensor, shares: Tensor | float) -> Tensor:
    """The least of `values` (n,) up to which lies each of the `shares` of the `weights` (n,)."""
    values, order = values.sort()
    cumulative = weights[order].cumsum(0) / weights.sum()
    return values[torch.searchsorted(cumulative, shares).clamp(max=len(values) - 1)]
