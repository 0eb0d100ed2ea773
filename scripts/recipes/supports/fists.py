"""Draw a fist round the camera, so near that it fills the nadir, and photograph it on a floor."""

import cmath
import colorsys
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Generator, Tensor

from omnipano.sphere_core.filters.spatial import blur, scale
from omnipano.sphere_core.steps.support.network import FIST_SIDE, view_offsets

from .drawing import bearing, box, capsule, log_uniform, oval
from .floors import draw_floor, photo_view
from .rigs import draw_rig
from .samples import Sample, flipped, floats, graded, lit, photographed

OFFSETS = view_offsets(FIST_SIDE)
POINTS = np.complex64(OFFSETS[0].numpy() + 1j * OFFSETS[1].numpy())
PIXEL = float(abs(POINTS[0, 1] - POINTS[0, 0]))  # degrees
SIZE = torch.Size((FIST_SIDE, FIST_SIDE))
WITH_FIST = 0.55  # the share of samples
REDDENING = np.float32([0, 1, 1.1])[:, None, None]  # Skin in shade loses its green and blue.


def draw_surroundings(draw: Random, photos: Sequence[Tensor]) -> np.ndarray:
    """Bytes (3, h, w) of a floor, which may have a support that is no fist."""
    if draw.random() < 0.25:
        view = floats(draw_floor(draw, photos))
    else:
        view = torch.from_numpy(photo_view(draw, photos, 90 - abs(draw.gauss(0, 30))))
    if draw.random() < 0.25:
        rig = floats(draw_rig(draw))
        view = view * (1 - rig[3]) + rig[:3]
    return _bytes(scale(view[None], SIZE)[0].numpy())


def draw_fist(draw: Random) -> np.ndarray:
    """Bytes (4, h, w): premultiplied colour and alpha. Each lens sees its own half of the hand."""
    skin, light = _skin(draw), bearing(draw) * draw.uniform(0, 0.6)
    size, seam = draw.uniform(32, 64), bearing(draw)
    fist = _fingers(draw, size, skin, light)
    if draw.random() < 0.75:
        other = _fingers(draw, size * draw.uniform(0.6, 1.1), skin, light)
        across = (POINTS / seam).imag + draw.gauss(0, 3)
        share = (0.5 + across / draw.uniform(2, 6)).clip(0, 1)
        fist += share * (other * (draw.random() < 0.85) - fist)
    return _bytes(fist)


def draw_fist_sample(
    generator: Generator, floors: np.ndarray, fists: np.ndarray, side: int
) -> Sample:
    """A whole view, whose `truth` (1, h, w) is the fist."""
    draw = Random(generator.initial_seed())
    floor = graded(draw, floats(flipped(draw, floors)))
    for _ in range(draw.choice([0, 1, 2, 4])):
        floor = _with_thing(draw, floor, floats(flipped(draw, floors)))
    fist = floats(flipped(draw, fists)) * (draw.random() < WITH_FIST)
    fist = blur(fist[None], draw.uniform(0.3, 1.1))[0]  # It is out of focus.
    view = floor * (1 - fist[3]) + lit(draw, fist[:3], floor.lerp(torch.tensor(0.5), 0.5))
    view = view.lerp(blur(view[None], 1)[0], draw.choice([0, 0, 0.5, 1]))
    return Sample(photographed(draw, generator, view), OFFSETS, (fist[3:] > 0.4).float())


def _skin(draw: Random) -> np.ndarray:
    hsv = draw.uniform(-0.07, 0.09) % 1, draw.uniform(0.1, 0.5), draw.uniform(0.3, 0.95)
    return np.float32(colorsys.hsv_to_rgb(*hsv))[:, None, None]


def _fingers(draw: Random, size: float, skin: np.ndarray, light: complex) -> np.ndarray:
    """Planes (4, h, w) of jointed fingers that curl round the nadir, out to about `size`."""
    planes = np.zeros((4, *SIZE), np.float32)
    palm = bearing(draw)
    count = draw.randint(2, 5)
    for index in range(count):
        nearness = 0.55 + 0.45 * (index + 1) / count
        radius = size * nearness * draw.uniform(0.26, 0.46)
        joint = palm * cmath.exp(1j * draw.gauss(0, 0.5)) * (size * nearness - radius)
        curl, distances = draw.choice([-1, 1]), []
        for _ in range(draw.randint(1, 3)):
            tip = joint * cmath.exp(complex(draw.gauss(-0.1, 0.3), curl * draw.uniform(0.5, 1.4)))
            tip *= min(1, size / abs(tip))
            end_radius = radius * draw.uniform(0.7, 1)
            distances.append(capsule(joint, tip, radius, end_radius).distance(POINTS))
            joint, radius = tip, end_radius
        tone = skin * np.exp([draw.gauss(0, 0.03) for _ in range(3)])[:, None, None]
        _lay_finger(draw, planes, -np.min(distances, 0), radius, tone * draw.uniform(0.8, 1), light)
    crease = oval(0, complex(draw.uniform(10, 35), draw.uniform(4, 16)), bearing(draw))
    shade = 1 - draw.uniform(0, 0.85) * np.exp(-(crease.distance(POINTS) / 8 + 0.7).clip(0))
    planes[:3] *= shade ** (1 + draw.uniform(0, 0.5) * REDDENING)
    return planes


def _lay_finger(
    draw: Random,
    planes: np.ndarray,
    depth: np.ndarray,
    radius: float,
    skin: np.ndarray,
    light: complex,
) -> None:
    """Paint a round finger, whose points lie at this `depth` inside its outline."""
    slope = (1 - depth / radius).clip(0, 1)
    down, across = np.gradient(depth / PIXEL)
    facing = slope * (across * light.real + down * light.imag)
    shade = ((1 + facing) * (1 - draw.uniform(-0.15, 0.5) * slope**2)).clip(0.05)
    colour = (skin * shade ** (1 + draw.uniform(0, 0.5) * REDDENING)).clip(0, 1)
    planes[:3] *= 1 - draw.uniform(0, 0.5) * np.exp(depth.clip(max=0) / 4)
    cover = (0.5 + depth / PIXEL).clip(0, 1)
    planes += cover * (np.concatenate([colour, np.ones((1, *SIZE))]) - planes)


def _with_thing(draw: Random, floor: Tensor, texture: Tensor) -> Tensor:
    """A floor with a table, a rug or a body on it, which is often in the colour of skin."""
    half = complex(log_uniform(draw, 8, 70), log_uniform(draw, 8, 50))
    shape = box(bearing(draw) * draw.uniform(0, 60), half, bearing(draw), draw.random())
    cover = (0.5 - shape.distance(POINTS) / log_uniform(draw, PIXEL, 8)).clip(0, 1)
    colour = _skin(draw) if draw.random() < 0.4 else [draw.random() ** 2 for _ in range(3)]
    grain = (texture.mean(0) + 0.05) / (texture.mean() + 0.05)
    colours = torch.tensor(colour).view(3, 1, 1) * grain ** draw.uniform(0, 0.8)
    return floor.lerp(colours.clamp(0, 1), torch.from_numpy(np.float32(cover)))


def _bytes(planes: np.ndarray) -> np.ndarray:
    return np.uint8(planes.clip(0, 1) * 255 + 0.5)
