"""ComfyUI's VAE as a codec."""

from typing import Any

from einops import rearrange
from torch import Tensor

from ...sphere_core.vae.codec import Codec, require_finite, require_sdxl_latents
from .sockets import to_image
from .wrapped_vae import unwrapped_vae


def any_codec(vae: Any) -> Codec:
    """A VAE that was made for video has a time axis in its latents, and gives frames.

    One from Wrap Model is taken as it was, since our nodes also encode flat views and tiles.
    """
    vae = unwrapped_vae(vae)

    def encode(pixels: Tensor) -> Tensor:
        return require_finite(vae.encode(to_image(pixels)).float().cpu())

    def decode(latents: Tensor) -> Tensor:
        return require_finite(
            rearrange(vae.decode(latents), "... h w c -> (...) c h w").float().cpu()
        )

    return Codec(encode, decode)


def sdxl_codec(vae: Any) -> Codec:
    """The codec of a VAE that must be SDXL's."""
    codec = any_codec(vae)
    require_sdxl_latents(codec.encode)
    return codec
