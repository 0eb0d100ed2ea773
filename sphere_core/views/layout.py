"""A set of views of the sphere, into which a frame is split and from which it is merged."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial

import torch
from torch import Tensor

from ..filters.spatial import ramp
from ..frames.frame import Encoding, Frame
from ..frames.warping import warp_frame
from ..geometry import Chart, Equirect, PartialEquirect, Warp, resample
from ..geometry.atlas import Atlas
from ..geometry.blocks import BLOCK, blocks
from ..geometry.peaks import resample_light
from ..geometry.projection import centres
from ..geometry.windows import Window, window_of
from ..runtime.devices import Offload, in_place
from ..runtime.memory import as_float, zeros
from .canvas import Canvas, Layer
from .coarse_mask import GRID_ROWS, CoarseMask, grid_rays
from .coverage import Coverage
from .curves import CLIPPING, ViewCurve
from .missing import extend_known

EDGE_FADE = (0.93, 0.98)  # the normalised radii between which a view fades out
POLE_FADE = (22, 30)  # degrees from a pole, between which the view of it fades out


@dataclass(frozen=True, eq=False)
class ViewLayout:
    """The `cameras` of some views, whose values are those of `curve`.

    Each view is laid back on its coarse share (1, 1, h, w) of the sphere, or with no `shares` on
    all that it sees. Only what a `mask` (eyes or 1, 1, H, W) marks may change.
    """

    cameras: Sequence[Chart]
    shares: Sequence[Tensor] | None = None
    mask: Tensor | None = None
    curve: ViewCurve = CLIPPING

    @classmethod
    def covering(cls, coverage: Coverage, mask: Tensor | None = None) -> "ViewLayout":
        """Views that cover the sphere, or as many of them as a mask needs."""
        return cls(coverage.cameras(None if mask is None else CoarseMask.of(mask)), mask=mask)

    @classmethod
    def poles(cls, coverage: Coverage) -> "ViewLayout":
        """The views straight up and straight down, each laid back on a cap around its pole."""
        grid = torch.empty(1, 1, GRID_ROWS, 2 * GRID_ROWS)
        caps = polar_weight(grid, POLE_FADE).expand_as(grid)
        is_north = centres(GRID_ROWS, grid)[:, None] < 0
        return cls(coverage.poles(), [caps * is_north, caps * ~is_north])

    def split(self, frame: Frame, offload: Offload = in_place) -> Iterator[Frame]:
        """Each view of a whole sphere, in floats. Known pixels are continued into missing parts."""
        is_read_in_place = offload is in_place and _is_shown_as_it_is(frame)
        for index, camera in enumerate(self.cameras):
            warp = Warp(frame.require_sphere(), camera, "sharp")
            if is_read_in_place and warp.footprint.reduction == 1:
                yield Frame(_warp_once(frame.pixels, warp, self.curve.ceiling))
            else:
                yield self.view(frame, index, offload)

    def view(self, frame: Frame, index: int, offload: Offload = in_place) -> Frame:
        """One view of `split`. Only its own window of the sphere is read."""
        camera = self.cameras[index]
        window = window_of(frame.require_sphere(), camera)
        part = frame.map_planes(window.crop)
        part = part.with_missing(part.missing)
        planes = [part.pixels] if part.missing is None else [part.pixels, part.missing]
        extract = partial(self._extract, _crossing_poles(window, frame), camera, frame.encoding)
        pixels, *missing = offload(extract, *planes)
        encoding = frame.encoding if frame.encoding.is_data else Encoding.DISPLAY
        return Frame(pixels, None, encoding, missing[0] if missing else None)

    def highlights(self, frame: Frame, index: int, size: int) -> Tensor | None:
        """One view's display values at a `size`, unclipped. It is None if none is above 1."""
        camera = replace(self.cameras[index], width=size, height=size)
        window = window_of(frame.require_sphere(), camera)
        if frame.pixels[..., window.rows, :].amax() <= 1:
            return None
        part = replace(frame, pixels=window.crop(frame.pixels))
        return resample_light(part.display_values(), window.chart, camera)

    def split_mask(self, mask: Tensor, offload: Offload = in_place) -> Iterator[Tensor]:
        """A mask (eyes, 1, H, W) of the sphere, as each view sees it."""
        for camera in self.cameras:
            window = window_of(Equirect.of(mask), camera)
            yield offload(partial(_extract_mask, window.chart, camera), window.crop(mask))[0]

    def merge(self, original: Frame, views: Iterable[Frame], overwrite: bool = False) -> Frame:
        """The original with each view laid over it, in order. The views may have any size.

        With `overwrite`, the original's own pixels are written into.
        """
        layers = (self.layer(index, view.pixels) for index, view in enumerate(views))
        return self.merge_layers(original, layers, overwrite)

    def merge_layers(
        self, original: Frame, layers: Iterable[Layer], overwrite: bool = False
    ) -> Frame:
        """`merge` for views that say more about how they are laid back."""
        sphere = original.require_sphere()
        canvas = Canvas(original, sphere, self.curve, self.mask, overwrite=overwrite)
        for layer in layers:
            canvas.paste(layer)
        return canvas.frame()

    def layer(self, index: int, pixels: Tensor) -> Layer:
        """The pixels of one view, with the weight that this layout gives them."""
        camera = self.cameras[index]
        if self.shares is not None:
            return Layer(camera, pixels, self.shares[index])
        _, _, visibility = camera.locate(grid_rays(Equirect(2 * GRID_ROWS, GRID_ROWS)))
        seen = CoarseMask(visibility > 0).grown()
        return Layer(camera, pixels, seen.cells[None, None], fade=EDGE_FADE)

    def _extract(
        self,
        window: Chart,
        camera: Chart,
        encoding: Encoding,
        pixels: Tensor,
        missing: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        """The pixels of a view, and its missing parts if the window has any."""
        part = Frame(pixels, None, encoding, missing).in_floats()
        part = extend_known(replace(part, pixels=self.curve.encode(part.display_values())))
        if encoding.is_data:
            view = warp_frame(part.with_missing(None), window, camera).pixels
        else:
            view = resample(part.pixels, window, camera, "sharp").clamp_(0, self.curve.ceiling)
        return (view,) if missing is None else (view, *_extract_mask(window, camera, missing))


@dataclass(frozen=True)
class _PolarCap(PartialEquirect):
    """The rows around one pole, whose lookups go on across it as in a whole panorama."""

    def pad(self, image: Tensor, margin: int) -> Tensor:
        padded = super().pad(image, margin)
        edge = slice(margin) if self.latitude > 0 else slice(-margin, None)
        if margin:
            beside = image[..., edge, :]
            padded[..., edge, :] = Equirect(self.width, margin).pad(beside, margin)[..., edge, :]
        return padded


def _crossing_poles(window: Window, frame: Frame) -> Chart:
    """A window's projection, as a `_PolarCap` if it goes round a pole."""
    chart, (width, height) = window.chart, frame.size
    if not isinstance(chart, PartialEquirect) or chart.width < width:
        return chart
    has_pole = window.rows.start == 0 or window.rows.stop == height
    return _PolarCap(**asdict(chart)) if has_pole else chart


def _is_shown_as_it_is(frame: Frame) -> bool:
    """Whether a frame is a whole picture in 0..1 on the CPU, which no view's curve changes."""
    pixels, is_colour = frame.pixels, frame.encoding in (Encoding.DISPLAY, Encoding.HDR)
    if not (is_colour and pixels.is_cpu and frame.missing is None):
        return False
    return pixels.dtype == torch.uint8 or bool(pixels.amax() <= 1 and pixels.amin() >= 0)


def _warp_once(pixels: Tensor, warp: Warp, ceiling: float) -> Tensor:
    """A view in floats, with no copy of its window, and no table kept that would serve once."""
    atlas, camera, like = Atlas(pixels, warp.source), warp.target, as_float(pixels[..., :2, :2])
    view = zeros((*like.shape[:2], camera.height, camera.width), like)
    side = BLOCK // warp.footprint.side
    for block in blocks(camera, like, (side, side)):
        values = warp.read(atlas, block)
        if pixels.dtype == torch.uint8:
            values /= 255
        block.write(view, values.clamp_(0, ceiling))
    return view


def polar_weight(like: Tensor, fade: tuple[float, float]) -> Tensor:
    """A weight (H, 1) for a panorama's rows, which fades out between two angles from each pole."""
    from_pole = 90 - 90 * centres(like.shape[-2], like).abs()[:, None]
    return 1 - ramp(from_pole, *fade)


def _extract_mask(window: Chart, camera: Chart, mask: Tensor) -> tuple[Tensor]:
    return (resample(mask, window, camera).clamp_(0, 1),)
