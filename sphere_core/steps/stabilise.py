"""Turn each frame of a clip so that its shake is gone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from ..frames.frame import Frame
from ..runtime.memory import as_float, to_bytes
from ..runtime.progress import Progress
from ..runtime.report import Report
from .clip import Clip, Footage
from .motion.steadying import DEFAULT_SECONDS, TRACKING_WIDTH, steady_views
from .reprojection import Reprojection
from .step import Source, key_frame

LEVELLING_WIDTH = 1024
MOST_MISSING = 0.25  # of a sphere. With more, a turn would show the picture's edge moving.


@dataclass(frozen=True)
class Stabilise:
    """Smooth the camera's turns over some `seconds`, or lock its direction. Both can `level`."""

    mode: Literal["smooth", "lock"] = "smooth"
    seconds: float = DEFAULT_SECONDS
    level: bool = False
    progress: Progress = iter

    def fit(self, frames: Source, report: Report) -> Reprojection:
        """Track the left eye through the whole clip, at a small size."""
        if not isinstance(frames, Clip):
            raise ValueError("Only a video can be stabilised. Make one of these pictures first.")
        frame = key_frame(frames)
        sphere = frame.require_sphere("The video to stabilise")
        if frame.missing is not None and frame.missing.mean() > MOST_MISSING:
            raise ValueError(
                "The video shows only a part of the sphere, as VR180 does, so a turn would bring "
                "its edge into view. Stabilise it in the camera's own program."
            )
        if frame.is_stereo:
            report.note("Both eyes turn alike. Depth is right only while the camera is upright.")
        clip = frames.without_retouches()
        aims = steady_views(
            map(_grey_bytes, self.progress(clip.reduced_sphere(TRACKING_WIDTH))),
            clip.times,
            lambda indices: _pictures(clip, indices),
            mode=self.mode,
            seconds=self.seconds,
            level=self.level,
            report=report,
        )
        still, numbers = Reprojection(sphere, sphere, levels=self.level), clip.numbers
        return replace(still, path=lambda n: replace(still, target_aim=aims[numbers.index(n)]))


def _grey_bytes(frame: Frame) -> np.ndarray:
    """A frame's brightness (H, W)."""
    pixels = frame.screen_values()[0]
    pixels = pixels if pixels.dtype == torch.uint8 else to_bytes(pixels)
    red, green, blue = pixels.numpy().astype(np.uint16)
    grey: np.ndarray = ((red + 2 * green + blue + 2) // 4).astype(np.uint8)
    return grey


def _pictures(clip: Clip[Footage], indices: Sequence[int]) -> Iterator[Tensor]:
    for frame in clip.reduced_sphere(LEVELLING_WIDTH).read(indices):
        yield as_float(frame.screen_values())
