"""Turn the pixels that changed into regions. Masks are (1, 1, h, w), and lengths are pixels."""

from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...filters.spatial import Pad, blur, box_blur, dilate, erode, repeat_edges
from ..coarse_mask import connected_parts

CERTAIN = 1.7  # the significance that a region must reach somewhere, which noise seldom does
BROAD = 600  # or the sum over its pixels of squared significance above 1, its cluster mass
GAP = 8  # changes within twice this of each other are one region
MARGIN = 2  # how far a region is grown, to take in its outline
PARTS = 4  # regions within twice this of each other are parts of one object
SHORT_BORDER = 0.25  # of a picture's perimeter
FRINGE = 0.77  # the significance from which what adjoins a region may be more of it
MAX_FRINGE = 0.1  # of a region's power, from which a part of the edit is often missing


class Regions(NamedTuple):
    """The `mask` of what changed. If that `is_faint`, more of it may lie hidden in the noise."""

    mask: Tensor
    is_faint: bool = False


def significant_regions(significance: Tensor, is_flat: Tensor, pad: Pad) -> Regions:
    """Find the regions above 1 that are `CERTAIN` somewhere or are `BROAD`, and close their gaps.

    They include the pixels that they surround, where the picture `is_flat`.
    """
    power, wraps = significance[0, 0].square().cpu().numpy(), pad is not repeat_edges
    parts = connected_parts(power > 1, wraps)
    is_certain, is_broad = _sums(power > CERTAIN**2, parts) > 0, _sums(power - 1, parts) > BROAD
    is_changed = (is_certain | is_broad)[parts]
    changed = torch.from_numpy(is_changed).to(significance)[None, None]
    if not is_changed.any():
        return Regions(changed)
    closed = erode(dilate(changed, GAP + MARGIN, pad), GAP, pad)
    closed = with_flat_interior(closed > 0, is_flat).to(closed)
    is_kept = (closed[0, 0] > 0).cpu().numpy()
    return Regions(blur(closed, 1, pad), _is_faint(power, is_kept, wraps))


def _is_faint(power: np.ndarray, is_kept: np.ndarray, wraps: bool) -> bool:
    """Whether a region fades into a wide fringe, or one that is nearly `BROAD` was left out.

    A fringe is wide beside its own region, and then counts if it is broad or that is the main one.
    """
    parts = connected_parts(is_kept | (power > FRINGE**2), wraps)
    kept, fringe = _sums(power * is_kept, parts), _sums(power * ~is_kept, parts)
    fades = (kept > 0) & (fringe > MAX_FRINGE * kept) & ((fringe > BROAD) | (kept == kept.max()))
    is_nearly_broad = (kept == 0) & (_sums((power - 1).clip(0), parts) > BROAD / 2)
    return bool((fades | is_nearly_broad).any())


def _sums(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The sum of the values under each label, and 0 for the background."""
    sums = np.bincount(labels.ravel(), values.ravel())
    sums[0] = 0
    return sums


def flat_pixels(picture: Tensor, tolerance: float) -> Tensor:
    """Where a picture (1, 3, h, w) is within `tolerance` of the mean of its neighbours."""
    return (picture - box_blur(picture)).abs().amax(1, keepdim=True) < tolerance


def with_flat_interior(is_changed: Tensor, is_flat: Tensor) -> Tensor:
    """The changed pixels, and the flat ones that they surround.

    A blur or a fill can leave a flat part as it was, such as a clipped sign, and still cover it.
    """
    return is_changed | (enclosed(is_changed) & is_flat)


def enclosed(is_marked: Tensor) -> Tensor:
    """The unmarked pixels that marked ones surround, or cut off at a short run of the border."""
    labels = ndimage.label(~is_marked[0, 0].cpu().numpy())[0]
    border = np.concatenate([labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()])
    is_inner = np.bincount(border, minlength=labels.max() + 1) < SHORT_BORDER * len(border)
    is_inner[0] = False
    return torch.from_numpy(is_inner[labels]).to(is_marked.device)[None, None]


def strongest_region(changed: Tensor, strength: Tensor, pad: Pad) -> Tensor:
    """The one connected part of the mask `changed` that holds the most `strength`."""
    joined = (dilate(changed, PARTS, pad)[0, 0] > 0.5).cpu().numpy()
    labels = connected_parts(joined, wraps=pad is not repeat_edges)
    totals = _sums((changed * strength).cpu().numpy(), labels)
    chosen = torch.from_numpy((labels == totals.argmax()) & joined).to(changed)
    return changed * chosen


def keeps_structure(before: Tensor, after: Tensor, area: Tensor, least: float = 0.75) -> bool:
    """Whether each channel of `after` rises with that of `before`, as in the same scene."""
    weights = area / area.sum()
    first, second = (image - (image * weights).sum((2, 3), True) for image in (before, after))
    shared, *own = (
        (a * b * weights).sum((2, 3)) for a, b in ((first, second), (first,) * 2, (second,) * 2)
    )
    flat = 0.02**2  # two pictures with no structure agree
    return bool(((shared + flat) / ((own[0] * own[1]).sqrt() + flat)).mean() > least)
