"""Decide where light above 1, which editors clip or never see, outlives an edit."""

import torch
from torch import Tensor

from ...filters.spatial import Pad, blur, dilate, erode, push_pull
from .detail import lost_edges

SPOT = 1.5  # pixels over which a highlight is judged, by where its energy lies
STILL_WHITE, DIMMEST = 0.93, 0.4  # shares of a highlight's old brightness
GLARE = 2.0  # light nearby from which an editor that was given it may have rung
RINGING = 0.1  # the contrast that such a ring adds, where a blur or a fill takes it away


def surviving_light(light: Tensor, given: Tensor, after: Tensor, pad: Pad) -> tuple[Tensor, Tensor]:
    """`bright_light`, but only where the edit left the edges of what it was `given` alone.

    Light above 1 holds the shapes of what it lit, so under a blur it would show them again.
    """
    change = after - given.clamp(0, 1)  # the editor's view was filtered otherwise than the light
    survives, glare = bright_light(light, light.clamp(0, 1) + change, pad)
    is_ringing = (glare > 0) & (_contrast(after, pad) > _contrast(given, pad) + RINGING)
    shown = 1 - lost_edges(given.clamp(0, 1), after, pad) * ~is_ringing
    return survives * shown, glare * shown


def bright_light(before: Tensor, after: Tensor, pad: Pad) -> tuple[Tensor, Tensor]:
    """Masks (1, 1, h, w) of where the light of `before` comes back, and where its pixels do.

    A highlight was replaced if it no longer stands out from its surroundings, or dimmed more
    than they did. If `after` has its own light above 1 there, the editor has dealt with it.
    """
    energy, own = ((picture - 1).clamp(min=0) for picture in (before, after))
    now, around = after.clamp(0, 1), 1 - dilate(energy.any(1, keepdim=True).to(energy), 2, pad)
    shown = torch.cat([before.clamp(0, 1), now], 1)
    was_near, is_near = push_pull(shown * around, around, max(shown.shape), pad).chunk(2, 1)
    stands_out = now - is_near > 0.5 * (1 - was_near).clamp(min=0.005)
    in_step = now > STILL_WHITE * (is_near / (was_near + 1e-3)).clamp(DIMMEST, 1)
    flat = _largest(now - is_near) < 0.01
    painted = flat & (_largest(is_near - was_near) > 0.1) & (_largest(1 - now) > 0.01)
    recoloured = (now < DIMMEST * before.clamp(0, 1) - 0.1).any(1, keepdim=True)
    bright = (((now > STILL_WHITE) & ~painted) | (stands_out & in_step)) & ~recoloured
    parts = [part.mean(1, keepdim=True) for part in (energy, energy * bright, own)]
    total, kept, given = blur(torch.cat(parts, 1), SPOT, pad).split(1, 1)
    survives = (kept >= 0.5 * total) & (given <= 0.1 * total)
    return survives.to(before), (survives & (total > GLARE)).to(before)


def _contrast(picture: Tensor, pad: Pad) -> Tensor:
    """The range (1, 1, h, w) of the clipped brightness within a few pixels."""
    grey = picture.clamp(0, 1).mean(1, keepdim=True)
    return dilate(grey, 4, pad) - erode(grey, 4, pad)


def _largest(difference: Tensor) -> Tensor:
    return difference.abs().amax(1, keepdim=True)
