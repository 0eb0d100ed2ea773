"""Inpainting with no model: fill a hole with large pieces of the picture around it.

Pieces are taken from the rim inwards, the most structured first (Criminisi et al., 2004). Each is
copied whole, to keep its grain, and bent in tone to meet what is there (Pérez et al., 2003).
"""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from ..runtime.progress import check_interrupt
from .spatial import blur, dilate, erode, push_pull

Square = tuple[slice, slice]

# Tuned on the floors of ten Poly Haven photographs, none of them among the ten that are scored.
SEARCHED = 256  # the most pixels across, at which pieces are looked for
PIECE = 1.0  # its side, over the width of the hole
SMALLEST = 12
CRISPEST = 1.5  # the most that a piece's grain is strengthened
RIM = 0.1  # what a known pixel far from the hole counts, beside one on its rim
# What a piece pays for a shift of tone, for other contrast inside the hole, and for its distance.
TONE, INNER, DISTANCE = 0.3, 0.5, 0.5
BUSIEST = 2.5  # the most grain that a piece brings into the hole, over the mean on its rim
PLAIN = 0.006  # the grain of a surface that has no pattern
DARK = 0.1  # below this, a step of tone is added to a piece, and above it multiplied


def fill_from_patches(picture: Tensor, mask: Tensor) -> Tensor:
    """`picture` is (1, 3, h, w), and `mask` (1, 1, h, w) is above 0 in the hole."""
    hole = (mask > 0).to(picture)
    step = math.ceil(max(picture.shape[-2:]) / SEARCHED)
    state, todo = picture * (1 - hole), hole.clone()
    blocked = F.max_pool2d(hole, step, ceil_mode=True)
    side = max(SMALLEST, round(PIECE * _thickness(blocked)))
    source = _features(_reduced(state, step), 1 - blocked)
    around = source[:, 3:][dilate(blocked, 4) > blocked]
    usual, busiest = float(around.median()), BUSIEST * float(around.mean()) + 1e-3
    while todo.any() and side >= SMALLEST // 2:
        check_interrupt()
        known = 1 - F.max_pool2d(todo, step, ceil_mode=True)
        features = _features(_reduced(state, step), known)
        rows, columns = _next_place(features, known, side)
        shift = _best_shift(source, blocked, features, known, busiest, (rows, columns))
        if shift is None:
            side = side * 2 // 3
            continue
        rows, columns = (slice(each.start * step, each.stop * step) for each in (rows, columns))
        old, wanted = state[..., rows, columns], todo[..., rows, columns]
        top, left = rows.start + shift[0] * step, columns.start + shift[1] * step
        piece = picture[..., top : top + old.shape[-2], left : left + old.shape[-1]]
        old.copy_(_joined(old, piece, wanted, hole[..., rows, columns], step))
        wanted.zero_()
    if todo.any():
        state = state.lerp(_smooth_fill(state, todo, step), todo)
    plain = min(1, 2 - usual / PLAIN)
    if plain > 0:  # A sky or a painted ceiling takes only the grain from the pieces.
        grain = state - blur(state, step)
        state = state.lerp(
            _smooth_fill(picture, hole, step) + grain.clamp(-usual / 2, usual / 2), hole * plain
        )
    return state


def _smooth_fill(picture: Tensor, hole: Tensor, step: int) -> Tensor:
    """The colours on a hole's rim, carried across it."""
    rim = dilate(hole, 2 * step + 1) - hole
    return push_pull(picture * rim, rim, max(rim.shape) // (2 * step))


def _reduced(picture: Tensor, step: int) -> Tensor:
    return F.avg_pool2d(picture, step, ceil_mode=True)


def _thickness(hole: Tensor) -> float:
    """About the width of a disc, from its area over its stepped outline."""
    outline = hole.diff(dim=-1).abs().sum() + hole.diff(dim=-2).abs().sum()
    return float(5 * hole.sum() / outline.clamp(min=1))


def _features(picture: Tensor, known: Tensor) -> Tensor:
    """Colour, and the strength of the grain around each pixel: (1, 4, h, w)."""
    smooth = blur(picture * known, 1.5) / blur(known, 1.5).clamp(min=1e-3)
    energy = (picture - smooth).abs().mean(1, keepdim=True) * known
    grain = blur(energy, 2) / blur(known, 2).clamp(min=1e-3)
    return torch.cat([picture, 4 * grain], 1) * known


def _next_place(features: Tensor, known: Tensor, side: int) -> Square:
    """A square on the hole's rim that holds much that is known, and strong structure."""
    rim = dilate(known, 1) - known
    priority = blur(known, side / 4) * blur(features[:, 3:] + 1e-4 * known, side / 8) * rim
    row, column = divmod(int((priority + 1e-20 * rim).argmax()), known.shape[-1])
    return tuple(  # type: ignore[return-value]
        slice(max(0, middle - side // 2), min(size, middle + side // 2 + 1))
        for middle, size in zip((row, column), known.shape[-2:], strict=True)
    )


def _best_shift(
    source: Tensor, blocked: Tensor, features: Tensor, known: Tensor, busiest: float, square: Square
) -> tuple[int, int] | None:
    """How far away a clear piece best matches the known part of a square.

    Patterns are compared by their correlation, since a squared error would favour plain pieces.
    """
    rows, columns = square
    wanted, given = features[..., rows, columns], known[..., rows, columns]
    inner = (1 - given) / (1 - given).sum()
    clear = _slide(torch.ones_like(given), blocked)[0] < 0.5
    clear &= _slide(inner, source[:, 3:])[0] < busiest
    if not clear.any():
        return None
    weight = given * (RIM + (2 * blur(1 - given, 3)).clamp(max=1))  # the rim counts the most
    weight = weight / weight.sum().clamp(min=1e-6)
    centre = (weight * wanted).sum((2, 3), keepdim=True)
    source, wanted = source - centre, wanted - centre
    shift = _slide(weight, source).square()
    own = (weight * wanted.square()).sum() + 1e-8
    theirs = (_slide(weight, source.square()) - shift).sum(0).clamp(min=1e-8)
    correlation = _slide(weight * wanted, source).sum(0) / (own * theirs).sqrt()
    error = 2 * own * (1 - correlation) + (own.sqrt() - theirs.sqrt()).square()
    error += TONE * shift[:3].sum(0) + shift[3]
    # What comes into the hole should be no busier, and no plainer, than what lies around it.
    error += (
        INNER * (_slide(inner, source.square()).sum(0).clamp(min=0).sqrt() - own.sqrt()).square()
    )
    down = torch.arange(error.shape[0]).to(error) - rows.start
    across = torch.arange(error.shape[1]).to(error) - columns.start
    far = (down[:, None].square() + across.square()) / (max(source.shape[-2:]) / 2) ** 2
    cost = ((error.clamp(min=0) + 1e-7) * (1 + DISTANCE * far)).masked_fill(~clear, math.inf)
    row, column = divmod(int(cost.argmin()), cost.shape[1])
    return row - rows.start, column - columns.start


def _slide(kernel: Tensor, planes: Tensor) -> Tensor:
    """The sums (C, h, w) of a kernel times the planes, wherever it lies short of the last cell."""
    size = planes.shape[-2:]
    spectrum = torch.fft.rfft2(planes) * torch.fft.rfft2(kernel, size).conj()
    sums: Tensor = torch.fft.irfft2(spectrum, size)[0]
    return sums[:, : size[0] - kernel.shape[-2], : size[1] - kernel.shape[-1]]


def _joined(old: Tensor, piece: Tensor, wanted: Tensor, hole: Tensor, step: int) -> Tensor:
    """`piece` where `wanted` is 1, with a smooth membrane that takes out the step to `old`.

    It fades into the pieces that were laid before it.
    """
    fine = piece - blur(piece, 1.5 * step)
    around = erode(1 - wanted, 2) * dilate(wanted, 8 * step)
    smooth = blur(old * (1 - wanted), 1.5 * step) / blur(1 - wanted, 1.5 * step).clamp(min=1e-3)
    # A piece from farther off was seen at a slant, so its grain is fainter.
    gain = ((old - smooth).abs() * around).sum() / ((fine.abs() * around).sum() + 1e-6)
    piece = (piece + fine * (gain.clamp(1, CRISPEST) - 1)).clamp(min=0) + DARK
    theirs, ours = (_smooth_fill(each, wanted, step) for each in (old + DARK, piece))
    bent = piece * theirs / ours.clamp(min=DARK) - DARK
    return old.lerp(bent, wanted.maximum(hole * (2 * blur(wanted, step)).clamp(max=1)))
