"""Carry the whole difference that was made to some tiles back to their panorama."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import torch
from torch import Tensor

from ..filters.spatial import blur, box_blur, ramp, repeat_edges, resize, scale
from ..geometry import Equirect, Perspective
from ..geometry.framing import outwards
from ..geometry.interpolation import sample_flat
from ..geometry.peaks import resample_light
from ..geometry.projection import centres
from ..geometry.windows import window_of
from ..runtime.limits import MAX_WIDTH
from ..runtime.memory import copy_of
from ..runtime.progress import Progress
from .edits.changes import scaled_like
from .edits.highlights import surviving_light
from .joins import USED, Grid, even_gains, evened, owners, shares
from .tiles import Tiling, shoot

BLOCK = 256  # the side of the panorama's pixels in flight
LARGER = 1.05  # tiles that grew by more than this give a larger panorama
Block = tuple[slice, slice, Tensor, Tensor, Tensor]  # rows, columns, a share, and u and v in a tile


def merge_tiles(
    tiling: Tiling,
    tiles: Sequence[Tensor],
    progress: Progress = iter,
    device_for: Callable[[Tensor], torch.device] = lambda panorama: panorama.device,
) -> Tensor:
    """The panorama, given what became of each tile (1, 3, s, s). Untouched ones change no pixel.

    The joins are planned on the CPU, and the pixels are added on the panorama's `device_for`.
    """
    _require_each(tiling, tiles)
    zoom = tiles[0].shape[-1] / tiling.cameras[0].width
    if grew := zoom > LARGER:
        tiling = _enlarged(tiling, zoom)

    def before(index: int) -> Tensor:
        camera = replace(
            tiling.cameras[index], width=tiles[index].shape[-1], height=tiles[index].shape[-2]
        )
        own = shoot(tiling.panorama, [camera]) if grew else tiling.tiles[index, None]
        return scaled_like(own, tiles[index])

    grid, samples, changed = Grid(tiling.cameras[0].fov), [], []
    for index, camera in enumerate(progress(tiling.cameras)):
        if not torch.equal(was := before(index), tiles[index]):
            samples.append(grid.sample(camera, was, tiles[index]))
            changed.append(index)
    gains = even_gains(samples)
    changes = [each.after * gain - each.before for each, gain in zip(samples, gains, strict=True)]
    parts = shares(samples, owners(samples, changes, grid), grid)
    device = device_for(tiling.panorama)
    mask = None if tiling.mask is None else tiling.mask.to(device)
    there = replace(tiling, panorama=tiling.panorama.to(device), mask=mask)
    result = copy_of(there.panorama)
    for index, sample, gain, part in progress([*zip(changed, samples, gains, parts, strict=True)]):
        share = torch.zeros(len(grid.rays))
        share[sample.cells] = torch.from_numpy(part).float()
        share = share.view(1, 1, grid.sphere.height, -1)
        was, now = before(index).to(device), evened(tiles[index], gain).to(device)
        _add(result, there, tiling.cameras[index], was, now, share)
    return result.to(tiling.panorama.device)


def merge_masks(tiling: Tiling, masks: Sequence[Tensor], progress: Progress = iter) -> Tensor:
    """All that any tile's mask (1, 1, s, s) marks, as (1, 1, H, W)."""
    _require_each(tiling, masks)
    result, grid = torch.zeros_like(tiling.panorama[:, :1]), Grid(tiling.cameras[0].fov)
    for camera, mask in zip(progress(tiling.cameras), masks, strict=True):
        share = 1 - ramp(outwards(camera, grid.rays), *USED).view(1, 1, grid.sphere.height, -1)
        for rows, columns, own, u, v in _blocks(result, camera, share) if mask.any() else ():
            part = result[..., rows, columns]
            torch.maximum(part, sample_flat(mask, u, v) * own, out=part)
    return result if tiling.mask is None else result.mul_(tiling.mask)


def _add(
    result: Tensor,
    tiling: Tiling,
    camera: Perspective,
    before: Tensor,
    after: Tensor,
    share: Tensor,
) -> None:
    """Add a tile's share of its difference.

    The panorama has finer detail than a tile could hold. That stays as far as the tile's own does,
    and light above 1 stays unless it was painted over.
    """
    original, size = tiling.panorama, after.shape[-1]
    planes = [after - before, before, 1 - _surviving_detail(before, after)]
    window = window_of(Equirect.of(original), camera)
    if original[..., window.rows, :].amax() > 1:
        light = resample_light(
            window.crop(original), window.chart, replace(camera, width=size, height=size)
        )
        planes.append(1 - surviving_light(light, after, repeat_edges)[0])
    stacked, brightest = torch.cat(planes, 1), max(1, float(after.max()))
    for rows, columns, own, u, v in _blocks(result, camera, share):
        old, seen = original[..., rows, columns], sample_flat(stacked, u, v, "bicubic")
        shown = old.clamp(0, 1)
        change = seen[:, :3] - seen[:, 6:7].clamp(0, 1) * (shown - seen[:, 3:6])
        change = (shown + change).clamp_(0, brightest) - shown
        if seen.shape[1] > 7:
            change -= (old - shown) * (seen[:, 7:] > 0.5)
        limit = 1 if tiling.mask is None else tiling.mask[..., rows, columns]
        result[..., rows, columns] += change * (own * limit)


def _surviving_detail(before: Tensor, after: Tensor) -> Tensor:
    """The share (1, 1, s, s) of the finest detail of `before` that `after` still has."""
    old, new = (picture - box_blur(picture) for picture in (before, after))
    products = torch.cat([(old * (old - new)).sum(1, True), old.square().sum(1, True)], 1)
    lost, power = blur(products, 2).split(1, 1)
    return torch.clamp(1 - lost / (power + 1e-7), 0, 1)


def _blocks(sphere: Tensor, camera: Perspective, share: Tensor) -> Iterator[Block]:
    """Each block of a panorama in which a coarse `share` (1, 1, h, w) is above 0."""
    chart, (height, width) = Equirect.of(sphere), sphere.shape[-2:]
    padded, (coarse_rows, coarse_columns) = chart.pad(share, 1), share.shape[-2:]
    across, down, there = centres(width, sphere), centres(height, sphere), padded.to(sphere.device)
    for top, left in product(range(0, height, BLOCK), range(0, width, BLOCK)):
        rows, columns = slice(top, top + BLOCK), slice(left, left + BLOCK)
        band, strip = (
            slice(start * cells // length, (start + BLOCK) * cells // length + 3)
            for start, cells, length in ((top, coarse_rows, height), (left, coarse_columns, width))
        )
        if padded[0, 0, band, strip].max() > 1e-6:
            x, y = across[columns], down[rows, None]
            inside = x * coarse_columns / (coarse_columns + 2), y * coarse_rows / (coarse_rows + 2)
            u, v, _ = camera.locate(chart.directions(x, y))
            yield rows, columns, sample_flat(there, *inside), u, v


def _enlarged(tiling: Tiling, zoom: float) -> Tiling:
    height = min(MAX_WIDTH // 2, round(tiling.panorama.shape[-2] * zoom))
    panorama = resize(tiling.panorama, torch.empty(0, height, 2 * height), "sharp")
    panorama = panorama.clamp_(0, max(1, float(tiling.panorama.amax())))
    mask = None if tiling.mask is None else scale(tiling.mask, panorama.shape[-2:])
    return replace(tiling, panorama=panorama, mask=mask)


def _require_each(tiling: Tiling, tiles: Sequence[Tensor]) -> None:
    if len(tiles) != len(tiling.cameras):
        raise ValueError(
            f"Tile Sphere gave {len(tiling.cameras)} tiles, but {len(tiles)} came back. Keep them "
            "all, in their order, with one picture or mask for each."
        )
    sizes = {tuple(tile.shape[-2:]) for tile in tiles}
    if len(sizes) > 1 or len(set(*sizes)) > 1:
        shapes = " and ".join(f"{width}x{height}" for height, width in sorted(sizes)[:3])
        raise ValueError(f"Tiles came back as {shapes}. Keep them square, and all of one size.")
