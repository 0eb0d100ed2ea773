"""Find the sun inside its clipped glare, from the shape of the halo in the sky around that."""

import math

import numpy as np
import torch
from torch import Tensor

from ..filters.spatial import blur, dilate
from ..geometry import Equirect, pixel_directions
from ..geometry.projection import Aimed, angles_of, camera_axes
from ..views.coarse_mask import CoarseMask

# Tuned on six Poly Haven skies. Brightness and high frequencies are as a screen shows them.
WHITE = 0.97  # above this, a channel is clipped
DIMMEST = 0.55  # of the sky in the halo
SMOOTH = 0.012  # the most high frequencies that a clear sky has
BLUER = 0.05  # how far a clear sky's blue lies above its red
HALO = 15  # degrees beyond the glare
WIDEST_GLARE = 36  # degrees of its radius
FEWEST_PIXELS = 100  # of clear sky in the halo
LOWEST = 0.1  # degrees: a fit that ends on the horizon yields to the glare's middle
BESIDE = 3  # the most degrees that the sun may lie outside its glare
WORST_FIT = 0.35  # as a share of the deviation of the halo's light


def find_sun(display: Tensor) -> Aimed | None:
    """The sun of a level panorama (1, 3, h, w) on the CPU, if a blue sky brightens to one point."""
    rays = pixel_directions(Equirect.of(display))
    is_white_sky = (display[0].amin(0) > WHITE) & (rays[..., 1] > 0)
    regions = [part.cells for part in CoarseMask(is_white_sky).parts()]
    if not regions:
        return None
    glare = rays[regions[0]]
    middle = torch.nn.functional.normalize(glare.mean(0), dim=0)
    radius = float((glare @ middle).clamp(max=1).acos().rad2deg().quantile(0.9)) + 1
    halo = (rays @ middle > math.cos(math.radians(radius + HALO))) & (rays[..., 1] > 0.05)
    channel = display[0, int(display[0, :, halo].mean(1).argmin())]  # the one that clips last
    sky = halo & _is_clear_sky(channel)
    red, _, blue = display[0, :, rays[..., 1] > 0.3].median(1).values
    if sky.sum() < FEWEST_PIXELS or radius > WIDEST_GLARE or blue < red + BLUER:
        return None
    yaw, pitch = angles_of(*middle.tolist())
    log_light = channel[sky].clamp(min=0.02).log().numpy()
    sun, residual = _fit_halo(rays[sky].double().numpy(), log_light, yaw, pitch)
    is_in_glare = float((glare @ sun.axes()[2].float()).max()) > math.cos(math.radians(BESIDE))
    if not is_in_glare or residual >= WORST_FIT * log_light.std():
        return None
    return sun if sun.pitch > LOWEST else Aimed(yaw=yaw, pitch=pitch)


def _is_clear_sky(channel: Tensor) -> Tensor:
    """Where one channel (h, w) of a panorama is bright, unclipped and smooth."""
    planes, pad = channel[None, None], Equirect.of(channel).pad
    high_frequencies = dilate((planes - blur(planes, 1.5, pad)).abs(), 1, pad)[0, 0]
    return (channel > DIMMEST) & (channel < WHITE) & (high_frequencies < SMOOTH)


def _fit_halo(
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
    found = least_squares(residuals, [yaw, pitch], bounds=bounds, loss="soft_l1", f_scale=0.02)
    sun = Aimed(yaw=(found.x[0] + 180) % 360 - 180, pitch=found.x[1])
    return sun, float(np.median(abs(found.fun)))
