"""ComfyUI's own sampling, on ten patches or six faces that see across their borders."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import comfy.sample
import comfy.samplers
import comfy.utils
import node_helpers
import torch
from comfy.patcher_extension import WrappersMP
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.asig.cube import on_cube
from ...sphere_core.asig.hooks import seam_aware
from ...sphere_core.asig.meshes import Mesh, laid_out, on_patches
from ...sphere_core.asig.padding import seam_pad, size_conditioning
from ...sphere_core.geometry import CubeStrip, Equirect, Icosahedron, resample
from ...sphere_core.geometry.equirect import is_two_to_one
from ...sphere_core.vae.codec import STRIDE
from ..generate.wrap_model import unwrapped
from ..host.families import Settings, sigmas_for
from ..host.latents import SOURCES_KEY, Latent, samples_of, sources_of
from ..host.patches import picture_holder
from ..host.progress import StepCallback
from ..host.sampling import denoise_input, reject_regional_conditioning, sampling_inputs
from ..host.search import aliases
from .sockets import (
    CATEGORY,
    from_sphere_latent,
    to_sphere_latent,
    with_time_axis,
    without_time_axis,
)
from .transformer import blocks_of, seam_aware_blocks
from .unet import WORDS, family_of, is_transformer, metadata_of

SIZE_KEYS = ("height", "width", "crop_h", "crop_w", "target_height", "target_width")


class SAPSampler(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoSAPSampler",
            display_name="SAP Sampler",
            search_aliases=aliases("ASIG, icosahedron, cube faces"),
            category=CATEGORY,
            description="Denoise a sphere's patches or faces together, with seam-aware padding.",
            inputs=[
                io.Model.Input(
                    "model", tooltip="From Load ASIG Model. For the cube, any SD 1.5 or SDXL."
                ),
                io.Conditioning.Input("positive", tooltip="What the scene shows."),
                io.Conditioning.Input("negative", tooltip="What to steer away from."),
                io.Latent.Input("latent", tooltip="From Empty Sphere or Encode Sphere."),
                *sampling_inputs(Settings(30, 7.0, "dpmpp_2m", "karras")),
                denoise_input("denoise", 1.0, "Below 1, an encoded panorama shows through."),
                io.Boolean.Input(
                    "allow_untrained",
                    default=False,
                    advanced=True,
                    tooltip="For research: sample a model that wasn't trained on these patches.",
                ),
                io.Conditioning.Input("sky", optional=True, tooltip="For the cube's top face."),
                io.Conditioning.Input("ground", optional=True, tooltip="For its bottom face."),
                io.Sigmas.Input(
                    "sigmas",
                    optional=True,
                    tooltip="A schedule to follow, in place of steps, scheduler and denoise.",
                ),
            ],
            outputs=[io.Latent.Output(display_name="latent")],
        )

    @classmethod
    def execute(
        cls,
        model: Any,
        positive: list[Any],
        negative: list[Any],
        latent: Latent,
        seed: int,
        steps: int,
        cfg: float,
        sampler_name: str,
        scheduler: str,
        denoise: float,
        allow_untrained: bool,
        sky: list[Any] | None = None,
        ground: list[Any] | None = None,
        sigmas: Tensor | None = None,
    ) -> io.NodeOutput:
        patches, mesh = _for_model(model, *from_sphere_latent(latent))
        cube = isinstance(mesh, CubeStrip)
        every = [*positive, *negative, *(sky or ()), *(ground or ())]
        flat = ["area", "mask", "gligen", "concat_latent_image", "reference_latents"]
        reject_regional_conditioning(every, *flat, *(["control"] if cube else []))
        hooks = [extra.get("hooks") for _, extra in every]
        if holder := picture_holder(model, model.model_options, hooks):
            raise ValueError(
                f"The picture of the control in {holder} would repeat on every face or patch. "
                "Take that control off the model."
            )
        if not allow_untrained:
            _require_trained(model, mesh, every)
        if sky or ground:
            positive = _by_face(mesh, positive, sky or positive, ground or positive)
        sizes = dict(zip(SIZE_KEYS, size_conditioning(mesh.size), strict=True))
        texts = (node_helpers.conditioning_set_values(text, sizes) for text in (positive, negative))
        preview = partial(_as_panorama, model, mesh)
        total = steps if sigmas is None else len(sigmas) - 1
        callback = StepCallback(total, model.load_device, model.model.latent_format, preview)
        pad = torch.clone if cube else seam_pad
        noise = with_time_axis(pad(comfy.sample.prepare_noise(patches, seed)), model)
        settings = Settings(steps, cfg, sampler_name, scheduler)
        by_noise_level = is_transformer(model) and denoise > 0  # Karras's sigmas are no flow's
        if sigmas is None and by_noise_level:
            sigmas = sigmas_for(model, settings, denoise, None)
        samples = comfy.sample.sample(
            enforcing_seams(model, cube),
            *(noise, *settings, *texts, with_time_axis(patches, model), denoise),
            sigmas=sigmas,
            noise_mask=_noise_mask(latent, mesh),
            callback=lambda step, clean, *_: callback(step, clean),
            disable_pbar=not comfy.utils.PROGRESS_BAR_ENABLED,
            seed=seed,
        )
        sampled = to_sphere_latent(pad(without_time_axis(samples)), mesh)
        return io.NodeOutput(sampled | {SOURCES_KEY: sources_of(latent)})


def enforcing_seams(model: Any, cube: bool = False) -> Any:
    """A clone whose patches, or faces, see across their borders."""
    padded, metadata = unwrapped(model), metadata_of(model)
    own_cells = metadata is not None and metadata.own_cells
    wrapper = _join_faces if cube else partial(_enforce_seams, own_cells)
    padded.add_wrapper_with_key(WrappersMP.APPLY_MODEL, "omnipano_seams", wrapper)
    return padded


def _for_model(model: Any, patches: Tensor, mesh: Mesh) -> tuple[Tensor, Mesh]:
    """Latents in the model's own channels and cells. Empty ones are made anew."""
    family_of(model)
    if isinstance(mesh, CubeStrip) and is_transformer(model):
        raise ValueError("The cube needs a UNet. Use SD 1.5 or SDXL, or else Wrap Model.")
    empty = comfy.sample.fix_empty_latent_channels(model, patches, STRIDE)
    channels = model.get_model_object("latent_format").latent_channels
    patches = samples_of({"samples": without_time_axis(empty)}, "The latent", channels)
    return patches, replace(mesh, size=patches.shape[-1])


def _noise_mask(latent: Latent, mesh: Mesh) -> Tensor | None:
    """The cells that may change, from a mask of the panorama."""
    if (mask := latent.get("noise_mask")) is None:
        return None
    height, width = mask.shape[-2:]
    if not is_two_to_one(width, height):
        raise ValueError(
            "This noise mask is not 2:1, so it would repeat on every patch. Use a mask of the "
            "whole panorama."
        )
    return on_patches(mask.reshape(-1, 1, height, width).float(), mesh).mul(2).clamp(0, 1)


def _by_face(mesh: Mesh, sides: list[Any], sky: list[Any], ground: list[Any]) -> list[Any]:
    """One conditioning whose batch gives each face of a cube its own text."""
    if not isinstance(mesh, CubeStrip) or {len(sides), len(sky), len(ground)} != {1}:
        raise ValueError(
            "sky and ground need the cube, and one plain prompt each. Set mesh to cube, and take "
            "out any Conditioning (Combine)."
        )
    entries = [*sides * 4, *sky, *ground]
    tokens = math.lcm(*(context.shape[1] for context, _ in entries))  # repeats change no attention
    contexts = [context.repeat(1, tokens // context.shape[1], 1) for context, _ in entries]
    pooled = [extra.get("pooled_output") for _, extra in entries]
    more = {"pooled_output": torch.cat(pooled)} if all(p is not None for p in pooled) else {}
    return [[torch.cat(contexts), {**sides[0][1], **more}]]


def _join_faces(executor: Any, *args: Any, **kwargs: Any) -> Any:
    with on_cube(executor.class_obj.diffusion_model):
        return executor(*args, **kwargs)


def _enforce_seams(
    own_cells: bool, executor: Any, noisy: Tensor, *args: Any, **kwargs: Any
) -> Tensor:
    """Every clone shares the network, so the hooks last for this one call."""
    network = executor.class_obj.diffusion_model

    def pad(latents: Tensor) -> Tensor:
        return seam_pad(without_time_axis(latents)).view(latents.shape)

    size = noisy.shape[-1]
    with seam_aware_blocks(network, size) if blocks_of(network) else seam_aware(network, own_cells):
        return pad(executor(pad(noisy), *args, **kwargs))


def _as_panorama(model: Any, mesh: Mesh, clean: Tensor) -> Tensor:
    scene = laid_out(without_time_axis(clean[: len(mesh.tiles)]))
    return with_time_axis(
        resample(scene, mesh, Equirect.at_width(4 * mesh.size), "bilinear"), model
    )


def _require_trained(model: Any, mesh: Mesh, conditionings: list[Any]) -> None:
    metadata, stride = metadata_of(model), model.model.latent_format.spacial_downscale_ratio
    if isinstance(mesh, CubeStrip):
        if metadata is not None:
            raise ValueError(
                "These weights were trained on the icosahedron's patches. Set mesh to icosahedron, "
                "or give the cube a stock checkpoint."
            )
        return
    if metadata is None:
        raise ValueError(
            "This model was not trained on patches, so its sphere would be incoherent. Set mesh to "
            "cube, which needs no training on SD 1.5 or SDXL. Or pass it through Load ASIG Model "
            "with trained weights (a Train ASIG template makes them), or turn on allow_untrained."
        )
    if (asked := Icosahedron(mesh.size * stride // STRIDE)) != Icosahedron.at_level(metadata.level):
        raise ValueError(
            f"This model was trained at level {metadata.level}, but the latent is {asked}. "
            f"Set the level to {metadata.level}."
        )
    used = {word for _, extra in conditionings for word in extra.get(WORDS, ())}
    if unknown := sorted(used.difference(metadata.words)):
        raise ValueError(
            f"The starter doesn't know {', '.join(unknown[:8])}. Describe a room's walls and floor "
            f"with: {', '.join(metadata.words[:40])}."
        )
