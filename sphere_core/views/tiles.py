"""A panorama as overlapping upright views, at its full detail."""

from dataclasses import dataclass
from functools import partial

from torch import Tensor

from ..geometry import Chart, Equirect, Filter, Perspective, resample
from ..geometry.coverage import cover, covering, matching_fov
from ..geometry.windows import window_of
from ..runtime.devices import Offload, in_place
from ..runtime.progress import Progress

INNER = 0.84  # the share of a tile's width that it must cover; joins are chosen in the rest
NARROWEST, WIDEST = 10.0, 90.0  # degrees


@dataclass(frozen=True)
class Tiling:
    """One `panorama` (1, 3, H, W), and the `tiles` (N, 3, S, S) in 0..1 that its `cameras` took.

    Only what a `mask` (1, 1, H, W) marks may change.
    """

    panorama: Tensor
    mask: Tensor | None
    cameras: list[Perspective]
    tiles: Tensor


def tile_sphere(
    panorama: Tensor,
    size: int,
    mask: Tensor | None = None,
    progress: Progress = iter,
    offload: Offload = in_place,
) -> Tiling:
    """All the tiles of `size` pixels, or only those that a mask needs."""
    width = panorama.shape[-1]
    fov = min(WIDEST, matching_fov(width, size))
    if fov < NARROWEST:
        raise ValueError(
            f"Tiles of {size} pixels would be thousands on a panorama {width} wide. Use a size of "
            f"at least {width // 32}."
        )
    cameras = cover(size, fov, 0, INNER)
    cameras = cameras if mask is None else covering(mask, cameras, inner=INNER)
    if not cameras:
        raise ValueError("The mask marks nothing, so there are no tiles. Mark something.")
    return Tiling(panorama, mask, cameras, shoot(panorama, cameras, progress, offload))


def shoot(
    planes: Tensor,
    cameras: list[Perspective],
    progress: Progress = iter,
    offload: Offload = in_place,
) -> Tensor:
    """Views (N, C, S, S) in 0..1 of a panorama or a mask. Each reads only its own window."""
    size, sphere = cameras[0].width, Equirect.of(planes)
    views = planes.new_empty(len(cameras), size, size, planes.shape[1]).movedim(-1, 1)
    for view, camera in zip(views, progress(cameras), strict=True):
        window = window_of(sphere, camera)
        view.copy_(offload(partial(_view, window.chart, camera), window.crop(planes))[0][0])
    return views


def _view(chart: Chart, camera: Perspective, part: Tensor) -> tuple[Tensor]:
    filter: Filter = "sharp" if part.shape[1] > 1 else "smooth"
    return (resample(part.clamp(0, 1), chart, camera, filter).clamp_(0, 1),)
