"""Whether a clipped panorama has a sun, and where."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...frames.frame import Frame
from ...geometry.projection import Aimed
from ..light.regressions import weighted_sum
from ..light.small_sphere import SmallSphere
from .aureole import refined_sun
from .candidates import sun_candidates
from .low_sun import middle_of_glare

LIKELY = 0.5  # the probability from which a candidate is taken for the sun
REFINED_SPREAD = 1.0  # degrees, about what `refined_sun` errs by
# Tuned on the low suns of `scripts/suns.json`.
LOW = 20  # degrees of pitch, below which a sun's glare is wider than it is tall
WIDE_GLARE = 2.0  # degrees of spread, from which such a sun is placed by its outline
LOW_SPREAD = 3.0  # degrees, about what `middle_of_glare` errs by


class Sun(NamedTuple):
    """The likeliest bright point, the probability that it is the sun, and its spread in degrees."""

    aim: Aimed
    confidence: float
    spread: float


def find_sun(frame: Frame, small: SmallSphere, weights: Sequence[float]) -> Sun | None:
    """The best candidate of a level panorama, by a logistic regression on its `SunCues`."""
    suns = [
        Sun(aim, 1 / (1 + math.exp(-weighted_sum(weights, (1, *cues)))), spread)
        for aim, spread, cues in sun_candidates(frame, small)
    ]
    best = max(suns, key=lambda sun: sun.confidence, default=None)
    return _placed(best, small) if best and best.confidence >= LIKELY else best


def _placed(sun: Sun, small: SmallSphere) -> Sun:
    """A sun at the middle of its aureole if it has one, or of its glare if that is low and wide."""
    if aim := refined_sun(small, sun.aim):
        return sun._replace(aim=aim, spread=min(sun.spread, REFINED_SPREAD))
    if sun.aim.pitch < LOW and sun.spread > WIDE_GLARE:
        return sun._replace(aim=middle_of_glare(small, sun.aim), spread=max(sun.spread, LOW_SPREAD))
    return sun
