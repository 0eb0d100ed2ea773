"""Google's VR photos (`.vr.jpg`), whose right eye lies in their extended XMP."""

import base64
import io
from dataclasses import replace
from pathlib import Path

import torch
from PIL import Image

from ..frames.frame import Frame
from ..frames.packing import Packing
from ..frames.xmp import read_tags
from ..runtime.memory import as_float
from .eight_bit import from_pillow
from .raster import open_image

EXTENSION = b"http://ns.adobe.com/xmp/extension/\0"
OFFSET = slice(len(EXTENSION) + 36, len(EXTENSION) + 40)  # after a digest and the whole length


def right_eye_of(path: Path) -> str:
    """The right eye of a JPEG in base 64, or nothing."""
    with open_image(path, "JPEG") as file:
        segments = [data for _, data in getattr(file, "applist", ()) if data.startswith(EXTENSION)]
    in_order = sorted(segments, key=lambda data: data[OFFSET])
    packet = b"".join(data[OFFSET.stop :] for data in in_order)
    return read_tags(packet, "GImage").get("Data", "")


def with_right_eye(left: Frame, right_eye: str) -> Frame:
    """The stereo pair, with the left eye on top."""
    content = base64.b64decode(right_eye + "==")  # cameras leave the padding out
    with Image.open(io.BytesIO(content), formats=["JPEG", "PNG"]) as file:
        right = from_pillow(file.convert("RGB").resize(left.size, Image.Resampling.LANCZOS))
    pair = replace(left, pixels=torch.cat([as_float(left.pixels), right]))
    return pair.with_metadata(packing=Packing("top and bottom"))
