"""The node that paints the sphere with a flat model."""

import logging
import math
from typing import Any

import comfy.model_base
import comfy.sample
import node_helpers
import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.geometry import Equirect, resample_masked
from ...sphere_core.seamless.latent_painting import paint_latents
from ...sphere_core.seamless.repainting import Visit, matching_fov, plan, repaint
from ..generate.wrap_model import unwrapped
from ..host.progress import progress
from ..host.sampling import denoise_input, reject_regional_conditioning, sampling_inputs
from ..host.sockets import FAINT, read_masked, to_image, width_input, with_mask
from ..host.vae import any_codec

STEEP = 40  # degrees of pitch, beyond which a view is of the sky or the ground
NARROWEST = 15.0


class Repaint(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoRepaint",
            display_name="Repaint",
            category="omnipano/edit",
            description="Repair, inpaint, outpaint or add detail, in ordinary views of the sphere.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                io.Model.Input("model", tooltip="An ordinary checkpoint, with no 360 LoRA."),
                io.Vae.Input("vae", tooltip="The checkpoint's own."),
                io.Conditioning.Input("positive", tooltip="What one view of the horizon shows."),
                io.Conditioning.Input("negative", tooltip="What to steer away from."),
                denoise_input(
                    "strength", 0.55, "0.3 adds detail, 0.55 repairs, and 1 paints anew."
                ),
                # Fresh noise at each step is what lets new paint follow the held pixels.
                *sampling_inputs(steps=25, cfg=6.0, sampler="dpmpp_2m_sde"),
                io.Int.Input(
                    "rounds",
                    default=2,
                    min=1,
                    max=4,
                    tooltip="Each is weaker than the last, and has its borders elsewhere.",
                ),
                io.Int.Input(
                    "view_size",
                    default=0,
                    min=0,
                    max=2048,
                    step=32,
                    tooltip="Pixels. 0 is 512 for SD 1.5, and 1024 for other models.",
                ),
                io.Float.Input(
                    "fov",
                    default=0.0,
                    min=0.0,
                    max=120.0,
                    step=1.0,
                    tooltip="Of each view. 0 is the widest that keeps the panorama's detail.",
                ),
                width_input("Scale the panorama to this first. 0 keeps its size."),
                io.Mask.Input("mask", optional=True, tooltip="What to paint. Without it, all."),
                io.Conditioning.Input("sky", optional=True, tooltip="For views that look up."),
                io.Conditioning.Input("ground", optional=True, tooltip="For views that look down."),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        model: Any,
        vae: Any,
        positive: list[Any],
        negative: list[Any],
        strength: float,
        seed: int,
        steps: int,
        cfg: float,
        sampler_name: str,
        scheduler: str,
        rounds: int,
        view_size: int,
        fov: float,
        width: int,
        mask: Tensor | None = None,
        sky: list[Any] | None = None,
        ground: list[Any] | None = None,
    ) -> io.NodeOutput:
        reject_regional_conditioning(
            [*positive, *negative, *(sky or ()), *(ground or ())], "control"
        )
        pixels, holes = _prepare(panorama, mask, width, strength)
        size = view_size or (512 if type(model.model) is comfy.model_base.BaseModel else 1024)
        fov = fov or max(NARROWEST, matching_fov(pixels.shape[-1], size))
        if size % 32 or fov < NARROWEST:
            raise ValueError(f"Use a view_size in steps of 32, and a fov of {NARROWEST:g} or more.")
        flat, codec, seeds = unwrapped(model), any_codec(vae), torch.Generator().manual_seed(seed)

        def paint(view: Tensor, paintable: Tensor, visit: Visit) -> Tensor:
            pitch, own_seed = visit.camera.pitch, int(torch.randint(2**31, (), generator=seeds))
            text = (sky if pitch > STEEP else ground if pitch < -STEEP else None) or positive
            texts = [text, negative]
            if _is_for_inpainting(model):
                hidden = codec.encode(view.lerp(torch.full_like(view, 0.5), paintable))
                extra = {"concat_latent_image": hidden, "concat_mask": paintable}
                texts = [node_helpers.conditioning_set_values(each, extra) for each in texts]
            settings = _steps(steps, visit), cfg, sampler_name, scheduler, *texts

            def sample(latent: Tensor, cells: Tensor) -> Tensor:
                noise = comfy.sample.prepare_noise(latent, own_seed)
                options = {"noise_mask": cells, "seed": own_seed, "disable_pbar": True}
                result: Tensor = comfy.sample.sample(
                    flat, noise, *settings, latent, visit.strength, **options
                )
                return result

            return paint_latents(sample, codec, view, paintable)

        results = []
        for scene, where in zip(pixels.split(1), holes.split(1), strict=True):
            visits = plan(where, size, fov, strength, rounds)
            total = sum(_steps(steps, visit) for visit in visits)
            logging.info(
                "omnipano: repainting %d views of %.0f° in %d steps", len(visits), fov, total
            )
            results.append(repaint(paint, scene, where, visits, progress))
        return io.NodeOutput(to_image(torch.cat(results)))


def _is_for_inpainting(model: Any) -> bool:
    """Whether it takes a mask and the picture with that part hidden, beside the noisy latent."""
    layers = model.model.model_config.unet_config
    return bool(layers.get("in_channels", 0) > 2 * layers.get("out_channels", math.inf))


def _steps(steps: int, visit: Visit) -> int:
    """The end of the checkpoint's usual schedule. KSampler would squeeze all of it in there."""
    return max(1, int(steps * visit.strength + 1e-6))


def _prepare(
    panorama: Tensor, mask: Tensor | None, width: int, strength: float
) -> tuple[Tensor, Tensor]:
    pixels, holes = read_masked(panorama, mask)
    if mask is not None and (holes is None or holes.max() < FAINT):
        raise ValueError(
            "The mask marks nothing, so nothing would change. Paint one, or disconnect it to "
            "repaint the whole sphere."
        )
    if holes is not None and 0 < strength < 1:
        empty = (pixels == 0).all(1, keepdim=True)
        if (holes * empty).sum() > 0.9 * holes.sum():
            raise ValueError("The masked part is empty, and would stay dark. Set strength to 1.")
    if width and width != pixels.shape[-1]:
        pixels, _ = resample_masked(pixels, None, Equirect.of(pixels), Equirect.at_width(width))
        holes = None if holes is None else with_mask(pixels, holes[:, 0])[1]
    return pixels, torch.ones_like(pixels[:, :1]) if holes is None else holes
