"""Small views by which a finished panorama is checked: the camera's nadir, and the horizon."""

import math
from base64 import b64encode
from functools import lru_cache, partial
from typing import NamedTuple

import torch
from PIL import Image
from torch import Tensor

from ..files.eight_bit import encode, to_pillow
from ..frames.frame import Frame
from ..geometry import Equirect, Perspective, pixel_directions
from ..runtime.report import Report
from ..steps.reproject import Reproject
from ..steps.step import run_steps

NADIR_FOV = 70  # degrees. The widest of 25 real supports reaches 29° from the nadir.
NADIR_SIDE = 360  # pixels, as are the next three
HORIZON_WIDTH = 1080
SPHERE_WIDTH = 1536  # about the density of the nadir's view
SUPERSAMPLED_FROM = 4096  # A wider panorama gives four samples to each pixel of its nadir.
HORIZON_FOV = 60  # degrees from top to bottom
NADIR_BYTES = 20_000
HORIZON_BYTES = 35_000
QUALITIES = (70, 40, 15, 1)  # tried in turn, until a view has no more than its bytes


class Thumbnails(NamedTuple):
    """JPEG files in base 64. `before` is empty if the source shows no nadir."""

    before: str
    after: str
    horizon: str

    @classmethod
    def of(cls, before: str, result: Frame) -> "Thumbnails | None":
        """The views of a result, if it is an equirectangular sphere, with its source's nadir."""
        if not isinstance(result.projection, Equirect):
            return None
        return cls(before, _nadir(result), _horizon(result))


def source_nadir(frame: Frame, kind: str) -> str:
    """The nadir of a picture as it was read, which is said to be of a `kind`, or else nothing."""
    if isinstance(frame.projection, Equirect):
        return _nadir(frame)
    width = min(SPHERE_WIDTH, 2 * frame.size[1])
    onto_sphere = Reproject(kind, width=width, filter="smooth", calibrate=False)
    try:
        return _nadir(run_steps([onto_sphere], frame.eye(0), Report()))
    except ValueError:  # Only the run's own steps know how to read it.
        return ""


def _nadir(sphere: Frame) -> str:
    """The view straight down from the camera, with its front at the top."""
    own_side = math.ceil(sphere.size[0] / math.pi * math.tan(math.radians(NADIR_FOV / 2)))
    side = min(NADIR_SIDE, own_side)
    samples = 2 * side if sphere.size[0] > SUPERSAMPLED_FROM else side
    camera = sphere.metadata.nadir().mount(Perspective(samples, samples, NADIR_FOV))
    indexes = _nearest_pixels(Equirect(*sphere.size), camera)
    view = sphere.eye(0).map_planes(partial(_gathered, indexes))
    return _jpeg(view, (side, side), NADIR_BYTES)


@lru_cache(maxsize=1)
def _nearest_pixels(sphere: Equirect, camera: Perspective) -> Tensor:
    """The flat index (h, w) of the sphere's pixel that each pixel of a view sees.

    With a `Warp` in place of this lookup, a plain conversion of JPEGs took three times as long.
    """
    u, v, _ = sphere.project(pixel_directions(camera))
    rows = ((v + 1) * (sphere.height / 2)).long().clamp_(0, sphere.height - 1)
    columns = ((u + 1) * (sphere.width / 2)).long().clamp_(0, sphere.width - 1)
    return rows * sphere.width + columns


def _gathered(indexes: Tensor, planes: Tensor) -> Tensor:
    """The pixels (1, C, h, w) at flat indexes (h, w) of a picture (1, C, H, W)."""
    flat = indexes.flatten().to(planes.device)
    channels = [plane.index_select(0, flat) for plane in planes[0].flatten(1)]
    return torch.stack(channels).view(1, -1, *indexes.shape)


def _horizon(sphere: Frame) -> str:
    """The rows around the equator, which is the strip's middle."""
    width, height = sphere.size
    margin = int(height * (180 - HORIZON_FOV) / 360)
    step = max(1, width // HORIZON_WIDTH // 2)
    rows, columns = slice(margin + step // 2, height - margin, step), slice(None, None, step)
    strip = sphere.eye(0).map_planes(lambda planes: planes[..., rows, columns])
    own = min(HORIZON_WIDTH, width)
    return _jpeg(strip, (own, math.ceil(own * HORIZON_FOV / 360)), HORIZON_BYTES)


def _jpeg(view: Frame, size: tuple[int, int], most_bytes: int) -> str:
    """A view as a screen shows it, in a JPEG of that size with no tags."""
    picture = to_pillow(view.flattened().screen_values()[0]).resize(size, Image.Resampling.BOX)
    for quality in QUALITIES:
        content = encode(picture, "JPEG", quality=quality)
        if len(content) <= most_bytes:
            break
    return b64encode(content).decode()
