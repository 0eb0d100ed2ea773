"""The sun of a clipped panorama: whether there is one, how strong it is, and its disc."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..filters.colour import hdr_from_display, hdr_to_display, luminance
from ..filters.spatial import ramp
from ..frames.frame import Frame
from ..geometry import Equirect, pixel_directions
from ..geometry.projection import Aimed
from ..geometry.windows import cap_window
from ..views.coarse_mask import cell_areas
from .aureole import refined_sun
from .small_sphere import SmallSphere
from .sun_search import sun_candidates

LIKELY = 0.5  # the probability from which a candidate is taken for the sun
REFINED_SPREAD = 1.0  # degrees, about what `refined_sun` errs by
RADIUS = 0.4  # degrees: a little over the real one's
WIDEST = 1.0  # degrees, to which a strong sun grows so as to fit into half floats
BRIGHTEST = 40000  # which leaves room below the largest half float for the disc's colour
SETTING = 3  # degrees: a lower sun is as strong as this one, so that it still gives some light
CLEAREST = 0.7  # the most of the skies that were fitted. A camera's colours go further.
LOW_SUN_WARMTH = 0.35  # how much more red and less blue it has on the horizon


class Sun(NamedTuple):
    """The likeliest bright point, the probability that it is the sun, and its spread in degrees."""

    aim: Aimed
    confidence: float
    spread: float


def find_sun(frame: Frame, small: SmallSphere, weights: Sequence[float]) -> Sun | None:
    """The best candidate of a level panorama, by a logistic regression on its `SunCues`."""
    suns = [
        Sun(aim, 1 / (1 + math.exp(-_dot(weights, (1, *cues)))), spread)
        for aim, spread, cues in sun_candidates(frame, small)
    ]
    best = max(suns, key=lambda sun: sun.confidence, default=None)
    if best and best.confidence >= LIKELY and (aim := refined_sun(small, best.aim)):
        return best._replace(aim=aim, spread=min(best.spread, REFINED_SPREAD))
    return best


def strength_cues(small: SmallSphere, pitch: float) -> tuple[float, float, float]:
    """1, the sky's clearness and the horizon's haze, to which a sun's log strength is fitted.

    Clearness is the saturation of the sky's blue, counting bright blue most. Haze is the square of
    the air mass, up to 1 for a setting sun.
    """
    red, _, blue = small.light.split(1, 1)
    blueness = ((blue - red) / (blue + 1e-3)).clamp(min=0)
    clearness = small.mean(blueness, (small.height > 0.25) * blue * (blueness + 0.02))
    haze = (math.sin(math.radians(SETTING)) / math.sin(math.radians(max(pitch, SETTING)))) ** 2
    return 1, min(clearness, CLEAREST), haze


def sun_over_sky(small: SmallSphere, pitch: float, weights: Sequence[float]) -> float:
    """The irradiance of a surface that faces the sun, over that which the sky gives the ground."""
    return math.exp(_dot(weights, strength_cues(small, pitch)))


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


def _dot(weights: Sequence[float], cues: Sequence[float]) -> float:
    return sum(weight * cue for weight, cue in zip(weights, cues, strict=True))
