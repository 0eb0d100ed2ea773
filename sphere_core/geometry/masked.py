"""Resample a picture together with the mask of what it lacks."""

import torch
from torch import Tensor

from ..runtime.memory import as_float, empty_mask
from .cube import CubeStrip
from .equiangular import EquiangularCube
from .equirect import Equirect
from .fisheye import Stereographic
from .peaks import resample_light
from .perspective import Perspective
from .projection import Projection
from .warp import Filter

SEE_EVERY_DIRECTION = Equirect, CubeStrip, EquiangularCube
FILL_EVERY_PIXEL = Equirect, CubeStrip, EquiangularCube, Perspective, Stereographic
MIN_COVERAGE = 1e-3  # of a pixel, below which its colour is no longer scaled up
MIN_HOLE = 1e-5  # less than this is rounding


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
    # Not isinstance: a subclass, such as the cube's cross, may leave pixels empty.
    leaves_no_gap = isinstance(source, SEE_EVERY_DIRECTION) and type(target) in FILL_EVERY_PIXEL
    if mask is None and leaves_no_gap:
        picture = resample_light(image, source, target, filter)
        if filter == "sharp" and image.is_floating_point():
            _clamp_to_range(picture, image)
        return picture, empty_mask(picture)

    picture, holes = _resample_with_coverage(as_float(image), mask, source, target, filter)
    if image.dtype == torch.uint8:
        picture = picture.mul_(255).round_()
    return picture.to(image.dtype), holes


def _resample_with_coverage(
    image: Tensor, mask: Tensor | None, source: Projection, target: Projection, filter: Filter
) -> tuple[Tensor, Tensor]:
    """Resample a plane of ones beside the picture, to learn how much of each pixel is covered."""
    planes = [image, torch.ones_like(image[:, :1])]
    if mask is not None:
        planes.append(1 - as_float(mask))
    moved = resample_light(torch.cat(planes, 1), source, target, filter)
    channels = image.shape[1]
    picture, coverage, known = moved[:, :channels], moved[:, channels, None], moved[:, -1:]

    if filter == "nearest":
        picture = picture.clone()  # so that the other planes are freed
    else:
        picture = picture / coverage.clamp(min=MIN_COVERAGE)
        _clamp_to_range(picture, image)
        picture.mul_(coverage > 0)
    holes = (1 - known).clamp_(0, 1)
    return picture, holes.masked_fill_(holes < MIN_HOLE, 0)


def _clamp_to_range(pictures: Tensor, originals: Tensor) -> None:
    """Clamp each picture of a batch, in place, to the least and greatest value of its original."""
    for index, original in enumerate(originals):
        pictures[index].clamp_(original.amin(), original.amax())
