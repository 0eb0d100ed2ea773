"""How strong a clipped sun was, by a log-linear fit to real HDRIs."""

import math
from collections.abc import Sequence

from ..light.regressions import weighted_sum
from ..light.small_sphere import SmallSphere

SETTING = 3  # degrees: a lower sun is as strong as this one, so that it still gives some light
CLEAREST = 0.7  # the most of the skies that were fitted. A camera's colours go further.


def strength_cues(small: SmallSphere, pitch: float) -> tuple[float, float, float]:
    """1, the sky's clearness and the horizon's haze, to which a sun's log strength is fitted.

    Clearness is the saturation of the sky's blue, counting bright blue most. Haze is the square of
    the air mass, up to 1 for a setting sun.
    """
    red, _, blue = small.light.split(1, 1)
    blueness = ((blue - red) / (blue + 1e-3)).clamp(min=0)
    clearness = small.mean(blueness, (small.height > 0.25) * blue * (blueness + 0.02))
    haze = (math.sin(math.radians(SETTING)) / math.sin(math.radians(max(pitch, SETTING)))) ** 2
    return 1, min(clearness, CLEAREST), haze


def sun_over_sky(small: SmallSphere, pitch: float, weights: Sequence[float]) -> float:
    """The irradiance of a surface that faces the sun, over that which the sky gives the ground."""
    return math.exp(weighted_sum(weights, strength_cues(small, pitch)))
