"""Run a step on the frames of a batch."""

from collections.abc import Iterator, Sequence

from ...sphere_core.frames.frame import Frame
from ...sphere_core.frames.recognition import is_clip
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.step import Step, Transform
from .progress import progress


def fit_each(step: Step, frames: Sequence[Frame], report: Report) -> Iterator[Transform]:
    """The transform of each frame. Those of a clip share one fit, and other pictures don't."""
    shared = None
    if is_clip([frame.pixels[:1] for frame in frames]):
        shared = step.fit(frames, report)
    for frame in progress(frames):
        yield shared or step.fit([frame], report)


def run_step(step: Step, frames: Sequence[Frame], report: Report) -> list[Frame]:
    """Fit a step and apply it."""
    pairs = zip(fit_each(step, frames, report), frames, strict=True)
    return [transform(frame) for transform, frame in pairs]
