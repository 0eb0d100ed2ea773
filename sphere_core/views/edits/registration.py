"""Compare and align pictures by their texture, whatever their light and colour."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.optimize import least_squares
from torch import Tensor

from ...filters.spatial import blur

MIN_CORRELATION = 0.5  # of two textures, below which their pictures show other things
STEP_PIXELS = 0.3  # divided by a picture's side, the step of a fit's finite differences


def texture(picture: Tensor, sigma: float = 3) -> Tensor:
    """Extract grey detail (B, 1, h, w) of about unit contrast, whatever the light and colour."""
    grey = picture.clamp(0, 1).mean(1, keepdim=True)
    detail = blur(grey, 0.7) - blur(grey, sigma)
    return detail / (blur(detail.square(), 2 * sigma) + 2e-5).sqrt()


def correlation(found: Tensor, wanted: Tensor) -> float:
    """The local correlation of two textures, averaged by the contrast of the `wanted` one."""
    products = torch.cat([found * wanted, found**2, wanted**2], 1)
    covariance, found_power, wanted_power = blur(products, 4)[0]
    local = covariance / (found_power * wanted_power + 1e-9).sqrt()
    return float((local * wanted_power).sum() / (wanted_power.sum() + 1e-9))


def refine(residual: Callable[[np.ndarray], Tensor], start: np.ndarray, step: float) -> np.ndarray:
    """Find the parameters near `start` that minimise a picture of residuals, under a Cauchy loss.

    A change of `step` in any parameter should move the picture by a part of a pixel.
    """

    def residuals(steps: np.ndarray) -> np.ndarray:
        return residual(start + step * steps).flatten().double().numpy()

    def jacobian(steps: np.ndarray) -> np.ndarray:
        changes = (residuals(steps + e) - residuals(steps - e) for e in np.eye(len(steps)))
        return np.stack([change / 2 for change in changes], 1)

    options = {"loss": "cauchy", "f_scale": 0.3, "max_nfev": 12, "xtol": 1e-3, "ftol": 1e-4}
    found = least_squares(residuals, np.zeros(len(start)), jacobian, x_scale=4, **options)
    return np.asarray(start + step * found.x)
