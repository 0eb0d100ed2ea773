"""The sizes of tiles and of the panorama that they give, for either way of cutting it."""

import math
from collections.abc import Iterable, Iterator, Sized

from torch import Tensor

from ..frames.frame import Frame
from ..geometry import Equirect
from ..runtime.limits import MAX_WIDTH
from ..runtime.report import Report
from .coverage import matching_fov

MIN_FOV = 10.0  # degrees
MIN_SIDE = 16  # pixels
MIN_ZOOM = 1.05  # tiles that grew by more than this give a larger panorama


def side_to_cut(frame: Frame, size: int, width: int, report: Report) -> int:
    """The side of tiles that have a `size` once their sphere is enlarged to `width`, if not 0."""
    source = frame.require_sphere("The panorama")
    zoom = _zoom(frame, width)
    if zoom < 1:
        report.doubt(f"The panorama is {source.width} wide, so a width of {width} shrinks it.")
    require_few_tiles(max(width, source.width), size)
    return max(MIN_SIDE, round(size / max(1, zoom)))


def even_scale(frame: Frame, side: int, width: int) -> float:
    """By how much to enlarge tiles of some `side` for their sphere to reach `width`, if not 0.

    It is raised to give a tile an even side, since SeedVR2's nodes crop an odd one.
    """
    if not width:
        return 1.0
    return 2 * math.ceil(side * _zoom(frame, width) / 2) / side


def require_few_tiles(width: int, size: int) -> None:
    """Refuse tiles of a `size` that would be thousands on a panorama of some `width`."""
    if matching_fov(width, size) < MIN_FOV:
        raise ValueError(
            f"Tiles of {size} pixels would be thousands on a panorama {width} wide. Use a size of "
            f"at least {width // 32}."
        )


def enlarged_width(frame: Frame, zoom: float) -> int:
    """The width of a sphere whose tiles grew by a `zoom`."""
    width, height = frame.size
    return min(MAX_WIDTH, 2 * round(height * zoom)) if zoom > MIN_ZOOM else width


def require_each(count: int, tiles: Iterable[Tensor]) -> Iterator[Tensor]:
    """Pass on `count` square tiles (..., s, s) of one size, and refuse any others."""
    found = len(tiles) if isinstance(tiles, Sized) else count
    if found != count:
        raise ValueError(
            f"Tile Sphere gave {count} tiles, but {found} came back. Keep them all, in their "
            "order, with one picture or mask for each."
        )
    sizes = set()
    for tile in tiles:
        sizes.add((tile.shape[-1], tile.shape[-2]))
        if len(sizes) > 1 or tile.shape[-1] != tile.shape[-2]:
            shapes = " and ".join("{}x{}".format(*size) for size in sorted(sizes))
            raise ValueError(f"Tiles came back as {shapes}. Keep them square, and all of one size.")
        yield tile


def _zoom(frame: Frame, width: int) -> float:
    return Equirect.at_width(width).width / frame.size[0] if width else 1
