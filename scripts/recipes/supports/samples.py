"""Put a rig on a floor, light both, and photograph them."""

from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor
from torch.nn import functional as F

from omnipano.sphere_core.filters.spatial import blur
from omnipano.sphere_core.steps.support.network import PIXELS_A_DEGREE, view_offsets

from .drawing import SIZE, bearing, log_uniform

OFFSETS = view_offsets()
WITH_SUPPORT = 0.72  # the share of samples
WITH_BYSTANDER = 0.25  # a rig that stands well away from the nadir, as furniture and people do
BYSTANDER_DEGREES = (42, 70)
VISIBLE = 0.22  # the least alpha of a support, and depth of a shadow, that is to be marked


class Sample(NamedTuple):
    """A `view` (3, h, w), with its `offsets` and the `truth` of support and shadow (2, h, w)."""

    view: Tensor
    offsets: Tensor
    truth: Tensor


def draw_sample(generator: Generator, floors: np.ndarray, rigs: np.ndarray, side: int) -> Sample:
    """A square of `side` pixels, which holds the nadir and may follow a shadow outwards."""
    draw = Random(generator.initial_seed())
    rig = flipped(draw, rigs) * np.uint8(draw.random() < WITH_SUPPORT)
    window = _window(draw, rig[4], side)
    floor = graded(draw, floats(flipped(draw, floors)[window]))
    rig = floats(rig[window])
    sunlit = _dapples(draw, generator, side)
    if draw.random() < WITH_BYSTANDER:
        shift = bearing(draw) * draw.uniform(*BYSTANDER_DEGREES) * PIXELS_A_DEGREE
        other = np.roll(flipped(draw, rigs), (round(shift.real), round(shift.imag)), (1, 2))
        other = floats(other[window])
        floor = floor * (1 - other[3]) + other[:3]
    alpha, shadow = rig[3:4], rig[4:] * sunlit
    shade = torch.tensor([1.04, 1, 0.92])[:, None, None] * draw.uniform(0.25, 0.7)
    contact = blur(alpha[None], draw.uniform(4, 16))[0] * draw.uniform(0, 0.5)
    floor = floor * (1 - shade * (1 - sunlit + shadow)) * (1 - contact)
    view = floor * (1 - alpha) + lit(draw, rig[:3], floor)
    truth = torch.cat([alpha > VISIBLE, (shadow > VISIBLE) & (alpha <= VISIBLE)])
    return Sample(photographed(draw, generator, view), OFFSETS[window], truth.float())


def floats(planes: np.ndarray) -> Tensor:
    """Bytes as values in 0..1."""
    return torch.from_numpy(planes.astype(np.float32, order="C")) / 255


def flipped(draw: Random, bank: np.ndarray) -> np.ndarray:
    """One drawing of a bank, in any of its eight mirror images."""
    planes = bank[draw.randrange(len(bank)), :, :: draw.choice([1, -1]), :: draw.choice([1, -1])]
    return planes.swapaxes(1, 2) if draw.random() < 0.5 else planes


def _window(draw: Random, shadow: np.ndarray, side: int) -> tuple[slice, slice, slice]:
    centre = np.array([draw.gauss(0, 8), draw.gauss(0, 8)])
    if draw.random() < 0.35:
        shaded = np.argwhere(shadow[::4, ::4] > 20) * 4 - SIZE / 2
        towards = bearing(draw) * side
        centre = shaded.mean(0) if len(shaded) else np.array([towards.real, towards.imag])
    most = min(SIZE - side, side * 0.7) / 2
    top, left = np.int32(centre.clip(-most, most) + (SIZE - side) / 2)
    return slice(None), slice(top, top + side), slice(left, left + side)


def graded(draw: Random, floor: Tensor) -> Tensor:
    """A floor in other colours, contrast and brightness."""
    if draw.random() < 0.25:
        floor = floor[draw.sample(range(3), 3)]
    floor = floor.mean(0).lerp(floor, draw.uniform(0.4, 1.35))
    mean = floor.mean()
    return (mean.lerp(floor, log_uniform(draw, 0.7, 1.9)) * log_uniform(draw, 0.6, 1.7)).clamp(0, 1)


def _dapples(draw: Random, generator: Generator, side: int) -> Tensor:
    """The share (1, h, w) of sunlight that trees and walls let through."""
    if draw.random() < 0.7:
        return torch.ones(1, side, side)
    field = torch.zeros(1, side, side)
    for cell, weight in ((80, 1), (24, draw.random()), (8, draw.random() / 2), (4, 0.1)):
        noise = torch.randn(1, 1, side // cell + 2, side // cell + 2, generator=generator)
        field += weight * F.interpolate(noise, side, mode="bicubic")[0]
    return ((field + draw.uniform(0, 1)) * log_uniform(draw, 2, 15)).sigmoid()


def lit(draw: Random, colour: Tensor, floor: Tensor) -> Tensor:
    """A rig's colour in the floor's light, which also tints it."""
    mean = floor.mean((1, 2), keepdim=True) + 0.02
    tint = (mean / mean.mean()) ** draw.uniform(0, 0.9) ** 2
    cast = torch.tensor([draw.gauss(0, 1) for _ in range(3)]) * draw.choice([0, 0.1, 0.3])
    tint = tint * cast.exp()[:, None, None]
    return colour * tint * (2 * mean.mean()) ** draw.uniform(0, 0.8) * log_uniform(draw, 0.7, 1.5)


def photographed(draw: Random, generator: Generator, view: Tensor) -> Tensor:
    """With a camera's blur or sharpening, white balance, tone curve and noise."""
    view = view.lerp(blur(view[None], draw.uniform(0.6, 1.3))[0], draw.uniform(-0.7, 1))
    gains = torch.tensor([draw.gauss(0, 0.08) for _ in range(3)]).exp()[:, None, None]
    view = (view * gains).clamp(1e-4, 1) ** log_uniform(draw, 0.75, 1.35)
    noise = torch.randn(view.shape[1:], generator=generator) * log_uniform(draw, 0.001, 0.02)
    return (view + noise).clamp(0, 1)
