"""Candidates for the sun: bright points that the sky and the lens's glare brighten towards."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ...filters.radial_symmetry import gradient_directions, radial_symmetry
from ...filters.reduction import reduced
from ...filters.spatial import dilate, erode, ramp
from ...frames.frame import Frame
from ...geometry import Stereographic, pixel_directions, resample
from ...geometry.projection import Aimed, angles_of
from ..light.small_sphere import SAMPLED_WIDTH, SMALL, SmallSphere, sampled

# Tuned on the suns of `scripts/suns.json`. Brightness is as a screen shows it.
WHOLE_SKY = Stereographic(192, 192, 220, pitch=90)
WHOLE_SKY_REACH = 20  # pixels, over which its gradients vote
VIEW_SIDE, VIEW_FOV = 160, 120  # of the view that is centred on each candidate
LEAST_REACH, REACH_PER_GLARE = 12, 2.2  # pixels of that view, and radii of the glare, to place it
WIDE_REACH = 45  # pixels of that view, over which a candidate's symmetry is judged
CANDIDATES = 3  # the best of the whole sky, which each get such a view
APART = 12  # degrees between candidates
SETTLED = 3  # degrees from its view's middle, within which a candidate is left
SCORED = 20  # pixels from the middle of such a view, which hold `APART` and `SETTLED` together
MOST_MOVES = 3
LOWEST = -0.02  # the sine of a sun's elevation
RED_SHARE = 0.6  # of the brightness. The rest is green, since blue fades towards a low sun.
WHITE = (0.94, 0.96)  # between these in every channel, a pixel becomes glare
BELOW_PEAK = (-0.022, -0.01)  # and between these, from the sky's brightest red and green
CLIPPING = (0.95, 0.99)  # between these in red and green, a pixel loses its vote
BLACK_SUN = 2  # pixels: the radius of the dark spot that an overloaded sensor leaves in the glare
AZURE = (0, 0.15)  # of green over red, between which a blue comes to count as a day sky's
PLATEAU = 0.9  # the share of the best score above which places count as equally good


class SunCues(NamedTuple):
    """What tells the sun from a lamp, a window or a bright cloud."""

    log_symmetry: float  # of the gradients around its glare
    log_precision: float  # of the place that they point to
    azure_sky: float  # the root of the share of the upper sphere that has a day sky's colour
    warm_ground: float  # the share of the lower one that hasn't, as it would at dusk


class Candidate(NamedTuple):
    """A bright point. `spread` is the deviation in degrees of the places that fit about as well."""

    aim: Aimed
    spread: float
    cues: SunCues


def sun_candidates(frame: Frame, small: SmallSphere) -> list[Candidate]:
    """Score every bright pixel above the horizon of a level panorama, and examine the best few."""
    planes = _planes_of(frame, small)
    whole_sky = _View(planes, WHOLE_SKY)
    scores, scene_cues = whole_sky.scores(WHOLE_SKY_REACH), _scene_cues(small)
    candidates: list[Candidate] = []
    while len(candidates) < CANDIDATES and scores.max() > 0:
        ray = whole_sky.rays.flatten(0, 1)[scores.argmax()]
        candidates.append(_examined(planes, ray, scene_cues))
        scores = scores * (whole_sky.degrees_from(ray) > APART)
    return candidates


def _planes_of(frame: Frame, small: SmallSphere) -> Tensor:
    """(1, 3, h, w): the brightness, where its gradient can be known, and where the sun may be."""
    red, green, _ = small.display.split(1, 1)
    is_unclipped = 1 - ramp(red.minimum(green), *CLIPPING)
    voters = erode(small.known, 2, SMALL.pad) * is_unclipped
    # A setting sun is a disc of a pixel or two, so it is looked for at twice the size.
    twice_the_size = torch.Size((2 * SMALL.height, 2 * SMALL.width))
    finer = reduced(sampled(frame, SAMPLED_WIDTH).display_values()[:, :2], twice_the_size)
    peaks = F.max_pool2d(finer.amin(1, True), 2) * (small.height > LOWEST)
    is_brightest = ramp(peaks - peaks.max(), *BELOW_PEAK)
    glare = is_brightest.maximum(ramp(small.display.amin(1, True), *WHITE))
    return torch.cat([green.lerp(red, RED_SHARE), voters, glare * small.known], 1)


@dataclass(frozen=True)
class _View:
    """Those planes through a lens that keeps circles round."""

    sphere: Tensor
    chart: Stereographic

    @cached_property
    def planes(self) -> Tensor:
        return resample(self.sphere, SMALL, self.chart, "bilinear")[0]

    @cached_property
    def rays(self) -> Tensor:
        return pixel_directions(self.chart)

    @cached_property
    def glare(self) -> Tensor:
        closed = erode(dilate(ramp(self.planes[None, 2:], 0, 0.4), BLACK_SUN), BLACK_SUN)[0, 0]
        return closed * (self.rays[..., 1] > LOWEST)

    @cached_property
    def uphill(self) -> Tensor:
        return gradient_directions(self.planes[0], 1)

    def degrees_from(self, ray: Tensor) -> Tensor:
        return (self.rays @ ray).clamp(-1, 1).acos().rad2deg()

    def scores(self, reach: float, within: float = math.inf) -> Tensor:
        return self.glare * radial_symmetry(self.uphill, self.planes[1], reach, within)


def _examined(planes: Tensor, ray: Tensor, scene_cues: tuple[float, float]) -> Candidate:
    """The best place near a `ray`, in a view that follows it until it lies in the middle."""
    for _ in range(MOST_MOVES):
        view = _View(planes, Stereographic(VIEW_SIDE, VIEW_SIDE, VIEW_FOV, **vars(_aim_of(ray))))
        middle, (ray, spread) = ray, _best_place(view, ray)
        if middle @ ray > math.cos(math.radians(SETTLED)):
            break
    symmetry = view.scores(WIDE_REACH, SCORED)[view.degrees_from(ray) < SETTLED].max()
    cues = SunCues(math.log(symmetry.clamp(min=1e-3)), -math.log(spread + 1), *scene_cues)
    return Candidate(_aim_of(ray), spread, cues)


def _best_place(view: _View, ray: Tensor) -> tuple[Tensor, float]:
    """The centroid and spread of the best scores near a `ray`, by the gradients around its glare.

    Farther ones would draw it down, since a sky brightens towards the horizon too.
    """
    is_near = view.degrees_from(ray) < APART
    depth_in_glare = ndimage.distance_transform_edt((view.glare > 0.5).numpy())
    glare_radius = float(depth_in_glare[is_near.numpy()].max())
    reach = max(LEAST_REACH, REACH_PER_GLARE * glare_radius)
    scores = view.scores(reach, SCORED).clamp(min=1e-3) * is_near
    plateau = (scores - PLATEAU * scores.max()).clamp(min=0)
    plateau = plateau / plateau.sum()
    centre = F.normalize((view.rays * plateau[..., None]).sum((0, 1)), dim=0)
    return centre, float((view.degrees_from(centre).square() * plateau).sum().sqrt())


def _scene_cues(small: SmallSphere) -> tuple[float, float]:
    """`SunCues.azure_sky` and `warm_ground`."""
    red, green, blue = small.display.split(1, 1)
    is_azure = ramp(green - red, *AZURE) * (blue > green)
    above, below = (small.mean(is_azure, side * small.height > 0.25) for side in (1, -1))
    return math.sqrt(above), 1 - below


def _aim_of(ray: Tensor) -> Aimed:
    yaw, pitch = angles_of(*ray.tolist())
    return Aimed(yaw=yaw, pitch=pitch)
