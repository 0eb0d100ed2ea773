"""The models that stage 2 starts from, in diffusers' form."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...files.tensors import map_tensors
from ...runtime.devices import best_device, fast_dtype
from ...vae.codec import SCALE
from ..autoencoder import SphereVae
from ..starter import HEAD_WIDTH, SIZE_WIDTH, STARTER, TEXT_WIDTH, WIDTHS, encode_words, words_in
from ..unet_files import FAMILIES, UnetMetadata, read_metadata


class Text(NamedTuple):
    """`context` (N, tokens, C) and, for SDXL, `pooled` (N, C). N is 1, or 10 for the starter."""

    context: Tensor
    pooled: Tensor | None


@dataclass(frozen=True)
class Base:
    """A UNet, and the noise schedule that it was trained with."""

    unet: Any
    alphas_cumprod: Tensor
    predicts_v: bool
    latent_scale: float
    metadata: UnetMetadata | None = None  # if it has met patches before

    @property
    def family(self) -> str:
        return FAMILIES.get(self.unet.config.cross_attention_dim, "another UNet")


def build_unet() -> Any:
    """The starter's, with random weights. It predicts v on a zero-SNR schedule.

    On SDXL's schedule a wall's colour shows through the strongest noise, and so small a model
    then never learns to take it from the text.
    """
    from diffusers import UNet2DConditionModel

    return UNet2DConditionModel(
        block_out_channels=WIDTHS,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        layers_per_block=1,
        attention_head_dim=tuple(width // HEAD_WIDTH for width in WIDTHS),  # it counts heads
        cross_attention_dim=TEXT_WIDTH,
        use_linear_projection=True,
        addition_embed_type="text_time",
        addition_time_embed_dim=SIZE_WIDTH // 6,
        projection_class_embeddings_input_dim=TEXT_WIDTH + SIZE_WIDTH,
    )


def starter_base(trained: bool = True) -> tuple[Base, Callable[[str], Text]]:
    """The starter and its text encoder."""
    from diffusers import DDPMScheduler

    unet = build_unet()
    if trained:
        unet.load_state_dict(map_tensors(STARTER))
    noise = DDPMScheduler(1000, 0.00085, 0.012, "scaled_linear", rescale_betas_zero_snr=True)
    base = Base(
        unet, noise.alphas_cumprod, True, SCALE, read_metadata(STARTER) if trained else None
    )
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
        alphas_cumprod = noise.alphas_cumprod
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
    base = Base(unet, alphas_cumprod, predicts_v, pipeline.vae.config.scaling_factor)
    return base, encode, SphereVae(pipeline.vae.requires_grad_(False).to(device), device, dtype)
