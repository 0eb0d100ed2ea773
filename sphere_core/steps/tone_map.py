"""An HDR picture for a screen: exposed, with its windows and skies brought in, and no halos.

Broad regions are compressed and their detail kept (Durand and Dorsey, 2002), by a guided filter
(He et al., 2010).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

from ..filters.colour import hdr_from_display, luminance, to_srgb
from ..filters.spatial import Pad, blur, enlarged_part, repeat_edges, scale
from ..filters.tables import Tabulated
from ..frames.frame import Encoding, Frame
from ..frames.projections import FrameProjection, is_whole
from ..geometry import Equirect, resample
from ..geometry.projection import centres
from ..runtime.memory import bands, in_full_precision, zeros
from ..runtime.progress import check_interrupt
from ..runtime.report import Report
from .step import Source, Transform, sample_frames, unchanged

KEY = 0.24  # the mean goes down to this, or halfway up to it, so that night stays dark
BRIGHT = 0.45  # the light above which regions are compressed
DARK = 0.03  # the light below which they are lifted
EDGE = 0.5  # the variance of log light above which a step is an edge, and not texture
KNEE = 0.55  # where the last curve leaves the straight line
SMALL = Equirect(256, 128)  # on which regions are found. A flat picture gets as long a side.
SAMPLED_SIDE = 400  # the fewest pixels across a large picture that are averaged into those
REGION = 5  # the deviation of a region, in those pixels
BLACK = 1e-5  # the least light
EXPOSURE_FRAMES = 8  # of a clip, that its one exposure is measured on
AS_COLOUR = (
    "If it is a picture, set Load's `holds` to colour and connect its info past other nodes, or "
    "add convert's --holds colour."
)


@dataclass(frozen=True)
class ToneMap:
    """Bring light into 0..1. `exposure` is in stops, beyond the automatic one."""

    exposure: float = 0.0
    compression: float = 0.6

    def fit(self, frames: Source, report: Report) -> Transform:
        """Measure one exposure for both eyes, all six faces and every frame of a clip."""
        samples = sample_frames(frames, EXPOSURE_FRAMES)
        encoding = samples[0].encoding
        if encoding.is_data:
            report.doubt(f"Not tone-mapped: it holds {encoding.value}, not light. {AS_COLOUR}")
            return unchanged
        gap = math.log(KEY) - _mean_log_light(samples)
        log_gain = min(gap, gap / 2) + self.exposure * math.log(2)
        report.note(f"Tone-mapped at an exposure of {log_gain / math.log(2):+.1f} stops.")
        return partial(self._apply, log_gain)

    def _apply(self, log_gain: float, frame: Frame) -> Frame:
        fit_of = _guided_fit(frame, log_gain)
        result = zeros(frame.pixels.shape, frame.pixels[..., :2, :2].float())
        for rows in bands(*frame.pixels.shape[-2:]):
            check_interrupt()
            light = _light_in(frame, rows)
            slope, offset = fit_of(rows).split(1, 1)
            base = offset.addcmul(slope, _log_of(light))
            gain = _excess(base).mul_(-self.compression).add_(log_gain).exp_()
            result[..., rows, :] = _display_of(light * gain)
        mapped = replace(frame, pixels=result, encoding=Encoding.DISPLAY)
        return mapped.with_metadata(bits=min(frame.metadata.bits, 16))


def _light_in(frame: Frame, rows: slice) -> Tensor:
    """The linear light of some rows, as planes, which a gain multiplies several times as fast."""
    band = in_full_precision(frame.pixels[..., rows, :].contiguous())
    return band.clamp(min=0) if frame.encoding is Encoding.LINEAR else _light_of(band)


def _log_of(light: Tensor) -> Tensor:
    """The logarithm of the luminance, (eyes, 1, h, w)."""
    return luminance(light).clamp_(min=BLACK).log_()


def _log_light(frame: Frame) -> Tensor:
    parts = [_log_of(_light_in(frame, rows)) for rows in bands(*frame.pixels.shape[-2:])]
    return torch.cat(parts, -2)


def _sampled(frame: Frame) -> Frame:
    """Every few pixels of a large frame in one piece, which are enough to find its regions."""
    step = 1 if _unfolded_projection(frame) else max(1, min(frame.size) // SAMPLED_SIDE)
    middles = slice(step // 2, None, step)
    return frame.map_planes(lambda planes: planes[..., middles, middles])


def _unfolded_projection(frame: Frame) -> FrameProjection | None:
    """The projection of a whole sphere in several pieces, whose regions cross their edges."""
    is_in_pieces = is_whole(frame.projection) and not isinstance(frame.projection, Equirect)
    return frame.projection if is_in_pieces else None


def _reduced(frame: Frame, planes: Tensor) -> Tensor:
    """Planes of a frame on `SMALL` if it shows the whole sphere, and else as a small picture."""
    if unfolded := _unfolded_projection(frame):
        return resample(planes, unfolded, SMALL)
    size = frame.pixels.shape[-2:]
    return scale(planes, torch.Size(math.ceil(side * SMALL.width / max(size)) for side in size))


def _mean_log_light(frames: Source) -> float:
    """The mean over all that is known and not black, so that a black frame counts for nothing."""
    total, weight = torch.stack([_log_light_sums(frame) for frame in frames]).sum(0)
    return float(total / weight.clamp(min=1e-9))


def _log_light_sums(frame: Frame) -> Tensor:
    """The integral of log light and the area that it covers (2,), by solid angle on a sphere."""
    sampled = _sampled(frame)
    log_light = _log_light(sampled)
    counts = (log_light > math.log(2 * BLACK)).to(log_light)
    counts = counts if sampled.missing is None else counts * (1 - sampled.missing)
    total, weight = _reduced(frame, torch.cat([log_light * counts, counts], 1)).split(1, 1)
    latitude = centres(total.shape[-2], total)[:, None] * (math.pi / 2)
    area = latitude.cos() if is_whole(frame.projection) else 1
    return torch.stack([(total * area).sum(), (weight * area).sum()])


def _guided_fit(frame: Frame, log_gain: float) -> Callable[[slice], Tensor]:
    """For some rows, the slope and offset (eyes, 2, h, W) from log light to that of its region.

    The region's has the gain.
    """
    pad: Pad = SMALL.pad if is_whole(frame.projection) else repeat_edges
    small = _reduced(frame, _log_light(_sampled(frame)))
    known = torch.ones_like(small)
    if frame.missing is not None:
        missing = _reduced(frame, frame.missing.to(small.dtype))
        known = (missing < 1e-3).to(small) + 1e-6

    def local_mean(planes: Tensor) -> Tensor:
        return blur(planes * known, REGION, pad) / blur(known, REGION, pad)

    mean = local_mean(small)
    variance = (local_mean(small.square()) - mean.square()).clamp(min=0)
    slope = variance / (variance + EDGE)
    fit = local_mean(torch.cat([slope, (1 - slope) * mean + log_gain], 1))
    if unfolded := _unfolded_projection(frame):
        in_pieces = resample(fit, SMALL, unfolded, "bilinear")
        return lambda rows: in_pieces[..., rows, :]
    return partial(enlarged_part, pad(fit, 1), frame.pixels.shape[-2:], columns=slice(None))


def _excess(base: Tensor) -> Tensor:
    """How far a region's log light lies above `BRIGHT`, or a third of how far below `DARK`."""
    return F.softplus(base - math.log(BRIGHT), 2) - F.softplus(math.log(DARK) - base, 2) / 3


def _shoulder(light: Tensor) -> Tensor:
    """Unchanged up to `KNEE`, and then bending smoothly towards 1."""
    return light.clamp(max=KNEE) + (1 - KNEE) * ((light - KNEE).clamp(min=0) / (1 - KNEE)).tanh()


_light_of = Tabulated(hdr_from_display, 2**-24, 2**24)
_display_of = Tabulated(lambda light: to_srgb(_shoulder(light)), 2**-21, 2**3)
