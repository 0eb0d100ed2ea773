"""Follow a tint under the noise, and tell when an edit and the noise are too close to part.

An edit's change is coherent: neighbouring pixels change alike, where noise cancels. So all is
measured on the means of small cells. Pictures are (1, 3, h, w), and masks are (1, 1, h, w). The
constants were tuned with `benchmarks/edits.py`, on 32 photographs and ten rooms of Poly Haven.
"""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...filters.spatial import Pad, blur, repeat_edges, scale
from ..coarse_mask import connected_parts
from .noise import STEP
from .regions import label_sums

CELL = 4  # pixels
MIN_TINT = 40  # cells, from which a region's gain is measured
TINT_FIT = 0.5  # the share of a region's change that one gain explains, if it is a tint
TINT_SHARE = 0.4  # of that gain, from which a cell is more likely tinted than not
TINT_SMOOTHING = 1.5  # cells
FRINGE = 0.77  # the significance from which what adjoins a region may be more of it
MAX_DROPPED = 0.004  # the fringe's coherent power over the power kept. Most of a loss is unseen.
TAIL = 4  # cells, over which a region's change is continued outwards
MAX_TAIL = 0.002  # the power of that continuation, over the power kept
WEAK = 2.2  # the mean squared significance below which a region may be all noise
MAX_NOISE = 0.3 * STEP  # the incoherent change of weak regions, as a mean over the picture


class Difference:
    """What changed from `before` to `after`, and its `significance`, in cells."""

    def __init__(self, before: Tensor, after: Tensor, significance: Tensor, pad: Pad) -> None:
        self.size, self.pad = before.shape[-2:], pad
        difference = after - before
        self.before, self.mean = _cells(before), _cells(difference)
        self.power = _cells(difference.square().sum(1, keepdim=True))
        self.incoherent = (_cells(difference.abs()) - self.mean.abs()).mean(1, keepdim=True)
        self.significance = _cells(significance)

    def with_whole_tints(self, is_changed: Tensor) -> Tensor:
        """The changed pixels, and those adjoining a tint that show its gain.

        A gain changes a dark or busy part by less than the noise there. Once the gain is known
        from a clearer part, a matched filter finds it.
        """
        is_seed = _cells(is_changed.float()) > 0.5
        if not is_seed.any():
            return is_changed
        tint = self.before * self._nearest_gains(self._parts(is_seed))
        evidence = (tint * (self.mean - TINT_SHARE * tint)).sum(1, keepdim=True)
        shows_gain = blur(evidence, TINT_SMOOTHING, self.pad) > (STEP / 2) ** 2
        grown = self._adjoining(is_seed, shows_gain) & shows_gain
        return is_changed | (scale(grown.float(), self.size) > 0.5)

    def is_partly_dropped(self, mask: Tensor) -> bool:
        """Whether a coherent change goes on beyond the `mask`, and matters beside what it holds."""
        is_kept = _cells(mask) > 0.1
        fringe = self._adjoining(is_kept, self.significance > FRINGE) & ~is_kept
        dropped = blur(self.mean * ~is_kept, 1, self.pad).square() * fringe
        return bool(dropped.sum() > MAX_DROPPED * (self.power * is_kept).sum())

    def is_cut_short(self, mask: Tensor) -> bool:
        """Whether the change just outside the `mask` continues that inside, as a glow's tail does.

        The one is projected on the other, so that noise cancels however faint the tail is.
        """
        is_kept = _cells(mask) > 0.1
        continued = blur(self.mean * is_kept, TAIL, self.pad) * ~is_kept
        tail = (self.mean * continued).sum().clamp(min=0).square()
        return bool(tail > MAX_TAIL * continued.square().sum() * (self.power * is_kept).sum())

    def carries_noise(self, mask: Tensor) -> bool:
        """Whether the `mask` has weak regions that bring back much incoherent change."""
        parts = self._parts(_cells(mask) > 0.5)
        is_weak = label_sums(_array(self.significance.square()) - WEAK, parts) < 0
        return bool((_array(self.incoherent) * is_weak[parts]).mean() > MAX_NOISE)

    def _nearest_gains(self, parts: np.ndarray) -> Tensor:
        """For each cell, the nearest part's least-squares gain less 1, or 0 if that is no tint."""
        shared, power, change = (
            np.stack([label_sums(plane, parts) for plane in product[0].cpu().numpy()])
            for product in (self.mean * self.before, self.before.square(), self.mean.square())
        )
        gains = shared / (power + STEP**2)
        fits = (gains * shared).sum(0) > TINT_FIT * change.sum(0)
        is_tint = fits & (np.bincount(parts.ravel()) >= MIN_TINT)
        _, (rows, columns) = ndimage.distance_transform_edt(parts == 0, return_indices=True)
        return torch.from_numpy((gains * is_tint)[:, parts[rows, columns]]).to(self.mean)

    def _adjoining(self, seeds: Tensor, marked: Tensor) -> Tensor:
        """The `seeds`, and the `marked` cells that are connected to them."""
        parts = self._parts(seeds | marked)
        has_seed = label_sums(_array(seeds), parts) > 0
        return torch.from_numpy(has_seed[parts]).to(seeds.device)[None, None]

    def _parts(self, marked: Tensor) -> np.ndarray:
        return connected_parts(_array(marked), wraps=self.pad is not repeat_edges)


def _cells(planes: Tensor) -> Tensor:
    return scale(planes, torch.Size(-(-side // CELL) for side in planes.shape[-2:]))


def _array(plane: Tensor) -> np.ndarray:
    return plane[0, 0].cpu().numpy()
