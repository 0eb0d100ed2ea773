"""The tags of a TIFF or a BigTIFF, in either byte order."""

import struct
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import ImageFileDirectory_v2

Tag, IFD = ExifTags.Base, ExifTags.IFD


class Directory(Image.Exif):
    """The first directory of an open file. Pillow's own class misreads a big-endian BigTIFF."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__()
        header = file.read(16)
        self._file, self._byte_order = file, header[:2]
        self.bigtiff = b"+" in header[2:4]
        self.endian = "<" if self._byte_order == b"II" else ">"
        (offset,) = struct.unpack_from(self.endian + ("8xQ" if self.bigtiff else "4xI"), header)
        self.update(self._directory_at(offset))

    @property
    def shape(self) -> tuple[int, int, int]:
        """The picture's width, height and number of channels."""
        return self[Tag.ImageWidth], self[Tag.ImageLength], self.get(Tag.SamplesPerPixel, 1)

    @property
    def bits(self) -> int:
        """The bits of each sample."""
        return self.first(Tag.BitsPerSample, 1)

    def first(self, tag: int, default: int) -> int:
        """The first value of a tag that has one for each channel."""
        return int(np.ravel(self.get(tag, default))[0])

    def listed(self, tag: int) -> list[int]:
        """The values of a tag, even if it has only one."""
        return list(np.ravel(self[tag]).tolist())

    def get_ifd(self, tag: int) -> dict[int, Any]:
        """The EXIF, GPS or interoperability directory, which is empty if the file has none."""
        offset = (self.get_ifd(IFD.Exif) if tag == IFD.Interop else self).get(tag)
        return self._directory_at(offset) if isinstance(offset, int) else {}

    def _directory_at(self, offset: int) -> dict[int, Any]:
        # Pillow knows a BigTIFF only by its little-endian header, but takes the byte order apart.
        header = b"II+\0" + bytes(12) if self.bigtiff else b"II*\0" + bytes(4)
        directory = ImageFileDirectory_v2(header, prefix=self._byte_order)
        self._file.seek(offset)
        directory.load(self._file)
        return {tag: _unwrapped(value) for tag, value in directory.items()}


def _unwrapped(value: Any) -> Any:
    return value[0] if isinstance(value, tuple) and len(value) == 1 else value
