"""What a run's width and draft setting mean for each of its passes."""

import math
from dataclasses import dataclass

import numpy as np

MIN_WIDTH = 64
WIDTH_STEP = 32  # of a picture that a model draws whole: its height is then whole 16 px tokens
MIN_FINISHED_WIDTH = 1024  # below this, a view of 90° has under 256 px of detail to repair
DRAFT_SHARE = 1 / 3  # of the steps
MIN_DRAFT_STEPS = 4
# Just above SDXL's greatest. A zero-SNR schedule spends most of its steps higher up, on pure noise.
MAX_USEFUL_SIGMA = 20


@dataclass(frozen=True)
class Run:
    """The settings that all passes of one picture share."""

    width: int
    steps: int
    seed: int
    draft: bool

    @property
    def is_small(self) -> bool:
        """Whether the picture is too small for later passes to add anything."""
        return self.width < MIN_FINISHED_WIDTH

    @property
    def is_finished(self) -> bool:
        """Whether the passes that repair and enlarge the first one are run."""
        return not (self.draft or self.is_small)

    def first_width(self, native_width: int) -> int:
        """The width of the first pass, on a model that draws at most `native_width` whole."""
        return min(self.width, native_width) // WIDTH_STEP * WIDTH_STEP


def require_width(width: int, max_width: int) -> None:
    """Reject a width that no run can give."""
    if width > max_width:
        raise ValueError(
            f"This graph draws at most {max_width} pixels wide, not {width}. Lower the width. To "
            'make the result larger, use the template "Enlarge a panorama to 8K".'
        )
    step = WIDTH_STEP if width < MIN_FINISHED_WIDTH else 2
    if width < MIN_WIDTH or width % step:
        nearest = max(MIN_WIDTH, round(width / step) * step)
        raise ValueError(
            f"A width of {width} can't be drawn. It must be even, and below {MIN_FINISHED_WIDTH} "
            f"a multiple of {WIDTH_STEP}. Use {nearest}."
        )


def draft_schedule(sigmas: list[float]) -> list[float]:
    """Evenly chosen sigmas of a schedule, on which the same noise gives the same composition.

    Keeping the first steps and hurrying the rest is worse: multistep samplers overshoot there.
    """
    wanted = max(MIN_DRAFT_STEPS, math.ceil(DRAFT_SHARE * (len(sigmas) - 1)))
    useful = [*sigmas[:1], *(sigma for sigma in sigmas[1:] if sigma < MAX_USEFUL_SIGMA)]
    places = np.linspace(0, len(useful) - 1, min(wanted + 1, len(useful)))
    return [useful[place] for place in places.round().astype(int)]
