"""ComfyUI's own sampling, on ten patches that see across their borders."""

from typing import Any

import comfy.sample
import comfy.samplers
import comfy.utils
import node_helpers
from comfy.patcher_extension import WrappersMP
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.asig.hooks import seam_aware
from ...sphere_core.asig.padding import seam_pad, size_conditioning, stack
from ...sphere_core.asig.unet_files import UnetMetadata
from ...sphere_core.geometry import Equirect, Icosahedron, resample
from ...sphere_core.geometry.icosahedron import PATCHES
from ..host.families import Settings
from ..host.latents import Latent
from ..host.progress import StepCallback
from ..host.sampling import denoise_input, reject_regional_conditioning, sampling_inputs
from .sockets import CATEGORY, from_sphere_latent, to_sphere_latent
from .unet import WORDS, family_of, metadata_of

SIZE_KEYS = ("height", "width", "crop_h", "crop_w", "target_height", "target_width")


class SAPSampler(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoSAPSampler",
            display_name="SAP Sampler",
            category=CATEGORY,
            description="Denoise a sphere's ten patches together, with seam-aware padding.",
            inputs=[
                io.Model.Input("model", tooltip="From Load ASIG Model."),
                io.Conditioning.Input("positive", tooltip="What the scene shows."),
                io.Conditioning.Input("negative", tooltip="What to steer away from."),
                io.Latent.Input("latent", tooltip="From Empty Sphere or Encode Sphere."),
                *sampling_inputs(Settings(30, 7.0, "dpmpp_2m", "karras")),
                denoise_input("denoise", 1.0, "Below 1, an encoded panorama shows through."),
                io.Boolean.Input(
                    "allow_untrained",
                    default=False,
                    tooltip="For research: sample a model that wasn't trained on these patches.",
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
    ) -> io.NodeOutput:
        patches = from_sphere_latent(latent)
        size = patches.shape[-1]
        family_of(model)
        reject_regional_conditioning(
            [*positive, *negative], "area", "mask", "gligen", "concat_latent_image"
        )
        if "noise_mask" in latent:
            raise ValueError(
                "A noise mask would repeat on all ten patches. Take it off the latent."
            )
        if not allow_untrained:
            _require_trained(metadata_of(model), Icosahedron(size), [*positive, *negative])
        padded = model.clone()
        padded.add_wrapper_with_key(WrappersMP.APPLY_MODEL, "omnipano_seams", _enforce_seams)
        sizes = dict(zip(SIZE_KEYS, size_conditioning(size), strict=True))
        texts = (node_helpers.conditioning_set_values(text, sizes) for text in (positive, negative))
        callback = StepCallback(steps, model.load_device, model.model.latent_format, _as_panorama)
        noise = seam_pad(comfy.sample.prepare_noise(patches, seed))
        samples = comfy.sample.sample(
            *(padded, noise, steps, cfg, sampler_name, scheduler, *texts, patches, denoise),
            callback=lambda step, clean, *_: callback(step, clean),
            disable_pbar=not comfy.utils.PROGRESS_BAR_ENABLED,
            seed=seed,
        )
        return io.NodeOutput(to_sphere_latent(seam_pad(samples)))


def _enforce_seams(executor: Any, noisy: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """Every clone shares the network, so the hooks last for this one call."""
    with seam_aware(executor.class_obj.diffusion_model):
        return seam_pad(executor(seam_pad(noisy), *args, **kwargs))


def _as_panorama(clean: Tensor) -> Tensor:
    size = clean.shape[-1]
    return resample(
        stack(clean[:PATCHES]), Icosahedron(size), Equirect(4 * size, 2 * size), "bilinear"
    )


def _require_trained(
    metadata: UnetMetadata | None, mesh: Icosahedron, conditionings: list[Any]
) -> None:
    if metadata is None:
        raise ValueError(
            "This model was not trained on patches, so its sphere would be incoherent. Pass it "
            "through Load ASIG Model with trained weights (the asig_train workflow makes them), "
            "or turn on allow_untrained."
        )
    if mesh != Icosahedron.at_level(metadata.level):
        raise ValueError(
            f"This model was trained at level {metadata.level}, but the latent is {mesh}. "
            f"Set the level to {metadata.level}."
        )
    used = {word for _, extra in conditionings for word in extra.get(WORDS, ())}
    if unknown := sorted(used.difference(metadata.words)):
        raise ValueError(
            f"The starter doesn't know {', '.join(unknown[:8])}. Describe a room's walls and floor "
            f"with: {', '.join(metadata.words[:40])}."
        )
