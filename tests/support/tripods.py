"""A tripod of rods in space, ray-cast in closed form. The finder's own drawings are flat shapes."""

import math
from itertools import pairwise

import torch

from support.sphere import erp_rays

HEIGHT = 1.5  # metres from the camera down to the floor


def rod(origins, rays, start, end, radius):
    """Whether each of some rays (..., 3) passes within `radius` of a segment."""
    start, end = (torch.tensor(point).double() for point in (start, end))

    def across(vectors):
        return vectors - (vectors * rays).sum(-1, keepdim=True) * rays

    near, span = across(start - origins), across(end - start)
    along = (-(near * span).sum(-1) / span.square().sum(-1).clamp(min=1e-12)).clamp(0, 1)
    return (near + along[..., None] * span).norm(dim=-1) < radius


def tripod(rays, origins=0.0, legs=0.025):
    """Booleans (...) of the rays that meet a head and three legs, whose feet are 20° out."""
    hit = rod(origins, rays, (0, -0.3, 0), (0, -0.6, 0), 0.035)
    for bearing in (0.4, 0.4 + math.tau / 3, 0.4 - math.tau / 3):
        foot = 0.55 * math.sin(bearing), -HEIGHT, 0.55 * math.cos(bearing)
        hit |= rod(origins, rays, (0, -0.5, 0), foot, legs)
    return hit


def floor_points(rays):
    return rays * (HEIGHT / (-rays[..., 1:2]).clamp(min=0.05))


def paving(rays):
    """Pale slabs with joints and a grain, as a picture (1, 3, H, W)."""
    x, _, z = floor_points(rays).unbind(-1)
    is_joint = ((x + 0.2) % 0.6 < 0.012) | ((z + 0.1) % 0.6 < 0.012)
    grain = (x * 90).sin() * (z * 70 + (x * 30).cos()).sin()
    tone = torch.where(rays[..., 1] < -0.1, 0.65 + 0.02 * grain - 0.12 * is_joint, 0.5)
    return (tone * torch.tensor([1, 0.96, 0.9])[:, None, None])[None].float()


def photograph(width=768, rays=None, sun=None):
    """The paving with the tripod on it, and the masks (1, 1, H, W) of that and of its shadow."""
    rays = erp_rays(width) if rays is None else rays
    support = (tripod(rays) & (rays[..., 1] < 0))[None, None]
    shadow = torch.zeros_like(support)
    if sun is not None:
        shaded = tripod(sun.expand_as(rays), floor_points(rays), legs=0.015)
        shadow = shaded & (rays[..., 1] < -0.1) & ~support
    return torch.where(support, 0.12, paving(rays) * (1 - 0.45 * shadow)), support, shadow


def fist(rays):
    """The paving behind a finger that curls round the camera, and the mask (1, 1, H, W) of that."""
    joints = [
        (-0.025, -0.05, -0.015),
        (-0.02, -0.045, 0.018),
        (0.012, -0.045, 0.024),
        (0.026, -0.05, 0),
    ]
    shells = [
        torch.stack([rod(0.0, rays, *bone, radius) for bone in pairwise(joints)]).any(0)
        for radius in torch.linspace(0.017, 0.002, 8).tolist()
    ]
    depth = (torch.stack(shells).float().mean(0) * (rays[..., 1] < 0))[None, None]
    skin = torch.tensor([0.85, 0.62, 0.55])[:, None, None] * (0.55 + 0.45 * depth.sqrt())
    return torch.where(depth > 0, skin, paving(rays)), depth > 0
