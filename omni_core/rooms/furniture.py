"""The shapes of furniture. Each is centred on x = 0, has its back at z = 0 and faces +z."""

import math
import random
from typing import NamedTuple

from . import materials
from .materials import (
    BRASS,
    DYES,
    FOLIAGE,
    IRON,
    LINEN,
    SCREEN,
    SHADE,
    TRIM,
    Material,
    fabric,
    paint,
    shaded,
)
from .scene import Part, Point, Span, Vector, Window, around, box, cylinder, ellipsoid

OFF_THE_FLOOR = 0.03  # a piece takes up no space below this, so that it can stand on a rug


class Shape(NamedTuple):
    """Parts, the space that they take, the word for their colour if any, and a lit bulb's place."""

    noun: str
    label: str
    colour: str
    width: float
    depth: float
    heights: Span
    parts: list[Part]
    bulb: Vector | None = None


class Finish(NamedTuple):
    """A material, and the word for it."""

    word: str
    material: Material


def sofa(rng: random.Random, cloth: Finish, seats: int) -> Shape:
    """Upholstered seats with loose cushions, on short legs. With one seat it is an armchair."""
    seat, arm, arm_top = rng.uniform(0.56, 0.66), rng.uniform(0.13, 0.2), rng.uniform(0.56, 0.66)
    half, depth, cover = seats * seat / 2 + arm, 0.9, cloth.material
    parts = _legs(half - 0.08, (0.08, depth - 0.1), 0.14, 0.028, IRON)
    parts.append(box((0.02 - half, half - 0.02), (0.13, 0.31), (0.02, depth - 0.04), cover, 0.02))
    parts.append(box((0.03 - half, half - 0.03), (0.2, 0.78), (0, 0.17), cover, 0.05))
    for side in (-1, 1):
        span = side * half, side * (half - arm)
        parts.append(box(span, (0.13, arm_top), (0.01, depth - 0.02), cover, 0.055))
    for index in range(seats):
        span = around((index - (seats - 1) / 2) * seat, seat)
        parts.append(box(span, (0.3, 0.46), (0.15, depth), cover, 0.055))
        parts.append(box(span, (0.44, 0.89), (0.14, 0.32), cover, 0.08)._replace(pitch=-0.2))
    accent = fabric(DYES[rng.choice(["white", "beige", "yellow", "grey"])])
    for side in (-1, 1) if seats > 1 else ():
        pillow = box(around(side * (half - arm - 0.22), 0.38), (0.45, 0.8), (0.34, 0.46), accent)
        parts.append(pillow._replace(radii=(0.1, 0.1, 0.06), pitch=-0.35, yaw=-0.3 * side))
    noun, label = ("sofa", "sofa") if seats > 1 else ("armchair", "chair")
    return Shape(noun, label, cloth.word, 2 * half, depth, (OFF_THE_FLOOR, 0.9), parts)


def bed(rng: random.Random, cloth: Finish, timber: Material) -> Shape:
    """A bed with a headboard, pillows and a duvet that is turned down."""
    half, length, top = rng.choice([0.5, 0.72, 0.8]), 2.1, rng.uniform(0.95, 1.2)
    duvet = around(0, 2 * half + 0.08)
    parts = _legs(half - 0.06, (0.1, length - 0.1), 0.14, 0.035, timber)
    parts += [
        box(duvet, (0.1, top), (0, 0.07), timber, 0.02),
        box(around(0, 2 * half + 0.02), (0.13, 0.3), (0.05, length - 0.02), timber),
        box((-half, half), (0.28, 0.52), (0.07, length - 0.04), LINEN, 0.06),
        box(duvet, (0.27, 0.57), (0.72, length), cloth.material, 0.08),
        box(around(0, 2 * half + 0.1), (0.33, 0.595), (0.64, 0.92), LINEN, 0.07),
    ]
    for x in (-half / 2, half / 2) if half > 0.6 else (0.0,):
        pillow = box(around(x, 0.64), (0.55, 0.71), (0.1, 0.54), LINEN)
        parts.append(pillow._replace(radii=(0.13, 0.08, 0.15), pitch=0.45))
    return Shape("bed", "bed", cloth.word, 2 * half + 0.1, length, (OFF_THE_FLOOR, top), parts)


def table(rng: random.Random, noun: str, finish: Finish, size: Vector) -> Shape:
    """A top of that width, height and depth on four legs, with a vase or some books on it."""
    width, top, depth = size
    half, material = width / 2, finish.material
    parts = _legs(half - 0.08, (0.08, depth - 0.08), top - 0.03, 0.032, material)
    parts.append(box((-half, half), (top - 0.04, top), (0, depth), material))
    apron = box((0.07 - half, half - 0.07), (top - 0.1, top - 0.04), (0.07, depth - 0.07), material)
    parts.append(apron._replace(casts_shadow=False))
    parts += _ornament(rng, (rng.uniform(-0.25, 0.25) * width, depth / 2), top)
    return Shape(noun, "table", finish.word, width, depth, (OFF_THE_FLOOR, top + 0.3), parts)


def chair(finish: Finish) -> Shape:
    """A dining chair with two slats in its back."""
    material = finish.material
    parts = _legs(0.185, (0.04, 0.41), 0.44, 0.021, material)
    parts.append(box((-0.22, 0.22), (0.43, 0.47), (0.01, 0.45), material, 0.015))
    parts += [cylinder((x, 0.04), (0.44, 0.88), 0.019, material) for x in (-0.185, 0.185)]
    parts += [box((-0.2, 0.2), y, (0.03, 0.055), material) for y in ((0.6, 0.66), (0.75, 0.89))]
    return Shape("chair", "chair", finish.word, 0.44, 0.45, (OFF_THE_FLOOR, 0.9), parts)


def cabinet(rng: random.Random, finish: Finish) -> Shape:
    """A sideboard of drawers, with an ornament on it."""
    width, top = rng.uniform(0.9, 1.5), rng.uniform(0.75, 0.95)
    parts = _carcass(finish.material, (width, top, 0.44), columns=2, rows=3)
    parts += _ornament(rng, (rng.uniform(-0.3, 0.3) * width, 0.22), top)
    return Shape("cabinet", "cabinet", finish.word, width, 0.47, (OFF_THE_FLOOR, top + 0.3), parts)


def nightstand(finish: Finish) -> Shape:
    """Two drawers under a lit lamp."""
    parts = _carcass(finish.material, (0.44, 0.5, 0.38), columns=1, rows=2)
    parts.append(ellipsoid((0, 0.6, 0.19), (0.065, 0.11, 0.065), TRIM)._replace(casts_shadow=False))
    parts.append(cylinder((0, 0.19), (0.7, 0.9), 0.13, SHADE, 0.3)._replace(casts_shadow=False))
    heights, bulb = (OFF_THE_FLOOR, 0.9), (0, 0.82, 0.19)
    return Shape("nightstand", "cabinet", finish.word, 0.44, 0.41, heights, parts, bulb)


def wardrobe(rng: random.Random, finish: Finish) -> Shape:
    """A tall cupboard of two or three doors, with long handles."""
    doors, top = rng.choice([2, 3]), rng.uniform(1.95, 2.15)
    half, material = doors * 0.25, finish.material._replace(grain_size=(0.025, 0.5))
    parts = [box((-half, half), (0, top), (0, 0.56), material)]
    details = [box((0.02 - half, half - 0.02), (0.08, top - 0.03), (0.5, 0.562), IRON)]
    for index in range(doors):
        x = index * 0.5 + 0.25 - half
        handle = x + (0.19 if index == 0 else -0.19)
        details.append(box(around(x, 0.486), (0.07, top - 0.02), (0.56, 0.575), material))
        details.append(box(around(handle, 0.018), (0.92, 1.22), (0.57, 0.6), IRON))
    parts += _shadowless(details)
    return Shape("wardrobe", "wardrobe", finish.word, 2 * half, 0.6, (OFF_THE_FLOOR, top), parts)


def bookshelf(rng: random.Random, finish: Finish) -> Shape:
    """Open shelves with runs of books."""
    half, rows, pitch, material = (
        rng.uniform(0.4, 0.6),
        rng.choice([4, 5, 5]),
        0.37,
        finish.material,
    )
    top = 0.08 + rows * pitch
    parts = [box((-half, half), (0, top), (0, 0.02), material)]
    parts += [box((s * half, s * (half - 0.03)), (0, top), (0.02, 0.32), material) for s in (-1, 1)]
    for row in range(rows + 1):
        level = 0.08 + row * pitch
        board = (level - 0.03 if row else 0, level)
        parts.append(box((0.03 - half, half - 0.03), board, (0.02, 0.31), material))
        if row < rows:
            parts += _shadowless(_books(rng, half - 0.03, level))
    return Shape("bookshelf", "shelf", finish.word, 2 * half, 0.32, (OFF_THE_FLOOR, top), parts)


def television(rng: random.Random, finish: Finish) -> Shape:
    """A flat screen on a low stand."""
    screen = rng.uniform(1.0, 1.3)
    top, width = 0.54 + screen * 9 / 16, screen + 0.3
    parts = _carcass(finish.material, (width, 0.46, 0.4), columns=3, rows=1)
    parts.append(box(around(0, screen), (0.54, top), (0.17, 0.2), SCREEN))
    parts.append(box(around(0, 0.08), (0.46, 0.6), (0.15, 0.17), IRON))
    parts.append(box(around(0, 0.4), (0.46, 0.475), (0.08, 0.3), IRON))
    return Shape("television", "television", "", width, 0.43, (OFF_THE_FLOOR, top), parts)


def floor_lamp(rng: random.Random) -> Shape:
    """A lit shade on a pole."""
    top, metal, at = rng.uniform(1.5, 1.7), rng.choice([IRON, BRASS]), (0.0, 0.24)
    parts = [
        cylinder(at, (0, 0.03), 0.15, metal),
        cylinder(at, (0, top - 0.2), 0.014, metal),
        cylinder(at, (top - 0.3, top), 0.21, SHADE, rng.uniform(0.1, 0.4)),
    ]
    heights, bulb = (OFF_THE_FLOOR, top), (0, top - 0.15, 0.24)
    return Shape("lamp", "lamp", "", 0.44, 0.46, heights, _shadowless(parts), bulb)


def plant(rng: random.Random) -> Shape:
    """Broad leaves that spiral up a stem, in a pot."""
    top, leaves, middle = rng.uniform(0.95, 1.45), 22, 0.38
    pot = paint(rng.choice([(0.9, 0.89, 0.86), (0.7, 0.42, 0.3), (0.25, 0.25, 0.27)]))
    soil = paint((0.2, 0.15, 0.11), gloss=0)
    parts = [
        cylinder((0, middle), (0, 0.34), 0.18, pot, -0.25),
        cylinder((0, middle), (0.3, 0.342), 0.155, soil)._replace(casts_shadow=False),
        cylinder((0, middle), (0.3, top - 0.1), 0.012, soil)._replace(casts_shadow=False),
    ]
    for index in range(leaves):
        share, length = index / (leaves - 1), rng.uniform(0.14, 0.19)
        yaw, rise = index * 2.4 + rng.uniform(-0.3, 0.3), 0.1 + share + rng.uniform(-0.3, 0.3)
        out = length * math.cos(rise)
        y = 0.5 + share * (top - 0.8) + length * math.sin(rise)
        centre = out * math.sin(yaw), y, middle + out * math.cos(yaw)
        leaf = ellipsoid(centre, (0.065, 0.012, length), FOLIAGE)
        parts.append(leaf._replace(yaw=yaw, pitch=-rise, casts_shadow=index % 2 == 0))
    return Shape("plant", "plant", "", 2 * middle, 2 * middle, (OFF_THE_FLOOR, top + 0.1), parts)


def rug(rng: random.Random, colour: str, width: float, depth: float) -> Shape:
    """A plain or striped rug with a border."""
    dye = DYES[colour]
    field = rng.choice([fabric(dye), materials.striped(dye, rng.uniform(0.1, 0.2))])
    parts = [
        box(around(0, width), (0, 0.003), (0, depth), fabric(shaded(dye, 0.75))),
        box(around(0, width - 0.2), (0, 0.004), (0.1, depth - 0.1), field),
    ]
    return Shape("rug", "rug", colour, width, depth, (0, 0.004), _shadowless(parts))


def picture(rng: random.Random) -> Shape:
    """A framed painting on a mount, hung clear of low furniture."""
    width, height, bottom = rng.uniform(0.6, 1.2), rng.uniform(0.55, 0.8), 1.32
    first, second = rng.sample(list(DYES.values()), 2)
    art = materials.artwork(first, second, (rng.uniform(0.15, 0.7), rng.uniform(0.12, 0.3)))

    def layer(inset: float, depths: Span, material: Material) -> Part:
        rows = bottom + inset, bottom + height - inset
        return box(around(0, width - 2 * inset), rows, depths, material)

    frame = layer(0, (-0.02, 0.03), rng.choice([IRON, BRASS]))
    parts = [frame, layer(0.025, (0.03, 0.0303), TRIM), layer(0.09, (0.03, 0.0306), art)]
    heights = bottom, bottom + height
    return Shape("picture", "picture", "", width, 0.04, heights, _shadowless(parts))


def curtains(window: Window, cloth: Finish) -> Shape:
    """Two drapes, drawn back in folds beside a window, on a rail."""
    top, inner, folds, fold = window.head + 0.14, window.width / 2 + 0.02, 4, 0.075
    half = inner + folds * fold
    parts = [box((-half, half), (top, top + 0.02), (0.06, 0.08), IRON)]
    for side in (-1, 1):
        middles = (side * (inner + (index + 0.5) * fold) for index in range(folds))
        parts += [cylinder((x, 0.07), (0.04, top), 0.043, cloth.material) for x in middles]
    heights = OFF_THE_FLOOR, top
    return Shape("curtains", "curtain", cloth.word, 2 * half, 0.12, heights, _shadowless(parts))


def _legs(x: float, depths: Span, top: float, radius: float, material: Material) -> list[Part]:
    """Four tapered legs. Short ones stand in their piece's shadow, so they cast none."""
    feet = [(side * x, z) for side in (-1, 1) for z in depths]
    legs = [cylinder(foot, (0, top), radius, material, -0.35) for foot in feet]
    return legs if top > 0.2 else _shadowless(legs)


def _carcass(material: Material, size: Vector, columns: int, rows: int) -> list[Part]:
    """A chest of drawers on legs, of that width, height and depth."""
    width, top, depth = size
    half, bottom = width / 2, 0.13
    across, up = (width - 0.04) / columns, (top - bottom - 0.04) / rows
    gaps = box((0.02 - half, half - 0.02), (bottom + 0.02, top - 0.02), (0.1, depth + 0.002), IRON)
    details = [gaps, *_legs(half - 0.05, (0.05, depth - 0.05), bottom, 0.022, IRON)]
    for column in range(columns):
        for row in range(rows):
            x, y = (column + 0.5) * across + 0.02 - half, (row + 0.5) * up + bottom + 0.02
            front = around(x, across - 0.012), around(y, up - 0.012)
            details.append(box(*front, (depth, depth + 0.008), material))
            details.append(box(around(x, 0.12), around(y, 0.016), (depth, depth + 0.03), IRON))
    return [box((-half, half), (bottom, top), (0, depth), material), *_shadowless(details)]


def _books(rng: random.Random, half: float, level: float) -> list[Part]:
    """Two runs of books, from one end of a shelf."""
    side, start, parts = rng.choice([-1, 1]), half, []
    for _ in range(2):
        end = start - rng.uniform(0.35, 0.9) * half
        covers = materials.spines(
            DYES[rng.choice(list(DYES))], DYES[rng.choice(["white", "black"])]
        )
        heights = level, level + rng.uniform(0.19, 0.29)
        parts.append(box((side * start, side * end), heights, (0.06, 0.27), covers))
        start = end
    return parts


def _ornament(rng: random.Random, at: Point, level: float) -> list[Part]:
    """A vase, or two books lying flat."""
    x, z = at
    first, second = (paint(dye, 0.7) for dye in rng.sample(list(DYES.values()), 2))
    if rng.random() < 0.5:
        belly = ellipsoid((x, level + 0.09, z), (0.075, 0.1, 0.075), first)
        return [belly, cylinder(at, (level + 0.15, level + 0.27), 0.032, first, -0.3)]
    lower = box(around(x, 0.28), (level, level + 0.03), around(z, 0.2), first)
    upper = box(around(x, 0.23), (level + 0.03, level + 0.055), around(z, 0.16), second)
    return _shadowless([lower, upper._replace(yaw=0.3)])


def _shadowless(parts: list[Part]) -> list[Part]:
    """Parts that are too small for a shadow of their own, or that hold a light."""
    return [part._replace(casts_shadow=False) for part in parts]
