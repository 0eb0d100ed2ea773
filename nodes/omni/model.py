"""An Omni² model under ComfyUI's memory management."""

from collections.abc import Sequence
from typing import Any

import comfy.model_management as memory
import comfy.ops
import torch
from comfy.model_patcher import ModelPatcher

from ...omni_core.weights.checkpoint import Checkpoint
from ...omni_core.weights.loading import describe, load_model
from ...omni_core.weights.lora import Lora

PRECISIONS = {"bf16": torch.bfloat16, "fp32": torch.float32, "fp16": torch.float16}
FP8, EIGHT_BITS = "fp8 weights", torch.float8_e4m3fn


class OmniModel:
    """Reads its weights when they are first needed, so a bad request never waits for them."""

    def __init__(self, base: Checkpoint, loras: Sequence[Lora], precision: str) -> None:
        if precision == FP8 and not memory.supports_cast(memory.get_torch_device(), EIGHT_BITS):
            raise ValueError("This device can't hold fp8 weights. Set precision to auto.")
        self.spec = describe(base, loras)
        self.path, self.has_loras, self.precision = base.path, bool(loras), precision
        self._files: tuple[Checkpoint, Sequence[Lora]] | None = (base, loras)
        self._patcher: Any = None

    def patcher(self) -> Any:
        """The ModelPatcher through which ComfyUI moves the transformer, its `model`."""
        if self._files:
            device = memory.get_torch_device()
            dtype, storage = _dtypes(self.precision, device)
            omni = load_model(*self._files, ops=comfy.ops.manual_cast, dtype=dtype, storage=storage)
            self._patcher = ModelPatcher(omni.network, device, memory.unet_offload_device())
            self._files = None
        return self._patcher

    def get_models(self) -> list[Any]:
        """How ComfyUI finds the patchers in a node's output."""
        return [self._patcher] if self._patcher else []


def _dtypes(precision: str, device: torch.device) -> tuple[torch.dtype, torch.dtype]:
    """(compute, storage). A card with no bf16 computes in fp32 but keeps the weights small."""
    if precision in PRECISIONS:
        return PRECISIONS[precision], PRECISIONS[precision]
    compute = torch.bfloat16 if memory.should_use_bf16(device) else torch.float32
    if precision == FP8:
        return compute, EIGHT_BITS
    return compute, torch.float32 if device.type == "cpu" else torch.bfloat16
