"""The one compositor: carry an edit of a view, or of a small copy, back to its panorama.

Pixels that the edit doesn't reach stay bit-exact. Light above 1, and detail finer than the view,
come back where the edit left that detail alone.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ...filters.inpainting.cells import box_of
from ...filters.spatial import resize
from ...geometry import Equirect, resample, resample_masked
from ...geometry.peaks import resample_light
from ...geometry.windows import Window, window_of
from ...runtime.memory import copy_of, empty_mask
from ...runtime.report import Report
from .changes import HDR
from .detail import kept_detail
from .edit import Edit, Kind
from .finding import Change, ChangeFinder
from .highlights import surviving_light
from .lighting import Lighting
from .region_window import window_around
from .tone import match_tone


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
    whole = _Composition(edit, panorama, missing, window_of(Equirect.of(panorama), edit.frame))
    window, parts = whole.result(limit, report or Report())
    result = Composite(copy_of(panorama), missing, empty_mask(panorama))
    for planes, part in zip(result, parts, strict=False):
        planes[..., window.rows, window.columns] = part
    return result


class _Composition:
    """An edit, and the pixels `old` and `holes` that it meets in a `window` of the panorama."""

    def __init__(self, edit: Edit, panorama: Tensor, missing: Tensor, window: Window) -> None:
        self.edit, self.panorama, self.missing, self.window = edit, panorama, missing, window
        self.chart, self.frame, self.pad = window.chart, edit.chart, edit.pad

    @cached_property
    def old(self) -> Tensor:
        return self.window.crop(self.panorama)

    @cached_property
    def holes(self) -> Tensor:
        return self.window.crop(self.missing)

    @cached_property
    def is_hdr(self) -> bool:
        return bool(self.old.amax() > HDR)

    def result(self, limit: Tensor | None, report: Report) -> tuple[Window, Sequence[Tensor]]:
        """The window that the edit reaches, and its planes of a `Composite` if any changed."""
        own_limit = None if limit is None else self.window.crop(limit)
        frame_limit = None if own_limit is None else resample(own_limit, self.chart, self.frame)
        finder = ChangeFinder(self.edit, frame_limit, report)
        if self.edit.kind is Kind.LIGHT:
            return self.window, self.with_light(finder.lighting(), own_limit)
        change = finder.change()
        if change is None:
            return self.window, ()
        part = self._narrowed(change)
        return part.window, part.blend(change, None if limit is None else part.window.crop(limit))

    def _narrowed(self, change: Change) -> "_Composition":
        """The composition around the change alone, unless that needs all that the view shows."""
        if change.tint is not None or self.edit.match_tone or isinstance(self.chart, Equirect):
            return self
        window = window_around(change.region, self.frame, Equirect.of(self.panorama))
        if window is None or _area(window) >= _area(self.window):
            return self
        part = _Composition(self.edit, self.panorama, self.missing, window)
        return self if part.is_hdr else part

    def relit(self, lighting: Lighting, keep_hdr: bool) -> Tensor:
        """The window's pixels under that light."""
        height, width = lighting.log_gain.shape[-2:]
        cells = replace(self.frame, width=width, height=height)
        log_gain, _ = resample_masked(lighting.log_gain, None, cells, self.chart, "bilinear")
        return lighting.apply(self.old, log_gain, keep_hdr)

    def with_light(self, lighting: Lighting, limit: Tensor | None) -> Composite:
        """The window's own pixels, under a change of light."""
        alpha = self.opacity(self.edit.allowed, limit) * (1 - self.holes) * lighting.is_visible()
        new = self.old.lerp(self.relit(lighting, self.is_hdr), alpha)
        return Composite(torch.where(alpha > 0, new, self.old), self.holes, alpha)

    def tinted(self, tint: Lighting | None) -> Tensor:
        """The window's own pixels, under an overall tint if there is one."""
        if tint is None:
            return self.old
        return self.relit(tint, keep_hdr=True) if self.is_hdr else tint.overall(self.old)

    def opacity(self, region: Tensor, limit: Tensor | None) -> Tensor:
        """A region of the frame in the window, feathered except where it fills a hole."""
        edit = self.edit
        solid = region if edit.transparency is None else region * (1 - edit.transparency)
        faded = solid * _fade(edit.allowed, edit.feather).maximum(edit.void)
        if self.holes.amax() > 0:
            hard, soft = resample(torch.cat([solid, faded], 1), self.frame, self.chart).split(1, 1)
            alpha: Tensor = soft.lerp(hard, self.holes)
        else:
            alpha = resample(faded, self.frame, self.chart)
        alpha = alpha.masked_fill_(alpha > 1 - 1e-5, 1)
        return alpha if limit is None else alpha * limit

    def blend(self, change: Change, limit: Tensor | None) -> Composite:
        """Lay the change over the window, and bring back the light that outlives it."""
        edit, colour, region = self.edit, change.colour, change.region
        base = self.tinted(change.tint)
        if edit.match_tone:
            beneath, unknown = resample_masked(base.clamp(0, 1), self.holes, self.chart, self.frame)
            known = edit.valid_mask * (unknown == 0)
            colour = match_tone(colour, beneath, region, known, edit.tone_decay, self.pad)
        new = self._with_detail(change._replace(colour=colour), base)
        alpha = self.opacity(region, limit)
        if self.is_hdr and edit.kind is not Kind.REPLACE:
            light = resample_light(self.old, self.chart, self.frame)
            given = light if edit.before is None else edit.before
            masks = torch.cat(surviving_light(light, given, edit.after, self.pad), 1)
            survives, glare = resample(masks, self.frame, self.chart).split(1, 1)
            new = new + (base - 1).clamp_(min=0) * (survives > 0.5)
            alpha = alpha * (1 - glare).clamp_(min=0)
        left = self.holes * (1 - alpha)
        blend = base.lerp(new, alpha / (1 - left).clamp(min=1e-6))
        changed = alpha if change.tint is None else torch.ones_like(alpha)
        return Composite(torch.where(alpha > 0, blend, base), left, changed)

    def _with_detail(self, change: Change, base: Tensor) -> Tensor:
        """The new colour in the window, plus the share of the base's finer detail that stays."""
        if change.was is None:
            return self._in_window(change.colour)
        kept = kept_detail(change.was, change.colour, change.region, self.pad)
        planes = torch.cat([change.colour, kept], 1)
        planes[:, :3].addcmul_(kept, change.was, value=-1)
        added, kept = self._in_window(planes).split([3, 1], 1)
        new: Tensor = added.addcmul(kept, base.clamp(0, 1))
        return new.clamp_(0, max(1, float(change.colour.amax())))

    def _in_window(self, colour: Tensor) -> Tensor:
        """Planes of the frame. Where it is transparent, its hidden colour leaves no fringe."""
        transparency, valid_mask = self.edit.transparency, self.edit.valid_mask
        if transparency is None and valid_mask.amin() > 0:
            return resample_masked(colour, None, self.frame, self.chart, "sharp")[0]
        solid = valid_mask if transparency is None else valid_mask * (1 - transparency)
        planes = resample_light(torch.cat([colour * solid, solid], 1), self.frame, self.chart)
        return planes[:, :-1] / planes[:, -1:].clamp(min=1e-6)


def _area(window: Window) -> int:
    return window.chart.width * window.chart.height


def _fade(region: Tensor, feather: float) -> Tensor:
    """0 at the region's edge, and 1 from `feather` pixels in, or at its middle if it is thinner."""
    if feather <= 0:
        return torch.ones_like(region)
    if region.amin() > 0:  # A rectangle needs no distance transform.
        height, width = region.shape[-2:]
        deepest = torch.tensor((min(height, width) + 1) // 2)
        down, across = (_smooth_rise(_depths(side), deepest, feather) for side in (height, width))
        return torch.minimum(down.to(region)[:, None], across.to(region))[None, None]
    fade, inside = torch.zeros_like(region), (region[0, 0] > 0).cpu()
    if inside.any():
        box = box_of(inside)
        padded = F.pad(inside[box], [1] * 4).numpy()
        depth = ndimage.distance_transform_edt(padded)
        parts, count = ndimage.label(padded)
        deepest = torch.from_numpy(ndimage.maximum(depth, parts, range(count + 1))[parts])
        share = _smooth_rise(torch.from_numpy(depth), deepest, feather)
        fade[0, 0][box] = share[1:-1, 1:-1].to(region)
    return fade


def _depths(length: int) -> Tensor:
    """How far (length,) each pixel of a row lies from the nearest one beyond its ends."""
    counts = torch.arange(1, length + 1)
    return counts.minimum(counts.flip(0))


def _smooth_rise(depth: Tensor, deepest: Tensor, feather: float) -> Tensor:
    """A smoothstep from 0 at a region's edge to 1 at `feather` pixels in, or at its `deepest`."""
    share = ((depth - 0.5) / (deepest - 0.5).clamp(0.5, feather)).clamp(0, 1)
    return share * share * (3 - 2 * share)
