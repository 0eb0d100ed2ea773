"""Cut a mask into compact sections, and give each the view in which its surface repeats."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional as F

from ..geometry import Chart, Equirect, Stereographic, resample
from ..geometry.interpolation import sample_flat
from ..geometry.perspective import half_extent_of
from ..geometry.projection import Aimed, centres, join
from ..geometry.windows import window_of
from .coarse_mask import CoarseMask, grid_rays

MAX_SIZE = 3072  # pixels across a view
STEREOGRAPHIC_FOV = 200.0  # degrees, which leave a part of 130° a rim of 35°
MAX_POINTS = 1024  # of a mask and of its rim, between which distances are measured
COARSE_SIZE = 384  # samples across a view, at which it is shown a coarse mask

# In degrees. Tuned on the tuning nadirs and floors of benchmarks/healing.py.
MIN_SECTION = 24  # from its deepest point, that a section may always reach
SECTION_DEPTHS = 2.5  # the same, over the distance from that point to the rim
LEVEL_WITHIN = 35  # of a pole, where a hole is taken to lie in a floor or a ceiling
MAX_PLANE_REACH = 55  # from a plane's axis. A wider hole needs a stereographic view.
MAX_PLANE_DEPTH = 46

# What a view shows around its hole, on the plane z = 1.
CONTEXT_DEPTHS = 2.8
MIN_CONTEXT, MAX_CONTEXT = 0.1, 0.9
TILE_CONTEXT = 0.45  # more than a large tile, seen from a tripod
SPECK_DEPTHS = 12  # a speck needs no whole tile


@dataclass(frozen=True)
class ShiftedPerspective(Chart):
    """A pinhole camera whose picture is centred at (`x`, `y`) on the plane z = 1.

    Each square pixel is `pixel` wide there. Aimed down, it shows any part of a floor undistorted.
    """

    pixel: float = 1.0
    x: float = 0.0
    y: float = 0.0
    broadcasts: ClassVar[bool] = True

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        x = self.x + u * (self.pixel * self.width / 2)
        y = self.y - v * (self.pixel * self.height / 2)
        z = (x * x + (y * y + 1)).rsqrt_()
        return join(x * z, y * z, z)

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, y, z = rays.unbind(-1)
        depth = z.clamp(min=1e-6)
        u = (x / depth - self.x) / (self.pixel * self.width / 2)
        v = (self.y - y / depth) / (self.pixel * self.height / 2)
        return u, v, (1 - u.abs()).clamp(min=0) * (1 - v.abs()).clamp(min=0) * (z > 0)

    def cropped(self, rows: slice, columns: slice) -> "ShiftedPerspective":
        """The camera of some of this one's pixels."""
        return replace(
            self,
            width=columns.stop - columns.start,
            height=rows.stop - rows.start,
            x=self.x + self.pixel * (columns.start + columns.stop - self.width) / 2,
            y=self.y - self.pixel * (rows.start + rows.stop - self.height) / 2,
        )


@dataclass(frozen=True)
class Section:
    """The `cells` of a mask that one view fills. `depth` is its widest disc's radius."""

    cells: CoarseMask
    depth: float

    def camera(self, density: float) -> Chart:
        """Its view, with `density` pixels a radian, or as many as `MAX_SIZE` allows."""
        bounds = self.cells.bounds
        axes = [Aimed(yaw=bounds.yaw, pitch=bounds.pitch)]
        if 90 - abs(bounds.pitch) < LEVEL_WITHIN:
            axes.insert(0, Aimed(pitch=math.copysign(90, bounds.pitch)))
        for axis in axes:
            rays = axis.from_world(self.cells.grown().rays())
            is_narrow = rays[:, 2].min() > math.cos(math.radians(MAX_PLANE_REACH))
            if is_narrow and self.depth <= MAX_PLANE_DEPTH:
                return self._plane(axis, rays[:, :2] / rays[:, 2:], density)
        size = math.ceil(min(MAX_SIZE, 4 * half_extent_of(STEREOGRAPHIC_FOV / 2) * density))
        return Stereographic(size, size, STEREOGRAPHIC_FOV, yaw=bounds.yaw, pitch=bounds.pitch)

    def _plane(self, axis: Aimed, points: Tensor, density: float) -> ShiftedPerspective:
        depth = math.tan(math.radians(self.depth))
        context = max(CONTEXT_DEPTHS * depth, min(TILE_CONTEXT, SPECK_DEPTHS * depth), MIN_CONTEXT)
        low, high = points.aminmax(dim=0)
        extent = high - low + 2 * min(context, MAX_CONTEXT)
        pixel = max(1 / density, float(extent.max()) / MAX_SIZE)
        width, height = (extent / pixel).round().long().clamp(min=8).tolist()
        x, y = ((low + high) / 2).tolist()
        return ShiftedPerspective(width, height, pixel, x, y, yaw=axis.yaw, pitch=axis.pitch)


def sections_of(part: CoarseMask) -> list[Section]:
    """A connected part as one section, or as several if it has long thin arms, such as shadows."""
    sections, pending = [], [part]
    while pending:
        cells = pending.pop()
        centre, depth = _deepest_point(cells)
        reach = min(180, max(MIN_SECTION, SECTION_DEPTHS * depth))
        cosines = (grid_rays(cells.grid) * centre).sum(-1)
        near = cells & CoarseMask(cosines >= math.cos(math.radians(reach)))
        sections.append(Section(near, depth))
        pending += (cells - near).parts()
    return sections


def _deepest_point(mask: CoarseMask) -> tuple[Tensor, float]:
    """The marked direction (3,) that lies farthest from any other, and how many degrees that is."""
    inside, rim = (_thinned(each.rays()) for each in (mask, mask.grown() - mask))
    if not len(rim):
        return inside[0], 180
    chord, deepest = torch.cdist(inside.double(), rim.double()).amin(1).max(0)
    return inside[deepest], 2 * math.degrees(math.asin(min(1, float(chord) / 2)))


def _thinned(rays: Tensor) -> Tensor:
    return rays[torch.linspace(0, len(rays) - 1, min(MAX_POINTS, len(rays))).long()]


def hole_in_view(mask: Tensor, share: CoarseMask, camera: Chart) -> Tensor:
    """Booleans (eyes or 1, 1, h, w) for where a view sees a mask within its `share`."""
    rows, columns = slice(0, camera.height), slice(0, camera.width)
    seen = mask.new_zeros(len(mask), 1, camera.height, camera.width, dtype=torch.bool)
    if isinstance(camera, ShiftedPerspective):
        u, v, _ = camera.locate(share.grown().rays())
        rows, columns = _span(v, camera.height), _span(u, camera.width)
        camera = camera.cropped(rows, columns)
    window = window_of(Equirect.of(mask), camera)
    inside = resample(window.crop(mask), window.chart, camera) > 0
    seen[..., rows, columns] = inside & cells_in_view(share, camera).to(mask.device)
    return seen


def _span(coordinates: Tensor, length: int) -> slice:
    """The pixels of a view's side that hold some chart coordinates."""
    low, high = ((float(end) + 1) / 2 * length for end in coordinates.aminmax())
    return slice(max(0, math.floor(low)), min(length, math.ceil(high)))


def cells_in_view(marked: CoarseMask, camera: Chart) -> Tensor:
    """Booleans (1, 1, h, w) on the CPU for the pixels of a view that lie in marked cells."""
    size = camera.height, camera.width
    if not marked:
        return torch.zeros(1, 1, *size, dtype=torch.bool)
    u, v = (centres(min(side, COARSE_SIZE), torch.empty(0)) for side in size[::-1])
    u, v, _ = marked.grid.locate(camera.directions(u, v[:, None]))
    seen = sample_flat(marked.cells[None, None].float(), u, v) > 0
    return F.interpolate(seen.byte(), size, mode="nearest-exact").bool()
