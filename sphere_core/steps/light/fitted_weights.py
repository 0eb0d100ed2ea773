"""Written by `scripts/fit_light.py`."""

from .regressions import LightFit

FITTED = LightFit(
    sun=(9.04, 8.31, 1.7, 8.28, 9.3),
    sun_strength=(-0.9, 4.22, -4.98),
    highlights=(-2.14, 0.95, -0.61, -1.4, 1.45, 0.27, 2.01),
)
