"""The node that loads an Omni² model."""

from functools import partial
from pathlib import Path
from typing import Any

from comfy_api.latest import io

from ...omni_core.weights.checkpoint import OMNIGEN, STARTER, download, open_checkpoint
from ...omni_core.weights.lora import open_lora
from ..host.downloads import downloaded
from ..host.folders.models import MODELS, NO_LORA, lora_names, lora_path, model_paths
from ..host.search import aliases
from ..host.sockets import OmniSocket
from ..host.staleness import stamp
from .model import FP8, PRECISIONS, OmniModel

BUNDLED, FROM_HUB = "starter (small demo)", "download hub_name"
LORA_SLOTS = (1, 2, 3)


def _lora_inputs(slot: int) -> list[io.Input]:
    return [
        io.Combo.Input(
            f"lora_{slot}",
            options=[NO_LORA, *lora_names()],
            optional=True,
            tooltip="A peft LoRA for this model, from models/loras.",
        ),
        io.Float.Input(
            f"strength_{slot}",
            default=1.0,
            min=-4.0,
            max=4.0,
            step=0.05,
            optional=True,
            tooltip="1 is as trained; 0 leaves the LoRA out.",
        ),
    ]


def _chosen_loras(inputs: dict[str, Any]) -> list[tuple[Path, float]]:
    slots = ((inputs.get(f"lora_{n}"), inputs.get(f"strength_{n}", 1.0)) for n in LORA_SLOTS)
    return [(lora_path(name), s) for name, s in slots if name and name != NO_LORA and s != 0]


class OmniLoader(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoOmniLoader",
            display_name="Load Omni² Model",
            search_aliases=aliases("Omni2, OmniGen, viewports"),
            category="omnipano/omni²",
            description="Load OmniGen v1 or the small starter, with up to three LoRAs.",
            inputs=[
                io.Combo.Input(
                    "model",
                    options=[BUNDLED, *model_paths(), FROM_HUB],
                    tooltip="A folder in models/omnigen. The bundled starter draws only simple "
                    "rooms: it proves the install and is not for production.",
                ),
                io.Combo.Input(
                    "precision",
                    options=["auto", *PRECISIONS, FP8],
                    optional=True,
                    advanced=True,
                    tooltip="auto is bf16 where the card has it, else fp32. fp16 can overflow. "
                    "fp8 weights take half the memory.",
                ),
                io.String.Input(
                    "hub_name",
                    default=OMNIGEN,
                    optional=True,
                    tooltip=f"For '{FROM_HUB}'. The default puts 7.8 GB in models/omnigen.",
                ),
                *(widget for slot in LORA_SLOTS for widget in _lora_inputs(slot)),
            ],
            outputs=[OmniSocket.Output(display_name="model")],
            hidden=[io.Hidden.unique_id],
        )

    @classmethod
    def fingerprint_inputs(cls, model: str, **inputs: Any) -> object:
        files = [model_paths().get(model, STARTER), *(path for path, _ in _chosen_loras(inputs))]
        return [stamp(path) for path in files]

    @classmethod
    def execute(
        cls, model: str, precision: str = "auto", hub_name: str = OMNIGEN, **slots: Any
    ) -> io.NodeOutput:
        local = {BUNDLED: STARTER, **model_paths()}
        fetch = partial(downloaded, kind=MODELS, node_id=cls.hidden.unique_id)
        base = open_checkpoint(
            download(hub_name.strip(), fetch) if model == FROM_HUB else local[model]
        )
        loras = [open_lora(path, base, strength) for path, strength in _chosen_loras(slots)]
        return io.NodeOutput(OmniModel(base, loras, precision))
