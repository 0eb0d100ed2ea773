"""The source side of a `Warp`: a picture's charts, prepared so that lookups cross their edges."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional as F

from ..runtime.memory import zeros
from .blocks import working_dtype
from .cube import CubeStrip
from .equirect import Equirect
from .gathering import Lookup
from .interpolation import MARGIN, Interpolation, sample_flat, sample_grid
from .locating import Locator, Places, SingleCover
from .projection import Chart, Projection, centres


class Atlas:
    """Pictures (B, C, H, W) in the `source` projection, to be looked up by direction.

    Their charts are reduced and padded on first use, and kept. So several warps of one picture
    should share its atlas.
    """

    def __init__(self, pixels: Tensor, source: Projection) -> None:
        self.pixels = pixels
        self.source = source
        self._locate = Locator(source)
        self._charts: list[Tensor] = []  # one for each tile, or a cube's six in one row
        self._prepared_for: tuple[int, bool] | None = None

    @property
    def is_flat(self) -> bool:
        """Whether it is read by windows of one flat picture, as a `SingleCover` on a CPU is."""
        return isinstance(self.source, SingleCover) and self.pixels.is_cpu

    @property
    def wraps(self) -> bool:
        """Whether that picture is a panorama, whose windows cross its edges without a margin."""
        return isinstance(self.source, Equirect) and self.pixels.is_cpu

    def blend(self, directions: Tensor, mode: Interpolation, reduction: int = 1) -> Tensor:
        """Look up directions (..., 3) as floats (B, C, ...), blending the charts that see each.

        The charts are first shrunk by the factor `reduction`. What none sees comes out 0.
        """
        self._prepare(reduction, fill_margins=mode != "nearest")
        return self._weighted_mean(directions, self._locate(directions), mode)

    def pick(self, directions: Tensor) -> Tensor:
        """Look up directions (..., 3) as floats (B, C, ...), each the exact value of one pixel.

        That is the nearest pixel of the chart that sees it best. What none sees comes out 0.
        """
        self._prepare(1, fill_margins=False)
        picked, best = self._zeros(directions)
        for places in self._locate(directions):
            values = self._sample(places, "nearest")
            if places.weight is None:
                return values
            picked = torch.where(places.weight > best, values, picked)
            best = best.maximum(places.weight)
        return picked.contiguous()

    def flat_size(self, reduction: int) -> tuple[int, int]:
        """The width and height of the flat picture."""
        height, width = _reduced_size(self._locate.tiles[0].chart, reduction)
        return (width, height) if self.wraps else (6 * (width + 2 * MARGIN), height + 2 * MARGIN)

    def flat_places(self, directions: Tensor, reduction: int) -> tuple[Tensor, Tensor]:
        """The coordinates (...) in the flat picture of directions (..., 3)."""
        (places,) = self._locate(directions)
        return places[1:3] if self.wraps else _along_the_row(places, self.flat_size(reduction)[1])

    def window(self, lookup: Lookup, reduction: int) -> Tensor:
        """The floats (B, C, h, w) of the flat picture that a lookup reads."""
        self._prepare(reduction, fill_margins=True)
        return lookup.window(self._charts[0])

    def _weighted_mean(
        self, directions: Tensor, located: Iterable[Places], mode: Interpolation
    ) -> Tensor:
        total, weights = self._zeros(directions)
        for places in located:
            if places.weight is None:
                return self._sample(places, mode)
            total = total.addcmul(self._sample(places, mode), places.weight)
            weights = weights + places.weight
        return total / weights.clamp(min=torch.finfo(weights.dtype).tiny)

    def _zeros(self, directions: Tensor) -> tuple[Tensor, Tensor]:
        """Values (B, C, ...) and weights (...) to start from, which take no memory."""
        weights = directions.new_zeros(()).expand(directions.shape[:-1])
        return weights.expand(*self.pixels.shape[:2], *weights.shape), weights

    def _sample(self, places: Places, mode: Interpolation) -> Tensor:
        """Interpolate in a flat picture that holds the places and their surroundings."""
        tile, u, v, _ = places
        if isinstance(tile, Tensor):
            (faces,) = self._charts
            return sample_flat(faces, *_along_the_row(places, faces.shape[-2]), mode, padded=True)
        pixels = self._charts[tile]
        if self.wraps:
            size = pixels.shape[-1], pixels.shape[-2]
            lookup = Lookup.at(u.to(working_dtype(pixels)), v.to(working_dtype(pixels)), size, True)
            return sample_grid(lookup.window(pixels), lookup.grid, mode)
        if self._locate.tiles[tile].chart.plain_edges:
            return sample_flat(pixels, u, v, mode)
        down, across = (1 - 2 * MARGIN / side for side in pixels.shape[-2:])
        return sample_flat(pixels, u.mul_(across), v.mul_(down), mode, padded=True)

    def _prepare(self, reduction: int, fill_margins: bool) -> None:
        """Reduce and pad the charts, unless the last lookup needed the same."""
        if self._prepared_for == (reduction, fill_margins):
            return
        self._charts, self._prepared_for = [], None
        tiles = self._locate.tiles
        charts = [_reduced(tile.chart, tile.crop(self.pixels), reduction) for tile in tiles]
        if isinstance(self.source, CubeStrip):
            row = _row_of_faces(charts)
            side = row.shape[-2]
            charts = [row.narrow(-1, start, side) for start in range(0, 6 * side, side)]
        elif not self.wraps:
            charts = [_padded(tile.chart, each) for tile, each in zip(tiles, charts, strict=True)]
        self._charts = charts
        if fill_margins:
            self._fill_margins()
        if isinstance(self.source, CubeStrip):
            self._charts = [row]
        self._prepared_for = reduction, fill_margins

    def _fill_margins(self) -> None:
        """Where charts meet edge to edge, write into each margin what the neighbours show there."""
        whole, first, last = slice(None), slice(MARGIN), slice(-MARGIN, None)
        margins, rays = [], []
        for tile, padded in zip(self._locate.tiles, self._charts, strict=True):
            if not tile.chart.abuts:
                continue
            v, u = (centres(side - 2 * MARGIN, padded, MARGIN) for side in padded.shape[-2:])
            sides = (first, whole), (last, whole), (whole, first), (whole, last)
            margins += [padded[..., rows, columns] for rows, columns in sides]
            places = [torch.cartesian_prod(v[rows], u[columns]) for rows, columns in sides]
            down, across = torch.cat(places).unbind(1)
            rays.append(tile.chart.directions(across, down))
        if not margins:
            return
        beyond = torch.cat(rays)
        values = self._weighted_mean(beyond, self._locate.tile_by_tile(beyond), "bilinear")
        counts = [math.prod(margin.shape[-2:]) for margin in margins]
        for margin, own in zip(margins, values.split(counts, -1), strict=True):
            margin.copy_(own.reshape(margin.shape))


def _reduced_size(chart: Chart, reduction: int) -> list[int]:
    return [math.ceil(side / reduction) for side in (chart.height, chart.width)]


def _reduced(chart: Chart, pixels: Tensor, reduction: int) -> Tensor:
    """Give a chart's pixels (B, C, H, W) about `reduction` times fewer each way."""
    if reduction == 1:
        return pixels
    pixels = pixels.to(working_dtype(pixels))
    is_filled = chart.plain_edges or isinstance(chart, Equirect)
    filled = pixels if is_filled else chart.pad(pixels, 0)
    return F.interpolate(filled, _reduced_size(chart, reduction), mode="bilinear", antialias=True)


def _padded(chart: Chart, pixels: Tensor) -> Tensor:
    """A chart's pixels (B, C, H, W) as floats, with a margin if its lookups need one."""
    pixels = pixels.to(working_dtype(pixels))
    return pixels if chart.plain_edges else chart.pad(pixels, MARGIN)


def _row_of_faces(faces: list[Tensor]) -> Tensor:
    """Faces (B, C, S, S) side by side as floats, each in a margin that repeats its edges."""
    like = faces[0][..., :2, :2].to(working_dtype(faces[0]))
    side = faces[0].shape[-1] + 2 * MARGIN
    row = zeros((*like.shape[:2], side, len(faces) * side), like)
    cells, inner = row.unflatten(-1, (len(faces), side)), slice(MARGIN, -MARGIN)
    for index, face in enumerate(faces):
        cells[..., inner, index, inner] = face
    cells[..., :MARGIN] = cells[..., MARGIN, None].clone()
    cells[..., -MARGIN:] = cells[..., -MARGIN - 1, None].clone()
    row[..., :MARGIN, :] = row[..., MARGIN, None, :].clone()
    row[..., -MARGIN:, :] = row[..., -MARGIN - 1, None, :].clone()
    return row


def _along_the_row(places: Places, side: int) -> tuple[Tensor, Tensor]:
    """The coordinates of places on a cube in its `_row_of_faces`, which is `side` pixels high."""
    inner = 1 - 2 * MARGIN / side
    return places.u.mul_(inner).add_(2 * places.tile - 5).div_(6), places.v.mul_(inner)
