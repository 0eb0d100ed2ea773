"""The masks of a VIDEO, and how they follow its turns."""

from torch import Tensor

from ...sphere_core.files.video.footage import Recording
from ...sphere_core.frames.frame import Frame
from ...sphere_core.geometry import Equirect, resample
from ...sphere_core.geometry.projection import NO_TILT, Aimed
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.clip import Clip
from ...sphere_core.steps.step import key_frame
from .frames import image_of, masks_of
from .moments import time_of


def clip_mask(mask: Tensor, frame: Frame) -> Tensor | None:
    """A MASK for all the frames of a clip, such as this one, as planes (eyes, 1, H, W)."""
    if mask.numel() > mask.shape[-2:].numel():
        raise ValueError(
            "A VIDEO takes one mask for all its frames, and this is a batch. For a mask that "
            "moves, pass the video through Get Video Components first."
        )
    return masks_of(mask, image_of([frame]), [frame])[0]


def turned_mask(planes: Tensor, axes: Aimed) -> Tensor:
    """A sphere's mask (B, 1, H, W) after its axes have turned to `axes`."""
    if max(map(abs, (axes.yaw, axes.pitch, axes.roll))) < NO_TILT:
        return planes
    sphere = Equirect.of(planes)
    return resample(planes.float(), axes.mount(sphere), sphere).clamp_(0, 1)


def unturned_mask(mask: Tensor, clip: Clip[Recording], report: Report) -> Tensor | None:
    """A MASK of a clip at the time of its painting, as planes of the `unturned` clip."""
    planes, time = clip_mask(mask, key_frame(clip)), time_of(mask)
    if planes is None:
        return None
    if time is None and clip.has_moving_view:
        report.doubt(
            "The video was stabilised, and the mask is taken as that of its first frame. If it was "
            "painted at another time, connect it straight from the viewer."
        )
    turn = clip.turn_at(clip.index_at(time or 0))
    return turned_mask(planes, turn.unmount(Aimed()))


def on_the_camera(clip: Clip[Recording]) -> Clip[Recording]:
    """The `unturned` clip, in which what moves with the camera must lie still."""
    unturned = clip.unturned()
    if unturned.has_moving_view:
        raise ValueError(
            "The video was stabilised and then reprojected, so its support no longer lies in one "
            "place. Put this node before Stabilise."
        )
    return unturned
