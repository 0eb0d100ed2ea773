"""Seam-aware padding for a transformer: between blocks, corner tokens are refilled."""

from functools import lru_cache

import torch
from einops import rearrange
from torch import Tensor
from torch.nn import functional as F

from ..geometry.icosahedron import PATCHES
from .padding import own_cells, padding_table


@lru_cache(maxsize=8)
@torch.inference_mode(False)
def token_table(size: int, token: int, device: torch.device) -> Tensor:
    """`padding_table` for tokens of `token` cells a side, on latents of `size`.

    A token that holds any of its patch's own cells is kept: no other has seen their noise.
    """
    holds_own = F.max_pool2d(own_cells(size)[None].float(), token).flatten().repeat(PATCHES) > 0
    table = padding_table(size // token, torch.device("cpu"))
    return torch.where(holds_own, torch.arange(len(table)), table).to(device)


def pad_tokens(sequence: Tensor, size: int, token: int, multiple: int = 1) -> Tensor:
    """Refill the corners of sequences (scenes * 10, N, C) that end in a patch's tokens.

    Text may come before them, and after them filler, up to a `multiple` of their number.
    """
    count = (size // token) ** 2
    filler = -count % multiple
    text, image, rest = sequence.split([sequence.shape[1] - count - filler, count, filler], 1)
    scenes = rearrange(image, "(b p) n c -> b (p n) c", p=PATCHES)
    padded = scenes.index_select(1, token_table(size, token, sequence.device))
    return torch.cat([text, rearrange(padded, "b (p n) c -> (b p) n c", p=PATCHES), rest], 1)
