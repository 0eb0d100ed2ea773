"""Enlarge a panorama with a model that knows only flat pictures."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from ..filters.spatial import scale
from ..frames.frame import Encoding, Frame
from ..geometry import Equirect, resample
from ..geometry.perspective import half_extent_of
from ..runtime.progress import Progress
from ..runtime.report import Report
from ..views.coverage import Coverage
from ..views.edits.compositing import redrawn
from ..views.layout import ViewLayout
from ..views.missing import extend_known, resize_sphere, with_missing_of
from .tiles import in_tiles

Model = Callable[[Tensor], Tensor]  # enlarges a picture (1, 3, h, w) in 0..1

OVERLAP = 32  # pixels
RERUN_FACTOR = 2  # the model runs again while its picture is this many times too small
POLE_FOV = 70.0  # degrees, which leave context around the part that `ViewLayout.poles` lays back


def upscale(
    model: Model, frame: Frame, width: int, tile: int, report: Report, progress: Progress = iter
) -> Frame:
    """A whole sphere at a new `width`, from the model's work on tiles of `tile` pixels.

    Near a pole a flat model's texture would be squeezed into rays, so each is enlarged from a
    view of its own. Light beyond 0..1 is carried past the model. Depth and labels never meet it.
    """
    source, sphere = frame.require_sphere("The panorama"), Equirect.at_width(width)
    sizes = f"from {source.width}x{source.height} to {sphere.width}x{sphere.height}"
    if frame.encoding.is_data:
        report.note(
            f"Resampled {sizes} without the model, which would not keep {frame.encoding.value} "
            "exact. If it is a picture, set Load's `holds` to colour."
        )
        return resize_sphere(frame, sphere)
    report.note(f"Upscaled {sizes}{', in both eyes' if frame.is_stereo else ''}.")

    display = extend_known(frame.in_floats().encoded_as(Encoding.HDR)).with_missing(None)
    enlarge = partial(_enlarge, model, math.ceil(width / source.width))
    pixels = in_tiles(enlarge, display.pixels.clamp(0, 1), tile, OVERLAP, 1, progress)
    enlarged_sphere = Equirect(pixels.shape[-1], pixels.shape[-2])
    if enlarged_sphere != sphere:
        pixels = resample(pixels, enlarged_sphere, sphere, "sharp")
    result = replace(display, pixels=pixels, projection=sphere)

    size = math.ceil(source.width / math.pi * half_extent_of(POLE_FOV))
    poles = ViewLayout.poles(Coverage(size, POLE_FOV))
    views = (replace(view, pixels=enlarge(view.pixels)) for view in poles.split(display))
    result = poles.merge(result, views, overwrite=True)

    result = replace(result, pixels=redrawn(result.pixels.clamp_(0, 1), display.pixels))
    return with_missing_of(result.encoded_as(frame.encoding), frame)


def _enlarge(model: Model, factor: int, pictures: Tensor) -> Tensor:
    """Each eye's picture (eyes, 3, h, w) at `factor` times its size, whatever the model's scale."""
    size = torch.Size(side * factor for side in pictures.shape[-2:])
    eyes = []
    for picture in pictures.split(1):
        given, larger = picture, model(picture)
        while given.shape[-1] < larger.shape[-1] <= size[1] / RERUN_FACTOR:
            given, larger = larger, model(larger)
        eyes.append(scale(larger, size))
    return torch.cat(eyes)
