"""ComfyUI's VAE on the sphere."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import comfy.model_management as memory
import torch
from torch import Tensor

from ...sphere_core.asig.autoencoder import SphereVae
from ...sphere_core.geometry.icosahedron import PATCHES

MAPS_IN_FLIGHT = 4 * 256  # channels at full size


@contextmanager
def loaded(vae: Any, size: int, tuned: Mapping[str, Tensor] | None = None) -> Iterator[SphereVae]:
    """Make room for patches of `size` pixels. `tuned` weights go on a clone.

    The VAE's own methods are no use here: they cut a scene's batch to fit memory.
    """
    codec, patcher = SphereVae(vae.first_stage_model, vae.device, vae.vae_dtype), vae.patcher
    if tuned:
        patcher = patcher.clone()
        patcher.add_patches({name: ("set", (weight,)) for name, weight in tuned.items()})
    needed = PATCHES * size * size * MAPS_IN_FLIGHT * memory.dtype_size(vae.vae_dtype)
    memory.load_models_gpu([patcher], memory_required=needed, force_full_load=True)
    try:
        yield codec
    except torch.cuda.OutOfMemoryError as error:
        raise RuntimeError(
            f"The GPU has no room for ten patches of {size} pixels, for which the VAE alone needs "
            f"about {needed / 1e9:.0f} GB. Use a lower level. To encode or decode, you can also "
            "start ComfyUI with --cpu-vae; to train, use a LoRA, and don't tune the decoder."
        ) from error
