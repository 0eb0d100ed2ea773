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
LAMP_SLOPE = 0.11  # tint over warmth, of both D50 and the CIE's tungsten lamp
# Tuned on the rooms of 25 real cameras' files and one tour, and on Poly Haven's panoramas.
BIN_SIZE = (0.02, 0.01)  # of warmth and of tint, as are the next four
SURFACE = (0.07, 0.025)  # the deviation of one painted surface's colour
USUAL_CAST = (0.5, 0.12)  # the deviation of cameras' errors. Lamps are warm or cold, seldom green.
ANY_LAMPS = (4.0, 0.3)  # that of warmth and greenness between two pictures of one place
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
    counts = torch.zeros(BINS, BINS)
    return counts.index_put_(tuple((bins % BINS).T), weights, accumulate=True)


def is_unwrapped(chroma: Tensor) -> Tensor:
    """Which of `chroma` (n, 2) are near enough to white to have a bin of their own."""
    return ((chroma / torch.tensor(BIN_SIZE)).round().abs() < BINS // 2).all(1)


def shift_scores(histogram: Tensor, reference: Tensor) -> Tensor:
    """The normalised correlation (BINS, BINS) of a histogram with a `reference` under each cast."""
    smoothing = rfft2(gaussian(all_casts(), SURFACE))
    found, wanted = rfft2(histogram), rfft2(reference)

    def correlation(first: Tensor, second: Tensor) -> Tensor:
        result: Tensor = irfft2(first * second.conj() * smoothing)
        return result

    norms = (correlation(each, each)[0, 0] for each in (found, wanted))
    scores: Tensor = correlation(found, wanted) / (math.prod(norms) + 1e-12) ** 0.5
    return scores


def all_casts() -> Tensor:
    """The cast (BINS, BINS, 2) of each bin."""
    steps = fftfreq(BINS, 1 / BINS)
    return torch.stack(torch.meshgrid(steps * BIN_SIZE[0], steps * BIN_SIZE[1], indexing="ij"), -1)


def prior_near(expected: Cast) -> Tensor:
    """A prior (BINS, BINS) on casts that differ from the `expected` one by a camera's error."""
    return gaussian(all_casts() - torch.tensor(expected), USUAL_CAST)


def prior_of_lamps() -> Tensor:
    """A prior (BINS, BINS) on the cast between any two lamps, as from daylight to tungsten."""
    casts = all_casts()
    return gaussian(torch.stack([casts[..., 0], greenness(casts)], -1), ANY_LAMPS)


def greenness(chroma: Tensor) -> Tensor:
    """How much greener `chroma` (..., 2) is than a lamp of the same warmth."""
    return chroma[..., 1] - LAMP_SLOPE * chroma[..., 0]


def best_shift(scores: Tensor, prior: Tensor) -> tuple[Cast, float]:
    """The likeliest cast by `shift_scores` and a prior, and their product there, from 0 to 1."""
    casts, likely = all_casts(), scores * prior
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
