"""The models that stage 2 starts from, in diffusers' form."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..devices import best_device, fast_dtype
from ..files.tensors import map_tensors
from ..vae import SCALE
from .autoencoder import SphereVae
from .starter import STARTER, build_unet, encode_words, words_in
from .unet_files import FAMILIES, Card, read_card


class Text(NamedTuple):
    """`context` (N, tokens, C) and, for SDXL, `pooled` (N, C). N is 1, or 10 for the starter."""

    context: Tensor
    pooled: Tensor | None


@dataclass(frozen=True)
class Base:
    """A UNet, and the noise that it was trained with: `signal` is each timestep's alpha bar."""

    unet: Any
    signal: Tensor
    predicts_v: bool
    latent_scale: float
    card: Card | None = None  # if it has met patches before

    @property
    def family(self) -> str:
        return FAMILIES.get(self.unet.config.cross_attention_dim, "another UNet")


def starter_base(trained: bool = True) -> tuple[Base, Callable[[str], Text]]:
    """The starter and its text encoder."""
    from diffusers import DDPMScheduler

    unet = build_unet()
    if trained:
        unet.load_state_dict(map_tensors(STARTER))
    noise = DDPMScheduler(1000, 0.00085, 0.012, "scaled_linear", rescale_betas_zero_snr=True)
    base = Base(unet, noise.alphas_cumprod, True, SCALE, read_card(STARTER) if trained else None)
    return base, lambda caption: Text(*encode_words(words_in(caption)))


def pipeline_base(source: str) -> tuple[Base, Callable[[str], Text], SphereVae]:
    """SDXL or SD 1.5 from a hub name or a diffusers folder, with its text encoder and VAE."""
    from diffusers import DiffusionPipeline

    device = best_device()
    dtype = fast_dtype(device)
    try:
        pipeline = DiffusionPipeline.from_pretrained(
            source, use_safetensors=True, torch_dtype=dtype
        )
        unet, noise = pipeline.unet, pipeline.scheduler
        signal = noise.alphas_cumprod
    except (OSError, ValueError, AttributeError) as error:
        raise OSError(
            f"Couldn't load {source} as SDXL or SD 1.5 ({error}). Name a diffusers folder or a hub "
            "model. To train on a single checkpoint file, use the ASIG Trainer node."
        ) from error

    @torch.no_grad()
    def encode(caption: str) -> Text:
        context, _, *pooled = pipeline.encode_prompt(
            caption, device="cpu", num_images_per_prompt=1, do_classifier_free_guidance=False
        )
        return Text(context, pooled[0] if pooled else None)

    predicts_v = noise.config.prediction_type == "v_prediction"
    base = Base(unet, signal, predicts_v, pipeline.vae.config.scaling_factor)
    return base, encode, SphereVae(pipeline.vae.requires_grad_(False).to(device), device, dtype)
