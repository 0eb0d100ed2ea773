"""The file formats, and the pictures in a folder."""

from pathlib import Path
from typing import NamedTuple

from ..runtime.limits import require_size


class Format(NamedTuple):
    """What a file format can hold. 32 bits are floating point, and linear light."""

    name: str
    bits: tuple[int, ...]
    alpha: bool = True
    longest_side: int = 2**31
    holds_workflow: bool = False  # whether the canvas can open one from it

    def nearest_bits(self, bits: int) -> int:
        """The depth of this format that is nearest to `bits`."""
        return min(self.bits, key=lambda own: abs(own - bits))


JPEG, TIFF = Format("JPEG", (8,), False, 65500), Format("TIFF", (8, 16, 32))
FORMATS = {
    ".png": Format("PNG", (8, 16), holds_workflow=True),
    ".jpg": JPEG,
    ".jpeg": JPEG,
    ".webp": Format("WEBP", (8,), longest_side=16383, holds_workflow=True),
    ".tif": TIFF,
    ".tiff": TIFF,
    ".exr": Format("OpenEXR", (32,)),
    ".hdr": Format("HDR", (32,), False, 32767),
}
READABLE = (*FORMATS, ".avif", ".insp", ".jfif")  # the last two are JPEGs


def pictures_in(folder: Path) -> list[Path]:
    """The pictures that lie right inside a folder, in the order of their names."""
    files = (path for path in folder.glob("[!.]*") if path.suffix.lower() in READABLE)
    return sorted(path for path in files if path.is_file())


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
