"""The two public checkpoint layouts name the same tensors differently."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor

from ..model.config import OmniConfig
from ..model.transformer import OmniTransformer

_FROM_DIFFUSERS = {
    r"^patch_embedding\.pos_embed": "pos_embed",
    r"^patch_embedding\.output_image_proj": "x_embedder.proj",
    r"^patch_embedding\.input_image_proj": "input_x_embedder.proj",
    r"^(time_token|t_embedder)\.linear_1": r"\1.mlp.0",
    r"^(time_token|t_embedder)\.linear_2": r"\1.mlp.2",
    r"^norm_out\.linear": "final_layer.adaLN_modulation.1",
    r"^proj_out": "final_layer.linear",
    r"^(embed_tokens|norm|layers)\.": r"llm.\1.",
    r"\.to_out\.0": ".o_proj",
}
_SPLIT_QKV = re.compile(r"\.to_([qkv])\.")


class Place(NamedTuple):
    """Where a tensor belongs: all of `key`, or one `third` of the rows of a fused q, k and v."""

    key: str
    third: int | None = None


def place_of(key: str) -> Place:
    """The place in the original layout of a key from either layout."""
    for pattern, replacement in _FROM_DIFFUSERS.items():
        key = re.sub(pattern, replacement, key)
    split = _SPLIT_QKV.search(key)
    return Place(_SPLIT_QKV.sub(".qkv_proj.", key), "qkv".index(split[1])) if split else Place(key)


def gather(tensors: Mapping[str, Tensor]) -> dict[str, list[Tensor]]:
    """For each key of the original layout, the blocks of rows that make its tensor."""
    blocks: dict[str, list[Tensor]] = {}
    for key in sorted(tensors, key=lambda key: place_of(key).third or 0):
        blocks.setdefault(place_of(key).key, []).append(tensors[key])
    return blocks


def expected_shapes(config: OmniConfig) -> dict[str, tuple[int, ...]]:
    """The shape of each tensor of the original layout."""
    with torch.device("meta"):
        state = OmniTransformer(config).state_dict()
    return {key: tuple(tensor.shape) for key, tensor in state.items()}
