"""The one compositor: carry an edit of a view, or of a small copy, back to its panorama.

Pixels that the edit doesn't reach stay bit-exact. Light above 1 that an editor clipped or never saw
comes back, unless the edit replaced that very spot.
"""

import math
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ...filters.spatial import Pad, blur, dilate, erode, ramp, repeat_edges, resize, scale
from ...geometry import Chart, Equirect, pixel_directions, resample, resample_masked
from ...geometry.peaks import resample_light
from ...geometry.projection import camera_axes
from ...geometry.windows import window_of
from ...runtime.memory import copy_of, empty_mask
from .changes import changed_pixels
from .highlights import surviving_light
from .lighting import Lighting, gained, solid_angles
from .regions import (
    MARGIN,
    VAE_NOISE,
    changed_content,
    keeps_structure,
    shared_texture,
    strongest_region,
)
from .tone import match_tone

BLACK = 0.002  # a model fills what is pure black, so that is a hole
# The mean shift of colour that is the edit's, not a model's own drift. The starter's reaches 0.023
# on sixteen rooms. Where little else changed, a fainter one must be what was asked for.
TINT, FAINTEST = 0.03, 0.008
HDR = 1.001


class Kind(Enum):
    """What was done, which decides what is carried back."""

    LIGHT = "light"  # a smooth change of colour, made on the original's own pixels
    OBJECT = "object"  # one region, with no overall tint
    OTHER = "other"  # every changed region, or the mask if there is one
    REPLACE = "replace"  # a photo, or a fill: all of it or of the mask, whatever lay beneath
    RETOUCH = "retouch"  # all of it or of the mask, of the same scene: highlights that show stay


@dataclass(frozen=True)
class Edit:
    """`after` (1, 3, h, w) is what became of `before`. Both are pictures in the projection `frame`.

    Only a kind that compares the two needs `before`, which may have another size. Masks are
    (1, 1, h, w).
    """

    kind: Kind
    frame: Chart
    after: Tensor
    before: Tensor | None = None
    mask: Tensor | None = None  # the part of `after` to use
    transparency: Tensor | None = None
    through_vae: bool = False  # else whatever differs at all was edited
    side: tuple[float, float] | None = None  # the yaw and pitch towards which an object lies
    feather: float = 0  # pixels over which the edges of the view and the mask fade inwards
    match_tone: bool = False
    tone_decay: float = 0  # pixels from the border over which that dies away; 0 is never


class Composite(NamedTuple):
    """A panorama (1, 3, H, W), where it is still empty, and where it has just changed."""

    panorama: Tensor
    missing: Tensor
    changed: Tensor


def redrawn(shown: Tensor, original: Tensor) -> Tensor:
    """A panorama in 0..1 that was drawn anew from `original`, with all the light beyond that."""
    excess = original - original.clamp(0, 1)
    return shown + resize(excess, shown) if excess.any() else shown


def composite(
    edit: Edit, panorama: Tensor, missing: Tensor | None = None, limit: Tensor | None = None
) -> Composite:
    """Make the edit on a panorama (1, 3, H, W) that has the holes `missing`, within `limit`."""
    missing = missing.clone() if missing is not None and missing.any() else empty_mask(panorama)
    window = window_of(Equirect.of(panorama), edit.frame)
    own_limit = None if limit is None else window.crop(limit)
    old, holes = window.crop(panorama), window.crop(missing)
    parts = composite_window(edit, window.chart, old, holes, own_limit)
    result = Composite(copy_of(panorama), missing, empty_mask(panorama))
    for planes, part in zip(result, parts, strict=True):
        planes[..., window.rows, window.columns] = part
    return result


def composite_window(
    edit: Edit, chart: Chart, old: Tensor, holes: Tensor, limit: Tensor | None = None
) -> Composite:
    """`composite` for the pixels of a window, in the projection `chart`, that holds the frame."""
    composition = _Composition(edit, chart, old, holes)
    if edit.kind is Kind.LIGHT:
        lighting = composition.fit_lighting(edit.after)
        new = composition.relit(lighting)
        alpha = (
            composition.opacity(composition.allowed, limit) * (1 - holes) * lighting.is_visible()
        )
        return Composite(torch.where(alpha > 0, old.lerp(new, alpha), old), holes, alpha)
    if edit.kind in (Kind.REPLACE, Kind.RETOUCH):
        change = _Change(edit.after, composition.allowed, old)
    elif edit.through_vae or edit.kind is Kind.OBJECT:
        change = composition.find_among_noise()
    else:
        change = composition.find_exactly()
    return composition.blend(change, limit)


class _Change(NamedTuple):
    """New `colour` for a `region` of the frame, to go over `base`, which is the window's pixels.

    `detail` is the share of the base's own fine detail to keep, above that of `was` in the frame.
    """

    colour: Tensor
    region: Tensor
    base: Tensor
    detail: Tensor | None = None
    was: Tensor | None = None


class _Composition:
    """An edit, and the pixels `old` and `holes` that it meets, in the projection `chart`."""

    def __init__(self, edit: Edit, chart: Chart, old: Tensor, holes: Tensor) -> None:
        self.edit, self.chart, self.old, self.holes = edit, chart, old, holes
        height, width = edit.after.shape[-2:]
        self.frame = replace(edit.frame, width=width, height=height)
        self.pad: Pad = self.frame.pad if isinstance(self.frame, Equirect) else repeat_edges
        self.valid_mask = self.frame.valid_mask(edit.after)
        self.allowed = self.valid_mask if edit.mask is None else self.valid_mask * edit.mask
        self.is_hdr = bool(old.amax() > HDR)

    @cached_property
    def given(self) -> Tensor:
        """What the editor was given."""
        if self.edit.before is None:
            raise ValueError(f"An edit of the kind {self.edit.kind.value} needs its `before`.")
        return self.edit.before

    @cached_property
    def before(self) -> Tensor:
        """That as a screen shows it, at the size of `after`."""
        return scale(self.given.clamp(0, 1), self.edit.after.shape[-2:])

    @cached_property
    def known(self) -> Tensor:
        """Where `before` shows something."""
        black = (self.before.amax(1, keepdim=True) < BLACK).to(self.old)
        return self.valid_mask * (1 - dilate(erode(black, 1, self.pad), 3 * MARGIN, self.pad))

    @cached_property
    def void(self) -> Tensor:
        """Where a masked edit fills pure black, which it must not fade into."""
        if self.edit.mask is None or self.edit.before is None:
            return torch.zeros_like(self.valid_mask)
        black = (self.edit.before == 0).all(1, keepdim=True).to(self.old)
        return scale(dilate(erode(black, 1), 2), self.valid_mask.shape[-2:])

    def fit_lighting(self, after: Tensor, local: bool = True) -> Lighting:
        trust = self.known * (self.allowed if self.edit.kind is Kind.LIGHT else 1)
        return Lighting.fit(self.before, after.clamp(0, 1), self.frame, trust, local)

    def relit(self, lighting: Lighting) -> Tensor:
        """The window's pixels under that light."""
        height, width = lighting.log_gain.shape[-2:]
        cells = replace(self.frame, width=width, height=height)
        log_gain, _ = resample_masked(lighting.log_gain, None, cells, self.chart, "bilinear")
        return lighting.apply(self.old, log_gain, self.is_hdr)

    def find_exactly(self) -> _Change:
        """What differs at all. With a mask, that is all of the mask or none of it."""
        edit = self.edit
        changed = changed_pixels(edit.after, self.given)
        if edit.mask is None:
            return _Change(edit.after, self.allowed * changed, self.old)
        region = self.allowed * (changed * self.allowed).any()
        rim = self.void * dilate((region > 0).to(region), 1)
        return _Change(edit.after, region.maximum(rim), self.old)

    def find_among_noise(self) -> _Change:
        """What differs by more than a VAE's errors and a model's drift of colour."""
        edit, pad, before, after = self.edit, self.pad, self.before, self.edit.after
        area = solid_angles(self.frame, after) * self.known
        lighting = self.fit_lighting(after, local=False)
        expected = lighting.apply(before, lighting.log_gain[..., :1, :1], keep_hdr=True).clamp(0, 1)
        tint = ((expected - before).abs().amax(1, keepdim=True) * area).sum() / area.sum()
        region = changed_content(expected, after.clamp(0, 1), area, pad) * self.allowed
        changed = (
            (after - expected).abs().amax(1, keepdim=True) * region * area
        ).sum() / area.sum()
        base, was = self.old, before
        drifted = lighting.gains() and not edit.match_tone  # which takes out a drift by itself
        colour = gained(after, -lighting.log_gain[..., :1, :1]) if drifted else after
        asked_for = not edit.match_tone and tint > min(TINT, FAINTEST + 30 * float(changed))
        if edit.kind is Kind.OTHER and asked_for:
            if not keeps_structure(blur(before, VAE_NOISE, pad), blur(after, VAE_NOISE, pad), area):
                return _Change(after, self.allowed, self.old)  # a new picture, as from a depth map
            base, colour, was = self.relit(lighting), after, expected
        if edit.kind is Kind.OBJECT:
            strength = (after - expected).square().mean(1, keepdim=True) * solid_angles(
                self.frame, after
            )
            facing = self._facing()
            region = strongest_region(region * facing, strength * facing**4, pad)
        colour = colour.clamp(0, max(1, float(after.max())))
        return _Change(colour, region, base, shared_texture(expected, after, pad), was)

    def opacity(self, region: Tensor, limit: Tensor | None) -> Tensor:
        """A region of the frame in the window, feathered except where it fills a hole."""
        edit = self.edit
        solid = region if edit.transparency is None else region * (1 - edit.transparency)
        faded = solid * _fade(self.allowed, edit.feather).maximum(self.void)
        hard, soft = resample(torch.cat([solid, faded], 1), self.frame, self.chart).split(1, 1)
        alpha: Tensor = soft.lerp(hard, self.holes)
        alpha = alpha.masked_fill_(alpha > 1 - 1e-5, 1)
        return alpha if limit is None else alpha * limit

    def blend(self, change: _Change, limit: Tensor | None) -> Composite:
        """Lay the change over its base, and bring back the light that outlives it."""
        edit, base, colour, region = self.edit, change.base, change.colour, change.region
        if edit.match_tone:
            beneath, unknown = resample_masked(base.clamp(0, 1), self.holes, self.chart, self.frame)
            known = self.valid_mask * (unknown == 0)
            colour = match_tone(colour, beneath, region, known, edit.tone_decay, self.pad)
        new, alpha = self._in_window(colour), self.opacity(region, limit)
        if change.detail is not None and change.was is not None:
            fine = base.clamp(0, 1) - self._in_window(change.was)
            new += fine * resample(change.detail, self.frame, self.chart)
            new.clamp_(0, max(1, float(colour.max())))
        if self.is_hdr and edit.kind is not Kind.REPLACE:
            given = resample_light(self.old, self.chart, self.frame)
            masks = torch.cat(surviving_light(given, edit.after, self.pad), 1)
            survives, glare = resample(masks, self.frame, self.chart).split(1, 1)
            new = new + (base - 1).clamp_(min=0) * (survives > 0.5)
            alpha = alpha * (1 - glare).clamp_(min=0)
        left = self.holes * (1 - alpha)
        blend = base.lerp(new, alpha / (1 - left).clamp(min=1e-6))
        changed = alpha if base is self.old else torch.ones_like(alpha)
        return Composite(torch.where(alpha > 0, blend, base), left, changed)

    def _in_window(self, colour: Tensor) -> Tensor:
        """A picture of the frame. Where it is transparent, its hidden colour leaves no fringe."""
        transparency = self.edit.transparency
        if transparency is None and self.valid_mask.all():
            return resample_masked(colour, None, self.frame, self.chart, "sharp")[0]
        solid = self.valid_mask if transparency is None else self.valid_mask * (1 - transparency)
        planes = resample_light(torch.cat([colour * solid, solid], 1), self.frame, self.chart)
        return planes[:, :3] / planes[:, 3:].clamp(min=1e-6)

    def _facing(self) -> Tensor:
        """1 on the side where the object is said to lie, and 0 in all the other hemisphere."""
        if self.edit.side is None:
            return torch.ones_like(self.valid_mask)
        rays = pixel_directions(self.frame).to(self.old)
        cosine = rays @ rays.new_tensor(camera_axes(*self.edit.side, 0)[2])
        return ramp(cosine, math.cos(math.radians(86)), math.cos(math.radians(78)))[None, None]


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
