"""Find where a picture really lies in another: editors zoom, shift and pad, and models redraw."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import least_squares
from torch import Tensor
from torch.nn import functional as F

from ...filters.spatial import blur, scale
from ...geometry import Equirect, Perspective, Warp, resample
from ...geometry.atlas import Atlas
from ...geometry.perspective import fov_of

MIN_CORRELATION = 0.5  # of two textures, below which their pictures show other things
STEP_PIXELS = 0.3  # divided by a picture's side, the step of a fit's finite differences
SEARCH_SPHERE = Equirect(1024, 512)  # the size at which a panorama is searched for a photo
SEARCH_SIDE = 40  # pixels, of the photo as it slides over wider views
SEARCH_MARGIN = 16  # pixels by which those views are wider on each side
SEARCH_ZOOMS = np.geomspace(0.45, 2.2, 15)
SEARCH_TURNS = (-30, 0, 30)  # degrees of yaw from the guess
CANDIDATES = 4  # the best places of the search, which are each fitted
FITTING_SIDES = (48, 96, 192)  # pixels, at which a camera is fitted in turn


def texture(picture: Tensor, sigma: float = 3) -> Tensor:
    """Extract grey detail (B, 1, h, w) of about unit contrast, whatever the light and colour."""
    grey = picture.clamp(0, 1).mean(1, keepdim=True)
    detail = blur(grey, 0.7) - blur(grey, sigma)
    return detail / (blur(detail.square(), 2 * sigma) + 2e-5).sqrt()


def correlation(found: Tensor, wanted: Tensor) -> float:
    """The local correlation of two textures, averaged by the contrast of the `wanted` one."""
    products = torch.cat([found * wanted, found**2, wanted**2], 1)
    covariance, found_power, wanted_power = blur(products, 4)[0]
    local = covariance / (found_power * wanted_power + 1e-9).sqrt()
    return float((local * wanted_power).sum() / (wanted_power.sum() + 1e-9))


def refine(residual: Callable[[np.ndarray], Tensor], start: np.ndarray, step: float) -> np.ndarray:
    """Find the parameters near `start` that minimise a picture of residuals, under a Cauchy loss.

    A change of `step` in any parameter should move the picture by a part of a pixel.
    """

    def residuals(steps: np.ndarray) -> np.ndarray:
        return residual(start + step * steps).flatten().double().numpy()

    def jacobian(steps: np.ndarray) -> np.ndarray:
        changes = (residuals(steps + e) - residuals(steps - e) for e in np.eye(len(steps)))
        return np.stack([change / 2 for change in changes], 1)

    options = {"loss": "cauchy", "f_scale": 0.3, "max_nfev": 12, "xtol": 1e-3, "ftol": 1e-4}
    found = least_squares(residuals, np.zeros(len(start)), jacobian, x_scale=4, **options)
    return np.asarray(start + step * found.x)


class Fit(NamedTuple):
    """A camera's (yaw, pitch, roll, log half-width), in radians, and how well it shows a photo."""

    score: float
    pose: np.ndarray


def locate_photo(photo: Tensor, panorama: Tensor, guess: Perspective) -> Perspective | None:
    """Find the camera with which a panorama (1, 3, H, W) shows a photo (1, 3, h, w), if it does.

    Its aim and focal length are searched near the `guess`, and then fitted with its roll.
    """
    grey = panorama.clamp(0, 1).mean(1, keepdim=True)
    atlas = Atlas(resample(grey, Equirect.of(panorama), SEARCH_SPHERE), SEARCH_SPHERE)
    coarsest, *finer = FITTING_SIDES
    fits = [_fit(photo, atlas, start.pose, coarsest) for start in _search(photo, atlas, guess)]
    best = max(fits, key=lambda fit: fit.score)
    for side in finer:
        best = _fit(photo, atlas, best.pose, side)
    return _camera(best.pose, guess.width, guess.height) if best.score > MIN_CORRELATION else None


def _search(photo: Tensor, atlas: Atlas, guess: Perspective) -> list[Fit]:
    """Find the best few poses by sliding the photo's texture over wider views."""
    pattern = texture(scale(photo, _size(photo, SEARCH_SIDE)), 2.5)
    height, width = (side + 2 * SEARCH_MARGIN for side in pattern.shape[-2:])
    fits = []
    for zoom, turn in product(SEARCH_ZOOMS, SEARCH_TURNS):
        half_width = guess.extent[0] * zoom
        fov = fov_of(half_width * width / pattern.shape[-1])
        wide = replace(guess, width=width, height=height, fov=fov, yaw=guess.yaw + turn)
        seen = texture(Warp(atlas.source, wide).render(atlas), 2.5)
        contrast = F.avg_pool2d(seen.square(), pattern.shape[-2:], 1).sqrt() + 0.1
        scores = (F.conv2d(seen, pattern) / contrast)[0, 0]

        row, column = divmod(int(scores.argmax()), scores.shape[1])
        u, v = 2 * (column - SEARCH_MARGIN) / width, 2 * (row - SEARCH_MARGIN) / height
        x, y, z = wide.directions(torch.tensor(u), torch.tensor(v)).tolist()
        pose = math.atan2(x, z), math.asin(y), math.radians(guess.roll), math.log(half_width)
        fits.append(Fit(float(scores.max()), np.array(pose)))
    return sorted(fits, key=lambda fit: fit.score, reverse=True)[:CANDIDATES]


def _fit(photo: Tensor, atlas: Atlas, start: np.ndarray, side: int) -> Fit:
    """Refine a pose, with the photo scaled to about `side` squared pixels."""
    height, width = size = _size(photo, side)
    target = texture(scale(photo, size))

    def seen_from(pose: np.ndarray) -> Tensor:
        return texture(Warp(atlas.source, _camera(pose, width, height)).render(atlas))

    pose = refine(lambda trial: seen_from(trial) - target, start, STEP_PIXELS / side)
    return Fit(correlation(seen_from(pose), target), pose)


def _camera(pose: np.ndarray, width: int, height: int) -> Perspective:
    yaw, pitch, roll = np.degrees(pose[:3]).tolist()
    return Perspective(width, height, fov_of(math.exp(pose[3])), yaw=yaw, pitch=pitch, roll=roll)


def _size(picture: Tensor, side: int) -> torch.Size:
    """The picture's shape, with about `side` squared pixels."""
    factor = side / math.sqrt(picture.shape[-2:].numel())
    return torch.Size(max(8, round(factor * length)) for length in picture.shape[-2:])
