"""Depth maps as models take them.

An estimator's disparity has no scale and no offset, so no distance can be had from it. Normalised
disparity can be had from every source. Pairs store it inverted, since near is dark in Omni²'s.
"""

import math

import torch
from torch import Tensor

from ..choices import AUTO, DISPARITY, DISTANCE, INVERTED_DISPARITY

OUTLIERS = 0.001  # the share that is clipped at each end, as in ComfyUI's Render MoGe Geometry
SAMPLED_ROWS = 256  # from which a map's range is taken
POLE, RING = (0, 12), (20, 35)  # degrees from a pole: a floor is about 12% farther in the ring
BEND = 1.5 / 255  # the second difference of a smooth slope in 8 bits is less
# The depth of rendered rooms passes this. Of 53 photographs in grey, only a clear sky does.
SMOOTH_SHARE = 0.85
DARKEST = 1.5 / 255  # a value below this is too near to be a distance from the camera
DIMMEST = 0.25  # distances that end below this are in another unit, such as 16-bit millimetres
TINT = 8 / 255  # the mean spread of a pixel's channels, beyond what compression leaves in grey


def encode_depth(distances: Tensor) -> Tensor:
    """Distances (..., H, W) in any unit as inverted disparity, the encoding of every depth pair.

    In each map the nearest surface is 0 and the farthest is 1. A distance of 0 is a hole, and is 1.
    """
    disparity = torch.where(distances > 0, distances.reciprocal(), math.nan)
    return 1 - _normalised(disparity).nan_to_num(0)


def encode_depth_map(maps: Tensor, kind: str = AUTO) -> Tensor:
    """Encode grey pictures (1, C, H, W) that hold any `kind` of depth, giving (1, 3, H, W)."""
    values = maps[:, :1].float()
    kind = kind_of_depth(values) if kind == AUTO else kind
    if kind == DISTANCE:
        encoded = encode_depth(values)
    else:
        encoded = _normalised(-values if kind == DISPARITY else values)
    return encoded.expand(-1, 3, -1, -1)


def guess_note(kind: str) -> str:
    """What a build calls the maps that it took for a `kind` of depth, when it counts them."""
    return f"depth maps taken for {kind} (if wrong, set the depth kind)"


def looks_like_depth(pixels: Tensor) -> bool:
    """Whether a picture (1, 3, H, W) is exactly grey, and smoother than a photograph.

    Its commonest value takes no part, since that may be the blank canvas around a photograph.
    """
    sampled = _sampled(pixels)
    if not (sampled == sampled[:, :1]).all():
        return False
    grey = sampled[0, 0]
    bends = grey.diff(2).abs() / max(1, float(grey.amax()))
    values, counts = grey.unique(return_counts=True)
    is_drawn = grey[:, 1:-1] != values[counts.argmax()]
    is_smooth = is_drawn & (bends < BEND)
    return bool(is_smooth.sum() > SMOOTH_SHARE * is_drawn.sum())


def require_depth(maps: Tensor, name: object) -> None:
    """Refuse a picture (1, C, H, W) from which no depth can be read."""
    sampled = _sampled(maps)
    darkest, brightest = sampled.aminmax(dim=1)
    if (brightest - darkest).mean() > TINT:
        raise ValueError(
            f"{name} is in colour, but a depth map is grey. If it is a colour-mapped preview, "
            "export the depth again as grey or as raw values."
        )
    if darkest.amin() == darkest.amax():
        raise ValueError(f"{name} has one value everywhere, so it holds no depth. Export it again.")


def kind_of_depth(maps: Tensor) -> str:
    """Tell what an equirectangular depth map (1, C, H, W) holds.

    A floor and a ceiling are nearest at the poles, which shows whether near is bright. If it is
    dark, a map that runs from black to white has been normalised, and so holds no distances.
    """
    values = _sampled(maps[0, 0].float())
    is_hole = (values == 0) | (values == values.amax())  # sky, or no reading
    surfaces = values.masked_fill(is_hole, math.nan)
    if _rise_from_poles(surfaces) < 0:
        return DISPARITY
    ends_at_white = abs(float(values.amax()) - 1) < DARKEST and bool((surfaces > DIMMEST).any())
    fades_to_black = bool(((values > 0) & (values < DARKEST)).any())
    starts_at_black = 0 < float((values == 0).float().mean()) < 2 * OUTLIERS
    is_normalised = ends_at_white and (fades_to_black or starts_at_black)
    return INVERTED_DISPARITY if is_normalised else DISTANCE


def _rise_from_poles(surfaces: Tensor) -> float:
    """How much a map (H, W) rises from its poles to their rings. A NaN is a hole.

    The sky says nothing. The floor is read from the rim of a hole at the nadir.
    """
    upwards = surfaces.flip(0)
    rim = int(_is_mostly_hole(upwards).int().argmin())
    floor = upwards.roll(-rim, 0)
    rises = [_band(rows, RING) - _band(rows, POLE) for rows in (surfaces, floor)]
    return sum(rise for rise in rises if not math.isnan(rise))


def _band(rows: Tensor, degrees: tuple[int, int]) -> float:
    """The median of a map (H, W) between two angles from its top, or NaN if most is a hole."""
    first, last = (angle * len(rows) // 180 for angle in degrees)
    band = rows[first : last + 1]
    return math.nan if _is_mostly_hole(band.flatten()) else float(band.nanmedian())


def _is_mostly_hole(values: Tensor) -> Tensor:
    return values.isnan().float().mean(-1) > 0.5


def _normalised(maps: Tensor) -> Tensor:
    """Stretch each map (..., H, W) to 0..1. A NaN takes no part, and stays."""
    ends = maps.new_tensor([OUTLIERS, 1 - OUTLIERS])
    low, high = _sampled(maps).flatten(-2).nanquantile(ends, -1)[..., None, None]
    span = (high - low).clamp(min=torch.finfo(maps.dtype).tiny)
    return torch.clamp((maps - low) / span, 0, 1)


def _sampled(maps: Tensor) -> Tensor:
    step = max(1, maps.shape[-2] // SAMPLED_ROWS)
    return maps[..., ::step, ::step]
