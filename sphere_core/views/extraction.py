"""What one camera sees of a frame."""

from dataclasses import replace

from ..frames.frame import Frame
from ..frames.warping import warp_frame
from ..geometry import Chart, Filter
from ..geometry.projection import Aimed


def extract_view(frame: Frame, camera: Chart, filter: Filter = "smooth") -> Frame:
    """The view of a whole sphere, for each of its eyes. Its heading is where it looks."""
    view = warp_frame(frame, frame.require_sphere("The panorama"), camera, filter)
    return as_view(view, camera)


def as_view(frame: Frame, camera: Chart) -> Frame:
    """A camera's pixels that still have their sphere's metadata, with the camera's own."""
    aim = Aimed(yaw=camera.yaw, pitch=camera.pitch, roll=camera.roll)
    metadata = frame.metadata.reprojected(Aimed(), aim, from_whole=True)
    own_axes = replace(camera, yaw=0, pitch=0, roll=0)
    return replace(frame, projection=own_axes, metadata=metadata)
