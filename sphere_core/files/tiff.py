"""TIFF files of any depth."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import TiffImageFile

from ..frames.frame import Frame
from ..frames.tags import named_tags
from ..runtime.limits import require_size
from ..runtime.memory import as_float
from . import raster
from .headers import camera_colour_space, described, upright
from .profiles import CURVES, ColourSpace, Managed, from_profile
from .samples import as_colour, from_samples, is_from_a_camera, on_canvas, require_memory
from .tiff_blocks import (
    DEFLATE,
    DIFFERENCES,
    FLOAT,
    GREY,
    RGB,
    UNSIGNED,
    Blocks,
    assemble,
    grey_tags,
    read_samples,
    sample_type,
)
from .tiff_tags import Directory

Tag = ExifTags.Base
FULL_WIDTH, FULL_HEIGHT = 33300, 33301  # Pixar's tags, in which Hugin keeps the whole canvas
X_POSITION, Y_POSITION = 286, 287
NOT_ALPHA, PREMULTIPLIED_ALPHA, STRAIGHT_ALPHA = 0, 1, 2  # kinds of extra sample
MOST_CHANNELS = 64  # Photoshop's limit is 56
MOST_UNDERSHOOT = 1 / 8  # of white, that a sharp filter may ring below black


def read(path: Path, managed: Managed) -> Frame:
    """The first picture of a file, upright, in sRGB's primaries and at its place on its canvas."""
    with path.open("rb") as file:
        tags = Directory(file)
        _require_picture(tags, path.name)
        if _suits_pillow(path, tags):
            frame = raster.read(path, "TIFF", managed)
        else:
            frame = _read_blocks(file, tags, path.name, managed)
    if FULL_WIDTH not in tags or FULL_HEIGHT not in tags:
        return frame
    require_size(tags[FULL_WIDTH], tags[FULL_HEIGHT], path.name)
    left = round(float(tags.get(X_POSITION, 0)) * float(tags.get(Tag.XResolution, 1)))
    top = round(float(tags.get(Y_POSITION, 0)) * float(tags.get(Tag.YResolution, 1)))
    return on_canvas(frame, left, top, tags[FULL_WIDTH], tags[FULL_HEIGHT])


def encode(samples: np.ndarray, exif: Image.Exif, xmp: bytes) -> bytes:
    """Grey, RGB or RGBA (H, W, C) of 8 or 16 bits or floats, in the one strip Pillow 10 allows."""
    height, width, channels = samples.shape
    tags = grey_tags(width, height, DEFLATE) | dict(exif)
    tags[Tag.PhotometricInterpretation] = RGB if channels > 2 else GREY
    tags[Tag.SamplesPerPixel] = channels
    tags[Tag.BitsPerSample] = (8 * samples.itemsize,) * channels
    if samples.dtype.kind == "f":
        tags[Tag.SampleFormat] = (FLOAT,) * channels
    else:
        tags[Tag.Predictor] = DIFFERENCES
        samples = np.diff(samples, axis=1, prepend=samples.dtype.type(0))
    if channels in (2, 4):
        tags[Tag.ExtraSamples] = STRAIGHT_ALPHA
    if xmp:
        tags[Tag.XMLPacket] = xmp
    return assemble(tags, zlib.compress(samples.data, 4))


def _require_picture(tags: Directory, name: str) -> None:
    """Refuse a raw file, and a picture with more pixels or channels than can be held."""
    is_thumbnail = tags.get(Tag.NewSubfileType, 0) & 1
    if Tag.DNGVersion in tags or is_thumbnail:
        raise ValueError(
            f"{name} is a camera's raw file, of which only a thumbnail could be read. "
            "Develop it, and export it as a 16-bit TIFF or an EXR."
        )
    if Tag.ImageWidth not in tags:
        raise OSError("it has no directory")
    width, height, channels = tags.shape
    require_size(width, height, name)
    if channels > MOST_CHANNELS:
        raise ValueError(
            f"{name} claims {channels} channels, so it is damaged or no picture. Export it again "
            "as grey or RGB."
        )


def _suits_pillow(path: Path, tags: Directory) -> bool:
    """Whether Pillow has a mode for this file, and reads it without loss."""
    are_bytes = tags.bits <= 8 and tags.first(Tag.SampleFormat, UNSIGNED) == UNSIGNED
    if not are_bytes or (tags.bigtiff and tags.endian == ">"):
        return False
    try:
        with TiffImageFile(path):
            return True
    except SyntaxError:
        return False


def _read_blocks(file: BinaryIO, tags: Directory, name: str, managed: Managed) -> Frame:
    """An upright frame in sRGB's primaries, from a file that doesn't suit Pillow."""
    exif, icc = named_tags(tags), tags.get(Tag.InterColorProfile)
    samples = _colour_and_alpha(file, tags, name)
    is_managed = managed.covers(is_grey=samples.shape[-1] < 3)
    is_picture = is_managed and bool(icc or camera_colour_space(tags) or is_from_a_camera(exif))
    if samples.dtype.kind == "i":
        is_depth = samples.shape[-1] == 1 and tags.bits > 8 and not is_picture
        samples = _from_signed(samples, is_depth)
    frame = from_samples(samples, tags.first(Tag.ExtraSamples, NOT_ALPHA) == PREMULTIPLIED_ALPHA)
    if is_picture:
        space = from_profile(icc, name) if icc else camera_colour_space(tags)
        frame = _in_srgb_primaries(as_colour(frame), space)
    packet = tags.get(Tag.XMLPacket, b"")
    packet = packet.encode() if isinstance(packet, str) else bytes(packet)
    return upright(described(frame, exif, packet), tags.get(Tag.Orientation))


def _colour_and_alpha(file: BinaryIO, tags: Directory, name: str) -> np.ndarray:
    """Grey or RGB samples (H, W, C), and then any alpha."""
    model, dtype = tags.get(Tag.PhotometricInterpretation), sample_type(tags)
    if dtype is None or model not in (GREY, RGB):
        raise ValueError(
            f"{name} is a kind of TIFF that omnipano can't read, such as Lab, deep CMYK or a raw "
            "file. Export it as RGB of 8, 16 or 32 bits, with ZIP or LZW compression."
        )
    blocks = Blocks.of(tags)
    require_size(blocks.columns, blocks.rows, f"A tile of {name}")
    require_memory(name, *tags.shape, dtype.itemsize)
    colours = 3 if model == RGB else 1
    has_alpha = tags.first(Tag.ExtraSamples, STRAIGHT_ALPHA) != NOT_ALPHA
    return read_samples(file, tags, blocks, dtype)[..., : colours + has_alpha]


def _from_signed(samples: np.ndarray, is_depth: bool) -> np.ndarray:
    """Signed samples as unsigned ones, or as floats if they are depth that those can't hold.

    Depth keeps its numbers. A picture's black is 0 to some programs, and the least number to
    others, so its darkest sample decides.
    """
    least, most, limits = int(samples.min()), int(samples.max()), np.iinfo(samples.dtype)
    is_widened = limits.bits == 32  # Pillow and its kin store 16 bits so
    if (is_depth or is_widened) and least >= 0 and most <= 65535:
        return samples.astype(np.uint16)
    if is_depth:
        return samples.astype(np.float32)
    black = limits.min if least < -MOST_UNDERSHOOT * limits.max else 0
    white, unsigned = (255, np.uint8) if limits.bits == 8 else (65535, np.uint16)
    gain = white / (limits.max - black)
    levels = (samples.clip(min=black).astype(np.float32) - float(black)) * gain
    return np.asarray(levels.round(), unsigned)


def _in_srgb_primaries(frame: Frame, space: ColourSpace | None) -> Frame:
    """Convert a frame from its file's colour space. Floats are linear, whatever its curve."""
    if space is None:
        return frame
    if frame.encoding.is_light:
        return replace(frame, pixels=space._replace(curve=CURVES["lin"]).light(frame.pixels))
    return replace(frame, pixels=space.srgb(as_float(frame.pixels)))
