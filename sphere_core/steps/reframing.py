"""Reframe a 360 clip, through a camera that may move."""

from collections.abc import Sequence
from dataclasses import replace

from ..geometry import Chart, Equirect
from ..geometry.projection import Aimed
from ..runtime.report import Report
from .clip import AnyFootage, Clip
from .reprojection import Reprojection
from .step import key_frame


def reframe(clip: Clip[AnyFootage], cameras: Sequence[Chart], report: Report) -> Clip[AnyFootage]:
    """What one camera sees of a clip, or else a camera for each frame. A flat film has one eye."""
    frame = key_frame(clip)
    sphere = frame.require_sphere("The panorama")
    is_flat = not isinstance(cameras[0], Equirect)
    if is_flat and frame.is_stereo:
        report.note("The film shows the left eye.")

    def view_of(camera: Chart) -> Reprojection:
        aim = Aimed(yaw=camera.yaw, pitch=camera.pitch, roll=camera.roll)
        own_axes = replace(camera, yaw=0, pitch=0, roll=0)
        return Reprojection(sphere, own_axes, target_aim=aim, left_eye_only=is_flat)

    if len(cameras) == 1:
        return clip.then(view_of(cameras[0]))
    numbers = clip.numbers
    return clip.then(
        replace(view_of(cameras[0]), path=lambda n: view_of(cameras[numbers.index(n)]))
    )
