"""What a run's width and draft setting mean for each of its passes."""

import math

import numpy as np

MIN_WIDTH = 64
WIDTH_STEP = 32  # of a picture that a model draws whole: its height is then whole 16 px tokens
MIN_FINISHED_WIDTH = 1024  # below this, a view of 90° has under 256 px of detail to repair
DRAFT_SHARE = 1 / 3  # of the steps
USUAL_DRAFT_STEPS = 4  # to which a short schedule's draft is raised, up to half of it
# Just above SDXL's greatest. A zero-SNR schedule spends most of its steps higher up, on pure noise.
MAX_USEFUL_SIGMA = 20


def is_small(width: int) -> bool:
    """Whether a panorama is too small for the passes after the first to add anything."""
    return width < MIN_FINISHED_WIDTH


def first_width(width: int, native_width: int) -> int:
    """The width of the first pass, on a model that draws at most `native_width` in one piece."""
    return min(width, native_width) // WIDTH_STEP * WIDTH_STEP


def require_width(width: int, max_width: int) -> None:
    """Reject a width that no run can give."""
    if width > max_width:
        raise ValueError(
            f"This graph draws at most {max_width} pixels wide, not {width}. Lower the width. To "
            'make the result larger, use the template "Enlarge a panorama to 8K".'
        )
    step = WIDTH_STEP if is_small(width) else 2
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
    steps = len(sigmas) - 1
    least = min(USUAL_DRAFT_STEPS, math.ceil(steps / 2))
    wanted = max(least, math.ceil(DRAFT_SHARE * steps))
    useful = [*sigmas[:1], *(sigma for sigma in sigmas[1:] if sigma < MAX_USEFUL_SIGMA)]
    places = np.linspace(0, len(useful) - 1, min(wanted + 1, len(useful)))
    return [useful[place] for place in places.round().astype(int)]
