"""Make an 8-bit panorama light a scene: guess the light that its clipped highlights lost."""

import math
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor

from ..filters.colour import from_logc3, has_highlights, hdr_from_display, hdr_to_display, to_linear
from ..filters.reduction import reduced
from ..filters.spatial import blur, enlarge, ramp, scale
from ..frames.frame import Encoding, Frame
from ..geometry import Equirect, pixel_directions
from ..geometry.projection import Aimed
from ..geometry.windows import cap_window
from ..runtime.memory import as_float, bands, copy_of
from ..runtime.report import Report
from .step import Source, Transform, unchanged
from .sun import find_sun
from .tone_map import AS_COLOUR

SMALL = Equirect(512, 256)  # on which light is measured
SMALL_SIZE = torch.Size((SMALL.height, SMALL.width))
CLIPS = (0.95, 1.0)  # between these, a channel may have been clipped
SUN_RADIUS = 0.4  # degrees: a little over the real one's, for the sake of half floats
HAZE = 0.25  # the share of its guessed light that the glare keeps, beside a sun
GROUND = -0.3  # the sine of the latitude below which a panorama shows the ground
# These are fitted to 15 Poly Haven HDRIs, at three exposures each.
GROUND_POWER, CLIPPED_POWER, CROWDING_POWER = 1.24, -0.59, -0.65
RIM_SHARE, CORE_SHARE, DEEP_SHARE = 0.16, 0.18, 0.1  # of the light, by depth in a clipped region
ZENITH_GAIN = 22.5  # how much more a highlight has lost overhead than on the horizon


@dataclass(frozen=True)
class ExpandHDR:
    """Give a level panorama light above 1. Pixels that weren't clipped stay as they are.

    `stops` scales what is added, and the `sun` is found unless it is given. A `log_encoded`
    picture holds its light already, in ARRI's LogC3.
    """

    stops: float = 0.0
    sun: Aimed | None = None
    log_encoded: bool = False

    def fit(self, frames: Source, report: Report) -> Transform:
        """Find the sun and the lost light once, for both eyes and every frame of a clip."""
        first = frames[0]
        first.require_sphere("The picture to expand")
        if first.encoding.is_data:
            report.doubt(f"Not expanded: it holds {first.encoding.value}, not light. {AS_COLOUR}")
            return unchanged
        if self.log_encoded:
            return self._decode_log
        if first.encoding.is_light and has_highlights(first.pixels):
            report.note("Not expanded: it has real light above 1 already, which was kept.")
            return unchanged
        display = first.display_values()
        sun = self.sun or find_sun(_small(display[:1]))
        if sun:
            report.note(f"The sun is at yaw {sun.yaw:.1f}°, pitch {sun.pitch:.1f}°.")
        else:
            report.note("No sun was found.")
        known = torch.ones(1, 1, *SMALL_SIZE)
        known = known if first.missing is None else 1 - _small(first.missing)
        lost = _lost_light(_small(display), _clipped_share(display), known)
        return partial(self._expand, lost * 2**self.stops * (HAZE if sun else 1), sun)

    def _decode_log(self, frame: Frame) -> Frame:
        light = from_logc3(as_float(frame.pixels).clamp(0, 1)).clamp_(min=0)
        return self._finished(frame, hdr_to_display(light), self.sun)

    def _expand(self, lost: Tensor, sun: Aimed | None, frame: Frame) -> Frame:
        result = copy_of(as_float(frame.display_values())).clamp_(0, 1)
        lost = enlarge(lost.to(result), result.shape[-2:], SMALL.pad)
        for rows in bands(*result.shape[-2:]):
            band = result[..., rows, :]
            if_any_clipped, if_all_clipped = lost[..., rows, :].split(1, 1)
            clipped = ramp(band, *CLIPS)
            added = if_any_clipped * clipped.mean(1, True) + if_all_clipped * clipped.amin(1, True)
            brighter = hdr_to_display(to_linear(band) * (1 + added))
            band.copy_(torch.where(added > 0, brighter, band))
        return self._finished(frame, result, sun)

    def _finished(self, frame: Frame, pixels: Tensor, sun: Aimed | None) -> Frame:
        if sun:
            _add_sun(pixels, sun, self.stops)
        return replace(frame, pixels=pixels, encoding=Encoding.HDR).with_metadata(bits=32)


def _small(planes: Tensor) -> Tensor:
    """The mean of a panorama's eyes on `SMALL`, clipped to 0..1."""
    return reduced(planes, SMALL_SIZE).mean(0, keepdim=True)


def _clipped_share(display: Tensor) -> Tensor:
    """How much of each pixel of `SMALL` was clipped, in each channel."""
    return reduced(display, SMALL_SIZE, lambda values: ramp(values, *CLIPS)).mean(0, keepdim=True)


def _lost_light(small: Tensor, clipped: Tensor, known: Tensor) -> Tensor:
    """(1, 2, h, w): what a pixel lost if any channel clipped, and what more if all did.

    The ground's brightness tells how much light there is, and the less that is clipped, the
    brighter it must be.
    """
    degree, height = SMALL.width / 360, pixel_directions(SMALL)[..., 1]
    partly, wholly = clipped.mean(1, True), clipped.amin(1, True)
    below = known * ((height < GROUND) + 1e-3)  # where the ground is missing, the rest stands in
    ground = _mean(to_linear(small) * below) / max(_mean(below), 1e-9)
    crowding = blur(partly, 20 * degree, SMALL.pad)
    overall = ground**GROUND_POWER * (_mean(partly) + 0.002) ** CLIPPED_POWER
    level = overall * (crowding + 0.01) ** CROWDING_POWER
    core, deep = (blur(wholly, radius * degree, SMALL.pad) for radius in (1.5, 6))
    inner_share = CORE_SHARE * core + DEEP_SHARE * deep.square()
    shares = torch.cat([torch.full_like(core, RIM_SHARE), inner_share], 1)
    lost: Tensor = shares * level * (1 + ZENITH_GAIN * height.clamp(min=0))
    return lost


def _add_sun(panorama: Tensor, sun: Aimed, stops: float) -> None:
    """Draw a disc into each eye that about doubles the light, or more when the sun is high."""
    sphere = Equirect.of(panorama)
    small = scale(panorama, SMALL_SIZE).cpu()
    ambient = 2**stops * _mean(to_linear(small.clamp(0, 1)))
    elevation = math.sin(math.radians(max(0, sun.pitch)))
    radius = max(SUN_RADIUS, 1.2 * 360 / sphere.width)
    chart, rows, columns = cap_window(sphere, sun.yaw, sun.pitch, 2 * radius)
    rays = pixel_directions(chart, torch.float64)
    degrees_off = (rays @ sun.axes()[2]).clamp(max=1).acos().rad2deg()
    disc = 1 - ramp(degrees_off / radius, 0.7, 1.3)
    area = (disc * rays[..., [0, 2]].norm(dim=-1)).sum()
    share_of_sphere = area * math.pi / (2 * sphere.width * sphere.height)
    warmth = 0.35 * math.exp(-4 * elevation)
    colour = torch.tensor([1 + warmth, 1, 1 - warmth])[:, None, None]
    added = (disc * colour * ambient * (0.65 + elevation) / share_of_sphere).to(panorama)
    old = panorama[..., rows, columns]
    lit = hdr_to_display(hdr_from_display(old) + added)
    panorama[..., rows, columns] = torch.where(added > 0, lit, old)


def _mean(planes: Tensor) -> float:
    """The mean over `SMALL`, by solid angle."""
    weights = pixel_directions(SMALL)[..., [0, 2]].norm(dim=-1)
    return float((planes * weights).mean() / weights.mean())
