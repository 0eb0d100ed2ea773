"""A picture with a hole, reduced to the cells on which patches are looked for."""

import math
from dataclasses import dataclass
from functools import cached_property

import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ..spatial import blur_known, largest_in_cells

Box = tuple[slice, slice]

# Tuned on the tuning nadirs and floors of benchmarks/healing.py. Features are scaled so that a
# squared distance of 1 is a plain mismatch.
SEARCH_SIZE = 288  # the most cells across
DARK = 0.06  # added before the logarithm, so that the noise of shadows doesn't count as pattern
LIGHTING_SIGMA = 5.0  # cells: what varies more slowly is lighting, and is divided out
CONTRAST_SIGMA = 3.0  # cells, over which a pattern's contrast is measured
MIN_CONTRAST = 0.006  # of the logarithm. A fainter pattern is noise.
TONE_WEIGHTS = torch.tensor([2.0, 7.0, 7.0])[:, None, None]  # of brightness, and of chroma
TEXTURE_WEIGHT = 1.2
ORIENTATION_WEIGHT = 1.0
MIN_BAND, MAX_BAND = 4, 16  # cells around a hole that its fill should continue
BAND_SHARE = 0.5  # the same, over the hole's depth
ADJACENT = 1.5  # cells: the distance within which the eight neighbours lie
RIM = 2.5  # cells around a hole that count as touching it

# The channels of the features. A cell's look is its tone and its texture.
PATTERN, TONE, CONTRAST, GRAIN, LOOK = slice(0, 3), slice(3, 6), 6, 7, slice(3, 10)


@dataclass(frozen=True, eq=False)
class Cells:
    """Squares of `step` pixels, on the CPU. Masks are booleans (h, w).

    Each has the logarithm of its `colour` (3, h, w), and the `grain` (1, h, w) within it. A cell
    that is neither `known` nor in the `hole` says nothing, and is not filled.
    """

    step: int
    colour: Tensor
    grain: Tensor
    hole: Tensor
    known: Tensor

    @classmethod
    def of(cls, picture: Tensor, hole: Tensor, unknown: Tensor) -> "Cells":
        """Reduce a picture (1, 3, H, W) and two boolean masks (1, 1, H, W)."""
        step = math.ceil(max(picture.shape[-2:]) / SEARCH_SIZE)
        means = pool(picture, step)[0].cpu().float().clamp(min=0) + DARK
        green = picture[:, 1:2]
        bends = (green[..., 2:, 2:] + green[..., :-2, :-2]).sub_(green[..., 1:-1, 1:-1], alpha=2)
        differences = F.pad(bends.abs_().div_(2), [1] * 4)
        grain = pool(differences, step)[0].cpu().float() / means[1]
        in_hole = touched_cells(hole, step)
        return cls(step, means.log(), grain, in_hole, ~in_hole & ~touched_cells(unknown, step))

    @cached_property
    def distance(self) -> Tensor:
        """How many cells (h, w) each lies from the hole."""
        return distance_to(self.hole)

    @cached_property
    def depth(self) -> float:
        """The radius, in cells, of the largest disc that the hole holds."""
        return float(distance_to(~self.hole).max())

    @property
    def band_width(self) -> float:
        """How many cells around the hole its fill should continue."""
        return min(max(BAND_SHARE * self.depth, MIN_BAND), MAX_BAND)

    @cached_property
    def band(self) -> Tensor:
        """How much (h, w) each cell around the hole says about what is in it."""
        return (1 - self.distance / (2 * self.band_width)).clamp(min=0) * self.known

    @cached_property
    def rim(self) -> Tensor:
        """The known cells that touch the hole."""
        return self.known & (self.distance <= RIM)

    @cached_property
    def box(self) -> Box:
        """The rows and columns of the hole and its band."""
        return box_of(self.distance < 2 * self.band_width)

    @cached_property
    def features(self) -> Tensor:
        """The pattern, tone and texture (10, h, w) of the known cells.

        A pattern has unit contrast, since a squared error would otherwise favour plain patches.
        """
        known = self.known.float()[None, None]
        colour = opponent_colours(self.colour)[None]
        detail = colour - blur_known(colour, known, LIGHTING_SIGMA)
        variance = blur_known(detail.square().sum(1, keepdim=True), known, CONTRAST_SIGMA)
        contrast = (variance + MIN_CONTRAST**2).sqrt()
        is_inner = (~within(~self.known, 1)).float()[None, None]
        grain = blur_known(self.grain[None], is_inner, CONTRAST_SIGMA) + MIN_CONTRAST
        texture = TEXTURE_WEIGHT * torch.cat([contrast.sqrt(), grain], 1).log()
        orientation = ORIENTATION_WEIGHT * _orientation(detail[:, :1], is_inner)
        features = torch.cat([detail / contrast, colour * TONE_WEIGHTS, texture, orientation], 1)
        return (features * known)[0]


def _orientation(plane: Tensor, weights: Tensor) -> Tensor:
    """The doubled angle (1, 2, h, w) of the structure tensor, whose length is its coherence."""
    down, across = torch.gradient(F.pad(plane, [1] * 4, mode="replicate"), dim=(2, 3))
    tensor = torch.cat([down**2 - across**2, 2 * down * across, down**2 + across**2], 1)
    means = blur_known(tensor[..., 1:-1, 1:-1], weights, CONTRAST_SIGMA)
    return means[:, :2] / (means[:, 2:] + (MIN_CONTRAST / 2) ** 2)


def opponent_colours(colour: Tensor) -> Tensor:
    """Brightness, red against green, and yellow against blue (3, ...), from RGB."""
    red, green, blue = colour
    return torch.stack([(red + green + blue) / 3, (red - green) / 2, (red + green - 2 * blue) / 4])


def pool(planes: Tensor, step: int) -> Tensor:
    """The mean of each cell of `step` pixels a side."""
    return F.avg_pool2d(planes, step, ceil_mode=True)


def in_pixels(planes: Tensor, step: int, like: Tensor) -> Tensor:
    """Planes (1, C, h, w) of cells, interpolated for a picture's pixels, and on its device."""
    pixels: Tensor = F.interpolate(planes.to(like), scale_factor=step, mode="bilinear")
    return pixels[..., : like.shape[-2], : like.shape[-1]]


def touched_cells(mask: Tensor, step: int) -> Tensor:
    """Booleans (h, w) on the CPU, for the cells in which a mask (1, 1, H, W) marks any pixel."""
    return largest_in_cells(mask[0, 0].to(torch.uint8), step).cpu() > 0


def distance_to(marked: Tensor) -> Tensor:
    """How far (h, w) each cell lies from a marked one. With none, it is the grid's size."""
    if not marked.any():
        return torch.full(marked.shape, float(max(marked.shape)))
    return torch.from_numpy(ndimage.distance_transform_edt(~marked.numpy())).float()


def within(marked: Tensor, distance: float) -> Tensor:
    """The cells (h, w) that lie at most a `distance` from a marked one. Only those are measured."""
    near = torch.zeros_like(marked)
    if marked.any():
        margin = math.ceil(distance)
        box = tuple(slice(max(0, run.start - margin), run.stop + margin) for run in box_of(marked))
        near[box] = distance_to(marked[box]) <= distance
    return near


def box_of(marked: Tensor) -> Box:
    """The rows and columns that hold all of some marked cells (h, w)."""
    rows, columns = marked.any(1).nonzero(), marked.any(0).nonzero()
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)


def shifted(planes: Tensor, box: Box, offsets: Tensor, beyond: float = 0) -> Tensor:
    """What lies (n, ..., rows, columns) at each of some offsets (n, 2) from a box of planes."""
    rows, columns = box
    height, width = planes.shape[-2:]
    result = planes.new_full((len(offsets), *planes[..., rows, columns].shape), beyond)
    for target, (down, across) in zip(result, offsets.tolist(), strict=True):
        top, left = rows.start + down, columns.start + across
        bottom, right = min(height, rows.stop + down), min(width, columns.stop + across)
        if bottom > max(0, top) and right > max(0, left):
            inside = planes[..., max(0, top) : bottom, max(0, left) : right]
            target[..., max(0, -top) : bottom - top, max(0, -left) : right - left] = inside
    return result
