"""The prefix of a sequence, which is its text and input images, and who sees whom in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...sphere_core.runtime.devices import upload
from .config import PATCH


def token_count(latents: Tensor) -> int:
    """How many tokens the views (..., V, C, h, w) of one image make."""
    views, _, height, width = latents.shape[-4:]
    return views * (height // PATCH) * (width // PATCH)


@dataclass(frozen=True)
class Prefix:
    """Token ids (n,) and scaled image latents (V, C, h, w), in reading order."""

    pieces: tuple[Tensor, ...]

    @property
    def order(self) -> Tensor:
        """Each token's place in the causal order. The tokens of one image share a place."""
        sizes = [
            size
            for piece in self.pieces
            for size in ([1] * len(piece) if piece.ndim == 1 else [token_count(piece)])
        ]
        return torch.repeat_interleave(torch.tensor(sizes), output_size=sum(sizes))


class Arrangement(NamedTuple):
    """A batch of prefixes, padded at the end.

    `lengths` (B,) count real tokens, and `padding_mask` (B, P) is true for them. `attention_mask`
    (B, P, P) says whether the token of a row attends to the token of a column.
    """

    lengths: Tensor
    padding_mask: Tensor
    attention_mask: Tensor


def arrange(prefixes: Sequence[Prefix], device: torch.device) -> Arrangement:
    """Omni² §4.2.2: bidirectional within a panorama's viewports, and causal elsewhere."""
    last = torch.iinfo(torch.int64).max // 2  # padding reads last, so no real token sees it
    order = [prefix.order for prefix in prefixes]
    padded = upload(pad_sequence(order, batch_first=True, padding_value=last), device)
    padding_mask = padded < last
    return Arrangement(padding_mask.sum(1), padding_mask, padded[:, :, None] >= padded[:, None, :])
