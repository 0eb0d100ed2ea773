"""Make a ready model from a checkpoint and its LoRAs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ...sphere_core.geometry import Viewports
from ..model.config import OmniConfig
from ..model.layers import Operations
from ..model.transformer import OmniTransformer
from .checkpoint import Checkpoint
from .lora import Lora, Update
from .metadata import ModelMetadata

AUTHORS_LAYOUT = Viewports(256, 100.0)  # their code trains at 100°, their paper says 110°


@dataclass(frozen=True)
class ModelSpec:
    """All that is known of a model before its weights are read, and enough to check a request."""

    config: OmniConfig
    tokenizer: Tokenizer
    metadata: ModelMetadata


@dataclass(frozen=True)
class Omni(ModelSpec):
    """A model that is ready to run."""

    network: OmniTransformer


def describe(base: Checkpoint, loras: Sequence[Lora] = ()) -> ModelSpec:
    """The card of the model that `load_model` would make."""
    return ModelSpec(base.config, base.tokenizer, _combine_metadata(base.metadata, loras))


def load_model(
    base: Checkpoint,
    loras: Sequence[Lora] = (),
    *,
    ops: Operations = nn,
    dtype: torch.dtype = torch.float32,
    storage: torch.dtype | None = None,
) -> Omni:
    """Merge `loras` into a model on the CPU that computes in `dtype`.

    Layers that cast their weights as they run may keep them in another dtype, `storage`.
    """
    metadata = _combine_metadata(base.metadata, loras)
    updates = [update for lora in loras for update in lora.updates]
    state = {}
    for key, blocks in base.blocks.items():
        weight = _merge(blocks, [update for update in updates if update.place.key == key])
        state[key] = weight.to(_stored_as(key, storage or dtype))
    with torch.device("meta"):
        network = OmniTransformer(base.config, ops, dtype)
    network.load_state_dict(state, assign=True)
    return Omni(base.config, base.tokenizer, metadata, network.requires_grad_(False).eval())


def _stored_as(key: str, storage: torch.dtype) -> torch.dtype:
    """Norms act on the fp32 residual stream, and only the layers' large matrices bear fp8."""
    if key.endswith("norm.weight"):
        return torch.float32
    return torch.bfloat16 if storage.itemsize == 1 and "_proj." not in key else storage


def _combine_metadata(base: ModelMetadata, loras: Sequence[Lora]) -> ModelMetadata:
    """A LoRA's layout overrides the base's. Where nothing names one, a LoRA is the authors'."""
    layouts = {lora.layout: lora.name for lora in loras if lora.layout}
    if len(layouts) > 1:
        listed = " and ".join(f"{name} on {layout}" for layout, name in layouts.items())
        raise ValueError(f"These LoRAs were trained on different views: {listed}. Remove one.")
    training_set = (word for lora in loras for word in lora.words)
    encodings = [lora.depth_encoding for lora in loras if lora.depth_encoding is not None]
    return replace(
        base,
        layout=next(iter(layouts), base.layout or (AUTHORS_LAYOUT if loras else None)),
        single_views=base.single_views and not layouts,
        words=base.words and tuple(sorted({*base.words, *training_set})),
        depth_encoding=next(filter(None, encodings), "") if encodings else base.depth_encoding,
    )


def _merge(blocks: list[Tensor], updates: list[Update]) -> Tensor:
    """One weight from its blocks of rows, with LoRA updates added in fp32."""
    weight = blocks[0] if len(blocks) == 1 else torch.cat(blocks)
    if updates:
        weight = weight.to(torch.float32, copy=True)
    for (_, third), down, up, scale in updates:
        rows = weight if third is None else weight.chunk(3)[third]
        rows.flatten(1).addmm_(up.flatten(1).float(), down.flatten(1).float(), alpha=scale)
    return weight
