"""The moment of a VIDEO at which a camera was aimed or a mask was painted, and a VIDEO's masks."""

from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from ...sphere_core.frames.frame import Frame
from ...sphere_core.geometry import Equirect, resample
from ...sphere_core.geometry.projection import NO_TILT, Aimed
from .frames import image_of, masks_of

_times = WeakIdKeyDictionary()  # a camera or a MASK -> seconds


def mark_time(seconds: float, *things: object) -> None:
    """Note that a viewer made some cameras or MASKs at this time of its VIDEO."""
    for thing in things:
        _times[thing] = seconds


def time_of(thing: object) -> float | None:
    """The time that `mark_time` noted, if it did."""
    seconds: float | None = _times.get(thing)
    return seconds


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
