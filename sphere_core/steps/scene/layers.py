"""The layered scene: a panorama at its depth, and the backgrounds that it hides."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from ...frames.frame import Frame
from ...frames.warping import warp_frame
from ...geometry import Equirect, resample
from ...geometry.interpolation import MARGIN, sample_flat
from ...runtime.memory import as_float, in_full_precision
from ...runtime.report import Report
from .background import Layer, hidden_layers
from .facets import Facets
from .scale import DepthMap, inverse_distances
from .snapping import grow_foreground, is_sharp, matches_picture, snap_edges

LEAST_WIDTH = 64
GEOMETRY_WIDTH = 4096  # the most pixels across the depth and the hidden layers
SOFT_OUTLINES = 3000  # pixels across a photograph, past which its outlines are two pixels wide
ALONG_ROWS, BOTH_AXES = (-1,), (-1, -2)
OVERSHOOT = 0.5  # of a bilinear value, by which a bicubic one of real light may differ from it


class Sources(NamedTuple):
    """Where some pixels take their colour: at the panorama's chart coordinates `u` and `v`, in a
    `layer`, of which 0 is the panorama itself."""

    u: Tensor
    v: Tensor
    layer: Tensor


@dataclass(frozen=True)
class LayeredScene:
    """A `frame` at the `inverse` distances (H, W), with `hidden` layers of that size behind it."""

    frame: Frame
    inverse: Tensor
    hidden: tuple[Layer, ...]

    @cached_property
    def facets(self) -> Facets:
        """The inverse distances, to interpolate."""
        return Facets.of(self.inverse)

    @cached_property
    def planes(self) -> Tensor:
        """The `planes_of` its frame."""
        return planes_of(self.frame)

    @cached_property
    def _padded(self) -> Tensor:
        return self.frame.require_sphere().pad(in_full_precision(self.planes), MARGIN)

    def to(self, device: torch.device) -> "LayeredScene":
        """This scene on another device."""
        hidden = (Layer(each.inverse.to(device), each.colours.to(device)) for each in self.hidden)
        return LayeredScene(self.frame.to(device), self.inverse.to(device), tuple(hidden))

    def colours_at(self, sources: Sources) -> Tensor:
        """The values (C, ...) of `planes_of` at some sources, which all have one shape."""
        colours = self._visible_colours(sources.u, sources.v)
        listed = colours.flatten(1).T
        for number, layer in enumerate(self.hidden, 1):
            own = (sources.layer == number).flatten().nonzero()[:, 0]
            listed[own] = layer.colours_at(sources.u.take(own), sources.v.take(own), listed[own])
        return colours

    def frame_of(self, planes: Tensor) -> Frame:
        """Undo `planes_of`, for pictures (eyes, C, h, w) that were drawn from this scene."""
        frame = replace(self.frame, pixels=planes[:, :3])
        return frame.with_missing(planes[:, 3:].clamp(0, 1))

    def _visible_colours(self, u: Tensor, v: Tensor) -> Tensor:
        """Interpolate bicubically, with no ringing beside a bright light."""
        width, height = self.frame.size
        u, v = u * (width / (width + 2 * MARGIN)), v * (height / (height + 2 * MARGIN))
        colours = sample_flat(self._padded, u, v, "bicubic", padded=True)[0].contiguous()
        if not self.frame.encoding.is_light:
            return colours.clamp_(0, 1)
        smooth = sample_flat(self._padded, u, v, padded=True)[0]
        allowed = OVERSHOOT * smooth.abs()
        return colours.clamp_(smooth - allowed, smooth + allowed)


def planes_of(frame: Frame) -> Tensor:
    """A frame's pixels (1, 3, H, W), with its missing parts as a fourth plane if it has any."""
    return frame.pixels if frame.missing is None else torch.cat([frame.pixels, frame.missing], 1)


def narrowed(frame: Frame, width: int) -> Frame:
    """A whole sphere that is at most `width` wide."""
    if frame.size[0] <= width:
        return frame
    sphere = Equirect.at_width(width // 2 * 2)
    return replace(warp_frame(frame, frame.require_sphere(), sphere, "smooth"), projection=sphere)


def require_picture(frame: Frame) -> None:
    """Refuse a frame from which no scene can be built."""
    frame.require_sphere("The panorama")
    frame.require_one_eye("The panorama")
    if frame.size[0] < LEAST_WIDTH:
        raise ValueError(
            f"The panorama is {frame.size[0]} pixels wide, too few to give it depth. Use one of "
            f"{LEAST_WIDTH} or more."
        )
    if frame.encoding.is_data:
        raise ValueError(
            f"The panorama holds {frame.encoding.value}, but a colour picture is needed here. "
            "Check that the picture and its depth aren't swapped."
        )


def build_scene(
    frame: Frame,
    depth: DepthMap,
    report: Report,
    reach: float,
    camera_height: float = 0,
    axes: tuple[int, ...] = BOTH_AXES,
) -> LayeredScene:
    """The scene of a panorama, for an eye that moves up to `reach` metres along its `axes`."""
    require_picture(frame)
    small = narrowed(frame, GEOMETRY_WIDTH)
    colours = as_float(small.screen_values())[0].clamp(0, 1)
    inverse = inverse_distances(_at_most(depth, small.require_sphere()), camera_height, report)
    if not matches_picture(inverse, colours):
        report.doubt(
            "The depth's edges don't meet the picture's. Check that it is this panorama's depth, "
            "and that neither has been turned since it was made."
        )
    if inverse.shape != colours.shape[-2:] or depth.is_estimate or not is_sharp(inverse):
        inverse = snap_edges(inverse, colours)
        if inverse.shape[1] > SOFT_OUTLINES:
            inverse = grow_foreground(inverse)
        report.note("The depth's soft edges were snapped to the picture's.")
    inverse = grow_foreground(inverse)
    hidden = hidden_layers(inverse, planes_of(small)[0], reach, axes)
    return LayeredScene(frame, inverse, tuple(hidden))


def _at_most(depth: DepthMap, sphere: Equirect) -> DepthMap:
    """A depth map that is no larger than a panorama, with no value mixed from two surfaces."""
    if depth.values.shape[1] <= sphere.width and len(depth.values) <= sphere.height:
        return depth
    values = depth.values[None, None]
    return replace(depth, values=resample(values, Equirect.of(values), sphere, "nearest")[0, 0])
