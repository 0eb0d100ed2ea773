"""Radiance HDR files. They have no room for tags, so those lie beside one as NAME.hdr.xmp."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..filters.colour import are_primaries, primaries, to_srgb_primaries
from ..frames.frame import Frame
from ..runtime.limits import require_size
from . import ffmpeg
from .headers import described
from .profiles import Managed
from .samples import as_colour, from_samples

HEADER = re.compile(rb"(.*?\n)\r?\n([-+])Y (\d+) ([-+])X (\d+)\r?\n", re.DOTALL)
NUMBER = re.compile(rb"-?\d*\.?\d+")
PRIMARIES = re.compile(rb"^PRIMARIES=(.*)", re.MULTILINE)
HEADER_BYTES = 1 << 16


def sidecar(path: Path) -> Path:
    """Where a picture's tags lie."""
    return path.with_name(f"{path.name}.xmp")


def read(path: Path, managed: Managed) -> Frame:
    """Linear light in sRGB's primaries."""
    with path.open("rb") as file:
        header = HEADER.match(file.read(HEADER_BYTES))
        if header is None:
            raise OSError("its header gives no size in rows and columns")
        lines, y_sign, height, x_sign, width = header.groups()
        require_size(int(width), int(height), path.name)
        if b"32-bit_rle_xyze" in lines:
            raise ValueError(f"{path.name} holds XYZ, not RGB. Export it as RGBE, or as EXR.")
        file.seek(header.end())
        samples = _decode(file.read(), int(width), int(height))
    if y_sign == b"+":
        samples = samples[::-1]
    if x_sign == b"-":
        samples = samples[:, ::-1]
    frame = as_colour(from_samples(samples))
    declared = PRIMARIES.search(lines)
    chromaticities = tuple(map(float, NUMBER.findall(declared[1]))) if declared else ()
    if managed.covers(is_grey=False) and are_primaries(chromaticities):
        frame = replace(frame, pixels=to_srgb_primaries(frame.pixels, primaries(chromaticities)))
    packet = sidecar(path).read_bytes() if sidecar(path).is_file() else b""
    return described(frame, {}, packet)


def encode(samples: np.ndarray) -> bytes:
    """Linear RGB (H, W, 3). The format has no values below 0."""
    data = ffmpeg.encode("hdr", samples.clip(min=0))
    start = data.index(b"\n", data.index(b"\n-Y ") + 1) + 1  # FFmpeg's header has a false aspect
    return _plain_header(samples.shape[1], samples.shape[0]) + data[start:]


def _decode(pixels: bytes, width: int, height: int) -> np.ndarray:
    """Linear RGB (H, W, 3) from the bytes that follow a file's header."""
    data = _plain_header(width, height) + pixels
    samples = ffmpeg.decode("hdr", data)
    # FFmpeg takes missing bytes for black. Only a file that lacks some would read further ones.
    if not samples[-1, -1].any() and ffmpeg.decode("hdr", data + b"\x81" * 8 * width)[-1, -1].any():
        raise OSError("it ends too soon")
    return samples


def _plain_header(width: int, height: int) -> bytes:
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode()
