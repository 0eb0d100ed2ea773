"""A copy of a VAE's decoder that gradients can pass through."""

import torch

from ..autoencoder import FEATURE_LEVELS, SphereVae


def decoder_copy(vae: SphereVae, device: torch.device) -> SphereVae:
    """A new decoder with the same weights. ComfyUI's layers own memory, and can't be copied."""
    from diffusers import AutoencoderKL

    weights = vae.decoder_weights()
    blocks = sum(".up.0.block." in name and name.endswith("conv1.bias") for name in weights)
    module = AutoencoderKL(
        down_block_types=("DownEncoderBlock2D",) * FEATURE_LEVELS,
        up_block_types=("UpDecoderBlock2D",) * FEATURE_LEVELS,
        block_out_channels=vae.feature_channels()[::-1],
        layers_per_block=blocks - 1,
    )
    del module.encoder
    tuned = SphereVae(module, device, torch.float32)
    for name, weight in tuned.decoder_weights().items():
        weight.copy_(weights[name])
    return tuned
