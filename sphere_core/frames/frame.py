"""The frame: pixels, and what they are."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum

import torch
from torch import Tensor

from ..filters.colour import hdr_from_display, hdr_to_display
from ..geometry import Equirect
from ..geometry.equirect import require_full_sphere
from ..runtime.memory import as_float, empty_mask, in_bands
from .metadata import Metadata
from .packing import Packing
from .projections import FrameProjection, kind_of

SKY = 65504.0  # the largest half float. An infinite value is read as this.
TRANSPARENT = 1 - 0.501 / 255  # a pixel that is more missing than this has an 8-bit alpha of 0


class Encoding(Enum):
    """What a frame's numbers mean."""

    DISPLAY = "display colour"  # sRGB in 0..1, or bytes
    LINEAR = "scene-linear light"
    HDR = "light with a display curve"  # the sRGB curve in 0..1 and linear above, as in an IMAGE
    DISTANCE = "depth"  # in any unit, the same in each channel
    LABELS = "labels"  # a colour for each class, which must never mix with another

    @property
    def is_light(self) -> bool:
        """Whether values above 1 are real light."""
        return self in (Encoding.LINEAR, Encoding.HDR)

    @property
    def is_data(self) -> bool:
        """Whether the values are no colour, and so take no tone curve."""
        return self in (Encoding.DISTANCE, Encoding.LABELS)


@dataclass(frozen=True)
class Frame:
    """One picture or stereo pair. No function writes into a frame's tensors.

    `pixels` are (eyes, 3, H, W), left eye first. They are floats, or bytes for an opaque 8-bit
    picture. `missing` (eyes, 1, H, W) is 1 where there is no picture. `projection` is that of each
    eye in the picture's own axes, and None for a flat picture or one of unknown kind.
    """

    pixels: Tensor
    projection: FrameProjection | None = None
    encoding: Encoding = Encoding.DISPLAY
    missing: Tensor | None = None
    metadata: Metadata = field(default_factory=Metadata)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of one eye."""
        return self.pixels.shape[-1], self.pixels.shape[-2]

    @property
    def packed_size(self) -> tuple[int, int]:
        """The width and height of a plain picture that holds it."""
        return self.metadata.packing.packed_size(*self.size)

    @property
    def is_stereo(self) -> bool:
        """Whether it has two eyes."""
        return len(self.pixels) == 2

    def with_metadata(self, **changes: object) -> "Frame":
        """This frame with some fields of its metadata changed."""
        return replace(self, metadata=replace(self.metadata, **changes))  # type: ignore[arg-type]

    def with_missing(self, missing: Tensor | None) -> "Frame":
        """This frame with other missing parts. A mask that marks nothing becomes None."""
        if missing is None or not missing.any():
            return replace(self, missing=None)
        return replace(self.in_floats(), missing=missing)

    def missing_mask(self) -> Tensor:
        """The missing parts (eyes, 1, H, W), which are all 0 for a whole picture."""
        return empty_mask(self.pixels) if self.missing is None else self.missing

    def map_planes(self, function: Callable[[Tensor], Tensor]) -> "Frame":
        """Rearrange the pixels and the missing parts alike, as by a crop or a flip."""
        missing = None if self.missing is None else function(self.missing)
        return replace(self, pixels=function(self.pixels), missing=missing)

    def to(self, device: torch.device | str) -> "Frame":
        """This frame on another device."""
        return self.map_planes(lambda planes: planes.to(device))

    def in_floats(self) -> "Frame":
        """This frame with its pixels in floating point."""
        return replace(self, pixels=as_float(self.pixels))

    def encoded_as(self, encoding: Encoding) -> "Frame":
        """The same light as `LINEAR` or as `HDR`. A frame that holds no light stays as it is."""
        if encoding is self.encoding or not (encoding.is_light and self.encoding.is_light):
            return self
        curve = hdr_to_display if encoding is Encoding.HDR else hdr_from_display
        return replace(self, pixels=in_bands(curve, self.pixels), encoding=encoding)

    def display_values(self) -> Tensor:
        """The pixels as ComfyUI's other pictures hold them. Nothing is clipped."""
        return self.encoded_as(Encoding.HDR).pixels

    def linear_values(self) -> Tensor:
        """The pixels as scene-linear light. Depth and labels keep their numbers."""
        if self.encoding is Encoding.LINEAR or self.encoding.is_data:
            return as_float(self.pixels)
        return in_bands(hdr_from_display, as_float(self.pixels))

    def white_level(self) -> float:
        """The value that a screen shows as white: 1, or a depth map's farthest, sky apart."""
        if self.encoding is not Encoding.DISTANCE or not self.pixels.is_floating_point():
            return 1.0
        distances = self.pixels[:, :1]
        return max(1.0, float(distances.masked_fill(distances >= SKY, 0).amax()))

    def screen_values(self) -> Tensor:
        """The pixels to look at or to analyse: `display_values`, with depth scaled to 0..1."""
        white = self.white_level()
        return self.display_values() if white == 1 else (self.pixels / white).clamp_(0, 1)

    def eye(self, index: int) -> "Frame":
        """One eye, as a frame of its own."""
        packing = replace(self.metadata.packing, eyes=None)
        own = self.map_planes(lambda planes: planes[index, None])
        return own.with_metadata(packing=packing)

    def repacked(self, packing: Packing) -> "Frame":
        """The same plain pictures, read with another packing. Their projection is then unknown."""
        old = self.metadata.packing
        if packing == old:
            return self
        frame = self.map_planes(lambda planes: packing.unpack(old.pack(planes)))
        return replace(frame, projection=None).with_metadata(packing=packing)

    def erased(self) -> "Frame":
        """This frame with no colour left where 8 bits of alpha would be wholly transparent."""
        if self.missing is None or not (hidden := self.missing > TRANSPARENT).any():
            return self
        return replace(self, pixels=self.pixels.masked_fill(hidden, 0))

    def flattened(self) -> "Frame":
        """This frame over black, for a format with no alpha."""
        if self.missing is None:
            return self
        return replace(
            self, pixels=as_float(self.erased().pixels) * (1 - self.missing), missing=None
        )

    def require_sphere(self, name: str = "This picture") -> Equirect:
        """The projection of a whole equirectangular frame. Any other is refused, with a remedy."""
        if isinstance(self.projection, Equirect):
            return self.projection
        if self.metadata.lookalike:
            raise ValueError(f"{name} {self.metadata.lookalike}")
        if self.projection is not None:
            raise ValueError(
                f"{name} has the projection {kind_of(self.projection)}, but a whole "
                "equirectangular sphere is needed here. Pass it through Reproject first."
            )
        require_full_sphere(self.pixels, name)
        return Equirect(*self.size)

    def require_one_eye(self, name: str = "This picture") -> None:
        """Refuse a stereo pair, with a remedy."""
        if self.is_stereo:
            first = str(self.metadata.packing.eyes).partition(" ")[0]
            raise ValueError(
                f"{name} is a stereo pair, but one eye is needed here. Choose the eye {first} "
                "with Reproject, or with `omnipano convert --eye`."
            )
