"""Find where a picture really lies in another: editors zoom, shift and pad, and models redraw."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
import torch
from scipy.optimize import least_squares
from torch import Tensor
from torch.nn import functional as F

from ...filters.spatial import blur, scale
from ...geometry import Equirect, Perspective, Warp, resample
from ...geometry.atlas import Atlas
from ...geometry.framing import fov_of

ALIKE = 0.5  # the correlation of texture, below which two pictures show other things
ZOOMS = np.geomspace(0.45, 2.2, 15)  # that are searched for a photo


def texture(picture: Tensor, sigma: float = 3) -> Tensor:
    """Grey detail (B, 1, h, w) of about unit contrast, whatever the light and colour."""
    grey = picture.clamp(0, 1).mean(1, keepdim=True)
    detail = blur(grey, 0.7) - blur(grey, sigma)
    return detail / (blur(detail.square(), 2 * sigma) + 2e-5).sqrt()


def correlation(found: Tensor, wanted: Tensor) -> float:
    """The local correlation of two textures, averaged by the contrast of the `wanted` one."""
    shared, own, power = blur(torch.cat([found * wanted, found**2, wanted**2], 1), 4)[0]
    return float((shared / (own * power + 1e-9).sqrt() * power).sum() / (power.sum() + 1e-9))


def refine(misfit: Callable[[np.ndarray], Tensor], start: np.ndarray, step: float) -> np.ndarray:
    """Minimise a picture of differences, robustly. A `step` moves it by a part of a pixel."""

    def residuals(steps: np.ndarray) -> np.ndarray:
        return misfit(start + step * steps).flatten().double().numpy()

    def jacobian(steps: np.ndarray) -> np.ndarray:
        changes = (residuals(steps + e) - residuals(steps - e) for e in np.eye(len(steps)))
        return np.stack([change / 2 for change in changes], 1)

    options = {"loss": "cauchy", "f_scale": 0.3, "max_nfev": 12, "xtol": 1e-3, "ftol": 1e-4}
    found = least_squares(residuals, np.zeros(len(start)), jacobian, x_scale=4, **options)
    return np.asarray(start + step * found.x)


def locate_photo(photo: Tensor, panorama: Tensor, guess: Perspective) -> Perspective | None:
    """The camera with which a panorama (1, 3, H, W) shows a photo (1, 3, h, w), if it does.

    Its aim and focal length are searched near the `guess`, and then fitted with its roll.
    """
    sphere = Equirect(1024, 512)
    grey = resample(panorama.clamp(0, 1).mean(1, keepdim=True), Equirect.of(panorama), sphere)
    atlas = Atlas(grey, sphere)

    def shot(camera: Perspective, side: int) -> Tensor:
        small = replace(camera, **dict(zip(("height", "width"), _size(photo, side), strict=True)))
        return texture(Warp(sphere, small).render(atlas))

    def camera_of(values: np.ndarray) -> Perspective:
        yaw, pitch, roll = np.degrees(values[:3]).tolist()
        return replace(guess, yaw=yaw, pitch=pitch, roll=roll, fov=fov_of(math.exp(values[3])))

    def fitted(values: np.ndarray, side: int) -> tuple[float, np.ndarray]:
        target = texture(scale(photo, _size(photo, side)))
        values = refine(lambda x: shot(camera_of(x), side) - target, values, 0.3 / side)
        return correlation(shot(camera_of(values), side), target), values

    starts = _search(photo, atlas, guess)
    _, values = max((fitted(start, 48) for start in starts), key=lambda result: result[0])
    for side in (96, 192):
        likeness, values = fitted(values, side)
    return camera_of(values) if likeness > ALIKE else None


def _search(photo: Tensor, atlas: Atlas, guess: Perspective) -> list[np.ndarray]:
    """The best few (yaw, pitch, roll, log half-width), by sliding the photo over wider views."""
    pattern, found = texture(scale(photo, _size(photo, 40)), 2.5), []
    height, width = pattern.shape[-2:]
    for zoom, turned in product(ZOOMS, (-30, 0, 30)):
        half_width = guess.extent[0] * zoom
        fov = fov_of(half_width * (width + 32) / width)
        wide = replace(guess, width=width + 32, height=height + 32, fov=fov, yaw=guess.yaw + turned)
        seen = texture(Warp(atlas.source, wide).render(atlas), 2.5)
        power = F.avg_pool2d(seen.square(), (height, width), 1).sqrt() + 0.1
        scores = (F.conv2d(seen, pattern) / power)[0, 0]
        row, column = divmod(int(scores.argmax()), scores.shape[1])
        place = torch.tensor([2 * (column - 16) / wide.width, 2 * (row - 16) / wide.height])
        x, y, z = wide.directions(*place).tolist()
        aim = math.atan2(x, z), math.asin(y), math.radians(guess.roll), math.log(half_width)
        found.append((float(scores.max()), aim))
    return [np.array(aim) for _, aim in sorted(found, reverse=True)[:4]]


def _size(picture: Tensor, side: int) -> torch.Size:
    """The picture's shape, with about `side` squared pixels."""
    factor = side / math.sqrt(picture.shape[-2:].numel())
    return torch.Size(max(8, round(factor * length)) for length in picture.shape[-2:])
