"""What a step is, and how steps are run."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from ..frames.frame import Frame
from ..runtime.memory import as_float
from ..runtime.report import Report

Source = Sequence[Frame]  # frames that share one fit: a picture, or those of a clip
Transform = Callable[[Frame], Frame]
FADED = 0.15  # the brightest value of a frame that shows too little to go by


class Step(Protocol):
    """Settings, from which one transform is fitted to a source."""

    def fit(self, frames: Source, report: Report) -> Transform:
        """Look at the frames, say what was found, and give the function that changes each one.

        A kind of picture that the step can't take is refused here, before any slow work.
        """


def unchanged(frame: Frame) -> Frame:
    """The transform of a step that has nothing to do."""
    return frame


def key_frame(frames: Source) -> Frame:
    """The frame that stands for a source: the middle one, unless a clip fades to black there."""
    last = len(frames) - 1
    for index in (last // 2, last // 4, 3 * last // 4):
        frame = frames[index]
        if not last or as_float(frame.pixels[..., ::8, ::8]).amax() > FADED:
            return frame
    return frames[last // 2]


def sample_frames(frames: Source, count: int) -> list[Frame]:
    """At most `count` frames, spread evenly around the middle of a source."""
    count = min(count, len(frames))
    stride = len(frames) // count
    return list(frames[(len(frames) - 1 - stride * (count - 1)) // 2 :: stride][:count])


def run_steps(steps: Iterable[Step], frame: Frame, report: Report) -> Frame:
    """Fit each step to what the one before it made of a picture, and apply it."""
    for step in steps:
        frame = step.fit([frame], report)(frame)
    return frame
