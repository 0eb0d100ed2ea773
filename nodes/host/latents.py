"""ComfyUI's LATENT, and the layout that ours carry."""

from typing import Any

from einops import rearrange
from torch import Tensor

from ...omni_core.views import latent_shape
from ...sphere_core.frames.metadata import Metadata
from ...sphere_core.geometry import Viewports
from ...sphere_core.vae.codec import CHANNELS
from .sockets import require_values

Latent = dict[str, Any]
LAYOUT_KEY = "omnipano_layout"
SOURCES_KEY = "omnipano_sources"  # the metadata of the pictures that were encoded
PHOTO_KEY, INSTRUCTION_KEY = "omnipano_is_photograph", "omnipano_instruction"
DEPTH_KEY = "omnipano_depth_kind"


def to_latent(views: Tensor, layout: Viewports | None) -> Latent:
    """Unscaled latents (B, V, C, h, w) as a LATENT. With no layout, it is an ordinary one."""
    samples = rearrange(views, "b v c h w -> (b v) c h w")
    return {"samples": samples, **({LAYOUT_KEY: layout} if layout else {})}


def sources_of(latent: Latent | None) -> tuple[Metadata, ...]:
    """The metadata of the pictures that a LATENT was made from, if it was made from any."""
    return tuple((latent or {}).get(SOURCES_KEY, ()))


def samples_of(latent: Latent, name: str, channels: int = CHANNELS) -> Tensor:
    """A LATENT's values in fp32, on the CPU."""
    samples = require_values(latent["samples"], name)
    if samples.ndim < 4 or samples.shape[1] != channels:
        raise ValueError(
            f"{name} has shape {tuple(samples.shape)}, but {channels} channels are needed here. "
            "Make it with the VAE that belongs to this model."
        )
    return samples


def from_latent(latent: Latent, name: str) -> tuple[Tensor, Viewports | None]:
    """A LATENT as unscaled (B, V, C, h, w), and its layout if it holds panoramas."""
    samples = samples_of(latent, name)
    layout: Viewports | None = latent.get(LAYOUT_KEY)
    if layout is None:
        return samples[:, None], None
    if not isinstance(layout, Viewports):
        raise ValueError(f"{name} holds {layout}, not six views. Take it from Encode Views.")
    views, *cell = latent_shape(layout)
    if len(samples) % views or list(samples.shape[1:]) != cell:
        raise ValueError(
            f"{name} should hold {layout}, but a node has resized it or cut its batch. "
            "Connect it straight from Encode Views or the Omni² Sampler."
        )
    return rearrange(samples, "(b v) c h w -> b v c h w", v=views), layout
