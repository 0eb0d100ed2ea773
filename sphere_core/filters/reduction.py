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

    Each strip of columns is shortened as it comes, so no full-size copy is made, and bytes give
    exactly what their floats do.
    """
    height, width = picture.shape[-2:]
    strips = (as_float(picture[..., columns]).clamp(0, 1) for columns in bands(width, height))
    short = [scale(function(strip), torch.Size((size[0], strip.shape[-1]))) for strip in strips]
    return scale(torch.cat([each.contiguous() for each in short], -1), size).cpu()
