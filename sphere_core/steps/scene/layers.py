"""The layered scene: a panorama at its depth, and the backgrounds that it hides."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from ...frames.frame import Frame
from ...geometry.interpolation import MARGIN, sample_flat
from ...runtime.memory import in_full_precision
from .background import HiddenLayer
from .facets import Facets

MOST_RINGING = 0.5  # of a bilinear value, by which a bicubic one of real light may differ from it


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
    hidden: tuple[HiddenLayer, ...]

    @cached_property
    def facets(self) -> Facets:
        """The inverse distances, to interpolate."""
        return Facets.of(self.inverse)

    @cached_property
    def planes(self) -> Tensor:
        """Its frame's pixels, with any missing parts as a fourth plane."""
        return planes_with_mask(self.frame)

    @cached_property
    def _padded(self) -> Tensor:
        return self.frame.require_sphere().pad(in_full_precision(self.planes), MARGIN)

    def to(self, device: torch.device) -> "LayeredScene":
        """This scene on another device."""
        hidden = (
            HiddenLayer(each.inverse.to(device), each.colours.to(device)) for each in self.hidden
        )
        return LayeredScene(self.frame.to(device), self.inverse.to(device), tuple(hidden))

    def colours_at(self, sources: Sources) -> Tensor:
        """The values (C, ...) of `planes` at some sources, which all have one shape."""
        colours = self._visible_colours(sources.u, sources.v)
        listed = colours.flatten(1).T
        for number, layer in enumerate(self.hidden, 1):
            own = (sources.layer == number).flatten().nonzero()[:, 0]
            listed[own] = layer.colours_at(sources.u.take(own), sources.v.take(own), listed[own])
        return colours

    def frame_of(self, planes: Tensor) -> Frame:
        """Undo `planes_with_mask`, for pictures (eyes, C, h, w) that were drawn from this scene."""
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
        allowed = MOST_RINGING * smooth.abs()
        return colours.clamp_(smooth - allowed, smooth + allowed)


def planes_with_mask(frame: Frame) -> Tensor:
    """A frame's pixels (1, 3, H, W), with its missing parts as a fourth plane if it has any."""
    return frame.pixels if frame.missing is None else torch.cat([frame.pixels, frame.missing], 1)
