"""Call diffusers' UNet on patches, outside ComfyUI's samplers."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import torch
from torch import Tensor

from ..geometry.icosahedron import PATCHES
from ..vae import CHANNELS, STRIDE
from .bases import Base, Text
from .padding import seam_pad

STEPS, GUIDANCE = 20, 3.0


def size_conditioning(latent_size: int) -> list[int]:
    """SDXL's original size, crop and target size: each patch is a whole picture."""
    side = STRIDE * latent_size
    return [side, side, 0, 0, side, side]


def predict(base: Base, noisy: Tensor, times: Tensor, texts: Sequence[Text]) -> Tensor:
    """The UNet's fp32 output, on its device, for scenes that each have one of `texts`."""
    device, added = base.unet.device, {}

    def by_patch(parts: Iterable[Tensor]) -> Tensor:
        patches = [part.expand(PATCHES, *part.shape[1:]) for part in parts]
        return torch.cat(patches).to(device, torch.float32)

    if base.unet.config.addition_embed_type:
        sizes = torch.tensor(size_conditioning(noisy.shape[-1]), device=device)
        pooled = by_patch(text.pooled for text in texts if text.pooled is not None)
        added = {"text_embeds": pooled, "time_ids": sizes.expand(len(noisy), -1)}
    context = by_patch(text.context for text in texts)
    output: Tensor = base.unet(
        noisy.to(device), times.to(device), context, added_cond_kwargs=added
    ).sample
    return output.float()


def sample_ddim(
    base: Base,
    text: Text,
    empty: Text,
    size: int,
    seed: int = 0,
    steps: int = STEPS,
    guidance: float = GUIDANCE,
    pad: Callable[[Tensor], Tensor] = seam_pad,
) -> Tensor:
    """One scene's unscaled latents by DDIM (Song et al., 2021). Call it under `seam_aware`."""
    generator = torch.Generator().manual_seed(seed)
    x = clean = pad(torch.randn(PATCHES, CHANNELS, size, size, generator=generator))
    for now, then in pairwise(torch.linspace(len(base.signal) - 1, 0, steps + 1).round().long()):
        free, told = (predict(base, x, now, [each]).cpu() for each in (empty, text))
        output, a, b = pad(free.lerp(told, guidance)), base.signal[now], base.signal[then]
        if base.predicts_v:
            clean = a.sqrt() * x - (1 - a).sqrt() * output
        else:
            clean = (x - (1 - a).sqrt() * output) / a.sqrt()
        x = b.sqrt() * clean + ((1 - b) / (1 - a)).sqrt() * (x - a.sqrt() * clean)
    return clean / base.latent_scale
