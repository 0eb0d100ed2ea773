"""Ultra HDR: a JPEG, then a second one that says how much brighter each pixel really is."""

import io
import re
from dataclasses import replace
from pathlib import Path

import torch
from PIL import Image, ImageOps
from torch import Tensor

from ..filters.spatial import scale
from ..frames.frame import Encoding, Frame
from ..frames.xmp import read_properties
from .eight_bit import from_pillow

TAG = b"hdrgm:GainMapMax"  # which every gain map has
DEFAULTS = {"GainMapMin": 0, "GainMapMax": 0, "Gamma": 1, "OffsetSDR": 1 / 64, "OffsetHDR": 1 / 64}


def has_gain_map(path: Path) -> bool:
    """Whether a JPEG holds an Ultra HDR gain map."""
    return TAG in path.read_bytes()


def with_gain_map(frame: Frame, path: Path) -> Frame:
    """The linear light of a picture that was read from `path`, at the map's whole strength."""
    content = path.read_bytes()
    tag = content.rfind(TAG)
    if tag < 0 or (start := content.rfind(b"\xff\xd8\xff", 1, tag)) < 0:
        raise ValueError(
            f"{path.name} holds no Ultra HDR gain map. Load it without one, and use Expand HDR."
        )
    first, last = content.rfind(b"<x:xmpmeta", start, tag), content.find(b"</x:xmpmeta>", tag)
    properties = read_properties(content[first : last + len(b"</x:xmpmeta>")])
    low, high, gamma, offset_sdr, offset_hdr = (
        _numbers(properties.get(f"hdrgm:{name}", ""), usual) for name, usual in DEFAULTS.items()
    )
    with Image.open(io.BytesIO(content[start:])) as file, Image.open(path) as main:
        file.getexif().update(main.getexif())  # so that it is turned upright as the picture was
        shares = from_pillow(ImageOps.exif_transpose(file).convert("RGB"))
    stops = low + (high - low) * scale(shares, frame.pixels.shape[-2:]) ** (1 / gamma)
    light = ((frame.linear_values() + offset_sdr) * stops.exp2() - offset_hdr).clamp_(min=0)
    return replace(frame, pixels=light, encoding=Encoding.LINEAR).with_metadata(bits=32)


def _numbers(xml: str, usual: float) -> Tensor:
    """One value, or one for each channel, as (C, 1, 1)."""
    values = [float(text) for text in re.findall(r">\s*([-+.\deE]+)\s*<", xml)]
    return torch.tensor(values or [usual], dtype=torch.float32)[:, None, None]
