"""Neighbourhood filters for panoramas (B, C, H, W), which reach across the seam and the poles."""

from torch import Tensor
from torch.nn import functional as F

from ..flat import gaussian
from ..geometry import Equirect, Filter, resample


def blur(panorama: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur of `sigma` pixels."""
    return gaussian(panorama, sigma, Equirect.of(panorama).pad)


def dilate(panorama: Tensor, radius: int) -> Tensor:
    """The largest value within `radius` pixels each way."""
    padded = Equirect.of(panorama).pad(panorama, radius)
    return F.max_pool2d(F.max_pool2d(padded, (1, 2 * radius + 1), 1), (2 * radius + 1, 1), 1)


def resize(panorama: Tensor, like: Tensor, filter: Filter = "smooth") -> Tensor:
    """The panorama at the size of `like`."""
    if panorama.shape[-2:] == like.shape[-2:]:
        return panorama
    return resample(panorama, Equirect.of(panorama), Equirect.of(like), filter)


def ramp(values: Tensor, low: float, high: float) -> Tensor:
    """0 up to `low`, 1 from `high`, and linear between."""
    return ((values - low) / (high - low)).clamp(0, 1)
