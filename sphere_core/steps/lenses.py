"""Calibrate a dual fisheye from its own picture: the circles' rims, and the ring that both see."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ..filters.spatial import blur, scale
from ..frames.frame import Encoding, Frame
from ..geometry import Chart, DualFisheye, Equirect, Fisheye
from ..geometry.interpolation import sample_flat
from ..geometry.projection import Tile, centres
from ..runtime.memory import as_float
from ..runtime.report import Report
from .step import Source, Transform, unchanged

SIDE = 512  # of a circle, as it is measured
FOVS = range(184, 224, 2)  # to start from
BLURS = (3.0, 1.0)  # in those pixels
DARK = 0.02  # below this, a pixel lies outside the circles
CLIPPED = 0.98
CLEARLY_BETTER = 0.7  # the share of the ideal lenses' residual that a fit must get under
NOISE = 0.004  # a residual that no fit could improve
BROKEN = 0.04  # a residual with which the join shows

Circle = tuple[float, float, float]  # u, v and radius, in chart coordinates


@dataclass(frozen=True)
class MeasuredLens(Chart):
    """An equidistant fisheye whose `circle` spans `fov` degrees."""

    fov: float = 190.0
    circle: Circle = (0.0, 0.0, 1.0)

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        x, y, radius = self.circle
        return self._ideal().unproject((u - x) / radius, (v - y) / radius)

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, y, radius = self.circle
        u, v, weight = self._ideal().project(rays)
        u, v = u * radius + x, v * radius + y
        return u, v, weight.minimum(1 - u.abs().maximum(v.abs())).clamp(min=0)

    def vignetting(self, u: Tensor, v: Tensor, loss: float) -> Tensor:
        """The share of its brightness that each place keeps, if the rim has this `loss`."""
        x, y, radius = self.circle
        return 1 - loss * (((u - x).square() + (v - y).square()) / radius**2).clamp(max=1)

    def _ideal(self) -> Fisheye:
        return Fisheye(self.width, self.height, self.fov)


@dataclass(frozen=True)
class MeasuredPair(DualFisheye):
    """The front lens sets the aim and the exposure. The back one has its own `turn` and `gains`."""

    circles: tuple[Circle, ...] = ((0.0, 0.0, 1.0),) * 2
    turn: tuple[float, ...] = (0.0, 0.0, 0.0)
    loss: float = 0.0
    gains: tuple[float, ...] = (1.0, 1.0, 1.0)

    @property
    def lenses(self) -> tuple[MeasuredLens, MeasuredLens]:
        front, back = (MeasuredLens(self.size, self.size, self.fov, c) for c in self.circles)
        yaw, pitch, roll = self.turn
        return self.mount(front), self.mount(replace(back, yaw=180 + yaw, pitch=pitch, roll=roll))

    @property
    def tiles(self) -> tuple[Tile, ...]:
        return tuple(Tile(lens, 0, k * self.size) for k, lens in enumerate(self.lenses))

    def evened(self, picture: Tensor) -> Tensor:
        """Pictures (B, 3, S, 2S) with no vignetting, and one exposure."""
        u = centres(self.size, picture)
        front, back = (lens.vignetting(u, u[:, None], self.loss) for lens in self.lenses)
        gains = picture.new_tensor(self.gains)[:, None, None]
        left, right = picture.chunk(2, -1)
        evened = torch.cat([left / front, right * gains / back], -1)
        return evened.clamp_(max=max(1, float(picture.max())))


@dataclass(frozen=True)
class StitchLenses:
    """Give a dual fisheye its true lenses as its projection, and even out their brightness.

    The geometry is measured on the first frame, and serves pictures of any size and encoding.
    """

    def fit(self, frames: Source, report: Report) -> Transform:
        """Calibrate the lenses. If nothing fits clearly better than ideal ones, those stay."""
        first = frames[0].eye(0)
        if not isinstance(first.projection, DualFisheye):
            raise ValueError("Only a dual fisheye has lenses to stitch. Read it as dual-fisheye.")
        picture = as_float(first.screen_values()).clamp(0, 1)
        lit = picture.amax(1, keepdim=True) > (0 if first.encoding.is_data else DARK)
        found, residual = calibrate(picture, lit.to(picture), first.projection)
        if first.encoding.is_data:
            report.doubt(
                f"The lenses were measured on {first.encoding.value}. To line it up exactly with "
                "its photograph, give that to Reproject's lenses_from, or to --lenses-from."
            )
        if residual > BROKEN:
            report.doubt("The two lenses disagree where they meet. Check the join, and the fov.")
        if found is None:
            report.note(f"The lenses were taken as ideal, at {first.projection.fov:g}°.")
            return unchanged
        report.note(f"The lenses measure {found.fov:.1f}°, with {found.loss:.0%} vignetting.")
        return partial(_with_lenses, found)


def _with_lenses(found: MeasuredPair, frame: Frame) -> Frame:
    lenses = replace(found, size=frame.size[1])
    if frame.encoding.is_data:
        return replace(frame, projection=lenses)
    display = frame.encoded_as(Encoding.HDR)
    evened = replace(display, pixels=lenses.evened(as_float(display.pixels)), projection=lenses)
    return evened.encoded_as(frame.encoding)


def calibrate(
    picture: Tensor, lit: Tensor, ideal: DualFisheye
) -> tuple[MeasuredPair | None, float]:
    """The lenses of a picture (1, 3, S, 2S), unless the `ideal` ones will do, and the residual.

    `lit` (1, 1, S, 2S) is 1 where there is any picture.
    """
    from scipy.optimize import least_squares

    side = min(SIDE, ideal.size)
    size = torch.Size((side, 2 * side))
    small, lit = (
        torch.cat(scale(planes, size).cpu().double().chunk(2, -1)) for planes in (picture, lit)
    )
    rims = MeasuredPair(ideal.size, ideal.fov, tuple(_rim(each[None]) for each in lit))
    blurred = [blur(small, sigma) / blur(lit, sigma).clamp(min=0.05) for sigma in BLURS]

    def pair(x: np.ndarray) -> MeasuredPair:
        fov, loss, *rest = x.tolist()
        return replace(rims, fov=fov, loss=loss, turn=tuple(rest[:3]), gains=tuple(rest[3:]))

    def residuals(x: np.ndarray, halves: Tensor, half_width: float) -> np.ndarray:
        return np.asarray(_disagreement(pair(x), halves, half_width).flatten().numpy())

    def structure(x: np.ndarray) -> float:
        errors = _disagreement(pair(x), blurred[0], 1)
        return float((errors - errors.mean(-1, keepdim=True)).abs().mean())

    best = min((np.array([fov, 0.01, 0, 0, 0, 1, 1, 1]) for fov in FOVS), key=structure)
    bounds = [182, 0, -5, -5, -5, *[0.4] * 3], [230, 0.7, 5, 5, 5, *[2.5] * 3]
    for halves in blurred:
        half_width = 0.3 * (best[0] - 180)
        options = {"loss": "soft_l1", "f_scale": 0.01, "x_scale": "jac", "max_nfev": 20}
        best = least_squares(residuals, best, bounds=bounds, args=(halves, half_width), **options).x
    fitted, given = (
        float(_disagreement(each, blurred[-1], 1).abs().mean())
        for each in (pair(best), MeasuredPair(ideal.size, ideal.fov))
    )
    if given < NOISE or fitted > CLEARLY_BETTER * given:
        return None, given
    found = replace(pair(best), yaw=ideal.yaw, pitch=ideal.pitch, roll=ideal.roll)
    return found, fitted


def _disagreement(pair: MeasuredPair, halves: Tensor, half_width: float) -> Tensor:
    """(3, rings, bearings): front less back, within `half_width` degrees of where they meet."""
    ring, across = Equirect(1, 1, pitch=90), centres(720, halves)
    rays = ring.directions(
        across, torch.linspace(-half_width, half_width, 7).to(halves)[:, None] / 90
    )
    seen, even = [], []
    for lens, half in zip(pair.lenses, halves.split(1), strict=True):
        u, v, _ = lens.locate(rays)
        seen.append(sample_flat(half, u, v)[0])
        even.append(seen[-1] / lens.vignetting(u, v, pair.loss))
    front, back = even[0], even[1] * halves.new_tensor(pair.gains)[:, None, None]
    weight = (seen[0] + seen[1]) * (seen[0].maximum(seen[1]) < CLIPPED)
    return weight * (front - back) / (front + back + 1e-6)


def _rim(lit: Tensor) -> Circle:
    """The circle that bounds the lit part of (1, 1, S, S), or else the one that fills the frame."""
    from scipy.optimize import least_squares

    bearings, radii = math.pi * centres(360, lit)[:, None], torch.linspace(0.8, 1.15, 256).to(lit)
    u, v = radii * bearings.cos(), radii * bearings.sin()
    profiles = sample_flat(lit, u, v)[0, 0]
    ends = radii[0] + profiles.mean(1) * (radii[-1] - radii[0])
    closed = (profiles[:, 0] > 0.9) & (profiles[:, -1] < 0.1)
    if closed.sum() < 60:
        return 0.0, 0.0, 1.0
    x, y = ((ends * part[:, 0])[closed].numpy() for part in (bearings.cos(), bearings.sin()))
    fit = least_squares(
        lambda c: np.hypot(x - c[0], y - c[1]) - c[2], [0, 0, 1], loss="cauchy", f_scale=0.002
    )
    return fit.x[0].item(), fit.x[1].item(), fit.x[2].item()
