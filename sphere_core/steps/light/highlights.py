"""The light that clipped windows, lamps and skies lost, by a log-linear fit to real HDRIs."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ...filters.colour import hdr_to_display, luminance, to_linear
from ...filters.spatial import blur, ramp
from ...frames.frame import Frame
from ...geometry.interpolation import sample_flat
from ...geometry.projection import centres
from ...runtime.memory import bands, in_full_precision, zeros
from ...runtime.progress import check_interrupt
from .small_sphere import CLIPS, DEGREE, SMALL, SmallSphere

GROUND = -0.3  # the sine of the latitude below which a panorama shows the ground
CORE, SURROUND = 1.5, 3  # degrees: the deviations of the blurs below


def highlight_cues(small: SmallSphere) -> dict[str, Tensor]:
    """Named planes that broadcast to (2, h, w): for a pixel clipped in two channels, and in all.

    The ground tells how much light there is, and the less that is clipped, the brighter that must
    be. A lamp's edge is hard, and a sky fades into white.
    """
    light = luminance(small.light)
    wholly = small.clipped.amin(1, True)
    is_white = torch.tensor([0.0, 1.0])[:, None, None]

    def blurred(planes: Tensor, degrees: float) -> Tensor:
        return blur(planes, degrees * DEGREE, SMALL.pad)[0]

    def log(value: Tensor | float, floor: float) -> Tensor:
        return torch.as_tensor(value + floor).log()

    below = (small.height < GROUND) + 1e-3  # where the ground is missing, the rest stands in
    unclipped = (1 - wholly) * small.known + 1e-3
    surround = blurred(light * unclipped, SURROUND) / blurred(unclipped, SURROUND)
    return {
        "constant": torch.ones(()),
        "ground": log(small.mean(light, below), 0.002),
        "clipped overhead": log(small.overhead(wholly), 0.001),
        "surround": log(surround, 0.02),
        "height": small.height,
        "white": is_white,
        "core": is_white * blurred(wholly, CORE),
    }


def lost_light(small: SmallSphere, weights: Sequence[float]) -> Tensor:
    """(1, 2, h, w): the multiple of its light that a pixel lost, if two channels or all clipped."""
    cues = highlight_cues(small).values()
    terms = torch.broadcast_tensors(*(w * cue for w, cue in zip(weights, cues, strict=True)))
    return torch.stack(terms).sum(0).exp()[None]


def clipped_shares(clipped: Tensor) -> Tensor:
    """(B, 2, H, W): how far each plane of `lost_light` applies, given each channel's clipping.

    One channel alone counts for nothing. A sky's blue hovers there, and its noise would grow.
    """
    most, least = clipped.amax(1, True), clipped.amin(1, True)
    two_channels = (clipped.sum(1, True) - most - least).clamp(min=0)
    return torch.cat([two_channels, least], 1)


def with_lost_light(lost: Tensor, frame: Frame) -> Tensor:
    """A frame's display values, brightened by the `lost_light` (1, 2, h, w) where they clip.

    Only the pixels that clip are worked on, which is several times quicker.
    """
    display = frame.display_values()
    result = zeros(display.shape, in_full_precision(display[..., :2, :2]))
    padded, (width, height) = SMALL.pad(lost.to(result), 1), frame.size
    u = centres(width, result) * SMALL.width / (SMALL.width + 2)
    v = centres(height, result) * SMALL.height / (SMALL.height + 2)
    for rows in bands(height, width):
        check_interrupt()
        band = result[..., rows, :]
        torch.clamp(in_full_precision(display[..., rows, :]), 0, 1, out=band)
        if band.amax() <= CLIPS[0]:
            continue
        eyes, ys, xs = (_middle_channel(band) > CLIPS[0]).nonzero(as_tuple=True)
        if len(xs):
            colours = band[eyes, :, ys, xs].T.contiguous()[None]  # (1, 3, n)
            planes = sample_flat(padded, u[xs], v[rows][ys])
            added = (planes * clipped_shares(ramp(colours, *CLIPS))).sum(1, True)
            band[eyes, :, ys, xs] = hdr_to_display(to_linear(colours) * (1 + added))[0].T
    return result


def _middle_channel(colours: Tensor) -> Tensor:
    """The median (B, H, W) of (B, 3, H, W)."""
    red, green, blue = colours.unbind(1)
    return blue.clamp(red.minimum(green), red.maximum(green))
