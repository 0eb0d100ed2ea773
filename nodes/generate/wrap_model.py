"""The node that closes the left-right seam under any sampler."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from comfy.model_patcher import create_model_options_clone
from comfy.patcher_extension import WrappersMP
from comfy.sampler_helpers import cleanup_models
from comfy_api.latest import io
from comfy_execution.graph_utils import ExecutionBlocker

from ...sphere_core.runtime.hooking import BypassedError
from ..host.progress import announce, noted
from ..host.search import aliases
from ..host.wrapped_vae import wrapped_vae
from .exact import is_unet, sample_exactly
from .margins import MarginsError, sample_with_margins
from .positions import has_rotary_columns

CATEGORY = "omnipano/generate"
KEY = "omnipano_wrap"
BEST, MARGINS = "exact if possible", "wrapped margins"
EXACT = "Exact: the UNet's convolutions wrap round."
PERIODIC = "Periodic: the transformer's positions repeat once round the sphere."
CHECKED = "Each run checks that this takes effect, and otherwise uses margins."
GENERAL = (
    "Using wrapped margins: an eighth of the width is repeated past the right edge, "
    "and blended back at every step."
)
VIDEO_MODELS = ("WAN", "LTX", "MiniMax")  # the starts of their classes' names
FIRST_FRAME = "For image to video, pass the VAE through this node."
NO_VAE = "Wrap Model has no VAE to pass on. Connect the model's VAE to its vae input."


class WrapModel(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoWrapModel",
            display_name="Wrap Model",
            search_aliases=aliases(
                "360, seamless, text to 360, 360 video, circular padding, skybox"
            ),
            category=CATEGORY,
            description=(
                "Make a model's pictures or videos join up left to right. Decode with Wrap Decode."
            ),
            inputs=[
                io.Model.Input(
                    "model", tooltip="Any image or video model, before or after its LoRAs."
                ),
                io.Combo.Input(
                    "method",
                    options=[BEST, MARGINS],
                    tooltip="Margins also suit a model that other packs have changed.",
                ),
                io.Vae.Input(
                    "vae", optional=True, tooltip="For image to video: the model's own video VAE."
                ),
            ],
            hidden=[io.Hidden.unique_id],
            outputs=[
                io.Model.Output(display_name="model"),
                io.String.Output(display_name="note", tooltip="Says which way it wraps."),
                io.Vae.Output(
                    display_name="vae",
                    tooltip="Give it to an image-to-video node, or its first frame has a seam.",
                ),
            ],
        )

    @classmethod
    def execute(cls, model: Any, method: str, vae: Any = None) -> io.NodeOutput:
        name, wrapped = type(model.model).__name__, unwrapped(model)
        if getattr(model.model.latent_format, "latent_dimensions", 2) < 2:
            raise ValueError(f"A {name} model makes no pictures, so it has no seam to wrap.")
        network = model.model.diffusion_model
        exact = EXACT if is_unet(network) else PERIODIC if has_rotary_columns(network) else None
        sample: Callable[..., Any] = sample_with_margins
        if exact and method == BEST:
            note = f"{exact} {CHECKED}"
            sample = partial(_sample_checked, note, cls.hidden.unique_id)
        else:
            note = GENERAL if exact else f"No exact way is known for {name}. {GENERAL}"
        wrapped.add_wrapper_with_key(WrappersMP.OUTER_SAMPLE, KEY, sample)
        seamless = ExecutionBlocker(NO_VAE) if vae is None else wrapped_vae(vae)
        advice = [FIRST_FRAME] if vae is None and name.startswith(VIDEO_MODELS) else []
        return io.NodeOutput(wrapped, note, seamless, ui=noted([note, *advice]))


def unwrapped(model: Any) -> Any:
    """A clone without our wrap, which shares the weights."""
    clone = model.clone()
    clone.remove_wrappers_with_key(WrappersMP.OUTER_SAMPLE, KEY)
    return clone


def _sample_checked(note: str, node_id: str, executor: Any, *args: Any, **kwargs: Any) -> Any:
    """Sample with the exact wrap. If the model leaves that out, start again with margins."""
    guider = executor.class_obj
    options = create_model_options_clone(guider.model_options)
    conds = {name: [cond.copy() for cond in group] for name, group in guider.conds.items()}
    announce(note, node_id)
    try:
        return sample_exactly(executor, *args, **kwargs)
    except BypassedError as error:
        cause = error.cause
    cleanup_models(guider.conds, guider.loaded_models)
    guider.model_options, guider.conds = options, conds
    logging.warning("omnipano: %s %s", cause, GENERAL)
    announce(f"{cause} {GENERAL}", node_id)
    try:
        return sample_with_margins(executor, *args, **kwargs)
    except MarginsError as error:
        remedy = "Or take out the node that compiles or changes the model."
        raise MarginsError(f"{cause} {error} {remedy}") from None
