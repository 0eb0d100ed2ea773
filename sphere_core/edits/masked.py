"""Fill the masked part of a panorama from a smaller, generated one."""

import torch
from torch import Tensor

from .filters import blur, ramp, resize


def fill_masked(original: Tensor, generated: Tensor, mask: Tensor) -> Tensor:
    """Take `generated` where `mask` (B, 1, H, W) is 1. Where it is 0, pixels stay bit-exact."""
    known = ramp(1 - resize(mask, generated), 0.98, 1)
    matched = generated + _tone_drift(resize(original, generated), generated, known)
    filling = resize(matched, original, "sharp").clamp_(0, 1)
    return torch.where(mask > 0, original.lerp(filling, mask), original)


def _tone_drift(original: Tensor, generated: Tensor, known: Tensor) -> Tensor:
    """How far the model's copy of the `known` pixels is off, carried a few degrees past them.

    Adding it hides the step at the mask's edge. A large difference is other content, not drift.
    """
    error = original - generated
    trust = known * (1 - ramp(error.abs().amax(1, keepdim=True), 0.1, 0.2))
    sigma = generated.shape[-1] / 90
    return blur(error * trust, sigma) / (blur(trust, sigma) + 0.02)
