"""Find where a model drew a photo in a panorama: a coarse search, then fits at rising sizes."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...filters.spatial import scale
from ...geometry import Equirect, Perspective, pixel_directions
from ...geometry.interpolation import sample_flat
from ...geometry.windows import cap_window
from .photo_fitting import Fit, PyramidLevel, placement_of, span_of, starting_terms
from .placement import Placement
from .registration import texture

MODEL_HEIGHT = 1024  # pixels: models draw about this size, and an upscaler adds nothing to match
PHOTO_SIDE = 1024  # pixels, to which a photo's longer side is reduced
SEARCH_RADIUS = 45  # degrees from the camera's aim, within which the photo's centre is looked for
SIZES = np.geomspace(0.45, 2.2, 17).tolist()  # of the photo as it was drawn, in angle
TILTS = (0, -14, 14)  # degrees of pitch, which changes a photo's shape on the canvas
MAX_HALF_ANGLE = math.radians(80)  # from a photo's centre to its side
SEARCH_SIDE = 32  # samples, of the photo as it slides over the panorama
MIN_POWER = 0.1  # added to a texture's, so that a plain area scores low
CANDIDATES = 6  # the best places of the search, which are each fitted
COARSE_SIDES = (32, 64)  # samples, at which every candidate is fitted
JUDGING_SIDE = 128  # samples, at which a faithful redrawing still looks like its photo
FINE_SIDES = (256, 512)  # samples, as far as the panorama has such detail
ELSEWHERE = 0.15  # of the photo's span: a candidate that is this far off is another place


class Found(NamedTuple):
    """A photo's likeliest `placement`, and the evidence for it."""

    placement: Placement
    matched: float  # the share of the photo's detail that the panorama shows there
    error: float  # radians: the standard error of the least certain part
    lead: float  # in correlation, over the best candidate elsewhere


class _Start(NamedTuple):
    """The `terms` from which to fit, and the correlation that the search found there."""

    score: float
    terms: Tensor


def locate_photo(photo: Tensor, panorama: Tensor, guess: Perspective) -> Found:
    """Find a photo (1, 3, h, w) in a panorama (1, 3, H, W), near the aim of its camera `guess`."""
    photo = _grey(photo, PHOTO_SIDE / max(photo.shape[-2:]))
    panorama = _grey(panorama, MODEL_HEIGHT / panorama.shape[-2])

    def refined(terms: Tensor, *sides: int, fine: bool = False) -> Fit:
        for side in sides:
            fit = PyramidLevel(photo, panorama, guess, placement_of(terms, guess), side, fine).fit(
                terms
            )
            terms = fit.terms
        return fit

    widest = math.atan(max(guess.extent))
    sizes = [size for size in SIZES if size * widest < MAX_HALF_ANGLE]
    starts = [_search(photo, panorama, guess, size) for size in sizes]
    starts.sort(key=lambda start: start.score, reverse=True)
    fits = [refined(start.terms, *COARSE_SIDES) for start in starts[:CANDIDATES]]
    best = max(fits, key=lambda fit: fit.correlation)

    rough = placement_of(best.terms, guess)
    others = [fit for fit in fits if _are_apart(rough, placement_of(fit.terms, guess))]
    lead = best.correlation - max((fit.correlation for fit in others), default=0)

    drawn_side = max(COARSE_SIDES[-1], round(span_of(rough) / math.pi * panorama.shape[-2]))
    judged = refined(best.terms, min(JUDGING_SIDE, drawn_side))
    fine_sides = sorted({min(side, drawn_side) for side in FINE_SIDES})
    final = refined(judged.terms, *fine_sides, fine=True)
    return Found(placement_of(final.terms, guess), judged.matched, final.error, lead)


def _search(photo: Tensor, panorama: Tensor, guess: Perspective, size: float) -> _Start:
    """Find the best place for the photo at one `size`, by normalised cross-correlation.

    That size may come from another focal length or from a scaled canvas, which differ in shape.
    """
    span = size * span_of(placement_of(starting_terms(), guess))
    height = min(panorama.shape[-2], round(SEARCH_SIDE * math.pi / span))
    radius = size * math.degrees(math.atan(math.hypot(*guess.extent)))
    window = cap_window(
        Equirect.at_width(2 * height), guess.yaw, guess.pitch, SEARCH_RADIUS + radius
    )
    drawn = texture(window.crop(scale(panorama, torch.Size((height, 2 * height)))))[0, 0]
    rays = pixel_directions(window.chart)
    pattern = texture(_reduced(photo, SEARCH_SIDE / math.sqrt(photo.shape[-2:].numel())))
    down, right = (torch.fft.fftfreq(count, height / count / 180) for count in drawn.shape)

    widest = max(guess.extent)
    zoom = math.tan(size * math.atan(widest)) / widest
    starts = []
    for (lens, canvas), tilt in product([(zoom, 1.0), (1.0, size)], TILTS):
        pitch = guess.pitch * canvas + tilt
        trial = placement_of(starting_terms(guess.yaw, pitch, lens, canvas), guess)
        u, v, weight = trial.locate(rays)
        scores = _correlations(drawn, sample_flat(pattern, u, v)[0, 0], (weight > 0).to(drawn))
        scores *= (pitch - down[:, None] - guess.pitch).hypot(right) < SEARCH_RADIUS
        row, column = divmod(int(scores.argmax()), scores.shape[1])
        aim = guess.yaw + float(right[column]), pitch - float(down[row])
        starts.append(_Start(float(scores.max()), starting_terms(*aim, lens, canvas)))
    return max(starts, key=lambda start: start.score)


def _correlations(drawn: Tensor, pattern: Tensor, mask: Tensor) -> Tensor:
    """The correlation (h, w) of two textures, for each circular shift of the masked `pattern`."""
    pattern = pattern * mask
    fixed = torch.fft.rfft2(torch.stack([drawn, drawn.square() + MIN_POWER]))
    moving = torch.fft.rfft2(torch.stack([pattern, mask]))
    products, power = torch.fft.irfft2(fixed * moving.conj(), drawn.shape)
    scores: Tensor = products / (power * pattern.square().sum()).clamp(min=1e-6).sqrt()
    return scores


def _are_apart(first: Placement, second: Placement) -> bool:
    """Whether two placements put the photo's centre in clearly different places."""
    distance = float((first.axes()[2] - second.axes()[2]).norm())
    return distance > ELSEWHERE * span_of(first)


def _grey(picture: Tensor, factor: float) -> Tensor:
    """A picture's brightness in 0..1, on the CPU and reduced by `factor`."""
    grey = picture.mean(1, keepdim=True).float().clamp_(0, 1)
    return _reduced(grey, factor).cpu()


def _reduced(picture: Tensor, factor: float) -> Tensor:
    """Scale a picture by `factor`, if that makes it smaller."""
    sides = (max(1, round(min(factor, 1) * side)) for side in picture.shape[-2:])
    return scale(picture, torch.Size(sides))
