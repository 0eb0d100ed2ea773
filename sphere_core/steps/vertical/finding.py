"""Find the vertical: search for it roughly, measure it by each cue, and fuse the measurements."""

import math
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...filters.reduction import reduced
from .cells import Appearance, Grain, cells_of
from .edges import Lines, find_lines, gradient_of
from .exposure import exposed
from .horizon import by_horizon
from .posterior import Cue, Estimate, Measurement, fuse
from .search import Basin, search
from .vanishing import by_level_lines, by_zenith

SIZE = torch.Size((512, 1024))  # at which every picture is measured
# Tuned on the tuning scenes of benchmarks/levelling.py.
BLACK = 0.15  # is added before the logarithm, which gives night scenes their edges
GRAIN = Cue("grain", bias=4.0, clear=1)
NAMED_SHARE = 0.25  # of the weightiest cue's information, from which another is named too


class Scene(NamedTuple):
    """What the cues look at. `colour` (1, 3, H, W) is in logarithms, and `known` is 0 or 1."""

    colour: Tensor
    known: Tensor
    lines: Lines
    grain: Grain
    appearance: Appearance


class Vertical(NamedTuple):
    """A picture's up, in its own axes, the measurements behind it, and its runner-up.

    `upside_down` is the probability that up is the opposite way.
    """

    estimate: Estimate
    measurements: list[Measurement]
    runner_up: Basin
    upside_down: float = 0.0

    def cues(self) -> list[str]:
        """The names of the cues that decided it, the weightiest first."""
        weights: dict[str, float] = {}
        for each in self.measurements:
            agreement = np.exp(each.log_density(self.estimate.direction) / 4)
            weights[each.cue] = weights.get(each.cue, 0) + np.trace(each.precision) * agreement
        least = NAMED_SHARE * max(weights.values())
        return sorted((cue for cue in weights if weights[cue] >= least), key=lambda c: -weights[c])


def scene_of(panorama: Tensor, holes: Tensor | None = None) -> Scene:
    """Expose and reduce a panorama (1, 3, H, W) in display values, and find its lines and grain."""
    colour = (reduced(exposed(panorama, holes), SIZE).float().nan_to_num() + BLACK).log()
    enlargement = SIZE[1] / panorama.shape[-1]
    coarseness = max(1, enlargement)
    known = np.ones(SIZE, bool)
    if holes is not None:
        rim = 2 * round(4 * coarseness) + 1
        known = reduced(holes.float(), SIZE)[0, 0].numpy() == 0
        known = ndimage.minimum_filter(known, rim, mode=["nearest", "wrap"])
    gradient = gradient_of(colour.mean(1)[0].numpy(), known, _smoothing(enlargement))
    lines, cells = find_lines(gradient, coarseness), cells_of(gradient, colour[0].numpy(), known)
    return Scene(colour, torch.from_numpy(known)[None, None].float(), lines, *cells)


def _smoothing(enlargement: float) -> float:
    """The gradient's sigma in pixels. It hides the steps of an enlarged picture, and allows for a
    reduction's triangle filter, of variance 1/6, so that every size ends up equally sharp."""
    if enlargement < 1:
        return math.sqrt(1 - (1 - enlargement**2) / 6)
    return enlargement


def find_vertical(panorama: Tensor, holes: Tensor | None = None) -> Vertical:
    """Which way is up in a panorama (1, 3, H, W) in display values, less its `holes`."""
    scene = scene_of(panorama, holes)
    winner, upside_down, runner_up = search(scene.lines, scene.grain, scene.appearance)
    rough = winner.direction
    measurements = [
        GRAIN.of_vertical(winner, evidence=np.inf),
        *by_zenith(scene.lines, rough),
        *by_horizon(scene.colour, scene.known, rough),
    ]
    measurements += by_level_lines(scene.lines, fuse(measurements, rough).direction)
    return Vertical(fuse(measurements, rough), measurements, runner_up, upside_down)
