"""Masks that were painted on a picture's file."""

from dataclasses import dataclass, replace
from pathlib import Path

from torch import Tensor

from ..frames.frame import Encoding, Frame
from ..runtime.report import Report
from ..steps.heal import Heal
from ..steps.step import Source, Transform
from .placement import place_like
from .reading import read_picture

JPEG_NOISE = 0.1  # a mask that is fainter than this marks nothing


@dataclass(frozen=True)
class HealMaskFile:
    """`Heal`, with its mask in a file."""

    path: Path
    nadir: float = 0.0

    def fit(self, frames: Source, report: Report) -> Transform:
        """Move the mask as the first frame was moved when it was read."""
        return Heal(read_mask(self.path, frames[0]), self.nadir).fit(frames, report)


def read_mask(path: Path, frame: Frame) -> Tensor:
    """What is white in a file, as (eyes or 1, 1, h, w) on the sphere of a frame.

    A mask with no 360 tags was painted on the frame's own file, so that one's tags place it.
    """
    mask = replace(read_picture(path), encoding=Encoding.DISPLAY, missing=None)
    mask = place_like(mask, frame, Report()).with_metadata(lookalike="")
    mask.require_sphere(f"The mask {path.name}")
    painted = mask.pixels[:, :1].clamp(0, 1)
    return painted * (painted > JPEG_NOISE)
