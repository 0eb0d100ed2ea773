"""Resample a frame with the filter that suits what it holds."""

from dataclasses import replace

import torch
from torch import Tensor

from ..geometry import Filter, Projection, Warp, resample, resample_masked
from ..geometry.masked import UNKNOWN as UNKNOWN
from ..geometry.masked import leaves_no_gap, resample_around_holes
from ..runtime.memory import as_float
from .frame import SKY, Encoding, Frame
from .recognition import is_grey

MEANS_APART = 1e-4  # as for two distances that differ by 2%, which is taken for an edge
NEAREST = 1e-9  # stands for a distance of 0


def warp_frame(
    frame: Frame, source: Projection, target: Projection, filter: Filter = "sharp"
) -> Frame:
    """Redraw a frame's pixels and missing parts from `source` in `target`, which is aimed freely.

    `sharp` and `smooth` follow the encoding: labels never mix, and depth never mixes across an
    edge. The caller sets the result's projection and metadata.
    """
    warp = Warp(source, target, filter)
    if warp.column_shift is not None:
        return frame.map_planes(warp)
    adapts = filter in ("sharp", "smooth")
    if adapts and frame.encoding is Encoding.LABELS:
        pixels, missing = resample_masked(frame.pixels, frame.missing, source, target, "nearest")
    elif adapts and frame.encoding is Encoding.DISTANCE:
        pixels, missing = _warp_distance(frame, source, target)
    elif frame.missing is None:
        pixels, missing = resample_masked(frame.pixels, None, source, target, filter)
        if leaves_no_gap(source, target):  # which spares a search of the empty mask
            return replace(frame, pixels=pixels)
    else:
        pixels, missing = resample_around_holes(as_float(frame.pixels), frame.missing, warp)
    return replace(frame, pixels=pixels).with_missing(missing)


def with_inverses(distances: Tensor) -> Tensor:
    """Distances (B, C, H, W), and then their inverses as C more channels."""
    return torch.cat([distances, 1 / distances.clamp(min=NEAREST)], 1)


def on_surfaces(interpolated: Tensor, nearest: Tensor) -> Tensor:
    """Distances that were interpolated `with_inverses`, but the `nearest` sample at an edge.

    The arithmetic and the harmonic mean of some distances agree only if those are nearly equal.
    """
    mean, mean_inverse = interpolated.chunk(2, 1)
    is_surface = ((mean * mean_inverse - 1).abs_() < MEANS_APART) & (nearest < SKY)
    return torch.where(is_surface, mean, nearest)


def _warp_distance(frame: Frame, source: Projection, target: Projection) -> tuple[Tensor, Tensor]:
    """No point may come to fly between a thing and what lies behind it."""
    distances = as_float(frame.pixels[:, :1] if is_grey(frame.pixels) else frame.pixels)
    nearest, missing = resample_masked(distances, frame.missing, source, target, "nearest")
    interpolated = resample(with_inverses(distances), source, target, "bilinear")
    return on_surfaces(interpolated, nearest).expand(-1, 3, -1, -1), missing
