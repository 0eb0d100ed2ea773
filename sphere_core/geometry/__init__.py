"""Projections of the sphere, and the one operation that moves pixels between them.

Axes: x right, y up, z forward. Yaw 0 is the panorama's centre; +yaw looks right, +pitch looks up
and +roll turns the camera clockwise. Angles are degrees, and a field of view is horizontal.
"""

from .equirect import Equirect, require_full_sphere
from .perspective import Perspective
from .projection import Chart, Projection, pixel_directions
from .resampling import Filter, resample
from .viewports import Viewports

__all__ = [
    "Chart",
    "Equirect",
    "Filter",
    "Perspective",
    "Projection",
    "Viewports",
    "pixel_directions",
    "require_full_sphere",
    "resample",
]
