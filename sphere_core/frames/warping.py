"""Resample a frame with the filter that suits what it holds."""

from dataclasses import replace

import torch
from torch import Tensor

from ..filters.spatial import dilate
from ..geometry import Filter, Projection, resample, resample_masked
from ..runtime.memory import as_float
from .frame import SKY, Encoding, Frame
from .recognition import is_grey

MEANS_APART = 1e-4  # as for two distances that differ by 2%, which is taken for an edge
NEAREST = 1e-9  # stands for a distance of 0
UNKNOWN = 0.99  # a pixel that is more missing than this has no colour of its own


def warp_frame(
    frame: Frame, source: Projection, target: Projection, filter: Filter = "sharp"
) -> Frame:
    """Redraw a frame's pixels and missing parts from `source` in `target`, which is aimed freely.

    `sharp` and `smooth` follow the encoding: labels never mix, and depth never mixes across an
    edge. The caller sets the result's projection and metadata.
    """
    adapts = filter in ("sharp", "smooth")
    if adapts and frame.encoding is Encoding.LABELS:
        pixels, missing = resample_masked(frame.pixels, frame.missing, source, target, "nearest")
    elif adapts and frame.encoding is Encoding.DISTANCE:
        pixels, missing = _warp_distance(frame, source, target)
    elif frame.missing is None:
        pixels, missing = resample_masked(frame.pixels, None, source, target, filter)
    else:
        pixels, missing = _warp_around_missing(frame.pixels, frame.missing, source, target, filter)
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


def _warp_around_missing(
    pixels: Tensor, missing: Tensor, source: Projection, target: Projection, filter: Filter
) -> tuple[Tensor, Tensor]:
    """Beside a missing part, draw the known pixels alone, with a filter that can't ring."""
    pixels = as_float(pixels)
    plain, _ = resample_masked(pixels, None, source, target, filter)
    is_cubic = filter == "sharp"
    within_reach = dilate(missing, 2) if is_cubic else missing
    planes = torch.cat([pixels * (1 - missing), within_reach], 1)
    planes, moved = resample_masked(
        planes, missing, source, target, "smooth" if is_cubic else filter
    )
    weighted, within_reach = planes[:, :-1], planes[:, -1:]
    is_beside = ((within_reach > 0) | (moved > 0)) & (moved < UNKNOWN)
    known_alone = (weighted / (1 - moved)).clamp_(max=pixels.amax())
    return torch.where(is_beside, known_alone, plain), moved
