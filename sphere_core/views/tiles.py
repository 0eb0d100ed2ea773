"""A panorama as overlapping upright views, at its full detail."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from torch import Tensor

from ..frames.frame import Encoding, Frame
from ..runtime.devices import Offload, in_place
from ..runtime.progress import Progress
from ..runtime.report import Report
from .coverage import Coverage, matching_fov
from .curves import CLIPPING, IDENTITY, ViewCurve, scaled_to
from .layout import ViewLayout

INNER_SHARE = 0.84  # of a tile's width, that it must cover. Joins are chosen in the rest.
MIN_FOV = 10.0  # degrees
MAX_FOV = 90.0


@dataclass(frozen=True)
class Tiling:
    """A `frame`, the `coverage` that its `layout` follows, and the `tiles` (eyes * N, 3, S, S).

    All the tiles of the left eye come before those of the right.
    """

    frame: Frame
    coverage: Coverage
    layout: ViewLayout
    tiles: Tensor

    def masks(self) -> Tensor:
        """The layout's mask as each tile sees it, (eyes * N, 1, S, S)."""
        mask = self.layout.mask
        if mask is None:
            return self.tiles.new_ones(()).expand_as(self.tiles[:, :1])
        masks = self.tiles.new_empty(self.tiles[:, :1].shape)
        return _store_by_eye(self.layout.split_mask(mask), masks, len(self.layout.cameras))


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
    if coverage.fov < MIN_FOV:
        raise ValueError(
            f"Tiles of {size} pixels would be thousands on a panorama {width} wide. Use a size of "
            f"at least {width // 32}."
        )
    layout = ViewLayout.covering(coverage, mask)
    count = len(layout.cameras)
    if not count:
        raise ValueError("The mask marks nothing, so there are no tiles. Mark something.")
    eyes = ", for the left eye and then for the right" if frame.is_stereo else ""
    report.note(f"{count} tile{'s' * (count > 1)} of {coverage.fov:.0f}°{eyes}.")
    if frame.missing is not None:
        report.note("The tiles continue the picture smoothly into its missing parts.")
    layout = replace(layout, curve=_curve_for(frame, report))

    views = (layout.view(frame, index, offload).pixels for index in progress(range(count)))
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
