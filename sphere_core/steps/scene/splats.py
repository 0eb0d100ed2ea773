"""A scene as 3D Gaussians: flat discs that lie on its surfaces, one for each equal solid angle."""

import math
from typing import NamedTuple

import torch
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional as F

from ...geometry import Equirect, Perspective
from .background import ABSENT, HiddenLayer
from .facets import Facets, MapPoints, latitudes
from .layers import LayeredScene, Sources

GOLDEN_TURN = (math.sqrt(5) - 1) / 2
# The next three were tuned on three rendered rooms, through ComfyUI's Render Splat.
VISIBLE_SHARE = 0.46  # Gaussians for each pixel of the panorama
HIDDEN_SHARE = 0.038  # about the most that are added for what it hides
SPREAD = 0.63  # a disc's standard deviation, in spacings of the lattice
THICKNESS = 0.6  # of a disc, over its width. In fp32, Render Splat draws thin ones with speckles.
LONGEST = 4  # the most that a disc is stretched along a slope
FARTHEST = 200  # metres, at which the sky is put
SPECK = 0.002  # of its distance. A far smaller Gaussian overflows in ComfyUI's renderer.
VIEW_MARGIN = 0.05  # of a view's half-extent
FLIP_Y = (1, -1, 1)  # from our axes to those of splats, whose y is down


class Splats(NamedTuple):
    """Gaussians in metres, with y down and z forward: `positions` (n, 3), standard deviations as
    `scales` (n, 3), `rotations` (n, 4) as wxyz, and `colours` (n, 3)."""

    positions: Tensor
    scales: Tensor
    rotations: Tensor
    colours: Tensor


def splats_of(scene: LayeredScene) -> Splats:
    """The scene of a display-referred picture, with half as many Gaussians as that has pixels."""
    pixels = scene.inverse.numel()
    count = int(VISIBLE_SHARE * pixels)
    u, v = fibonacci_lattice(count)
    planes = scene.colours_at(Sources(u, v, torch.zeros_like(u)))
    parts = [_without_missing(surfels(scene.facets, u, v, spacing_of(count), planes.T))]
    covered = sum(float(_area_of(layer)) for layer in scene.hidden)
    hidden_count = min(count, int(HIDDEN_SHARE * pixels / max(covered, 1e-9)))
    parts += [_without_missing(_hidden_splats(layer, hidden_count)) for layer in scene.hidden]
    parts.append(_corners(torch.cat([part.positions for part in parts])))
    return Splats(*map(torch.cat, zip(*parts, strict=True)))


def in_view(splats: Splats, camera: Perspective) -> Splats:
    """The Gaussians in a camera's picture, or just outside it."""
    rays = splats.positions * torch.tensor(FLIP_Y) - torch.tensor(camera.position)
    u, v, _ = camera.locate(rays)
    is_seen = u.abs().maximum(v.abs()) < 1 + VIEW_MARGIN
    return Splats(*(field[is_seen] for field in splats))


def _corners(positions: Tensor) -> Splats:
    """Two specks, behind all else, that centre the bounding box which a viewer orbits."""
    corner = F.pad(positions.abs(), (0, 0, 0, 1)).amax(0)
    unturned = torch.tensor([1.0, 0, 0, 0]).expand(2, -1)
    grey = torch.full((2, 3), 0.5)
    return Splats(
        torch.stack([corner, -corner]), (SPECK * corner.norm()).expand(2, 3), unturned, grey
    )


def fibonacci_lattice(count: int) -> tuple[Tensor, Tensor]:
    """A panorama's chart coordinates (u, v) of the spherical Fibonacci lattice."""
    numbers = torch.arange(count, dtype=torch.float64)
    u = 2 * (numbers * GOLDEN_TURN).frac() - 1
    v = ((2 * numbers + 1) / count - 1).asin() / (math.pi / 2)
    return u.float(), v.float()


def spacing_of(count: int) -> float:
    """The side of the square that each of so many points has on the sphere, in radians."""
    return math.sqrt(4 * math.pi / count)


def surfels(facets: Facets, u: Tensor, v: Tensor, spacing: float, colours: Tensor) -> Splats:
    """Discs at chart coordinates (n,), which look round and `spacing` apart from the camera."""
    height, width = facets.values.shape
    points = MapPoints.on_sphere(u, v, facets.values.shape)
    inverse = facets.at(points).clamp_(min=1 / FARTHEST)
    sphere = Equirect(width, height)
    ray, east, south = (
        sphere.directions(*each) * torch.tensor(FLIP_Y)
        for each in ((u, v), (u + 0.5, 0 * v), (u, v + 1))
    )
    across = points.pick(facets.across) / (v * (math.pi / 2)).cos().clamp_(min=1e-3)
    down = points.pick(facets.down)
    slope = (torch.hypot(across, down) * (width / math.tau) / inverse).clamp_(max=LONGEST)
    bearing = torch.atan2(down, across)[:, None]
    uphill = bearing.cos() * east + bearing.sin() * south
    stretch = (1 + slope.square()).sqrt()
    along = (uphill - slope[:, None] * ray) / stretch[:, None]
    level = torch.linalg.cross(ray, uphill)
    axes = torch.stack([along, level, torch.linalg.cross(along, level)], -1)
    rotations = _quaternions(axes)
    shape = torch.stack([stretch, torch.ones_like(u), torch.full_like(u, THICKNESS)], -1)
    distance = inverse.reciprocal()[:, None]
    return Splats(ray * distance, shape * (SPREAD * spacing * distance), rotations, colours)


def _quaternions(axes: Tensor) -> Tensor:
    """Rotation matrices (n, 3, 3) as wxyz (n, 4). A thin layer may have none."""
    if not len(axes):  # which older releases of SciPy refuse
        return axes.new_empty(0, 4)
    xyzw = Rotation.from_matrix(axes.numpy()).as_quat()
    return torch.from_numpy(xyzw).float().roll(1, -1)


def _area_of(layer: HiddenLayer) -> Tensor:
    """The share of the sphere behind which a layer lies."""
    weights = latitudes(len(layer.inverse), layer.inverse).cos()[:, 0]
    return ((layer.inverse != ABSENT).float().mean(1) * weights).sum() / weights.sum()


def _hidden_splats(layer: HiddenLayer, count: int) -> Splats:
    """Those points of a lattice of `count` that a layer has. Its discs face the camera."""
    u, v = fibonacci_lattice(count)
    is_present = MapPoints.on_sphere(u, v, layer.inverse.shape).pick(layer.inverse) != ABSENT
    u, v = u[is_present], v[is_present]
    colours = layer.colours_at(u, v, layer.colours[0, :1].expand(len(u), -1))
    flat = torch.zeros_like(layer.inverse)
    return surfels(Facets(layer.inverse, flat, flat), u, v, spacing_of(count), colours)


def _without_missing(splats: Splats) -> Splats:
    """Drop the Gaussians that a fourth colour value marks as missing, and then that value."""
    if splats.colours.shape[1] == 3:
        return splats
    is_known = splats.colours[:, 3] < 0.5
    splats = splats._replace(colours=splats.colours[:, :3])
    return Splats(*(field[is_known] for field in splats))
