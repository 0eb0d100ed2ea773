"""Calibrate a dual fisheye from its own picture: the circles' rims, and the ring that both see."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..filters.spatial import blur, scale
from ..frames.frame import Frame
from ..geometry import Chart, DualFisheye, Equirect, Fisheye
from ..geometry.interpolation import sample_flat
from ..geometry.projection import Tile, centres
from ..runtime.memory import as_float

SIDE = 512  # of a circle, as it is measured
FOVS = range(184, 224, 2)  # to start from
BLURS = (3.0, 1.0)  # in those pixels
DARK = 0.02  # below this, a pixel lies outside the circles
CLIPPED = 0.98
CLEARLY_BETTER = 0.7  # the share of the ideal lenses' residual that a fit must get under
NOISE = 0.004  # a residual that no fit could improve
GAINS = 0.4, 2.5  # the least and the most of the back lens
# The least and the most of a fit's fov, loss at the rim, three angles and three gains.
BOUNDS = [182, 0, -5, -5, -5, *[GAINS[0]] * 3], [230, 0.7, 5, 5, 5, *[GAINS[1]] * 3]
OVERLAP_SHARE = 0.6  # of the ring that both lenses see, on which they are compared
FEWEST_RIM_POINTS = 60  # of 360, for a circle to be fitted to them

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


class Calibration(NamedTuple):
    """Measured `lenses`, or None if the ideal ones will do, and how much the two still disagree."""

    lenses: MeasuredPair | None
    residual: float


class Circles(NamedTuple):
    """A dual fisheye's halves (2, 3, S, S) under each of `BLURS`, and the rim of each."""

    blurred: list[Tensor]
    rims: tuple[Circle, ...]

    @classmethod
    def of(cls, frame: Frame) -> "Circles":
        """The circles of a frame with one eye, at no more than `SIDE` pixels."""
        picture = as_float(frame.screen_values()).clamp(0, 1)
        lit = picture.amax(1, keepdim=True) > (0 if frame.encoding.is_data else DARK)
        side = min(SIDE, frame.size[1])
        size = torch.Size((side, 2 * side))
        small, lit = (
            torch.cat(scale(planes, size).cpu().double().chunk(2, -1))
            for planes in (picture, lit.to(picture))
        )
        blurred = [blur(small, sigma) / blur(lit, sigma).clamp(min=0.05) for sigma in BLURS]
        return cls(blurred, tuple(_rim(each[None]) for each in lit))

    def ring_detail(self) -> float:
        """The mean second difference along the ring that both lenses see, in cells of 3°."""
        halves = self.blurred[-1]
        bearings = math.pi * centres(720, halves)
        radii = torch.linspace(0.88, 0.96, 9).to(halves)[:, None]
        rings = [
            sample_flat(half, x + r * radii * bearings.cos(), y + r * radii * bearings.sin())
            for half, (x, y, r) in zip(halves.split(1), self.rims, strict=True)
        ]
        cells = torch.cat(rings).mean(-2).unflatten(-1, (120, -1)).mean(-1)
        return float((cells.roll(1, -1) + cells.roll(-1, -1) - 2 * cells).abs().mean())


def calibrate(circles: Circles, ideal: DualFisheye) -> Calibration:
    """The lenses under which two circles agree best, unless the `ideal` ones will do."""
    from scipy.optimize import least_squares

    rims, blurred = MeasuredPair(ideal.size, ideal.fov, circles.rims), circles.blurred

    def pair(x: np.ndarray) -> MeasuredPair:
        fov, loss, *rest = x.tolist()
        return replace(rims, fov=fov, loss=loss, turn=tuple(rest[:3]), gains=tuple(rest[3:]))

    def residuals(x: np.ndarray, halves: Tensor, half_width: float) -> np.ndarray:
        return np.asarray(_disagreement(pair(x), halves, half_width).flatten().numpy())

    def structure(x: np.ndarray) -> float:
        errors = _disagreement(pair(x), blurred[0], 1)
        return float((errors - errors.mean(-1, keepdim=True)).abs().mean())

    best = min((np.array([fov, 0.01, 0, 0, 0, 1, 1, 1]) for fov in FOVS), key=structure)
    for halves in blurred:
        half_width = OVERLAP_SHARE * (best[0] - 180) / 2
        options = {"loss": "soft_l1", "f_scale": 0.01, "x_scale": "jac", "max_nfev": 20}
        best = least_squares(residuals, best, bounds=BOUNDS, args=(halves, half_width), **options).x
    fitted = _residual(pair(best), circles)
    given = _residual(MeasuredPair(ideal.size, ideal.fov), circles)
    if given < NOISE or fitted > CLEARLY_BETTER * given:
        return Calibration(None, given)
    found = replace(pair(best), yaw=ideal.yaw, pitch=ideal.pitch, roll=ideal.roll)
    return Calibration(found, fitted)


def shared_calibration(
    others: Sequence[Calibration], circles: Circles, ideal: DualFisheye
) -> Calibration:
    """The lenses that most of one camera's `others` show, with the exposure of these circles."""
    measured = [each.lenses for each in others if each.lenses]
    if 2 * len(measured) < len(others):
        return Calibration(None, _residual(MeasuredPair(ideal.size, ideal.fov), circles))
    lenses = _with_own_gains(_median(measured), circles)
    return Calibration(lenses, _residual(lenses, circles))


def _median(pairs: Sequence[MeasuredPair]) -> MeasuredPair:
    """The lenses with the median of each of their measures."""

    def median(name: str) -> Any:
        return np.median([getattr(pair, name) for pair in pairs], axis=0).tolist()

    circles, turn = tuple(map(tuple, median("circles"))), tuple(median("turn"))
    return replace(pairs[0], fov=median("fov"), loss=median("loss"), circles=circles, turn=turn)


def _with_own_gains(pair: MeasuredPair, circles: Circles) -> MeasuredPair:
    """Each lens sets its exposure anew for each picture, and a plain ring shows that well."""
    from scipy.optimize import least_squares

    def residuals(gains: np.ndarray) -> np.ndarray:
        errors = _disagreement(replace(pair, gains=tuple(gains)), circles.blurred[-1], 1)
        return np.asarray(errors.flatten().numpy())

    fit = least_squares(residuals, np.ones(3), bounds=GAINS, loss="soft_l1", f_scale=0.01)
    return replace(pair, gains=tuple(fit.x.tolist()))


def _residual(pair: MeasuredPair, circles: Circles) -> float:
    return float(_disagreement(pair, circles.blurred[-1], 1).abs().mean())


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
    if closed.sum() < FEWEST_RIM_POINTS:
        return 0.0, 0.0, 1.0
    x, y = ((ends * part[:, 0])[closed].numpy() for part in (bearings.cos(), bearings.sin()))
    fit = least_squares(
        lambda c: np.hypot(x - c[0], y - c[1]) - c[2], [0, 0, 1], loss="cauchy", f_scale=0.002
    )
    return fit.x[0].item(), fit.x[1].item(), fit.x[2].item()
