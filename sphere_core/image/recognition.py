"""Tell a sphere from other pictures of its shape: two fisheye circles, or a stereo pair."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..geometry.projection import centres

SIDE = 64  # of each half, as it is judged
REMEDY = "If it is one sphere after all, pass it through Reproject, or convert it --from equirect."
DUAL_FISHEYE = (
    "looks like the two circles of a dual fisheye. Read it as dual-fisheye, with Reproject or "
    f"convert's --from. {REMEDY}"
)
STEREO_PAIR = (
    "looks like a stereo pair, side by side. Read its left eye as equirect-180, with Reproject or "
    f"convert's --from and --eye. {REMEDY}"
)


def recognise_impostor(picture: Tensor) -> str | None:
    """What a 2:1 picture (1, 3, H, W) is and how to read it, if it is plainly no sphere.

    The limits lie well clear of 53 Poly Haven photographs and of ray-cast rooms.
    """
    if picture.shape[-2] < SIDE:
        return None
    step = max(1, picture.shape[-2] // (4 * SIDE))
    grey = picture[..., ::step, ::step].clamp(0, 1).mean(1, keepdim=True)
    halves = torch.stack(F.adaptive_avg_pool2d(grey, (SIDE, 2 * SIDE))[0, 0].chunk(2, -1))
    if _are_circles(halves):
        return DUAL_FISHEYE
    return STEREO_PAIR if _are_two_eyes(halves) else None


def _are_circles(halves: Tensor) -> bool:
    """Whether each half (2, S, S) is black in all its corners, and lit in each part of its rim."""
    u = centres(SIDE, halves)
    radius = torch.hypot(u, u[:, None])
    corners = halves[:, radius > 1.1]
    rim = (radius > 0.7) & (radius < 0.9)
    steep = u[:, None].abs() > u.abs()
    sectors = [steep & (u[:, None] < 0), steep & (u[:, None] > 0), ~steep]
    lit = min(float(half[rim & sector].mean()) for half in halves for sector in sectors)
    return float(corners.quantile(0.95)) < min(0.1, lit / 2)


def _are_two_eyes(halves: Tensor) -> bool:
    """Whether the halves (2, S, S) show the same things, and yet don't join up as a sphere's do."""
    left, right = halves - halves.mean(-1, keepdim=True)  # a horizon is alike all the way round
    likeness = 2 * (left * right).sum() / (left.square().sum() + right.square().sum() + 1e-3)
    joined = torch.cat([*halves], -1)
    steps = (joined - joined.roll(1, -1)).abs().mean(0)
    at_joins = steps[[0, SIDE]].min()
    beside = steps[[1, 2, SIDE - 2, SIDE - 1, SIDE + 1, SIDE + 2, -2, -1]].mean()
    framed = halves[..., [0, -1]].quantile(0.9) < 0.03 < halves.median()
    return bool(likeness > 0.7 and (at_joins > 1.8 * beside + 0.005 or framed))
