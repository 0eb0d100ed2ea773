"""The ASIG starter: a tiny UNet of SDXL's design, and a text encoder that has no weights."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..geometry.icosahedron import PATCHES

STARTER = Path(__file__).parents[2] / "assets" / "asig_starter.safetensors"
LEVEL = 3
TEXT_WIDTH, WIDTHS, HEAD_WIDTH = 64, (64, 96), 32
SIZE_WIDTH = 6 * 256  # of SDXL's size conditioning
FILLER = {"a", "an", "the", "360", "view", "of", "room", "with", "and", "wall", "walls", "floor"}


def build_unet() -> Any:
    """With random weights. It predicts v on a schedule that ends in pure noise.

    On SDXL's schedule a wall's colour shows through the strongest noise, and so small a model
    then never learns to take it from the text.
    """
    from diffusers import UNet2DConditionModel

    return UNet2DConditionModel(
        block_out_channels=WIDTHS,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        layers_per_block=1,
        attention_head_dim=tuple(width // HEAD_WIDTH for width in WIDTHS),  # it counts heads
        cross_attention_dim=TEXT_WIDTH,
        use_linear_projection=True,
        addition_embed_type="text_time",
        addition_time_embed_dim=SIZE_WIDTH // 6,
        projection_class_embeddings_input_dim=TEXT_WIDTH + SIZE_WIDTH,
    )


def words_in(*texts: str) -> tuple[str, ...]:
    """Those that carry meaning, once each and in no order that matters."""
    found = re.findall(r"\w+", " ".join(texts).lower())
    return tuple(sorted({"grey" if word == "gray" else word for word in found} - FILLER))


def encode_words(words: Iterable[str]) -> tuple[Tensor, Tensor]:
    """A context (10, 2, C) and a pooled vector (10, C): the bag of words, and the patch's number.

    The paper gives every patch the same text. The number spares so small a model from inferring
    which way each patch faces.
    """
    text = sum(map(_code, words), torch.zeros(TEXT_WIDTH)).expand(PATCHES, -1)
    places = torch.stack([_code(f"patch {patch}") for patch in range(PATCHES)])
    return torch.stack([text, places], 1), text + places


def _code(word: str) -> Tensor:
    bits = np.unpackbits(np.frombuffer(hashlib.sha256(word.encode()).digest(), np.uint8))
    return torch.from_numpy(bits[:TEXT_WIDTH]) - 0.5
