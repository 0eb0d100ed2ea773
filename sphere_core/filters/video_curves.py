"""The transfer curves of HDR video (ITU-R BT.2100), with the white of BT.2408."""

import math

import torch
from torch import Tensor

from .colour import to_linear

TO_BT2020 = ((0.6274, 0.3293, 0.0433), (0.0691, 0.9195, 0.0114), (0.0164, 0.0880, 0.8956))
PQ_WHITE = 203 / 10000  # of the curve's peak
HLG_WHITE = 0.265  # the scene light that is coded as 75%
HLG_SLOPE = 0.17883277


def to_hdr_video(srgb: Tensor, transfer: str) -> Tensor:
    """An sRGB picture (B, 3, H, W) as the values of a "PQ" or "HLG" video."""
    matrix = srgb.new_tensor(TO_BT2020)
    light = torch.einsum("rc,bchw->brhw", matrix, to_linear(srgb.clamp(0, 1)))
    return _pq(PQ_WHITE * light) if transfer == "PQ" else _hlg(HLG_WHITE * light)


def _pq(light: Tensor) -> Tensor:
    power = light ** (2610 / 16384)
    coded: Tensor = ((3424 + 32 * 2413 * power) / (4096 + 32 * 2392 * power)) ** (2523 / 32)
    return coded


def _hlg(light: Tensor) -> Tensor:
    knee, offset = 1 - 4 * HLG_SLOPE, 0.5 - HLG_SLOPE * math.log(4 * HLG_SLOPE)
    highlights = HLG_SLOPE * (12 * light - knee).clamp(min=1e-6).log() + offset
    return torch.where(light <= 1 / 12, (3 * light).sqrt(), highlights)
