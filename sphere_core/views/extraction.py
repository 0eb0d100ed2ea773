"""What one camera sees of a frame."""

from dataclasses import replace

from ..frames.frame import Frame
from ..frames.warping import warp_frame
from ..geometry import Chart, Filter
from ..geometry.projection import Aimed


def extract_view(frame: Frame, camera: Chart, filter: Filter = "smooth") -> Frame:
    """The view of a whole sphere, for each of its eyes. Its heading is where it looks."""
    view = warp_frame(frame, frame.require_sphere("The panorama"), camera, filter)
    aim = Aimed(yaw=camera.yaw, pitch=camera.pitch, roll=camera.roll)
    metadata = frame.metadata.reprojected(Aimed(), aim, from_whole=True)
    own_axes = replace(camera, yaw=0, pitch=0, roll=0)
    return replace(view, projection=own_axes, metadata=metadata)
