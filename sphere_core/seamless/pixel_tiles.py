"""A panorama as tiles of its own pixels, for enlargers.

A model that was trained on sharp pixels gains nothing from resampled ones, so these tiles are cut
straight from the picture. Near a pole its texture would be squeezed into rays, so each pole has a
view of its own, which is cut in the same way.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..frames.frame import Encoding, Frame
from ..geometry import Chart, Equirect
from ..geometry.perspective import half_extent_of
from ..geometry.projection import angles_of
from ..runtime.memory import zeros
from ..runtime.progress import Progress
from ..runtime.report import Report
from ..views.coverage import Coverage, matching_fov
from ..views.edits.compositing import redrawn
from ..views.joins import DARK
from ..views.layout import POLE_FADE, ViewLayout
from ..views.missing import extend_known, with_missing_of
from ..views.tile_checks import TileCheck
from ..views.tile_sizes import MIN_SIDE, enlarged_width, even_scale, require_each
from ..views.tile_tones import are_outliers
from .sheets import Axis, Sheet

MAX_OVERLAP = 32  # pixels
OVERLAP_SHARE = 1 / 6  # of a tile, where that is less
SIDE_STEP = 4  # pixels, of which a side is a multiple
MIN_POLE_FOV = 2.0 * POLE_FADE[1] + 6  # degrees, with context around what is laid back
BARE_CAP = POLE_FADE[0] - 2  # degrees around a pole, that are left to its view alone
# Of that view, against the band. A denser one is sharper, but passes on the source's own rays:
# with DAT-light, the example's zenith has a pinch of 1.18 at 1.2, and of 1.49 at 2.
POLE_DENSITY = 1.2
POLE_SUPERSAMPLING = 3  # lookups across a pixel of that view. With 2, a hairline loses half.


@dataclass(frozen=True, eq=False)
class PixelTiling:
    """A `frame`, with the sheets of the `band` between its poles and of the view of each `pole`.

    The tiles of an eye are the band's, the zenith's and the nadir's, and the left eye is first.
    `width` is that of the result, or 0 to follow the tiles.
    """

    frame: Frame
    band: Sheet
    pole: Sheet
    width: int = 0

    def __len__(self) -> int:
        return len(self.frame.pixels) * (len(self.band) + 2 * len(self.pole))

    @property
    def size(self) -> int:
        """The side of a tile, in pixels."""
        return self.band.rows.side

    @property
    def scale(self) -> float:
        """By how much to enlarge each tile, to reach `width`."""
        return even_scale(self.frame, self.size, self.width)

    @cached_property
    def tiles(self) -> Tensor:
        """All of `cut`, as one batch (N, 3, S, S) that lies as an IMAGE does."""
        tiles = torch.empty(len(self), self.size, self.size, 3).movedim(-1, 1)
        for place, tile in zip(tiles.split(1), self.cut(), strict=True):
            place.copy_(tile)
        return tiles

    def masks(self) -> Tensor:
        """What may change in each tile, (N, 1, S, S), which is all of it."""
        return torch.ones(()).expand(len(self), 1, self.size, self.size)

    def direction(self, index: int) -> tuple[float, float]:
        """The yaw and pitch of a tile's centre."""
        charts: list[Chart] = [self.frame.require_sphere(), *self._poles.cameras]
        sheets = zip(charts, self._sheets, strict=True)
        places = [(chart, sheet, *place) for chart, sheet in sheets for place in sheet]
        chart, sheet, row, column = places[index % len(places)]
        u = (2 * sheet.columns.start(column) + self.size) / chart.width - 1
        v = (2 * sheet.rows.start(row) + self.size) / chart.height - 1
        return angles_of(*chart.directions(torch.tensor([u]), torch.tensor([v]))[0].tolist())

    def cut(self) -> Iterator[Tensor]:
        """Each tile (1, 3, S, S) in 0..1. Known pixels are continued into missing parts."""
        display = self._display()
        for eye in map(display.eye, range(len(display.pixels))):
            pictures = chain([eye.pixels], (_pole_view(eye, each) for each in self._poles.cameras))
            for picture, sheet in zip(pictures, self._sheets, strict=True):
                for place in sheet:
                    yield sheet.cut(picture[0], *place).clamp_(0, 1)[None]

    def join(self, tiles: Iterable[Tensor]) -> Frame:
        """The frame, drawn anew from its tiles (1, 3, s, s), of which only one is held at a time.

        Light beyond 0..1 is carried past the tiles.
        """
        remaining = iter(tiles)
        first = next(remaining)
        width = self.width or enlarged_width(self.frame, first.shape[-1] / self.size)
        sphere = Equirect.at_width(width)
        pole_size = math.ceil(self.pole.rows.length * width / self.frame.size[0])
        shapes = (sphere.height, width), (pole_size, pole_size), (pole_size, pole_size)
        eyes = len(self.frame.pixels)
        like = torch.empty(1, 2, 2, 3).movedim(-1, 1)  # as an IMAGE lies, which spares a copy
        totals = [zeros((eyes, 3, *shape), like) for shape in shapes]

        places = (
            (sheet, total[eye], place)
            for eye in range(eyes)
            for sheet, total in zip(self._sheets, totals, strict=True)
            for place in sheet
        )
        for (sheet, total, place), tile in zip(places, chain([first], remaining), strict=True):
            sheet.add(total, tile[0], *place)

        display = self._display()
        band, *poles = (replace(display, pixels=total) for total in totals)
        result = self._poles.merge(replace(band, projection=sphere), poles, overwrite=True)
        result = replace(result, pixels=redrawn(result.pixels.clamp_(0, 1), display.pixels))
        return with_missing_of(result.encoded_as(self.frame.encoding), self.frame)

    def merge(
        self,
        returned: Iterable[Tensor],
        report: Report,
        progress: Progress = iter,
        device_for: Callable[[Tensor], torch.device] | None = None,
    ) -> Frame:
        """`join` for tiles (1, 3, s, s) from other nodes, which are checked on their way.

        Each is added on the CPU as it comes, so `progress` and `device_for` have no work here.
        """
        check = TileCheck(self, report)
        tints, are_untouched = [], []

        def observed() -> Iterator[Tensor]:
            tiles = check.checked(require_each(len(self), returned))
            for sent, tile in zip(self.tiles.split(1), tiles, strict=True):
                before, after = (each.mean((0, 2, 3)).clamp(min=0) + DARK for each in (sent, tile))
                tints.append((after / before).log().numpy())
                are_untouched.append(torch.equal(sent, tile))
                yield tile

        merged = self.join(observed())
        if all(are_untouched) and merged.size == self.frame.size:
            check.doubt_unchanged()
            return self.frame
        report.note("The panorama is now {}x{}.".format(*merged.size))
        check.doubt_tone(np.flatnonzero(are_outliers(np.stack(tints))).tolist())
        return merged

    def merge_masks(self, masks: Sequence[Tensor], progress: Progress = iter) -> Tensor:
        """Refuse masks, which only upright views give back."""
        raise ValueError(
            "Masks are merged only from upright views. Set Tile Sphere's `cut` to that."
        )

    @property
    def _sheets(self) -> tuple[Sheet, Sheet, Sheet]:
        return self.band, self.pole, self.pole

    @property
    def _poles(self) -> ViewLayout:
        size = self.pole.rows.length
        fov = matching_fov(round(POLE_DENSITY * self.frame.size[0]), size)
        return ViewLayout.poles(Coverage(size, fov))

    def _display(self) -> Frame:
        return extend_known(self.frame.in_floats().encoded_as(Encoding.HDR)).with_missing(None)


def tile_pixels(frame: Frame, size: int, report: Report, width: int = 0) -> PixelTiling:
    """The tiles of at most `size` pixels that cover a sphere with the least work."""
    sphere = frame.require_sphere("The panorama")
    if frame.encoding.is_data:
        raise ValueError(
            f"An enlarger would not keep {frame.encoding.value} exact. Use Upscale Panorama, which "
            "resamples it, or cut it into upright views."
        )
    largest = max(MIN_SIDE, min(size, sphere.height) // SIDE_STEP * SIDE_STEP)
    sides = range(largest, max(MIN_SIDE, largest * 2 // 3) - 1, -SIDE_STEP)
    overlap = min(MAX_OVERLAP, math.ceil(OVERLAP_SHARE * largest))
    choices = (PixelTiling(frame, *_sheets_for(sphere, side, overlap), width) for side in sides)
    tiling = min(choices, key=lambda each: len(each) * each.size**2)
    report.note(
        f"{len(tiling)} tiles of {tiling.size} pixels{', for both eyes' * frame.is_stereo}."
    )
    return tiling


def _sheets_for(sphere: Equirect, side: int, overlap: int) -> tuple[Sheet, Sheet]:
    """The sheets of the band and of a pole's view, which fills at least one tile."""
    rows = Axis(sphere.height, side, overlap, margin=math.floor(sphere.height * BARE_CAP / 180))
    columns = Axis(sphere.width, side, overlap, wraps=True)
    needed = math.ceil(POLE_DENSITY * sphere.width / math.pi * half_extent_of(MIN_POLE_FOV))
    pole = Axis(max(side, needed), side, overlap)
    return Sheet(rows, columns), Sheet(pole, pole)


def _pole_view(display: Frame, camera: Chart) -> Tensor:
    """A view (1, 3, s, s) of a pole, with no aliasing.

    A panorama's rows are much finer there than any view, so single lookups would cut thin lines
    into dashes, which an enlarger then sharpens.
    """
    size = POLE_SUPERSAMPLING * camera.width
    fine = ViewLayout([replace(camera, width=size, height=size)]).view(display, 0).pixels
    return F.interpolate(fine, camera.width, mode="bicubic", antialias=True)
