"""Expose a panorama so that its edges lie between black and white."""

import torch
from torch import Tensor

from ...filters.colour import hdr_from_display, luminance, to_srgb
from ...filters.quantiles import weighted_quantiles
from ...runtime.memory import as_float, in_bands, to_bytes
from .edges import ring_radii

METERED_ROWS = 128
BRIGHT_SHARE = 0.2  # of the sphere, that is brighter than the metered light
# The 53 panoramas of benchmarks/levelling.py meter at 0.11 to 0.73, with a median of 0.36.
DIMMEST, USUAL, BRIGHTEST = 0.06, 0.36, 1.0


def exposed(panorama: Tensor, holes: Tensor | None = None) -> Tensor:
    """A panorama (1, 3, H, W) in display values, at a usual brightness if it was far from one.

    An HDR's unit of light is arbitrary. An 8-bit picture is left alone, since a gain would make
    lines of its JPEG blocks. Half floats come back as float32, which a CPU can scale.
    """
    if panorama.dtype in (torch.float16, torch.bfloat16):
        panorama = panorama.float()
    step = max(1, panorama.shape[-2] // METERED_ROWS)
    samples = as_float(panorama[..., ::step, ::step]).cpu()
    sampled_holes = None if holes is None else holes[..., ::step, ::step].cpu()
    light = _metered_light(samples, sampled_holes)
    is_eight_bit = torch.allclose(samples, to_bytes(samples).to(samples) / 255)
    if is_eight_bit or DIMMEST <= light <= BRIGHTEST:
        return panorama
    gain = USUAL / light
    return in_bands(lambda values: to_srgb(gain * hdr_from_display(values)), panorama)


def _metered_light(samples: Tensor, holes: Tensor | None) -> float:
    """The luminance that `BRIGHT_SHARE` of what is known and not black exceeds, by solid angle."""
    light = luminance(hdr_from_display(samples))[0, 0]
    counts = light.isfinite() & (light > 0)
    if holes is not None:
        counts &= holes[0, 0] == 0
    if not counts.any():
        return USUAL
    areas = torch.from_numpy(ring_radii(len(light)))[:, None].expand_as(light)
    return float(weighted_quantiles(light[counts], areas[counts], 1 - BRIGHT_SHARE))
