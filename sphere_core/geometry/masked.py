"""Resample a picture together with the mask of what it lacks."""

import torch
from torch import Tensor

from ..runtime.memory import as_float, empty_mask
from .atlas import Atlas
from .cube import CubeStrip
from .equiangular import EquiangularCube
from .equirect import Equirect
from .fisheye import Stereographic
from .peaks import Light, resample_light
from .perspective import Perspective
from .pieces import Piece, by_pieces
from .projection import Projection
from .warp import Filter, Warp

SEE_EVERY_DIRECTION = Equirect, CubeStrip, EquiangularCube
FILL_EVERY_PIXEL = Equirect, CubeStrip, EquiangularCube, Perspective, Stereographic
MIN_COVERAGE = 1e-3  # of a pixel, below which its colour is no longer scaled up
MIN_HOLE = 1e-5  # less than this is rounding
UNKNOWN = 0.99  # a pixel that is more missing than this has no colour of its own

Range = tuple[Tensor, Tensor]  # the least and the greatest value of each picture, both (B,)


def resample_masked(
    image: Tensor,
    mask: Tensor | None,
    source: Projection,
    target: Projection,
    filter: Filter = "smooth",
) -> tuple[Tensor, Tensor]:
    """Resample a picture and its mask (B, 1, H, W), which becomes 1 where there is no picture too.

    Pixels keep their brightness beside what the source doesn't see, a sun keeps its energy, and
    bicubic overshoot stays within the picture's own range. With "nearest", neither the picture nor
    the mask gets a value in between. The picture keeps its dtype, and the mask is floating point.
    """
    warp = Warp(source, target, filter)
    if leaves_no_gap(source, target):
        return _resample_whole(image, mask, warp, reads_holes=True)
    picture, holes = _resample_with_coverage(as_float(image), mask, warp)
    if image.dtype == torch.uint8:
        picture = picture.mul_(255).round_()
    return picture.to(image.dtype), holes


def resample_around_holes(image: Tensor, mask: Tensor, warp: Warp) -> tuple[Tensor, Tensor]:
    """`resample_masked` for floats, where no colour from under the mask may spread.

    Beside a hole, the known pixels are drawn alone, with a filter that can't ring.
    """
    if leaves_no_gap(warp.source, warp.target):
        return _resample_whole(image, mask, warp, reads_holes=False)
    plain, _ = _resample_with_coverage(image, None, warp)
    return _redrawn_beside_holes(_WithGaps(warp), plain, image, mask)


def leaves_no_gap(source: Projection, target: Projection) -> bool:
    """Whether each of the target's pixels shows something of the source."""
    # Not isinstance: a subclass, such as the cube's cross, may leave pixels empty.
    return isinstance(source, SEE_EVERY_DIRECTION) and type(target) in FILL_EVERY_PIXEL


def _resample_whole(
    image: Tensor, mask: Tensor | None, warp: Warp, reads_holes: bool
) -> tuple[Tensor, Tensor]:
    """Resample with no gap. Only the pieces that show a hole or a sun do more than one lookup."""
    if warp.column_shift is not None:
        return warp(image), empty_mask(image) if mask is None else warp(as_float(mask))
    atlas, light = Atlas(image, warp.source), Light.of(image, warp)
    masks = None if mask is None else Atlas(as_float(mask), warp.source)
    may_overshoot = warp.filter == "sharp" and image.is_floating_point()
    limits = _range_of(image) if may_overshoot else None

    def formula(piece: Piece) -> tuple[Tensor, Tensor | None, Tensor | None]:
        body = piece.window(atlas)
        if light:
            values, body, near_peaks = light.draw(piece, body)
        else:
            values, near_peaks = piece.draw(body, warp.filter), None
        if limits:
            _clamp_to_range(values, limits)
        hidden = piece.window(masks) if masks else None
        if hidden is None or (hidden.is_cpu and not hidden.amax()):
            return values, None, near_peaks
        if reads_holes:
            return values, _as_holes(piece.draw_mask(hidden, warp.filter)), near_peaks
        return *_redrawn_beside_holes(piece, values, body, hidden), near_peaks

    picture, holes, near_peaks = by_pieces(warp, atlas, formula)
    assert picture is not None
    holes = empty_mask(picture) if holes is None else holes
    if light and near_peaks is not None:
        known = None if reads_holes or mask is None else (mask, holes)
        light.add_peaks(picture, near_peaks, known)
    return picture, holes


def _redrawn_beside_holes(
    piece: Piece, plain: Tensor, image: Tensor, mask: Tensor
) -> tuple[Tensor, Tensor]:
    """A `plain` piece with the mean of the known pixels wherever it read a hole, and its mask."""
    is_cubic = piece.warp.filter == "sharp"
    filter = "smooth" if is_cubic else piece.warp.filter

    def known_alone(piece: Piece, image: Tensor, mask: Tensor) -> Tensor:
        known = 1 - mask
        return piece.draw(image * known, filter) / piece.draw(known, filter)

    holes = _as_holes(piece.draw_mask(mask, filter))
    is_touched = (holes > 0) | (piece.draw(mask, "sharp") != 0) if is_cubic else holes > 0
    return piece.redraw(plain, is_touched & (holes < UNKNOWN), known_alone, image, mask), holes


class _WithGaps(Piece):
    """The whole of a warp that leaves some pixels empty."""

    def draw(self, planes: Tensor, filter: Filter) -> Tensor:
        return resample_light(planes, self.warp.source, self.warp.target, filter)

    def draw_mask(self, mask: Tensor, filter: Filter) -> Tensor:
        return 1 - self.draw(1 - mask, filter)


def _resample_with_coverage(
    image: Tensor, mask: Tensor | None, warp: Warp
) -> tuple[Tensor, Tensor]:
    """Resample a plane of ones beside the picture, to learn how much of each pixel is covered."""
    planes = [image, torch.ones_like(image[:, :1])]
    if mask is not None:
        planes.append(1 - as_float(mask))
    moved = resample_light(torch.cat(planes, 1), warp.source, warp.target, warp.filter)
    channels = image.shape[1]
    picture, coverage, known = moved[:, :channels], moved[:, channels, None], moved[:, -1:]

    if warp.filter == "nearest":
        picture = picture.clone()  # so that the other planes are freed
    else:
        picture = picture / coverage.clamp(min=MIN_COVERAGE)
        _clamp_to_range(picture, _range_of(image))
        picture.mul_(coverage > 0)
    return picture, _as_holes(1 - known)


def _as_holes(shares: Tensor) -> Tensor:
    """Interpolated shares of a mask, which are used up, without their overshoot and rounding."""
    return torch.threshold_(shares.clamp_(max=1), MIN_HOLE, 0)


def _range_of(pictures: Tensor) -> Range:
    return pictures.amin((1, 2, 3)), pictures.amax((1, 2, 3))


def _clamp_to_range(pictures: Tensor, limits: Range) -> None:
    """Clamp each picture of a batch in place."""
    for index, (least, greatest) in enumerate(zip(*limits, strict=True)):
        if pictures.is_cpu and not pictures.requires_grad:  # Numbers are several times as quick.
            pictures[index].clamp_(float(least), float(greatest))
        else:
            pictures[index].clamp_(least, greatest)
