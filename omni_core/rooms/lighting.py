"""Direct light from windows, lamps and the sun, at points (3, B, T, S) on surfaces."""

from typing import NamedTuple

import torch
from torch import Tensor

from .occlusion import visibility
from .shell import BAR, GLAZING
from .stage import Lights, Stage
from .vectors import dot, length, slab_share

ROUGHNESS = 0.2  # radians; the width of a highlight from a point of light


class Receivers(NamedTuple):
    """Points, their normals, the mirrored rays of sight, their parts and their widths in metres."""

    points: Tensor
    normals: Tensor
    mirrored: Tensor
    parts: Tensor
    footprint: Tensor


def direct_light(stage: Stage, receivers: Receivers) -> tuple[Tensor, Tensor]:
    """What white paint gives back of all the lights, and what a rough mirror does, (3, B, T, S)."""
    points, _, _, parts, footprint = receivers
    diffuse, glossy = torch.zeros_like(points), torch.zeros_like(points)
    for light in (stage.sun, *stage.lights):
        matt, highlight = _unshadowed(light, receivers)
        if light is stage.sun:
            matt *= _through_windows(stage, receivers)
        matt *= visibility(stage, light, points, parts, footprint, matt > 0)
        diffuse.addcmul_(light.intensity, matt)
        glossy.addcmul_(light.intensity, highlight.mul_(matt))
    return diffuse, glossy


def _unshadowed(light: Lights, receivers: Receivers) -> tuple[Tensor, Tensor]:
    """Lambert's law for a disc of unit intensity, and its highlight as a multiple of that."""
    towards = light.position - receivers.points
    distance, radius = length(towards), light.radius[0]
    towards /= distance
    falloff = distance.square().add_(radius.square()).reciprocal_()
    emitted = (1 - length(light.axis) - dot(light.axis, towards)).clamp_(min=0)
    emitted *= (1 - (distance / light.reach[0]).square_().square_()).clamp_(min=0).square_()
    squared_size = falloff * radius.square()
    facing = dot(receivers.normals, towards).clamp_(min=0)
    squared_width = squared_size.mul_(0.5).add_(ROUGHNESS**2)
    lobe = dot(receivers.mirrored, towards).sub_(1).div_(squared_width).clamp_(min=-30).exp_()
    return facing.mul_(emitted).mul_(falloff), lobe.div_(squared_width).mul_(0.5)


def _through_windows(stage: Stage, receivers: Receivers) -> Tensor:
    """The share (B, T, S) of the sun that passes an opening, its glazing and the bars in it."""
    sun, points = stage.sun, receivers.points
    distance = length(sun.position)
    sun_x, sun_y, sun_z = sun.position / distance
    passed = torch.zeros_like(points[0])
    for x, z, yaw, width, sill, head, panes in stage.windows:
        sin, cos = yaw.sin(), yaw.cos()
        along = (points[0] - x) * cos - (points[2] - z) * sin
        inside = (points[0] - x) * sin + (points[2] - z) * cos
        sun_along, sun_outward = sun_x * cos - sun_z * sin, -(sun_x * sin + sun_z * cos)
        share = (sun_outward > 0.05) * (width > 0) * (inside > -GLAZING)
        for depth in (0.0, GLAZING):
            way = (inside + depth).clamp_(min=0) / sun_outward.clamp(min=0.05)
            blur = way * (sun.radius[0] / distance) + receivers.footprint
            across, up = along + way * sun_along, points[1] + way * sun_y - (sill + head) / 2
            opening = slab_share(across, width / 2, blur) * slab_share(up, (head - sill) / 2, blur)
            share = torch.minimum(opening, share)
        passed += share * (1 - line_share(across + width / 2, width / panes, BAR, blur))
    return passed


def line_share(position: Tensor, period: Tensor, width: Tensor | float, blur: Tensor) -> Tensor:
    """The share of a box filter of radius `blur` on lines of that `width`, one each `period`."""
    period = period.clamp(min=1e-3)

    def covered_up_to(end: Tensor) -> Tensor:
        whole = (end / period).floor()
        return whole * width + (end - whole * period).clamp(max=width)

    start = position + width / 2
    return (covered_up_to(start + blur) - covered_up_to(start - blur)) / (2 * blur)
