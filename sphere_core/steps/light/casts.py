"""A cast in log chromaticity, where it only shifts a picture's histogram.

So it is found by sliding one histogram over another, as in Barron's convolutional colour
constancy (2015). The axes are warmth, ln(R / B), and tint, ln(G) - ln(RB) / 2.
"""

import math
from statistics import median
from typing import NamedTuple

import torch
from torch import Tensor
from torch.fft import fftfreq, irfft2, rfft2

from ...filters.colour import luminance

BINS = 256
# Tuned on the rooms of 25 real cameras' files and one tour, and on Poly Haven's panoramas.
BIN_SIZE = (0.02, 0.01)  # of warmth and of tint, as are the next three
SURFACE = (0.07, 0.025)  # the deviation of one painted surface's colour
USUAL_CAST = (0.5, 0.12)  # the deviation of cameras' errors. Lamps are warm or cold, seldom green.
NEARLY_WHITE = (0.2, 0.07)  # the deviation within which a surface bears a white out
SHARPNESS = 20  # the power of the scores whose centroid is the best shift


class Cast(NamedTuple):
    """A colour's log chromaticity. Zero is sRGB's white."""

    warmth: float = 0.0
    tint: float = 0.0

    def times(self, share: float) -> "Cast":
        """A share of this cast."""
        return Cast(self.warmth * share, self.tint * share)

    def minus(self, other: "Cast") -> "Cast":
        """The cast that turns the `other` colour into this one."""
        return Cast(self.warmth - other.warmth, self.tint - other.tint)

    def between(self, first: "Cast", second: "Cast") -> "Cast":
        """This cast, kept between two others in warmth and in tint."""
        return Cast(*map(median, zip(self, first, second, strict=True)))

    def colour(self) -> Tensor:
        """Its linear RGB (1, 3, 1, 1), of luminance 1."""
        colour = torch.tensor([self.warmth / 2, self.tint, -self.warmth / 2]).exp().view(1, 3, 1, 1)
        return colour / luminance(colour)


def chroma_histogram(chroma: Tensor, weights: Tensor) -> Tensor:
    """The `weights` (n,) binned by `chroma` (n, 2), with white at 0 and the rest wrapped round."""
    bins = (chroma / torch.tensor(BIN_SIZE)).round().long()
    is_inside = (bins.abs() < BINS // 2).all(1)
    counts = torch.zeros(BINS, BINS)
    return counts.index_put_(tuple((bins % BINS).T), weights * is_inside, accumulate=True)


def best_shift(histogram: Tensor, reference: Tensor) -> tuple[Cast, float]:
    """The cast that lays a `reference` on a histogram, and its score from 0 to 1.

    The score is the two's normalised correlation, times a Gaussian prior on the cast.
    """
    steps = fftfreq(BINS, 1 / BINS)
    casts = torch.stack(torch.meshgrid(steps * BIN_SIZE[0], steps * BIN_SIZE[1], indexing="ij"), -1)
    smoothing = rfft2(gaussian(casts, SURFACE))

    def correlation(first: Tensor, second: Tensor) -> Tensor:
        result: Tensor = irfft2(rfft2(first) * rfft2(second).conj() * smoothing)
        return result

    norms = (correlation(each, each)[0, 0] for each in (histogram, reference))
    scores = correlation(histogram, reference) / (math.prod(norms) + 1e-12) ** 0.5
    likely = scores * gaussian(casts, USUAL_CAST)
    if not likely.max() > 1e-3:
        return Cast(), 0.0
    # The prior chooses the peak, and would draw the cast off its top.
    near_peak = gaussian(casts - casts.flatten(0, 1)[likely.argmax()], NEARLY_WHITE) > 0.5
    peak = (scores * near_peak).clamp(min=0)
    weights = (peak / peak.max()) ** SHARPNESS
    cast = (casts * weights[..., None]).sum((0, 1)) / weights.sum()
    return Cast(*cast.tolist()), float(likely.max())


def gaussian(chroma: Tensor, deviations: tuple[float, float]) -> Tensor:
    """A bell that is 1 at white, for `chroma` (..., 2)."""
    return (-0.5 * (chroma / torch.tensor(deviations)).square().sum(-1)).exp()
