"""Decide where light above 1, which editors clip or never see, outlives an edit."""

import torch
from torch import Tensor

from ..image.filters import Pad, blur, dilate, push_pull

SPOT = 1.5  # pixels over which a highlight is judged, by where its energy lies
STILL_WHITE, DIMMEST = 0.97, 0.4  # shares of a highlight's old brightness
GLARE = 2.0  # light nearby from which an editor that was given it may have rung


def surviving_light(before: Tensor, after: Tensor, pad: Pad) -> tuple[Tensor, Tensor]:
    """Masks (1, 1, h, w) of where the light of `before` comes back, and where its pixels do.

    A highlight was replaced if it no longer stands out from its surroundings. If `after` has
    its own light above 1 there, the editor has dealt with it.
    """
    energy, own = ((picture - 1).clamp(min=0).mean(1, keepdim=True) for picture in (before, after))
    shown = torch.cat([picture.clamp(0, 1).mean(1, keepdim=True) for picture in (before, after)], 1)
    around = 1 - dilate((energy > 0).to(energy), 2, pad)
    was, now = shown.split(1, 1)
    stood, stands = (shown - push_pull(shown * around, around, max(shown.shape), pad)).split(1, 1)
    distinct = (stands > 0.5 * stood.clamp(min=0.005)) & (now > DIMMEST * was)
    bright = distinct | (now > STILL_WHITE * was)
    total, kept, given = blur(torch.cat([energy, energy * bright, own], 1), SPOT, pad).split(1, 1)
    survives = (kept >= 0.5 * total) & (given <= 0.1 * total)
    return survives.to(before), (survives & (total > GLARE)).to(before)
