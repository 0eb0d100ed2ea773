"""Carry an edit from a small panorama to the large one that it was made from.

Lengths are in pixels of the small panorama, since a VAE's errors are a few pixels wide.
"""

import torch
from torch import Tensor

from ..metrics.fidelity import row_areas
from .filters import blur, dilate, ramp, resize
from .tone import apply_tone, fit_tone, keeps_structure

GRAIN = 1.5  # differences finer than this are the VAE's
WINDOW = 3.0  # the reach of local statistics
NOISE_FLOOR = (0.02, 0.08)  # bounds on the difference that counts as no change
SPREAD = 32  # how far a change can spread through faint differences
MARGIN = 2  # how far it is then grown, to take in its outline
BLACK = 0.002  # a model fills what is pure black, so that says nothing of the edit's tone


def transfer_edit(original: Tensor, before: Tensor, after: Tensor) -> Tensor:
    """Make the edit from `before` to `after` on `original`, which is `before` but larger.

    All are panoramas (B, 3, H, W). A change of colour is applied to the original's own pixels.
    Where the content changed, `after` replaces them, so nothing of a removed object is left.
    """
    scenes = zip(original, before, after, strict=True)
    return torch.cat([_transfer(*(image[None] for image in scene)) for scene in scenes])


def _transfer(original: Tensor, before: Tensor, after: Tensor) -> Tensor:
    holes = dilate((before.amax(1, keepdim=True) < BLACK).to(before), 3 * MARGIN)
    area = row_areas(before) * (1 - holes[0, 0])
    pair = blur(before, GRAIN)[0], blur(after, GRAIN)[0]
    tone = fit_tone(*pair, area) if area.any() else before.new_zeros(7, 3)
    if tone.any() and not keeps_structure(*pair, area):  # a new picture, as from a depth map
        return resize(after, original, "sharp").clamp(0, 1)
    before = apply_tone(before[0], tone)[None].clamp(0, 1)
    changed, relit = _changed(before, after, area > 0), _shared_texture(before, after)

    # original -> after where changed, plus the original's fine detail where it is only relit
    replaced, addition = changed * (1 - relit), changed * (after - relit * before)
    result = apply_tone(original[0], tone)[None].clamp_(0, 1)
    result *= 1 - resize(replaced, original, "sharp")
    return result.add_(resize(addition, original, "sharp")).clamp_(0, 1)


def _changed(before: Tensor, after: Tensor, known: Tensor) -> Tensor:
    """A mask (1, 1, h, w) of where the content differs, by hysteresis.

    A VAE repaints fine texture, so only a difference well above the local contrast starts a
    region. The region then spreads through fainter differences, such as the object's shadow.
    """
    difference = _local_power(blur(after - before, GRAIN), GRAIN).sqrt()
    floor = (3 * difference[..., known].median()).nan_to_num().clamp(*NOISE_FLOOR)
    contrast = torch.minimum(*(_local_power(_texture(x), WINDOW).sqrt() for x in (before, after)))
    stretch = 2 - row_areas(before)  # near a pole, a pixel averages less of the sphere
    region = (difference > stretch * (1.3 * floor + 1.5 * contrast)).to(before)
    faint = ramp(difference / (floor + 0.5 * contrast), 0.8, 1)
    for _ in range(SPREAD // 2):
        region = torch.minimum(dilate(region, 2), faint)
    return blur(dilate(region, MARGIN), 1)


def _shared_texture(before: Tensor, after: Tensor) -> Tensor:
    """A mask (1, 1, h, w) of where both show the same pattern, whatever their brightness."""
    first, second = (_texture(blur(image, GRAIN)) for image in (before, after))
    shared = blur((first * second).mean(1, keepdim=True), WINDOW)
    likeness = 2 * shared / (_local_power(first, WINDOW) + _local_power(second, WINDOW) + 1e-5)
    return blur(1 - dilate(1 - ramp(likeness, 0.6, 0.8), MARGIN), 1)


def _texture(image: Tensor) -> Tensor:
    return image - blur(image, WINDOW)


def _local_power(image: Tensor, reach: float) -> Tensor:
    return blur(image.square().mean(1, keepdim=True), reach)
