"""Frames to and from the plain samples that a file holds."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import psutil
import torch
from einops import rearrange
from torch import Tensor

from ..frames.frame import SKY, Encoding, Frame
from ..frames.metadata import Metadata
from ..frames.recognition import is_grey
from ..runtime.memory import as_float, bands


def require_memory(name: str, width: int, height: int, channels: int, sample_bytes: int) -> None:
    """Refuse a file whose decoded channels would exhaust the memory, and so end the process."""
    needed, free = width * height * channels * sample_bytes, psutil.virtual_memory().available
    if needed > free and needed > free + psutil.swap_memory().free:
        raise ValueError(
            f"{name} claims {channels} channels of {width}x{height}, which need "
            f"{needed / 1e9:.1f} GB, but {free / 1e9:.1f} GB are free. Export one RGB layer, or "
            "scale it down."
        )


def from_samples(samples: np.ndarray, premultiplied: bool = False) -> Frame:
    """A frame of decoded samples (H, W, C): grey or RGB, then alpha if C is even.

    Floats are light, and whole numbers are unsigned. Deep samples that are exactly grey are depth,
    unless their file declares a colour space or a camera. Its reader then calls `as_colour`.
    """
    if samples.dtype == np.uint8 and samples.shape[-1] == 3 and samples.flags.writeable:
        return Frame(rearrange(torch.from_numpy(samples), "h w c -> 1 c h w"))
    are_floats = samples.dtype.kind == "f"
    planes = rearrange(torch.from_numpy(samples.astype(np.float32)), "h w c -> 1 c h w")
    if are_floats:
        planes.nan_to_num_(0, SKY, -SKY)
    else:
        planes /= float(np.iinfo(samples.dtype).max)
    channels = planes.shape[1]
    colour = planes[:, :3] if channels > 2 else planes[:, :1].repeat(1, 3, 1, 1)
    alpha = None if channels % 2 else planes[:, -1:].clamp(0, 1)
    if alpha is not None and premultiplied:
        colour = colour / torch.where(alpha > 0, alpha, 1)
    bits = 32 if are_floats else min(16, 8 * samples.itemsize)
    frame = Frame(colour, metadata=Metadata(bits=bits))
    frame = frame.with_missing(None if alpha is None else 1 - alpha)
    is_depth = bits > 8 and is_grey(colour)
    return replace(frame, encoding=Encoding.DISTANCE) if is_depth else as_colour(frame)


def as_colour(frame: Frame) -> Frame:
    """A frame as it was read, taken for a picture: light if its file held floats."""
    is_light = frame.metadata.bits == 32
    return replace(frame, encoding=Encoding.LINEAR if is_light else Encoding.DISPLAY)


def is_from_a_camera(exif: Mapping[str, object]) -> bool:
    """Whether EXIF tags, by name, show a photograph, which is colour even if it is grey."""
    return bool(exif.get("Make"))


def on_canvas(frame: Frame, left: int, top: int, width: int, height: int) -> Frame:
    """A frame at this place of a larger or smaller one, of which the rest is missing."""
    own_width, own_height = frame.size
    if (left, top, width, height) == (0, 0, own_width, own_height):
        return frame
    rows, columns = _overlap(top, own_height, height), _overlap(left, own_width, width)
    own_rows = slice(rows.start - top, rows.stop - top)
    own_columns = slice(columns.start - left, columns.stop - left)
    part = frame.map_planes(lambda planes: planes[..., own_rows, own_columns])
    pixels = torch.zeros(len(frame.pixels), 3, height, width)
    missing = torch.ones(len(frame.pixels), 1, height, width)
    pixels[..., rows, columns] = as_float(part.pixels)
    missing[..., rows, columns] = 0 if part.missing is None else part.missing
    return replace(frame, pixels=pixels).with_missing(missing)


def _overlap(start: int, length: int, side: int) -> slice:
    """The part of 0..side that `length` pixels from `start` cover."""
    return slice(min(max(0, start), side), max(0, min(start + length, side)))


def to_samples(planes: Tensor, bits: int) -> np.ndarray:
    """(C, H, W) as the samples (H, W, C) of a file: whole numbers, or at 32 bits floats."""
    values = rearrange(planes, "c h w -> h w c").detach().cpu()
    if bits == 32:
        return np.ascontiguousarray(as_float(values).float().numpy())
    if bits == 8 and values.dtype == torch.uint8:
        return np.ascontiguousarray(values.numpy())
    samples = np.empty(values.shape, {8: np.uint8, 16: np.uint16}[bits])
    for rows in bands(*values.shape[:2]):
        band = as_float(values[rows]).float().clamp(0, 1)
        samples[rows] = band.mul_(2**bits - 1).round_().numpy()
    return samples
