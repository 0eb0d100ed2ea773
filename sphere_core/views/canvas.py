"""Lay views back onto the sphere. Tile Sphere, Repaint, Heal and Upscale all do it here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor

from ..filters.spatial import enlarged_part, ramp, repeat_edges
from ..frames.frame import Encoding, Frame
from ..frames.warping import on_surfaces, with_inverses
from ..geometry import Chart, Equirect, Filter, Warp
from ..geometry.atlas import Atlas
from ..geometry.blocks import Block, blocks
from ..geometry.interpolation import MARGIN, Interpolation, sample_flat
from ..runtime.memory import as_float, copy_of, to_bytes
from .curves import CLIPPING, ViewCurve

BLOCK_SIZE = (256, 256)  # small, so that few pixels outside a view are read
STRIP_SIZE = (96, 2048)  # of the blocks that follow the outline of a share
NEGLIGIBLE = 1e-5  # a weight this close to 0 or 1 differs from that only by rounding
LABEL_WEIGHT = 0.2  # above which a label is laid. Where four views meet, one has 0.25 or more.


@dataclass(frozen=True, eq=False)
class Layer:
    """What a `camera`'s view has become: `pixels` (eyes, C, h, w), and how to lay them back.

    Its weight is the product of a coarse `share` (1, 1, rows, columns) of the whole sphere, of its
    own `opacity`, and of a `fade` from 1 to 0 between two normalised radii.

    A layer replaces what lies beneath it, but for the light above 1 that `kept_light` marks. One
    that knows what the view was `before` adds its difference instead. The sphere's finer detail
    then stays, less the share `lost_detail`. All of the view's masks are (eyes, 1, h, w).
    """

    camera: Chart
    pixels: Tensor
    share: Tensor | None = None
    opacity: Tensor | None = None
    fade: tuple[float, float] | None = None
    kept_light: Tensor | None = None
    before: Tensor | None = None
    lost_detail: Tensor | None = None

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The values that interpolation must not overshoot."""
        if self.before is None:
            return float(self.pixels.amin()), float(self.pixels.amax())
        return 0.0, max(1.0, float(self.pixels.amax()))

    def planes(self) -> dict[str, Tensor]:
        """All that has to be resampled, by name."""
        planes = {
            "pixels": self.pixels if self.before is None else None,
            "added": self._added(),
            "lost_detail": self.lost_detail,
            "lost_light": None if self.kept_light is None else 1 - self.kept_light,
            "opacity": self.opacity,
        }
        return {name: plane for name, plane in planes.items() if plane is not None}

    def _added(self) -> Tensor | None:
        """The difference, and the view's own copy of the share of the sphere that is taken away."""
        if self.before is None:
            return None
        added = self.pixels - self.before
        return added if self.lost_detail is None else added.addcmul_(self.lost_detail, self.before)


class Canvas:
    """A copy of an `original` frame in the projection `chart`, onto which layers are pasted.

    Their values are those of `curve`. A `mask` (eyes or 1, 1, H, W) scales each layer's weight, and
    where the weight is 0, a pixel stays bit-exact. Pixels that are `empty` have no colour to blend
    with, and so take all of a layer's. The owner of an original may spare the copy and `overwrite`
    it, with layers that are no differences.
    """

    def __init__(
        self,
        original: Frame,
        chart: Chart,
        curve: ViewCurve = CLIPPING,
        mask: Tensor | None = None,
        empty: Tensor | None = None,
        overwrite: bool = False,
    ) -> None:
        self.original = original
        self.chart = chart
        self.curve = curve
        self.mask = mask
        self.empty = empty
        self.pixels = original.pixels if overwrite else copy_of(original.pixels)

    def frame(self) -> Frame:
        """The original with all that was pasted."""
        return replace(self.original, pixels=self.pixels)

    def paste(self, layer: Layer) -> None:
        """Lay a layer over the earlier ones, or add its difference to theirs."""
        encoding = self.original.encoding
        for block, weight, planes in project(layer, self.chart, self.pixels, self.mask, encoding):
            if encoding is Encoding.LABELS:
                weight = (weight > LABEL_WEIGHT).to(weight)
            if self.empty is not None:
                coverage = 1 - block.crop(self.empty) * (1 - weight)
                weight = weight / coverage.clamp(min=NEGLIGIBLE)
            if layer.before is None:
                current = self._read(block, self.pixels)
                blended = current.lerp(self._replaced(current, planes, layer), weight)
                self._write(block, blended, current)
            else:
                old = self._read(block, self.original.pixels)
                self._add(block, self._change(old, planes, layer).mul_(weight))

    def _replaced(self, old: Tensor, planes: dict[str, Tensor], layer: Layer) -> Tensor:
        new = self.curve.decode(planes["pixels"].clamp(*layer.value_range))
        if "lost_light" in planes:
            new = new + (old - 1).clamp_(min=0) * (planes["lost_light"] <= 0.5)
        return new

    def _change(self, old: Tensor, planes: dict[str, Tensor], layer: Layer) -> Tensor:
        """What a difference adds to some `old` pixels. It uses up the planes."""
        shown = self.curve.encode(old)
        new = planes["added"].add_(shown)
        if "lost_detail" in planes:
            new.addcmul_(planes["lost_detail"], shown, value=-1)
        unclipped = self.curve.decode(shown)
        if "lost_light" in planes:
            unclipped = torch.where(planes["lost_light"] <= 0.5, unclipped, old)
        return self.curve.decode(new.clamp_(*layer.value_range)).sub_(unclipped)

    def _add(self, block: Block, change: Tensor) -> None:
        """Add to a block's display values, in place if those are what it stores."""
        if self.pixels.is_floating_point() and self.original.encoding is not Encoding.LINEAR:
            block.crop(self.pixels).add_(change)
        else:
            current = self._read(block, self.pixels)
            self._write(block, current + change, current)

    def _read(self, block: Block, pixels: Tensor) -> Tensor:
        """A block's display values, as planes, which a weight multiplies several times as fast."""
        planes = as_float(block.crop(pixels).contiguous())
        return Frame(planes, None, self.original.encoding).display_values()

    def _write(self, block: Block, values: Tensor, current: Tensor) -> None:
        """Store display values in the original's encoding and dtype."""
        stored = block.crop(self.pixels)
        if self.original.encoding is Encoding.LINEAR:  # whose round trip is not exact
            light = Frame(values, None, Encoding.HDR).linear_values()
            values = torch.where(values == current, stored, light)
        stored.copy_(to_bytes(values) if stored.dtype == torch.uint8 else values)


def project(
    layer: Layer, chart: Chart, like: Tensor, mask: Tensor | None, encoding: Encoding | None
) -> Iterator[tuple[Block, Tensor, dict[str, Tensor]]]:
    """Each block of a chart that a layer reaches, with its weight and its resampled planes there.

    They lie on the device of `like`. Only a whole sphere can take a layer that has a `share`.
    The `encoding` is that of the layer's pixels, or None if they are a mask.
    """
    planes = layer.planes()
    stacked = torch.cat([plane.to(like.device) for plane in planes.values()], 1)
    camera = replace(layer.camera, width=stacked.shape[-1], height=stacked.shape[-2])
    read = _reader(stacked, camera, chart, encoding, is_difference=layer.before is not None)
    channels = [plane.shape[1] for plane in planes.values()]
    for block, weight in _shared_blocks(layer.share, chart, like):
        if mask is not None:
            weight = weight * block.crop(mask).to(weight)
        if layer.fade:
            u, v, visibility = camera.locate(chart.directions(block.u, block.v))
            weight = weight * (1 - ramp(u.abs().maximum(v.abs()), *layer.fade)) * (visibility > 0)
        if weight.is_cpu and not weight.amax():  # on a GPU, asking would cost more than it saves
            continue
        resampled = dict(zip(planes, read(block).split(channels, 1), strict=True))
        if "opacity" in resampled:
            weight = weight * _snapped(resampled["opacity"])
        yield block, weight, resampled


def _reader(
    planes: Tensor, camera: Chart, chart: Chart, encoding: Encoding | None, is_difference: bool
) -> Callable[[Block], Tensor]:
    """The function that resamples a view's planes for a block, as suits what they hold."""
    if encoding is None or (is_difference and encoding.is_data):
        return partial(_interpolate, repeat_edges(planes, MARGIN), camera, "bilinear")
    if is_difference:
        return partial(_interpolate, repeat_edges(planes, MARGIN), camera, "bicubic")
    if encoding is Encoding.DISTANCE:
        return partial(_read_depth, repeat_edges(with_inverses(planes), MARGIN), camera)
    filter: Filter = "nearest" if encoding is Encoding.LABELS else "sharp"
    return partial(Warp(camera, chart, filter).read, Atlas(planes, camera))


def _interpolate(padded: Tensor, camera: Chart, mode: Interpolation, block: Block) -> Tensor:
    """Read a view at the centres of a block's pixels. Its `MARGIN` makes that 40% quicker.

    Tiles are about as dense as their sphere. Averaging would make a merge at 2K 70% slower.
    """
    u, v, _ = camera.locate(block.chart.directions(block.u, block.v))
    u = u.clamp_(-1, 1).mul_(camera.width / padded.shape[-1])
    v = v.clamp_(-1, 1).mul_(camera.height / padded.shape[-2])
    return sample_flat(padded, u, v, mode, padded=True)


def _read_depth(planes: Tensor, camera: Chart, block: Block) -> Tensor:
    """Read distances that come `with_inverses`, mixing none across an edge."""
    nearest, _ = _interpolate(planes, camera, "nearest", block).chunk(2, 1)
    return on_surfaces(_interpolate(planes, camera, "bilinear", block), nearest)


def _shared_blocks(
    share: Tensor | None, chart: Chart, like: Tensor
) -> Iterator[tuple[Block, Tensor]]:
    """The blocks in which a coarse share is above 0, each with the share of its pixels."""
    if share is None:
        for block in blocks(chart, like, BLOCK_SIZE):
            yield block, block.u.new_ones(1, 1, 1, 1)
        return
    rows, columns = share.shape[-2:]
    padded = Equirect(columns, rows).pad(share.float(), 1)
    on_device, is_shared = padded.to(like.device), (padded[0, 0] > NEGLIGIBLE).cpu().numpy()
    left_cells = ((2 * np.arange(chart.width) + 1) * columns + chart.width) // (2 * chart.width)
    for strip in blocks(chart, like, (STRIP_SIZE[0], chart.width)):
        cells = np.asarray(is_shared[_cells_under(strip.rows, rows, chart.height)].any(0))
        if not cells.any():
            continue
        for run in _runs((cells[:-1] | cells[1:]).take(left_cells)):
            block = strip._replace(columns=run, u=strip.u[run])
            weight = enlarged_part(on_device, (chart.height, chart.width), block.rows, run)
            yield block, _snapped(weight)


def _runs(is_marked: np.ndarray) -> Iterator[slice]:
    """The runs of marked pixels in a row, none longer than a strip."""
    edges = np.flatnonzero(np.diff(is_marked, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2).tolist():
        for first in range(start, stop, STRIP_SIZE[1]):
            yield slice(first, min(stop, first + STRIP_SIZE[1]))


def _cells_under(pixels: slice, cells: int, length: int) -> slice:
    """The cells of a grid with a margin of one that are read for a run of pixels."""
    return slice(pixels.start * cells // length, pixels.stop * cells // length + 3)


def _snapped(weight: Tensor) -> Tensor:
    """An interpolated weight in 0..1, which is exactly 1 where it should be."""
    return weight.clone().gt_(1 - NEGLIGIBLE).maximum(weight).clamp_(max=1)
