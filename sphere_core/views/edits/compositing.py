"""The one compositor: carry an edit of a view, or of a small copy, back to its panorama.

Pixels that the edit doesn't reach stay bit-exact. Light above 1, and detail finer than the view,
come back where the edit left that detail alone.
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

from ...filters.spatial import Pad, blur, dilate, erode, ramp, repeat_edges, resize
from ...geometry import Chart, Equirect, pixel_directions, resample, resample_masked
from ...geometry.peaks import resample_light
from ...geometry.projection import camera_axes
from ...geometry.windows import window_of
from ...runtime.memory import copy_of, empty_mask
from ...runtime.report import Report
from .changes import HDR, ROUNDING, changed_pixels
from .detail import kept_detail
from .highlights import surviving_light
from .lighting import Lighting, gained, solid_angles
from .noise import significance
from .regions import (
    MARGIN,
    Regions,
    flat_pixels,
    keeps_structure,
    significant_regions,
    strongest_region,
)
from .tone import match_tone

BLACK = 0.002  # a model fills what is pure black, so that is a hole
OVERALL = 0.5  # the share of a sphere from which its change may be one tint
NOTABLE = 0.001  # the share of a view from which a part that was left out is reported
NAMED_OBJECT = 2  # the significance that parts a named object from a model's smears around it
STRUCTURE = 1.5  # pixels, of the blur under which two pictures' structure is compared


class Kind(Enum):
    """What was done, which decides what is carried back."""

    LIGHT = "light"  # a smooth change of colour, made on the original's own pixels
    OBJECT = "object"  # every changed region, or the one at a named side, with no overall tint
    OTHER = "other"  # every changed region, or the mask if there is one
    REPLACE = "replace"  # a photo, or a fill: all of it or of the mask, whatever lay beneath
    RETOUCH = "retouch"  # all of it or of the mask, of the same scene: highlights that show stay


@dataclass(frozen=True)
class Edit:
    """`after` (1, 3, h, w) is what became of `before`. Both are pictures in the projection `frame`.

    Only a kind that compares the two needs `before`, which has the same size. Masks are
    (1, 1, h, w).
    """

    kind: Kind
    frame: Chart
    after: Tensor
    before: Tensor | None = None
    mask: Tensor | None = None  # the part of `after` to use
    transparency: Tensor | None = None
    is_noisy: bool = False  # as after a codec; else whatever differs at all was edited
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
    edit: Edit,
    panorama: Tensor,
    missing: Tensor | None = None,
    limit: Tensor | None = None,
    report: Report | None = None,
) -> Composite:
    """Make the edit on a panorama (1, 3, H, W) that has the holes `missing`, within `limit`.

    The `report` is told what share of the edit came back, and what was left out.
    """
    missing = missing.clone() if missing is not None and missing.any() else empty_mask(panorama)
    window = window_of(Equirect.of(panorama), edit.frame)
    own_limit = None if limit is None else window.crop(limit)
    old, holes = window.crop(panorama), window.crop(missing)
    parts = _Composition(edit, window.chart, old, holes, report or Report()).result(own_limit)
    result = Composite(copy_of(panorama), missing, empty_mask(panorama))
    for planes, part in zip(result, parts, strict=True):
        planes[..., window.rows, window.columns] = part
    return result


class _Change(NamedTuple):
    """New `colour` for a `region` of the frame, to go over `base`, which is the window's pixels.

    The base keeps its finer detail where `colour` has the detail that the frame `was` showing.
    """

    colour: Tensor
    region: Tensor
    base: Tensor
    was: Tensor | None = None


class _Composition:
    """An edit, and the pixels `old` and `holes` that it meets, in the projection `chart`."""

    def __init__(
        self, edit: Edit, chart: Chart, old: Tensor, holes: Tensor, report: Report
    ) -> None:
        self.edit, self.chart, self.old, self.holes = edit, chart, old, holes
        self.report = report
        height, width = edit.after.shape[-2:]
        self.frame = replace(edit.frame, width=width, height=height)
        self.pad: Pad = self.frame.pad if isinstance(self.frame, Equirect) else repeat_edges
        self.valid_mask = self.frame.valid_mask(edit.after)
        self.allowed = self.valid_mask if edit.mask is None else self.valid_mask * edit.mask
        self.is_hdr = bool(old.amax() > HDR)
        self.is_sphere = isinstance(self.frame, Equirect)
        self.subject = "sphere" if self.is_sphere else "view"

    def result(self, limit: Tensor | None) -> Composite:
        """The window with the edit in it, within `limit`."""
        if self.edit.kind is Kind.LIGHT:
            return self.with_light(limit)
        if self.edit.kind in (Kind.REPLACE, Kind.RETOUCH):
            if self.edit.mask is not None:
                self.report.note(f"{self._share_in_words(self.allowed)} came back.")
            return self.blend(_Change(self.edit.after, self.allowed, self.old), limit)
        change = self.find_change()
        if change.region.any():
            self.report.note(f"{self._share_in_words(change.region)} came back.")
        elif change.base is self.old:
            self._report_nothing()
            return Composite(self.old, self.holes, torch.zeros_like(self.holes))
        return self.blend(change, limit)

    @cached_property
    def given(self) -> Tensor:
        """What the editor was given."""
        if self.edit.before is None:
            raise ValueError(f"An edit of the kind {self.edit.kind.value} needs its `before`.")
        return self.edit.before

    @cached_property
    def before(self) -> Tensor:
        """What the editor was given, clipped to 0..1."""
        return self.given.clamp(0, 1)

    @cached_property
    def area(self) -> Tensor:
        """Each pixel's relative solid angle, and 0 outside the picture."""
        return solid_angles(self.frame, self.edit.after) * self.valid_mask

    @cached_property
    def known(self) -> Tensor:
        """Where `before` shows something."""
        black = (self.before.amax(1, keepdim=True) < BLACK).to(self.old)
        if not black.any():
            return self.valid_mask
        return self.valid_mask * (1 - dilate(erode(black, 1, self.pad), 3 * MARGIN, self.pad))

    @cached_property
    def void(self) -> Tensor:
        """Where a masked edit fills pure black, which it must not fade into."""
        if self.edit.mask is None or self.edit.before is None:
            return torch.zeros_like(self.valid_mask)
        black = (self.edit.before == 0).all(1, keepdim=True).to(self.old)
        return dilate(erode(black, 1), 2)

    def fit_lighting(self, after: Tensor, local: bool = True) -> Lighting:
        trust = self.known * (self.allowed if self.edit.kind is Kind.LIGHT else 1)
        return Lighting.fit(self.before, after.clamp(0, 1), self.frame, trust, local)

    def relit(self, lighting: Lighting, keep_hdr: bool) -> Tensor:
        """The window's pixels under that light."""
        height, width = lighting.log_gain.shape[-2:]
        cells = replace(self.frame, width=width, height=height)
        log_gain, _ = resample_masked(lighting.log_gain, None, cells, self.chart, "bilinear")
        return lighting.apply(self.old, log_gain, keep_hdr)

    def with_light(self, limit: Tensor | None) -> Composite:
        """The window's own pixels, under the change of light that fits the edit."""
        lighting = self.fit_lighting(self.edit.after)
        if lighting.is_visible():
            self.report.note(
                f"A change of light came back, over {self._share_in_words(self.allowed)}. "
                "Any other change was left out."
            )
        else:
            self.report.doubt(
                'Nothing came back, as the light did not change. For other edits, set kind to "any '
                'edit".'
            )
        alpha = self.opacity(self.allowed, limit) * (1 - self.holes) * lighting.is_visible()
        new = self.old.lerp(self.relit(lighting, self.is_hdr), alpha)
        return Composite(torch.where(alpha > 0, new, self.old), self.holes, alpha)

    def find_change(self) -> _Change:
        """Every region that changed, less what the kind of edit or its mask leaves out."""
        edit = self.edit
        if edit.kind is Kind.OBJECT:
            return self._objects()
        if edit.mask is not None:
            return _Change(edit.after, self._masked_part(), self.old, self.before)
        if not edit.is_noisy:
            changed = changed_pixels(edit.after, self.given)
            return _Change(edit.after, changed * self.allowed, self.old, self.before)
        if edit.match_tone:  # which takes out a tint by itself
            regions = self._regions(self._overall_tint()[1])
        else:
            regions = self._regions(self.before)
            if self.is_sphere and self._share(regions.mask) > OVERALL:
                return self._tinted_sphere()
        return _Change(edit.after, self._reported(regions), self.old, self.before)

    def _masked_part(self) -> Tensor:
        """All of the mask, unless nothing in it differs at all."""
        changed = changed_pixels(self.edit.after, self.given)
        region = self.allowed * (changed * self.allowed).any()
        is_outside = self.allowed == 0
        if not self.edit.is_noisy and self._share(changed * is_outside) > NOTABLE:
            self.report.note("What changed outside the mask was left out.")
        rim = self.void * dilate((region > 0).to(region), 1)
        return region.maximum(rim)

    def _objects(self) -> _Change:
        """The regions that an overall tint doesn't explain, with that tint taken out of them."""
        after = self.edit.after
        lighting, expected = self._overall_tint()
        regions = self._regions(expected)
        if self.edit.side is not None:
            named = self._at_the_named_side(self.edit.side, regions.mask, expected)
            regions = regions._replace(mask=named)
        if lighting.gains() and not self.edit.match_tone:
            untinted = gained(after, -lighting.log_gain[..., :1, :1])
            after = untinted.clamp(0, max(1, float(after.max())))
        if (expected - self.before).abs().mean() > ROUNDING:
            self.report.note('An overall tint was left out. To keep it, set kind to "any edit".')
        return _Change(after, self._reported(regions), self.old, self.before)

    def _at_the_named_side(
        self, side: tuple[float, float], changed: Tensor, expected: Tensor
    ) -> Tensor:
        """The one region that changed most on the side where the object is said to lie."""
        facing = self._facing(side)
        strength = (self.edit.after - expected).square().mean(1, keepdim=True) * self.area
        region = strongest_region(changed * facing, strength * facing**4, self.pad)
        if self._share(changed - region) > NOTABLE:
            self.report.doubt(
                f"Other changes, over {self._share_in_words(changed - region)}, were left out, as "
                'the instruction names one place. To keep them, set kind to "any edit".'
            )
        return region

    def _tinted_sphere(self) -> _Change:
        """A tint on the original's own pixels, free of noise, and the regions beyond it."""
        after = self.edit.after
        old, new = (blur(picture, STRUCTURE, self.pad) for picture in (self.before, after))
        if not keeps_structure(old, new, self.area * self.known):
            return _Change(after, self.allowed, self.old)  # a new picture, as from a depth map
        lighting, expected = self._overall_tint()
        base = self.old
        if (expected - self.before).abs().mean() > ROUNDING / 2:
            self.report.note("An overall tint came back, on the original's own pixels.")
            base = self.relit(lighting, keep_hdr=True)
            base = base if self.is_hdr else base.clamp_(0, 1)
        return _Change(after, self._reported(self._regions(expected)), base, expected)

    def _overall_tint(self) -> tuple[Lighting, Tensor]:
        """The one change of colour that fits most of the edit, and `before` with that change."""
        lighting = self.fit_lighting(self.edit.after, local=False)
        tinted = lighting.apply(self.before, lighting.log_gain[..., :1, :1], keep_hdr=True)
        return lighting, tinted.clamp(0, 1)

    def _regions(self, expected: Tensor) -> Regions:
        """Where the edit differs from `expected` by more than its own noise."""
        ratios = significance(expected, self.edit.after.clamp(0, 1), self.known)
        if self.is_sphere:
            ratios = ratios / (2 - self.area)  # near a pole, a cell averages fewer samples
        if self.edit.kind is Kind.OBJECT and self.edit.side is not None:
            ratios = ratios / NAMED_OBJECT
        regions = significant_regions(
            ratios * self.valid_mask, flat_pixels(self.before, ROUNDING), self.pad
        )
        return regions._replace(mask=regions.mask * self.allowed)

    def _reported(self, regions: Regions) -> Tensor:
        """The regions' mask, with a warning if they are hard to tell from noise."""
        if regions.is_faint and regions.mask.any():
            self.report.doubt(
                "The edit is barely above the noise that the editor added, so parts of it may be "
                "missing. Connect a mask to take all of a part."
            )
        return regions.mask

    def _report_nothing(self) -> None:
        if self.edit.mask is not None:
            self.report.doubt("Nothing came back, as the editor changed nothing inside the mask.")
            return
        self.report.doubt(
            "Nothing came back: the editor changed nothing, or less than the noise that it added. "
            "Check its result. A mask brings back even the faintest change."
        )

    def _share(self, region: Tensor) -> float:
        """The share of the frame's solid angle that a region takes."""
        return float((region * self.area).sum() / self.area.sum())

    def _share_in_words(self, region: Tensor) -> str:
        percent = 100 * self._share(region)
        number = f"{percent:.0f}" if percent >= 1 else f"{max(percent, 0.1):.1f}"
        return f"{number}% of the {self.subject}"

    def opacity(self, region: Tensor, limit: Tensor | None) -> Tensor:
        """A region of the frame in the window, feathered except where it fills a hole."""
        edit = self.edit
        solid = region if edit.transparency is None else region * (1 - edit.transparency)
        faded = solid * _fade(self.allowed, edit.feather).maximum(self.void)
        if self.holes.any():
            hard, soft = resample(torch.cat([solid, faded], 1), self.frame, self.chart).split(1, 1)
            alpha: Tensor = soft.lerp(hard, self.holes)
        else:
            alpha = resample(faded, self.frame, self.chart)
        alpha = alpha.masked_fill_(alpha > 1 - 1e-5, 1)
        return alpha if limit is None else alpha * limit

    def blend(self, change: _Change, limit: Tensor | None) -> Composite:
        """Lay the change over its base, and bring back the light that outlives it."""
        edit, base, colour, region = self.edit, change.base, change.colour, change.region
        if edit.match_tone:
            beneath, unknown = resample_masked(base.clamp(0, 1), self.holes, self.chart, self.frame)
            known = self.valid_mask * (unknown == 0)
            colour = match_tone(colour, beneath, region, known, edit.tone_decay, self.pad)
        new, alpha = self._with_detail(change._replace(colour=colour)), self.opacity(region, limit)
        if self.is_hdr and edit.kind is not Kind.REPLACE:
            light = resample_light(self.old, self.chart, self.frame)
            given = light if edit.before is None else edit.before
            masks = torch.cat(surviving_light(light, given, edit.after, self.pad), 1)
            survives, glare = resample(masks, self.frame, self.chart).split(1, 1)
            new = new + (base - 1).clamp_(min=0) * (survives > 0.5)
            alpha = alpha * (1 - glare).clamp_(min=0)
        left = self.holes * (1 - alpha)
        blend = base.lerp(new, alpha / (1 - left).clamp(min=1e-6))
        changed = alpha if base is self.old else torch.ones_like(alpha)
        return Composite(torch.where(alpha > 0, blend, base), left, changed)

    def _with_detail(self, change: _Change) -> Tensor:
        """The new colour in the window, plus the share of the base's finer detail that stays."""
        if change.was is None:
            return self._in_window(change.colour)
        kept = kept_detail(change.was, change.colour, change.region, self.pad)
        planes = torch.cat([change.colour - kept * change.was, kept], 1)
        added, kept = self._in_window(planes).split([3, 1], 1)
        new: Tensor = added.addcmul(kept, change.base.clamp(0, 1))
        return new.clamp_(0, max(1, float(change.colour.max())))

    def _in_window(self, colour: Tensor) -> Tensor:
        """Planes of the frame. Where it is transparent, its hidden colour leaves no fringe."""
        transparency = self.edit.transparency
        if transparency is None and self.valid_mask.all():
            return resample_masked(colour, None, self.frame, self.chart, "sharp")[0]
        solid = self.valid_mask if transparency is None else self.valid_mask * (1 - transparency)
        planes = resample_light(torch.cat([colour * solid, solid], 1), self.frame, self.chart)
        return planes[:, :-1] / planes[:, -1:].clamp(min=1e-6)

    def _facing(self, side: tuple[float, float]) -> Tensor:
        """1 on the side where the object is said to lie, and 0 in all the other hemisphere."""
        rays = pixel_directions(self.frame).to(self.old)
        cosine = rays @ rays.new_tensor(camera_axes(*side, 0)[2])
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
