"""Draw the sun as a disc that gives a certain irradiance."""

import math

import torch
from torch import Tensor

from ...filters.colour import hdr_from_display, hdr_to_display, luminance
from ...filters.spatial import ramp
from ...geometry import Equirect, pixel_directions
from ...geometry.projection import Aimed
from ...geometry.windows import cap_window
from ...views.coarse_mask import cell_areas

RADIUS = 0.4  # degrees: a little over the real one's
WIDEST = 1.0  # degrees, to which a strong sun grows so as to fit into half floats
BRIGHTEST = 40000  # which leaves room below the largest half float for the disc's colour
LOW_SUN_WARMTH = 0.35  # how much more red and less blue it has on the horizon


def draw_sun(panorama: Tensor, sun: Aimed, irradiance: float) -> None:
    """Add one disc of that `irradiance` to each eye of HDR display values (eyes, 3, H, W)."""
    sphere = Equirect.of(panorama)
    fits_half_floats = math.degrees(math.sqrt(irradiance / (math.pi * BRIGHTEST)))
    radius = max(RADIUS, min(fits_half_floats, WIDEST), 1.2 * 360 / sphere.width)
    chart, rows, columns = cap_window(sphere, sun.yaw, sun.pitch, 2 * radius)
    rays = pixel_directions(chart, torch.float64)
    degrees_off = (rays @ sun.axes()[2]).clamp(max=1).acos().rad2deg()
    disc = 1 - ramp(degrees_off / radius, 0.7, 1.3)
    solid_angle = (disc * cell_areas(rays)).sum() * 2 * math.pi**2 / (sphere.width * sphere.height)
    added = (disc * _colour(sun.pitch) * irradiance / solid_angle).to(panorama)
    old = panorama[..., rows, columns]
    lit = hdr_to_display(hdr_from_display(old) + added)
    panorama[..., rows, columns] = torch.where(added > 0, lit, old)


def _colour(pitch: float) -> Tensor:
    """The sun's colour (1, 3, 1, 1), of luminance 1."""
    warmth = LOW_SUN_WARMTH * math.exp(-4 * math.sin(math.radians(max(0, pitch))))
    colour = torch.tensor([1 + warmth, 1, 1 - warmth]).view(1, 3, 1, 1)
    return colour / luminance(colour)
