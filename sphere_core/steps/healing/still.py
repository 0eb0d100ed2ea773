"""Hold a fill still in a clip whose camera stands still, so that it can't flicker.

A fill that is copied anew from each frame would also copy whoever walks past.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from torch import Tensor

from ...filters.inpainting.cells import DARK
from ...frames.frame import Frame
from ...runtime.memory import as_float, copy_of
from ...views.coarse_mask import CoarseMask
from ..decal import Decal
from ..step import Transform

RIM_PIXELS = 4096  # the most that are compared
ROUNDING = 1 / 255
# Of the difference between a rim and itself elsewhere. Another floor, or one that moved, changes
# by 0.7 or more. Between these two, a held fill fades into one that is copied anew.
STILL, MOVED = 0.35, 0.55


@dataclass(frozen=True, eq=False)
class Rim:
    """Some pixels just outside a part of a mask."""

    rows: Tensor
    columns: Tensor

    @classmethod
    def around(cls, part: CoarseMask, marked: CoarseMask, frame: Frame) -> "Rim":
        """Those within two cells of a part, which are neither `marked` nor missing in a frame."""
        is_rim = (part.grown().grown() - marked).enlarged(frame.pixels)[0, 0]
        if frame.missing is not None:
            is_rim &= frame.missing.amax(0)[0] == 0
        places = is_rim.nonzero()
        return cls(*places[:: 1 + len(places) // RIM_PIXELS].T)

    def of(self, frame: Frame) -> Tensor:
        """Their values (eyes, 3, n) in a frame."""
        return as_float(frame.pixels[..., self.rows, self.columns])


@dataclass(frozen=True, eq=False)
class HeldFills:
    """The fill of each part of a mask, with its rim and that rim's values when it was filled.

    A frame in which a rim has moved, as after a cut, is given to `copy_anew`.
    """

    fills: list[tuple[Decal, Rim, Tensor]]
    missing: Tensor | None
    copy_anew: Transform

    @classmethod
    def of(cls, frame: Frame, heal: Transform, mask: Tensor) -> "HeldFills":
        """Heal one frame under a mask (eyes or 1, 1, H, W), and hold that."""
        healed, marked, fills = heal(frame), CoarseMask.of(mask), []
        for part in marked.parts():
            decal = Decal.between(frame, healed, mask * part.grown().enlarged(mask))
            rim = Rim.around(part, marked, frame)
            fills.append((decal, rim, rim.of(frame)))
        return cls(fills, healed.missing, heal)

    def __call__(self, frame: Frame) -> Frame:
        changes = [_change(values, rim.of(frame)) for _, rim, values in self.fills]
        pixels = self.copy_anew(frame).pixels if max(changes) > STILL else copy_of(frame.pixels)
        for (decal, rim, values), change in zip(self.fills, changes, strict=True):
            held_share = min(1, (MOVED - change) / (MOVED - STILL))
            if held_share > 0:
                decal.lay(pixels, _gain(values, rim.of(frame)), held_share)
        return replace(frame, pixels=pixels, missing=self.missing)


def stands_still(frames: Sequence[Frame], marked: CoarseMask) -> bool:
    """Whether some frames show the same surface around a mask, but for its lighting."""
    rim = Rim.around(marked, marked, frames[0])
    first, *others = map(rim.of, frames)
    return all(_change(first, other) < STILL for other in others)


def background_of(frames: Sequence[Frame]) -> Frame:
    """The median of three frames, in which nobody is passing. Of two, it is the first."""
    if len(frames) < 3:
        return frames[0]
    first, second, third = (frame.pixels for frame in frames)
    return replace(frames[1], pixels=third.clamp(first.minimum(second), first.maximum(second)))


def _change(before: Tensor, after: Tensor) -> float:
    """How far a rim's pattern has changed, apart from its lighting: about 1 if it has moved."""
    if not before.numel():
        return 1.0
    relit = before * _gain(before, after)
    elsewhere = relit.roll(relit.shape[-1] // 7, -1)
    contrast = (relit - elsewhere).abs().median() + ROUNDING / STILL
    return float((relit - after).abs().median() / contrast)


def _gain(before: Tensor, after: Tensor) -> Tensor:
    """The ratio (eyes, 3, 1) of two sets of values, as the mean of its middle half.

    A foot on the rim doesn't move that, and unlike a median of bytes it has no steps.
    """
    count = before.shape[-1]
    order = ((after + DARK) / (before + DARK)).argsort(-1)[..., count // 4 : count - count // 4]
    new, old = (values.gather(-1, order).mean(-1, keepdim=True) for values in (after, before))
    return (new + ROUNDING) / (old + ROUNDING)
