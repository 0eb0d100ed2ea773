"""The change of colour that an edit made to a whole panorama."""

import torch
from einops import einsum, rearrange
from torch import Tensor

from .filters import ramp

# A mean shift below the first is the VAE's own error. From the second on, it is the edit.
DRIFT = (0.015, 0.03)


def fit_tone(before: Tensor, after: Tensor, area: Tensor) -> Tensor:
    """Coefficients (7, 3) that give the shift from `before` to `after`, each (3, H, W).

    The shift is linear in (r, g, b, r², g², b², 1), and pixels count by their `area` (H, W).
    Reweighted least squares keeps objects that came or went out of the fit, and a ridge keeps it
    tame for colours that the picture lacks.
    """
    colours = rearrange(before, "c h w -> (h w) c").cpu().double()
    shift = rearrange(after - before, "c h w -> (h w) c").cpu().double()
    area = area.flatten().cpu()
    colours, shift, area = colours[area > 0], shift[area > 0], area[area > 0]
    terms = torch.cat([colours, colours.square(), torch.ones(len(colours), 1)], 1)
    ridge = torch.diag(terms.new_tensor([1e-4] * 3 + [3e-4] * 3 + [1e-6]))

    misfit = shift - shift.median(0).values
    for _ in range(8):
        error = misfit.norm(dim=1)
        weights = area / (1 + (error / (2 * error.median() + 0.005)).square()).square()
        weighted = terms.T * (weights / weights.sum())
        coefficients: Tensor = torch.linalg.solve(weighted @ terms + ridge, weighted @ shift)
        misfit = shift - terms @ coefficients
    typical = (terms @ coefficients).abs().amax(1) @ (weights / weights.sum())
    return (coefficients * ramp(typical, *DRIFT)).to(before)


def keeps_structure(before: Tensor, after: Tensor, area: Tensor) -> bool:
    """Whether each channel of `after` rises with that of `before`, as under another light."""
    weights = area / area.sum()
    first, second = (image - (image * weights).sum((1, 2), True) for image in (before, after))
    shared, *own = (
        (a * b * weights).sum((1, 2)) for a, b in ((first, second), (first,) * 2, (second,) * 2)
    )
    flat = 0.02**2  # two pictures with no structure agree
    return bool(((shared + flat) / ((own[0] * own[1]).sqrt() + flat)).mean() > 0.75)


def apply_tone(image: Tensor, coefficients: Tensor) -> Tensor:
    """Shift the colours of (3, H, W), at any size. Zero coefficients change no bit."""
    linear, square, constant = coefficients.split(3)
    shift = einsum(image, linear, "i h w, i o -> o h w")
    shift += einsum(image.square(), square, "i h w, i o -> o h w")
    return shift.add_(constant[0, :, None, None]).add_(image)
