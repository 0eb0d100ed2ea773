"""Enlarge a panorama with a model that knows only flat pictures."""

import math
from collections.abc import Callable

from torch import Tensor
from torch.nn import functional as F

from ..frames.frame import Frame
from ..geometry import Equirect
from ..runtime.devices import explaining_no_room, is_out_of_memory
from ..runtime.progress import Progress
from ..runtime.report import Report
from ..views.missing import resize_sphere
from .pixel_tiles import tile_pixels

Model = Callable[[Tensor], Tensor]  # enlarges a picture (1, 3, h, w) in 0..1

RERUN_FACTOR = 2  # the model runs again while its picture is this many times too small
MIN_TILE = 48  # pixels, below which a tile is not halved


def upscale(
    model: Model,
    factor: int,
    frame: Frame,
    width: int,
    tile: int,
    report: Report,
    progress: Progress = iter,
) -> Frame:
    """A whole sphere at a new `width`, from a model that enlarges by `factor`.

    The model is given the tiles of `tile_pixels`, of at most `tile` pixels. That is halved for as
    long as its device runs out of memory.
    """
    source, sphere = frame.require_sphere("The panorama"), Equirect.at_width(width)
    sizes = f"from {source.width}x{source.height} to {sphere.width}x{sphere.height}"
    if reason := reason_to_resample(frame, factor, width):
        report.note(f"Resampled {sizes} without the model, {reason}")
        return resize_sphere(frame, sphere)
    report.note(f"Upscaled {sizes}{', in both eyes' if frame.is_stereo else ''}.")

    zooms = _input_zooms(factor, width / source.width)

    def with_tiles_of(size: int) -> Frame:
        tiling = tile_pixels(frame, int(size / zooms[-1]), Report(), width)
        counted = zip(progress(range(len(tiling))), tiling.cut(), strict=True)
        return tiling.join(_enlarge(model, zooms, piece) for _, piece in counted)

    while tile // 2 >= MIN_TILE:
        try:
            return with_tiles_of(tile)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        tile //= 2
        report.note(f"The GPU ran out of memory, so the tiles were halved to {tile} pixels.")
    with explaining_no_room(f"a tile of {tile} pixels", "Choose a smaller upscale model."):
        return with_tiles_of(tile)


def reason_to_resample(frame: Frame, factor: int, width: int) -> str | None:
    """Why a model is of no use for a frame, as the end of a sentence, if so."""
    if frame.encoding.is_data:
        return (
            f"which would not keep {frame.encoding.value} exact. If it is a picture, set Load's "
            "`holds` to colour."
        )
    if factor > 1 and width <= frame.size[0]:
        return "since that is no larger. To enlarge it, raise `width`."
    return None


def _input_zooms(factor: int, zoom: float) -> list[float]:
    """The scale of the model's input in each of its runs. No rerun makes more than `zoom` needs."""
    zooms = [1.0]
    while factor > 1 and zooms[-1] * factor * RERUN_FACTOR <= zoom:
        zooms.append(min(zooms[-1] * factor, zoom / factor))
    return zooms


def _enlarge(model: Model, zooms: list[float], tile: Tensor) -> Tensor:
    """A tile (1, 3, s, s) after each of the model's runs."""
    picture = model(tile)
    for zoom in zooms[1:]:
        side = math.ceil(zoom * tile.shape[-1])
        picture = model(F.interpolate(picture, side, mode="bicubic", antialias=True).clamp_(0, 1))
    return picture
