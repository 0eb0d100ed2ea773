"""Find where a picture was edited, if all else was left exactly as it was."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from ...filters.spatial import box_blur, dilate, erode
from ...geometry import Equirect, pixel_directions
from ...geometry.projection import angles_of
from ...runtime.memory import to_bytes
from .regions import MARGIN, flat_pixels, with_flat_interior

ROUNDING = 1.5 / 255  # what a trip through an 8-bit file can change
SAME = 1e-4  # the rounding of 16 bits stays under it
EXACT = 0.25  # the share of a view's detail that an exact editor is taken to leave
SAMPLED_ROWS = 160  # about how many of a view's rows show how it was rounded
HDR = 1.001
BLACK = 0.002  # a model fills what is pure black, so that is a hole

# Measured on JPEGs of 14 real cameras' views, as FFmpeg decodes them.
MAX_BIAS = 1.6 / 255
MIN_GREEN_BIAS = 0.2 / 255  # beyond that of red and blue
USUAL_NOISE = 3 / 255  # beyond which a difference is an outlier in a mean


def unedited(extracted: Tensor, view: Tensor) -> Tensor:
    """An `extracted` view (1, 3, H, W) as it would have come back in place of `view`, unedited.

    It is clipped, scaled and rounded in whichever common way comes nearest to the view. A tint
    of all the view hides the rounding, and is not taken for a truncation, which would weaken it.
    """
    clipped = scaled_like(extracted.clamp(0, 1), view)
    if view.amax() > HDR:
        whole = scaled_like(extracted, view)
        return torch.where((view - whole).abs() <= (view - clipped).abs(), whole, clipped)
    forms: list[Callable[[Tensor], Tensor]] = [_as_it_is, _clipped, _rounded]
    some_new, some_old = _some_rows(view), _some_rows(clipped)
    usual_shift = (some_new - some_old)[..., ::4].flatten(2).median(2).values
    if usual_shift.abs().max() < 1 / 255:
        forms.append(_truncated)
    return min(forms, key=lambda form: _residual(some_new, form(some_old)))(clipped)


def without_decoder_bias(view: Tensor, before: Tensor) -> Tensor:
    """A lossy return (1, 3, h, w), less the slight darkening that is no edit, if it has that.

    FFmpeg, and so ComfyUI's Load Image, decodes a JPEG up to one 8-bit step too dark, and most in
    green. A view that was truncated when it was saved has lost another half step.
    """
    shifts = (_some_rows(view) - _some_rows(before))[..., ::4].flatten(2)
    is_outlier = (shifts - shifts.median(2, keepdim=True).values).abs() > USUAL_NOISE
    bias = shifts.masked_fill(is_outlier, torch.nan).nanmean(2)
    red, green, blue = bias[0].tolist()
    is_slight = min(red, green, blue) > -MAX_BIAS and max(red, blue) < MIN_GREEN_BIAS
    if not (is_slight and green < (red + blue) / 2 - MIN_GREEN_BIAS):
        return view
    return (view - bias[..., None, None]).minimum(view.clamp(min=1)).clamp_(min=0)


def _as_it_is(picture: Tensor) -> Tensor:
    return picture


def _clipped(picture: Tensor) -> Tensor:
    return picture.clamp(0, 1)


def _rounded(picture: Tensor) -> Tensor:
    return picture.clamp(0, 1).mul_(255).round_().div_(255)


def _truncated(picture: Tensor) -> Tensor:
    return picture.clamp(0, 1).mul_(255).floor_().div_(255)


def _some_rows(picture: Tensor) -> Tensor:
    """Rows from all over a picture, which are enough to measure a share or a mean on."""
    step = picture.shape[-2] // SAMPLED_ROWS | 1  # An even one would follow a codec's blocks.
    return picture[..., ::step, :].contiguous()


def is_exact(view: Tensor, before: Tensor) -> bool:
    """Whether much of a view's detail is just as it was `before`. A codec or a warp shifts all."""
    view, before = _some_rows(view), _some_rows(before)
    has_detail = before.diff(dim=-1).abs_().amax(1) > SAME
    is_same = _excess(view, before).amax(1) <= SAME
    is_intact = is_same[..., 1:] & is_same[..., :-1]
    return bool((is_intact & has_detail).sum() >= EXACT * has_detail.sum())


def changed_pixels(view: Tensor, before: Tensor) -> Tensor:
    """A mask (1, 1, h, w) of all that differs between two views (1, 3, h, w).

    A lone pixel that was rounded the other way is no change.
    """
    excess = _excess(view, before).amax(1, keepdim=True)
    differs = (excess > ROUNDING) | (box_blur((excess > SAME).to(view)) > 0.5)
    region = with_flat_interior(differs, partial(flat_pixels, view, SAME))
    return erode(dilate(region.to(view), 2 * MARGIN), MARGIN)


def scaled_like(picture: Tensor, view: Tensor) -> Tensor:
    """A picture at the size of `view`, by the common scaler that comes nearest to that."""
    if picture.shape[-2:] == view.shape[-2:]:
        return picture
    return min(_scalings(picture, view.shape[-2:]), key=lambda old: _residual(view, old))


def _excess(view: Tensor, before: Tensor) -> Tensor:
    """The absolute difference, less the rounding of half floats in light above 1."""
    difference = (view - before).abs_()
    return difference.sub_(before * (before > 1), alpha=1e-3) if before.amax() > 1 else difference


def _scalings(picture: Tensor, size: torch.Size) -> Iterator[Tensor]:
    """The picture as each common scaler would give it."""
    for mode in ("nearest-exact", "area", "bilinear", "bicubic"):
        yield F.interpolate(picture, size, mode=mode)
    planes = [Image.fromarray(plane) for plane in to_bytes(picture[0]).cpu().numpy()]
    for kind in Image.Resampling:
        scaled = np.stack([np.array(plane.resize((size[1], size[0]), kind)) for plane in planes])
        yield torch.from_numpy(scaled)[None].to(picture) / 255


def _residual(view: Tensor, old: Tensor) -> float:
    return float((view - old).abs_().clamp_(max=ROUNDING).mean())


def centre_of_change(before: Tensor, after: Tensor) -> tuple[float, float, float]:
    """The yaw, pitch and rough radius, in degrees, of where two panoramas (1, C, H, W) differ."""
    if before.shape != after.shape or not (change := (after - before).abs().amax(1)[0]).any():
        raise ValueError("Nothing was removed: these panoramas are alike, or differ in size.")
    rays = pixel_directions(Equirect.of(before))
    weights = change.square() * rays[..., [0, 2]].norm(dim=-1)
    mean = (rays * weights[..., None]).sum((0, 1)) / weights.sum()
    return *angles_of(*mean.tolist()), math.degrees(math.acos(max(-1, min(1, 2 * mean.norm() - 1))))
