"""The SDXL VAE as two plain functions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from einops import repeat
from torch import Tensor
from torch.nn import functional as F

from ..files.tensors import map_tensors
from ..runtime.devices import best_device, fast_dtype
from ..runtime.hub import fetching, library
from ..runtime.memory import is_finite
from .kl_autoencoder import KLAutoencoder

SDXL_VAE = "stabilityai/sdxl-vae"
WEIGHTS = "diffusion_pytorch_model.safetensors"
REMEDY = f"Check your connection, or name a folder with config.json and {WEIGHTS} of {SDXL_VAE}."
SCALE = 0.13025  # brings its latents to about unit variance
CHANNELS = 4
STRIDE = 8

# Four flat colours, and the mean latent that the SDXL VAE gives each, as (channel, y, x).
_PROBE = [[[0.85, 0.2], [0.2, 0.9]], [[0.2, 0.7], [0.3, 0.9]], [[0.2, 0.3], [0.85, 0.85]]]
_PROBE_LATENT = [
    [[-11.1, -3.5], [0.5, 11.2]],
    [[-10.9, 7.4], [11.7, 1.5]],
    [[2.0, 8.4], [-14.8, 4.4]],
    [[-8.8, 2.0], [1.0, -4.5]],
]
_PROBE_TOLERANCE = 0.6  # relative error; SD 1.5's VAE, which has the same shape, is off by 1.2


@dataclass(frozen=True)
class Codec:
    """Pictures (N, 3, H, W) in 0..1 to unscaled latents (N, 4, H/8, W/8), and back."""

    encode: Callable[[Tensor], Tensor]
    decode: Callable[[Tensor], Tensor]


def require_sdxl_latents(encode: Callable[[Tensor], Tensor]) -> None:
    """Reject a VAE whose latents mean something else, by encoding a small known picture."""
    latent = require_finite(encode(repeat(torch.tensor(_PROBE), "c y x -> 1 c (y 32) (x 32)")))
    expected = torch.tensor(_PROBE_LATENT)
    if (
        latent.shape != (1, CHANNELS, 64 // STRIDE, 64 // STRIDE)
        or (F.avg_pool2d(latent, 4) - expected).norm() > _PROBE_TOLERANCE * expected.norm()
    ):
        raise ValueError(
            "This is not the SDXL VAE, so its pictures would be noise. Load sdxl_vae.safetensors "
            f"from {SDXL_VAE}, or the VAE of any SDXL checkpoint."
        )


def require_finite(values: Tensor) -> Tensor:
    """Pass on what a VAE gave, unless it would make a black picture."""
    if not is_finite(values):
        raise FloatingPointError(
            "The VAE gave NaN or infinite values, as SDXL's does in fp16. Run it in bf16 or fp32: "
            "start ComfyUI without --fp16-vae."
        )
    return values


def load_vae(source: str = SDXL_VAE) -> tuple[Any, torch.device, torch.dtype]:
    """diffusers' module for a hub name or folder, with the device and precision that it is in."""
    device = best_device()
    dtype = fast_dtype(device)
    kind = library("diffusers").AutoencoderKL
    with fetching(source, "VAE", REMEDY):
        vae = kind.from_pretrained(source, use_safetensors=True, torch_dtype=dtype)
    return vae.requires_grad_(False).to(device, memory_format=torch.channels_last), device, dtype


def load_codec(source: str = SDXL_VAE) -> Codec:
    """The codec of a hub name or diffusers folder. It gives fp32 where its input lies."""
    with fetching(source, "VAE", REMEDY):
        codec = build_codec(map_tensors(weights_file(source)), best_device())
        require_sdxl_latents(codec.encode)
    return codec


def weights_file(source: str) -> Path:
    """The file of a hub name or diffusers folder that holds the weights."""
    from huggingface_hub import hf_hub_download

    is_local = Path(source).is_dir()
    return Path(source, WEIGHTS) if is_local else Path(hf_hub_download(source, WEIGHTS))


def build_codec(weights: Mapping[str, Tensor], device: torch.device, batch_size: int = 1) -> Codec:
    """A codec that passes `batch_size` pictures at once, and gives fp32 where its input lies.

    `weights` have diffusers' names, and may leave out the half that is never called.
    """
    dtype = fast_dtype(device)

    def place(tensor: Tensor) -> Tensor:
        layout = torch.channels_last if tensor.ndim == 4 else torch.preserve_format
        return tensor.to(device, dtype, copy=True, memory_format=layout)

    def encode(pixels: Tensor) -> Tensor:
        means = [vae.encode(place(2 * batch - 1)) for batch in pixels.split(batch_size)]
        return torch.cat(means).float().to(pixels.device).contiguous()

    def decode(latents: Tensor) -> Tensor:
        pixels = torch.cat([vae.decode(place(batch)) for batch in latents.split(batch_size)])
        return (pixels.float().to(latents.device) / 2 + 0.5).clamp(0, 1)

    vae = KLAutoencoder({name: place(weight) for name, weight in weights.items()})
    return Codec(encode, decode)
