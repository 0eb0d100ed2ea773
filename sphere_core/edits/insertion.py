"""Put a flat picture onto a panorama: an edited view, a photo or a logo."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ..flat import grow, scale, soften, spread
from ..geometry import Chart, Equirect, resample, resample_masked
from ..geometry.windows import cap_window
from .changes import ROUNDING, changed_region
from .filters import ramp

TONE_BAND = 6  # pixels each side of the border on which tone is compared
DRIFT = (0.2, 0.35)  # a difference grows from a shift of tone into other content


class Layer(NamedTuple):
    """One picture (1, 3, h, w), and its masks (1, 1, h, w)."""

    colour: Tensor
    mask: Tensor | None = None  # 1 where it is to be used
    transparency: Tensor | None = None


class Inserted(NamedTuple):
    """A panorama (1, 3, H, W), where it is still empty, and where it has just changed."""

    panorama: Tensor
    missing: Tensor
    changed: Tensor


@dataclass(frozen=True)
class Insertion:
    """With `edited`, the layer came from this camera, and what is still the same is not put back.

    That keeps the panorama's full detail there. `feather` is in the camera's pixels, and fades
    inwards from the edges of the view and its mask.
    """

    camera: Chart
    edited: bool = True
    feather: float = 0
    match_tone: bool = False

    def __call__(self, layer: Layer, panorama: Tensor, missing: Tensor) -> Inserted:
        height, width = layer.colour.shape[-2:]
        lens = replace(self.camera, width=width, height=height)
        frame = lens.shown(layer.colour)
        region = frame if layer.mask is None else frame * layer.mask
        fade = _fade(region, self.feather * width / self.camera.width)
        sphere, colour = Equirect.of(panorama), layer.colour
        if self.edited:
            extracted = resample(panorama, sphere, self.camera)
            changed = changed_region(colour, extracted)
            region = region * (changed if layer.mask is None else (changed * region).any())
            if layer.mask is not None:  # an outpainting must not fade into the black that it fills
                empty = grow(1 - grow((extracted != 0).any(1, keepdim=True).to(frame), 1), 2)
                empty = scale(empty, frame.shape[-2:]) * grow((region > 0).to(frame), 1)
                region, fade = region.maximum(empty), fade.maximum(empty)
        if self.match_tone:
            beneath, holes = resample_masked(panorama, missing, sphere, lens)
            colour = _match_tone(colour, beneath, region, frame * (holes == 0))
        solid = frame if layer.transparency is None else frame * (1 - layer.transparency)
        weights = torch.cat([solid, solid * region, solid * region * fade], 1)
        return _composite(colour * solid, weights, lens, panorama, missing)


def natural_width(camera: Chart) -> int:
    """The width of a panorama as dense as the camera's picture is at its sides."""
    u = 1 - torch.tensor([0, 2], dtype=torch.float64) / camera.width
    return 2 * math.ceil(math.pi / float(camera.unproject(u, 0 * u).diff(dim=0).norm()))


def _fade(region: Tensor, feather: float) -> Tensor:
    """0 at the region's edge, and 1 from `feather` pixels in, or at its middle if it is thinner."""
    if feather <= 0:
        return torch.ones_like(region)
    inside = F.pad(region[0, 0] > 0, [1] * 4).cpu().numpy()
    depth = ndimage.distance_transform_edt(inside)
    parts, count = ndimage.label(inside)
    deepest = ndimage.maximum(depth, parts, range(count + 1))
    share = torch.from_numpy((depth - 0.5) / (deepest - 0.5).clip(0.5, feather)[parts]).clamp(0, 1)
    return (share * share * (3 - 2 * share))[None, None, 1:-1, 1:-1].to(region)


def _match_tone(colour: Tensor, beneath: Tensor, region: Tensor, known: Tensor) -> Tensor:
    """Shift the colours smoothly, so that they meet the panorama's along the region's border.

    Just outside the region both show the same things, so a difference there counts the most.
    """
    inside, error = (region > 0).to(colour), soften(beneath - colour)
    core = 1 - grow(F.pad(1 - inside, [1] * 4, value=1), TONE_BAND)[..., 1:-1, 1:-1]
    size = error.abs().amax(1, keepdim=True)
    outer = (1 - grow(inside, 1)) * grow(inside, TONE_BAND) * (size > ROUNDING)
    trust = (outer + 0.02 * (inside - core)) * known * (1 - ramp(size, *DRIFT))
    shifted = colour + spread(error * trust, trust)
    return shifted.clamp(colour.min().clamp(max=0), colour.max().clamp(min=1))


def _composite(
    premultiplied: Tensor, weights: Tensor, lens: Chart, panorama: Tensor, missing: Tensor
) -> Inserted:
    """`weights` holds the layer's opacity, that within its region, and that when feathered."""
    corner = lens.unproject(*torch.ones(2, 1, dtype=torch.float64))[0, 2]
    whole = not lens.shows(*torch.ones(2))  # a circle's corners say nothing of its reach
    radius = 180 if whole else math.degrees(math.acos(corner))
    window, rows, columns = cap_window(Equirect.of(panorama), lens.yaw, lens.pitch, radius)
    solid, hard, soft = resample(weights, lens, window).split(1, 1)
    if weights[:, 0].min() == 1 and premultiplied.max() < 1.001:  # else bicubic would ring
        colour = resample_masked(premultiplied, None, lens, window, "sharp")[0]
    else:
        colour = resample(premultiplied, lens, window) / solid.clamp(min=1e-6)

    old, holes = panorama[..., rows, columns], missing[..., rows, columns]
    alpha = soft.lerp(hard, holes)  # there is nothing to fade into in a hole
    alpha = alpha.masked_fill_(alpha > 1 - 1e-5, 1)
    left = holes * (1 - alpha)
    result = Inserted(panorama.clone(), missing.clone(), torch.zeros_like(missing))
    blend = old.lerp(colour, alpha / (1 - left).clamp(min=1e-6))
    for planes, part in zip(result, (torch.where(alpha > 0, blend, old), left, alpha), strict=True):
        planes[..., rows, columns] = part
    return result
