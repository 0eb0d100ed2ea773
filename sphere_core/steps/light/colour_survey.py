"""A panorama's colours and light on a coarse grid: its white, its highlights and its sky."""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional as F

from ...filters.colour import luminance
from ...filters.quantiles import weighted_quantiles
from ...filters.reduction import reduced
from ...filters.spatial import ramp
from ...frames.frame import Frame
from ...geometry import Equirect, pixel_directions
from ...views.coarse_mask import cell_areas
from .casts import (
    BINS,
    NEARLY_WHITE,
    Cast,
    best_shift,
    chroma_histogram,
    gaussian,
    greenness,
    is_unwrapped,
    prior_near,
    prior_of_lamps,
    shift_scores,
)
from .small_sphere import CLIPS, sampled

GRID = Equirect(128, 64)
SAMPLED_WIDTH = 1024  # the fewest pixels around a large panorama that are averaged into `GRID`
BLACK = 1e-3  # of light
# Tuned on the rooms of 25 real cameras' files and one tour, and on Poly Haven's panoramas.
FLOOR_WEIGHT = 0.05  # of floor and walls, against the ceiling, which is most often white
LEAST_WHITE = (0.08, 0.25)  # the share of white surfaces between which they come to be trusted
MOST_LEFT_OUT = 0.9  # of two pictures that are compared
ZONES = ((-1, -0.35), (-0.35, 0.35), (0.35, 1))  # the sines of elevations: below, around, above
SAME_PLACE = 0.65  # their mean score, from which a cast of any size is believed
OVERHEAD = (0.5, 0.9)  # the sines of the elevations at which a sky is judged
LAND = (-0.35, 0.0)  # and of those at which the land is
SKY_SHARE = 0.3  # of what is overhead, that shows between trees and houses
SKY_BLUE = (0.35, 0.55)  # the coldness of that, between which it becomes open sky
SKY_STOPS = (1.7, 2.3)  # or its light over that of the land below the horizon
NIGHT_STOPS = (2.3, 3.0)  # by which what is overhead is darker than the brightest quarter
# Tuned on those, and on one more camera's forest.
TREES = (0.0, 0.7)  # the sines of the elevations at which leaves are looked for
LEAF_GREEN = (0.06, 0.1)  # the median greenness there, between which it may be leaves
LEAF_TEXTURE = (0.1, 0.14)  # and the median texture, which a green wall or lamp doesn't give
HIGHLIGHT_SHARE = 0.1  # of what is not clipped, that counts as highlights
COLDEST_SHARE = 0.35  # of those. Paint, wood and stone are warmer than their light, seldom colder.
GREEN_PAINT = 0.12  # the tint from the white, beyond which a highlight is paint or leaves
QUANTILES = torch.linspace(0.05, 0.9, 18)  # of the light
LEVEL_QUANTILE, LEVEL_DEVIATION = 0.55, 0.15  # those that count most for the exposure


@dataclass(frozen=True)
class ColourSurvey:
    """The samples (n,) of a level panorama's left eye, and (n, 2) of their `chroma`.

    `peak` is the light of each one's brightest channel, and `areas` are their known solid angles.
    `usable` is 0 where one is clipped. `texture` is the stops between one and its four neighbours.
    With `any_lamp`, a room's white may be as far off as tungsten's.
    """

    light: Tensor
    peak: Tensor
    chroma: Tensor
    height: Tensor
    areas: Tensor
    usable: Tensor
    texture: Tensor
    any_lamp: bool = False

    @classmethod
    def of(cls, *frames: Frame) -> "ColourSurvey":
        """Pool the samples of whole equirectangular frames."""
        fields = zip(*map(cls._samples_of, frames), strict=True)
        light, peak, chroma, height, areas, usable, texture = map(torch.cat, fields)
        return cls(light, peak, chroma, height, areas, usable, texture)

    @staticmethod
    def _samples_of(frame: Frame) -> tuple[Tensor, ...]:
        """The fields of one frame's survey."""
        size, eye = (GRID.height, GRID.width), sampled(frame, SAMPLED_WIDTH)
        known = 1 - eye.missing_mask()
        light = F.adaptive_avg_pool2d(eye.linear_values().clamp(min=0), size) + BLACK
        clipped = torch.zeros(1, 1, *size)
        if not frame.encoding.is_light:
            clipped = reduced(eye.pixels, torch.Size(size), lambda v: ramp(v.amax(1, True), *CLIPS))
        red, green, blue = light[0].log().flatten(1)
        rays = pixel_directions(GRID).flatten(0, 1)
        is_known = F.adaptive_avg_pool2d(known, size).flatten() > 0.99
        return (
            luminance(light).flatten(),
            light.amax(1).flatten(),
            torch.stack([red - blue, green - (red + blue) / 2], 1),
            rays[:, 1],
            cell_areas(rays) * is_known,
            1 - ramp(clipped.flatten(), 0, 0.3),
            _texture(luminance(light)[0, 0].log2()).flatten(),
        )

    @property
    def clipped_share(self) -> float:
        """The share of the sphere in which a channel is clipped."""
        return 1 - float(self.usable @ self.areas / self.areas.sum())

    @cached_property
    def weights(self) -> Tensor:
        """How much each sample says of the white. A dark one says little, since white is bright."""
        usual = weighted_quantiles(self.light, self._overhead, 0.5)
        return self._overhead * self.usable * (self.light / usual).clamp(max=1.5)

    @cached_property
    def white(self) -> Cast:
        """The colour of the surfaces that are likeliest to be white."""
        all_white = torch.zeros(BINS, BINS)
        all_white[0, 0] = 1
        prior = prior_of_lamps() if self.any_lamp and not self.is_outdoors else prior_near(Cast())
        return best_shift(shift_scores(self.histogram(), all_white), prior)[0]

    @cached_property
    def highlight(self) -> Cast:
        """The colour of its light, by the coldest of the brightest surfaces that did not clip."""
        warmth, tint = self.chroma.unbind(1)
        weights = self.areas * self.usable
        is_bright = self.light >= weighted_quantiles(self.light, weights, 1 - HIGHLIGHT_SHARE)
        weights = weights * is_bright * ((tint - self.white.tint).abs() < GREEN_PAINT)
        if not weights.any():
            return self.white
        coldest = weighted_quantiles(warmth, weights, COLDEST_SHARE)
        return Cast(float(coldest), float(weighted_quantiles(tint, weights, 0.5)))

    @cached_property
    def white_share(self) -> float:
        """The share of the picture that is nearly of that colour, and not clipped."""
        return float((self.weights * self._whiteness).sum() / self._overhead.sum())

    @cached_property
    def white_ceiling(self) -> float:
        """From 0 to 1, how surely it shows a room whose white can be trusted."""
        return (1 - self.open_sky) * float(ramp(torch.tensor(self.white_share), *LEAST_WHITE))

    @cached_property
    def open_sky(self) -> float:
        """From 0 under a lit ceiling, to 1 under leaves, or a blue, glaring or black sky."""
        is_known = self.areas > 0
        overhead = is_known & (self.height > OVERHEAD[0]) & (self.height < OVERHEAD[1])
        land = is_known & (self.height > LAND[0]) & (self.height < LAND[1])
        if not (overhead.any() and land.any()):
            return float(not overhead.any())
        sky = self.light[overhead].median()
        stops = (sky / self.light[land].median()).log2()
        coldness = -self.chroma[overhead, 0].quantile(SKY_SHARE)
        darkness = (weighted_quantiles(self.light, self.areas, 0.75) / sky).log2()
        cues = ramp(coldness, *SKY_BLUE), ramp(stops, *SKY_STOPS), ramp(darkness, *NIGHT_STOPS)
        return max(*map(float, cues), self._canopy)

    @property
    def _canopy(self) -> float:
        """From 0 to 1, how surely it is surrounded by leaves: by what is both green and uneven."""
        trees = (self.areas > 0) & (self.height > TREES[0]) & (self.height < TREES[1])
        if not trees.any():
            return 0.0
        green = ramp(greenness(self.chroma[trees]).median(), *LEAF_GREEN)
        return float(green * ramp(self.texture[trees].median(), *LEAF_TEXTURE))

    @property
    def is_white_room(self) -> bool:
        """Whether it more likely than not shows a room whose white can be trusted."""
        return self.white_ceiling > 0.5

    @property
    def is_outdoors(self) -> bool:
        """Whether it more likely than not lies under open sky or leaves."""
        return self.open_sky > 0.5

    def without(self, cast: Cast) -> "ColourSurvey":
        """The survey of this picture with a cast removed."""
        return replace(self, chroma=self.chroma - torch.tensor(cast))

    def shift_from(self, reference: "ColourSurvey") -> tuple[Cast, float]:
        """The `best_shift` of two pictures, less the share of both that either of them clipped.

        A large shift would also lay a blue sky on a white ceiling. So it is expected only if the
        colours above, around and below all bear it out.
        """
        share = min(max(self.clipped_share, reference.clipped_share), MOST_LEFT_OUT)
        found, wanted = (each._less_brightest(share) for each in (self, reference))
        shared, agreement = found._shift_of_all_zones(wanted)
        scores = shift_scores(found.histogram(), wanted.histogram())
        if agreement < SAME_PLACE:
            return best_shift(scores, prior_near(Cast()))
        cast, score = best_shift(scores, prior_near(shared))
        return (cast, score) if score >= agreement else (shared, agreement)

    def _shift_of_all_zones(self, reference: "ColourSurvey") -> tuple[Cast, float]:
        """The `best_shift` between any two lamps, by the mean of the scores in `ZONES`."""
        scores = [
            shift_scores(self._zone_histogram(*zone), reference._zone_histogram(*zone))
            for zone in ZONES
        ]
        return best_shift(torch.stack(scores).mean(0), prior_of_lamps())

    def _zone_histogram(self, low: float, high: float) -> Tensor:
        is_inside = (self.height >= low) & (self.height < high)
        return chroma_histogram(self.chroma, self.areas * self.usable * is_inside)

    def _less_brightest(self, share: float) -> "ColourSurvey":
        order = self.peak.argsort(descending=True, stable=True)
        brightest = order[self.areas[order].cumsum(0) < share * self.areas.sum()]
        return replace(self, usable=self.usable.index_fill(0, brightest, 0))

    def histogram(self) -> Tensor:
        """The weights (BINS, BINS) by chroma, with white at index 0 and the rest wrapped round."""
        return chroma_histogram(self.chroma, self.weights * is_unwrapped(self.chroma))

    def quantiles(self, white_ceiling: float) -> Tensor:
        """The light at `QUANTILES` of the sphere, or from 0 to 1, of its white surfaces overhead.

        A room's level is told by those, since its furniture may be dark or light.
        """
        whole = weighted_quantiles(self.light, self.areas, QUANTILES)
        ceiling = weighted_quantiles(
            self.light, self._overhead * (self._whiteness + 1e-3), QUANTILES
        )
        return whole.log().lerp(ceiling.log(), white_ceiling).exp()

    @cached_property
    def _overhead(self) -> Tensor:
        return self.areas * (self.height.clamp(min=0).square() + FLOOR_WEIGHT)

    @cached_property
    def _whiteness(self) -> Tensor:
        return gaussian(self.chroma - torch.tensor(self.white), NEARLY_WHITE)


def _texture(stops: Tensor) -> Tensor:
    """How far each of (h, w) lies from the mean of its four neighbours. Both axes wrap."""
    neighbours = torch.stack([stops.roll(step, axis) for step in (-1, 1) for axis in (0, 1)])
    return (stops - neighbours.mean(0)).abs()


def level_weights() -> Tensor:
    """How much each of `QUANTILES` counts for the exposure."""
    return (-0.5 * ((QUANTILES - LEVEL_QUANTILE) / LEVEL_DEVIATION).square()).exp()
