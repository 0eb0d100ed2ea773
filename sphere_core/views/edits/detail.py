"""Tell where an edit left a picture's detail alone, so that what it hid stays hidden."""

import torch
from torch import Tensor

from ...filters.colour import clipped_grey, luminance
from ...filters.spatial import (
    Pad,
    blur,
    box_blur,
    enlarge,
    erode,
    largest_in_cells,
    push_pull,
    ramp,
    scale,
)
from .changes import ROUNDING
from .lighting import CLIPPED
from .regions import enclosed

CELL = 4  # pixels: detail is what is finer than this, and it is compared over about twice this
ROUNDING_POWER = (0.3 / 255) ** 2
CLEAR_POWER = (3 / 255) ** 2  # from which detail is evidence, whatever lies around it
EDGE_POWER = (8 / 255) ** 2  # from which detail is an edge, which no codec removes
GAIN_SAMPLES = 96  # across a picture, that its brightening is measured at
MIN_GAIN = 0.25  # what is dimmed further counts as painted over
INTACT = (0.55, 0.8)  # the likeness over which finer detail comes back
# The share of an edge's detail below which it was blurred. At 0.8, a JPEG of quality 75 is.
SOFTENED = 0.7
COVERED = 0.45  # the likeness below which a part was blurred or painted over
LOSS_SIGMA = 2  # pixels, over which the share of detail that was lost is measured
FAINT_POWER = 3e-8  # of detail that is too faint to be lost


def kept_detail(before: Tensor, after: Tensor, changed: Tensor, pad: Pad) -> Tensor:
    """The share (1, 1, h, w) of the panorama's finer detail that belongs in the mask `changed`."""
    likeness, gain = _likeness(before, after, changed, pad)
    return enlarge(ramp(likeness, *INTACT) * gain, before.shape[-2:], pad)


def lost_detail(before: Tensor, after: Tensor, pad: Pad) -> Tensor:
    """The share (eyes, 1, s, s) of the highest frequencies of `before` that `after` has lost.

    Under a blur or a fill that is all of them, even where the view was too coarse to show any.
    Unlike `kept_detail`, it needs no mask and measures only what was removed, so it suits a
    difference that is added whole. On tiles under a gamma of 0.6, it is 6 dB nearer the truth.
    """
    eyes = zip(before.split(1), after.split(1), strict=True)
    hidden = torch.cat([covered(*eye, pad) for eye in eyes])
    old, new = luminance(before), luminance(after)
    detail, removed = (luma - box_blur(luma) for luma in (old, old - new))
    lost, power = (blur(each * detail, LOSS_SIGMA) for each in (removed, detail))
    return lost.div_(power.add_(FAINT_POWER)).clamp_(0, 1).maximum(hidden)


def covered(before: Tensor, after: Tensor, pad: Pad) -> Tensor:
    """A mask (1, 1, h, w) of where an edit blurred, filled or replaced what a picture showed.

    A part that such a change surrounds belongs to it, as a clipped sign does under a blur.
    """
    differences = (after - before).abs_().amax(1, keepdim=True)
    differs = largest_in_cells(differences, CELL) > ROUNDING
    changed = (differs | enclosed(differs)).to(before)
    likeness, _ = _likeness(before, after, changed, pad)
    size = before.shape[-2:]
    is_near_change = scale(changed, size).ge_(0.25)  # which is so for a pixel beyond each cell
    return enlarge(likeness, size, pad).lt_(COVERED).mul_(is_near_change)


def lost_edges(before: Tensor, after: Tensor, pad: Pad) -> Tensor:
    """A mask (1, 1, h, w) of where an edit removed the nearest clear edges of a picture.

    Unlike `covered`, it ignores faint detail and added noise. A codec changes both, and the plain
    parts beside a light have nothing else.
    """
    lumas = luminance(before.clamp(0, 1)), luminance(after.clamp(0, 1))  # codecs smooth chroma
    shared, old_power, _, gain = _detail_products(*lumas)
    shared, old_power = box_blur(shared, pad), box_blur(old_power, pad)  # one speck is no edge
    remaining = ((shared + CLEAR_POWER) / (gain * old_power + CLEAR_POWER)).clamp(0, 1)
    evidence = (old_power / (old_power + EDGE_POWER)) ** 2
    filled = push_pull(remaining * evidence, evidence, max(evidence.shape[-2:]), pad)
    return (enlarge(filled, before.shape[-2:], pad) < SOFTENED).to(before)


def _likeness(before: Tensor, after: Tensor, changed: Tensor, pad: Pad) -> tuple[Tensor, Tensor]:
    """For each cell, how much of the detail of `before` is still in `after`, and its dimming.

    That is the lower of their correlation and of the slope of one on the other, beyond the
    dimming. So a tint gives 1, and a blur, a fill or a clone gives 0. A flat or clipped part holds
    no evidence, and takes that of the nearest detail in the mask `changed`.
    """
    shared, old_power, new_power, gain = _detail_products(before, after)
    likeness = shared / torch.maximum(gain * old_power, (old_power * new_power).sqrt())

    power = (old_power.maximum(new_power) - 2 * ROUNDING_POWER).clamp(min=0)
    cells = power.shape[-2:]
    evidence = scale(changed, cells) * power / (power + CLEAR_POWER)
    filled = push_pull(likeness.clamp(0, 1) * evidence, evidence, max(cells), pad)
    return erode(filled, 1, pad), gain


def _detail_products(before: Tensor, after: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """For each cell, the covariance of two pictures' detail, each one's power, and the dimming."""
    size = before.shape[-2:]
    cells = torch.Size(-(-side // CELL) for side in size)
    old, new = clipped_grey(before, _brightening(before, after)), clipped_grey(after)
    old_means, new_means = scale(old, cells), scale(new, cells)
    old -= scale(old_means, size)
    new -= scale(new_means, size)
    pairs = (old, new), (old, old), (new, new)
    shared, old_power, new_power = (scale(a * b, cells) + ROUNDING_POWER for a, b in pairs)
    return shared, old_power, new_power, _dimming(old_means, new_means)


def _brightening(before: Tensor, after: Tensor) -> Tensor:
    """The median gain of the unclipped pixels, from 1 up. What it clips was not covered."""
    step = max(CELL, min(before.shape[-2:]) // GAIN_SAMPLES)
    old, new = (picture[..., ::step, ::step].contiguous().amax(1) for picture in (before, after))
    gains = ((new + 0.01) / (old + 0.01)).masked_fill(old.maximum(new) > CLIPPED, torch.nan)
    return gains.nanmedian().nan_to_num(1).clamp(min=1)


def _dimming(before: Tensor, after: Tensor) -> Tensor:
    """The gain on detail that the local means of two pictures imply, up to 1."""
    return ((after + 0.01) / (before + 0.01)).clamp(MIN_GAIN, 1)
