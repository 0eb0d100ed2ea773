"""ComfyUI's VAE as a codec."""

from typing import Any

from einops import rearrange
from torch import Tensor

from ..sphere_core.vae import Codec, require_finite, require_sdxl_latents
from .sockets import to_image


def sdxl_codec(vae: Any) -> Codec:
    """Wrap a VAE, once it is known to be SDXL's."""

    def encode(pixels: Tensor) -> Tensor:
        return require_finite(vae.encode(to_image(pixels)).float().cpu())

    def decode(latents: Tensor) -> Tensor:
        return require_finite(rearrange(vae.decode(latents), "b h w c -> b c h w").float().cpu())

    require_sdxl_latents(encode)
    return Codec(encode, decode)
