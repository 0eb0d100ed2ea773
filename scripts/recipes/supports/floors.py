"""Views of a nadir with no support: photographs, and drawn floors with things on them."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from omnipano.sphere_core.geometry import Equirect, Fisheye, resample
from omnipano.sphere_core.steps.support.network import VIEW

from .drawing import SIZE, bearing, box, capsule, log_uniform, on_floor
from .rigs import FLOOR

# Patterns are drawn at twice the size, against aliasing.
_LINE = (np.arange(2 * SIZE) + 0.5) / SIZE * 80 - 80
FINE_FLOOR = np.complex64(on_floor(_LINE + 1j * _LINE[:, None]))
PIXEL = math.radians(0.5)  # on the floor at the nadir, in heights of the camera


def draw_floor(draw: Random, photos: Sequence[Tensor]) -> np.ndarray:
    """Bytes (3, h, w), from some panoramas (1, 3, H, W)."""
    is_down = draw.random() < 0.65
    view = photo_view(
        draw, photos, 90 - abs(draw.gauss(0, 25)) if is_down else draw.uniform(-60, 60)
    )
    if draw.random() < 0.55:
        _lay(view, _pattern(draw, photos), _surface(draw, 0.3, 3 if is_down else 0.9))
    for _ in range(draw.choice([0, 0, 0, 1, 2])):  # a table, a rug, a plinth or a band of paving
        _lay(view, _finish(draw, photos), _surface(draw, 0.2, 1), shadow=draw.uniform(0, 0.5))
    if draw.random() < 0.06:
        _lay(view, *_rosette(draw, photos))
    for _ in range(draw.choice([0, 0, 1, 3])):
        _lay(view, view * log_uniform(draw, 0.2, 1.5), _joint(draw))
    for _ in range(draw.choice([0, 0, 0, 1, 3])):
        _lay(view, view * log_uniform(draw, 0.2, 0.9), _upright(draw))
    for _ in range(draw.choice([0, 0, 0, 1, 2, 4])):  # papers, boxes, wheels and the like
        colours = photo_view(draw, photos, 0) if draw.random() < 0.75 else _colour(draw)
        _lay(view, colours * log_uniform(draw, 0.4, 1.4), _thing(draw))
    heap, colour = bearing(draw) * draw.uniform(0.15, 0.6), _colour(draw)
    for _ in range(draw.choice([0, 0, 0, 3, 10, 25])):
        _lay(view, colour * log_uniform(draw, 0.5, 1.3), _litter(draw, heap))
    return np.uint8(view.clip(0, 1) * 255 + 0.5)


def photo_view(draw: Random, photos: Sequence[Tensor], depression: float) -> np.ndarray:
    """A random view (3, h, w) of one of the panoramas, so many degrees below its horizon."""
    photo = draw.choice(photos)
    aim = {"yaw": draw.uniform(0, 360), "pitch": -depression, "roll": draw.uniform(0, 360)}
    camera = Fisheye(SIZE, SIZE, VIEW.fov * log_uniform(draw, 0.6, 1.45), **aim)
    return resample(photo, Equirect.of(photo), camera, "bilinear")[0].numpy()


def _colour(draw: Random) -> np.ndarray:
    tint = [draw.gauss(0, draw.choice([0.04, 0.08, 0.3])) for _ in range(3)]
    return np.float32(draw.uniform(0.12, 0.85) * np.exp(tint)).clip(0, 1)[:, None, None]


def _finish(draw: Random, photos: Sequence[Tensor]) -> np.ndarray:
    """A photographed, a plain or a patterned surface."""
    kind = draw.random()
    if kind < 0.3:
        return _pattern(draw, photos)
    ground = photo_view(draw, photos, 90)
    if kind < 0.6:
        return ground * log_uniform(draw, 0.6, 1.6)
    return _colour(draw) * (0.8 + 0.4 * ground.mean(0))


def _pattern(draw: Random, photos: Sequence[Tensor]) -> np.ndarray:
    """Tiles, bricks or planks, each in its own tone and perhaps with a motif."""
    side = log_uniform(draw, 0.04, 0.6)
    length = side * draw.choice([1, 1, 1, 2, 2, 6, 12])
    own = (FINE_FLOOR + draw.random() + 1j * draw.random()) * bearing(draw)
    rows = own.imag / side
    columns = own.real / length + np.floor(rows) * draw.choice([0, 0, 0.5, 0.37])
    row, column = np.floor(rows), np.floor(columns)
    down, across = abs(rows - row - 0.5), abs(columns - column - 0.5)
    tones = np.random.default_rng(draw.getrandbits(32)).standard_normal(997, np.float32)
    tone = np.exp(log_uniform(draw, 0.01, 0.2) * tones)[np.int32(row * 31 + column * 7) % 997]
    picture = _colour(draw) * tone
    motif = draw.random()
    if motif < 0.25:  # a piece of a photograph, mirrored four ways
        top, left = (draw.randrange(SIZE // 5, SIZE * 3 // 4) for _ in range(2))
        piece = photo_view(draw, photos, 0)[:, top : top + 24, left : left + 24]
        picture = piece[:, np.int32(down * 47), np.int32(across * 47)] * tone
    elif motif < 0.35:
        picture = np.where((row + column) % 2 > 0, picture, _colour(draw))
    elif motif < 0.5:
        picture = np.where(down + across > draw.uniform(0.7, 0.9), _colour(draw), picture)
    is_joint = np.minimum((0.5 - down) * side, (0.5 - across) * length) < draw.uniform(0.001, 0.008)
    picture = np.where(is_joint, picture * log_uniform(draw, 0.2, 1.5), picture)
    picture = F.avg_pool2d(torch.from_numpy(np.float32(picture)), 2).numpy()
    grain = photo_view(draw, photos, 90).mean(0) + 0.05
    return picture * (grain / grain.mean()) ** draw.uniform(0.2, 1)


def _rosette(draw: Random, photos: Sequence[Tensor]) -> tuple[np.ndarray, np.ndarray]:
    """The colours and the signed distance of an ornament, over which people set their camera."""
    radius = draw.uniform(0.3, 1.2)
    own = (FLOOR - bearing(draw) * draw.uniform(0, 0.08)) / radius * bearing(draw)
    sectors = np.angle(own) / math.tau * draw.choice([4, 6, 8, 12, 16])
    top, left = (draw.randrange(SIZE // 5, SIZE // 2) for _ in range(2))
    rows = np.abs(own).clip(max=1) * 70
    columns = abs(sectors % 1 - 0.5) * rows
    colours = photo_view(draw, photos, 0)[:, top + np.int32(rows), left + np.int32(columns)]
    return colours, (np.abs(own) - 1) * radius


def _surface(draw: Random, least: float, most: float) -> np.ndarray:
    """The signed distance from a rectangle or a disc, with half sides in this range or a band."""
    half = complex(draw.uniform(least, most) * draw.choice([1, 1.5, 8]), draw.uniform(least, most))
    centre = bearing(draw) * draw.uniform(0, 1.3) * half.imag
    return box(centre, half, bearing(draw), draw.choice([0, 0, 0.2, 1])).distance(FLOOR)


def _joint(draw: Random) -> np.ndarray:
    """A line that crosses the floor, as a support's shadow never does."""
    near, along = bearing(draw) * log_uniform(draw, 0.01, 1), bearing(draw) * 9
    return capsule(near - along, near + along, log_uniform(draw, 0.002, 0.03)).distance(FLOOR)


def _upright(draw: Random) -> np.ndarray:
    """A corner or a chair's leg. Like a pole's shadow, it points at the nadir."""
    foot = bearing(draw) * draw.uniform(0.35, 1.5)
    radius = log_uniform(draw, 0.004, 0.03)
    return capsule(foot, foot * draw.uniform(1.5, 6), radius, 2 * radius).distance(FLOOR)


def _thing(draw: Random) -> np.ndarray:
    """A solid or a hollow outline beside the nadir."""
    half = complex(log_uniform(draw, 0.06, 0.4), log_uniform(draw, 0.06, 0.4))
    centre = bearing(draw) * (max(half.real, half.imag) + draw.uniform(0.03, 0.45))
    distance = box(centre, half, bearing(draw), draw.choice([0, 0, 0.3, 1])).distance(FLOOR)
    return abs(distance) - draw.uniform(0.005, 0.03) if draw.random() < 0.25 else distance


def _litter(draw: Random, heap: complex) -> np.ndarray:
    """A leaf, a stain or a stone."""
    place, size = (
        heap + bearing(draw) * log_uniform(draw, 0.02, 0.6),
        log_uniform(draw, 0.004, 0.018),
    )
    return capsule(place, place + bearing(draw) * size * 2, size, size / 2).distance(FLOOR)


def _lay(view: np.ndarray, colours: np.ndarray, distance: np.ndarray, shadow: float = 0) -> None:
    """Cover the part of a view in which a signed distance is under 0."""
    if shadow:
        view *= 1 - shadow * np.exp(-distance.clip(0) / 0.04)
    view += (0.5 - distance / PIXEL).clip(0, 1) * (colours - view)
