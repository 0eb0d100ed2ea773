"""Where to look for the support of a picture that was turned, or whose camera leaned."""

import math
from collections.abc import Iterator

from ...frames.frame import Frame
from ...geometry import Equirect
from ...geometry.projection import Aimed
from ...views.missing import resize_sphere
from ..tilt import Tilt
from ..vertical.finding import find_vertical
from ..vertical.verdict import ROUGH
from .chances import quick_chances
from .regions import area, at_nadir
from .views import display_views

SMALL = Equirect(1024, 512)  # on which the places are tried
SAME_PLACE = 3  # degrees
# The network finds a small mount within about 6° of where it looks.
RING, RING_PLACES = 10, 6  # degrees from the camera's nadir, and how many


def with_likelier_camera(frame: Frame) -> Frame | None:
    """A frame with another pose of its camera, if that puts a support at the camera's nadir.

    A tripod stands under the true vertical however the camera leans. And a camera that levels its
    own files moves its mount off their bottom, with no tag to say so.
    """
    small = resize_sphere(frame.eye(0), SMALL, "smooth") if frame.size[0] > SMALL.width else frame
    for cameras in (_upright(small), _ring(small)):
        sizes = {camera: _support_area(small.with_metadata(camera=camera)) for camera in cameras}
        if any(sizes.values()):
            return frame.with_metadata(camera=max(sizes, key=sizes.__getitem__))
    return None


def _upright(frame: Frame) -> Iterator[Aimed]:
    """The pose of a level camera, unless that is the frame's own."""
    eye = frame.eye(0)
    estimate = find_vertical(eye.display_values(), eye.missing).estimate
    tilt = Tilt.from_up(estimate.direction) if estimate.error < ROUGH else Tilt()
    level = Aimed(pitch=tilt.pitch, roll=tilt.roll).unmount(Aimed())
    own = frame.metadata.camera or Aimed()
    if level.axes()[1] @ own.axes()[1] < math.cos(math.radians(SAME_PLACE)):
        yield level


def _ring(frame: Frame) -> Iterator[Aimed]:
    own = frame.metadata.camera or Aimed()
    for index in range(RING_PLACES):
        bearing = math.tau * index / RING_PLACES
        yield own.mount(Aimed(pitch=RING * math.cos(bearing), roll=RING * math.sin(bearing)))


def _support_area(frame: Frame) -> float:
    return area(at_nadir(quick_chances(display_views(frame.eye(0)))))
