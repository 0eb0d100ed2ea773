"""Read the panoramas that a model learns from or is given, and refuse any that would mislead it."""

from pathlib import Path

from torch import Tensor

from ..frames.frame import Frame
from .reading import read_panorama

MOST_MISSING = 0.01  # the share of a picture to learn from that may be transparent
DARKEST = 0.01  # the least median light of an HDR picture


def read_whole(path: Path) -> Tensor:
    """A panorama to learn from, which must show the whole sphere."""
    frame = read_panorama(path)
    require_whole(frame, path)
    return frame.display_values().clamp_(0, 1)


def require_whole(frame: Frame, path: Path) -> None:
    """Reject the picture in a file if a model would learn anything but one whole sphere from it."""
    require_one_sphere(frame, path)
    if frame.missing is not None and (missing := float(frame.missing.mean())) > MOST_MISSING:
        raise ValueError(
            f"{path} is only a part of a sphere: {missing:.0%} is transparent or missing, so a "
            "model would learn to draw black. Fill it, or take it out of the folder."
        )
    if frame.encoding.is_light and not DARKEST < frame.pixels[..., ::8, ::8].median() < 1:
        raise ValueError(
            f"{path} is an HDR picture that a screen would show mostly white or black. Change its "
            "exposure, or tone-map it to a JPEG or PNG."
        )


def require_one_sphere(frame: Frame, path: Path) -> None:
    """Reject the picture in a file if it is not 2:1, or is two circles or a stereo pair."""
    frame.require_one_eye(str(path))
    frame.require_sphere(str(path))
