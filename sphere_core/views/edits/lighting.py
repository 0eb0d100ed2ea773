"""A change of light: a smooth change of colour, fitted to an edit and applied to other pixels."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from einops import einsum, rearrange
from torch import Tensor

from ...filters.colour import hdr_from_display, hdr_to_display, srgb_curve, to_linear
from ...filters.spatial import ramp, scale
from ...geometry import Chart
from ...geometry.footprints import pixel_sides
from ...geometry.projection import centres

# Tuned on the starter's light edits of twelve photographs, none of them among its held-out ten.
CELLS, SMOOTHING = 64, 1.5  # across the picture, and the deviation of local light in those cells
LOCAL = (1.5, 3.0)  # local light, over the residual beside it, grows from error into the edit
GRADE = (0.025, 0.05)  # the same for a shift of colour that no gain explains
GRADE_ALONE = 0.8  # the share of the error below which a grade with no gain is the better fit
MEAN_ROUNDING = 0.25 / 255
SHOULDER = 0.4  # the share of their contrast that highlights keep, where they would clip
CLIPPED = 0.97
AREA_SAMPLES = 256  # the most across a picture, between which solid angles are interpolated


@dataclass(frozen=True)
class Lighting:
    """A gain on linear light, then a grade of the colours.

    `log_gain` is (1, 3, h, w) over the edited picture. `grade` (7, 3) gives a shift that is linear
    in (r, g, b, r², g², b², 1).
    """

    log_gain: Tensor
    grade: Tensor

    @classmethod
    def fit(
        cls, before: Tensor, after: Tensor, frame: Chart, trust: Tensor, local: bool = True
    ) -> "Lighting":
        """From pictures (1, 3, h, w) in 0..1, of which `trust` (1, 1, h, w) marks what counts.

        The fit is robust, so content that came or went, or was only smeared, has no say. Without
        `local`, the gain is the same everywhere, and even a faint grade is kept.
        """
        weights = trust * solid_angles(frame, trust)
        size = torch.Size(-(-side * CELLS // max(trust.shape)) for side in trust.shape[-2:])
        fine = torch.Size(min(2 * n, side) for n, side in zip(size, trust.shape[-2:], strict=True))
        coverage = scale(trust, fine).clamp(min=1e-6)
        before, after = (scale(picture * trust, fine) / coverage for picture in (before, after))
        weights = scale(weights, fine) + 1e-9

        overall = before.new_zeros(1, 3, 1, 1)
        for _ in range(8):
            error, robust = _gain_error(before, after, overall)
            overall += _mean(error, weights * robust)
        log_gain = overall.expand(1, 3, *size)
        if local:
            log_gain = overall + _fit_local(before, after, weights, overall, frame, size)
        lit = gained(before, scale(log_gain, fine)).clamp(0, 1)
        gain_first = cls(log_gain, _fit_grade(lit, after, weights, keep_faint=not local))
        if local:
            return gain_first
        # Black and white is no gain, and a gain would clip the highlights that its grade needs.
        grade_alone = cls(0 * log_gain, _fit_grade(before, after, weights, keep_faint=True))
        alone, first = (
            _mean((fit.overall(before) - after).abs(), weights).mean() + MEAN_ROUNDING
            for fit in (grade_alone, gain_first)
        )
        return grade_alone if alone < GRADE_ALONE * first else gain_first

    def is_visible(self) -> bool:
        """Whether it would change an 8-bit picture."""
        return self.gains() or bool(self.grade.any())

    def gains(self) -> bool:
        """Whether the gain alone would change an 8-bit picture."""
        return bool(self.log_gain.abs().max() > 0.01)

    def apply(self, pixels: Tensor, log_gain: Tensor, keep_hdr: bool) -> Tensor:
        """Relight pixels (1, 3, H, W), given `self.log_gain` where each of them lies.

        Without `keep_hdr`, what would pass 1 is compressed instead, which keeps its detail and hue.
        """
        if keep_hdr:
            lit = hdr_to_display(hdr_from_display(pixels) * log_gain.exp())
        else:
            white = srgb_curve(log_gain.amax(1, keepdim=True).exp())
            lit = _compress_highlights(gained(pixels.clamp(0, 1), log_gain), white)
        if self.grade.any():
            shown = lit.clamp(0, 1)
            lit = lit + self._graded(shown) - shown
        return lit

    def overall(self, pixels: Tensor) -> Tensor:
        """Pixels in 0..1 under a fit that is not local. As there, the gain clips first."""
        return self._graded(gained(pixels, self.log_gain[..., :1, :1]).clamp_(0, 1))

    def _graded(self, colour: Tensor) -> Tensor:
        shift = einsum(_terms(colour), self.grade, "b i h w, i o -> b o h w")
        return (colour + shift).clamp_(0, 1)


def solid_angles(frame: Chart, like: Tensor) -> Tensor:
    """Of each pixel of a picture in `frame`, as (1, 1, h, w), relative to the largest."""
    height, width = (min(side, AREA_SAMPLES) for side in like.shape[-2:])
    u, v = centres(width, like), centres(height, like)[:, None]
    across, down = pixel_sides(replace(frame, width=width, height=height), u, v)
    return scale((across * down / (across * down).max())[None, None], like.shape[-2:])


def gained(colour: Tensor, log_gain: Tensor) -> Tensor:
    """Display values under a gain on their light. They may pass 1."""
    return srgb_curve(to_linear(colour) * log_gain.exp())


def _gain_error(
    before: Tensor, after: Tensor, log_gain: Tensor, tolerance: float = 0.05
) -> tuple[Tensor, Tensor]:
    """The log gain that each pixel still lacks, and how far to believe it (Cauchy's weight)."""
    predicted = gained(before, log_gain).clamp(max=1)
    error = 2.4 * ((after + 0.055) / (predicted + 0.055)).log()
    size = error.norm(dim=1, keepdim=True)
    telling = (after.minimum(predicted) < CLIPPED) * ramp(after.maximum(predicted), 0, 0.3) + 1e-3
    return error, telling / (1 + (size / (2 * size.median() + tolerance)).square())


def _fit_local(
    before: Tensor, after: Tensor, weights: Tensor, overall: Tensor, frame: Chart, size: torch.Size
) -> Tensor:
    """The smooth log gain (1, 3, *size) on top of `overall`, where it stands out from noise."""
    smooth, local, fine = (
        _smoother(frame, size, before),
        before.new_zeros(1, 3, *size),
        before.shape[-2:],
    )
    for tolerance in (1, 0.3, 0.1, 0.05):  # at first, all of a pool of light looks like outliers
        error, robust = _gain_error(before, after, overall + scale(local, fine), tolerance)
        local += smooth(scale(error * weights * robust, size), scale(weights * robust, size))
    error, _ = _gain_error(before, after, overall + scale(local, fine))
    residual = smooth(scale(error.abs() * weights, size), scale(weights, size))
    noise = residual.amax(1, keepdim=True) + residual.mean() + 0.01
    clarity = ramp(local.abs().amax(1, keepdim=True) / noise, *LOCAL)
    return local * smooth(clarity, torch.ones_like(clarity))


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum((2, 3), True) / weights.sum((2, 3), True)


def _smoother(frame: Chart, size: torch.Size, like: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
    """Normalised convolution with a Gaussian on the sphere, which has no seam and no pole."""
    u, v = centres(size[1], like), centres(size[0], like)[:, None]
    rays = frame.directions(u, v)
    deviation = SMOOTHING * rays[size[0] // 2].diff(dim=0).norm(dim=-1).mean()
    flat = rays.reshape(-1, 3)
    distances = torch.cdist(flat, flat, compute_mode="donot_use_mm_for_euclid_dist")
    kernel: Tensor = (-0.5 * (distances / deviation).square()).clamp(min=-30).exp()

    def smooth(weighted: Tensor, weights: Tensor) -> Tensor:
        total, share = (planes.flatten(2) @ kernel for planes in (weighted, weights))
        return torch.unflatten(total / (share + 0.02 * share.mean()), 2, size)

    return smooth


def _terms(colour: Tensor) -> Tensor:
    return torch.cat([colour, colour.square(), torch.ones_like(colour[:, :1])], 1)


def _fit_grade(before: Tensor, after: Tensor, area: Tensor, keep_faint: bool) -> Tensor:
    """Reweighted least squares, with a ridge that tames it for colours that the picture lacks."""
    terms = rearrange(_terms(before), "1 c h w -> (h w) c").cpu().double()
    shift = rearrange(after - before, "1 c h w -> (h w) c").cpu().double()
    ridge = torch.diag(terms.new_tensor([1e-4] * 3 + [3e-4] * 3 + [1e-6]))
    ridge *= 0.1 if keep_faint else 1
    residual = shift
    for _ in range(8):
        error = residual.norm(dim=1)
        weights = area.flatten().cpu() / (1 + (error / (2 * error.median() + 0.005)).square()) ** 2
        weighted = terms.T * (weights / weights.sum())
        coefficients: Tensor = torch.linalg.solve(weighted @ terms + ridge, weighted @ shift)
        residual = shift - terms @ coefficients
    typical = (terms @ coefficients).abs().amax(1) @ (weights / weights.sum())
    return (coefficients * (1 if keep_faint else ramp(typical, *GRADE))).to(before)


def _compress_highlights(colour: Tensor, white: Tensor) -> Tensor:
    """Put the largest and smallest channels through the shoulder, and keep the hue between them."""
    low, high = colour.amin(1, keepdim=True), colour.amax(1, keepdim=True)
    share = (colour - low) / (high - low).clamp(min=1e-6)
    return _shoulder(low, white).lerp(_shoulder(high, white), share)


def _shoulder(values: Tensor, white: Tensor) -> Tensor:
    """Bring `white` down to 1 along a flatter line, with a rounded knee. Below 1 it is inert."""
    line, width = 1 - SHOULDER * (white - values), (white - 1).clamp(1e-6, 0.1)
    rounding = (width - (line - values).abs()).clamp(min=0).square() / (4 * width)
    return (values.minimum(line) - rounding).clamp(0, 1)
