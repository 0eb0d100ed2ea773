"""The colour of what rays hit. Vectors are (3, B, T, S), in T bundles of S neighbours."""

import torch
from torch import Tensor

from ...sphere_core.filters.colour import to_srgb
from .bounce import Bounce
from .casting import FACES, FAR, Hits, local_normals
from .lighting import Receivers, direct_light
from .occlusion import openness
from .outdoors import distant_view
from .scene import GLASS, LABELS
from .stage import Solids, Stage, of_parts
from .textures import albedo
from .vectors import dot, rotate

LIFT = 0.002  # metres by which a point is raised off its surface before it is lit
REFLECTANCE = 0.05  # of a varnish, seen square on
SHOULDER = 3  # the higher, the later and harder highlights roll off


def shade(
    stage: Stage, bounce: Bounce, points: Tensor, directions: Tensor, hits: Hits, blur: float
) -> Tensor:
    """Display-referred colours at points, whose pixels have a radius of `blur` radians."""
    parts = part_indices(stage, hits)
    solids = Solids(*(of_parts(field, parts) for field in stage.solids))
    materials = of_parts(stage.materials, parts)
    local = local_normals(solids, points, hits.surface % FACES)
    normals = rotate(solids.axes.transpose(0, 1), local)
    facing = dot(normals, directions).neg_().clamp_(0.05, 1)
    footprint = hits.depth * blur

    uv = _on_face(rotate(solids.axes, points), local)
    slant = _on_face(rotate(solids.axes, directions), local) / facing
    colour = albedo(materials, uv, footprint * (1 + slant.square()).sqrt())

    points = points.add(normals, alpha=LIFT)
    mirrored = directions.addcmul(normals, facing, value=2)
    diffuse, glossy = direct_light(stage, Receivers(points, normals, mirrored, parts, footprint))
    ambient = bounce.at(points, normals) * openness(stage, points, normals, parts)
    gloss, glow = materials[-2:]
    fresnel = gloss * (REFLECTANCE + 0.5 * (1 - facing) ** 5)
    matt = colour * (diffuse + ambient) * (glow == 0)
    reflected = matt + fresnel * (glossy + 0.5 * ambient)
    emitted = colour * glow * (0.55 + 0.45 * facing)  # a shade dims towards its outline
    light = reflected * bounce.exposure + emitted

    room, bundle, place = is_outdoors(stage, hits).nonzero().unbind(1)
    shift = stage.sun.position[0].flatten().round()  # so that each room has its own scenery
    view = distant_view(directions[:, room, bundle, place], stage.views[room], shift[room], blur)
    light[:, room, bundle, place] = view
    return to_srgb(light / (1 + light**SHOULDER) ** (1 / SHOULDER))


def part_indices(stage: Stage, hits: Hits) -> Tensor:
    """The part that each ray (B, T, S) hit, as an index into all B * P."""
    rooms, parts = stage.labels.shape
    first = torch.arange(rooms, device=hits.depth.device)[:, None, None] * parts
    return first + hits.surface // FACES


def is_outdoors(stage: Stage, hits: Hits) -> Tensor:
    """Whether rays (B, T, S) leave through a pane, or meet nothing."""
    labels = of_parts(stage.labels, part_indices(stage, hits))
    return (labels == LABELS.index(GLASS)) | (hits.depth >= FAR)


def _on_face(vectors: Tensor, normals: Tensor) -> Tensor:
    """The two components (2, ...) of local vectors that lie in the face nearest to a normal."""
    x, y, z = normals.abs()
    is_top, is_side = (y > x) & (y > z), x > z
    u = torch.where(is_side & ~is_top, vectors[2], vectors[0])
    return torch.stack([u, torch.where(is_top, vectors[2], vectors[1])])
