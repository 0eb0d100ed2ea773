"""Measure the noise of an editor's return, and how far each difference stands above it.

A VAE, a JPEG and a scaler all err more where a picture has more contrast, and a VAE errs the least
evenly. So at each level of a Laplacian pyramid, both the usual error at each contrast and its
spread are measured from the return itself. Pictures are (1, 3, h, w) in 0..1. The constants were
tuned with `benchmarks/edits.py`, on one origin's photographs and ten rooms of Poly Haven.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...filters.spatial import scale

STEP = 1 / 255
TINY = (STEP / 4) ** 2  # a power that rounding to 8 bits exceeds
YCBCR = (0.299, 0.587, 0.114), (-0.169, -0.331, 0.5), (0.5, -0.419, -0.081)

DEVIATIONS = 6  # of the noise's log power, by which a difference must exceed the usual
FLOOR = STEP**2  # what a codec may change anywhere, by rounding colours and blocks
DRIFT = 2  # how far broad tone may err, in units of the usual noise of the coarsest level
DETAIL_LOSS = 3  # the factor by which a codec may weaken the finest detail's power, beyond usual
FAINTEST = (0.8 * STEP) ** 2  # the power of detail that a codec may remove altogether
EXPLAINED = 1.5  # the significance from which a difference is hidden from coarser levels

POOLING = (4, 2, 2)  # for each level, the side of the cells over which its power is averaged
CONTRAST_POOLING = 4
CONTRAST_BINS = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.88, 0.94, 0.98])  # quantiles
USUAL = 0.4  # the quantile of a bin that is its noise, so an edit may fill over half of the bin
LOW = 0.105  # the quantile of a normal distribution that is one standard deviation below that
SAMPLES = 12_000  # about how many cells the noise is measured at
MIN_SAMPLES = 5 * len(CONTRAST_BINS)  # with no more, the noise is taken to be 0

CODEC_DETAIL = (0.3, 1.35)  # the power of the finest detail after a codec, over that before
CODEC_ERROR = 0.15  # the most power of error in cells of 4 pixels, over that of the detail


class _Band(NamedTuple):
    """The power (1, 2, h, w) in each cell, in luma and chroma, of one octave of two pictures."""

    before: Tensor
    after: Tensor
    difference: Tensor


class _Noise(NamedTuple):
    """The power (1, 2, h, w) that a band's difference has as `usual`, and has at its `most`."""

    usual: Tensor
    most: Tensor


def significance(before: Tensor, after: Tensor, known: Tensor, tolerance: Tensor) -> Tensor:
    """Each pixel's change (1, 1, h, w), over `tolerance` times the most that noise makes there.

    That is the largest such ratio at any level, in broad tone, or in the fine detail that was lost.
    The noise is measured where the mask `known` (1, 1, h, w) is set.
    """
    before, after = _mixed(before, YCBCR), _mixed(after, YCBCR)
    bands = list(_bands(before, after))
    noises = [_noise(band, known) for band in bands]
    noises[0].most[:, 1].clamp_(min=bands[0].before[:, 1])  # which a JPEG subsamples away

    ratios, difference = [_lost_detail(bands[0])], after - before
    for level, side in enumerate(POOLING):
        power, size = _pooled(_power(difference), side), difference.shape[-2:]
        ratios.append(_ratio(power, [noise.most for noise in noises[level:]]))
        is_left = scale(ratios[-1], size) <= EXPLAINED * scale(tolerance, size)
        difference = _pooled(difference.mul_(is_left.float()), 2)  # or it would grow a wide halo
    tone = scale(_pooled(difference, 2), difference.shape[-2:])
    ratios.append(_ratio(_power(tone), [_drift(noises[-1].usual)]))

    largest = torch.cat([scale(ratio, ratios[0].shape[-2:]) for ratio in ratios], 1).amax(1, True)
    compressed = scale(largest.log1p(), before.shape[-2:])  # so that a strong edit spreads less
    return compressed.expm1() / tolerance


def is_redrawn(before: Tensor, after: Tensor) -> bool:
    """Whether most of a picture's detail changed by more than any codec or scaler changes it."""
    finest, *_, coarse = _bands(_mixed(before, YCBCR[:1]), _mixed(after, YCBCR[:1]))
    keeps_detail = CODEC_DETAIL[0] < _kept_share(finest) < CODEC_DETAIL[1]
    return not keeps_detail or _usual_ratio(coarse.difference, coarse.before) > CODEC_ERROR


def _bands(before: Tensor, after: Tensor) -> Iterator[_Band]:
    """The levels of the Laplacian pyramids of two pictures, from the finest."""
    for side in POOLING:
        (old, before), (new, after) = _split_octave(before), _split_octave(after)
        error = _pooled(_power(new - old), side)
        contrasts = (_pooled(_power(detail), CONTRAST_POOLING) for detail in (old, new))
        old_contrast, new_contrast = (scale(each, error.shape[-2:]) for each in contrasts)
        yield _Band(old_contrast, new_contrast, error)


def _split_octave(picture: Tensor) -> tuple[Tensor, Tensor]:
    """A picture's finest octave, and the rest at half its size."""
    half = _pooled(picture, 2)
    return picture - scale(half, picture.shape[-2:]), half


def _ratio(power: Tensor, noises: list[Tensor]) -> Tensor:
    """An amplitude (1, 1, h, w) over that of some noises together, in luma or in chroma."""
    limit = FLOOR + sum(scale(noise, power.shape[-2:]) for noise in noises)
    return (power / limit).amax(1, keepdim=True).sqrt()


def _drift(usual: Tensor) -> Tensor:
    """How far tone may err, given the coarsest level's noise. In luma, that anywhere counts too."""
    luma, chroma = usual.split(1, 1)
    return DRIFT * torch.cat([luma + luma.mean(), chroma], 1)


def _noise(band: _Band, known: Tensor) -> _Noise:
    """The noise at each cell's contrast, taken to be log-normal.

    A cell's contrast is the lower of the two pictures' own. Otherwise an edge that the edit added
    or removed would raise the estimate of the noise there, and be taken for noise. The spread is
    measured below the usual error, where no edit reaches.
    """
    contrasts = (band.before.minimum(band.after) + TINY).log()[0].cpu().numpy()
    errors = (band.difference + TINY).log()[0].cpu().numpy()
    places = np.flatnonzero(scale(known, band.before.shape[-2:]).cpu().numpy() > 0.5)
    stride = len(places) // SAMPLES
    odd_stride = stride | 1  # an even one would sample the same places in a codec's blocks
    places = places[::odd_stride]
    if len(places) <= MIN_SAMPLES:
        return _Noise(torch.zeros_like(band.difference), torch.zeros_like(band.difference))
    curves = []
    for contrast, error in zip(contrasts, errors, strict=True):
        usual = np.interp(contrast, *_noise_curve(contrast.flat[places], error.flat[places]))
        low, middle = np.quantile((error - usual).flat[places], [LOW, USUAL])
        curves.append([usual, usual + DEVIATIONS * (middle - low)])
    return _Noise(*torch.from_numpy(np.stack(curves, 1)).to(known).exp().split(1))


def _noise_curve(contrast: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points of log noise against log contrast, from samples of the two.

    Noise never falls as contrast rises, and rises no faster. A bin that breaks either rule is full
    of the edit, and is lowered until it obeys.
    """
    order = contrast.argsort()
    bounds = [0, *(CONTRAST_BINS * len(order)).astype(int), len(order)]
    bins = [order[start:stop] for start, stop in pairwise(bounds)]
    x = np.array([np.median(contrast[own]) for own in bins])
    y = np.array([np.quantile(error[own], USUAL) for own in bins])
    y = np.minimum.accumulate(y[::-1])[::-1]
    y = x + np.minimum.accumulate(y - x)
    return np.append(x, 0), np.append(y, y[-1] - x[-1])


def _lost_detail(finest: _Band) -> Tensor:
    """The factor (1, 1, h, w) by which fine detail weakened, over the most that a codec gives.

    A blur of fine texture differs no more than a VAE's copy does, but the VAE draws a texture.
    """
    expected = finest.before[:, :1] * min(1, _kept_share(finest))
    return (expected / (DETAIL_LOSS * finest.after[:, :1] + FAINTEST)).sqrt()


def _kept_share(band: _Band) -> float:
    """The usual power of a band's detail afterwards, over that before."""
    return _usual_ratio(band.after + FAINTEST, band.before)


def _usual_ratio(power: Tensor, contrast: Tensor) -> float:
    """The median ratio of a power to the contrast, in luma, over the busier half of a picture."""
    power, contrast = power[0, 0], contrast[0, 0]
    is_busy = contrast >= contrast.median()
    return float((power / (contrast + FAINTEST))[is_busy].median())


def _mixed(picture: Tensor, matrix: Sequence[Sequence[float]]) -> Tensor:
    """A plane (1, rows, h, w) for each row of a matrix that weighs red, green and blue."""
    red, green, blue = picture.unbind(1)
    planes = picture.new_empty(len(matrix), *red.shape)
    for plane, weights in zip(planes, matrix, strict=True):
        torch.mul(red, weights[0], out=plane)
        plane.add_(green, alpha=weights[1]).add_(blue, alpha=weights[2])
    return planes.view(1, len(matrix), *red.shape[1:])


def _power(planes: Tensor) -> Tensor:
    """The squares of luma and of any chroma (1, 1 or 2, h, w), from planes of Y, Cb and Cr."""
    power = planes[:, :2].square()
    power[:, 1:].addcmul_(planes[:, 2:], planes[:, 2:])
    return power


def _pooled(planes: Tensor, side: int) -> Tensor:
    """The means of cells of some `side`."""
    return scale(planes, torch.Size(-(-length // side) for length in planes.shape[-2:]))
