"""How likely each pixel of the nadir's view is to show the support, or its shadow."""

import math
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ...filters.spatial import scale
from .network import FIST_SIDE, VIEW, NetworkName, bundled_network, network_input, view_offsets
from .regions import LIKELY, POSSIBLE, area, parts_of
from .views import middle_of

SIZE = torch.Size((VIEW.height, VIEW.width))
FLIPS = ((), (2,), (3,), (2, 3))  # of the view. Where their answers differ, the mean is unsure.
# Tuned on 25 real cameras' nadirs, and those supports pasted on clean floors.
CLOSE_SIDE = 160  # pixels of a close look
TURNS = ((0, 1), (135, -1), (270, -1), (45, 1))  # of a close look: degrees, and -1 for a mirror
ZOOMS = (0.75, 1, 1.4, 2)
CLOSENESS = 4  # the power of its zoom, and of its share of a part, by which a look counts
# Tuned on one hand-held clip, against 140 nadirs with no fist.
SURE_FIST = 0.98  # the probability of its core. A wooden table reaches 0.97.
SMALLEST_FIST = 500  # square degrees of that core. The other network finds smaller hands.
FIST_POWER = 4  # of its probability, which spills on to a plain floor


class Chances(NamedTuple):
    """The probabilities (h, w) of `support` and of `shadow`.

    `possible` is that of support, or that of the first look where this was higher.
    """

    support: np.ndarray
    shadow: np.ndarray
    possible: np.ndarray


def chances_of(view: Tensor) -> Chances:
    """Look at the whole of a fine view (1, 3, H, W), and then at its middle at several scales.

    A close look outlines a small support best, and leaves out what only touches it. But it loses
    a large one, so for each part of the first look, it counts as far as it sees that part.
    """
    support, shadow = _whole_look("support", scale(view, SIZE)).numpy()
    parts = parts_of(support, POSSIBLE)
    nearest = _nearest_parts(parts)
    total, weights = support.copy(), np.ones_like(support)
    for zoom in ZOOMS:
        close, is_seen = _close_look(view, zoom)
        shares = [np.minimum(close, support)[part].sum() / support[part].sum() for part in parts]
        trust = zoom * np.array(shares or [1])  # for each part
        weight = is_seen * trust[nearest] ** CLOSENESS
        total += weight * close
        weights += weight
    fused = np.maximum(total / weights, _fist_chances(view))
    shadow += support * (fused <= LIKELY)  # The shadow of a head may pass for either.
    return Chances(fused, shadow, np.maximum(fused, support))


def quick_chances(view: Tensor) -> np.ndarray:
    """The probabilities (h, w) of support alone, in an eighth of the time of `chances_of`."""
    close, _ = _close_look(view, zoom=1)
    chances: np.ndarray = np.maximum(close, _fist_chances(view))
    return chances


def _fist_chances(view: Tensor) -> np.ndarray:
    """The probabilities (h, w) of a fist that fills the nadir, which are 0 unless that is sure."""
    small = scale(view, torch.Size((FIST_SIDE, FIST_SIDE)))
    chances: np.ndarray = scale(_whole_look("fist", small)[None], SIZE)[0, 0].numpy()
    if area(chances > SURE_FIST) < SMALLEST_FIST:
        return np.zeros_like(chances)
    sharpened: np.ndarray = chances**FIST_POWER
    return sharpened


def _nearest_parts(parts: list[np.ndarray]) -> np.ndarray:
    """The index (h, w) of the part that lies nearest to each pixel."""
    if len(parts) < 2:
        return np.zeros(SIZE, int)
    _, places = ndimage.distance_transform_edt(~np.any(parts, 0), return_indices=True)
    indices: np.ndarray = np.argmax(parts, 0)[tuple(places)]
    return indices


def _whole_look(name: NetworkName, view: Tensor) -> Tensor:
    """A network's mean probabilities (classes, h, w) over the mirror images of a view."""
    flipped = torch.cat([view.flip(axes) for axes in FLIPS])
    logits = _logits(name, flipped, view_offsets(view.shape[-1]))
    restored = [each.flip(axes) for each, axes in zip(logits.split(1), FLIPS, strict=True)]
    return torch.cat(restored).sigmoid().mean(0)


def _close_look(view: Tensor, zoom: float) -> tuple[np.ndarray, np.ndarray]:
    """The mean probabilities (h, w) of support in turned crops, and whether any holds a pixel."""
    extent = CLOSE_SIDE / VIEW.width / zoom  # of a crop, as a share of the view
    turns = torch.stack([_turn(*each) for each in TURNS])
    side = round(VIEW.width * zoom)
    source = scale(view, torch.Size((side, side))).expand(len(turns), -1, -1, -1)
    crops = _warped(source, turns * extent, CLOSE_SIDE, "bicubic").clamp(min=0)
    chances = _logits("support", crops, middle_of(view_offsets(), CLOSE_SIDE))[:, :1].sigmoid()
    planes = torch.cat([chances, torch.ones_like(chances)], 1)
    total, count = _warped(planes, turns.mT / extent, VIEW.width, "bilinear").sum(0).numpy()
    return total / count.clip(1e-3), count > 0.5


def _turn(degrees: float, mirror: int) -> Tensor:
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return torch.tensor([[mirror * cosine, -sine], [mirror * sine, cosine]])


def _warped(planes: Tensor, matrices: Tensor, side: int, mode: str) -> Tensor:
    """Squares whose points, from -1 to 1, the `matrices` (B, 2, 2) take to those of the planes."""
    grid = F.affine_grid(F.pad(matrices, [0, 1]), [len(planes), 1, side, side], align_corners=False)
    return F.grid_sample(planes, grid, mode, align_corners=False)


@torch.no_grad()
def _logits(name: NetworkName, views: Tensor, offsets: Tensor) -> Tensor:
    features = network_input(views, offsets.expand(len(views), -1, -1, -1))
    logits: Tensor = bundled_network(name)(features.contiguous(memory_format=torch.channels_last))
    return logits
