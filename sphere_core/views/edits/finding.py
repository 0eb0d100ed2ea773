"""Find what an edit changed, by its kind and its mask, and tell the user what comes back."""

import math
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from ...filters.spatial import blur, dilate, erode, ramp
from ...geometry import Equirect, pixel_directions
from ...geometry.projection import camera_axes
from ...runtime.report import Report
from .changes import BLACK, ROUNDING, changed_pixels
from .edit import Edit, Kind
from .faint import Difference
from .lighting import Lighting, gained, solid_angles
from .noise import significance
from .regions import (
    MARGIN,
    closed_regions,
    enclosed,
    flat_pixels,
    keeps_structure,
    significant_pixels,
    strongest_region,
    with_covered_paint,
)

OVERALL = 0.5  # the share of a sphere from which its change may be one tint
RESTYLED = 0.5  # the share of a view from which its change is no object
STRONG_TINT = 5 / 255  # a mean change of colour that is more than an editor's drift
NOTABLE = 0.001  # the share of a view from which a part that was left out is reported
NAMED_OBJECT = 2  # the significance that parts a named object from a model's smears around it
STRUCTURE = 1.5  # pixels, of the blur under which two pictures' structure is compared
SPILL = 10  # pixels by which the region of a change inside a mask may reach past it


class Regions(NamedTuple):
    """The `mask` of what changed. If that `is_faint`, more of it may lie hidden in the noise.

    If it `has_noise`, some of it may be no edit.
    """

    mask: Tensor
    is_faint: bool = False
    has_noise: bool = False


class Change(NamedTuple):
    """New `colour` for a `region` of the edit's frame, and a `tint` for the panorama beneath it.

    The panorama keeps its finer detail where `colour` has the detail that the frame `was` showing.
    """

    colour: Tensor
    region: Tensor
    was: Tensor | None = None
    tint: Lighting | None = None


class ChangeFinder:
    """Finds what comes back of an edit, and tells the `report` that and what was left out.

    `limit` is a mask in the edit's frame, to which the compositor will confine the change.
    """

    def __init__(self, edit: Edit, limit: Tensor | None, report: Report) -> None:
        self.edit, self.report = edit, report
        self.wanted = edit.allowed if limit is None else edit.allowed * limit
        self.is_masked = edit.mask is not None or limit is not None
        self.is_sphere = isinstance(edit.chart, Equirect)

    def lighting(self) -> Lighting:
        """The smooth change of light that fits the edit."""
        trust = self._known * self.edit.allowed
        lighting = Lighting.fit(self._before, self._after, self.edit.chart, trust, local=True)
        if lighting.is_visible():
            self.report.note(
                f"A change of light came back, over {self._share_in_words(self.wanted)}. "
                "Any other change was left out."
            )
        else:
            self.report.doubt(
                'Nothing came back, as the light did not change. For other edits, set kind to "any '
                'edit".'
            )
        return lighting

    def change(self) -> Change | None:
        """The new content of an edit of any kind but light, or None if nothing comes back."""
        if self.edit.kind in (Kind.REPLACE, Kind.RETOUCH):
            if self.edit.mask is not None:
                self.report.note(f"{self._share_in_words(self.wanted)} came back.")
            return Change(self.edit.after, self.edit.allowed)
        change = self._compared()
        shown = change.region.minimum(self.wanted)
        if shown.amax() > 0:
            self.report.note(f"{self._share_in_words(shown)} came back.")
        elif change.tint is None:
            self._report_nothing()
            return None
        return change

    @cached_property
    def _given(self) -> Tensor:
        """What the editor was given."""
        if self.edit.before is None:
            raise ValueError(f"An edit of the kind {self.edit.kind.value} needs its `before`.")
        return self.edit.before

    @cached_property
    def _before(self) -> Tensor:
        """What the editor was given, clipped to 0..1."""
        return self._given.clamp(0, 1)

    @cached_property
    def _after(self) -> Tensor:
        """What the editor returned, clipped to 0..1."""
        return self.edit.after.clamp(0, 1)

    @cached_property
    def _area(self) -> Tensor:
        """Each pixel's relative solid angle, and 0 outside the picture."""
        return solid_angles(self.edit.chart, self.edit.after) * self.edit.valid_mask

    @cached_property
    def _known(self) -> Tensor:
        """Where the editor was given something other than a black hole."""
        valid_mask, pad = self.edit.valid_mask, self.edit.pad
        brightest = self._before.amax(1, keepdim=True)
        if brightest.amin() >= BLACK:
            return valid_mask
        black = (brightest < BLACK).to(valid_mask)
        return valid_mask * (1 - dilate(erode(black, 1, pad), 3 * MARGIN, pad))

    def _flat(self) -> Tensor:
        """Where the editor saw no detail, except in a photo amid black, which it filled around."""
        is_clipped = self._before.amax(1, keepdim=True) == 1
        is_photo = enclosed(self._known == 0) & ~is_clipped
        return flat_pixels(self._before, ROUNDING) & ~is_photo

    def _compared(self) -> Change:
        """Every region that changed, less what the kind of edit or its mask leaves out."""
        edit = self.edit
        if edit.kind is Kind.OBJECT:
            return self._objects()
        if edit.mask is not None:
            return Change(edit.after, self._masked_part(), self._before)
        may_be_tinted = self.is_sphere and edit.is_noisy and not edit.match_tone
        if may_be_tinted and self._is_overall():
            return self._tinted_sphere()
        regions = self._inside_mask(self._changed_regions())
        return Change(edit.after, self._reported(regions), self._before)

    def _changed_regions(self) -> Regions:
        """All that differs in an exact return, or all that stands above the noise."""
        if not self.edit.is_noisy:
            return Regions(changed_pixels(self.edit.after, self._given))
        if self.edit.match_tone:  # which takes out a tint by itself
            return self._regions(self._overall_tint()[1], self.edit.threshold)
        return self._regions(self._before, self.edit.threshold)

    def _is_overall(self) -> bool:
        """Whether most of the picture changed, however faintly, as noise is never so broad."""
        is_changed, _ = significant_pixels(self._significance(self._before, 1), self.edit.pad)
        return self._share(closed_regions(is_changed, self._flat, self.edit.pad)) > OVERALL

    def _masked_part(self) -> Tensor:
        """All of the mask, unless nothing in it differs at all."""
        allowed = self.edit.allowed
        self._report_outside_mask(self._changed_regions().mask)
        differs = changed_pixels(self.edit.after, self._given)
        region = allowed * (differs * allowed).any()
        rim = self.edit.void * dilate((region > 0).to(region), 1)
        return region.maximum(rim)

    def _objects(self) -> Change:
        """The regions that an overall tint doesn't explain, with that tint taken out of them."""
        after = self.edit.after
        lighting, expected = self._overall_tint()
        if self.edit.side is None:
            regions = self._inside_mask(self._regions(expected, self.edit.threshold))
        else:
            regions = self._named_object(self.edit.side, expected)
        if self.edit.mask is None and self._share(regions.mask) > RESTYLED:
            self.report.doubt("Too much changed for an object to stand out, so all of it is kept.")
            return Change(after, self.edit.allowed, self._before)
        if lighting.gains() and not self.edit.match_tone:
            untinted = gained(after, -lighting.log_gain[..., :1, :1])
            after = untinted.clamp(0, max(1, float(after.max())))
        tint = (expected - self._before).abs().mean()
        if tint > ROUNDING:
            report = self.report.doubt if tint > STRONG_TINT else self.report.note
            report('An overall tint was left out. To keep it, set kind to "any edit".')
        return Change(after, self._reported(regions), self._before)

    def _named_object(self, side: tuple[float, float], expected: Tensor) -> Regions:
        """The one region that changed most on the side where the object is said to lie."""
        regions = self._inside_mask(self._regions(expected, NAMED_OBJECT))
        facing = self._facing(side)
        strength = (self.edit.after - expected).square().mean(1, keepdim=True) * self._area
        region = strongest_region(regions.mask * facing, strength * facing**4, self.edit.pad)
        others = regions.mask - region
        if self._share(others) > NOTABLE:
            self.report.doubt(
                f"Other changes, over {self._share_in_words(others)}, were left out, as "
                'the instruction names one place. To keep them, set kind to "any edit".'
            )
        return regions._replace(mask=region)

    def _facing(self, side: tuple[float, float]) -> Tensor:
        """1 on the side where the object is said to lie, and 0 in all the other hemisphere."""
        rays = pixel_directions(self.edit.chart).to(self.edit.after)
        cosine = rays @ rays.new_tensor(camera_axes(*side, 0)[2])
        return ramp(cosine, math.cos(math.radians(86)), math.cos(math.radians(78)))[None, None]

    def _tinted_sphere(self) -> Change:
        """A tint on the original's own pixels, free of noise, and the regions beyond it."""
        after = self.edit.after
        old, new = (blur(picture, STRUCTURE, self.edit.pad) for picture in (self._before, after))
        if not keeps_structure(old, new, self._area * self._known):
            return Change(after, self.edit.allowed)  # a new picture, as from a depth map
        lighting, expected = self._overall_tint()
        is_tinted = (expected - self._before).abs().mean() > ROUNDING / 2
        if is_tinted:
            self.report.note("An overall tint came back, on the original's own pixels.")
        region = self._reported(self._inside_mask(self._regions(expected, self.edit.threshold)))
        return Change(after, region, expected, lighting if is_tinted else None)

    def _overall_tint(self) -> tuple[Lighting, Tensor]:
        """The one change of colour that fits most of the edit, and the editor's input with it."""
        before = self._before
        lighting = Lighting.fit(before, self._after, self.edit.chart, self._known, local=False)
        return lighting, lighting.overall(before)

    def _significance(self, expected: Tensor, threshold: float) -> Tensor:
        """The edit's difference from `expected`, over `threshold` times its own noise."""
        tolerance = torch.full_like(self._area, threshold)
        if self.is_sphere:
            tolerance *= 2 - self._area  # near a pole, a cell averages fewer samples
        return significance(expected, self._after, self._known, tolerance) * self.edit.valid_mask

    def _regions(self, expected: Tensor, threshold: float) -> Regions:
        """Where the edit differs from `expected` by more than `threshold` times its own noise."""
        ratios, pad = self._significance(expected, threshold), self.edit.pad
        after = expected.lerp(self._after, self.edit.valid_mask)
        difference = Difference(expected, after, ratios, pad)
        is_changed, has_runner_up = significant_pixels(ratios, pad)
        is_changed = with_covered_paint(difference.with_whole_tints(is_changed), expected, pad)
        mask = closed_regions(is_changed, self._flat, pad)
        is_faint = (
            has_runner_up or difference.is_partly_dropped(mask) or difference.is_cut_short(mask)
        )
        return Regions(mask, is_faint, difference.carries_noise(mask))

    def _inside_mask(self, regions: Regions) -> Regions:
        """The regions within the edit's mask, with a warning if there are more."""
        self._report_outside_mask(regions.mask)
        return regions._replace(mask=regions.mask * self.edit.allowed)

    def _report_outside_mask(self, changed: Tensor) -> None:
        if not self.is_masked:
            return
        near_mask = dilate((self.wanted > 0).to(changed), SPILL, self.edit.pad)
        outside = changed * (1 - near_mask) * self.edit.valid_mask
        if self._share(outside) > NOTABLE:
            self.report.doubt(
                f"Changes outside the mask, over {self._share_in_words(outside)}, were left out. "
                "To keep them, widen the mask or disconnect it."
            )

    def _reported(self, regions: Regions) -> Tensor:
        """The regions' mask, with a warning if they are hard to tell from noise."""
        if regions.is_faint and regions.mask.any():
            self.report.doubt(
                "Some of the change is barely above the noise that the editor added, so a faint "
                "part may be missing. Connect a mask to take all of a part."
            )
        if regions.has_noise and regions.mask.any():
            self.report.doubt(
                "Some of what came back may be only the noise that the editor added. Connect a "
                "mask to leave it out."
            )
        return regions.mask

    def _report_nothing(self) -> None:
        if self.is_masked:
            self.report.doubt("Nothing came back, as the editor changed nothing inside the mask.")
            return
        self.report.doubt(
            "Nothing came back: the editor changed nothing, or less than the noise that it added. "
            "Check its result. A mask brings back even the faintest change."
        )

    def _share(self, region: Tensor) -> float:
        """The share of the frame's solid angle that a region takes."""
        return float((region * self._area).sum() / self._area.sum())

    def _share_in_words(self, region: Tensor) -> str:
        subject = "sphere" if self.is_sphere else "view"
        return f"{percentage(self._share(region))} of the {subject}"


def percentage(share: float) -> str:
    """A share as a whole percentage, or to its first digit under 1%, such as "0.04%"."""
    percent = 100 * share
    return f"{percent:.0f}%" if percent >= 1 else f"{round(percent, 4):.1g}%"
