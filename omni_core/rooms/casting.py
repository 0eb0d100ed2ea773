"""Find the nearest part along bundles of rays, and the surface there."""

from typing import NamedTuple

import torch
from torch import Tensor

from .culling import bounding_spheres, crosses, in_frames, pairs_in, slab_test
from .stage import Solids, Stage, of_parts
from .vectors import dot, largest, length, rotate, unit

FAR = 1000.0  # metres; the depth of a ray that meets nothing
NEWTON_STEPS = 4
ON_SURFACE = 0.01  # of a rounding's radius
CURVED = 3  # the face of a hit on a rounding; the flat faces are 0, 1 and 2, by their axis
FACES = 4
SURFACE_BITS = 20


class Hits(NamedTuple):
    """For each ray (B, T, S): the distance, and the surface as `FACES` * part + face."""

    depth: Tensor
    surface: Tensor


def cast(stage: Stage, origins: Tensor, directions: Tensor) -> Hits:
    """Cast unit rays (3, T, S) in every room, from origins (3, B, T, S) or (3, B, T, 1).

    A positive float orders as its bits do, so one integer minimum keeps the nearest depth together
    with its surface, in whatever order the device takes the pairs.
    """
    rooms, parts = stage.exists.shape
    _, bundles, size = directions.shape
    nearest = _packed(directions.new_full((1, 1), FAR), 0).repeat(rooms * bundles, size)
    candidates = _candidates(stage, origins, directions)
    is_round = largest(stage.solids.curvature)[:, None] > 0
    for rounded, chosen in ((False, ~is_round), (True, is_round)):
        for pairs in pairs_in(candidates & chosen, size):
            solids = Solids(*(of_parts(field, pairs.part) for field in stage.solids))
            starts = origins.flatten(1, 2).index_select(1, pairs.bundle)
            rays = directions.index_select(1, pairs.bundle % bundles)
            depth, face = _intersect(solids, starts, rays, rounded)
            keys = _packed(depth, face + FACES * (pairs.part % parts))
            nearest.scatter_reduce_(0, pairs.bundle[:, None].expand_as(keys), keys, "amin")
    nearest = nearest.view(rooms, bundles, size)
    depth = (nearest >> SURFACE_BITS).int().view(torch.float32)
    return Hits(depth, (nearest & (2**SURFACE_BITS - 1)).int())


def local_normals(solids: Solids, points: Tensor, face: Tensor) -> Tensor:
    """Unit normals (3, ...) at points on those faces of their parts, in the parts' frames."""
    local = rotate(solids.axes, points - solids.centre)
    flat = torch.stack([face == axis for axis in range(3)]) * local.sign()
    return torch.where(face == CURVED, unit(_rounding(solids, local)[1]), flat)


def _packed(depth: Tensor, surface: Tensor | int) -> Tensor:
    return (depth.view(torch.int32).long() << SURFACE_BITS) | surface


def _candidates(stage: Stage, origins: Tensor, directions: Tensor) -> Tensor:
    """(B, T, P): whether a bundle's middle ray meets a part that is grown by the bundle's width."""
    solids = stage.solids
    start, start_radius = bounding_spheres(origins)
    middle, spread = bounding_spheres(directions[:, None])
    local, half = in_frames(solids, start), solids.half[..., None, :]
    farthest = length(local.abs() + half) + start_radius
    margin = start_radius + spread * farthest.clamp_(max=FAR)
    steps = rotate(solids.axes[..., None, :], middle)
    return crosses(local, steps, half + margin, FAR) & stage.exists[:, None]


def _intersect(
    solids: Solids, origins: Tensor, directions: Tensor, rounded: bool
) -> tuple[Tensor, Tensor]:
    """The distance (N, S) to each pair's part, or `FAR`, and the face that is hit."""
    origins, directions = (
        rotate(solids.axes, origins - solids.centre),
        rotate(solids.axes, directions),
    )
    entries, leaves = slab_test(origins, directions, solids.half)
    entry = largest(entries)
    face = torch.where(entry == entries[2], 2, entry == entries[1])
    if not rounded:
        return torch.where((entry > 0) & (entry <= leaves), entry, FAR), face
    start = entry.clamp(min=0)
    depth, excess = _newton(solids, origins, directions, start, leaves)
    is_hit = (excess < ON_SURFACE) & (depth > 0) & (depth < leaves)
    return torch.where(is_hit, depth, FAR), torch.where(depth > entry + 1e-5, CURVED, face)


def _newton(
    solids: Solids, origins: Tensor, directions: Tensor, depth: Tensor, leaves: Tensor
) -> tuple[Tensor, Tensor]:
    """Step from the box to the rounded surface inside it, and say how far outside rays still are.

    The shape is convex, so Newton's method never overshoots, and a ray that turns away has missed.
    """
    excess, gradient = _rounding(solids, origins.addcmul(directions, depth))
    for _ in range(NEWTON_STEPS):
        approach = dot(gradient, directions).neg_().clamp_(min=1e-6)
        depth = torch.minimum(depth.addcdiv(excess.sub_(1e-4).clamp_(min=0), approach), leaves)
        excess, gradient = _rounding(solids, origins.addcmul(directions, depth))
    return depth, excess


def _rounding(solids: Solids, local: Tensor) -> tuple[Tensor, Tensor]:
    """The implicit function of the rounded shape, which is 0 on it, and its gradient (3, ...)."""
    beyond = (local - local.clamp(-solids.core, solids.core)).mul_(solids.curvature)
    radius = length(beyond)
    slope = solids.taper / (2 * solids.half[1])
    gradient = beyond.mul_(solids.curvature).div_(radius)
    gradient[1] += slope
    return radius.addcmul_(local[1], slope).add_(solids.taper.abs() / 2 - 1), gradient
