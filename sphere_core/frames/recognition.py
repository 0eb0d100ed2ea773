"""Tell a sphere from other pictures of its shape: two fisheye circles, or a stereo pair."""

from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional as F

from ..geometry.projection import centres
from ..runtime.memory import as_float

SIDE = 64  # of each half, as it is judged
CLIP_LIKENESS = 0.9  # of a video's successive frames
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
    halves = _halves(picture)
    if _are_circles(halves):
        return DUAL_FISHEYE
    return STEREO_PAIR if _are_two_eyes(halves) else None


def recognise_eyes(picture: Tensor) -> str | None:
    """Which of `BOTH_EYES` a picture (1, 3, H, W) has, if it is plainly two whole spheres."""
    height, width = picture.shape[-2:]
    if min(height, width) < 2 * SIDE or width not in (height, 4 * height):
        return None
    stacked = width == height
    halves = _halves(picture.mT if stacked else picture)
    first, second = halves.mT if stacked else halves
    wraps = (first[:, 0] - first[:, -1]).abs().mean() < 2.5 * first.diff(dim=1).abs().mean()
    parted = (first[-1] - second[0]).abs().mean() > 2 * (first[-1] - first[-2]).abs().mean()
    if _likeness(first, second) < 0.8 or not wraps or (stacked and not parted):
        return None
    return "top and bottom" if stacked else "left and right"


def _halves(picture: Tensor) -> Tensor:
    """The left and the right, small and grey: (2, S, S)."""
    step = max(1, picture.shape[-2] // (4 * SIDE))
    grey = as_float(picture[..., ::step, ::step]).clamp(0, 1).mean(1, keepdim=True)
    return torch.stack(F.adaptive_avg_pool2d(grey, (SIDE, 2 * SIDE))[0, 0].chunk(2, -1))


def _likeness(first: Tensor, second: Tensor) -> float:
    """1 if two pictures are equal. Rows are centred, as a horizon is alike all the way round."""
    first, second = (each - each.mean(-1, keepdim=True) for each in (first, second))
    return float(2 * (first * second).sum() / (first.square().sum() + second.square().sum() + 1e-3))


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
    joined = torch.cat([*halves], -1)
    steps = (joined - joined.roll(1, -1)).abs().mean(0)
    at_joins = steps[[0, SIDE]].min()
    beside = steps[[1, 2, SIDE - 2, SIDE - 1, SIDE + 1, SIDE + 2, -2, -1]].mean()
    framed = halves[..., [0, -1]].quantile(0.9) < 0.03 < halves.median()
    return bool(_likeness(*halves) > 0.7 and (at_joins > 1.8 * beside + 0.005 or framed))


def is_clip(pictures: Tensor) -> bool:
    """Whether a batch (B, C, H, W) is a video: most of its pictures look like the one before."""
    if len(pictures) < 2:
        return False
    small = [torch.cat([*_halves(picture)], -1) for picture in pictures.split(1)]
    alike = [torch.equal(*pair) or _likeness(*pair) > CLIP_LIKENESS for pair in pairwise(small)]
    return 2 * sum(alike) > len(alike)
