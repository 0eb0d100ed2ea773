"""Take back the mixed colours that flat filters draw along the borders of labels."""

import torch
from torch import Tensor

from ..filters.inpainting.smooth import fill_nearest
from ..frames.recognition import MOST_LABELS

MIN_PURE_SHARE = 0.5  # of a tile's pixels that hold a label, if it is still a map of labels
SOLID_SIDE = 3  # pixels: a new colour is a label if it fills a square of this side somewhere


def unmix_labels(before: Tensor, after: Tensor) -> Tensor | None:
    """An edited tile of labels (1, 3, h, w), in which each mixed pixel takes the nearest label.

    A label is a colour of `before`, with its exact value, or a new one that is solid somewhere.
    The result is None if the tile has become a picture.
    """
    old_codes, new_codes = _codes(before), _codes(after)
    squares = new_codes.unfold(0, SOLID_SIDE, 1).unfold(1, SOLID_SIDE, 1)
    solid = squares[..., 0, 0][squares.amin((2, 3)) == squares.amax((2, 3))].unique()
    palette, labels = old_codes.flatten().unique(return_inverse=True)
    is_old = torch.isin(new_codes, palette)
    is_pure = is_old | torch.isin(new_codes, solid)
    new_labels = int((~torch.isin(solid, palette)).sum())
    if is_pure.float().mean() < MIN_PURE_SHARE or new_labels > MOST_LABELS:
        return None
    colours = before.new_empty(3, len(palette))
    colours[:, labels] = before[0].flatten(1)
    old_colours = colours[:, torch.searchsorted(palette, new_codes).clamp_(max=len(palette) - 1)]
    return fill_nearest(torch.where(is_old, old_colours, after), is_pure[None, None])


def _codes(pixels: Tensor) -> Tensor:
    """One integer (h, w) for each colour, which a filter's rounding errors don't change."""
    red, green, blue = (pixels[0] * 65535).round().long()
    return torch.add(blue, (red << 40) + (green << 20))
