"""The change of colour that an edit made to a whole panorama."""

import torch
from einops import einsum, rearrange
from torch import Tensor

from ..metrics.fidelity import row_areas
from .filters import ramp

# A mean shift below the first is the VAE's own error. From the second on, it is the edit.
DRIFT = (0.015, 0.03)


def fit_tone(before: Tensor, after: Tensor) -> Tensor:
    """Coefficients (7, 3) that give the shift from `before` to `after`, each (3, H, W).

    The shift is linear in (r, g, b, r², g², b², 1). Reweighted least squares keeps objects that
    came or went out of the fit, and a ridge keeps it tame for colours that the picture lacks.
    """
    colours = rearrange(before, "c h w -> (h w) c").cpu().double()
    shift = rearrange(after - before, "c h w -> (h w) c").cpu().double()
    area = row_areas(before).expand_as(before[0]).flatten().cpu()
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


def apply_tone(image: Tensor, coefficients: Tensor) -> Tensor:
    """Shift the colours of (3, H, W), at any size. Zero coefficients change no bit."""
    linear, square, constant = coefficients.split(3)
    shift = einsum(image, linear, "i h w, i o -> o h w")
    shift += einsum(image.square(), square, "i h w, i o -> o h w")
    return shift.add_(constant[0, :, None, None]).add_(image)
