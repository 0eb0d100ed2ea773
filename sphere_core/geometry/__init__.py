"""Projections of the sphere, and the one operation that moves pixels between them.

Axes: x right, y up, z forward. Yaw 0 is the panorama's centre; +yaw looks right, +pitch looks up
and +roll turns the camera clockwise. Angles are degrees, and a field of view is horizontal.
"""

from .cube import CubeCross, CubeStrip
from .cylinder import Cylindrical
from .equiangular import EquiangularCube
from .equirect import Equirect, PartialEquirect, require_full_sphere
from .fisheye import DualFisheye, Fisheye, Stereographic
from .icosahedron import Icosahedron
from .masked import resample_masked
from .perspective import Perspective
from .projection import Chart, Projection, pixel_directions
from .viewports import Viewports
from .warp import Filter, Warp, resample

__all__ = [
    "Chart",
    "CubeCross",
    "CubeStrip",
    "Cylindrical",
    "DualFisheye",
    "EquiangularCube",
    "Equirect",
    "Filter",
    "Fisheye",
    "Icosahedron",
    "PartialEquirect",
    "Perspective",
    "Projection",
    "Stereographic",
    "Viewports",
    "Warp",
    "pixel_directions",
    "require_full_sphere",
    "resample",
    "resample_masked",
]
