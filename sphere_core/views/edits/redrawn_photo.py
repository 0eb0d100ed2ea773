"""Give a photo its own pixels back where a model redrew it, and say how sure that place is."""

import math
from dataclasses import replace

from torch import Tensor

from ...geometry import Chart, Perspective
from ...runtime.report import Report
from .photo_search import SEARCH_RADIUS, Found, locate_photo
from .placement import Placement

# Set on the Theta photographs of one school, where an absent photo matched by up to 0.51.
MIN_MATCHED = 0.6  # of a photo's detail
SURE_MATCHED = 0.8
MIN_LEAD = 0.05  # in correlation, over another place
SURE_ERROR = math.radians(0.09)  # a standard error, which is 2 pixels at 8K
MAX_ERROR = math.radians(1)
PASTE_ANYWAY = 'set kind to "photo or logo" to paste it at the camera\'s aim'


def find_photo(photo: Tensor, panorama: Tensor, camera: Chart, report: Report) -> Placement | None:
    """Find how a panorama (1, 3, H, W) shows a photo (1, 3, h, w), or report that it doesn't."""
    if not isinstance(camera, Perspective):
        raise ValueError("Only a perspective photo can be looked for. Change the camera's lens.")
    guess = replace(camera, width=photo.shape[-1], height=photo.shape[-2])
    found = locate_photo(photo, panorama, guess)
    if refusal := _refusal(found):
        report.doubt(f"The photo was NOT put back: {refusal}, or {PASTE_ANYWAY}.")
        return None

    error = max(0.1, found.error * panorama.shape[-1] / math.tau)
    report.note(_description(found.placement, guess))
    report.note(
        f"{found.matched:.0%} of its detail matches, and the standard error of its place is at "
        f"most {error:.1f} pixels."
    )
    if found.matched < SURE_MATCHED or found.error > SURE_ERROR:
        report.doubt(
            "The photo's place is unsure, as part of it is plain or was drawn differently. Check "
            "the joins around it, and try another seed if they show."
        )
    if found.lead < MIN_LEAD:
        report.doubt("The photo fits another place nearly as well. Check that this one is right.")
    return found.placement


def _refusal(found: Found) -> str:
    """Why a place can't be trusted and what to try, or nothing if it can. NaN is refused too."""
    if not found.matched >= MIN_MATCHED:
        return (
            f"no place within {SEARCH_RADIUS}° of the camera's aim shows enough of its detail. "
            "Check the camera's aim and fov, try another seed"
        )
    if not found.error <= MAX_ERROR:
        return "it has too little detail to fix its place. Use a photo with more detail"
    return ""


def _description(placement: Placement, guess: Perspective) -> str:
    """A sentence on where a photo lies, how large it is and how it is bent."""
    canvas = math.sqrt(placement.across * placement.down)
    lens = placement.pinhole.extent[0] / guess.extent[0]
    angles = math.remainder(placement.yaw, 360), placement.pitch, placement.roll
    figures = *angles, 100 * placement.distortion
    yaw, pitch, roll, percent = (round(figure, 1) + 0.0 for figure in figures)  # so never -0.0
    return (
        f"Found the photo at yaw {yaw:.1f}°, pitch {pitch:.1f}° and roll "
        f"{roll:.1f}°, at {canvas * lens:.2f} times its size: a fov of "
        f"{placement.fov:.1f}° on a canvas scaled by {canvas:.2f}, with "
        f"{percent:+.1f}% of radial distortion."
    )
