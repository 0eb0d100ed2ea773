"""The samples in a TIFF's strips or tiles.

Pillow has no mode for deep colour, and FFmpeg misreads tiles and floats without a word. So Pillow
decompresses each strip or tile as plain bytes, and the rest is done here.
"""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from einops import rearrange
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from .tiff_tags import Directory

Tag = ExifTags.Base
GREY, RGB = 1, 2  # photometric interpretations
UNSIGNED, SIGNED, FLOAT = 1, 2, 3  # sample formats
NO_PREDICTOR, DIFFERENCES, FLOAT_DIFFERENCES = 1, 2, 3
UNCOMPRESSED, DEFLATE = 1, 8
BYTE_CODECS = (UNCOMPRESSED, 5, DEFLATE, 32773, 32946, 34925, 50000)  # LZW, PackBits, LZMA, Zstd
SEPARATE_PLANES, LOW_BIT_FIRST = 2, 2
REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
SAMPLE_TYPES = {  # by sample format and bits
    **{(UNSIGNED, bits): f"u{bits // 8}" for bits in (8, 16, 32, 64)},
    **{(SIGNED, bits): f"i{bits // 8}" for bits in (8, 16, 32, 64)},
    **{(FLOAT, bits): f"f{bits // 8}" for bits in (16, 32, 64)},
    (UNSIGNED, 12): "u2",
}


@dataclass(frozen=True)
class Blocks:
    """The size of each strip or tile, and where they lie in the file."""

    rows: int
    columns: int
    channels: int
    offsets: list[int]
    byte_counts: list[int]
    are_tiles: bool  # a tile at the edge is stored whole, but the last strip is not

    @classmethod
    def of(cls, tags: Directory) -> "Blocks":
        """The blocks that a directory describes."""
        width, height, channels = tags.shape
        are_tiles = Tag.TileOffsets in tags
        if are_tiles:
            rows, columns = tags[Tag.TileLength], tags[Tag.TileWidth]
            offsets, byte_counts = tags.listed(Tag.TileOffsets), tags.listed(Tag.TileByteCounts)
        else:
            rows, columns = min(height, tags.get(Tag.RowsPerStrip, height)), width
            offsets, byte_counts = tags.listed(Tag.StripOffsets), tags.listed(Tag.StripByteCounts)
        if tags.get(Tag.PlanarConfiguration) == SEPARATE_PLANES:
            channels = 1
        return cls(rows, columns, channels, offsets, byte_counts, are_tiles)


def sample_type(tags: Directory) -> np.dtype | None:
    """The type of a file's samples, in its byte order, or None if they can't be decoded here."""
    code = SAMPLE_TYPES.get((tags.first(Tag.SampleFormat, UNSIGNED), tags.bits))
    if code is None or tags.get(Tag.Compression, UNCOMPRESSED) not in BYTE_CODECS:
        return None
    return np.dtype(f"{tags.endian}{code}")


def read_samples(file: BinaryIO, tags: Directory, blocks: Blocks, dtype: np.dtype) -> np.ndarray:
    """Decode all the blocks to (H, W, C). Twelve bits are widened to sixteen."""
    width, height, channels = tags.shape
    down, across = math.ceil(height / blocks.rows), math.ceil(width / blocks.columns)
    grid = channels // blocks.channels, down, across
    if not len(blocks.offsets) == len(blocks.byte_counts) == math.prod(grid):
        raise OSError("some of its strips are missing")
    samples = np.empty((height, width, channels), dtype.newbyteorder("="))
    places = zip(np.ndindex(grid), blocks.offsets, blocks.byte_counts, strict=True)
    for (plane, row, column), offset, byte_count in places:
        rest = samples[row * blocks.rows :, column * blocks.columns :, plane:]
        part = rest[: blocks.rows, : blocks.columns, : blocks.channels]
        stored_rows = blocks.rows if blocks.are_tiles else len(part)
        shape = stored_rows, blocks.columns, blocks.channels
        block = _decode(_read_exactly(file, offset, byte_count), tags, shape, dtype)
        part[:] = block[: part.shape[0], : part.shape[1]]
    return samples


def grey_tags(width: int, height: int, codec: int) -> dict[int, Any]:
    """The tags of an 8-bit grey picture in one strip."""
    return {
        Tag.ImageWidth: width,
        Tag.ImageLength: height,
        Tag.BitsPerSample: 8,
        Tag.Compression: codec,
        Tag.PhotometricInterpretation: GREY,
        Tag.RowsPerStrip: height,
    }


def assemble(tags: Mapping[int, Any], strip: bytes) -> bytes:
    """A little-endian file. Pillow counts the strip's offset from the directory's end."""
    directory, file = ImageFileDirectory_v2(), io.BytesIO()
    directory.update({**tags, Tag.StripByteCounts: len(strip), Tag.StripOffsets: 0})
    directory.save(file)
    return file.getvalue() + strip


def _read_exactly(file: BinaryIO, offset: int, count: int) -> bytes:
    if offset + count > file.seek(0, io.SEEK_END):
        raise OSError("it ends too soon")
    file.seek(offset)
    return file.read(count)


def _decode(
    data: bytes, tags: Directory, shape: tuple[int, int, int], dtype: np.dtype
) -> np.ndarray:
    """One block's samples, of the shape (rows, columns, channels)."""
    rows, columns, channels = shape
    if tags.get(Tag.FillOrder) == LOW_BIT_FIRST:
        data = data.translate(REVERSED_BITS)
    row_bytes = math.ceil(columns * channels * tags.bits / 8)
    stored = _decompress(data, row_bytes, rows, tags.get(Tag.Compression, UNCOMPRESSED))
    if tags.bits == 12:
        stored = _widen_12_bits(stored, columns * channels, dtype)
    return _undo_predictor(stored, tags.get(Tag.Predictor, NO_PREDICTOR), dtype, channels)


def _decompress(data: bytes, row_bytes: int, rows: int, codec: int) -> np.ndarray:
    """Bytes (rows, row_bytes), as the grey picture of a small TIFF that libtiff reads."""
    grey = assemble(grey_tags(row_bytes, rows, codec), data)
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
