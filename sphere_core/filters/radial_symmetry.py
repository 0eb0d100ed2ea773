"""The points that a picture brightens towards, after Loy and Zelinsky's radial symmetry (2003)."""

import math
from collections.abc import Sequence

import torch
from scipy.fft import next_fast_len
from torch import Tensor
from torch.fft import fft2, fftfreq, ifft2, irfft2, rfft2

from .spatial import blur

# Tuned on the suns of `scripts/suns.json`.
HARMONICS = 6  # of a vote's direction, which make it a beam about 40° wide
FAINT_SLOPE = 0.001  # in 0..1 per pixel: a gradient this weak has half a vote
NEAR = 2  # pixels, within which votes grow no stronger
FARTHEST = 4  # reaches, from beyond which a vote is negligible
PRIOR_WEIGHT = 1.0  # of votes for nothing, which keeps a point with few voters from a high score


def gradient_directions(brightness: Tensor, sigma: float) -> Tensor:
    """The way uphill in (h, w) as complex numbers, right + i down: of length 1, or 0 on a flat."""
    down, right = torch.gradient(blur(brightness[None, None], sigma)[0, 0])
    gradient = torch.complex(right, down)
    return gradient / (gradient.abs() + FAINT_SLOPE)


def radial_symmetry(
    directions: Tensor, voters: Tensor, reach: float, within: float = math.inf
) -> Tensor:
    """For each pixel of (n, n), the share of the gradients around it that point at it.

    `voters` is 1 where a gradient can be known. Each ring has the same weight, falling off as a
    Gaussian of `reach` pixels. The beam is a Fourier series in angle, whose terms are convolutions.
    The result holds only `within` so many pixels of the middle, which lets those be smaller.
    """
    side = len(directions)
    period = next_fast_len(side + math.ceil(min(side, FARTHEST * reach, 2 * within)), real=True)
    padded = (period, period)
    falloff = _falloff(period, reach) / _falloff(2 * side, reach).sum()
    towards, away = directions.sgn().conj().resolve_conj(), torch.complex(*_offsets(period)).sgn()
    gains = [math.exp(-2 * (order / HARMONICS) ** 2) for order in range(1, HARMONICS + 1)]
    votes, kernel = directions.abs() * voters, falloff
    spectrum = torch.zeros_like(away)
    for gain in gains:
        votes, kernel = votes * towards, kernel * away
        spectrum.addcmul_(fft2(votes, padded), fft2(kernel), value=gain / sum(gains))
    turnout = irfft2(rfft2(voters, padded) * rfft2(falloff), padded)
    symmetry: Tensor = ifft2(spectrum).real / (turnout + PRIOR_WEIGHT)
    return symmetry[:side, :side]


def _offsets(period: int) -> Sequence[Tensor]:
    """How far across and down (period, period) each tap of a circular convolution lies."""
    steps = fftfreq(period, 1 / period)
    return torch.meshgrid(steps, steps, indexing="xy")


def _falloff(period: int, reach: float) -> Tensor:
    """The weight of a vote at each offset, never so small as to slow a CPU."""
    distance = torch.hypot(*_offsets(period))
    bell = (-0.5 * (distance / reach).clamp_(max=2 * FARTHEST).square_()).exp_()
    return bell / (distance + NEAR)
