"""Masks that were painted on a picture's file."""

from dataclasses import dataclass, replace
from pathlib import Path

from torch import Tensor

from ..choices import AUTO
from ..frames.frame import Encoding, Frame
from ..runtime.report import Report
from ..steps.heal import Heal
from ..steps.remove_support import RemoveSupport
from ..steps.step import Source, Transform
from .placement import place_like
from .reading import read_picture

JPEG_NOISE = 0.1  # a mask that is fainter than this marks nothing


@dataclass(frozen=True)
class HealWithFiles:
    """`Heal` with its `mask` and `avoid` in files, and `RemoveSupport` if `nadir` is given.

    That is the degrees of a disc, or `AUTO` to find the support.
    """

    mask: Path | None = None
    avoid: Path | None = None
    nadir: float | str | None = None

    def fit(self, frames: Source, report: Report) -> Transform:
        """Move the masks as the first frame was moved when it was read."""
        paths = self.mask, self.avoid
        mask, avoid = (None if path is None else read_mask(path, frames[0]) for path in paths)
        if not self.nadir:
            return Heal(mask, avoid=avoid).fit(frames, report)
        radius = None if self.nadir == AUTO else float(self.nadir)
        return RemoveSupport(radius, mask, avoid).fit(frames, report)


def read_mask(path: Path, frame: Frame) -> Tensor:
    """What is white in a file, as (eyes or 1, 1, h, w) on the sphere of a frame.

    A mask with no 360 tags was painted on the frame's own file, so that one's tags place it.
    """
    mask = replace(read_picture(path), encoding=Encoding.DISPLAY, missing=None)
    mask = place_like(mask, frame, Report()).with_metadata(lookalike="")
    mask.require_sphere(f"The mask {path.name}")
    painted = mask.pixels[:, :1].clamp(0, 1)
    return painted * (painted > JPEG_NOISE)
