"""Where and when a token is: rotary angles, the time's features and the position table."""

import math
from typing import NamedTuple

import torch
from einops import rearrange
from torch import Tensor

from ...sphere_core.runtime.devices import upload
from .config import TIME_FEATURES, OmniConfig


class Rotary(NamedTuple):
    """Scaled cosines (B, 1, tokens, head) and sines (B, 1, tokens, head / 2)."""

    cos: Tensor
    sin: Tensor


def rotary(config: OmniConfig, positions: Tensor, lengths: Tensor, dtype: torch.dtype) -> Rotary:
    """LongRoPE for `positions` (B, tokens) in sequences whose whole `lengths` are (B,).

    As in Phi-3, the angles are fp32, and their cosines and sines are in the heads' `dtype`.
    """
    short, long = upload(torch.tensor([config.short_factor, config.long_factor]), positions.device)
    factors = torch.where(lengths[:, None] > config.original_max_position_embeddings, long, short)
    exponents = torch.arange(0, config.head_size, 2, device=positions.device) / config.head_size
    frequencies = 1 / (factors * config.rope_theta**exponents)
    angles = positions[:, None, :, None] * frequencies[:, None, None, :]
    stretch = max(1, config.max_position_embeddings / config.original_max_position_embeddings)
    gain = math.sqrt(1 + math.log(stretch) / math.log(config.original_max_position_embeddings))
    cos, sin = (gain * angles.cos()).to(dtype), (gain * angles.sin()).to(dtype)
    return Rotary(torch.cat([cos, cos], -1), sin)


def rotate(heads: Tensor, by: Rotary) -> Tensor:
    """Turn channel k with channel k + head / 2 of (B, heads, tokens, head).

    In place and in bf16, this moves a fifth of the bytes that the formula does in fp32.
    """
    half = heads.shape[-1] // 2
    turned = heads * by.cos
    turned[..., :half].addcmul_(heads[..., half:], by.sin, value=-1)
    turned[..., half:].addcmul_(heads[..., :half], by.sin)
    return turned.to(heads.dtype)


def time_features(t: Tensor) -> Tensor:
    """Sinusoids (B, 256) of times (B,) in 0..1."""
    count = TIME_FEATURES // 2
    angles = t.float()[:, None] * 10000 ** -(torch.arange(count, device=t.device) / count)
    return torch.cat([angles.cos(), angles.sin()], -1)


def centre_crop(table: Tensor, rows: int, columns: int) -> Tensor:
    """The middle (rows * columns, D) of a square position table (1, side², D)."""
    side = math.isqrt(table.shape[1])
    top, left = (side - rows) // 2, (side - columns) // 2
    grid = rearrange(table, "1 (y x) d -> y x d", y=side)
    return rearrange(grid[top : top + rows, left : left + columns], "y x d -> (y x) d")
