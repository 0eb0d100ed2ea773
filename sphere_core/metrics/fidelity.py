"""How close a panorama (..., H, W) in 0..1 is to a reference, and how well it closes."""

import math

import torch
from torch import Tensor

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
