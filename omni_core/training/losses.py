"""Omni²'s training losses. Latents are scaled, (B, V, C, h, w)."""

import torch
from torch import Tensor

# §4.3.2: these change a part of the input, which a plain loss would teach the model to copy.
WEIGHTED_TASKS = ("remove", "add", "light")


def noised(data: Tensor, noise: Tensor, t: Tensor) -> Tensor:
    """Eq. 1, with one time (B,) for all views of a panorama."""
    return noise.lerp(data, t.view(-1, 1, 1, 1, 1))


def flow_loss(velocity: Tensor, data: Tensor, noise: Tensor, weights: Tensor) -> Tensor:
    """Eq. 2 for each sample (B,), as a mean. Weights of 1 give the plain loss."""
    return (weights * (velocity - (data - noise)).square()).flatten(1).mean(1)


def change_weights(source: Tensor, target: Tensor) -> Tensor:
    """Weights for one sample that stress what the edit changed; the less changed, the more.

    The paper gives no formula, so this is OmniGen's. A pair that changes nothing teaches
    nothing, and one that changes everything is not a local edit.
    """
    distance = (target - source).abs()
    mean = distance.mean()
    stress = torch.where(mean > 0.8, 1, (1 / (mean + 1e-6)).clamp(5, 64))
    return torch.where(distance > 0.3, stress, 1) * (mean >= 0.001)
