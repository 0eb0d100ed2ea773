"""Refine a photo's placement by Gauss-Newton steps on its texture (Lucas and Kanade, 1981).

Each term of the placement has a Gaussian prior. At the end their widths are estimated from the
pictures (automatic relevance determination; MacKay, 1992), so a term that isn't needed drops out
and can't bend a plain corner.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ...filters.spatial import blur, scale
from ...geometry import Equirect, Perspective
from ...geometry.atlas import Atlas
from ...geometry.perspective import fov_of
from ...geometry.projection import centres
from .placement import POWERS, RADIAL_TERMS, Placement, bend_basis
from .registration import texture

# A term's group, which shares one prior, and the standard deviation with which that starts. Angles
# are in radians, scales are logarithms, and bends are in chart units.
POSE_PRIORS = [
    ("yaw", 100.0),
    ("pitch", 100.0),
    ("roll", 0.1),
    ("zoom", 0.4),
    ("scale", 0.4),
    ("stretch", 0.03),
    ("drop", 0.05),
]
BEND_PRIORS = [
    ("radial", 0.1),
    *[("higher radial", 0.01)] * (RADIAL_TERMS - 1),
    *[(f"degree {i + j}", 0.01 / (i + j)) for i, j in POWERS] * 2,
]
PRIORS = POSE_PRIORS + BEND_PRIORS
POSE_TERMS = len(POSE_PRIORS)
AIM_TERMS = 2  # yaw and pitch, which are always needed

CELLS = 24  # about as many each way; a cell's pixels are taken to move together
RIM = 1  # samples at the photo's edge, into which the model's own drawing is blurred
OVERSAMPLING = 1.5  # of the panorama, against the grid on which it is compared
MIN_VARIANCE = 0.02  # of a cell's residual, so that no cell has all the say
# The next two were tuned on the Theta photographs of one school, by benchmarks/redrawn_photos.py.
NOISE_FACTOR = 10  # on the cells' variance, since their errors are correlated along edges
FINE_SIGMA = 1.6  # samples: a change of tone shifts the edges of a narrow band of texture less
COARSE_SIGMA = 3  # samples: a wide band draws a fit in from farther away
MIN_MATCH = 0.5  # the correlation from which a cell shows the same thing in both
STEPS = 8  # at most, at each size
RELEVANCE_STEPS = 30
MAX_PRECISION = 1e12  # of a prior, at which its terms are gone
SETTLED = 0.02  # samples, the largest movement at which a fit stops
MAX_MOVEMENT = 3  # samples in one step, past which the texture's gradient says nothing
DELTA = 1e-6  # of finite differences


class Fit(NamedTuple):
    """The `terms` of a placement, in the order of `PRIORS`, and how well they are known."""

    terms: Tensor
    correlation: float  # of the two textures, locally, averaged over the photo's detail
    matched: float  # the share of that detail that the panorama shows
    error: float  # radians: the standard error of the least certain place


class _Cells(NamedTuple):
    """For each cell, `information` (2, 2) times its shift in samples is `pull` (2)."""

    information: Tensor
    pull: Tensor
    correlation: Tensor
    detail: Tensor  # the power of the photo's texture


def starting_terms(yaw: float = 0, pitch: float = 0, zoom: float = 1, size: float = 1) -> Tensor:
    """The terms of an unbent photo at an aim in degrees, on a canvas that is scaled by `size`."""
    pose = [math.radians(yaw), math.radians(pitch), 0, math.log(zoom), math.log(size)]
    return F.pad(torch.tensor(pose, dtype=torch.float64), [0, len(PRIORS) - len(pose)])


def placement_of(terms: Tensor, guess: Perspective) -> Placement:
    """The placement that `terms` stand for. With all of them 0 but its aim, it is the `guess`."""
    yaw, pitch, roll, zoom, size, stretch, drop, *bend = terms.tolist()
    return Placement(
        guess.width,
        guess.height,
        fov=fov_of(guess.extent[0] * math.exp(zoom)),
        across=math.exp(size - stretch),
        down=math.exp(size + stretch),
        drop=math.degrees(drop),
        bend=tuple(bend),
        yaw=math.degrees(yaw),
        pitch=math.degrees(pitch),
        roll=guess.roll + math.degrees(roll),
    )


def span_of(placement: Placement) -> float:
    """The geometric mean of the radians that a photo spans across and down."""
    across, down = (2 * math.atan(half) for half in placement.pinhole.extent)
    return math.sqrt(across * placement.across * down * placement.down)


class PyramidLevel:
    """A grey photo and panorama, to be compared on about `side` squared samples of the photo.

    The samples lie at equal angles, as a model's pixels do. In a wide lens's own grid, the edges
    would hold detail that the model never drew. A `fine` level starts close, and estimates the
    priors too.
    """

    def __init__(
        self,
        photo: Tensor,
        panorama: Tensor,
        guess: Perspective,
        start: Placement,
        side: int,
        fine: bool,
    ) -> None:
        self.guess, self.fine = guess, fine
        self.sigma = FINE_SIGMA if fine else COARSE_SIGMA
        self.cell = max(3, round(side / CELLS))
        angles = [math.atan(half) for half in start.pinhole.extent]
        density = side / math.sqrt(math.prod(angles))
        counts = [max(3, round(density * angle / self.cell)) * self.cell for angle in angles]
        u, v = (_equal_angles(count, angle) for count, angle in zip(counts, angles, strict=True))
        self.photo = texture(_averaged_at(photo, u, v), self.sigma)
        self.inside = F.pad(torch.ones(len(v) - 2 * RIM, len(u) - 2 * RIM), [RIM] * 4)

        places = torch.stack(torch.meshgrid(u, v, indexing="xy"))
        self.places = places.movedim(0, -1)
        self.cell_places = self._pool(places[None].double()).movedim(0, -1)
        self.basis = bend_basis(self.places, guess.height / guess.width)
        self.cell_basis = bend_basis(self.cell_places, guess.height / guess.width)

        height = min(panorama.shape[-2], round(OVERSAMPLING * side * math.pi / span_of(start)))
        reduced = scale(panorama, torch.Size((height, 2 * height)))
        self.atlas = Atlas(reduced, Equirect.of(reduced))

    def _pool(self, planes: Tensor) -> Tensor:
        """Average planes (1, C, h, w) over each cell, giving (C, rows, columns)."""
        return F.avg_pool2d(planes, self.cell)[0]

    def _drawn(self, terms: Tensor) -> Tensor:
        """The panorama's texture at the photo's samples."""
        bent = self.places + self.basis @ terms[POSE_TERMS:].float()
        directions = placement_of(terms, self.guess).through_pinhole(bent)
        return texture(self.atlas.blend(directions, "bilinear"), self.sigma)

    def fit(self, terms: Tensor) -> Fit:
        """Refine `terms` until they settle."""
        for _ in range(STEPS):
            cells = self._compare(self._drawn(terms))
            motion, turning = self._jacobians(terms)
            hessian = torch.einsum("hwip,hwiq->pq", motion, cells.information @ motion)
            gradient = torch.einsum("hwip,hwi->p", motion, cells.pull)
            mean, covariance = _posterior(hessian, gradient + hessian @ terms, self.fine)
            movement = float((motion @ (mean - terms)).norm(dim=-1).max())
            terms = terms.lerp(mean, MAX_MOVEMENT / max(movement, MAX_MOVEMENT))
            if movement < SETTLED:
                break
        variance = ((turning @ covariance) * turning).sum((-2, -1))
        share = cells.detail / (cells.detail.sum() + 1e-9)
        correlation = (cells.correlation * share).sum()
        matched = share[cells.correlation > MIN_MATCH].sum()
        return Fit(terms, float(correlation), float(matched), float(variance.max().sqrt()))

    def _compare(self, drawn: Tensor) -> _Cells:
        """Each cell's normal equations for its own shift, weighted by how alike the two are."""
        photo = self.photo
        products = torch.cat([drawn * photo, drawn.square(), photo.square()], 1) * self.inside
        covariance, drawn_power, photo_power = self._pool(blur(products, self.cell / 2)).double()
        correlation = covariance / (drawn_power * photo_power + 1e-9).sqrt()
        variance = drawn_power + photo_power - 2 * covariance + MIN_VARIANCE
        weight = correlation.clamp(min=0).square() / variance

        dy, dx = (slope * self.inside for slope in torch.gradient((drawn + photo) / 2, dim=(2, 3)))
        error = photo - drawn
        moments = torch.cat([dx * dx, dx * dy, dx * dy, dy * dy, dx * error, dy * error], 1)
        sums = (self._pool(moments) * weight).movedim(0, -1)
        information, pull = sums[..., :4].unflatten(-1, (2, 2)), sums[..., 4:]

        shifts = torch.linalg.solve(information + 1e-6 * torch.eye(2), pull)
        used = (correlation > MIN_MATCH).sum().clamp(min=1)
        noise = NOISE_FACTOR * (shifts * pull).sum() / (2 * used) + 1e-6
        return _Cells(information / noise, pull / noise, correlation, photo_power)

    def _jacobians(self, terms: Tensor) -> tuple[Tensor, Tensor]:
        """How each term moves each cell: in samples (h, w, 2, n), and in space (h, w, 3, n)."""
        placement = placement_of(terms, self.guess)
        bent = self.cell_places + self.cell_basis @ terms[POSE_TERMS:]
        here = placement.through_pinhole(bent)
        nudges = DELTA * torch.eye(len(terms), dtype=terms.dtype)
        posed = [placement_of(terms + nudge, self.guess) for nudge in nudges[:POSE_TERMS]]
        by_pose = torch.stack([each.through_pinhole(bent) - here for each in posed], -1) / DELTA
        moved = placement.through_pinhole(bent[..., None, :] + nudges[:2, :2])
        by_place = (moved.mT - here[..., None]) / DELTA
        turning = torch.cat([by_pose, by_place @ self.cell_basis], -1)

        by_row, by_column = torch.gradient(here, spacing=self.cell, dim=(0, 1))
        by_sample = torch.stack([by_column, by_row], -1)
        inverse = torch.linalg.solve(by_sample.mT @ by_sample + 1e-12 * torch.eye(2), by_sample.mT)
        return inverse @ turning, turning


def _posterior(hessian: Tensor, evidence: Tensor, prune: bool) -> tuple[Tensor, Tensor]:
    """The mean and covariance of the terms, given the equations `hessian` @ terms = `evidence`."""
    names, deviations = zip(*PRIORS, strict=True)
    same_group = hessian.new_tensor([[a == b for a in names] for b in names])
    precision = least = hessian.new_tensor(deviations) ** -2
    for _ in range(RELEVANCE_STEPS if prune else 1):
        covariance = torch.linalg.inv(hessian + precision.diag())
        mean = covariance @ evidence
        determined = same_group @ (1 - precision * covariance.diag())
        estimate = determined / (same_group @ mean.square() + 1e-24)
        precision = estimate.clamp(max=MAX_PRECISION).maximum(least)
        precision[:AIM_TERMS] = least[:AIM_TERMS]
    return mean, covariance


def _equal_angles(count: int, half_angle: float) -> Tensor:
    """The chart coordinates of `count` samples that a pinhole sees at equal angles."""
    return (centres(count, torch.empty(0)) * half_angle).tan() / math.tan(half_angle)


def _averaged_at(picture: Tensor, u: Tensor, v: Tensor) -> Tensor:
    """Sample a picture on an uneven grid, by a triangle filter as wide as the grid's spacing."""

    def weights(places: Tensor, pixels: int) -> Tensor:
        spacing = torch.gradient(places)[0].clamp(min=2 / pixels)
        distance = (centres(pixels, places) - places[:, None]).abs() / spacing[:, None]
        return F.normalize((1 - distance).clamp(min=0), p=1)

    return weights(v, picture.shape[-2]) @ picture @ weights(u, picture.shape[-1]).T
