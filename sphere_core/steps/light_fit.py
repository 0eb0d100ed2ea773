"""The weights of Expand HDR's three regressions."""

from typing import NamedTuple


class LightFit(NamedTuple):
    """Each holds one weight for each cue, in the cues' order."""

    sun: tuple[float, ...]  # of 1 and `SunCues`, for the log odds of a sun
    sun_strength: tuple[float, ...]  # of `strength_cues`
    highlights: tuple[float, ...]  # of `highlight_cues`
