"""The points that a picture brightens towards, after Loy and Zelinsky's radial symmetry (2003)."""

import math

import torch
from torch import Tensor
from torch.fft import fft2, fftfreq, ifft2

from .spatial import blur

# Tuned on the suns of `scripts/suns.json`.
HARMONICS = 6  # of a vote's direction, which make it a beam about 40° wide
FAINT_SLOPE = 0.001  # in 0..1 per pixel: a gradient this weak has half a vote
NEAR = 2  # pixels, within which votes grow no stronger
PRIOR_WEIGHT = 1.0  # of votes for nothing, which keeps a point with few voters from a high score


def gradient_directions(brightness: Tensor, sigma: float) -> Tensor:
    """The way uphill in (h, w) as complex numbers, right + i down: of length 1, or 0 on a flat."""
    down, right = torch.gradient(blur(brightness[None, None], sigma)[0, 0])
    gradient = torch.complex(right, down)
    return gradient / (gradient.abs() + FAINT_SLOPE)


def radial_symmetry(directions: Tensor, voters: Tensor, reach: float) -> Tensor:
    """For each pixel of (n, n), the share of the gradients around it that point at it.

    `voters` is 1 where a gradient can be known. Each ring has the same weight, falling off as a
    Gaussian of `reach` pixels. The beam is a Fourier series in angle, whose terms are convolutions.
    """
    side = len(directions)
    padded = (2 * side, 2 * side)
    steps = fftfreq(2 * side, 1 / (2 * side))
    offsets = torch.complex(*torch.meshgrid(steps, steps, indexing="xy"))
    falloff = (-0.5 * (offsets.abs() / reach).square()).exp() / (offsets.abs() + NEAR)
    falloff = falloff / falloff.sum()
    gains = [math.exp(-2 * (order / HARMONICS) ** 2) for order in range(1, HARMONICS + 1)]
    votes, kernel = directions.abs() * voters, falloff
    spectrum = torch.zeros_like(offsets)
    for gain in gains:
        votes, kernel = votes * directions.sgn().conj(), kernel * offsets.sgn()
        spectrum += fft2(votes, padded) * fft2(kernel) * (gain / sum(gains))
    turnout = ifft2(fft2(voters, padded) * fft2(falloff)).real
    symmetry: Tensor = ifft2(spectrum).real / (turnout + PRIOR_WEIGHT)
    return symmetry[:side, :side]
