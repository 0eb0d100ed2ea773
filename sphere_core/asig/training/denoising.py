"""Call diffusers' UNet on patches, outside ComfyUI's samplers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ...geometry import Equirect
from ...geometry.icosahedron import PATCHES
from ...runtime.devices import upload
from ...training.run import Run
from ...vae.codec import CHANNELS
from ..autoencoder import SphereVae
from ..padding import seam_pad, size_conditioning
from ..rendering import decode_sphere, render
from .bases import Base, Text

STEPS, GUIDANCE = 20, 3.0


def predict(base: Base, noisy: Tensor, times: Tensor, texts: Sequence[Text]) -> Tensor:
    """The UNet's fp32 output, on its device, for scenes that each have one of `texts`."""
    device, added = base.unet.device, {}

    def by_patch(parts: Iterable[Tensor]) -> Tensor:
        patches = [part.expand(PATCHES, *part.shape[1:]) for part in parts]
        return upload(torch.cat(patches), device).float()

    if base.unet.config.addition_embed_type:
        sizes = upload(torch.tensor(size_conditioning(noisy.shape[-1])), device)
        pooled = by_patch(text.pooled for text in texts if text.pooled is not None)
        added = {"text_embeds": pooled, "time_ids": sizes.expand(len(noisy), -1)}
    context = by_patch(text.context for text in texts)
    output: Tensor = base.unet(
        upload(noisy, device), upload(times, device), context, added_cond_kwargs=added
    ).sample
    return output.float()


def sample_ddim(
    base: Base,
    text: Text,
    empty: Text,
    size: int,
    seed: int = 0,
    steps: int = STEPS,
    guidance: float = GUIDANCE,
) -> Tensor:
    """One scene's unscaled latents, by diffusers' DDIM. Call it under `seam_aware`."""
    from diffusers import DDIMScheduler

    kind = "v_prediction" if base.predicts_v else "epsilon"
    options = {"prediction_type": kind, "clip_sample": False, "timestep_spacing": "trailing"}
    scheduler = DDIMScheduler(len(base.alphas_cumprod), **options)
    scheduler.alphas_cumprod = base.alphas_cumprod
    scheduler.set_timesteps(steps)
    generator = torch.Generator().manual_seed(seed)
    x = seam_pad(torch.randn(PATCHES, CHANNELS, size, size, generator=generator))
    for time in scheduler.timesteps:
        cond = predict(base, x, time, [text]).cpu()
        uncond = cond if guidance == 1 else predict(base, x, time, [empty]).cpu()
        x = scheduler.step(seam_pad(uncond.lerp(cond, guidance)), time, x).prev_sample
    return x / base.latent_scale


def sample_picture(sample: Callable[[], Tensor], vae: SphereVae, run: Run) -> Tensor:
    """A panorama (3, H, W) of the scene that `sample` draws, to watch a run by."""
    with run.autocast():
        latents = sample()
    with torch.inference_mode():  # as ComfyUI's VAE expects
        frugal = replace(vae, has_room=lambda: False)  # the model fills the card
        sphere = decode_sphere(frugal, latents, None).to("cpu")
        return next(render(sphere, None, [Equirect.at_width(4 * sphere.rgb.shape[-1])]))[0]
