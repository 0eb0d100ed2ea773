"""Fill a mask of a panorama from the surface around it, in an undistorted view of each part."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import torch
from torch import Tensor

from ..filters.patch_fill import Patch, fill_with, search_and_fill
from ..filters.smooth_fill import fill_depth, fill_nearest, rim_of
from ..filters.spatial import dilate, scale
from ..frames.frame import Encoding, Frame
from ..geometry import Chart, Equirect, pixel_directions
from ..geometry.blocks import blocks
from ..geometry.projection import Aimed
from ..geometry.windows import cap_window
from ..runtime.memory import zeros
from ..runtime.report import Report
from ..views.coarse_mask import CoarseMask
from ..views.curves import IDENTITY, LOG_HIGHLIGHTS
from ..views.framing import Framing
from ..views.layout import ViewLayout
from ..views.missing import fill_mask, outline_of
from .step import Source, Transform, unchanged

# A plane keeps a floor's pattern even. Only a stereographic view holds a very wide hole's context.
FRAMING = Framing(size=3072, share=0.25, min_fov=12, max_fov=110.8, stereographic_from=30)
OVERSAMPLING = 1.25  # a view's pixels for each of the panorama's, so that no detail is lost
BLEED = 3  # pixels of a view into which resampling spreads a hole's or a missing part's colour
MAX_RADIUS = 65  # degrees
MAX_PARTS = 200
MIN_KNOWN_RIM = 0.2  # the share of a part's rim that must be known. In a corner, a quarter is.


@dataclass(frozen=True)
class Heal:
    """Fill a `mask` (eyes or 1, 1, h, w), and all within `nadir` degrees of the camera's nadir.

    A missing part that lies wholly inside these is filled too. Any other is the picture's outline,
    and stays missing. Nothing is copied from what a second mask says to `avoid`.
    """

    mask: Tensor | None = None
    nadir: float = 0.0
    avoid: Tensor | None = None

    def fit(self, frames: Source, report: Report) -> Transform:
        """Plan the views, and choose on the first frame the patches for both eyes of all frames."""
        first = frames[0]
        sphere = first.require_sphere("The picture to heal")
        plan = _plan(first, self._mask_for(first, sphere), report)
        transform: Transform = unchanged
        healed = first
        if plan:
            transform = _Healing(plan, self.avoid)
            healed = transform(first)

        def apply(frame: Frame) -> Frame:
            if frame is first:
                return healed
            if _has_same_geometry(frame, first):
                return transform(frame)
            return self.fit([frame], report)(frame)

        return apply

    def _mask_for(self, frame: Frame, sphere: Equirect) -> Tensor:
        """All that is marked, at the frame's size."""
        mask = disc_mask(sphere, frame.metadata.nadir(), self.nadir)
        if self.mask is not None:
            given = self.mask if frame.is_stereo else self.mask.amax(0, keepdim=True)
            given = scale(given.float().cpu(), mask.shape[-2:])
            mask = given.maximum(mask) if self.nadir else given
        if frame.encoding.is_data:  # whose values must not mix
            mask = (mask > 0).float()
        return mask.to(frame.pixels.device)


def disc_mask(sphere: Equirect, centre: Aimed, radius: float) -> Tensor:
    """A mask (1, 1, H, W) of all within `radius` degrees of a direction."""
    mask = zeros((1, 1, sphere.height, sphere.width), torch.empty(0))
    if radius <= 0:
        return mask
    window = cap_window(sphere, centre.yaw, centre.pitch, radius)
    disc = zeros((window.chart.height, window.chart.width), mask)
    for block in blocks(window.chart, mask):
        cosine = centre.from_world(window.chart.directions(block.u, block.v))[..., 2]
        block.write(disc, cosine > math.cos(math.radians(radius)))
    mask[..., window.rows, window.columns] = disc
    return mask


@dataclass(frozen=True)
class _Plan:
    """The views, the `holes` of each (eyes or 1, 1, h, w), and what will still be `missing`."""

    layout: ViewLayout
    holes: list[Tensor]
    missing: Tensor | None


def _plan(frame: Frame, mask: Tensor, report: Report) -> _Plan | None:
    """Frame each part of a mask that can be filled, and report on them all."""
    marked = CoarseMask.of(mask)
    if not marked:
        report.doubt("Not healed: the mask marks nothing.")
        return None
    outline = outline_of(frame, marked)
    parts = _fillable_parts(marked, outline, report)
    if not parts:
        return None
    missing = frame.missing
    if missing is not None:
        mask = mask * reduce(or_, parts).enlarged(mask)
        mask, missing = fill_mask(mask, missing, outline)

    framing = replace(FRAMING, density=OVERSAMPLING * frame.size[0] / math.tau)
    curve = IDENTITY if frame.encoding.is_data else LOG_HIGHLIGHTS
    layout = replace(ViewLayout.around(parts, framing, mask), curve=curve)
    holes = [dilate(view, BLEED) > 0 for view in layout.split_mask(mask)]
    report.note(_describe(parts, frame))
    return _Plan(layout, holes, missing)


def _fillable_parts(marked: CoarseMask, outline: CoarseMask, report: Report) -> list[CoarseMask]:
    """The parts of a mask that have enough of the picture around them."""
    parts = marked.parts()
    if len(parts) > MAX_PARTS:
        raise ValueError(f"The mask has {len(parts)} parts, and Heal takes {MAX_PARTS}. Grow it.")
    fillable = []
    for part in parts:
        rim = part.grown() - part
        if (rim - outline).area() < MIN_KNOWN_RIM * rim.area() or not part - outline:
            report.doubt(
                f"Not healed at {_place(part)}: the picture is missing around that place. To fill "
                "a missing part, mark all of it."
            )
            continue
        if part.bounds.radius > MAX_RADIUS:
            raise ValueError(
                f"A part of the mask is {2 * part.bounds.radius:.0f}° across, and Heal fills at "
                f"most {2 * MAX_RADIUS}°: there is too little around it to copy. Use Repaint."
            )
        if part & outline:
            report.note("A missing part reaches beyond the mask, so it stays missing.")
        fillable.append(part)
    return fillable


def _place(part: CoarseMask) -> str:
    return f"yaw {round(part.bounds.yaw)}°, pitch {round(part.bounds.pitch)}°"


def _describe(parts: list[CoarseMask], frame: Frame) -> str:
    largest = f"about {2 * parts[0].bounds.radius:.0f}° across at {_place(parts[0])}"
    places = f"{len(parts)} places, the largest {largest}" if parts[1:] else f"a place {largest}"
    fills = {Encoding.DISTANCE: "a smooth surface", Encoding.LABELS: "the nearest labels"}
    eyes = ", in both eyes" if frame.is_stereo else ""
    return f"Healed {places}, with {fills.get(frame.encoding, 'patches from around it')}{eyes}."


def _has_same_geometry(frame: Frame, other: Frame) -> bool:
    """Whether the plan for one frame suits another."""
    if frame.missing is None or other.missing is None:
        same_missing = frame.missing is other.missing
    else:
        same_missing = torch.equal(frame.missing.cpu(), other.missing.cpu())
    same_shape = frame.pixels.shape == other.pixels.shape
    return same_missing and same_shape and frame.metadata.nadir() == other.metadata.nadir()


class _Healing:
    """Follows a plan. The patches that suit the first frame are copied in all later ones."""

    def __init__(self, plan: _Plan, avoid: Tensor | None) -> None:
        self.plan = plan
        self.avoided = None
        if avoid is not None:
            either_eye = avoid.float().amax(0, keepdim=True)
            whole = scale(either_eye, torch.Size((512, 1024)))
            self.avoided = [view > 0 for view in plan.layout.split_mask(whole)]
        self.patches: dict[int, list[Patch]] = {}  # by view

    def __call__(self, frame: Frame) -> Frame:
        layout, missing = self.plan.layout, self.plan.missing
        filled = (self._fill(index, view) for index, view in enumerate(layout.split(frame)))
        healed = layout.merge(frame, filled)
        if frame.encoding is Encoding.DISPLAY and frame.pixels.is_floating_point():
            healed.pixels.clamp_(max=frame.pixels.amax().clamp(min=1))  # Sharp filters overshoot.
        return healed.with_missing(None if missing is None else missing.to(frame.pixels.device))

    def _fill(self, index: int, view: Frame) -> Frame:
        holes = self.plan.holes[index].to(view.pixels.device).expand_as(view.pixels[:, :1])
        missing = torch.zeros_like(holes)
        if view.missing is not None:
            missing = dilate(view.missing.amax(0, keepdim=True), BLEED).expand_as(holes) > 0
        eyes = list(zip(view.pixels.split(1), holes.split(1), missing.split(1), strict=True))
        if view.encoding.is_data:
            camera = self.plan.layout.cameras[index]
            filled = [_fill_data(*eye, camera, view.encoding) for eye in eyes]
            return replace(view, pixels=torch.cat(filled))

        filled = []
        if index not in self.patches:
            either_hole = holes.any(0, keepdim=True)
            unusable = missing[:1]
            if self.avoided is not None:
                unusable = unusable | self.avoided[index].to(missing.device)
            first, self.patches[index] = search_and_fill(view.pixels[:1], either_hole, unusable)
            if torch.equal(either_hole, holes[:1]):
                filled.append(first)
        filled += [fill_with(self.patches[index], *eye) for eye in eyes[len(filled) :]]
        return replace(view, pixels=torch.cat(filled).clamp_(max=view.pixels.amax().clamp(min=1)))


def _fill_data(
    pixels: Tensor, hole: Tensor, missing: Tensor, camera: Chart, encoding: Encoding
) -> Tensor:
    """One eye's view of labels or depth, continued from the rim of its hole."""
    known = ~hole & ~missing
    if encoding is Encoding.LABELS:
        filled = fill_nearest(pixels, rim_of(hole, known))
    else:
        filled = fill_depth(pixels[:, :1], hole, known, pixel_directions(camera).to(pixels))
    return torch.where(hole, filled, pixels)
