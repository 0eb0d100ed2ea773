"""Find where a view was edited, by comparing it with the view as it was extracted."""

import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ..flat import grow, scale, soften

ROUNDING = 1.5 / 255  # what a trip through an 8-bit file can change
GAP = 2  # changes this close are one region, which then grows by as much


def changed_region(view: Tensor, extracted: Tensor) -> Tensor:
    """A mask (1, 1, h, w) for a `view` (1, C, h, w), which may have been scaled since.

    Highlights that an editor only clipped are no change.
    """
    size = view.shape[-2:]
    if size == extracted.shape[-2:]:
        differs = _differs(view, extracted, ROUNDING)
    else:  # every scaler treats fine texture in its own way, so allow for that
        common = torch.Size(map(min, size, extracted.shape[-2:]))
        new, old = (scale(picture, common) for picture in (view, extracted))
        texture = grow((old - soften(old)).abs().amax(1, keepdim=True), 2)
        differs = _differs(soften(new), soften(old), ROUNDING + 0.5 * texture)
        differs = F.interpolate(differs, size, mode="nearest-exact")
    region = torch.maximum(differs, _flat_paint(view, differs))
    return 1 - grow(1 - grow(region, 2 * GAP), GAP)


def _differs(new: Tensor, old: Tensor, tolerance: Tensor | float) -> Tensor:
    difference = torch.minimum((new - old).abs(), (new - old.clamp(0, 1)).abs())
    return (difference > tolerance + 1e-3 * old.abs()).any(1, keepdim=True).to(new)


def _flat_paint(view: Tensor, differs: Tensor) -> Tensor:
    """Whole patches of one exact colour, if some of the patch is new.

    Paint can match the view beneath it by chance, where the panorama has finer texture to hide.
    """
    flat = ((grow(view, 1) + grow(-view, 1)).amax(1) < 1e-5)[0].cpu().numpy()
    patches = ndimage.binary_propagation(flat & (differs[0, 0] > 0).cpu().numpy(), mask=flat)
    return grow(torch.from_numpy(patches).to(view)[None, None], 1)
