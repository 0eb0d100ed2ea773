"""Place a low sun by the outline of its glare.

That glare is wider than it is tall, so the gradients around it point too high, or at one end.
"""

import numpy as np
from scipy import ndimage

from ...geometry.projection import Aimed, angles_of
from ...views.coarse_mask import grid_rays
from ..light.small_sphere import DEGREE, SMALL, SmallSphere

# Tuned on the low suns of `scripts/suns.json`, and on three of them clipped from their HDRIs.
NEAR = 8  # pixels from a guess, within which its glare is looked for
BELOW_PEAK = 0.015  # of red and green as a screen shows them, down to which the glare reaches
SKYLINE = 4  # degrees of elevation. A glare that comes lower is cut off by the land.
CUT_OFF_HEIGHT = 0.25  # of such a glare's top, at which its sun stands


def middle_of_glare(small: SmallSphere, guess: Aimed) -> Aimed:
    """The centroid of the glare at a `guess`, or a point low on its axis if land cuts it off."""
    rays = _glare_rays(small, guess)
    pitches = np.degrees(np.arcsin(rays[:, 1]))
    if pitches.min() > SKYLINE:
        yaw, pitch = angles_of(*rays.mean(0).tolist())
        return Aimed(yaw=yaw, pitch=pitch)
    above_the_trees = rays[pitches >= np.median(pitches)]
    yaw, _ = angles_of(*above_the_trees.mean(0).tolist())
    return Aimed(yaw=yaw, pitch=CUT_OFF_HEIGHT * float(pitches.max()))


def _glare_rays(small: SmallSphere, guess: Aimed) -> np.ndarray:
    """The directions (n, 3) of the connected, brightest region of the sky at a `guess`."""
    sky = slice(SMALL.height // 2)
    shift = -round(guess.yaw * DEGREE)  # which moves the glare away from the seam
    rays = grid_rays(SMALL)[sky].roll(shift, 1).numpy()
    brightness = small.display[0, :2, sky].amin(0).roll(shift, 1).numpy()
    is_near = rays @ guess.axes()[2].numpy() > np.cos(np.radians(NEAR / DEGREE))
    is_glare = brightness > brightness[is_near].max() - BELOW_PEAK
    regions, _ = ndimage.label(is_glare)
    nearest = np.bincount(regions[is_glare & is_near]).argmax()
    glare: np.ndarray = rays[regions == nearest]
    return glare
