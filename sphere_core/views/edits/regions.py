"""Find what a model changed in a picture that its VAE redrew all over.

Lengths are pixels, since a VAE's errors are a few pixels wide. Pictures are (1, 3, h, w) in 0..1.
"""

import numpy as np
import torch
from torch import Tensor

from ...filters.spatial import Pad, blur, dilate, erode, ramp, repeat_edges
from ..coarse_mask import connected_parts

VAE_NOISE = 1.5  # differences finer than this are the VAE's
WINDOW = 3.0  # the deviation of local statistics
NOISE_FLOOR = (0.02, 0.08)  # bounds on the difference that counts as no change
DETAIL = (0.4, 1.35)  # the power of fine detail after a VAE or a scaler, over that before
SPREAD = 32  # how far a change can spread through faint differences
MARGIN = 2  # how far it is then grown, to take in its outline
PARTS = 4  # changes within twice this of each other are parts of one object


def changed_content(before: Tensor, after: Tensor, area: Tensor, pad: Pad) -> Tensor:
    """A mask (1, 1, h, w) of where the content differs, by hysteresis.

    A VAE repaints fine texture, so only a difference well above the local contrast starts a
    region. The region then spreads through fainter differences, such as the object's shadow.
    `area` is each pixel's relative solid angle, and 0 where `before` is unknown.
    """
    difference = _local_power(blur(after - before, VAE_NOISE, pad), VAE_NOISE, pad).sqrt()
    floor = (3 * difference[area > 0].median()).nan_to_num().clamp(*NOISE_FLOOR)
    powers = [_local_power(_texture(picture, pad), WINDOW, pad) for picture in (before, after)]
    contrast = torch.minimum(*powers).sqrt()
    stretch = 1 if pad is repeat_edges else 2 - area  # near a pole, a pixel averages less
    region = (difference > stretch * (1.3 * floor + 1.5 * contrast)).to(before)
    faint = ramp(difference / (floor + 0.5 * contrast), 0.8, 1)
    for _ in range(SPREAD // 2):
        region = torch.minimum(dilate(region, 2, pad), faint)
    return blur(dilate(region, MARGIN, pad), 1, pad)


def strongest_region(changed: Tensor, strength: Tensor, pad: Pad) -> Tensor:
    """The one connected part of the mask `changed` that holds the most `strength`."""
    joined = (dilate(changed, PARTS, pad)[0, 0] > 0.5).cpu().numpy()
    labels = connected_parts(joined, wraps=pad is not repeat_edges)
    totals = np.bincount(labels.ravel(), (changed * strength).flatten().cpu().numpy())
    totals[0] = 0
    chosen = torch.from_numpy((labels == totals.argmax()) & joined).to(changed)
    return changed * chosen


def shared_texture(before: Tensor, after: Tensor, pad: Pad) -> Tensor:
    """A mask (1, 1, h, w) of where both show the same pattern, whatever their brightness."""
    first, second = (_texture(blur(picture, VAE_NOISE, pad), pad) for picture in (before, after))
    shared = blur((first * second).mean(1, keepdim=True), WINDOW, pad)
    total = _local_power(first, WINDOW, pad) + _local_power(second, WINDOW, pad)
    return blur(erode(ramp(2 * shared / (total + 1e-5), 0.6, 0.8), MARGIN, pad), 1, pad)


def keeps_structure(before: Tensor, after: Tensor, area: Tensor, least: float = 0.75) -> bool:
    """Whether each channel of `after` rises with that of `before`, as in the same scene."""
    weights = area / area.sum()
    first, second = (image - (image * weights).sum((2, 3), True) for image in (before, after))
    shared, *own = (
        (a * b * weights).sum((2, 3)) for a, b in ((first, second), (first,) * 2, (second,) * 2)
    )
    flat = 0.02**2  # two pictures with no structure agree
    return bool(((shared + flat) / ((own[0] * own[1]).sqrt() + flat)).mean() > least)


def changes_detail(before: Tensor, after: Tensor) -> bool:
    """Whether most of a picture has clearly more or less fine detail, which no VAE gives it."""
    old, new = (
        _local_power(p - blur(p, 2), 4 * WINDOW, repeat_edges) for p in (before.clamp(0, 1), after)
    )
    busy = old >= old.median()
    return not DETAIL[0] < ((new[busy] + 1e-7) / (old[busy] + 1e-7)).median() < DETAIL[1]


def _texture(image: Tensor, pad: Pad) -> Tensor:
    return image - blur(image, WINDOW, pad)


def _local_power(image: Tensor, sigma: float, pad: Pad) -> Tensor:
    return blur(image.square().mean(1, keepdim=True), sigma, pad)
