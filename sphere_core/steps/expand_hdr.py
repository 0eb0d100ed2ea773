"""Make an 8-bit panorama light a scene: guess the light that its clipped highlights lost."""

import math

import torch
from torch import Tensor

from ..filters.colour import hdr_from_display, hdr_to_display, to_linear
from ..filters.spatial import blur, enlarge, ramp, scale
from ..geometry import Equirect, pixel_directions
from ..geometry.projection import Aimed
from ..geometry.windows import cap_window
from ..runtime.memory import as_float, bands, copy_of
from .sun import find_sun
from .tone_map import has_highlights

SMALL = Equirect(512, 256)
CLIPS = (0.95, 1.0)  # between these, a channel may have been clipped
SUN_RADIUS = 0.4  # degrees: a little over the real one's, for the sake of half floats
HAZE = 0.25  # the share of its guessed light that the glare keeps, beside a sun


def expand(
    shown: Tensor, stops: float = 0, sun: Aimed | None = None
) -> tuple[Tensor, Aimed | None]:
    """A level panorama (1, 3, H, W) with light above 1, and its sun, which is found unless given.

    `stops` scales what is added. Pixels that weren't clipped stay as they are.
    """
    if has_highlights(shown):
        raise ValueError("This panorama has light above 1 already, so it needs no expanding.")
    result, size = copy_of(as_float(shown)).clamp_(0, 1), torch.Size((SMALL.height, SMALL.width))
    small, strips = scale(result, size).cpu(), bands(*shown.shape[-2:])
    sun = sun or find_sun(small)
    narrow = (ramp(result[..., rows, :], *CLIPS) for rows in strips)
    narrow = (scale(each, torch.Size((each.shape[-2], SMALL.width))) for each in narrow)
    lost = _lost_light(small, scale(torch.cat([*narrow], -2), size).cpu()).to(result)
    lost = enlarge(lost * 2**stops * (HAZE if sun else 1), shown.shape[-2:], SMALL.pad)
    for rows in strips:
        band, (faint, white) = result[..., rows, :], lost[..., rows, :].split(1, 1)
        clipped = ramp(band, *CLIPS)
        added = faint * clipped.mean(1, True) + white * clipped.amin(1, True)
        band.copy_(torch.where(added > 0, hdr_to_display(to_linear(band) * (1 + added)), band))
    if sun:
        add_sun(result, sun, stops)
    return result, sun


def _lost_light(small: Tensor, clipped: Tensor) -> Tensor:
    """(1, 2, h, w): what a pixel lost if any channel clipped, and what more if all did.

    The ground's brightness tells how much light there is, and the less that is clipped, the
    brighter it must be. The constants are fitted to 15 Poly Haven HDRIs, at three exposures each.
    """
    degree, height = SMALL.width / 360, pixel_directions(SMALL)[..., 1]
    partly, wholly, below = clipped.mean(1, True), clipped.amin(1, True), (height < -0.3).float()
    ground = _mean(to_linear(small) * below) / _mean(below)
    crowding = blur(partly, 20 * degree, SMALL.pad)
    level = ground**1.24 * (_mean(partly) + 0.002) ** -0.59 * (crowding + 0.01) ** -0.65
    core, deep = (blur(wholly, reach * degree, SMALL.pad) for reach in (1.5, 6))
    shares = torch.cat([torch.full_like(core, 0.16), 0.18 * core + 0.1 * deep.square()], 1)
    lost: Tensor = shares * level * (1 + 22.5 * height.clamp(min=0))
    return lost


def remark_on(sun: Aimed | None) -> str:
    """What `expand` did about the sun."""
    return (
        f"The sun is at yaw {sun.yaw:.1f}°, pitch {sun.pitch:.1f}°." if sun else "No sun was found."
    )


def add_sun(shown: Tensor, sun: Aimed, stops: float) -> None:
    """Draw a disc that about doubles a panorama's light, or more when it is high."""
    small = scale(shown, torch.Size((SMALL.height, SMALL.width))).cpu()
    ambient = 2**stops * _mean(to_linear(small.clamp(0, 1)))
    sphere, rise = Equirect.of(shown), math.sin(math.radians(max(0, sun.pitch)))
    radius = max(SUN_RADIUS, 1.2 * 360 / sphere.width)
    chart, rows, columns = cap_window(sphere, sun.yaw, sun.pitch, 2 * radius)
    rays = pixel_directions(chart, torch.float64)
    disc = 1 - ramp((rays @ sun.axes()[2]).clamp(max=1).acos().rad2deg() / radius, 0.7, 1.3)
    share = (disc * rays[..., [0, 2]].norm(dim=-1)).sum() * math.pi / (2 * shown[0, 0].numel())
    warmth = 0.35 * math.exp(-4 * rise)
    colour = torch.tensor([1 + warmth, 1, 1 - warmth])[:, None, None]
    old, added = (
        shown[..., rows, columns],
        (disc * colour * ambient * (0.65 + rise) / share).to(shown),
    )
    shown[..., rows, columns] = torch.where(
        added > 0, hdr_to_display(hdr_from_display(old) + added), old
    )


def _mean(planes: Tensor) -> float:
    """Over a small panorama, by solid angle."""
    weights = pixel_directions(SMALL)[..., [0, 2]].norm(dim=-1)
    return float((planes * weights).mean() / weights.mean())
