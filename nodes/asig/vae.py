"""ComfyUI's VAE on the sphere."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import comfy.model_management as memory
import torch
from torch import Tensor

from ...sphere_core.asig.autoencoder import SphereVae
from ...sphere_core.geometry.icosahedron import PATCHES
from ...sphere_core.runtime.devices import explaining_no_room

# Channels at full size: for all ten patches at once, for one at work, and for those that wait.
WHOLE, WORKING, WAITING = 4 * 256 * PATCHES, 6 * 256, 256 * PATCHES


@contextmanager
def loaded(vae: Any, size: int, tuned: Mapping[str, Tensor] | None = None) -> Iterator[SphereVae]:
    """Make room for patches of `size` pixels. `tuned` weights go on a clone.

    The VAE's own methods are no use here: they cut a scene's batch to fit memory.
    """
    codec, patcher = SphereVae(vae.first_stage_model, vae.device, vae.vae_dtype), vae.patcher
    if tuned:
        patcher = patcher.clone()
        patcher.add_patches({name: ("set", (weight,)) for name, weight in tuned.items()})
    channel = size * size * memory.dtype_size(vae.vae_dtype)
    needed = channel * (WHOLE if size < codec.patchwise_from else WORKING + WAITING)
    memory.load_models_gpu([patcher], memory_required=1.1 * needed, force_full_load=True)
    roomy = patcher.get_free_memory(vae.device) > needed  # with the weights that can make way
    remedy = "Use a lower level, or start ComfyUI with --cpu-vae."
    with explaining_no_room(f"patches of {size} pixels", remedy):
        yield codec if roomy else replace(codec, store=torch.device("cpu"))
