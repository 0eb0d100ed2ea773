"""Draw what holds a camera, as the camera sees it, and the shadow that it casts."""

import cmath
import colorsys
import math
from random import Random

import numpy as np
from scipy import ndimage

from .drawing import (
    POINTS,
    Drawing,
    Paint,
    Shape,
    bearing,
    box,
    capsule,
    log_uniform,
    on_floor,
    oval,
)

FLOOR = np.complex64(on_floor(POINTS))
THIRD = cmath.exp(1j * math.tau / 3)


def draw_rig(draw: Random) -> np.ndarray:
    """Bytes (5, h, w): premultiplied colour, alpha, and the depth of the shadow."""
    drawing = Drawing(draw)
    kinds = {_mount: 4, _tripod: 4, _pan_head: 3, _stand: 4, _flexible: 2, _operator: 3, _hand: 2}
    (kind,) = draw.choices(list(kinds), list(kinds.values()))
    centre = bearing(draw) * log_uniform(draw, 0.2, 7)
    casters = kind(drawing, centre)
    planes = [*np.moveaxis(drawing.colour, -1, 0), drawing.alpha, _shadow(draw, casters)]
    return np.uint8(np.stack(planes).clip(0, 1) * 255 + 0.5)


def _coloured(draw: Random, saturation: tuple[float, float], value: tuple[float, float]):
    hsv = draw.random(), draw.uniform(*saturation), draw.uniform(*value)
    return np.float32(colorsys.hsv_to_rgb(*hsv))


def _hardware(draw: Random, black: float = 0.8) -> Paint:
    """Mostly black plastic, and else bare or painted metal."""
    colour = _coloured(draw, (0, 0.35), (0.04, 0.3))
    if draw.random() > black:
        saturation = draw.choice([(0, 0.1), (0, 0.1), (0.4, 1)])
        colour = _coloured(draw, saturation, (0.3, 0.9))
    return Paint(colour, log_uniform(draw, 0.005, 0.5), log_uniform(draw, 0.01, 0.15))


def _varied(draw: Random, paint: Paint, change: float = 0.1) -> Paint:
    if draw.random() < change:
        return _hardware(draw, black=0.3)
    return paint._replace(colour=paint.colour * log_uniform(draw, 0.7, 1.4))


def _skin(draw: Random) -> Paint:
    value = draw.uniform(0.25, 0.95)
    colour = colorsys.hsv_to_rgb(draw.uniform(0.01, 0.08), draw.uniform(0.2, 0.55), value)
    return Paint(np.float32(colour), 0.05, draw.uniform(0.02, 0.08))


def _cloth(draw: Random) -> Paint:
    colour = _coloured(draw, (0, draw.choice([0.2, 0.9])), (0.06, draw.choice([0.4, 1])))
    return Paint(colour, 0.02, log_uniform(draw, 0.04, 0.35))


def _body(drawing: Drawing, centre: complex, radius: float, turn: complex, paint: Paint) -> None:
    """A camera's base or a mount's plate, with rings and marks on it."""
    draw = drawing.draw
    half = complex(radius, radius * draw.uniform(0.45, 1))
    power, rounding = draw.uniform(1.2, 2.2), draw.uniform(0.2, 1)
    is_box = draw.random() < 0.35

    def outline(scale: float) -> Shape:
        if is_box:
            return box(centre, half * scale, turn, rounding)
        return oval(centre, half * scale, turn, power)

    drawing.paint(outline(1), paint)
    rings = [draw.uniform(0.3, 0.95) for _ in range(draw.choice([0, 0, 1, 2, 3]))]
    for scale in sorted(rings, reverse=True):
        drawing.paint(outline(scale), _varied(draw, paint))
    for _ in range(draw.choice([0, 0, 1, 4])):
        place = centre + bearing(draw) * draw.uniform(0, radius)
        mark = complex(draw.uniform(0.3, 3), draw.uniform(0.3, 2))
        drawing.paint(box(place, mark, turn, draw.random()), _varied(draw, paint, 0.3), True)


def _mount(drawing: Drawing, centre: complex) -> list[Shape]:
    """The base of the camera, which hides its stand."""
    draw = drawing.draw
    _body(drawing, centre / 2, draw.uniform(4, 15), bearing(draw), _hardware(draw, 0.85))
    return _pole_casters(draw, centre, [])


def _legs(drawing: Drawing, hub: complex, reach: float, radius: float, paint: Paint):
    """Three legs with their locks and feet. Gives the places of the feet."""
    draw, feet = drawing.draw, []
    turn, taper = bearing(draw), draw.uniform(0.45, 1.1)
    locks = [draw.uniform(0.3, 0.9) for _ in range(draw.randint(0, 3))]
    lock_paint, swelling = _hardware(draw), draw.uniform(1.1, 1.8)
    for index in range(3):
        skew = cmath.exp(complex(draw.gauss(0, 0.1), draw.gauss(0, 0.12)))
        span = turn * THIRD**index * reach * skew
        drawing.paint(capsule(hub, hub + span, radius, radius * taper), _varied(draw, paint, 0))
        for along in [*locks, 0.96][: len(locks) + draw.randint(0, 1)]:
            own_radius = radius * swelling * (1 + along * (taper - 1))
            lock = capsule(hub + span * along, hub + span * (along + 0.05), own_radius)
            drawing.paint(lock, lock_paint)
        feet.append(hub + span)
    return feet


def _tripod(drawing: Drawing, centre: complex) -> list[Shape]:
    draw = drawing.draw
    reach = log_uniform(draw, 8, 42)
    radius = max(0.45, reach * log_uniform(draw, 0.025, 0.12))
    feet = _legs(drawing, centre, reach, radius, _hardware(draw, 0.65))
    if draw.random() < 0.8:
        size = draw.uniform(3, min(13, 0.9 * reach))
        _body(drawing, centre / 2, size, bearing(draw), _hardware(draw, 0.9))
    return _pole_casters(draw, centre, feet)


def _pan_head(drawing: Drawing, centre: complex) -> list[Shape]:
    """A head with knobs and levers, which may hide its legs."""
    draw, paint, feet = drawing.draw, _hardware(drawing.draw, 0.9), []
    radius, turn = draw.uniform(8, 22), bearing(draw)
    if draw.random() < 0.35:
        reach = radius + draw.uniform(3, 18)
        feet = _legs(drawing, centre, reach, draw.uniform(1, 3), _hardware(draw, 0.65))
    for _ in range(draw.randint(2, 7)):
        side = turn * 1j ** draw.randrange(4) if draw.random() < 0.7 else bearing(draw)
        root = centre + bearing(draw) * radius * draw.uniform(0.3, 0.75)
        tip = root + side * radius * draw.choice([0.3, 0.5, 0.5, 0.8, 1.3])
        drawing.paint(capsule(root, tip, radius * draw.uniform(0.05, 0.2)), _varied(draw, paint))
        drawing.paint(capsule(centre, root, radius * 0.25), paint)
        half = radius * complex(draw.uniform(0.1, 0.4), draw.uniform(0.1, 0.4))
        drawing.paint(box(tip, half, side, draw.uniform(0.2, 1)), _varied(draw, paint))
    for scale in (1, draw.uniform(0.4, 0.8)):
        _body(drawing, centre, radius * scale, turn, _varied(draw, paint))
    return _pole_casters(draw, centre, feet)


def _stand(drawing: Drawing, centre: complex) -> list[Shape]:
    """The small feet of a pole that the stitching hides, and at times their ghost."""
    draw, paint = drawing.draw, _hardware(drawing.draw, 0.8)
    hub = centre + bearing(draw) * log_uniform(draw, 0.3, 10)
    reach, radius = log_uniform(draw, 2, 9), draw.uniform(0.4, 1.1)
    if draw.random() < 0.3:
        _legs(drawing, hub + bearing(draw) * draw.uniform(3, 13), reach, radius, paint)
        opacity = draw.uniform(0.3, 0.7)
        drawing.colour *= opacity
        drawing.alpha *= opacity
    feet = _legs(drawing, hub, reach, radius, paint)
    if draw.random() < 0.5:
        drawing.paint(capsule(hub, hub + bearing(draw) * reach, draw.uniform(0.6, 1.6)), paint)
    if draw.random() < 0.15:
        _body(drawing, hub, reach, bearing(draw), paint)
    slip = bearing(draw) * draw.choice([0, draw.uniform(0, 7)])  # where the lenses' views meet
    return _pole_casters(draw, hub + slip, [foot + slip for foot in feet])


def _flexible(drawing: Drawing, centre: complex) -> list[Shape]:
    """Legs of jointed balls, bent anyhow."""
    draw, paint, rings = drawing.draw, _hardware(drawing.draw, 0.9), _hardware(drawing.draw, 0.3)
    turn, size, feet = bearing(draw), draw.uniform(1.3, 4), []
    for index in range(3):
        heading = turn * THIRD**index * cmath.exp(1j * draw.gauss(0, 0.5))
        place, radius, bend = centre, size, cmath.exp(1j * draw.gauss(0, 0.18))
        for _ in range(draw.randint(4, 9)):
            drawing.paint(capsule(place, place + heading * radius, radius * 0.85), rings)
            drawing.paint(capsule(place, place + heading * radius * 0.4, radius), paint)
            place, heading, radius = place + heading * radius * 1.5, heading * bend, radius * 0.93
        feet.append(place)
    _body(drawing, centre, draw.uniform(4, 12), bearing(draw), paint)
    return _pole_casters(draw, centre, feet)


def _operator(drawing: Drawing, centre: complex) -> list[Shape]:
    """A person under a raised camera, from above."""
    draw, shirt, skin = drawing.draw, _cloth(drawing.draw), _skin(drawing.draw)
    head, facing = log_uniform(draw, 4, 14), bearing(draw)
    middle = centre + bearing(draw) * head * draw.uniform(0.3, 1.7)
    trousers, shoes = _cloth(draw), _cloth(draw)
    for side in (1j, -1j):
        foot = middle * 0.6 + facing * head * (draw.uniform(-0.6, 1.4) + 0.4 * side)
        drawing.paint(capsule(foot, foot + facing * head * 0.4, head * 0.18), shoes)
        drawing.paint(capsule(middle + facing * head * 0.5 * side, foot, head * 0.4), trousers)
    shoulders = head * complex(draw.uniform(1.3, 2), draw.uniform(0.8, 1.3))
    drawing.paint(oval(middle, shoulders, facing * 1j), shirt)
    if draw.random() < 0.25:
        drawing.paint(box(middle - facing * head, shoulders * 0.6, facing * 1j, 0.6), _cloth(draw))
    sleeve = draw.choice([shirt, skin])
    reaching = middle + facing * head * complex(draw.uniform(1, 2.6), draw.uniform(-1.2, 1.2))
    for side, hand in ((1j, centre), (-1j, reaching)):
        shoulder = middle + facing * side * shoulders.real * 0.7
        elbow = (shoulder + hand) / 2 + facing * side * head * draw.uniform(0, 0.7)
        drawing.paint(capsule(shoulder, elbow, head * 0.38), shirt)
        drawing.paint(capsule(elbow, hand, head * 0.33, head * 0.22), sleeve)
        drawing.paint(oval(hand, head * (0.45 + 0.3j), bearing(draw)), skin)
    if draw.random() < 0.4:
        phone = box(reaching + facing * head * 0.3, head * (0.4 + 0.25j), facing, 0.2)
        drawing.paint(phone, _hardware(draw))
    hair = Paint(skin.colour * draw.uniform(0.1, 0.8), 0.08, draw.uniform(0.08, 0.3))
    crown = middle * draw.uniform(1, 1.5) + facing * head * draw.uniform(-0.2, 0.4)
    drawing.paint(oval(crown + facing * head * 0.2, head * (0.95 + 0.8j), facing), skin)
    drawing.paint(
        oval(crown, head * (1.05 + 0.9j), facing), draw.choice([hair, hair, _cloth(draw)])
    )
    if draw.random() < 0.6:
        _body(drawing, centre, draw.uniform(3, 10), bearing(draw), _hardware(draw, 0.55))
    return []


def _hand(drawing: Drawing, centre: complex) -> list[Shape]:
    """A fist round the camera, a thumb on its button, and the arm behind them."""
    draw, skin = drawing.draw, _skin(drawing.draw)
    size, away = draw.uniform(7, 20), bearing(draw)
    wrist = centre + away * size
    elbow = wrist + away * cmath.exp(1j * draw.gauss(0, 0.4)) * draw.uniform(5, 28)
    drawing.paint(
        capsule(wrist, elbow, size * 0.45, size * 0.35), draw.choice([skin, _cloth(draw)])
    )
    if draw.random() < 0.5:
        torso = complex(draw.uniform(10, 22), draw.uniform(7, 13))
        drawing.paint(oval(elbow + away * 5, torso, away * 1j * cmath.exp(0.5j)), _cloth(draw))
    drawing.paint(oval(centre + away * size * 0.4, size * (1 + 0.8j), away), skin)
    for _ in range(draw.randint(1, 4)):
        tip = centre + bearing(draw) * size * draw.uniform(0.6, 1.3)
        drawing.paint(capsule(centre, tip, size * draw.uniform(0.2, 0.4)), _varied(draw, skin, 0))
    if draw.random() < 0.8:
        _body(drawing, centre, draw.uniform(5, 10), bearing(draw), _hardware(draw, 0.7))
    return []


def _sun(draw: Random) -> complex:
    """Where on the floor the camera's own shadow falls."""
    return bearing(draw) * math.tan(math.radians(draw.uniform(20, 80)))


def _pole_casters(draw: Random, hub: complex, feet: list[complex]) -> list[Shape]:
    """The shadows, on the floor, of a column with a camera on top and of the legs under it."""
    sun, base = _sun(draw), complex(on_floor(hub))
    if not feet:
        feet = [hub + THIRD**index * 4 * sun / abs(sun) * cmath.exp(1j) for index in range(3)]
    spread = abs(complex(on_floor(feet[0])) - base)
    joint = base + sun * min(0.9, spread * draw.uniform(1, 3.5))
    radius = log_uniform(draw, 0.003, 0.02)
    legs = [capsule(complex(on_floor(foot)), joint, radius * 0.8) for foot in feet]
    camera = capsule(base + sun * draw.uniform(0.88, 0.97), base + sun, draw.uniform(0.012, 0.04))
    return [*legs, capsule(joint, base + sun, radius, radius * 0.7), camera]


def _shadow(draw: Random, casters: list[Shape]) -> np.ndarray:
    """How much of each pixel the casters shade. Many rigs stand in diffuse light."""
    if not casters or draw.random() < 0.3:
        return np.zeros(FLOOR.shape, np.float32)
    distance = np.min([caster.distance(FLOOR) for caster in casters], 0)
    pixel = math.radians(0.5) * np.sqrt(1 + np.abs(FLOOR) ** 2)
    penumbra = np.abs(FLOOR) * draw.uniform(0.002, 0.012)
    cover = (0.5 - distance / (pixel + penumbra)).clip(0, 1)
    return ndimage.gaussian_filter(cover, draw.uniform(0.2, 0.7))
