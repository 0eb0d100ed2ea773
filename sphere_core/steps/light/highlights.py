"""The light that clipped windows, lamps and skies lost, by a log-linear fit to real HDRIs."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ...filters.colour import luminance
from ...filters.spatial import blur
from .small_sphere import DEGREE, SMALL, SmallSphere

GROUND = -0.3  # the sine of the latitude below which a panorama shows the ground
CORE, SURROUND = 1.5, 3  # degrees: the deviations of the blurs below


def highlight_cues(small: SmallSphere) -> dict[str, Tensor]:
    """Named planes that broadcast to (2, h, w): for a pixel clipped in two channels, and in all.

    The ground tells how much light there is, and the less that is clipped, the brighter that must
    be. A lamp's edge is hard, and a sky fades into white.
    """
    light = luminance(small.light)
    wholly = small.clipped.amin(1, True)
    is_white = torch.tensor([0.0, 1.0])[:, None, None]

    def blurred(planes: Tensor, degrees: float) -> Tensor:
        return blur(planes, degrees * DEGREE, SMALL.pad)[0]

    def log(value: Tensor | float, floor: float) -> Tensor:
        return torch.as_tensor(value + floor).log()

    below = (small.height < GROUND) + 1e-3  # where the ground is missing, the rest stands in
    unclipped = (1 - wholly) * small.known + 1e-3
    surround = blurred(light * unclipped, SURROUND) / blurred(unclipped, SURROUND)
    return {
        "constant": torch.ones(()),
        "ground": log(small.mean(light, below), 0.002),
        "clipped overhead": log(small.overhead(wholly), 0.001),
        "surround": log(surround, 0.02),
        "height": small.height,
        "white": is_white,
        "core": is_white * blurred(wholly, CORE),
    }


def lost_light(small: SmallSphere, weights: Sequence[float]) -> Tensor:
    """(1, 2, h, w): the multiple of its light that a pixel lost, if two channels or all clipped."""
    cues = highlight_cues(small).values()
    terms = torch.broadcast_tensors(*(w * cue for w, cue in zip(weights, cues, strict=True)))
    return torch.stack(terms).sum(0).exp()[None]


def clipped_shares(clipped: Tensor) -> Tensor:
    """(B, 2, H, W): how far each plane of `lost_light` applies, given each channel's clipping.

    One channel alone counts for nothing. A sky's blue hovers there, and its noise would grow.
    """
    most, least = clipped.amax(1, True), clipped.amin(1, True)
    two_channels = (clipped.sum(1, True) - most - least).clamp(min=0)
    return torch.cat([two_channels, least], 1)
