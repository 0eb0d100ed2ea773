"""Turn the pixels that changed into regions. Masks are (1, 1, h, w), and lengths are pixels."""

from collections.abc import Callable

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
PAINT = 0.1 / 255  # a roughness that a photograph exceeds, and a painted patch does not
NEARLY_BROAD = 0.7 * BROAD  # the cluster mass from which a region that was left out is reported


def significant_pixels(significance: Tensor, pad: Pad) -> tuple[Tensor, bool]:
    """The regions above 1 that are `CERTAIN` somewhere or are `BROAD`.

    Also returns whether another is `NEARLY_BROAD`.
    """
    power = significance[0, 0].square().cpu().numpy()
    parts = connected_parts(power > 1, wraps=pad is not repeat_edges)
    masses = label_sums(power - 1, parts)
    is_changed = (label_sums(power > CERTAIN**2, parts) > 0) | (masses > BROAD)
    has_runner_up = bool((masses[~is_changed] > NEARLY_BROAD).any())
    return _marking(is_changed, parts, significance), has_runner_up


def with_covered_paint(is_changed: Tensor, before: Tensor, pad: Pad) -> Tensor:
    """The changed pixels, and all of any patch of one colour in `before` that they mostly cover.

    Otherwise a painted disc would be left wherever what replaced it has much the same colour.
    """
    is_paint = flat_pixels(before, PAINT)[0, 0].cpu().numpy()
    patches = connected_parts(is_paint, wraps=pad is not repeat_edges)
    is_covered = label_sums(is_changed[0, 0].cpu().numpy() - np.float32(0.5), patches) > 0
    return is_changed | _marking(is_covered, patches, is_changed)


def closed_regions(is_changed: Tensor, find_flat: Callable[[], Tensor], pad: Pad) -> Tensor:
    """A soft mask of the changed pixels, with their gaps closed and a margin.

    It includes the flat pixels that they surround.
    """
    if not is_changed.any():
        return is_changed.float()
    closed = erode(dilate(is_changed.float(), GAP + MARGIN, pad), GAP, pad)
    return blur(with_flat_interior(closed > 0, find_flat).float(), 1, pad)


def label_sums(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The sum of the values under each label, and 0 for the background."""
    is_labelled = labels > 0
    return np.bincount(labels[is_labelled], values.reshape(labels.shape)[is_labelled], minlength=1)


def flat_pixels(picture: Tensor, tolerance: float) -> Tensor:
    """Where a picture (1, 3, h, w) is within `tolerance` of the mean of its neighbours."""
    return box_blur(picture).sub_(picture).abs_().amax(1, keepdim=True) < tolerance


def with_flat_interior(is_changed: Tensor, find_flat: Callable[[], Tensor]) -> Tensor:
    """The changed pixels, and the flat ones that they surround.

    A blur or a fill can leave a flat part as it was, such as a clipped sign, and still cover it.
    """
    is_inner = enclosed(is_changed)
    return is_changed | (is_inner & find_flat()) if is_inner.any() else is_changed


def enclosed(is_marked: Tensor) -> Tensor:
    """The unmarked pixels that marked ones surround, or cut off at a short run of the border."""
    marked = is_marked[0, 0].cpu().numpy()
    if marked.all() or not marked.any():
        return torch.zeros_like(is_marked)
    labels, count = ndimage.label(~marked)
    border = np.concatenate([labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()])
    is_inner = np.bincount(border, minlength=count + 1) < SHORT_BORDER * len(border)
    is_inner[0] = False
    return _marking(is_inner, labels, is_marked)


def _marking(is_chosen: np.ndarray, labels: np.ndarray, like: Tensor) -> Tensor:
    """Booleans (1, 1, h, w), on the device of `like`, for the pixels whose label `is_chosen`."""
    pixels = is_chosen.take(labels) if is_chosen.any() else np.zeros(labels.shape, bool)
    return torch.from_numpy(pixels).to(like.device)[None, None]


def strongest_region(changed: Tensor, strength: Tensor, pad: Pad) -> Tensor:
    """The one connected part of the mask `changed` that holds the most `strength`."""
    joined = (dilate(changed, PARTS, pad)[0, 0] > 0.5).cpu().numpy()
    labels = connected_parts(joined, wraps=pad is not repeat_edges)
    totals = label_sums((changed * strength).cpu().numpy(), labels)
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
