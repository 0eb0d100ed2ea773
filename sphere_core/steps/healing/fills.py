"""Choose how the hole in one of Heal's views is filled."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ...filters.inpainting.cells import Box, Cells, box_of, touched_cells
from ...filters.inpainting.patches.blending import lay_collage
from ...filters.inpainting.patches.flaws import measure_flaws
from ...filters.inpainting.patches.search import find_collage
from ...filters.inpainting.sky import MIN_SKY_SHARE, continue_sky, find_sky, plain_share
from ...filters.inpainting.smooth import fill_depth, fill_nearest, rim_of
from ...filters.spatial import dilate
from ...frames.frame import Encoding, Frame
from ...geometry import Chart, pixel_directions
from ...runtime.report import Report
from ...views.coarse_mask import CoarseMask
from ...views.hole_views import Section, ShiftedPerspective, cells_in_view, hole_in_view
from .reports import report_flaws, report_sky

ViewFill = Callable[[Tensor, Tensor, Tensor], Tensor]  # of an Eye's fields, giving its pixels

BLEED = 3  # pixels of a view into which resampling spreads a hole's or a missing part's colour
MIN_SKY_DEPTH = 20  # degrees. In a smaller hole, patches keep a sky's clouds.
MIN_SKY_PITCH = 45  # degrees, of the hole's centre


class Eye(NamedTuple):
    """One eye's `pixels` (1, 3, h, w), with booleans (1, 1, h, w) for its masks."""

    pixels: Tensor
    hole: Tensor
    unknown: Tensor


@dataclass(frozen=True, eq=False)
class Hole:
    """A `section` of all that is `marked` in a `mask`, as its `camera` sees it."""

    section: Section
    camera: Chart
    mask: Tensor
    marked: CoarseMask
    avoided: CoarseMask | None

    @cached_property
    def pixels(self) -> Tensor:
        """Booleans (eyes or 1, 1, h, w) for what is to be filled."""
        return _widened(hole_in_view(self.mask, self._share, self.camera))

    @cached_property
    def others(self) -> Tensor:
        """Booleans (1, 1, h, w) for the rest of the mask, which other views fill."""
        return cells_in_view(self.marked - self._share, self.camera)

    @cached_property
    def crop(self) -> tuple[Chart, Box]:
        """The part of the view that holds the hole, with its camera. Only that is laid back."""
        marked = self.pixels.any(0)[0]
        if not isinstance(self.camera, ShiftedPerspective) or not marked.any():
            return self.camera, (slice(None), slice(None))
        box = box_of(marked)
        return self.camera.cropped(*box), box

    @property
    def _share(self) -> CoarseMask:
        return self.section.cells.grown().grown()

    def eyes_of(self, view: Frame) -> list[Eye]:
        """Each eye of a view of this hole."""
        holes = self.pixels.to(view.pixels.device).expand_as(view.pixels[:, :1])
        unknown = self.others.to(holes.device)
        if view.missing is not None:
            unknown = unknown | _widened(view.missing.amax(0, keepdim=True) > 0)
        pairs = zip(view.pixels.split(1), holes.split(1), strict=True)
        return [Eye(pixels, hole, unknown) for pixels, hole in pairs]


def _widened(mask: Tensor) -> Tensor:
    """Booleans (..., h, w), grown by `BLEED` pixels."""
    return dilate(mask, BLEED, lambda planes, margin: F.pad(planes, [margin] * 4))


def choose_fill(hole: Hole, eyes: list[Eye], encoding: Encoding, report: Report) -> ViewFill:
    """The fill for all eyes and frames of a view, chosen and judged on the first eye."""
    if encoding is Encoding.LABELS:
        return _fill_labels
    if encoding.is_data:
        return partial(_fill_depth, hole.camera)
    first, section = eyes[0], hole.section
    either_hole = hole.pixels.any(0, keepdim=True).to(first.hole.device)
    cells = Cells.of(first.pixels, either_hole, first.unknown)
    if not cells.hole.any():
        return _leave
    barred = torch.zeros_like(cells.hole)
    if hole.avoided is not None:
        barred = touched_cells(cells_in_view(hole.avoided, hole.camera), cells.step)

    is_overhead = section.depth >= MIN_SKY_DEPTH and section.cells.bounds.pitch >= MIN_SKY_PITCH
    allowed = replace(cells, known=cells.known & ~barred)
    if is_overhead and plain_share(allowed) >= MIN_SKY_SHARE:
        rays = _cell_directions(hole.camera, cells)
        sky = find_sky(allowed, rays)
        report_sky(section, cells, sky, report)
        return partial(_fill_sky, sky, rays)
    collage = find_collage(cells, barred)
    report_flaws(section, measure_flaws(cells, collage), report)
    return partial(lay_collage, collage)


def _cell_directions(camera: Chart, cells: Cells) -> Tensor:
    """The directions (h, w, 3) of the centres of a view's cells."""
    rows, columns = ((torch.arange(count) + 0.5) * cells.step for count in cells.hole.shape)
    return camera.directions(2 * columns / camera.width - 1, 2 * rows[:, None] / camera.height - 1)


def _leave(pixels: Tensor, hole: Tensor, unknown: Tensor) -> Tensor:
    return pixels


def _fill_sky(sky: Tensor, rays: Tensor, pixels: Tensor, hole: Tensor, unknown: Tensor) -> Tensor:
    return continue_sky(pixels, hole, Cells.of(pixels, hole, unknown), sky, rays)


def _fill_labels(pixels: Tensor, hole: Tensor, unknown: Tensor) -> Tensor:
    return torch.where(hole, fill_nearest(pixels, rim_of(hole, ~hole & ~unknown)), pixels)


def _fill_depth(camera: Chart, pixels: Tensor, hole: Tensor, unknown: Tensor) -> Tensor:
    rays = pixel_directions(camera).to(pixels)
    return torch.where(hole, fill_depth(pixels[:, :1], hole, ~hole & ~unknown, rays), pixels)
