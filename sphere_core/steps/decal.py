"""Pixels that are worked out once, and laid over every frame of a clip."""

from dataclasses import dataclass, replace

from torch import Tensor

from ..frames.frame import Frame
from ..runtime.memory import as_float, copy_of, to_bytes


@dataclass(frozen=True, eq=False)
class Decal:
    """A premultiplied `colour` (eyes, 3, n) and its `opacity`, at n `rows` and `columns`."""

    rows: Tensor
    columns: Tensor
    colour: Tensor
    opacity: Tensor

    @classmethod
    def between(cls, before: Frame, after: Frame, opacity: Tensor) -> "Decal":
        """What was laid over a frame with an opacity (eyes or 1, 1, H, W), to give another."""
        rows, columns = (opacity[:, 0] > 0).any(0).nonzero(as_tuple=True)
        own_opacity = opacity[..., rows, columns]
        beneath, result = (as_float(frame.pixels[..., rows, columns]) for frame in (before, after))
        return cls(rows, columns, result - beneath * (1 - own_opacity), own_opacity)

    def lay(self, pixels: Tensor, gain: Tensor | float = 1.0, share: float = 1.0) -> None:
        """Write a `share` of it into pixels (eyes, 3, H, W), with its colour times a gain."""
        beneath = as_float(pixels[..., self.rows, self.columns])
        result = (self.colour * (share * gain)).addcmul_(beneath, 1 - share * self.opacity)
        pixels[..., self.rows, self.columns] = (
            result if pixels.is_floating_point() else to_bytes(result)
        )

    def over(self, frame: Frame) -> Frame:
        """A frame with it laid on, which is no longer missing there."""
        pixels = copy_of(frame.pixels)
        self.lay(pixels)
        if frame.missing is None:
            return replace(frame, pixels=pixels)
        missing = frame.missing.clone()
        missing[..., self.rows, self.columns] *= 1 - self.opacity
        return replace(frame, pixels=pixels, missing=missing)
