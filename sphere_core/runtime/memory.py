"""Large pictures, with as few copies as can be."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

BAND = 1 << 18  # pixels that fit a core's cache


def zeros(shape: Sequence[int], like: Tensor) -> Tensor:
    """Zeros (..., H, W) on the device of `like`, laid out as it is.

    On a CPU they are NumPy's, which take no memory until written, and then fill in huge pages.
    """
    if not like.is_cpu or like.dtype == torch.bfloat16:
        return like.new_zeros(shape)
    dtype = torch.empty(0, dtype=like.dtype).numpy().dtype
    if len(shape) == like.ndim == 4 and like.shape[1] > 1 and like.stride(1) == 1:
        return torch.from_numpy(np.zeros((shape[0], *shape[2:], shape[1]), dtype)).movedim(-1, 1)
    return torch.from_numpy(np.zeros(shape, dtype))


def copy_of(picture: Tensor) -> Tensor:
    """A picture (B, C, H, W) to write into."""
    return zeros(picture.shape, picture).copy_(picture)


def empty_mask(picture: Tensor) -> Tensor:
    """A mask (B, 1, H, W) that marks nothing of a picture (B, C, H, W)."""
    dtype = picture.dtype if picture.is_floating_point() else torch.float32
    return zeros((len(picture), 1, *picture.shape[-2:]), picture.new_empty(0, dtype=dtype))


def as_float(picture: Tensor) -> Tensor:
    """A picture in floating point. Bytes come to lie in 0..1."""
    if picture.dtype != torch.uint8:
        return picture
    return zeros(picture.shape, picture[..., :2, :2].float()).copy_(picture).div_(255)


def in_full_precision(pixels: Tensor) -> Tensor:
    """Bytes or half floats as single ones. A CPU has no filters for halves, and a sun overflows."""
    return as_float(pixels).to(torch.promote_types(pixels.dtype, torch.float32))


def to_bytes(picture: Tensor) -> Tensor:
    """Round a picture in 0..1 to 8 bits. Values beyond that range are clipped."""
    return picture.float().clamp(0, 1).mul_(255).round_().byte()


def bands(height: int, width: int) -> list[slice]:
    """The rows of a picture, a few at a time."""
    rows = max(1, BAND // width)
    return [slice(top, min(height, top + rows)) for top in range(0, height, rows)]


def in_bands(function: Callable[[Tensor], Tensor], picture: Tensor) -> Tensor:
    """Apply a function of single values to a picture (B, C, H, W), a few rows at a time."""
    if not picture.is_cpu:
        return function(picture)
    result = zeros(picture.shape, picture)
    for rows in bands(*picture.shape[-2:]):
        result[..., rows, :] = function(picture[..., rows, :])
    return result


def is_finite(values: Tensor) -> bool:
    """Whether there is no NaN or infinity, in one pass and with no copy."""
    return not values.is_floating_point() or bool(values.sum(dtype=torch.float32).isfinite())
