"""Place the sun more exactly, by fitting a model of the clear sky around its glare."""

import math

import numpy as np
import torch
from torch import Tensor

from ...filters.spatial import blur, dilate
from ...geometry import Equirect
from ...geometry.projection import Aimed, camera_axes
from ...views.coarse_mask import grid_rays
from ..light.small_sphere import SMALL, SmallSphere

# Tuned on the suns of `scripts/suns.json`. Brightness is as a screen shows it.
WHITE = 0.97  # above this, a channel is clipped
DIMMEST = 0.55  # of the sky in the aureole
SMOOTH = 0.012  # the most high frequencies that a clear sky has
RING = 8  # degrees of clear sky beyond the glare
FEWEST_PIXELS = 300  # in that ring
WORST_FIT = 0.12  # as a share of the deviation of the ring's light
FARTHEST = 3  # degrees from the first guess


def refined_sun(small: SmallSphere, guess: Aimed) -> Aimed | None:
    """The middle of the aureole near a `guess`, if a clear sky shows one.

    Radial symmetry puts a sun up to 3° low, since the sky brightens towards the horizon too.
    """
    rays, red = grid_rays(SMALL), small.display[0, 0]  # which clips last in a blue sky
    away = (rays @ guess.axes()[2].float()).clamp(-1, 1).acos().rad2deg()
    away = away.where(_is_clear_sky(red) & (small.height > 0.05), torch.inf)
    glare_radius = away.flatten().kthvalue(FEWEST_PIXELS // 6).values
    ring = away < glare_radius + RING
    if ring.sum() < FEWEST_PIXELS:
        return None
    log_light = red[ring].log().numpy()
    sun, residual = _fit_aureole(rays[ring].double().numpy(), log_light, guess.yaw, guess.pitch)
    is_near = sun.axes()[2] @ guess.axes()[2] > math.cos(math.radians(FARTHEST))
    return sun if is_near and residual < WORST_FIT * log_light.std() else None


def _is_clear_sky(channel: Tensor) -> Tensor:
    """Where one channel (h, w) of a panorama is bright, unclipped and smooth."""
    planes, pad = channel[None, None], Equirect.of(channel).pad
    high_frequencies = dilate((planes - blur(planes, 1.5, pad)).abs(), 1, pad)[0, 0]
    return (channel > DIMMEST) & (channel < WHITE) & (high_frequencies < SMOOTH)


def _fit_aureole(
    rays: np.ndarray, log_light: np.ndarray, yaw: float, pitch: float
) -> tuple[Aimed, float]:
    """The sun near a first guess that best explains the sky in `rays`, and the median residual.

    The sky's light is fitted as a function of the angle from the sun times one of the elevation, as
    in Perez et al. (1993).
    """
    from scipy.optimize import least_squares

    air_mass = 1 / (rays[:, 1] + 0.2)

    def residuals(aim: np.ndarray) -> np.ndarray:
        cosine = (rays @ camera_axes(aim[0], aim[1], 0)[2]).clip(-1, 1)
        log_angle = np.log(np.arccos(cosine) + 0.05)
        terms = np.stack([log_angle**0, log_angle, log_angle**2, air_mass], 1)
        errors = np.zeros(len(log_light))
        for _ in range(3):  # reweighted, so that clouds count for little
            weights = 1 / np.hypot(1, errors / 0.02)
            fit = np.linalg.lstsq(terms * weights[:, None], log_light * weights, rcond=None)[0]
            errors = log_light - terms @ fit
        return errors

    bounds = [yaw - 90, 0.0], [yaw + 90, 90.001]
    found = least_squares(
        residuals, [yaw, max(pitch, 0)], bounds=bounds, loss="soft_l1", f_scale=0.02
    )
    sun = Aimed(yaw=(found.x[0] + 180) % 360 - 180, pitch=found.x[1])
    return sun, float(np.median(abs(found.fun)))
