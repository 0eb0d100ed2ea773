"""Nodes that load ASIG's two kinds of weights."""

from typing import Any

from comfy_api.latest import io

from ...sphere_core.asig.field_files import SHIPPED, load_field
from ..host.folders.models import field_names, field_path, lora_names, lora_path
from ..host.search import aliases
from ..host.staleness import stamp
from .sockets import CATEGORY, FieldSocket
from .unet import StarterClip, starter_model, with_weights

NONE, BUNDLED = "none", "bundled (for the SDXL VAE)"


class ASIGLoader(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoASIGLoader",
            display_name="Load ASIG Model",
            search_aliases=aliases("ASIG, icosahedron, cube faces"),
            category=CATEGORY,
            description="Apply weights that were trained on patches, or load the starter.",
            inputs=[
                io.Combo.Input(
                    "weights",
                    options=[NONE, *lora_names()],
                    tooltip="A file from ASIG training, in the loras folder.",
                ),
                io.Model.Input("model", optional=True, tooltip="Without it, the small starter."),
                io.Clip.Input("clip", optional=True, tooltip="The checkpoint's own."),
            ],
            outputs=[io.Model.Output(display_name="model"), io.Clip.Output(display_name="clip")],
        )

    @classmethod
    def fingerprint_inputs(cls, weights: str, **_: object) -> object:
        return weights != NONE and stamp(lora_path(weights))

    @classmethod
    def execute(cls, weights: str, model: Any = None, clip: Any = None) -> io.NodeOutput:
        if (model is None) != (clip is None):
            raise ValueError("Connect both the checkpoint's model and its clip, or neither.")
        if model is None:
            model, clip = starter_model(), StarterClip()
        elif weights == NONE:
            raise ValueError(
                "A stock checkpoint has never seen patches. Choose weights from the ASIG Trainer, "
                "or disconnect it to try the starter. For the cube, connect it straight to the "
                "sampler."
            )
        return io.NodeOutput(
            model if weights == NONE else with_weights(model, lora_path(weights)), clip
        )


class FieldLoader(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoFieldLoader",
            display_name="Load Field",
            search_aliases=aliases("ASIG, icosahedron, cube faces"),
            category=CATEGORY,
            description="Load the neural field that mends patch borders and renders any camera.",
            inputs=[
                io.Combo.Input(
                    "field",
                    options=[BUNDLED, *field_names()],
                    tooltip="Your own go in models/asig_fields.",
                )
            ],
            outputs=[FieldSocket.Output(display_name="field")],
        )

    @classmethod
    def fingerprint_inputs(cls, field: str) -> object:
        return field != BUNDLED and stamp(field_path(field))

    @classmethod
    def execute(cls, field: str) -> io.NodeOutput:
        return io.NodeOutput(load_field(SHIPPED if field == BUNDLED else field_path(field)))
