"""How a JPEG is coded (ITU-T T.81 and T.87), as far as that decides whether it can be read.

Pillow takes a lossless JPEG's YCbCr for RGB. FFmpeg misreads deep ones, and accepts cut-off ones.
"""

import struct
from pathlib import Path

# The markers that start a frame.
LOSSY = (0xC0, 0xC1, 0xC2, 0xC9, 0xCA)
LOSSLESS, ARITHMETIC_LOSSLESS, JPEG_LS = 0xC3, 0xCB, 0xF7
FRAMES = (*LOSSY, LOSSLESS, ARITHMETIC_LOSSLESS, JPEG_LS)
ADOBE = 0xEE  # the marker of a segment whose twelfth byte is 0 for RGB


def unreadable_coding(path: Path) -> str | None:
    """The name of a JPEG's coding, such as "a 12-bit JPEG", if Pillow can't decode it truly."""
    segments = _first_segments(path)
    marker = next((marker for marker in FRAMES if len(segments.get(marker, b"")) > 5), None)
    if marker is None:  # the decoder will name the damage
        return None
    bits, components = struct.unpack_from(">B4xB", segments[marker])
    if marker in LOSSY:
        return "a 12-bit JPEG" if bits == 12 else None
    if marker == JPEG_LS:
        return "a JPEG-LS picture"
    is_grey_or_rgb = components == 1 or segments.get(ADOBE, b"")[11:12] == b"\0"
    if marker == LOSSLESS and bits == 8 and is_grey_or_rgb:
        return None
    return "a lossless JPEG"


def _first_segments(path: Path) -> dict[int, bytes]:
    """The content of a file's segments by marker, up to the one that starts its frame."""
    segments: dict[int, bytes] = {}
    with path.open("rb") as file:
        file.seek(2)
        while segments.keys().isdisjoint(FRAMES) and len(start := file.read(4)) == 4:
            prefix, marker, length = struct.unpack(">BBH", start)
            if prefix != 0xFF or length < 2:
                break
            segments[marker] = file.read(length - 2)
    return segments
