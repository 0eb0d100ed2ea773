"""Input panoramas, read from files."""

from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from ..sphere_core.files.reading import read_panorama
from ..sphere_core.files.whole_spheres import require_one_sphere
from ..sphere_core.frames.frame import Frame


class Source(NamedTuple):
    """An input panorama (1, 3, H, W), and the mask (1, 1, H, W) of the part to fill, if any."""

    panorama: Tensor
    mask: Tensor | None = None

    @classmethod
    def of(cls, frame: Frame) -> "Source":
        """Its transparent part is the one to fill; a faintly uneven alpha is none."""
        holes = frame.missing
        return cls(
            frame.screen_values(), holes if holes is not None and holes.max() > 0.5 else None
        )


def read_sphere(path: Path) -> Frame:
    """A panorama file, which may have holes."""
    picture = read_panorama(path)
    require_one_sphere(picture, path)
    return picture


def read_source(path: Path) -> Source:
    """A panorama file as a model's input. Light above 1 is kept."""
    return Source.of(read_sphere(path))
