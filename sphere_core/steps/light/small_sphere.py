"""A small copy of a panorama, on which its light is measured."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from ...filters.colour import to_linear
from ...filters.reduction import reduced
from ...filters.spatial import ramp
from ...frames.frame import Frame
from ...geometry import Equirect
from ...runtime.memory import as_float
from ...views.coarse_mask import cell_areas, grid_rays

SMALL = Equirect(512, 256)
DEGREE = SMALL.width / 360  # in pixels
SAMPLED_WIDTH = 2048  # the fewest pixels around a large panorama that are averaged into it
CLIPS = (0.95, 1.0)  # between these display values, a channel may have been clipped


def sampled(frame: Frame, least_width: int) -> Frame:
    """Every few pixels of a large frame's left eye, in single precision on the CPU."""
    step = max(1, frame.size[0] // least_width)
    middles = slice(step // 2, None, step)
    eye = frame.eye(0).map_planes(lambda planes: planes[..., middles, middles]).to("cpu")
    return eye.map_planes(lambda planes: as_float(planes).float())


@dataclass(frozen=True)
class SmallSphere:
    """A panorama's left eye on `SMALL`, clipped to 0..1, as planes (1, C, h, w) on the CPU.

    `clipped` is the share of each pixel that was clipped, in each channel. `known` is the share
    that is not missing.
    """

    display: Tensor
    clipped: Tensor
    known: Tensor

    @classmethod
    def of(cls, frame: Frame) -> "SmallSphere":
        """Reduce a whole equirectangular frame."""
        size, eye = torch.Size((SMALL.height, SMALL.width)), sampled(frame, SAMPLED_WIDTH)
        display = eye.display_values()
        clipped = reduced(display, size, lambda values: ramp(values, *CLIPS))
        known = torch.ones(1, 1, *size) if eye.missing is None else 1 - reduced(eye.missing, size)
        return cls(reduced(display, size), clipped, known)

    @cached_property
    def light(self) -> Tensor:
        """The linear light, up to 1."""
        return to_linear(self.display)

    @property
    def height(self) -> Tensor:
        """The sine of each pixel's elevation (h, w)."""
        return grid_rays(SMALL)[..., 1]

    def mean(self, planes: Tensor, weights: Tensor | float = 1.0) -> float:
        """The weighted mean of all channels over what is known, by solid angle. 0 if nothing is."""
        weights = weights * self.known * cell_areas(grid_rays(SMALL))
        return float((planes * weights).mean() / weights.mean().clamp(min=1e-12))

    def overhead(self, planes: Tensor) -> float:
        """The mean that a level floor receives: its irradiance over pi."""
        return self.mean(planes, self.height.clamp(min=0) + 1e-6)
