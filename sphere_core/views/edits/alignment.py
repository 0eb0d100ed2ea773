"""Undo the zoom, shift, padding and cropping that editors give a view."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...filters.spatial import erode, scale
from ...geometry.interpolation import Interpolation, sample_flat
from ...geometry.projection import centres
from .regions import keeps_structure
from .registration import ALIKE, correlation, refine, texture

STILL = 0.1  # pixels of movement, below which a view is left as it is
SIDES = (64, 160, 384)  # pixels, at which the fit is refined in turn
ZOOMS = np.geomspace(0.7, 1 / 0.7, 13)


class Alignment(NamedTuple):
    """A place (u, v) of the view is at (`across` u + `x`, `down` v + `y`) in the edit."""

    across: float = 1
    down: float = 1
    x: float = 0
    y: float = 0

    def undo(
        self, planes: Tensor, size: torch.Size, mode: Interpolation = "bicubic"
    ) -> tuple[Tensor, Tensor]:
        """An edit's planes in the extracted view's frame, and the mask of where it has any."""
        u = centres(size[1], planes) * self.across + self.x
        v = centres(size[0], planes)[:, None] * self.down + self.y
        inside = (u.abs() < 1) & (v.abs() < 1)
        return sample_flat(planes, u, v, mode), inside[None, None].to(planes)

    def movement(self, size: torch.Size) -> float:
        """The farthest that it moves a pixel of a view of this size."""
        across, down = abs(self.across - 1) + abs(self.x), abs(self.down - 1) + abs(self.y)
        return max(across * size[1], down * size[0]) / 2


def find_alignment(edited: Tensor, extracted: Tensor) -> Alignment | None:
    """From the part of two views (1, 3, h, w) that is alike, if there is enough of it."""
    values = np.array(_search(edited, extracted))
    for side in SIDES:
        size = _size(extracted, min(side, max(extracted.shape[-2:])))
        target, source = (
            texture(scale(extracted, size)),
            _texture_at(edited, Alignment(*values), size),
        )
        inside = erode(Alignment(*values).undo(source, size)[1], 3)

        def misfit(
            trial: np.ndarray, pair: tuple[Tensor, ...] = (source, target, inside)
        ) -> Tensor:
            return (Alignment(*trial).undo(pair[0], pair[1].shape[-2:])[0] - pair[1]) * pair[2]

        values = refine(misfit, values, 0.3 / side)
    alignment = Alignment(*values.tolist())
    moved, _ = alignment.undo(scale(edited, source.shape[-2:]), size)
    alike = correlation(texture(moved) * inside, target * inside) > ALIKE
    if not (
        alike and keeps_structure(scale(extracted, size).clamp(0, 1), moved, inside + 1e-9, 0.3)
    ):
        return None
    return Alignment() if alignment.movement(extracted.shape[-2:]) < STILL else alignment


def _search(edited: Tensor, extracted: Tensor) -> Alignment:
    """The best shift at each zoom, by cross-correlation. A view may have been stretched."""
    size = _size(extracted, 96)
    target, canvas = texture(scale(extracted, size)), [2 * side for side in size]
    spectrum, found = torch.fft.rfft2(target, canvas).conj(), []
    shape = (edited.shape[-1] / edited.shape[-2]) / (size[1] / size[0])
    fits = {(1.0, 1.0)} | ({(1.0, shape), (1 / shape, 1.0)} if abs(shape - 1) > 0.02 else set())
    for (across, down), zoom in product(sorted(fits), ZOOMS):
        source = _texture_at(edited, Alignment(across * zoom, down * zoom), size)
        height, width = source.shape[-2:]
        scores = torch.fft.irfft2(torch.fft.rfft2(source, canvas) * spectrum, canvas)[0, 0]
        row, column = divmod(int(scores.argmax()), canvas[1])
        top, left = ((k + n // 2) % n - n // 2 for k, n in zip((row, column), canvas, strict=True))
        x, y = (2 * left + size[1]) / width - 1, (2 * top + size[0]) / height - 1
        score = float(scores.max()) / math.sqrt(height * width)
        found.append((score, Alignment(size[1] / width, size[0] / height, x, y)))
    return max(found)[1]


def _texture_at(edited: Tensor, alignment: Alignment, size: torch.Size) -> Tensor:
    """The edit's texture, as dense as that of an extracted view of `size`."""
    sides = (size[0] / alignment.down, size[1] / alignment.across)
    return texture(scale(edited, torch.Size(min(4096, max(4, round(abs(n)))) for n in sides)))


def _size(picture: Tensor, longer: int) -> torch.Size:
    factor = longer / max(picture.shape[-2:])
    return torch.Size(max(4, round(factor * side)) for side in picture.shape[-2:])
