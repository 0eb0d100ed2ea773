"""An HDR picture for a screen: exposed, with its windows and skies brought in, and no halos."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from ..filters.colour import hdr_from_display, luminance, to_srgb
from ..filters.spatial import blur, enlarge, repeat_edges, scale
from ..geometry import Equirect
from ..geometry.equirect import is_two_to_one
from ..geometry.projection import centres
from ..runtime.memory import bands, zeros
from ..runtime.progress import check_interrupt

KEY = 0.24  # the mean goes down to this, or halfway up to it, so that night stays dark
BRIGHT, DARK = 0.45, 0.03  # the light above and below which regions are compressed
EDGE = 0.5  # the variance of log light above which a step is an edge, and not texture
KNEE = 0.55  # where the last curve leaves the straight line
SMALL = 256  # pixels across, at which regions are found
REAL_HIGHLIGHTS = 0.03  # of all light, that lies above 1 in a true HDR and not in an overshoot


def has_highlights(values: Tensor) -> bool:
    """Whether clipping a picture (1, 3, H, W) at 1 would lose a part of its light that matters."""
    if not values.is_floating_point() or not values.amax() > 1.5:
        return False
    parts = (values[..., rows, :] for rows in bands(*values.shape[-2:]))
    sums = [(float((part - 1).clamp_(min=0).sum()), float(part.sum())) for part in parts]
    above, whole = map(sum, zip(*sums, strict=True))
    return bool(above > REAL_HIGHLIGHTS * whole)


def tone_map(values: Tensor, exposure: float = 0, compression: float = 0.6) -> Tensor:
    """A picture (1, 3, H, W) as a graph holds it, brought into 0..1. `exposure` is in stops.

    Broad regions are compressed and their detail kept (Durand and Dorsey, 2002), by a guided filter
    (He et al., 2010).
    """
    height, width = size = values.shape[-2:]
    sphere = is_two_to_one(width, height)
    pad = Equirect(1, 1).pad if sphere else repeat_edges
    log_light = values.new_empty(1, 1, height, width)
    for rows in bands(height, width):
        log_light[..., rows, :] = luminance(hdr_from_display(values[..., rows, :]))
    log_light.clamp_(min=1e-5).log_()
    small = scale(log_light, torch.Size(math.ceil(side * SMALL / max(size)) for side in size))
    weights = (centres(small.shape[-2], small) * (math.pi / 2) * sphere).cos()[:, None]
    weights = weights * (small > -11) + 1e-9  # a hole's black doesn't count
    gap = math.log(KEY) - float((small * weights).sum() / weights.sum())
    shift = min(gap, gap / 2) + exposure * math.log(2)
    mean = blur(small, 5, pad)
    variance = (blur(small.square(), 5, pad) - mean.square()).clamp(min=0)
    slope = variance / (variance + EDGE)
    fit = blur(torch.cat([slope, (1 - slope) * mean], 1), 5, pad)
    slope, offset = enlarge(fit, size, pad).split(1, 1)
    shown = zeros(values.shape, values)
    for rows in bands(height, width):
        check_interrupt()
        base = slope[..., rows, :] * log_light[..., rows, :] + offset[..., rows, :] + shift
        excess = F.softplus(base - math.log(BRIGHT), 2) - F.softplus(math.log(DARK) - base, 2) / 3
        light = hdr_from_display(values[..., rows, :]) * (shift - compression * excess).exp()
        shown[..., rows, :] = to_srgb(_shoulder(light))
    return shown


def _shoulder(light: Tensor) -> Tensor:
    """Unchanged up to `KNEE`, and then bending smoothly towards 1."""
    return light.clamp(max=KNEE) + (1 - KNEE) * ((light - KNEE).clamp(min=0) / (1 - KNEE)).tanh()
