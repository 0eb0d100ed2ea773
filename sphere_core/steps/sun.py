"""Find the sun inside its clipped glare, from the shape of the halo in the sky around that."""

import math

import numpy as np
import torch
from torch import Tensor

from ..filters.spatial import blur, dilate
from ..geometry import Equirect, pixel_directions
from ..geometry.framing import parts_of
from ..geometry.projection import Aimed, angles_of, camera_axes

# Tuned on six Poly Haven skies. Brightness and grain are as a screen shows them.
WHITE, DIMMEST, SMOOTH = 0.97, 0.55, 0.012
HALO, WIDEST_GLARE = 15, 36  # degrees: beyond the glare, and of the glare's radius
LOWEST = 0.1  # degrees: a fit that ends on the horizon yields to the glare's middle
WORST_FIT = 0.35  # as a share of the deviation of the halo's light


def find_sun(display: Tensor) -> Aimed | None:
    """In a level panorama (1, 3, h, w) on the CPU, if a blue sky brightens towards one point.

    The sky's light is fitted as a function of the angle from the sun times one of the elevation, as
    in Perez et al. (1993).
    """
    from scipy.optimize import least_squares

    sphere = Equirect.of(display)
    rays = pixel_directions(sphere)
    parts = parts_of((display[0].amin(0) > WHITE) & (rays[..., 1] > 0))
    if not parts:
        return None
    middle = torch.nn.functional.normalize(rays[parts[0]].mean(0), dim=0)
    glare = float((rays[parts[0]] @ middle).clamp(max=1).acos().rad2deg().quantile(0.9)) + 1
    halo = (rays @ middle > math.cos(math.radians(glare + HALO))) & (rays[..., 1] > 0.05)
    dimmest = int(display[0, :, halo].mean(1).argmin())
    grain = dilate(
        (display - blur(display, 1.5, sphere.pad)).abs()[:, dimmest, None], 1, sphere.pad
    )[0, 0]
    sky = halo & (display[0, dimmest] < WHITE) & (grain < SMOOTH) & (display[0, dimmest] > DIMMEST)
    red, _, blue = display[0, :, rays[..., 1] > 0.3].median(1).values
    if sky.sum() < 100 or glare > WIDEST_GLARE or blue < red + 0.05:
        return None
    seen, light = rays[sky].double().numpy(), display[0, dimmest][sky].clamp(min=0.02).log().numpy()
    air = 1 / (seen[:, 1] + 0.2)

    def residuals(aim: np.ndarray) -> np.ndarray:
        angle = np.log(np.arccos((seen @ camera_axes(aim[0], aim[1], 0)[2]).clip(-1, 1)) + 0.05)
        terms = np.stack([angle**0, angle, angle**2, air], 1)
        errors = np.zeros(len(light))
        for _ in range(3):  # clouds count for little
            weights = 1 / np.hypot(1, errors / 0.02)
            fit = np.linalg.lstsq(terms * weights[:, None], light * weights, rcond=None)[0]
            errors = light - terms @ fit
        return errors

    yaw, pitch = angles_of(*middle.tolist())
    bounds = [yaw - 90, 0.0], [yaw + 90, 90.001]
    found = least_squares(residuals, [yaw, pitch], bounds=bounds, loss="soft_l1", f_scale=0.02)
    aim = Aimed(yaw=(found.x[0] + 180) % 360 - 180, pitch=found.x[1])
    inside = float((rays[parts[0]] @ aim.axes()[2].float()).max()) > math.cos(math.radians(3))
    fits = np.median(abs(found.fun)) < WORST_FIT * light.std()
    if not (inside and fits):
        return None
    return aim if aim.pitch > LOWEST else Aimed(yaw=yaw, pitch=pitch)
