"""A sample's noise, drawn where its latents lie."""

import torch
from torch import Tensor


def noise_like(latents: Tensor, generator: torch.Generator) -> Tensor:
    """Standard normal fp32 noise from a CPU `generator`, which seeds another on a GPU."""
    if not latents.is_cpu:
        seed = int(torch.randint(2**62, (), generator=generator))
        generator = torch.Generator(latents.device).manual_seed(seed)
    return torch.randn(latents.shape, generator=generator, device=latents.device)
