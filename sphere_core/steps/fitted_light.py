"""Written by `scripts/fit_light.py`."""

from .light_fit import LightFit

FITTED = LightFit(
    sun=(9.02, 8.3, 1.7, 8.27, 9.3),
    sun_strength=(-0.9, 4.22, -4.98),
    highlights=(-2.16, 0.98, -0.64, -1.35, 1.57, 0.39, 1.91),
)
