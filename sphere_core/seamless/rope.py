"""Rotary positions that repeat once round the sphere."""

import math
from functools import lru_cache

import torch
from torch import Tensor

MIN_TURNS = 0.5  # across the picture. Slower bands hardly tell neighbours apart.


def periodic_frequencies(channels: int, theta: float, period: float) -> list[float]:
    """Of RoPE's bands, those that make over half a turn in `period` tokens, rounded to whole turns.

    They are the first ones. The others stay as they are.
    """
    turns = (period / math.tau / theta ** (k / channels) for k in range(0, channels, 2))
    return [round(count) * math.tau / period for count in turns if count > MIN_TURNS]


def with_whole_turns(frequencies: Tensor, period: float) -> Tensor:
    """Round the fast bands as `periodic_frequencies` does, for a model that has its own bands.

    `frequencies` of any shape are in radians for each unit of `period`. Slow ones are kept exactly.
    """
    turns = frequencies * (period / math.tau)
    return torch.where(turns > MIN_TURNS, turns.round() * math.tau / period, frequencies)


def periodic_rotations(columns: Tensor, channels: int, theta: float, period: float) -> Tensor:
    """The matrices (..., bands, 2, 2) of those bands, for tokens in `columns` (...)."""
    angles = columns.float()[..., None] * _frequencies(channels, theta, period, columns.device)
    cosine, sine = angles.cos(), angles.sin()
    return torch.unflatten(torch.stack([cosine, -sine, sine, cosine], -1), -1, (2, 2))


def is_image_token(rows: Tensor) -> Tensor:
    """Which tokens of a sequence are a picture's, by their frames and rows (..., tokens, 2).

    Such a token shares its row with a neighbour. Text that has columns lies on the diagonal, a
    word to a row, and in Qwen-Image 2.1 a picture's token may lie on that diagonal too.
    """
    as_previous = (rows == rows.roll(1, -2)).all(-1)
    return as_previous | as_previous.roll(-1, -1)


@lru_cache(maxsize=8)
@torch.inference_mode(False)
def _frequencies(channels: int, theta: float, period: float, device: torch.device) -> Tensor:
    return torch.tensor(periodic_frequencies(channels, theta, period), device=device)
