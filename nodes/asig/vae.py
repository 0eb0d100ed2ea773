"""ComfyUI's VAE on the sphere."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import comfy.model_management as memory
import torch
from torch import Tensor, nn

from ...sphere_core.asig.autoencoder import Keep, SphereVae, is_patchable
from ...sphere_core.asig.patchwise import WORKING_CHANNELS
from ...sphere_core.geometry.icosahedron import PATCHES
from ...sphere_core.runtime.devices import explaining_no_room
from ..host.vae import any_codec
from .sockets import without_time_axis

# Channels at full size: for all ten patches at once, and for those that wait in an encoder.
WHOLE, WAITING = 4 * 256 * PATCHES, 256 * PATCHES


class HostVae(SphereVae):
    """Takes what lies between encoder and decoder from the module: each family has its own."""

    def to_latents(self, encoded: Tensor) -> Tensor:
        with patch.object(self.module, "encoder", nn.Identity()):
            latents: Tensor = self.module.encode(encoded)
        return latents

    def from_latents(self, latents: Tensor) -> Tensor:
        with patch.object(self.module, "decoder", nn.Identity()):
            maps: Tensor = self.module.decode(latents)
        return maps


class LocalVae(SphereVae):
    """ComfyUI's VAE as the `module`, one patch at a time. It has no GroupNorm to share."""

    def __post_init__(self) -> None:
        if any(isinstance(each, nn.GroupNorm) for each in self.module.first_stage_model.modules()):
            raise ValueError("This VAE can't be patched for the sphere. Use the model's own.")

    def encode(self, patches: Tensor) -> Tensor:
        latents = map(any_codec(self.module).encode, patches.split(1))
        return self._pad(without_time_axis(torch.cat([*latents])))

    def decode(self, latents: Tensor, keep: Keep | None = None) -> tuple[Tensor, list[Tensor]]:
        latents = latents.unsqueeze(2) if self.module.latent_dim == 3 else latents
        return self._pad(torch.cat([*map(any_codec(self.module).decode, latents.split(1))])), []

    def feature_channels(self) -> tuple[int, ...]:
        raise ValueError("A field needs the VAE of SDXL, SD 1.5, Flux or FLUX.2. Do without one.")

    def signature(self) -> Tensor:
        weight: Tensor = next(self.module.first_stage_model.parameters())
        return weight.detach().flatten()[:16].float().cpu()


def require_own_vae(model: Any, vae: Any) -> None:
    """Refuse a VAE whose latents the model can't take."""
    if vae.latent_channels != (channels := model.model.latent_format.latent_channels):
        raise ValueError(
            f"This VAE's latents have {vae.latent_channels} channels, but the model takes "
            f"{channels}. Connect the model's own VAE."
        )


@contextmanager
def loaded(vae: Any, size: int, tuned: Mapping[str, Tensor] | None = None) -> Iterator[SphereVae]:
    """Make room for patches of `size` pixels. `tuned` weights go on a clone.

    The VAE's own methods are no use here: they cut a scene's batch to fit memory.
    """
    if not is_patchable(vae.first_stage_model):
        yield LocalVae(vae, vae.device, vae.vae_dtype)
        return
    codec, patcher = HostVae(vae.first_stage_model, vae.device, vae.vae_dtype), vae.patcher
    if tuned:
        patcher = patcher.clone()
        patcher.add_patches({name: ("set", (weight,)) for name, weight in tuned.items()})
    channel = size * size * memory.dtype_size(vae.vae_dtype)
    needed = channel * (WHOLE if size < codec.patchwise_from else WORKING_CHANNELS + WAITING)
    memory.load_models_gpu([patcher], memory_required=1.1 * needed, force_full_load=True)

    def has_room() -> bool:
        """The free memory includes that of weights which can make way."""
        return bool(patcher.get_free_memory(vae.device) > channel * WORKING_CHANNELS)

    remedy = "Use a lower level, or start ComfyUI with --cpu-vae."
    with explaining_no_room(f"patches of {size} pixels", remedy):
        yield replace(codec, has_room=has_room)
