"""Undo the zoom, shift, padding and cropping that editors give a view."""

import math
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...filters.colour import clipped_grey
from ...filters.spatial import erode, scale
from ...geometry.interpolation import sample_flat
from ...geometry.projection import centres
from .regions import keeps_structure
from .registration import MIN_CORRELATION, STEP_PIXELS, correlation, refine, texture

MIN_MOVEMENT = 0.1  # pixels, below which a view is left as it is
MIN_KEPT_STRUCTURE = 0.3  # for `keeps_structure`, below which the edit shows something else
MIN_RESHAPING = 0.02  # the change of aspect ratio from which a crop or padding is looked for
SEARCH_SIDE = 96  # pixels, at which shifts are searched
REFINING_SIDES = (64, 160, 384)  # pixels, at which the fit is refined in turn
MAX_TEXTURE_SIDE = 4096  # which bounds the memory that a wild trial can take
ZOOMS = np.geomspace(0.7, 1 / 0.7, 13)


class Alignment(NamedTuple):
    """A place (u, v) of the view is at (`across` u + `x`, `down` v + `y`) in the edit."""

    across: float = 1
    down: float = 1
    x: float = 0
    y: float = 0

    def undo(self, planes: Tensor, size: torch.Size) -> tuple[Tensor, Tensor]:
        """Move an edit's planes (1, C, h, w) into the frame of an extracted view of `size`.

        Also returns the mask (1, 1, *size) of the part that the edit covers.
        """
        u = centres(size[1], planes) * self.across + self.x
        v = centres(size[0], planes)[:, None] * self.down + self.y
        inside = (u.abs() < 1) & (v.abs() < 1)
        return sample_flat(planes, u, v, "bicubic"), inside[None, None].to(planes)

    def movement(self, size: torch.Size) -> float:
        """The farthest that it moves a pixel of a view of this size, in pixels."""
        across = abs(self.across - 1) + abs(self.x)
        down = abs(self.down - 1) + abs(self.y)
        return max(across * size[1], down * size[0]) / 2


def find_alignment(edited: Tensor, extracted: Tensor) -> Alignment | None:
    """Align two views (1, 3, h, w) by the part that is alike, or return None if too little is.

    A coarse search is followed by robust least squares on their textures, at rising sizes.
    """
    new_grey, old_grey = clipped_grey(edited), clipped_grey(extracted)
    alignment = _search(new_grey, old_grey)
    for side in REFINING_SIDES:
        size = _size(extracted, min(side, max(extracted.shape[-2:])))
        target = texture(scale(old_grey, size))
        source = _texture_at(new_grey, alignment, size)
        inside = erode(alignment.undo(source, size)[1], 3)
        residual = partial(_residual, source, target, inside)
        alignment = Alignment(*refine(residual, np.array(alignment), STEP_PIXELS / side).tolist())

    moved, _ = alignment.undo(scale(edited, source.shape[-2:]), size)
    if not correlation(texture(moved) * inside, target * inside) > MIN_CORRELATION:
        return None
    original = scale(extracted, size).clamp(0, 1)
    if not keeps_structure(original, moved, inside + 1e-9, MIN_KEPT_STRUCTURE):
        return None
    has_moved = alignment.movement(extracted.shape[-2:]) >= MIN_MOVEMENT
    return alignment if has_moved else Alignment()


def _residual(source: Tensor, target: Tensor, inside: Tensor, trial: np.ndarray) -> Tensor:
    moved, _ = Alignment(*trial).undo(source, target.shape[-2:])
    return (moved - target) * inside


def _search(edited: Tensor, extracted: Tensor) -> Alignment:
    """Find the best shift at each zoom by cross-correlation, and return the best of those."""
    size = _size(extracted, SEARCH_SIDE)
    canvas = [2 * side for side in size]
    spectrum = torch.fft.rfft2(texture(scale(extracted, size)), canvas).conj()
    candidates = []
    for (across, down), zoom in product(_reshapings(edited, size), ZOOMS):
        source = _texture_at(edited, Alignment(across * zoom, down * zoom), size)
        height, width = source.shape[-2:]
        scores = torch.fft.irfft2(torch.fft.rfft2(source, canvas) * spectrum, canvas)[0, 0]
        row, column = divmod(int(scores.argmax()), canvas[1])
        x = (2 * _signed_shift(column, canvas[1]) + size[1]) / width - 1
        y = (2 * _signed_shift(row, canvas[0]) + size[0]) / height - 1
        score = float(scores.max()) / math.sqrt(height * width)
        candidates.append((score, Alignment(size[1] / width, size[0] / height, x, y)))
    return max(candidates)[1]


def _reshapings(edited: Tensor, size: torch.Size) -> list[tuple[float, float]]:
    """The scales (across, down) to try: a stretched view, or one cropped or padded on one axis."""
    change = (edited.shape[-1] / edited.shape[-2]) / (size[1] / size[0])
    if abs(change - 1) <= MIN_RESHAPING:
        return [(1.0, 1.0)]
    return [(1.0, 1.0), (1.0, change), (1 / change, 1.0)]


def _signed_shift(index: int, period: int) -> int:
    """The shift nearest to 0 that an index of a circular correlation stands for."""
    return (index + period // 2) % period - period // 2


def _texture_at(edited: Tensor, alignment: Alignment, size: torch.Size) -> Tensor:
    """The edit's texture, as dense as that of an extracted view of `size`."""
    sides = size[0] / alignment.down, size[1] / alignment.across
    bounded = (min(MAX_TEXTURE_SIDE, max(4, round(abs(side)))) for side in sides)
    return texture(scale(edited, torch.Size(bounded)))


def _size(picture: Tensor, longer: int) -> torch.Size:
    """The picture's shape, with `longer` pixels on its longer side."""
    factor = longer / max(picture.shape[-2:])
    return torch.Size(max(4, round(factor * side)) for side in picture.shape[-2:])
