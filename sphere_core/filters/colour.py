"""Colour spaces: the sRGB curve (IEC 61966-2-1), and other primaries than sRGB's."""

from collections.abc import Callable
from functools import reduce

import torch
from einops import einsum
from torch import Tensor

from ..runtime.memory import bands, in_full_precision

SRGB_CHROMATICITIES = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290)  # x, y of R, G, B, white
DISPLAY_TOE, LINEAR_TOE = 0.04045, 0.0031308  # where the curve's straight part ends
REAL_HIGHLIGHTS = 0.03  # of all light, that lies above 1 in a true HDR and not in an overshoot
LEAST_PEAK = 1.5  # of a true HDR
BRADFORD = ((0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296))


def to_linear(srgb: Tensor) -> Tensor:
    """Light from display values in 0..1."""
    curve = _power(srgb.clamp(min=DISPLAY_TOE).add_(0.055).div_(1.055), 2.4)
    return (srgb / 12.92).lerp_(curve, _exceeds(srgb, DISPLAY_TOE))


def to_srgb(light: Tensor) -> Tensor:
    """Display values from light, clipped to 0..1."""
    return srgb_curve(light.clamp(0, 1))


def srgb_curve(light: Tensor) -> Tensor:
    """Display values from light, with the curve carried on above 1."""
    curve = (_power(light.clamp(min=LINEAR_TOE), 1 / 2.4) - 1).mul_(1.055).add_(1)
    return (light * 12.92).lerp_(curve, _exceeds(light, LINEAR_TOE))


def hdr_to_display(light: Tensor) -> Tensor:
    """The sRGB curve between 0 and 1, and no change outside.

    So the picture looks right, and a sun keeps its energy when pixels are averaged.
    """
    return _between_0_and_1(srgb_curve, light)


def hdr_from_display(values: Tensor) -> Tensor:
    """Linear light from display values, which undoes `hdr_to_display`."""
    return _between_0_and_1(to_linear, values)


def _between_0_and_1(curve: Callable[[Tensor], Tensor], values: Tensor) -> Tensor:
    """Apply a curve that keeps 0 and 1 to the values between those, and leave all others."""
    precise = in_full_precision(values)
    inside = precise.clamp(0, 1)
    return curve(inside).add_(precise - inside).to(values.dtype)


def _power(values: Tensor, exponent: float) -> Tensor:
    """A power of positive values, good to 1e-6. On a CPU, `Tensor.pow` takes half as long again."""
    return in_full_precision(values).log2().mul_(exponent).exp2_().to(values.dtype)


def _exceeds(values: Tensor, limit: float) -> Tensor:
    """1 above a limit, and else 0. Choosing by `lerp` is five times as fast as by `where`."""
    return values.detach().clone().gt_(limit)


def exceeds_white(values: Tensor) -> bool:
    """Whether a picture has any light above 1 that is more than a filter's overshoot."""
    return values.is_floating_point() and bool(values.amax() > LEAST_PEAK)


def has_highlights(values: Tensor) -> bool:
    """Whether clipping a picture (B, 3, H, W) at 1 would lose a part of its light that matters."""
    if not exceeds_white(values):
        return False
    parts = (values[..., rows, :] for rows in bands(*values.shape[-2:]))
    sums = [(float((part - 1).clamp_(min=0).sum()), float(part.sum())) for part in parts]
    above, whole = map(sum, zip(*sums, strict=True))
    return bool(above > REAL_HIGHLIGHTS * whole)


def from_logc3(code: Tensor) -> Tensor:
    """Linear light from ARRI's LogC3 at EI 800, in which 0.391 is middle grey and 1 is 55."""
    curve = (10 ** ((code - 0.385537) / 0.247190) - 0.052272) / 5.555556
    return torch.where(code > 0.149658, curve, (code - 0.092809) / 5.367655)


def luminance(light: Tensor) -> Tensor:
    """Of linear RGB (B, 3, H, W) in sRGB's primaries, as (B, 1, H, W)."""
    red, green, blue = light.split(1, 1)
    return torch.mul(red, 0.2126).add_(green, alpha=0.7152).add_(blue, alpha=0.0722)


def clipped_grey(picture: Tensor, gain: Tensor | float = 1.0) -> Tensor:
    """The mean (B, 1, H, W) of a picture's channels, each under a gain and clipped to 0..1."""
    channels = ((channel * gain).clamp_(0, 1) for channel in picture.split(1, 1))
    grey: Tensor = reduce(Tensor.add_, channels)
    return grey.div_(picture.shape[1])


def are_primaries(chromaticities: tuple[float, ...]) -> bool:
    """Whether these are x and y of a triangle and a white. Programs write zeros for unknown."""
    if len(chromaticities) != 8:
        return False
    red_x, red_y, green_x, green_y, blue_x, blue_y, _, white_y = chromaticities
    area = (green_x - red_x) * (blue_y - red_y) - (blue_x - red_x) * (green_y - red_y)
    return abs(area) > 0 and white_y > 0


def primaries(chromaticities: tuple[float, ...]) -> Tensor:
    """The matrix from linear RGB to XYZ, given x and y of red, green, blue and white."""
    x, y = torch.tensor(chromaticities, dtype=torch.float64).view(4, 2).T
    xyz = torch.stack([x, y, 1 - x - y])
    scales: Tensor = torch.linalg.solve(xyz[:, :3], xyz[:, 3] / y[3])
    return xyz[:, :3] * scales


def to_srgb_primaries(light: Tensor, to_xyz: Tensor) -> Tensor:
    """Linear (B, 3, H, W) in sRGB's primaries, with white adapted to white. Nothing is clipped.

    CIE XYZ itself is not adapted: its equal-energy white only scales the axes, and lit no scene.
    """
    srgb = primaries(SRGB_CHROMATICITIES)
    is_xyz = torch.allclose(to_xyz, torch.eye(3).to(to_xyz), atol=1e-2)
    if not is_xyz:
        to_xyz = _adaptation(to_xyz.sum(1), srgb.sum(1)) @ to_xyz
    matrix = torch.linalg.solve(srgb, to_xyz)
    if torch.allclose(matrix, torch.eye(3).to(matrix), atol=1e-3):
        return light
    return einsum(matrix.to(light), light, "o i, b i h w -> b o h w")


def _adaptation(white: Tensor, new_white: Tensor) -> Tensor:
    """Bradford's matrix from XYZ under one white (3,) to XYZ under another."""
    cones = white.new_tensor(BRADFORD)
    gains = (cones @ new_white) / (cones @ white)
    matrix: Tensor = torch.linalg.solve(cones, gains[:, None] * cones)
    return matrix


def colour_temperature(light: Tensor) -> tuple[float, float]:
    """The kelvin of the black body nearest to a linear sRGB colour, and the colour's Duv from it.

    Duv is the distance in CIE 1960's uv, positive towards green. The locus is Krystek's (1985), and
    is searched from 1,000 to 25,000 K.
    """
    x, y, z = primaries(SRGB_CHROMATICITIES) @ light.flatten().double()
    u, v = 4 * x / (x + 15 * y + 3 * z), 6 * y / (x + 15 * y + 3 * z)
    t = 1e6 / torch.arange(40, 1000, 0.1, dtype=torch.float64)
    locus_u = (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t**2) / (
        1 + 8.42420235e-4 * t + 7.08145163e-7 * t**2
    )
    locus_v = (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t**2) / (
        1 - 2.89741816e-5 * t + 1.61456053e-7 * t**2
    )
    distance, nearest = torch.hypot(u - locus_u, v - locus_v).min(0)
    return float(t[nearest]), float(distance.copysign(v - locus_v[nearest]))
