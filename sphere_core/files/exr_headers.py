"""What an OpenEXR file claims to hold, checked before any pixel is decoded.

OpenEXR 3.3 gives no header without its pixels, so the few attributes needed are read here.
"""

import re
import struct
from pathlib import Path
from typing import BinaryIO

from ..runtime.limits import require_size
from .samples import require_memory

DEEP, MULTI_PART = 0x800, 0x1000  # flags beside the version
CHANNEL = re.compile(rb"[^\0]+\0.{16}", re.DOTALL)  # a name, and then its type and sampling
HALF_BYTES = 2  # the least that a sample takes


def require_readable(path: Path) -> None:
    """Refuse deep samples, and a part with more pixels or channels than can be held."""
    file_size = path.stat().st_size
    with path.open("rb") as file:
        (flags,) = struct.unpack("<4xI", file.read(8))
        if flags & DEEP:
            raise ValueError(f"{path.name} holds deep samples. Flatten it, and export it again.")
        while header := _next_header(file, file_size):
            _require_small_enough(header, path.name)
            if not flags & MULTI_PART:
                break


def _require_small_enough(header: dict[bytes, bytes], name: str) -> None:
    width, height = _size(header[b"dataWindow"])
    require_size(width, height, name)
    require_size(*_size(header[b"displayWindow"]), name)
    require_memory(name, width, height, len(CHANNEL.findall(header[b"channels"])), HALF_BYTES)


def _next_header(file: BinaryIO, file_size: int) -> dict[bytes, bytes]:
    """The stored value of each attribute, by its name. An empty header ends the list."""
    header = {}
    while name := _next_word(file):
        _next_word(file)  # the attribute's type
        (size,) = struct.unpack("<I", file.read(4))
        if size > file_size - file.tell():
            raise OSError("it ends too soon")
        header[name] = file.read(size)
    return header


def _next_word(file: BinaryIO) -> bytes:
    word = bytearray()
    while (letter := file.read(1)) not in (b"", b"\0"):
        word += letter
    return bytes(word)


def _size(window: bytes) -> tuple[int, int]:
    left, top, right, bottom = struct.unpack("<4i", window)
    return right - left + 1, bottom - top + 1
