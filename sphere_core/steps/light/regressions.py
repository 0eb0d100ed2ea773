"""The weights of Expand HDR's three regressions."""

from collections.abc import Sequence
from typing import NamedTuple


class LightFit(NamedTuple):
    """Each holds one weight for each cue, in the cues' order."""

    sun: tuple[float, ...]  # of 1 and `SunCues`, for the log odds of a sun
    sun_strength: tuple[float, ...]  # of `strength_cues`
    highlights: tuple[float, ...]  # of `highlight_cues`


def weighted_sum(weights: Sequence[float], cues: Sequence[float]) -> float:
    """The linear term of a regression."""
    return sum(weight * cue for weight, cue in zip(weights, cues, strict=True))
