"""The distant view through the windows: a sky with clouds, over a garden, a city or the sea."""

import torch
from torch import Tensor

from .lighting import line_share
from .materials import Colour
from .scene import VIEWS
from .textures import hashed, noise

# Linear light, exposed as a photograph of the room would show it.
HAZE, ZENITH, CLOUD = (1.05, 1.2, 1.35), (0.33, 0.62, 1.35), (1.7, 1.7, 1.7)
HILLS, LAWN, DEEP_WATER = (0.42, 0.56, 0.68), (0.36, 0.52, 0.16), (0.1, 0.33, 0.55)
LEAVES_IN_SHADE, LEAVES_IN_SUN = (0.05, 0.13, 0.05), (0.34, 0.52, 0.16)
BRICK, CONCRETE, DARK_GLASS = (0.62, 0.38, 0.28), (0.85, 0.84, 0.8), (0.16, 0.23, 0.32)
FAR_TOWERS = (0.62, 0.72, 0.86)


def distant_view(directions: Tensor, views: Tensor, shift: Tensor, blur: float) -> Tensor:
    """Linear light (3, N) along unit rays (3, N), whose pixels have a radius of `blur` radians.

    `views` (N,) indexes `VIEWS`, and `shift` (N,) picks a stretch of that scenery.
    """
    x, y, z = directions
    bearing = torch.atan2(x + z, z - x) + shift  # its seam lies towards a corner of the room
    rise = y / torch.hypot(x, z).clamp(min=1e-3)
    backdrop = _sky(bearing, rise)
    ridge = 0.045 + 0.07 * _noise(3 * bearing, torch.zeros_like(rise))
    backdrop = _mix(backdrop, HILLS, _below(rise, ridge, blur))
    scenery = {"garden": _garden, "city": _city, "sea": _sea}
    light = backdrop
    for index, view in enumerate(VIEWS):
        light = torch.where(views == index, scenery[view](backdrop, bearing, rise, blur), light)
    return light


def _sky(bearing: Tensor, rise: Tensor) -> Tensor:
    clear = _mix(HAZE, ZENITH, (2.5 * rise).clamp(0, 1))
    return _mix(clear, CLOUD, (2.5 * _noise(4 * bearing, 13 * rise) - 0.1).clamp(0, 1))


def _garden(backdrop: Tensor, bearing: Tensor, rise: Tensor, blur: float) -> Tensor:
    leaves = _noise(36 * bearing, 36 * rise)
    crowns = 0.1 + 0.22 * _noise(6 * bearing, 4 * rise) + 0.05 * leaves
    sunlit = 0.4 + 0.7 * leaves + 0.7 * _noise(11 * bearing, 13 * rise) + 1.5 * rise
    trees = _mix(LEAVES_IN_SHADE, LEAVES_IN_SUN, sunlit.clamp(0, 1))
    light = _mix(backdrop, trees, _below(rise, crowns, 2 * blur))
    lawn = _mix(LAWN, LEAVES_IN_SHADE, (0.15 + 0.4 * _noise(5 * bearing, 40 * rise)).clamp(0, 1))
    return _mix(light, lawn, _below(rise, 0.015 * leaves - 0.09, blur))


def _city(backdrop: Tensor, bearing: Tensor, rise: Tensor, blur: float) -> Tensor:
    is_tower, _ = _skyline(bearing, rise, 0.06, (0.02, 0.2), blur)
    is_house, own = _skyline(bearing, rise, 0.17, (-0.14, 0.14), blur)
    radius, period = torch.full_like(rise, blur), torch.full_like(rise, 0.034)
    glazed = line_share(bearing + 0.017, period, 0.018, radius)
    glazed *= line_share(rise, 1.3 * period, 0.024, radius)
    facade = _mix(_mix(BRICK, CONCRETE, (7 * own) % 1), DARK_GLASS, glazed)
    light = _mix(backdrop, FAR_TOWERS, torch.maximum(is_tower, _below(rise, 0.02, blur)))
    return _mix(light, facade, torch.maximum(is_house, _below(rise, -0.14, blur)))


def _sea(backdrop: Tensor, bearing: Tensor, rise: Tensor, blur: float) -> Tensor:
    waves = 0.25 * _noise(14 * bearing, 90 * rise)
    water = _mix(HAZE, DEEP_WATER, (0.8 - 0.8 * rise + waves).clamp(0, 1))
    return _mix(backdrop, water, _below(rise, 0.0, blur))


def _skyline(
    bearing: Tensor, rise: Tensor, width: float, heights: tuple[float, float], blur: float
) -> tuple[Tensor, Tensor]:
    """The share of a pixel on a row of buildings, and a number in 0..1 for each of them."""
    own = hashed((bearing / width).floor(), 3.0)
    to_edge = (0.5 - ((bearing / width) % 1 - 0.5).abs()) * width
    roof = heights[0] + (heights[1] - heights[0]) * own
    return _below(rise, roof, blur) * (to_edge / blur).clamp(max=1), own


def _below(rise: Tensor, edge: Tensor | float, blur: float) -> Tensor:
    """The share of a pixel that lies under an edge."""
    return ((edge - rise) / (2 * blur) + 0.5).clamp(0, 1)


def _noise(u: Tensor, v: Tensor) -> Tensor:
    return noise(torch.stack([u, v + 20]))


def _mix(under: Tensor | Colour, over: Tensor | Colour, share: Tensor) -> Tensor:
    """Blend two colours, or two rows of colours (3, N), by a share (N,)."""
    return torch.stack([a + (b - a) * share for a, b in zip(under, over, strict=True)])
