"""Resample HDR light, whose peaks are too small and too bright for a few lookups to measure."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import product

import torch
from torch import Tensor

from ..runtime.memory import bands, zeros
from .atlas import Atlas
from .footprints import pixel_pitch, pixel_sides
from .interpolation import Interpolation
from .pieces import Piece, by_pieces
from .projection import Chart, Projection, centres
from .warp import AVERAGING_FILTERS, Filter, Warp, require_picture

PEAKS = 2048  # the brightest pixels, which are integrated; the sun has about 450 at 16K
SAMPLES_PER_PEAK = 400  # for each source pixel of those
MAX_SAMPLES = 1 << 23  # for each chart of the target
SAMPLES_IN_FLIGHT = 1 << 19
MIN_BOX_RATIO = 0.7  # of a target pixel's side to a source pixel's, below which squares would show
MIN_KNOWN = 0.01  # of a pixel, below which its light is no longer scaled up
GOLDEN = (math.sqrt(5) - 1) / 2


def resample_light(
    image: Tensor, source: Projection, target: Projection, filter: Filter = "smooth"
) -> Tensor:
    """Resample (B, C, H, W) so that light above 1 keeps its energy and doesn't ring."""
    warp = Warp(source, target, filter)
    light = Light.of(image, warp)
    if light is None:
        return warp(image)
    atlas = Atlas(image, source)

    def formula(piece: Piece) -> tuple[Tensor, Tensor | None]:
        values, _, near_peaks = light.draw(piece, piece.window(atlas))
        return values, near_peaks

    result, near_peaks = by_pieces(warp, atlas, formula)
    assert result is not None
    if near_peaks is not None:
        light.add_peaks(result, near_peaks)
    return result


@dataclass(frozen=True)
class Light:
    """An `image` with values above 1, of which those above its `ceiling` (B, 1, 1, 1) are peaks.

    A sun is a pixel or two wide, so a few lookups can miss a quarter of it or count that twice.
    The peaks are therefore cut off, and integrated over each target pixel instead. They lie in the
    `bright_rows`.
    """

    image: Tensor
    warp: Warp
    ceiling: Tensor
    bright_rows: list[slice]

    @classmethod
    def of(cls, image: Tensor, warp: Warp) -> "Light | None":
        """The light of pictures (B, C, H, W), unless they have none or a plain warp keeps it."""
        require_picture(image, warp.source)
        is_averaged = warp.filter in AVERAGING_FILTERS and warp.column_shift is None
        if not (is_averaged and image.is_floating_point()):
            return None
        runs = bands(*image.shape[-2:]) if image.is_cpu else [slice(None)]
        bright_rows = [rows for rows in runs if image[..., rows, :].amax() > 1]
        if not bright_rows:
            return None
        brightest = [_greatest(_brightness(image[..., rows, :])) for rows in bright_rows]
        ceiling = _greatest(torch.cat(brightest, 1)).amin(1).clamp(min=1)
        return cls(image, warp, ceiling[:, None, None, None], bright_rows)

    def draw(self, piece: Piece, window: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """A piece without the peaks, its window without them, and a mask that is >0 near them."""
        if piece.lookup and window.amax() <= 1:
            return piece.draw(window, self.warp.filter), window, None
        ceiling = self.ceiling.to(window)
        body = window.minimum(ceiling)
        if self.warp.filter == "sharp":
            # The least value within three pixels makes no edge that could ring.
            darkest = _extreme_nearby(body, torch.minimum, 1, 2).clamp_(max=1)
            background = torch.where(window > 1, darkest, body)
            values = piece.draw(background, "sharp") + piece.draw(body - background, "smooth")
        else:
            values = piece.draw(body, "smooth")
        if piece.lookup and not (window.amax((1, 2, 3), keepdim=True) > ceiling).any():
            return values, body, None
        is_peak = (_brightness(window)[:, None] > ceiling).float()
        return values, body, piece.draw(_extreme_nearby(is_peak, torch.maximum, 1), "smooth")

    def add_peaks(
        self, result: Tensor, near_peaks: Tensor, masks: tuple[Tensor, Tensor] | None = None
    ) -> None:
        """Add the mean of the peaks over each pixel of `result` that is near them.

        With the `masks` of the image and of the result, it is their mean over the known pixels.
        """
        peaks = zeros(self.image.shape, self.image)
        for band in self.bright_rows:
            excess = (self.image[..., band, :] - self.ceiling).clamp_(min=0)
            peaks[..., band, :] = excess * (1 - masks[0][..., band, :]) if masks else excess
        for index, near in enumerate(near_peaks[:, 0]):
            atlas = Atlas(peaks[index, None], self.warp.source)
            for tile in self.warp.target.tiles:
                rows, columns = _positive_pixels(tile.crop(near))
                if not len(rows):
                    continue
                u = centres(tile.chart.width, near)[columns]
                v = centres(tile.chart.height, near)[rows]
                means = _pixel_means(atlas, tile.chart, u, v)[0]
                if masks:
                    known = 1 - tile.crop(masks[1])[index, 0, rows, columns]
                    means = means / known.clamp(min=MIN_KNOWN)
                tile.crop(result)[index, :, rows, columns] += means.to(result)


def _brightness(image: Tensor) -> Tensor:
    """The greatest channel (B, H, W). `amax` is slow where the channels lie last."""
    return reduce(torch.maximum, image.unbind(1))


def _extreme_nearby(
    planes: Tensor, pick: Callable[[Tensor, Tensor], Tensor], *steps: int
) -> Tensor:
    """The least or greatest value, as `pick` chooses, within the sum of `steps` pixels each way."""
    for axis, step in product((-2, -1), steps):
        planes = pick(pick(planes, planes.roll(step, axis)), planes.roll(-step, axis))
    return planes


def _greatest(values: Tensor) -> Tensor:
    """The PEAKS greatest of each picture's values (B, ...), in no order."""
    flat = values.flatten(1)
    if flat.is_cpu and len(flat) == 1:  # Those up to 1 don't count, and `topk` is slow.
        flat = torch.cat([flat[flat > 1], flat.amin(1)])[None]
    return flat.topk(min(PEAKS, flat.shape[1]), sorted=False).values


def _positive_pixels(plane: Tensor) -> tuple[Tensor, Tensor]:
    """The rows and columns where a sparse plane (H, W) of no negative value is above 0."""
    used = plane.amax(1).nonzero()[:, 0]
    rows, columns = plane[used].nonzero().T
    return used[rows], columns


def _pixel_means(atlas: Atlas, chart: Chart, u: Tensor, v: Tensor) -> Tensor:
    """Average an atlas over the N pixels of a chart that are centred on (u, v), as (1, C, N).

    The samples in each pixel form a Fibonacci lattice.
    """
    side = float(torch.maximum(*pixel_sides(chart, u, v)).median())
    ratio = side / pixel_pitch(atlas.source)
    count = max(1, min(round(SAMPLES_PER_PEAK * ratio**2), MAX_SAMPLES // len(u)))
    du = centres(count, u) / chart.width
    dv = (2 * ((torch.arange(count).to(u) * GOLDEN + 0.5) % 1) - 1) / chart.height
    mode: Interpolation = "nearest" if ratio > MIN_BOX_RATIO else "bilinear"

    at_once = 1 + SAMPLES_IN_FLIGHT // count
    means = []
    for some_u, some_v in zip(u.split(at_once), v.split(at_once), strict=True):
        directions = chart.directions(some_u[:, None] + du, some_v[:, None] + dv)
        means.append(atlas.blend(directions, mode).mean(-1))
    return torch.cat(means, -1)
