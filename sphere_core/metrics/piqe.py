"""PIQE (Venkatanath et al., 2015): a score that needs neither a reference nor weights."""

import torch
from einops import rearrange
from torch import Tensor
from torch.nn import functional as F

BLOCK, STRETCH = 16, 6  # pixels a block's side, and of its edge that may be too flat
ACTIVE, FLAT = 0.1, 0.1


def piqe(pictures: Tensor) -> Tensor:
    """From 0, flawless, to 100, for (N, 3, H, W) in 0..1 whose sides are multiples of 16."""
    luma = pictures.new_tensor([0.299, 0.587, 0.114])[:, None, None]
    grey = (pictures * luma).sum(1, keepdim=True).double()
    grey = (255 * grey / grey.amax((2, 3), keepdim=True).clamp(min=1e-6)).round()
    mean = _smooth(grey)
    contrast = (grey - mean) / ((_smooth(grey**2) - mean**2).abs().sqrt() + 1)
    blocks = rearrange(contrast, "n 1 (y h) (x w) -> n (y x) h w", h=BLOCK, w=BLOCK)
    variance = blocks.var((2, 3))

    edges = torch.cat([blocks[..., [0, -1], :], blocks.mT[..., [0, -1], :]], 2)
    blocky = (edges.unfold(-1, STRETCH, 1).std(-1) < FLAT).flatten(2).any(-1)
    surround = [column for column in range(BLOCK) if column not in (7, 9)]  # as in MATLAB's
    ratio = (blocks[..., 7:9].std((2, 3)) / blocks[..., surround].std((2, 3))).nan_to_num()
    deviation = variance.sqrt()
    noisy = deviation > 2 * (deviation - ratio).abs() / deviation.maximum(ratio)

    active = variance > ACTIVE
    distortion = active * (blocky * (1 - variance) + noisy * variance)
    return 100 * (distortion.sum(1) + 1) / (active.sum(1) + 1)


def _smooth(grey: Tensor) -> Tensor:
    kernel = (-0.5 * (torch.arange(-3, 4).to(grey) * 6 / 7) ** 2).softmax(0)
    return F.conv2d(F.pad(grey, [3] * 4, mode="replicate"), kernel.outer(kernel)[None, None])
