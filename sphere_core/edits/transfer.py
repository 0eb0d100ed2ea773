"""Carry an edit from a small panorama to the large one that it was made from.

Lengths are in pixels of the small panorama, since a VAE's errors are a few pixels wide.
"""

import torch
from torch import Tensor

from .filters import blur, dilate, ramp, resize
from .tone import apply_tone, fit_tone

GRAIN = 1.5  # differences finer than this are the VAE's
WINDOW = 3.0  # the reach of local statistics
NOISE_FLOOR = (0.02, 0.07)  # bounds on the difference that counts as no change
MARGIN = 4  # how far a change is grown, to take in its outline and its faint edge


def transfer_edit(original: Tensor, before: Tensor, after: Tensor) -> Tensor:
    """Make the edit from `before` to `after` on `original`, which is `before` but larger.

    All are panoramas (B, 3, H, W). A change of colour is applied to the original's own pixels.
    Where the content changed, `after` replaces them, so nothing of a removed object is left.
    """
    scenes = zip(original, before, after, strict=True)
    return torch.cat([_transfer(*(image[None] for image in scene)) for scene in scenes])


def _transfer(original: Tensor, before: Tensor, after: Tensor) -> Tensor:
    tone = fit_tone(blur(before, GRAIN)[0], blur(after, GRAIN)[0])
    before = apply_tone(before[0], tone)[None].clamp(0, 1)
    changed, relit = _compare(blur(before, GRAIN), blur(after, GRAIN))

    # original -> after where changed, plus the original's fine detail where it is only relit
    replaced, addition = changed * (1 - relit), changed * (after - relit * before)
    result = apply_tone(original[0], tone)[None].clamp_(0, 1)
    result *= 1 - resize(replaced, original, "sharp")
    return result.add_(resize(addition, original, "sharp")).clamp_(0, 1)


def _compare(before: Tensor, after: Tensor) -> tuple[Tensor, Tensor]:
    """Masks (1, 1, h, w): where the pictures differ, and where they still share their texture."""
    difference = _local_power(after - before).sqrt()
    textures = [image - blur(image, WINDOW) for image in (before, after)]
    contrast, new_contrast = (_local_power(texture).sqrt() for texture in textures)

    # A VAE errs in proportion to the contrast, and some models more than others.
    floor = (2 * difference.median()).clamp(*NOISE_FLOOR)
    tolerance = floor + torch.minimum(contrast, new_contrast)
    changed = blur(dilate(ramp(difference / tolerance, 1, 1.3), MARGIN), GRAIN)

    shared = blur((textures[0] * textures[1]).mean(1, keepdim=True), WINDOW)
    likeness = 2 * shared / (contrast.square() + new_contrast.square() + 1e-5)
    relit = blur(1 - dilate(1 - ramp(likeness, 0.6, 0.8), MARGIN), GRAIN)
    return changed, relit


def _local_power(image: Tensor) -> Tensor:
    return blur(image.square().mean(1, keepdim=True), WINDOW)
