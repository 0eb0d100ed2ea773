"""Input panoramas, read from files."""

from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from ..sphere_core.files.images import read_image
from ..sphere_core.geometry import require_full_sphere


class Source(NamedTuple):
    """An input panorama (1, 3, H, W), and the mask (1, 1, H, W) of the part to fill, if any."""

    panorama: Tensor
    mask: Tensor | None = None


def read_source(path: Path) -> Source:
    """A panorama file. Its transparent part is the one to fill; a faintly uneven alpha is none."""
    panorama, holes = read_image(path)
    require_full_sphere(panorama, str(path))
    return Source(panorama, holes if holes.max() > 0.5 else None)
