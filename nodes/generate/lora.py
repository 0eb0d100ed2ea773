"""The node that gives a template a place for a LoRA, which may stay empty."""

from typing import Any

import comfy.sd
import comfy.utils
from comfy_api.latest import io

from ..host.folders.models import NO_LORA, lora_names, lora_path
from ..host.search import aliases
from .controls import CATEGORY


class OptionalLora(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoOptionalLora",
            display_name="Optional LoRA",
            search_aliases=aliases("style"),
            category=CATEGORY,
            description="Apply a LoRA to a model, or none.",
            inputs=[
                io.Model.Input("model", tooltip="The model that the LoRA was trained on."),
                io.Combo.Input(
                    "lora",
                    options=[NO_LORA, *lora_names()],
                    tooltip="A style or a subject, from models/loras. It applies to every pass.",
                ),
                io.Float.Input(
                    "strength",
                    default=1.0,
                    min=-4.0,
                    max=4.0,
                    step=0.05,
                    tooltip="1 is as trained.",
                ),
            ],
            outputs=[io.Model.Output(display_name="model")],
        )

    @classmethod
    def execute(cls, model: Any, lora: str, strength: float) -> io.NodeOutput:
        if lora == NO_LORA or strength == 0:
            return io.NodeOutput(model)
        weights = comfy.utils.load_torch_file(str(lora_path(lora)), safe_load=True)
        tuned, _ = comfy.sd.load_lora_for_models(model, None, weights, strength, 0)
        if _patch_count(tuned) == _patch_count(model):
            raise ValueError(
                f"{lora} fits no layer of this model. Choose a LoRA "
                f"that was trained on it, or {NO_LORA}."
            )
        return io.NodeOutput(tuned)


def _patch_count(model: Any) -> int:
    return sum(map(len, model.patches.values()))
