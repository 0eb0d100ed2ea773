"""A picture as a file holds it, and the file formats."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from ..colour import hdr_from_display, hdr_to_display
from ..limits import require_size


class Format(NamedTuple):
    """What a file format can hold. 32 bits are floating point, and linear light."""

    name: str
    bits: tuple[int, ...]
    alpha: bool = True
    longest_side: int = 2**31


JPEG, TIFF = Format("JPEG", (8,), False, 65500), Format("TIFF", (8, 16, 32))
FORMATS = {
    ".png": Format("PNG", (8, 16)),
    ".jpg": JPEG,
    ".jpeg": JPEG,
    ".webp": Format("WEBP", (8,), longest_side=16383),
    ".tif": TIFF,
    ".tiff": TIFF,
    ".exr": Format("OpenEXR", (32,)),
    ".hdr": Format("HDR", (32,), False, 32767),
}


@dataclass(frozen=True)
class Picture:
    """`colour` (1, 3, H, W), with `holes` (1, 1, H, W) that are 1 where it is transparent."""

    colour: Tensor
    holes: Tensor | None = None
    bits: int = 8
    linear: bool = False  # else it is sRGB
    tags: Mapping[str, str] = field(default_factory=dict)  # GPano's, without their prefix

    def shown(self) -> Tensor:
        """The colour as ComfyUI's other pictures hold it. Nothing is clipped."""
        return hdr_to_display(self.colour) if self.linear else self.colour

    def light(self) -> Tensor:
        """The colour as linear light."""
        return self.colour if self.linear else hdr_from_display(self.colour)


def image_format(path: Path, width: int = 1, height: int = 1) -> Format:
    """The file format that a name asks for, if it can hold a picture of this size."""
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"{path.name} names no picture format. End it in {', '.join(FORMATS)}.")
    kind = FORMATS[path.suffix.lower()]
    require_size(width, height, "The picture")
    if max(width, height) > kind.longest_side:
        raise ValueError(
            f"The picture is {width}x{height}, but {kind.name} holds at most {kind.longest_side} "
            "pixels a side. Save it as PNG, or make it smaller."
        )
    return kind
