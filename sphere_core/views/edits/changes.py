"""Find where a picture was edited, if all else was left exactly as it was."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ...filters.spatial import dilate, erode, scale
from ...geometry import Equirect, pixel_directions
from ...geometry.projection import angles_of
from ...runtime.memory import to_bytes

ROUNDING = 1.5 / 255  # what a trip through an 8-bit file can change
EXACT = 0.25  # the share of a view, or of its strong edges, that an exact editor is taken to leave
GAP = 2  # changes this close are one region, which then grows by as much


def changed_pixels(view: Tensor, extracted: Tensor) -> Tensor:
    """A mask (1, 1, h, w) for a `view` (1, C, h, w), which may have been scaled since.

    Highlights that an editor only clipped are no change.
    """
    differs = _differs(view, extracted)
    region = torch.maximum(differs, _flat_paint(view, differs))
    return erode(dilate(region, 2 * GAP), GAP)


def is_exact(view: Tensor, extracted: Tensor) -> bool:
    """Whether much of a view is untouched, or its strongest edges are. A VAE or warp shifts all."""
    shown = scale(extracted.clamp(0, 1), view.shape[-2:]).mean(1, keepdim=True)
    contrast = (dilate(shown, 1) - erode(shown, 1)).flatten()
    if view.shape == extracted.shape:
        untouched = ((view - extracted).abs() < 1e-6).all(1).flatten() & (contrast > 1e-4)
        if untouched.float().mean() > EXACT:
            return True
    edges = contrast.topk(max(1, len(contrast) // 50)).indices
    return bool(dilate(_differs(view, extracted), 1).flatten()[edges].mean() < 1 - EXACT)


def scaled_like(picture: Tensor, view: Tensor) -> Tensor:
    """A picture at the size of `view`, by the common scaler that comes nearest to that."""
    if picture.shape[-2:] == view.shape[-2:]:
        return picture
    return min(_scalings(picture, view.shape[-2:]), key=lambda old: _residual(view, old))


def _differs(view: Tensor, extracted: Tensor) -> Tensor:
    tolerance = ROUNDING * (1 if view.shape == extracted.shape else 2)  # a scaler may round too
    extracted = scaled_like(extracted, view)
    difference = torch.minimum((view - extracted).abs(), (view - extracted.clamp(0, 1)).abs())
    return (difference > tolerance + 1e-3 * extracted.abs()).any(1, keepdim=True).to(view)


def _scalings(picture: Tensor, size: torch.Size) -> Iterator[Tensor]:
    """The picture as each common scaler would give it."""
    for mode in ("nearest-exact", "area", "bilinear", "bicubic"):
        yield F.interpolate(picture, size, mode=mode)
    planes = [Image.fromarray(plane) for plane in to_bytes(picture[0]).cpu().numpy()]
    for kind in Image.Resampling:
        scaled = np.stack([np.array(plane.resize((size[1], size[0]), kind)) for plane in planes])
        yield torch.from_numpy(scaled)[None].to(picture) / 255


def _residual(view: Tensor, old: Tensor) -> float:
    return float((view - old).abs().clamp(max=ROUNDING).mean())


def _flat_paint(view: Tensor, differs: Tensor) -> Tensor:
    """Whole patches of one exact colour, if some of the patch is new.

    Paint can match the view beneath it by chance, where the panorama has finer texture to hide.
    """
    flat = ((dilate(view, 1) + dilate(-view, 1)).amax(1) < 1e-5)[0].cpu().numpy()
    patches = ndimage.binary_propagation(flat & (differs[0, 0] > 0).cpu().numpy(), mask=flat)
    return dilate(torch.from_numpy(patches).to(view)[None, None], 1)


def centre_of_change(before: Tensor, after: Tensor) -> tuple[float, float, float]:
    """The yaw, pitch and rough radius, in degrees, of where two panoramas (1, C, H, W) differ."""
    if before.shape != after.shape or not (change := (after - before).abs().amax(1)[0]).any():
        raise ValueError("Nothing was removed: these panoramas are alike, or differ in size.")
    rays = pixel_directions(Equirect.of(before))
    weights = change.square() * rays[..., [0, 2]].norm(dim=-1)
    mean = (rays * weights[..., None]).sum((0, 1)) / weights.sum()
    return *angles_of(*mean.tolist()), math.degrees(math.acos(max(-1, min(1, 2 * mean.norm() - 1))))
