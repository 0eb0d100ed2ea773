"""The chart of a photo as a model redrew it: moved, scaled and bent."""

import math
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from ...geometry import Chart, Equirect, Perspective
from ...geometry.interpolation import sample_flat
from ...geometry.projection import centres

RADIAL_TERMS = 5
MAX_DEGREE = 6  # of the polynomial that takes up what no lens or scaling explains
POWERS = [(i, degree - i) for degree in range(1, MAX_DEGREE + 1) for i in range(degree + 1)]
BEND_TERMS = RADIAL_TERMS + 2 * len(POWERS)
TABLE_SIDE = 192  # samples, in the table that inverts a bend
BEND_EXTENT = 1.06  # chart units to which a bend is continued, so that the table is smooth at edges
INVERSION_STEPS = 40
INVERSION_DAMPING = 0.7  # which converges wherever a bend stretches by less than 2.8
SPHERE = Equirect(2, 1)  # converts between directions and shares of longitude and latitude


@dataclass(frozen=True)
class Placement(Chart):
    """A photo whose centre lies at (`yaw`, `pitch`) of a panorama.

    It is bent in its own plane by the weights `bend` of `bend_basis`, and put on an equirectangular
    canvas by a pinhole of `fov` degrees. The canvas is then lowered by `drop` degrees, and scaled
    about its centre by `across` in longitude and `down` in latitude.
    """

    fov: float = 90.0
    across: float = 1.0
    down: float = 1.0
    drop: float = 0.0
    bend: tuple[float, ...] = ()

    @property
    def distortion(self) -> float:
        """The share by which radial distortion moves the corners outwards."""
        return sum(self.bend[:RADIAL_TERMS])

    @property
    def pinhole(self) -> Perspective:
        """The camera on the canvas, turned to its middle column."""
        pitch = self.pitch / self.down + self.drop
        return Perspective(self.width, self.height, self.fov, pitch=pitch, roll=self.roll)

    def directions(self, u: Tensor, v: Tensor) -> Tensor:
        places = torch.stack(torch.broadcast_tensors(u, v), -1)
        return self.through_pinhole(places + self.offsets(places))

    def locate(self, directions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, y, _ = SPHERE.locate(directions)
        x = (x - self.yaw / 180 + 1).remainder(2) - 1
        on_canvas = (x / self.across).clamp(-1, 1), (y / self.down - self.drop / 90).clamp(-1, 1)
        rays = self.pinhole.from_world(SPHERE.directions(*on_canvas))
        u, v, _ = self.pinhole.project(rays)
        if any(self.bend):
            table, extent = self._inverse_offsets
            du, dv = sample_flat(table.to(u), u / extent, v / extent)[0]
            u, v = u - du, v - dv
        return u, v, (1 - u.abs()).clamp(min=0) * (1 - v.abs()).clamp(min=0) * (rays[..., 2] > 0)

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        return self.from_world(self.directions(u, v))

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.locate(self.to_world(rays))

    def offsets(self, places: Tensor) -> Tensor:
        """How far the bend moves chart coordinates (..., 2)."""
        if not any(self.bend):
            return torch.zeros_like(places)
        basis = bend_basis(places.clamp(-BEND_EXTENT, BEND_EXTENT), self.height / self.width)
        return (basis * places.new_tensor(self.bend)).sum(-1)

    def through_pinhole(self, bent: Tensor) -> Tensor:
        """The world directions (..., 3) of chart coordinates (..., 2) that are already bent."""
        x, y, _ = SPHERE.locate(self.pinhole.directions(*bent.unbind(-1)))
        return SPHERE.directions(x * self.across + self.yaw / 180, (y + self.drop / 90) * self.down)

    @cached_property
    def _inverse_offsets(self) -> tuple[Tensor, float]:
        """A table (1, 2, n, n) of the offsets by bent place, and the chart units that it spans."""
        line = centres(TABLE_SIDE, torch.empty(0))
        grid = torch.stack(torch.meshgrid(line, line, indexing="xy"))
        forward = self.offsets(BEND_EXTENT * grid.movedim(0, -1)).movedim(-1, 0)[None]
        extent = float((BEND_EXTENT * grid + forward).abs().max())
        inverse = torch.zeros_like(forward)
        for _ in range(INVERSION_STEPS):
            u, v = (extent * grid - inverse[0]) / BEND_EXTENT
            inverse = inverse.lerp(sample_flat(forward, u, v), INVERSION_DAMPING)
        return inverse, extent


def bend_basis(places: Tensor, aspect: float) -> Tensor:
    """The offsets (..., 2, `BEND_TERMS`) of chart coordinates (..., 2) under each term of a bend.

    The first term is Brown's k1, with the radius 1 at the corners of a picture `aspect` times as
    tall as it is wide. Higher radial orders follow, and then `POWERS` for u and for v.
    """
    u, v = places.unbind(-1)
    squared_radius = (u.square() + (v * aspect).square()) / math.hypot(1, aspect) ** 2
    profiles = squared_radius[..., None] * _chebyshev(2 * squared_radius - 1, RADIAL_TERMS)
    radial = places[..., None] * profiles[..., None, :]

    u_powers, v_powers = map(list, zip(*POWERS, strict=True))
    along_u, along_v = _chebyshev(places, MAX_DEGREE + 1).unbind(-2)
    products = along_u[..., u_powers] * along_v[..., v_powers]
    each_axis = torch.eye(2).to(places)[..., None] * products[..., None, None, :]
    return torch.cat([radial, each_axis.flatten(-2)], -1)


def _chebyshev(x: Tensor, count: int) -> Tensor:
    """The first `count` Chebyshev polynomials (..., count), which stay within ±1 where `x` does."""
    terms = [torch.ones_like(x), x]
    while len(terms) < count:
        terms.append(2 * x * terms[-1] - terms[-2])
    return torch.stack(terms, -1)
