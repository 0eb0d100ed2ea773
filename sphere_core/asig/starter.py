"""The ASIG starter: a tiny UNet of SDXL's design, and a text encoder that has no weights."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..geometry.icosahedron import PATCHES

STARTER = Path(__file__).parents[2] / "assets" / "asig_starter.safetensors"
LEVEL = 3
TEXT_WIDTH, WIDTHS, HEAD_WIDTH = 64, (64, 96), 32
SIZE_WIDTH = 6 * 256  # of SDXL's size conditioning
FILLER = {"a", "an", "the", "360", "view", "of", "room", "with", "and", "wall", "walls", "floor"}


def words_in(*texts: str) -> tuple[str, ...]:
    """The words that carry meaning, once each and in no order that matters."""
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
