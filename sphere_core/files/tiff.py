"""TIFF files of any depth.

Pillow has no mode for deep colour, and FFmpeg misreads tiles and floats without a word. So Pillow
reads the tags, and decompresses each strip or tile as plain bytes.
"""

import io
import math
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from einops import rearrange
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from ..frames.frame import Frame
from ..frames.tags import named_tags
from ..runtime.limits import require_size
from . import raster
from .headers import camera_colour_space, described, upright
from .profiles import CURVES, from_profile
from .samples import as_colour, from_samples, on_canvas

Tag = ExifTags.Base
FULL_WIDTH, FULL_HEIGHT = 33300, 33301  # Pixar's tags, in which Hugin keeps the whole canvas
X_POSITION, Y_POSITION = 286, 287
GREY, RGB, DEFLATE = 1, 2, 8
BYTE_CODECS = (1, 5, 8, 32773, 32946, 34925, 50000)  # none, LZW, Deflate, PackBits, LZMA and Zstd
REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
NO_PREDICTOR, DIFFERENCES, FLOAT_DIFFERENCES = 1, 2, 3


def read(path: Path, grey_as_stored: bool = False) -> Frame:
    """The first picture of a file, upright, in sRGB's primaries and at its place on its canvas."""
    with path.open("rb") as file:
        exif = _read_tags(file)
        if Tag.DNGVersion in exif or exif.get(Tag.NewSubfileType, 0) & 1:
            raise ValueError(
                f"{path.name} is a camera's raw file, of which only a thumbnail could be read. "
                "Develop it, and export it as a 16-bit TIFF or an EXR."
            )
        if _first(exif, Tag.BitsPerSample, 1) <= 8:
            picture = raster.read(path, "TIFF", grey_as_stored)
        else:
            picture = _read_deep(file, exif, path.name, grey_as_stored)
    if FULL_WIDTH not in exif or FULL_HEIGHT not in exif:
        return picture
    require_size(exif[FULL_WIDTH], exif[FULL_HEIGHT], path.name)
    left = round(float(exif.get(X_POSITION, 0)) * float(exif.get(Tag.XResolution, 1)))
    top = round(float(exif.get(Y_POSITION, 0)) * float(exif.get(Tag.YResolution, 1)))
    return on_canvas(picture, left, top, exif[FULL_WIDTH], exif[FULL_HEIGHT])


def encode(samples: np.ndarray, exif: Image.Exif, xmp: bytes) -> bytes:
    """Grey, RGB or RGBA (H, W, C) of 8 or 16 bits or floats, in the one strip Pillow 10 allows."""
    height, width, channels = samples.shape
    floats = samples.dtype.kind == "f"
    if not floats:
        samples = np.diff(samples, axis=1, prepend=samples.dtype.type(0))
    tags = _grey_tags(width, height, DEFLATE) | dict(exif)
    tags |= {
        Tag.PhotometricInterpretation: RGB if channels > 2 else GREY,
        Tag.SamplesPerPixel: channels,
    }
    tags |= {Tag.BitsPerSample: (8 * samples.itemsize,) * channels}
    tags |= {Tag.SampleFormat: (3,) * channels} if floats else {Tag.Predictor: DIFFERENCES}
    tags |= {Tag.ExtraSamples: 2} if channels in (2, 4) else {}
    tags |= {Tag.XMLPacket: xmp} if xmp else {}
    return _assemble(tags, zlib.compress(samples.data, 4))


def _read_tags(file: BinaryIO) -> Image.Exif:
    header, exif = file.read(16), Image.Exif()
    exif.bigtiff, exif.endian = b"+" in header[2:4], "<" if header.startswith(b"II") else ">"
    start = header[8:16] if exif.bigtiff else header[4:8]
    exif.load_from_fp(file, int.from_bytes(start, "little" if exif.endian == "<" else "big"))
    if Tag.ImageWidth not in exif and Tag.DNGVersion not in exif:
        raise OSError("it has no directory")
    return exif


def _first(tags: Mapping[int, Any], tag: int, default: int) -> int:
    return int(np.ravel(tags.get(tag, default))[0])


def _read_deep(file: BinaryIO, exif: Image.Exif, name: str, grey_as_stored: bool) -> Frame:
    require_size(exif[Tag.ImageWidth], exif[Tag.ImageLength], name)
    bits, model = _first(exif, Tag.BitsPerSample, 1), exif.get(Tag.PhotometricInterpretation)
    codec = exif.get(Tag.Compression, 1)
    if bits not in (12, 16, 32, 64) or model not in (GREY, RGB) or codec not in BYTE_CODECS:
        raise ValueError(
            f"{name} is a kind of TIFF that omnipano can't read, such as Lab, deep CMYK or a raw "
            "file. Export it as RGB of 8, 16 or 32 bits, with ZIP or LZW compression."
        )
    alpha = _first(exif, Tag.ExtraSamples, 2)  # 0 is some other channel, and 1 is premultiplied
    channels = (3 if model == RGB else 1) + bool(alpha)
    picture = from_samples(_read_samples(file, exif, bits)[..., :channels], alpha == 1)
    icc = exif.get(Tag.InterColorProfile)
    are_floats = picture.metadata.bits == 32
    if model == RGB or not (grey_as_stored or are_floats):
        space = from_profile(icc, name) if icc else camera_colour_space(exif)
        picture = as_colour(picture) if icc or space else picture
        if space and are_floats:
            picture = replace(
                picture, pixels=space._replace(curve=CURVES["lin"]).light(picture.pixels)
            )
        elif space:
            picture = replace(picture, pixels=space.srgb(picture.pixels))
    packet = exif.get(Tag.XMLPacket, b"")
    packet = packet.encode() if isinstance(packet, str) else bytes(packet)
    return upright(described(picture, named_tags(exif), packet), exif.get(Tag.Orientation))


def _read_samples(file: BinaryIO, tags: Image.Exif, bits: int) -> np.ndarray:
    """(H, W, C), from strips or tiles whose channels lie together or apart."""
    width, height = tags[Tag.ImageWidth], tags[Tag.ImageLength]
    kind = {2: "i", 3: "f"}.get(_first(tags, Tag.SampleFormat, 1), "u")
    dtype, channels = (
        np.dtype(f"{tags.endian}{kind}{max(2, bits // 8)}"),
        tags.get(Tag.SamplesPerPixel, 1),
    )
    together = 1 if tags.get(Tag.PlanarConfiguration) == 2 else channels
    tiled = Tag.TileOffsets in tags
    across = tags.get(Tag.TileWidth, width)
    down = tags[Tag.TileLength] if tiled else min(height, tags.get(Tag.RowsPerStrip, height))
    require_size(across, down, "One of its tiles")
    starts = np.ravel(tags[Tag.TileOffsets if tiled else Tag.StripOffsets]).tolist()
    sizes = np.ravel(tags[Tag.TileByteCounts if tiled else Tag.StripByteCounts]).tolist()
    grid = channels // together, math.ceil(height / down), math.ceil(width / across)
    if not len(starts) == len(sizes) == math.prod(grid):
        raise OSError("some of its strips are missing")
    samples = np.empty((height, width, channels), dtype.newbyteorder("="))
    for (plane, row, column), start, size in zip(np.ndindex(grid), starts, sizes, strict=True):
        part = samples[row * down :, column * across :, plane:][:down, :across, :together]
        file.seek(start)
        if len(data := file.read(size)) < size:
            raise OSError("it ends too soon")
        row_bytes, rows = math.ceil(across * together * bits / 8), down if tiled else len(part)
        data = data.translate(REVERSED_BITS) if tags.get(Tag.FillOrder) == 2 else data
        stored = _decompress(data, row_bytes, rows, tags.get(Tag.Compression, 1))
        stored = _widen_12_bits(stored, across * together, dtype) if bits == 12 else stored
        values = _undo_predictor(stored, tags.get(Tag.Predictor, NO_PREDICTOR), dtype, together)
        part[:] = values[: part.shape[0], : part.shape[1]]
    return samples


def _decompress(data: bytes, row_bytes: int, rows: int, codec: int) -> np.ndarray:
    """Bytes (rows, row_bytes), as the grey picture of a small TIFF that libtiff reads."""
    grey = _assemble(_grey_tags(row_bytes, rows, codec), data)
    with TiffImageFile(io.BytesIO(grey)) as picture:
        picture.im = Image.new("L", picture.size).im  # Pillow's limit would count bytes as pixels
        return np.asarray(picture)


def _widen_12_bits(stored: np.ndarray, count: int, dtype: np.dtype) -> np.ndarray:
    """Rows of `count` packed samples, as the bytes of 16-bit ones."""
    nibbles = np.stack([stored >> 4, stored & 15], -1).reshape(len(stored), -1)[:, : 3 * count]
    samples = nibbles.reshape(len(stored), count, 3) @ np.array([0x1001, 0x100, 0x10], np.uint16)
    return np.ascontiguousarray(samples, dtype).view(np.uint8)


def _undo_predictor(
    stored: np.ndarray, predictor: int, dtype: np.dtype, channels: int
) -> np.ndarray:
    """Samples (rows, columns, channels), by TIFF 6.0 §14 and Adobe's Technical Note 3."""
    if predictor == FLOAT_DIFFERENCES:
        summed = stored.reshape(len(stored), -1, channels).cumsum(1, np.uint8)
        joined = rearrange(summed, "y (byte x) c -> y x c byte", byte=dtype.itemsize)
        return np.ascontiguousarray(joined).view(dtype.newbyteorder(">"))[..., 0]
    samples = stored.view(dtype).reshape(len(stored), -1, channels)
    if predictor == DIFFERENCES:
        whole = samples.view(dtype.str.replace("f", "u"))
        return whole.cumsum(1, whole.dtype.newbyteorder("=")).view(dtype.newbyteorder("="))
    return samples


def _grey_tags(width: int, height: int, codec: int) -> dict[int, Any]:
    return {
        Tag.ImageWidth: width,
        Tag.ImageLength: height,
        Tag.BitsPerSample: 8,
        Tag.Compression: codec,
        Tag.PhotometricInterpretation: GREY,
        Tag.RowsPerStrip: height,
    }


def _assemble(tags: Mapping[int, Any], strip: bytes) -> bytes:
    """A little-endian file. Pillow counts the strip's offset from the directory's end."""
    directory, file = ImageFileDirectory_v2(), io.BytesIO()
    directory.update({**tags, Tag.StripByteCounts: len(strip), Tag.StripOffsets: 0})
    directory.save(file)
    return file.getvalue() + strip
