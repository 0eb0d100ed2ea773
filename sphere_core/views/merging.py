"""Carry the whole difference that was made to some tiles back to their panorama."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, cast

import numpy as np
import torch
from torch import Tensor

from ..filters.spatial import dilate, repeat_edges, scale
from ..frames.foreign import with_encoding_of
from ..frames.frame import SKY, Encoding, Frame
from ..frames.warping import UNKNOWN
from ..geometry import Equirect, Perspective
from ..runtime.memory import empty_mask
from ..runtime.progress import Progress
from ..runtime.report import Report
from .canvas import Layer, project
from .coarse_mask import CoarseMask
from .curves import CLIPPING, as_picture
from .edits.changes import scaled_like
from .edits.detail import lost_detail
from .edits.highlights import surviving_light
from .joins import JoinGrid, choose_owners, feathered_shares, find_overlaps, with_gain
from .label_tiles import unmix_labels
from .layout import ViewLayout
from .missing import extend_known, fill_mask, outline_of, resize_sphere
from .tile_checks import MAX_NAMED, TileCheck, named
from .tile_sizes import enlarged_width, require_each
from .tile_tones import even_gains

if TYPE_CHECKING:
    from .tiles import Tiling

HALF_LEVEL = 0.5 / 255  # the least change that shows in 8 bits
MAX_DEPTH_CHROMA = 0.01  # the mean difference of a channel from grey, in a tile that is still depth


def merge_tiles(
    tiling: "Tiling",
    returned: Iterable[Tensor],
    report: Report,
    progress: Progress,
    device_for: Callable[[Tensor], torch.device],
) -> Frame:
    """Check the tiles (1, 3, s, s), plan their joins, and add their differences to the frame."""
    check = TileCheck(tiling, report)
    tiles = list(check.checked(require_each(len(tiling.tiles), returned)))
    width = tiling.width or enlarged_width(tiling.frame, tiles[0].shape[-1] / tiling.coverage.size)
    is_resized = width != tiling.frame.size[0]
    if not is_resized and all(map(torch.equal, tiles, tiling.tiles.split(1))):
        check.doubt_unchanged()
        return tiling.frame
    edit = _with_fitting_encoding(_TileEdit(tiling.frame, tiling.layout, tiles, tiling), report)
    if is_resized:
        edit = _resized(edit, width)
        report.note("The panorama is now {}x{}.".format(*edit.frame.size))
    elif tiles[0].shape[-1] < tiling.coverage.size:
        report.note(
            f"The tiles came back at {tiles[0].shape[-1]} pixels, not {tiling.coverage.size}. That "
            "is no edit, so the panorama keeps its size and its finer detail."
        )
    joins = _plan_joins(edit, progress)
    _report_changes(tiling, joins, report)
    check.doubt_tone(joins.outliers)
    if not joins.changed and not is_resized:
        check.doubt_unchanged()
    if not joins.changed:
        return edit.frame

    base, mask = _base_and_mask(edit.frame, edit.layout.mask)
    home, device = base.pixels.device, device_for(base.pixels)
    layout = replace(edit.layout, mask=None if mask is None else mask.to(device))
    base = replace(base, pixels=base.pixels.to(device))
    merged = layout.merge_layers(base, _layers(edit, joins, base, progress))
    merged = replace(merged, pixels=merged.pixels.to(home))
    is_display = merged.encoding is Encoding.DISPLAY  # to which the tiles may have given real light
    return with_encoding_of(merged, merged.encoding) if is_display else merged


def merge_masks(tiling: "Tiling", masks: Sequence[Tensor], progress: Progress) -> Tensor:
    """Project the tiles' masks (1, 1, s, s), and take their maximum (eyes, 1, H, W)."""
    masks = list(require_each(len(tiling.tiles), masks))
    layout, sphere = tiling.layout, tiling.frame.require_sphere()
    merged = empty_mask(tiling.frame.pixels)
    for index in progress(range(len(layout.cameras))):
        mask = _eyes_of(masks, index, layout)
        if not mask.any():
            continue
        layer = layout.layer(index, mask)
        for block, weight, planes in project(layer, sphere, merged, layout.mask, None):
            marked = block.crop(merged)
            torch.maximum(marked, planes["pixels"] * weight, out=marked)
    return merged


@dataclass(frozen=True)
class _TileEdit:
    """The `frame` to change, and the `tiles` that came back for the views of its `layout`."""

    frame: Frame
    layout: ViewLayout
    tiles: Sequence[Tensor]
    source: "Tiling"

    def after(self, index: int) -> Tensor:
        """One view (eyes, 3, s, s) as it came back."""
        return _eyes_of(self.tiles, index, self.layout)

    def before(self, index: int) -> Tensor:
        """One view as it would have come back with no edit."""
        after = self.after(index)
        if self.frame.size == self.source.frame.size:
            sent = self.source.tiles[index :: len(self.layout.cameras)]
        else:
            sent = self.layout.view(self.frame, index).pixels
        if sent.shape == after.shape:
            return sent
        return torch.cat([*map(scaled_like, sent.split(1), after.split(1))])


def _eyes_of(tiles: Sequence[Tensor], index: int, layout: ViewLayout) -> Tensor:
    eyes = tiles[index :: len(layout.cameras)]
    return eyes[0] if len(eyes) == 1 else torch.cat([*eyes])


def _with_fitting_encoding(edit: _TileEdit, report: Report) -> _TileEdit:
    """Make tiles of depth grey again, and tiles of labels pure, unless they became pictures."""
    encoding = edit.frame.encoding
    if not encoding.is_data:
        return edit
    restore = unmix_labels if encoding is Encoding.LABELS else _grey_again
    restored = []
    for sent, tile in zip(edit.source.tiles.split(1), edit.tiles, strict=True):
        data = tile if torch.equal(sent, tile) else restore(sent, tile)
        if data is None:
            report.note(f"The tiles no longer hold {encoding.value}, so the result is a picture.")
            layout = replace(edit.layout, curve=CLIPPING)
            return replace(edit, frame=as_picture(edit.frame), layout=layout)
        restored.append(data)
    return replace(edit, tiles=restored)


def _grey_again(_before: Tensor, tile: Tensor) -> Tensor | None:
    """A tile of depth with one value in all its channels, or None if it has become a picture."""
    grey = tile.median(1, keepdim=True).values.expand_as(tile)
    return grey if (tile - grey).abs().mean() < MAX_DEPTH_CHROMA else None


def _resized(edit: _TileEdit, width: int) -> _TileEdit:
    """The edit on a panorama of another width."""
    frame = resize_sphere(edit.frame, Equirect.at_width(width))
    size = edit.tiles[0].shape[-1]
    cameras = [replace(camera, width=size, height=size) for camera in edit.layout.cameras]
    mask = edit.layout.mask
    mask = None if mask is None else scale(mask, frame.pixels.shape[-2:])
    return replace(edit, frame=frame, layout=replace(edit.layout, cameras=cameras, mask=mask))


@dataclass(frozen=True)
class _Joins:
    """The numbers of the views that `changed`, and the gain and the coarse share of each.

    The tone of the `outliers` among them is far from their neighbours'. The share `altered` of
    their pixels changed by more than `HALF_LEVEL`.
    """

    changed: list[int]
    outliers: list[int]
    gains: np.ndarray
    shares: Iterator[Tensor]
    altered: float


def _plan_joins(edit: _TileEdit, progress: Progress) -> _Joins:
    grid = JoinGrid(edit.source.coverage.fov, edit.frame.missing)
    changed, samples, altered = [], [], 0.0
    for index, camera in enumerate(progress(edit.layout.cameras)):
        before, after = edit.before(index), edit.after(index)
        if not torch.equal(before, after):
            changed.append(index)
            altered += _altered_share(before, after)
            samples.append(grid.sample(cast(Perspective, camera), before, after))
    if not changed:
        return _Joins([], [], np.empty(0), iter(()), 0)
    overlaps = find_overlaps(samples)
    steps = {(each.first, each.second): each.step for each in overlaps if each.step is not None}
    gains, is_outlier = even_gains(np.stack([sample.tone() for sample in samples]), steps)
    if edit.frame.encoding is Encoding.LABELS:
        gains = np.ones_like(gains)
    shares = feathered_shares(samples, choose_owners(samples, overlaps, grid), grid)
    outliers = list(compress(changed, is_outlier))
    return _Joins(
        changed, outliers, gains, map(grid.spread, samples, shares), altered / len(changed)
    )


def _altered_share(before: Tensor, after: Tensor) -> float:
    """The share of a view's pixels that changed by more than `HALF_LEVEL`."""
    differences = (after - before).abs_().contiguous().amax(1)
    return int((differences > HALF_LEVEL).count_nonzero()) / differences.numel()


def _report_changes(tiling: "Tiling", joins: _Joins, report: Report) -> None:
    count = len(tiling.layout.cameras)
    are_few = 0 < len(joins.changed) <= min(MAX_NAMED, count - 1)
    which = f": {named(tiling, joins.changed)}" if are_few else ""
    report.note(f"{len(joins.changed)} of {count} tiles changed{which}.")
    if not joins.changed:
        return
    limit = "" if tiling.layout.mask is None else " inside the mask"
    report.note(f"The change, {_extent_in_words(joins.altered)}, came back{limit}.")
    corrections = np.abs(joins.gains - 1).max(1)
    if corrections.max() > HALF_LEVEL:
        most = named(tiling, [joins.changed[corrections.argmax()]])
        report.note(
            "Differences in tone between the tiles were taken out, by gains of up to "
            f"{corrections.max():.1%}, in {most}."
        )


def _extent_in_words(altered: float) -> str:
    if not altered:
        return "too faint to show in 8 bits"
    share = f"{altered:.1%}"
    return f"in {'under 0.1%' if share == '0.0%' else share} of their pixels"


def _base_and_mask(frame: Frame, mask: Tensor | None) -> tuple[Frame, Tensor | None]:
    """The frame to add the differences to, and the mask of what they may change.

    Sky stays sky, and a missing part stays missing unless the tiles' mask marks all of it.
    """
    if frame.missing is not None and mask is None:
        mask = (frame.missing < UNKNOWN).to(frame.missing)
    elif frame.missing is not None and mask is not None:
        mask, missing = fill_mask(mask, frame.missing, outline_of(frame, CoarseMask.of(mask)))
        is_filled = missing < frame.missing
        if is_filled.any():  # there, the tiles showed the known pixels' continuation
            pixels = torch.where(is_filled, extend_known(frame).pixels, frame.in_floats().pixels)
            frame = replace(frame, pixels=pixels).with_missing(missing)
    if frame.encoding is Encoding.DISTANCE and frame.in_floats().pixels.amax() >= SKY:
        is_surface = frame.pixels[:, :1] < SKY
        mask = is_surface.float() if mask is None else mask * is_surface
    return frame, mask


def _layers(edit: _TileEdit, joins: _Joins, base: Frame, progress: Progress) -> Iterator[Layer]:
    """Each changed view as a layer, on the device of `base`.

    The panorama has finer detail than a tile could hold. That stays as far as the tile's own does,
    and light above 1 stays unless it was painted over.
    """
    device = base.pixels.device
    has_light = not base.encoding.is_data and base.pixels.is_floating_point()
    has_light = has_light and bool(base.pixels.amax() > 1)
    for index, gain, share in zip(progress(joins.changed), joins.gains, joins.shares, strict=True):
        camera = edit.layout.cameras[index]
        before, after = edit.before(index).to(device), edit.after(index)
        if base.encoding is Encoding.LABELS:
            yield Layer(camera, after, share, opacity=_relabelled(before, after.to(device), edit))
            continue
        before, after = before.contiguous(), with_gain(after, gain).to(device)
        kept_light = _kept_light(edit.layout, index, base, before, after) if has_light else None
        lost = lost_detail(before, after, repeat_edges)
        layer = Layer(camera, after, share, kept_light=kept_light, before=before)
        yield replace(layer, lost_detail=lost) if lost.amax() > 0 else layer


def _relabelled(before: Tensor, after: Tensor, edit: _TileEdit) -> Tensor:
    """Where (eyes, 1, s, s) a label changed, and the margin that a border may have moved by."""
    margin = 1 + math.ceil(after.shape[-1] / edit.source.coverage.size)
    return dilate((after != before).any(1, keepdim=True).to(after), margin)


def _kept_light(
    layout: ViewLayout, index: int, frame: Frame, before: Tensor, after: Tensor
) -> Tensor | None:
    """Where (eyes, 1, s, s) the light above 1 outlives a tile's edit, if the tile saw any."""
    light = layout.highlights(frame, index, after.shape[-1])
    if light is None:
        return None
    eyes = zip(light.split(1), before.split(1), after.split(1), strict=True)
    return torch.cat([surviving_light(*eye, repeat_edges)[0] for eye in eyes])
