"""Soft shadows and ambient occlusion in closed form, so that neither has any noise.

Points and normals are (3, B, T, S), in T bundles of S neighbours. Each part stands in as a box.
"""

import torch
from torch import Tensor

from .culling import bounding_spheres, crosses, in_frames, pairs_in
from .scene import LABELS
from .stage import Lights, Stage, of_parts
from .vectors import dot, largest, length, rotate, slab_share, smallest

# The radius of each kernel, its weight, and whether it heeds more than the bulk of furniture.
# They were tuned by eye, for creases, contact shadows and the space under tables.
KERNELS = ((0.035, 0.8, True), (0.14, 1.3, True), (0.45, 2.6, False))
MOST_BLUR = 0.02  # metres
RETURNED = 0.65  # an occluder gives back this share of the light that its albedo would in the open


def visibility(
    stage: Stage, light: Lights, points: Tensor, own: Tensor, footprint: Tensor, lit: Tensor
) -> Tensor:
    """The share (B, T, S) of a light that points see, in the bundles where any is `lit`.

    A point isn't shadowed by its `own` part, which is an index into all B * P. No shadow is
    sharper than its `footprint`, so none aliases.
    """
    solids, half = stage.solids, stage.occluders[..., None, :]
    centres, radii = bounding_spheres(points)
    local = in_frames(solids, centres)
    distance = (length(light.position - centres) - radii).clamp_(min=1e-3)
    way = ((length(local.abs() + half) + radii) / distance).clamp_(max=1)
    blur = footprint.clamp(max=MOST_BLUR).flatten(0, 1)
    margin = radii + light.radius[0] * way + MOST_BLUR
    candidates = crosses(local, in_frames(solids, light.position) - local, half + margin, 1)
    candidates &= stage.casts_shadow[:, None] & lit.any(-1, keepdim=True)

    hidden = torch.zeros_like(points[0]).flatten(0, 1)
    for pairs in pairs_in(candidates, points.shape[-1]):
        axes, centre = of_parts(solids.axes, pairs.part), of_parts(solids.centre, pairs.part)
        starts = rotate(axes, points.flatten(1, 2).index_select(1, pairs.bundle) - centre)
        source = rotate(axes, light.position[:, pairs.room, 0] - centre)
        radius = light.radius[0, pairs.room, 0]
        box = of_parts(stage.occluders, pairs.part)
        share = hidden_share(starts, source, radius, box, blur.index_select(0, pairs.bundle))
        share *= own.flatten(0, 1).index_select(0, pairs.bundle) != pairs.part
        hidden.index_add_(0, pairs.bundle, share)
    return (1 - hidden).clamp_(min=0).view_as(lit)


def hidden_share(
    points: Tensor, source: Tensor, radius: Tensor, half: Tensor, blur: Tensor
) -> Tensor:
    """The share of a round light that a box hides from points, all in the box's frame (3, ...).

    Along a ray, a box's silhouette is the overlap of three slabs, one for each direction of its
    edges. Each covers a share of the cone towards the light, taken where that passes the box.
    """
    towards = source - points
    distance = length(towards)
    towards /= distance
    ahead = dot(points.clamp(-half, half).sub_(points), towards)
    passing = points.addcmul(towards, ahead).clamp_(-half, half)
    along = dot(passing.sub_(points), towards)
    cone = along.div_(distance).clamp_(0, 1).mul_(radius).clamp_(min=blur)

    first, second = towards.roll(1, 0), towards.roll(2, 0)
    offset = (points.roll(1, 0) * second).addcmul_(points.roll(2, 0), first, value=-1)
    extent = (half.roll(1, 0) * second.abs()).addcmul_(half.roll(2, 0), first.abs())
    scale = (first * first).addcmul_(second, second).add_(1e-12).sqrt_()
    shares = slab_share(offset, extent.add_(1e-6), scale.mul_(cone))

    before_light = dot(source - source.clamp(-half, half), towards)
    is_between = before_light.mul_(3 / radius).add_(1).clamp_(0, 1).mul_(ahead >= 0)
    return smallest(shares).mul_(largest(shares)).mul_(is_between)


def openness(stage: Stage, points: Tensor, normals: Tensor, own: Tensor) -> Tensor:
    """The share (3, B, T, S) of the room's bounced light that reaches points past nearby parts.

    This is volumetric obscurance: the share of a kernel above the surface that parts fill. What
    they reflect is given back in their own colour.
    """
    solids, size = stage.solids, points.shape[-1]
    absorbed = 1 - RETURNED * (stage.materials[:3] + stage.materials[3:6]) / 2
    is_dark = stage.materials[-1] == 0
    is_furniture = stage.casts_shadow & (stage.labels != LABELS.index("wall"))
    optical_depth = torch.zeros_like(points).flatten(1, 2)
    for radius, weight, heeds_all in KERNELS:
        middles = points.add(normals, alpha=radius)
        centres, radii = bounding_spheres(middles)
        gaps = largest(in_frames(solids, centres).abs_() - stage.occluders[..., None, :])
        heeded = is_dark & (stage.exists if heeds_all else is_furniture)
        # A table top hides as much as a block does, so it counts as if it were deep.
        thinnest = smallest(stage.occluders).clamp(min=radius / 12)
        most_filled = slab_share(torch.zeros_like(thinnest), thinnest, radius)
        gain = weight / torch.where(is_furniture, most_filled, 1)
        for pairs in pairs_in((gaps < radii + radius) & heeded[:, None], size):
            axes, centre = of_parts(solids.axes, pairs.part), of_parts(solids.centre, pairs.part)
            local = rotate(axes, middles.flatten(1, 2).index_select(1, pairs.bundle) - centre)
            x, y, z = slab_share(local, of_parts(stage.occluders, pairs.part), radius)
            filled = (x * y).mul_(z).mul_(own.flatten(0, 1)[pairs.bundle] != pairs.part)
            optical_depth.index_add_(
                1, pairs.bundle, filled * of_parts(absorbed * gain, pairs.part)
            )
    return optical_depth.neg_().exp_().view_as(points)
