"""The node that samples an Omni² model."""

from collections.abc import Sequence
from functools import partial

import comfy.model_management as memory
import torch
from comfy.latent_formats import SDXL
from comfy_api.latest import io
from einops import rearrange
from torch import Tensor

from ...omni_core.depth_inputs import require_encoding
from ...omni_core.generation import (
    MAX_STEPS,
    Request,
    choose_layout,
    generate,
    plan,
    require_single_views,
    working_bytes,
)
from ...omni_core.prompts import MAX_IMAGES
from ...omni_core.rewording import reworded, rewording_notes
from ...omni_core.suitability import require_editable
from ...omni_core.views import latent_shape
from ...omni_core.weights.metadata import ModelMetadata
from ...sphere_core.geometry import Equirect, Viewports, resample
from ...sphere_core.vae.codec import SCALE
from ..host.latents import (
    DEPTH_KEY,
    INSTRUCTION_KEY,
    PHOTO_KEY,
    SOURCES_KEY,
    Latent,
    from_latent,
    sources_of,
    to_latent,
)
from ..host.progress import StepCallback, noted
from ..host.sampling import seed_input
from ..host.search import aliases
from ..host.sockets import OmniSocket, match_batches
from .model import OmniModel

IMAGE_INPUTS = [f"image_{number}" for number in range(1, MAX_IMAGES + 1)]
Decoded = tuple[Tensor, Viewports | None]


def _guidance_input(name: str, tooltip: str) -> io.Input:
    return io.Float.Input(name, default=0.0, min=0.0, max=30.0, step=0.1, tooltip=tooltip)


class OmniSampler(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoOmniSampler",
            display_name="Omni² Sampler",
            search_aliases=aliases("Omni2, OmniGen, viewports"),
            category="omnipano/omni²",
            description="Generate a panorama from text, or edit one by instruction.",
            inputs=[
                OmniSocket.Input("model", tooltip="From Load Omni² Model."),
                io.String.Input(
                    "prompt",
                    default="A 360 view of a room with red walls",
                    multiline=True,
                    tooltip="A caption, or an instruction. Images come first unless the prompt "
                    "places them with <|image_1|>, <|image_2|> and <|image_3|>.",
                ),
                io.String.Input(
                    "negative",
                    default="",
                    tooltip="What to steer away from. Empty uses the model's own.",
                ),
                seed_input(),
                io.Int.Input("steps", default=50, min=1, max=MAX_STEPS, tooltip="The paper: 50."),
                _guidance_input(
                    "guidance",
                    "How closely to follow the prompt. 0 uses the model's own: for OmniGen, 3 "
                    "for text and 2.5 for an edit.",
                ),
                _guidance_input(
                    "image_guidance",
                    "How closely to follow the images. 0 uses the model's own: for OmniGen, 1.8.",
                ),
                io.Boolean.Input(
                    "allow_untrained",
                    default=False,
                    advanced=True,
                    tooltip="For research: sample six views from a model with no panorama "
                    "training, or let the starter edit a photograph. Neither looks right.",
                ),
                *(
                    io.Latent.Input(
                        name,
                        optional=True,
                        tooltip="A panorama from Encode Views, or one picture from VAE Encode.",
                    )
                    for name in IMAGE_INPUTS
                ),
                io.Latent.Input(
                    "single_view",
                    optional=True,
                    tooltip="Connect an Empty Latent Image to make one ordinary picture of that "
                    "size. Without it, the result is of image_1's kind, or else a panorama.",
                ),
                io.Boolean.Input(
                    "fast",
                    default=False,
                    optional=True,
                    tooltip="Take about a third of the steps, with a better solver and less "
                    "guidance at the end.",
                ),
            ],
            outputs=[
                io.Latent.Output(
                    display_name="latent", tooltip="For Decode Views; one picture, for VAE Decode."
                )
            ],
        )

    @classmethod
    def execute(
        cls,
        model: OmniModel,
        prompt: str,
        negative: str,
        seed: int,
        steps: int,
        guidance: float,
        image_guidance: float,
        allow_untrained: bool,
        fast: bool = False,
        **latents: Latent,
    ) -> io.NodeOutput:
        given = _read_inputs(latents)
        layout, shape = _target(model.spec.metadata, given, allow_untrained)
        batches = match_batches({name: views for name, (views, _) in given.items()})
        images = [batches[name] * SCALE for name in IMAGE_INPUTS if name in batches]
        metadata = model.spec.metadata
        for name in given:
            require_encoding(latents[name].get(DEPTH_KEY, ""), metadata.depth_encoding)
        words = reworded(prompt, metadata.words, has_image=bool(images))
        plans = [
            plan(
                model.spec,
                Request(words, negative, seed + index, steps, guidance, image_guidance, fast),
                [image[index] for image in images],
                shape,
            )
            for index in range(max(map(len, batches.values()), default=1))
        ]
        if images and not (allow_untrained or model.has_loras):
            photograph = latents["image_1"].get(PHOTO_KEY, False)
            require_editable(metadata, words, photograph)
        patcher = model.patcher()
        network, device = patcher.model, patcher.load_device
        memory.load_models_gpu([patcher], memory_required=working_bytes(network, plans[0]))
        total = sum(len(each.times) - 1 for each in plans)
        callback = StepCallback(total, device, SDXL(), partial(_as_panorama, layout))
        results = torch.cat([generate(network, each, device, callback) for each in plans])
        known = {INSTRUCTION_KEY: words, SOURCES_KEY: sources_of(latents.get("image_1"))}
        return io.NodeOutput(
            to_latent(results / SCALE, layout) | known, ui=noted(rewording_notes(prompt, words))
        )


def _as_panorama(layout: Viewports | None, clean: Tensor) -> Tensor:
    stacked, size = rearrange(clean, "1 v c h w -> 1 c (v h) w"), clean.shape[-1]
    if layout is None:
        return stacked
    return resample(stacked, Viewports(size, layout.fov), Equirect(4 * size, 2 * size), "bilinear")


def _read_inputs(latents: dict[str, Latent]) -> dict[str, Decoded]:
    """The connected latents, with the one that decides the result's kind first."""
    images = [name for name in IMAGE_INPUTS if latents.get(name)]
    if images != IMAGE_INPUTS[: len(images)]:
        raise ValueError(f"{images[-1]} is connected, but not all before it. Start at image_1.")
    names = ["single_view", *images] if latents.get("single_view") else images
    return {name: from_latent(latents[name], name) for name in names}


def _target(
    metadata: ModelMetadata, given: dict[str, Decoded], allow_untrained: bool
) -> tuple[Viewports | None, Sequence[int]]:
    """The result's layout, which is None for a single view, and its latent shape."""
    layouts = [layout for _, layout in given.values() if layout]
    if len(layouts) == len(given) and "single_view" not in given:
        layout = choose_layout(metadata, layouts, allow_untrained)
        return layout, latent_shape(layout)
    if layouts:
        raise ValueError(
            "These inputs mix panoramas with single pictures. Take them all from Encode Views, "
            "or all from VAE Encode and Empty Latent Image."
        )
    require_single_views(metadata)
    return None, next(iter(given.values()))[0].shape[1:]
