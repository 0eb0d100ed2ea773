"""Measure the noise of an editor's return, and how far each difference stands above it.

A VAE, a JPEG and a scaler all err more where a picture has more contrast. So at each level of a
Laplacian pyramid, the noise is what is usual for the difference at that local contrast. Pictures
are (1, 3, h, w) in 0..1. The constants were tuned on one origin's views in `benchmarks/edits.py`.
"""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...filters.spatial import dilate, scale

STEP = 1 / 255
TINY = (STEP / 4) ** 2  # a power that rounding to 8 bits exceeds
YCBCR = (0.299, 0.587, 0.114), (-0.169, -0.331, 0.5), (0.5, -0.419, -0.081)

# For cells of 1, 2, 4, 8 and 16 pixels: the multiple of the noise that a difference must exceed,
# and the 8-bit steps that it must exceed with no noise. Fine noise has the heavier tails.
MULTIPLES = (13, 8, 4.5, 4.5, 1.3)
FLOORS = (2.7, 2.2, 1.8, 1.45, 1.2)
CHROMA_TOLERANCE = 0.85  # of those, for chroma, which codecs keep smoother
DRIFT = 0.66  # how far broad tone may err, in units of the median noise in cells of 4 pixels
DRIFT_LEVEL = 2
SMOOTHED_LEVELS = 3  # coarser cells average enough pixels as they are
DETAIL_LOSS = 1.65  # the factor by which a codec may weaken the finest detail, beyond the usual
FAINTEST_DETAIL = STEP  # detail that a codec may remove altogether
EXPLAINED = 1.35  # the significance from which a difference is hidden from coarser levels

CONTRAST_BINS = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.88, 0.94, 0.98])  # quantiles
USUAL = 0.4  # the quantile of a bin that is its noise, so an edit may fill over half of the bin
MAX_GROWTH = 0.8  # noise grows with at most this power of the contrast
SAMPLES = 12_000  # about how many pixels the noise is measured at
MIN_SAMPLES = 5 * len(CONTRAST_BINS)  # with no more, the noise is taken to be 0

CODEC_DETAIL = (0.3, 1.35)  # the power of the finest detail after a codec, over that before
CODEC_ERROR = 0.15  # the most power of error in cells of 4 pixels, over that of the detail


class _Band(NamedTuple):
    """The local power (1, 2, h, w), in luma and chroma, of one octave of two pictures."""

    before: Tensor
    after: Tensor
    difference: Tensor


def significance(before: Tensor, after: Tensor, known: Tensor) -> Tensor:
    """Each pixel's change (1, 1, h, w), over the largest that the noise commonly makes there.

    That is the largest such ratio at any scale, or the ratio for the fine detail that was lost.
    The noise is measured where the mask `known` (1, 1, h, w) is set.
    """
    before, after = _luma_and_chroma(before), _luma_and_chroma(after)
    bands = list(islice(_bands(before, after), len(MULTIPLES) - 1))
    noises = [_noise(band, known) for band in bands]
    noises.append(_halved(noises[-1]))  # the coarsest level has too few cells to measure
    drift = DRIFT**2 * noises[DRIFT_LEVEL][:, 0].median()
    tolerance = before.new_tensor([1, CHROMA_TOLERANCE**2])[:, None, None]

    largest, difference = _lost_detail(bands[0]), after - before
    for level, (noise, multiple, floor) in enumerate(zip(noises, MULTIPLES, FLOORS, strict=True)):
        power = _smoothed(_power(difference), 1 if level < SMOOTHED_LEVELS else 0)
        limit = tolerance * (multiple**2 * noise + (floor * STEP) ** 2 + drift)
        ratio = (power / limit).amax(1, keepdim=True).sqrt()
        largest = largest.maximum(scale(ratio, largest.shape[-2:]))
        explained = dilate((ratio > EXPLAINED).to(ratio), 1)  # or it would grow a wide halo
        difference = _halved(difference * (1 - explained))
    return largest


def is_redrawn(before: Tensor, after: Tensor) -> bool:
    """Whether most of a picture's detail changed by more than any codec or scaler changes it."""
    pictures = _luma_and_chroma(before), _luma_and_chroma(after)
    finest, *_, coarse = islice(_bands(*pictures), DRIFT_LEVEL + 1)
    keeps_detail = CODEC_DETAIL[0] < _usual_ratio(finest.after, finest.before) < CODEC_DETAIL[1]
    return not keeps_detail or _usual_ratio(coarse.difference, coarse.before) > CODEC_ERROR


def _bands(before: Tensor, after: Tensor) -> Iterator[_Band]:
    """The levels of the Laplacian pyramids of two pictures, from the finest."""
    pictures = torch.cat([before, after])
    while True:
        halves = _halved(pictures)
        detail = pictures - scale(halves, pictures.shape[-2:])
        contrasts = _smoothed(_power(detail), 2)
        yield _Band(contrasts[:1], contrasts[1:], _smoothed(_power(detail[1:] - detail[:1]), 1))
        pictures = halves


def _noise(band: _Band, known: Tensor) -> Tensor:
    """The power (1, 2, h, w) that the difference usually has at each pixel's contrast.

    A pixel's contrast is the lower of the two pictures' own. Otherwise an edge that the edit added
    or removed would raise the estimate of the noise there, and be taken for noise.
    """
    contrast = (band.before.minimum(band.after) + TINY).log()[0].cpu().numpy()
    error = (band.difference + TINY).log()[0].cpu().numpy()
    places = np.flatnonzero(scale(known, band.before.shape[-2:]).cpu().numpy() > 0.5)
    stride = len(places) // SAMPLES
    odd_stride = stride | 1  # an even one would sample the same places in a codec's blocks
    places = places[::odd_stride]
    if len(places) <= MIN_SAMPLES:
        return torch.zeros_like(band.difference)
    curves = [
        np.interp(own, *_noise_curve(own.ravel()[places], errors.ravel()[places]))
        for own, errors in zip(contrast, error, strict=True)
    ]
    return torch.from_numpy(np.stack(curves)).to(known).exp()[None]


def _noise_curve(contrast: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points of log noise against log contrast, from samples of the two.

    Noise never falls as contrast rises, and rises more slowly. A bin that breaks either rule is
    full of the edit, and is lowered until it obeys.
    """
    order = contrast.argsort()
    bounds = [0, *(CONTRAST_BINS * len(order)).astype(int), len(order)]
    bins = [order[start:stop] for start, stop in pairwise(bounds)]
    x = np.array([np.median(contrast[own]) for own in bins])
    y = np.array([np.quantile(error[own], USUAL) for own in bins])
    y = np.minimum.accumulate(y[::-1])[::-1]
    y = MAX_GROWTH * x + np.minimum.accumulate(y - MAX_GROWTH * x)
    return np.append(x, 0), np.append(y, y[-1] - MAX_GROWTH * x[-1])


def _lost_detail(finest: _Band) -> Tensor:
    """The factor (1, 1, h, w) by which fine detail weakened, over the most that a codec gives.

    A blur of fine texture differs no more than a VAE's copy does, but the VAE draws a texture.
    """
    expected = finest.before[:, :1] * min(1, _usual_ratio(finest.after, finest.before))
    return (expected / (DETAIL_LOSS**2 * finest.after[:, :1] + FAINTEST_DETAIL**2)).sqrt()


def _usual_ratio(power: Tensor, contrast: Tensor) -> float:
    """The median ratio of a power to the contrast, in luma, over the busier half of a picture."""
    power, contrast = power[0, 0, ::2, ::2], contrast[0, 0, ::2, ::2]
    is_busy = contrast >= contrast.median()
    return float(((power + TINY) / (contrast + TINY))[is_busy].median())


def _luma_and_chroma(picture: Tensor) -> Tensor:
    return torch.einsum("oc,bchw->bohw", picture.new_tensor(YCBCR), picture).contiguous()


def _power(planes: Tensor) -> Tensor:
    """The squares of luma and of chroma (B, 2, h, w), from planes of Y, Cb and Cr."""
    luma, blue, red = planes.square().split(1, 1)
    return torch.cat([luma, blue + red], 1)


def _halved(planes: Tensor) -> Tensor:
    return scale(planes, torch.Size(-(-side // 2) for side in planes.shape[-2:]))


def _smoothed(planes: Tensor, octaves: int) -> Tensor:
    """Local means, by halving so many times and enlarging again."""
    small = planes
    for _ in range(octaves):
        small = _halved(small)
    return scale(small, planes.shape[-2:])
