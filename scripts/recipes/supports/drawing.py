"""Shaded shapes in a view of the nadir. A point is a complex number of degrees from the centre."""

import cmath
import math
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from omnipano.sphere_core.steps.support.network import PIXELS_A_DEGREE, VIEW, view_offsets

SIZE = VIEW.width
POINTS = np.complex64(view_offsets()[0].numpy() + 1j * view_offsets()[1].numpy())
HORIZON = 86  # degrees from the nadir, beyond which the floor is taken to end


def on_floor(points):
    """Where points of the view lie on the floor, in heights of the camera."""
    radius = np.abs(points) + 1e-6
    return points / radius * np.tan(np.radians(np.minimum(radius, HORIZON)))


def bearing(draw: Random) -> complex:
    """A random direction in the plane."""
    return cmath.exp(1j * draw.uniform(0, math.tau))


def log_uniform(draw: Random, low: float, high: float) -> float:
    return math.exp(draw.uniform(math.log(low), math.log(high)))


class Shape(NamedTuple):
    """The signed `distance` of points from an outline that lies within `reach` of `centre`."""

    centre: complex
    reach: float
    distance: Callable[[np.ndarray], np.ndarray]


def capsule(start: complex, end: complex, radius: float, end_radius: float | None = None) -> Shape:
    """A rod with round ends, which may taper."""
    taper = 0 if end_radius is None else end_radius - radius
    span = end - start + 1e-6

    def distance(points: np.ndarray) -> np.ndarray:
        along = ((points - start) / span).real.clip(0, 1)
        return np.abs(points - start - along * span) - radius - along * taper

    return Shape(start + span / 2, abs(span) / 2 + radius + max(0, taper), distance)


def box(centre: complex, half: complex, turn: complex, rounding: float) -> Shape:
    """A rectangle of these `half` sides, with `rounding` as a share of the shorter one."""
    radius = rounding * min(half.real, half.imag)

    def distance(points: np.ndarray) -> np.ndarray:
        own = (points - centre) / turn
        x, y = abs(own.real) - half.real + radius, abs(own.imag) - half.imag + radius
        return np.hypot(x.clip(0), y.clip(0)) + np.maximum(x, y).clip(max=0) - radius

    return Shape(centre, abs(half), distance)


def oval(centre: complex, half: complex, turn: complex, power: float = 2) -> Shape:
    """A superellipse. A `power` under 2 gives the pointed oval in which two lenses' views meet."""

    def distance(points: np.ndarray) -> np.ndarray:
        own = (points - centre) / turn
        norm = (abs(own.real / half.real) ** power + abs(own.imag / half.imag) ** 2) ** 0.5
        return (norm - 1) * min(half.real, half.imag)

    return Shape(centre, max(half.real, half.imag), distance)


class Paint(NamedTuple):
    """A display `colour`, the strength of its highlights, and that of its mottling."""

    colour: np.ndarray
    gloss: float
    mottle: float


class Drawing:
    """Premultiplied `colour` (h, w, 3) and `alpha` (h, w), lit from one side."""

    def __init__(self, draw: Random) -> None:
        self.draw = draw
        self.colour = np.zeros((SIZE, SIZE, 3), np.float32)
        self.alpha = np.zeros((SIZE, SIZE), np.float32)
        self._light = bearing(draw) * draw.uniform(0, 0.7)
        self._noise = np.random.default_rng(draw.getrandbits(32))

    def paint(self, shape: Shape, paint: Paint, inside: bool = False) -> None:
        """Lay a bevelled shape on top. With `inside`, it only marks what is there already."""
        window = _window(shape)
        if min(POINTS[window].shape) < 2:
            return
        depth = -shape.distance(POINTS[window])
        cover = (0.5 + depth * PIXELS_A_DEGREE).clip(0, 1)
        colour = self._shaded(depth, paint)
        if inside:
            colour = colour * self.alpha[window][..., None]
        else:
            self.alpha[window] += cover * (1 - self.alpha[window])
        self.colour[window] += cover[..., None] * (colour - self.colour[window])

    def _shaded(self, depth: np.ndarray, paint: Paint) -> np.ndarray:
        draw = self.draw
        slope = (1 - depth / log_uniform(draw, 0.4, 5)).clip(0, 1)
        down, across = np.gradient(depth * PIXELS_A_DEGREE)
        facing = slope * (across * self._light.real + down * self._light.imag)
        outline = np.exp(-np.square(depth / 0.6)) * draw.uniform(0, 0.6)
        shade = (1 + facing) * (1 - draw.uniform(-0.2, 0.5) * slope**2) * (1 - outline)
        highlight = paint.gloss * np.exp(-np.square((slope - 0.5) / 0.25)) * (0.4 + facing).clip(0)
        sigmas = [log_uniform(draw, 0.5, 5) for _ in range(2)]
        noise = ndimage.gaussian_filter(self._noise.standard_normal(depth.shape), sigmas)
        shade = shade * np.exp(paint.mottle * noise / (noise.std() + 1e-6))
        return (paint.colour * shade[..., None] + highlight[..., None]).clip(0, 1)


def _window(shape: Shape) -> tuple[slice, slice]:
    def span(middle: float) -> slice:
        ends = (middle + sign * (shape.reach + 1) for sign in (-1, 1))
        return slice(*(max(0, round(SIZE / 2 + end * PIXELS_A_DEGREE)) for end in ends))

    return span(shape.centre.imag), span(shape.centre.real)
