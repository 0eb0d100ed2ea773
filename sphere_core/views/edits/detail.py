"""Tell where an edit left a picture's detail alone, so that what it hid stays hidden."""

import torch
from torch import Tensor

from ...filters.spatial import Pad, enlarge, erode, push_pull, ramp, scale

CELL = 4  # pixels: detail is what is finer than this, and it is compared over about twice this
ROUNDING_POWER = (0.3 / 255) ** 2
CLEAR_POWER = (3 / 255) ** 2  # from which detail is evidence, whatever lies around it
MIN_GAIN = 0.25  # what is dimmed further counts as painted over
INTACT = (0.55, 0.8)  # the likeness over which finer detail comes back. A blur of 1 pixel has 0.55.


def detail_likeness(before: Tensor, after: Tensor, changed: Tensor, pad: Pad) -> Tensor:
    """How much (1, 1, h, w) of the detail of `before` is still in `after`, from 0 to 1.

    It is the lower of their local correlation and of the slope of one on the other, beyond any
    dimming. So a tint gives 1, and a blur, a fill or a clone gives 0. A flat or clipped part holds
    no evidence, and takes that of the nearest detail in the mask `changed`.
    """
    size = before.shape[-2:]
    cells = torch.Size(-(-side // CELL) for side in size)
    greys = torch.cat([picture.clamp(0, 1).mean(1, True) for picture in (before, after)], 1)
    means = scale(greys, cells)
    old, new = (greys - scale(means, size)).split(1, 1)
    products = scale(torch.cat([old * new, old * old, new * new], 1), cells) + ROUNDING_POWER
    shared, old_power, new_power = products.split(1, 1)
    gain = _dimming(*means.split(1, 1))
    likeness = shared / torch.maximum(gain * old_power, (old_power * new_power).sqrt())

    power = old_power.maximum(new_power)
    evidence = scale(changed, cells) * power / (power + CLEAR_POWER)
    filled = push_pull(likeness.clamp(0, 1) * evidence, evidence, max(cells), pad)
    return enlarge(erode(filled, 1, pad), size, pad)


def kept_detail(before: Tensor, after: Tensor, changed: Tensor, pad: Pad) -> Tensor:
    """The share (1, 1, h, w) of the panorama's finer detail that belongs in a changed part."""
    size = before.shape[-2:]
    cells = torch.Size(-(-side // CELL) for side in size)
    means = (scale(picture.clamp(0, 1).mean(1, True), cells) for picture in (before, after))
    intact = ramp(detail_likeness(before, after, changed, pad), *INTACT)
    return intact * enlarge(_dimming(*means), size, pad)


def _dimming(before: Tensor, after: Tensor) -> Tensor:
    """The gain on detail that the local means of two pictures imply, up to 1."""
    return ((after + 0.01) / (before + 0.01)).clamp(MIN_GAIN, 1)
