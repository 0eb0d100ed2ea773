"""Move pixels, masks, depth or features from one projection to another.

A `Warp` walks over its target in `blocks`. Its `Footprint` gives the directions that each pixel
covers, a `Locator` turns them into coordinates in the source's `Atlas`, and `sample_flat`
interpolates there. For a whole sphere on a CPU, `remap` keeps the coordinates as a table.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal

import torch
from torch import Tensor

from ..runtime.memory import zeros
from ..runtime.progress import check_interrupt
from .atlas import Atlas
from .blocks import BLOCK, Block, blocks
from .equirect import Equirect
from .footprints import Footprint
from .gathering import Lookup
from .interpolation import Interpolation, mean_of_samples
from .projection import Projection
from .remap import TOLERANCE, places_of, table_for

# "smooth" and "sharp" interpolate bilinearly and bicubically, and average over each target pixel
# where the picture shrinks. "bilinear" and "nearest" are one plain lookup at the pixel's centre.
Filter = Literal["smooth", "sharp", "bilinear", "nearest"]

INTERPOLATIONS: dict[Filter, Interpolation] = {
    "smooth": "bilinear",
    "sharp": "bicubic",
    "bilinear": "bilinear",
    "nearest": "nearest",
}
AVERAGING_FILTERS = ("smooth", "sharp")
GPU_BLOCK = 4 * BLOCK  # a GPU needs larger blocks to be kept busy


@dataclass(frozen=True)
class Warp:
    """Redraws pictures of the `source` projection in the `target` one.

    Overlapping charts of the source are blended, except by "nearest", which takes each value from
    a single pixel. Directions that the source doesn't see come out 0. Values are not clipped.
    """

    source: Projection
    target: Projection
    filter: Filter = "smooth"

    def __post_init__(self) -> None:
        if self.filter not in INTERPOLATIONS:
            raise ValueError(
                f"There is no filter {self.filter!r}. Use one of {tuple(INTERPOLATIONS)}."
            )

    @cached_property
    def footprint(self) -> Footprint:
        """How each of the target's pixels covers the source."""
        if self.filter in AVERAGING_FILTERS:
            return Footprint.between(self.source, self.target)
        return Footprint()

    @cached_property
    def column_shift(self) -> int | None:
        """The columns by which it turns a panorama left, if that is all it does: an exact copy."""
        source, target = self.source, self.target
        if type(source) is not Equirect or type(target) is not Equirect:
            return None
        if (source.width, source.height) != (target.width, target.height):
            return None
        turn, pixel = source.unmount(target), 360 / source.width
        columns = round(turn.yaw / pixel)
        miss = max(abs(turn.yaw - columns * pixel), abs(turn.pitch), abs(turn.roll))
        return columns % source.width if miss < TOLERANCE * pixel else None

    def __call__(self, pixels: Tensor) -> Tensor:
        """Warp pictures (B, C, H, W). The result has their device and dtype, which may be bytes."""
        require_picture(pixels, self.source)
        if self.column_shift is not None:
            return _rolled(pixels, self.column_shift)
        return self.render(Atlas(pixels, self.source))

    def render(self, atlas: Atlas) -> Tensor:
        """Warp the pictures of an atlas, which other warps may share."""
        pixels = atlas.pixels
        result = zeros((*pixels.shape[:2], self.target.height, self.target.width), pixels)
        if atlas.is_flat and self.filter != "nearest":
            for block, lookup in table_for(atlas, self.target, self.footprint):
                check_interrupt()
                block.write(result, self._mean(atlas, lookup))
            return result
        side = BLOCK // self.footprint.side if pixels.is_cpu else GPU_BLOCK
        for block in blocks(self.target, pixels, (side, side)):
            block.write(result, self.read(atlas, block))
        return result

    def read(self, atlas: Atlas, block: Block) -> Tensor:
        """Compute floats (B, C, h, w) for one block of the target, and for its halo."""
        rays = self.footprint.directions(block.chart, block.u, block.v)
        if self.filter == "nearest":
            return atlas.pick(next(rays))
        mode, reduction = INTERPOLATIONS[self.filter], self.footprint.reduction
        if atlas.is_flat:
            u, v = places_of(atlas, block, self.footprint)
            return self._mean(atlas, Lookup.at(u, v, atlas.flat_size(reduction), atlas.wraps))
        if self.footprint.side == 1:
            return atlas.blend(next(rays), mode, reduction)
        samples = (atlas.blend(each, mode, reduction) for each in rays)
        return reduce(torch.add, samples) / self.footprint.side**2

    def _mean(self, atlas: Atlas, lookup: Lookup) -> Tensor:
        """Average each pixel's samples, of which a lookup has (S, h, w)."""
        window = atlas.window(lookup, self.footprint.reduction)
        return mean_of_samples(window, lookup.grid, INTERPOLATIONS[self.filter])


def resample(
    image: Tensor, source: Projection, target: Projection, filter: Filter = "smooth"
) -> Tensor:
    """Redraw `image` (B, C, H, W) from the `source` projection in the `target` one, by a `Warp`."""
    return Warp(source, target, filter)(image)


def _rolled(pixels: Tensor, columns: int) -> Tensor:
    """`roll` to the left, which keeps the channels where they lie in memory."""
    result, kept = zeros(pixels.shape, pixels), pixels.shape[-1] - columns
    result[..., :kept] = pixels[..., columns:]
    result[..., kept:] = pixels[..., :columns]
    return result


def require_picture(pixels: Tensor, source: Projection) -> None:
    """Refuse pixels that are no pictures (B, C, H, W) of a projection."""
    if pixels.ndim != 4 or pixels.shape[-2:] != (source.height, source.width):
        raise ValueError(
            f"This image has shape {tuple(pixels.shape)}, but its projection describes "
            f"(batch, channels, {source.height}, {source.width}). Give the projection its size."
        )
    if not pixels.is_floating_point() and pixels.dtype != torch.uint8:
        raise ValueError(f"This image holds {pixels.dtype}. Convert it to floating point or bytes.")
