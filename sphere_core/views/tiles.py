"""A panorama as overlapping upright views, at its full detail."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..frames.frame import Encoding, Frame
from ..runtime.devices import Offload, in_place
from ..runtime.progress import Progress
from ..runtime.report import Report
from .coverage import Coverage, matching_fov
from .curves import CLIPPING, IDENTITY, ViewCurve, scaled_to
from .layout import ViewLayout
from .merging import merge_masks, merge_tiles
from .tile_sizes import even_scale, require_few_tiles

INNER_SHARE = 0.84  # of a tile's width, that it must cover. Joins are chosen in the rest.
MAX_FOV = 90.0  # degrees


@dataclass(frozen=True)
class Tiling:
    """A `frame`, the `coverage` that its `layout` follows, and the `tiles` (eyes * N, 3, S, S).

    All the tiles of the left eye come before those of the right. `width` is that of the result, or
    0 to follow the tiles.
    """

    frame: Frame
    coverage: Coverage
    layout: ViewLayout
    tiles: Tensor
    width: int = 0

    @property
    def scale(self) -> float:
        """By how much to enlarge each tile, to reach `width`."""
        return even_scale(self.frame, self.coverage.size, self.width)

    def direction(self, index: int) -> tuple[float, float]:
        """The yaw and pitch of a tile's centre."""
        camera = self.layout.cameras[index % len(self.layout.cameras)]
        return camera.yaw, camera.pitch

    def masks(self) -> Tensor:
        """The layout's mask as each tile sees it, (eyes * N, 1, S, S)."""
        mask = self.layout.mask
        if mask is None:
            return self.tiles.new_ones(()).expand_as(self.tiles[:, :1])
        masks = self.tiles.new_empty(self.tiles[:, :1].shape)
        return _store_by_eye(self.layout.split_mask(mask), masks, len(self.layout.cameras))

    def merge(
        self,
        returned: Iterable[Tensor],
        report: Report,
        progress: Progress = iter,
        device_for: Callable[[Tensor], torch.device] = lambda panorama: panorama.device,
    ) -> Frame:
        """The frame, given what became of each tile (1, 3, s, s). Untouched ones change no pixel.

        The joins are planned on the CPU, and the pixels are added on the panorama's `device_for`.
        """
        return merge_tiles(self, returned, report, progress, device_for)

    def merge_masks(self, masks: Sequence[Tensor], progress: Progress = iter) -> Tensor:
        """All that any tile's mask (1, 1, s, s) marks, as (eyes, 1, H, W)."""
        return merge_masks(self, masks, progress)


def tile_sphere(
    frame: Frame,
    size: int,
    report: Report,
    mask: Tensor | None = None,
    progress: Progress = iter,
    offload: Offload = in_place,
) -> Tiling:
    """Cut a sphere into tiles of `size` pixels: all, or those that a mask (eyes, 1, H, W) needs."""
    width = frame.require_sphere("The panorama").width
    coverage = Coverage(size, min(MAX_FOV, matching_fov(width, size)), INNER_SHARE)
    require_few_tiles(width, size)
    layout = ViewLayout.covering(coverage, mask)
    count = len(layout.cameras)
    if not count:
        raise ValueError("The mask marks nothing, so there are no tiles. Mark something.")
    eyes = ", for the left eye and then for the right" if frame.is_stereo else ""
    report.note(f"{count} tile{'s' * (count > 1)} of {coverage.fov:.0f}°{eyes}.")
    if frame.missing is not None:
        report.note("The tiles continue the picture smoothly into its missing parts.")
    layout = replace(layout, curve=_curve_for(frame, report))

    counted = zip(progress(range(count)), layout.split(frame, offload), strict=True)
    views = (view.pixels for _, view in counted)
    like = frame.map_planes(lambda planes: planes[..., :1, :1]).in_floats().pixels
    tiles = like.new_empty(len(like) * count, size, size, 3).movedim(-1, 1)  # as an IMAGE lies
    return Tiling(frame, coverage, layout, _store_by_eye(views, tiles, count))


def _curve_for(frame: Frame, report: Report) -> ViewCurve:
    if frame.encoding is Encoding.LABELS:
        return IDENTITY
    if frame.encoding is Encoding.DISTANCE:
        white = frame.white_level()
        report.note(f"The tiles show depth from 0 to {white:.4g} as 0 to 1.")
        return scaled_to(white)
    return CLIPPING


def _store_by_eye(views: Iterable[Tensor], batch: Tensor, count: int) -> Tensor:
    for index, view in enumerate(views):
        batch[index::count] = view
    return batch
