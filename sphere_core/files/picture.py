"""A picture as a file holds it, and the file formats."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from einops import rearrange
from torch import Tensor

from ..filters.colour import hdr_from_display, hdr_to_display
from ..runtime.limits import require_size
from ..runtime.memory import as_float, bands
from .info import Info

LARGEST_HALF = 65504.0  # what an infinite value is read as


class Format(NamedTuple):
    """What a file format can hold. 32 bits are floating point, and linear light."""

    name: str
    bits: tuple[int, ...]
    alpha: bool = True
    longest_side: int = 2**31
    holds_workflow: bool = False  # whether the canvas can open one from it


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


@dataclass(frozen=True)
class Picture:
    """`colour` (1, 3, H, W), with `holes` (1, 1, H, W) that are 1 where it is transparent.

    The colour of an opaque 8-bit picture may still be bytes, until it is `in_floats`.
    """

    colour: Tensor
    holes: Tensor | None = None
    bits: int = 8
    linear: bool = False  # else it is sRGB
    info: Info = field(default_factory=Info)
    tags: Mapping[str, str] = field(default_factory=dict)  # the GPano tags that it was read with
    half: bool = False  # whether an EXR is to hold floats of 16 bits

    @classmethod
    def of(cls, samples: np.ndarray, premultiplied: bool = False) -> "Picture":
        """Decoded samples (H, W, C): grey or RGB, then alpha if C is even. Floats are light."""
        if samples.dtype == np.uint8 and samples.shape[-1] == 3 and samples.flags.writeable:
            return cls(rearrange(torch.from_numpy(samples), "h w c -> 1 c h w"))
        floats = samples.dtype.kind == "f"
        planes = rearrange(torch.from_numpy(samples.astype(np.float32)), "h w c -> 1 c h w")
        if floats:
            planes.nan_to_num_(0, LARGEST_HALF, -LARGEST_HALF)
        else:  # Pillow and its kin store 16-bit grey in 32 signed bits
            planes /= 65535 if samples.dtype.str[1:] == "i4" else np.iinfo(samples.dtype).max
        channels = planes.shape[1]
        colour = planes[:, :3] if channels > 2 else planes[:, :1].repeat(1, 3, 1, 1)
        alpha = None if channels % 2 else planes[:, -1:].clamp(0, 1)
        if alpha is not None and premultiplied:
            colour = colour / torch.where(alpha > 0, alpha, 1)
        bits = 32 if floats else min(16, 8 * samples.itemsize)
        return cls(colour, None if alpha is None else 1 - alpha, bits, floats)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.colour.shape[-1], self.colour.shape[-2]

    def in_floats(self) -> "Picture":
        """With its colour in floating point."""
        return replace(self, colour=as_float(self.colour))

    def on_canvas(self, left: int, top: int, width: int, height: int) -> "Picture":
        """At this place of a larger or smaller picture, of which the rest is a hole."""
        if (left, top, width, height) == (0, 0, *self.size):
            return self
        rows, columns = (
            slice(min(max(0, start), side), max(0, min(start + length, side)))
            for start, length, side in ((top, self.size[1], height), (left, self.size[0], width))
        )
        own_rows = slice(rows.start - top, rows.stop - top)
        own_columns = slice(columns.start - left, columns.stop - left)
        colour, holes = torch.zeros(1, 3, height, width), torch.ones(1, 1, height, width)
        colour[..., rows, columns] = as_float(self.colour[..., own_rows, own_columns])
        holes[..., rows, columns] = (
            0 if self.holes is None else self.holes[..., own_rows, own_columns]
        )
        return replace(self, colour=colour, holes=holes)

    def erased(self) -> "Picture":
        """With no colour left where 8 bits of alpha would be wholly transparent."""
        if self.holes is None or not (hidden := self.holes > 1 - 0.501 / 255).any():
            return self
        return replace(self, colour=self.colour.masked_fill(hidden, 0))

    def flattened(self) -> "Picture":
        """Over black, for a format with no alpha."""
        if self.holes is None or not self.holes.any():
            return replace(self, holes=None)
        return replace(self, colour=self.erased().colour * (1 - self.holes), holes=None)

    def shown(self) -> Tensor:
        """The colour as ComfyUI's other pictures hold it. Nothing is clipped."""
        return hdr_to_display(self.colour) if self.linear else self.colour

    def light(self) -> Tensor:
        """The colour as linear light."""
        return self.colour if self.linear else hdr_from_display(as_float(self.colour))


def to_samples(planes: Tensor, bits: int) -> np.ndarray:
    """(C, H, W) as the samples (H, W, C) of a file: whole numbers, or at 32 bits floats."""
    values = rearrange(planes, "c h w -> h w c").detach().cpu()
    if bits == 32 or (bits, values.dtype) == (8, torch.uint8):
        return np.ascontiguousarray((as_float(values).float() if bits == 32 else values).numpy())
    samples = np.empty(values.shape, {8: np.uint8, 16: np.uint16}[bits])
    for rows in bands(*values.shape[:2]):
        samples[rows] = (
            as_float(values[rows]).float().clamp(0, 1).mul_(2**bits - 1).round_().numpy()
        )
    return samples


def pictures_in(folder: Path) -> list[Path]:
    """The pictures that lie right inside a folder, in the order of their names."""
    files = (path for path in folder.glob("[!.]*") if path.suffix.lower() in READABLE)
    return sorted(path for path in files if path.is_file())


def named_pictures_in(folder: Path) -> list[Path]:
    """`pictures_in` a folder whose results will be named after them."""
    pictures, seen = pictures_in(folder), dict[str, Path]()
    if not pictures:
        raise FileNotFoundError(
            f"No picture lies right inside {folder.name}. Choose another folder."
        )
    for path in pictures:
        if (first := seen.setdefault(path.stem.casefold(), path)) != path:
            raise ValueError(
                f"{first.name} and {path.name} would get one name. Rename one of them."
            )
    return pictures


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
