"""Fill a mask of a panorama from the surface around it, in an undistorted view of each part."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import torch
from torch import Tensor

from ..filters.spatial import scale
from ..frames.frame import Encoding, Frame
from ..geometry import Equirect
from ..geometry.blocks import blocks
from ..geometry.projection import Aimed
from ..geometry.windows import cap_window
from ..runtime.memory import empty_mask, zeros
from ..runtime.report import Report
from ..views.canvas import Layer
from ..views.coarse_mask import GRID_ROWS, CoarseMask
from ..views.curves import IDENTITY, LOG_HIGHLIGHTS
from ..views.hole_views import Section, sections_of
from ..views.layout import ViewLayout
from ..views.missing import fill_mask, outline_of
from .healing.fills import Hole, ViewFill, choose_fill
from .healing.reports import describe, place_of
from .healing.still import HeldFills, background_of, stands_still
from .step import Source, Transform, key_frame, sample_frames, unchanged

OVERSAMPLING = 1.25  # a view's pixels for each of the panorama's, so that no detail is lost
MAX_RADIUS = 65  # degrees
MAX_PARTS = 200
HALVES = (torch.float16, torch.bfloat16)
SAMPLED_FRAMES = 3  # of a clip
MIN_KNOWN_RIM = 0.2  # the share of a part's rim that must be known. In a corner, a quarter is.


@dataclass(frozen=True)
class Heal:
    """Fill a `mask` (eyes or 1, 1, h, w). None marks nothing.

    A missing part that lies wholly inside it is filled too. Any other is the picture's outline, and
    stays missing. Nothing is copied from what a second mask says to `avoid`.
    """

    mask: Tensor | None
    avoid: Tensor | None = None

    def fit(self, frames: Source, report: Report) -> Transform:
        """Plan the views, and choose on one frame the patches for both eyes of all frames."""
        samples = [_without_halves(frame) for frame in sample_frames(frames, SAMPLED_FRAMES)]
        first = key_frame(samples)
        first.require_sphere("The picture to heal")
        mask = self._mask_for(first)
        plan = _plan(first, mask, self._avoided(), report)
        transform: Transform = unchanged
        healed = first
        if plan and _can_hold_still(samples, mask):
            report.note("The fill is held wherever the surface around it stands still.")
            transform = HeldFills.of(background_of(samples), _Healing(plan, report), plan.mask)
            healed = transform(first)
        elif plan:
            transform = _Healing(plan, report)
            healed = transform(first)
        if plan and first.metadata.frame_number is not None:
            _doubt_a_moving_floor([frames[0], *samples, frames[-1]], mask, report)
            return transform  # A video's frames have one geometry, and none need be kept.

        def apply(frame: Frame) -> Frame:
            if (dtype := frame.pixels.dtype) in HALVES:
                return apply(_without_halves(frame)).map_planes(lambda planes: planes.to(dtype))
            if frame is first:
                return healed
            if _has_same_geometry(frame, first):
                return transform(frame)
            return self.fit([frame], report)(frame)

        return apply

    def _mask_for(self, frame: Frame) -> Tensor:
        """All that is marked, at the frame's size."""
        if self.mask is None:
            return empty_mask(frame.pixels)
        mask = self.mask if frame.is_stereo else self.mask.amax(0, keepdim=True)
        mask = scale(mask.float().cpu(), frame.pixels.shape[-2:])
        if frame.encoding.is_data:  # whose values must not mix
            mask = (mask > 0).float()
        return mask.to(frame.pixels.device)

    def _avoided(self) -> CoarseMask | None:
        """The cells that either eye is to `avoid`."""
        if self.avoid is None:
            return None
        avoid = self.avoid.float()
        if avoid.shape[-2] < GRID_ROWS:
            avoid = scale(avoid, torch.Size((GRID_ROWS, 2 * GRID_ROWS)))
        return CoarseMask.of(avoid)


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
    """The views, the hole of each, the `mask` of them all, and what will still be `missing`."""

    layout: ViewLayout
    holes: list[Hole]
    mask: Tensor
    missing: Tensor | None


def _plan(frame: Frame, mask: Tensor, avoided: CoarseMask | None, report: Report) -> _Plan | None:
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

    sections = [section for part in parts for section in _sections(part)]
    cameras = [section.camera(OVERSAMPLING * frame.size[0] / math.tau) for section in sections]
    shares = [section.cells.grown().cells[None, None] for section in sections]
    layout = ViewLayout(cameras, shares, mask, IDENTITY)
    holes = [Hole(*pair, mask, marked, avoided) for pair in zip(sections, cameras, strict=True)]
    report.note(describe(parts, frame))
    return _Plan(layout, holes, mask, missing)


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
                f"Not healed at {place_of(part)}: the picture is missing around that place. To "
                "fill a missing part, mark all of it."
            )
            continue
        if part & outline:
            report.note("A missing part reaches beyond the mask, so it stays missing.")
        fillable.append(part)
    return fillable


def _sections(part: CoarseMask) -> list[Section]:
    """The sections of a part, none of which may be too wide to fill."""
    sections = sections_of(part)
    if any(section.cells.bounds.radius > MAX_RADIUS for section in sections):
        raise ValueError(
            f"A part of the mask is {2 * part.bounds.radius:.0f}° across, and Heal fills at "
            f"most {2 * MAX_RADIUS}°: there is too little around it to copy. Use Repaint."
        )
    return sections


def _without_halves(frame: Frame) -> Frame:
    """A frame of half floats in single ones, since a CPU has no filters for halves."""
    return frame.map_planes(Tensor.float) if frame.pixels.dtype in HALVES else frame


def _has_same_geometry(frame: Frame, other: Frame) -> bool:
    """Whether the plan for one frame suits another."""
    if frame.missing is None or other.missing is None:
        same_missing = frame.missing is other.missing
    else:
        same_missing = torch.equal(frame.missing.cpu(), other.missing.cpu())
    return same_missing and frame.pixels.shape == other.pixels.shape


def _can_hold_still(samples: list[Frame], mask: Tensor) -> bool:
    """Whether some frames are a clip of colour, in which nothing moves around a mask."""
    first, *others = samples
    is_clip = bool(others) and all(_has_same_geometry(first, other) for other in others)
    return is_clip and not first.encoding.is_data and stands_still(samples, CoarseMask.of(mask))


def _doubt_a_moving_floor(frames: list[Frame], mask: Tensor, report: Report) -> None:
    """Patches that were chosen on one frame of a video can't be judged on all the others."""
    if not stands_still(frames, CoarseMask.of(mask)):
        report.doubt(
            "The surface around the fill moves, so the fill copies whatever passes near it. Watch "
            "the result. If that shows, cover the place with a logo, by Insert View."
        )


class _Healing:
    """Follows a plan. The fills that suit the first frame are used in all later ones."""

    def __init__(self, plan: _Plan, report: Report) -> None:
        self.plan = plan
        self.report = report
        self.fills: dict[int, ViewFill] = {}  # by view

    def __call__(self, frame: Frame) -> Frame:
        layout, missing = self.plan.layout, self.plan.missing
        white = max(1.0, float(frame.pixels.amax())) if frame.pixels.is_floating_point() else 1.0
        if white > 1 and not frame.encoding.is_data:
            layout = replace(layout, curve=LOG_HIGHLIGHTS)
        layers = (self._layer(index, view) for index, view in enumerate(layout.split(frame)))
        healed = layout.merge_layers(frame, layers)
        if frame.encoding is Encoding.DISPLAY and frame.pixels.is_floating_point():
            healed.pixels.clamp_(max=white)  # Sharp filters overshoot.
        return healed.with_missing(None if missing is None else missing.to(frame.pixels.device))

    def _layer(self, index: int, view: Frame) -> Layer:
        hole = self.plan.holes[index]
        eyes = hole.eyes_of(view)
        if index not in self.fills:
            self.fills[index] = choose_fill(hole, eyes, view.encoding, self.report)
        camera, box = hole.crop
        filled = torch.cat([self.fills[index](*eye)[(..., *box)] for eye in eyes])
        if not view.encoding.is_data:
            filled.clamp_(max=view.pixels.amax().clamp(min=1))
        return replace(self.plan.layout.layer(index, filled), camera=camera)
