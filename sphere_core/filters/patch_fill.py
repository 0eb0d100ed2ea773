"""Inpainting with no model: fill a hole with large patches of the picture around it.

Patches are laid from the rim inwards, the most structured first (Criminisi et al., 2004). Each is
copied whole, to keep its high frequencies, and Poisson-blended into place (Pérez et al., 2003).
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..runtime.progress import check_interrupt
from .spatial import blur, dilate, erode, push_pull

Square = tuple[slice, slice]

# Tuned on the floors of ten Poly Haven photographs. "Texture" is the strength of high frequencies.
SEARCH_SIZE = 256  # the most cells across, on which patches are looked for
PATCH_SHARE = 1.0  # a patch's side, over the width of the hole
MIN_PATCH = 12  # cells
MAX_SHARPENING = 1.5  # the most that a patch's high frequencies are strengthened
FAR_WEIGHT = 0.1  # what a known pixel far from the hole counts, beside one on its rim
TONE_COST = 0.3  # of a shift of tone
CONTRAST_COST = 0.5  # of another contrast inside the hole than around it
DISTANCE_COST = 0.5  # of a source half the picture away
MAX_TEXTURE = 2.5  # that a patch brings into the hole, over the mean on its rim
PLAIN_TEXTURE = 0.006  # of a surface that has no pattern
DARK = 0.1  # below this, a step of tone is added to a patch, and above it multiplied


class Patch(NamedTuple):
    """The `rows` and `columns` to fill, and how many pixels `down` and `across` the source lies."""

    rows: slice
    columns: slice
    down: int
    across: int


def fill_from_patches(picture: Tensor, mask: Tensor) -> Tensor:
    """Fill a picture (1, 3, h, w) wherever a mask (1, 1, h, w) is above 0."""
    return search_and_fill(picture, mask > 0, torch.zeros_like(mask, dtype=torch.bool))[0]


def search_and_fill(picture: Tensor, hole: Tensor, missing: Tensor) -> tuple[Tensor, list[Patch]]:
    """Fill the `hole` of a picture (1, 3, h, w), and say with which patches.

    Both masks are booleans (1, 1, h, w). Nothing is copied from, or blended with, `missing` pixels.
    """
    filling = _Filling(picture, hole, missing)
    patches = []
    for patch in filling.search():
        filling.lay(patch)
        patches.append(patch)
    return filling.result(), patches


def fill_with(patches: Sequence[Patch], picture: Tensor, hole: Tensor, missing: Tensor) -> Tensor:
    """Fill all or a part of the same hole in another picture, as for a second eye or frame."""
    filling = _Filling(picture, hole, missing)
    for patch in patches:
        check_interrupt()
        filling.lay(patch)
    return filling.result()


class _Filling:
    """A picture while its hole is filled. The search runs on cells of `step` pixels a side."""

    def __init__(self, picture: Tensor, hole: Tensor, missing: Tensor) -> None:
        self.picture = picture
        self.hole = hole.to(picture)
        self.usable = (hole | ~missing).to(picture)
        self.step = math.ceil(max(picture.shape[-2:]) / SEARCH_SIZE)
        self.state = picture * (1 - self.hole)
        self.todo = self.hole.clone()

        self.hole_cells = self._cells_with(self.hole)
        self.missing_cells = self._cells_with(1 - self.usable)
        self.blocked = self.hole_cells.maximum(self.missing_cells)
        self.source = self._features(1 - self.blocked)
        rim_texture = self.source[:, 3:][dilate(self.hole_cells, 4) > self.blocked]
        self.rim_texture = rim_texture if rim_texture.numel() else picture.new_zeros(1)

    def search(self) -> Iterator[Patch]:
        """Find the next patch. Each must be laid before the one after it is asked for."""
        side = max(MIN_PATCH, round(PATCH_SHARE * _thickness(self.hole_cells)))
        max_texture = MAX_TEXTURE * float(self.rim_texture.mean()) + 1e-3
        while side >= MIN_PATCH // 2:
            check_interrupt()
            todo = self._cells_with(self.todo)
            known = 1 - todo.maximum(self.missing_cells)
            front = dilate(known, 1) * todo
            if not front.any():
                return
            features = self._features(known)
            square = _next_square(features, known, front, side)
            target = _Target(*(planes[(..., *square)] for planes in (features, known, todo)))
            offset = _best_offset(self.source, self.blocked, target, square, max_texture)
            if offset is None:
                side = side * 2 // 3
                continue
            rows, columns = (slice(self.step * s.start, self.step * s.stop) for s in square)
            yield Patch(rows, columns, offset[0] * self.step, offset[1] * self.step)

    def lay(self, patch: Patch) -> None:
        """Copy a patch into what is still to fill of its square."""
        planes = self.state, self.todo, self.hole, self.usable
        old, todo, hole, usable = (each[..., patch.rows, patch.columns] for each in planes)
        top, left = patch.rows.start + patch.down, patch.columns.start + patch.across
        copied = self.picture[..., top : top + old.shape[-2], left : left + old.shape[-1]]
        blended = _poisson_blended(old, copied, todo, usable, self.step)
        overlap = hole * (2 * blur(todo, self.step)).clamp(max=1)  # with the earlier patches
        old.lerp_(blended, todo.maximum(overlap))
        todo.zero_()

    def result(self) -> Tensor:
        """The filled picture. A sky or a painted ceiling takes only the patches' texture."""
        state, step = self.state, self.step
        if self.todo.any():
            state = state.lerp(_membrane(state, self.todo, self.usable, step), self.todo)
        texture = float(self.rim_texture.median())
        plainness = min(1, 2 - texture / PLAIN_TEXTURE)
        if plainness <= 0:
            return state
        high_frequencies = (state - blur(state, step)).clamp(-texture / 2, texture / 2)
        plain = _membrane(self.picture, self.hole, self.usable, step) + high_frequencies
        return state.lerp(plain, self.hole * plainness)

    def _cells_with(self, mask: Tensor) -> Tensor:
        return F.max_pool2d(mask, self.step, ceil_mode=True)

    def _features(self, known: Tensor) -> Tensor:
        """The colour and the texture (1, 4, h, w) of each known cell."""
        colour = F.avg_pool2d(self.state, self.step, ceil_mode=True)
        energy = (colour - _blur_known(colour, known, 1.5)).abs().mean(1, keepdim=True)
        return torch.cat([colour, 4 * _blur_known(energy, known, 2)], 1) * known


class _Target(NamedTuple):
    """A square of cells: their `features`, and which are `known` and which still `todo`."""

    features: Tensor
    known: Tensor
    todo: Tensor


def _blur_known(planes: Tensor, known: Tensor, sigma: float) -> Tensor:
    return blur(planes * known, sigma) / blur(known, sigma).clamp(min=1e-3)


def _membrane(picture: Tensor, hole: Tensor, usable: Tensor, step: int) -> Tensor:
    """The usable colours on a hole's rim, carried smoothly across it."""
    rim = (dilate(hole, 2 * step + 1) - hole) * usable
    return push_pull(picture * rim, rim, max(rim.shape) // (2 * step))


def _thickness(hole: Tensor) -> float:
    """About the width of a disc, from its area over its stepped outline."""
    outline = hole.diff(dim=-1).abs().sum() + hole.diff(dim=-2).abs().sum()
    return float(5 * hole.sum() / outline.clamp(min=1))


def _next_square(features: Tensor, known: Tensor, front: Tensor, side: int) -> Square:
    """A square on the fill's front that holds much that is known, and strong structure."""
    confidence = blur(known, side / 4)
    structure = blur(features[:, 3:] + 1e-4 * known, side / 8)
    priority = (confidence * structure + 1e-20) * front
    height, width = known.shape[-2:]
    row, column = divmod(int(priority.argmax()), width)
    rows = slice(max(0, row - side // 2), min(height, row + side // 2 + 1))
    columns = slice(max(0, column - side // 2), min(width, column + side // 2 + 1))
    return rows, columns


def _best_offset(
    source: Tensor, blocked: Tensor, target: _Target, square: Square, max_texture: float
) -> tuple[int, int] | None:
    """How many cells away the clear patch lies that best matches the known part of a square."""
    inside = target.todo / target.todo.sum()
    is_clear = _correlate(torch.ones_like(inside), blocked)[0] < 0.5
    is_clear &= _correlate(inside, source[:, 3:])[0] < max_texture
    if not is_clear.any():
        return None
    error = _match_error(source, target, inside)
    top, left = square[0].start, square[1].start
    down = torch.arange(error.shape[0]).to(error) - top
    across = torch.arange(error.shape[1]).to(error) - left
    distance = (down[:, None].square() + across.square()) / (max(source.shape[-2:]) / 2) ** 2
    cost = (error.clamp(min=0) + 1e-7) * (1 + DISTANCE_COST * distance)
    row, column = divmod(int(cost.masked_fill(~is_clear, math.inf).argmin()), cost.shape[1])
    return row - top, column - left


def _match_error(source: Tensor, target: _Target, inside: Tensor) -> Tensor:
    """How badly the patch at each place of the source would continue a target.

    Patterns are compared by their correlation, since a squared error would favour plain patches.
    """
    weight = target.known * (FAR_WEIGHT + (2 * blur(target.todo, 3)).clamp(max=1))
    weight = weight / weight.sum().clamp(min=1e-6)
    mean = (weight * target.features).sum((2, 3), keepdim=True)
    source, wanted = source - mean, target.features - mean
    shift = _correlate(weight, source).square()
    variance = (weight * wanted.square()).sum() + 1e-8
    source_variance = (_correlate(weight, source.square()) - shift).sum(0).clamp(min=1e-8)
    correlation = _correlate(weight * wanted, source).sum(0) / (variance * source_variance).sqrt()
    error = 2 * variance * (1 - correlation) + (variance.sqrt() - source_variance.sqrt()).square()
    error += TONE_COST * shift[:3].sum(0) + shift[3]
    inner_contrast = _correlate(inside, source.square()).sum(0).clamp(min=0).sqrt()
    return error + CONTRAST_COST * (inner_contrast - variance.sqrt()).square()


def _correlate(kernel: Tensor, planes: Tensor) -> Tensor:
    """The sums (C, h, w) of a kernel times the planes, wherever it lies short of the last cell."""
    size = planes.shape[-2:]
    spectrum = torch.fft.rfft2(planes) * torch.fft.rfft2(kernel, size).conj()
    sums: Tensor = torch.fft.irfft2(spectrum, size)[0]
    return sums[:, : size[0] - kernel.shape[-2], : size[1] - kernel.shape[-1]]


def _poisson_blended(old: Tensor, patch: Tensor, todo: Tensor, usable: Tensor, step: int) -> Tensor:
    """A patch, times the smooth membrane that takes out its step to `old` around `todo`."""
    known = (1 - todo) * usable
    surround = erode(known, 2) * dilate(todo, 8 * step)
    own_detail = patch - blur(patch, 1.5 * step)
    old_detail = old - _blur_known(old, known, 1.5 * step)
    # A patch from farther off was seen at a slant, so its high frequencies are fainter.
    gain = (old_detail.abs() * surround).sum() / ((own_detail.abs() * surround).sum() + 1e-6)
    patch = (patch + own_detail * (gain.clamp(1, MAX_SHARPENING) - 1)).clamp(min=0) + DARK
    wanted_tone = _membrane(old + DARK, todo, usable, step)
    own_tone = _membrane(patch, todo, usable, step)
    has_rim = own_tone > DARK / 2
    return patch * torch.where(has_rim, wanted_tone / own_tone.clamp(min=DARK), 1) - DARK
