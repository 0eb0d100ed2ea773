"""Turn the pixels that changed into regions. Masks are (1, 1, h, w), and lengths are pixels."""

from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...filters.spatial import Pad, blur, box_blur, dilate, erode, repeat_edges
from ..coarse_mask import connected_parts

CERTAIN = 1.7  # the significance that a region must reach somewhere, which noise seldom does
CLEAR = 3  # the root mean square significance from which an edit's energy is safely above noise
GAP = 8  # changes within twice this of each other are one region
MARGIN = 2  # how far a region is grown, to take in its outline
PARTS = 4  # regions within twice this of each other are parts of one object
SHORT_BORDER = 0.25  # of a picture's perimeter
FRINGE = 0.7  # the significance from which what adjoins a region may be more of it
MAX_FRINGE = 0.2  # of a faint region's area, from which a part of the edit is often missing


class Regions(NamedTuple):
    """The `mask` of what changed. If that `is_faint`, more of it may lie hidden in the noise."""

    mask: Tensor
    is_faint: bool = False


def significant_regions(significance: Tensor, is_flat: Tensor, pad: Pad) -> Regions:
    """Find the regions above 1 that reach `CERTAIN`, by hysteresis, and close their gaps.

    They include the pixels that they surround, where the picture `is_flat`.
    They are faint if they are weak, both mostly and on average, and fade into a wide fringe.
    """
    values = significance[0, 0].cpu().numpy()
    is_certain = values > CERTAIN
    is_changed = _connected_to(is_certain, values > 1, pad)
    changed = torch.from_numpy(is_changed).to(significance)[None, None]
    if not is_changed.any():
        return Regions(changed)
    closed = erode(dilate(changed, GAP + MARGIN, pad), GAP, pad)
    closed = with_flat_interior(closed > 0, is_flat).to(closed)
    is_kept = (closed[0, 0] > 0).cpu().numpy()
    fringe = _connected_to(is_certain, values > FRINGE, pad) & ~is_kept
    inside = values[is_changed]
    is_weak = np.median(inside) < CERTAIN and np.square(inside).mean() < CLEAR**2
    return Regions(
        blur(closed, 1, pad), bool(is_weak and fringe.sum() > MAX_FRINGE * is_kept.sum())
    )


def _connected_to(seeds: np.ndarray, marked: np.ndarray, pad: Pad) -> np.ndarray:
    """The connected parts of the booleans `marked` that hold one of the `seeds`."""
    labels = connected_parts(marked, wraps=pad is not repeat_edges)
    has_seed = np.bincount(labels[seeds], minlength=labels.max() + 1) > 0
    return np.asarray(has_seed[labels])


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
    totals = np.bincount(labels.ravel(), (changed * strength).flatten().cpu().numpy())
    totals[0] = 0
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
