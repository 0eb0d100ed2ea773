"""How close a panorama (..., H, W) in 0..1 is to a reference, and how well it closes."""

import math
from itertools import combinations

import torch
from torch import Tensor
from torch.nn import functional as F

from ..geometry import Viewports, resample_masked

VISIBLE, EXACT = 0.04, 60.0  # a change of colour, and the decibels of an error below 8-bit rounding
BAND = 12  # columns
QUIET = 1e-5  # added to both steps of a ratio, so that a plain picture scores 1


def row_areas(panorama: Tensor) -> Tensor:
    """The solid angle (H, 1) of a pixel in each row, relative to one on the horizon."""
    height = panorama.shape[-2]
    rows = torch.arange(height).to(panorama)[:, None]
    return ((rows + 0.5) * (math.pi / height)).sin()


def ws_psnr(panorama: Tensor, reference: Tensor, mask: Tensor | None = None) -> float:
    """PSNR in dB with each pixel weighted by its solid angle, over `mask` if there is one."""
    weights = (row_areas(panorama) * (1 if mask is None else mask)).expand_as(panorama)
    return float(-10 * (((panorama - reference).square() * weights).sum() / weights.sum()).log10())


def seam_ratio(panorama: Tensor) -> float:
    """The mean step across the wrap over that between other columns. About 1 is seamless."""
    across = (panorama[..., 0] - panorama[..., -1]).abs().mean()
    return float((across + QUIET) / (panorama.diff(dim=-1).abs().mean() + QUIET))


def zipper(panorama: Tensor) -> float:
    """The roughness around the wrap over that beside it, in the calmest rows. About 1 is none.

    A VAE's zero padding marks about ten edge columns from top to bottom, and models learn to draw
    that mark. Its two halves meet, so a seam ratio misses it.
    """
    width = panorama.shape[-1]
    bend = panorama - (panorama.roll(3, -1) + panorama.roll(-3, -1)) / 2
    power = bend.square().flatten(0, -3).mean(0).roll(BAND // 2, -1)
    bands = F.avg_pool1d(power, min(BAND, width))
    calm = bands.quantile(0.1, dim=0).sqrt() + 0.25 / 255
    return float(calm[0] / max(calm[2 % len(calm)], calm[-2 % len(calm)]))


def view_agreement(views: Tensor, layout: Viewports) -> float:
    """PSNR in dB between the views (6, C, S, S) of one panorama, where they overlap."""
    cameras, error, area = [tile.chart for tile in layout.tiles], 0.0, 0.0
    for (view, camera), (other, its) in combinations(zip(views, cameras, strict=True), 2):
        seen, holes = resample_masked(other[None], None, its, camera, "bilinear")
        error += float(((seen - view).square().mean(1) * (holes == 0)).sum())
        area += float((holes == 0).sum())
    return -10 * math.log10(max(error / area, 1e-10))


def edit_fidelity(result: Tensor, source: Tensor, truth: Tensor) -> tuple[float, float]:
    """WS-PSNR inside the part that the true edit changes, and outside it.

    A part that is next to nothing scores NaN, and an exact one `EXACT`.
    """
    changed = (truth - source).abs().amax(-3, keepdim=True) > VISIBLE
    inside, outside = (
        min(ws_psnr(result, truth, part), EXACT) if part.float().mean() > 1e-4 else math.nan
        for part in (changed, ~changed)
    )
    return inside, outside
