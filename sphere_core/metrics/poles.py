"""How true to the sphere a panorama is around its poles."""

import math

import torch
from torch import Tensor

from ..geometry import Equirect, resample
from .fidelity import QUIET

WIDTH = 1024  # the scale at which panoramas are compared
CAP = 5  # degrees


def pole_pinch(panorama: Tensor) -> tuple[float, float]:
    """For the zenith and nadir of (1, C, H, W): the mean step around the pole over that towards it.

    Both steps span the same angle. So a real scene scores about 1, and a flat picture that was
    wrapped on the sphere scores more: its texture is squeezed into rays that meet at the pole.
    """
    if panorama.shape[-1] > WIDTH:
        panorama = resample(panorama, Equirect.of(panorama), Equirect(WIDTH, WIDTH // 2))
    height = panorama.shape[-2]
    rows = max(1, round(height * CAP / 180))
    shifts = [round(1 / math.sin((row + 0.5) * math.pi / height)) for row in range(rows)]

    def pinch(cap: Tensor) -> float:
        around = [cap[..., k, :] - cap[..., k, :].roll(shift, -1) for k, shift in enumerate(shifts)]
        towards = cap[..., : rows + 1, :].diff(dim=-2)
        return float((torch.stack(around).abs().mean() + QUIET) / (towards.abs().mean() + QUIET))

    return pinch(panorama), pinch(panorama.flip(-2))
