"""Small copies of large pictures, to measure on."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..runtime.memory import as_float, bands
from .spatial import scale


def reduced(
    picture: Tensor, size: torch.Size, function: Callable[[Tensor], Tensor] = lambda values: values
) -> Tensor:
    """The local means (B, C, *size) of a `function` of a picture's values in 0..1, on the CPU.

    Each band of rows is narrowed as it comes, so no full-size copy is made, and bytes give exactly
    what their floats do.
    """
    strips = (as_float(picture[..., rows, :]).clamp(0, 1) for rows in bands(*picture.shape[-2:]))
    narrow = [scale(function(strip), torch.Size((strip.shape[-2], size[1]))) for strip in strips]
    return scale(torch.cat(narrow, -2), size).cpu()
