"""The paints and materials of rooms. Colours are sRGB, and lengths are metres."""

from typing import NamedTuple

Colour = tuple[float, float, float]

WALL_PAINTS: dict[str, Colour] = {
    "white": (0.91, 0.90, 0.88),
    "beige": (0.84, 0.77, 0.66),
    "grey": (0.60, 0.61, 0.62),
    "black": (0.19, 0.19, 0.20),
    "red": (0.68, 0.23, 0.21),
    "orange": (0.88, 0.55, 0.29),
    "yellow": (0.92, 0.82, 0.43),
    "green": (0.47, 0.63, 0.48),
    "blue": (0.42, 0.57, 0.74),
    "purple": (0.55, 0.44, 0.66),
    "pink": (0.91, 0.69, 0.72),
    "brown": (0.50, 0.37, 0.28),
}
DYES: dict[str, Colour] = {
    "white": (0.90, 0.89, 0.86),
    "beige": (0.78, 0.70, 0.58),
    "grey": (0.49, 0.50, 0.52),
    "black": (0.16, 0.16, 0.17),
    "red": (0.66, 0.16, 0.16),
    "orange": (0.85, 0.46, 0.17),
    "yellow": (0.88, 0.74, 0.24),
    "green": (0.25, 0.48, 0.32),
    "blue": (0.21, 0.36, 0.61),
    "purple": (0.43, 0.27, 0.55),
    "pink": (0.88, 0.59, 0.65),
    "brown": (0.44, 0.29, 0.19),
}
TIMBERS: tuple[Colour, ...] = (
    (0.78, 0.64, 0.47),
    (0.69, 0.52, 0.35),
    (0.60, 0.41, 0.27),
    (0.45, 0.31, 0.22),
)


class Material(NamedTuple):
    """A texture that blends `colour` towards `second`, by cell and by noise.

    Cells are planks or tiles, in rows that are shifted by `stagger`. Each has its own share of
    `tone`, and every other one has `chequer` more. The `joint` between them has `joint_shade` times
    their albedo. Noise of strength `grain` has features of `grain_size`. A material with `glow`
    emits that multiple of its colour.
    """

    colour: Colour
    second: Colour
    cell: tuple[float, float] = (1.0, 1.0)
    stagger: float = 0.0
    tone: float = 0.0
    chequer: float = 0.0
    joint: float = 0.0
    joint_shade: float = 1.0
    grain: float = 0.0
    grain_size: tuple[float, float] = (1.0, 1.0)
    gloss: float = 0.0
    glow: float = 0.0


def shaded(colour: Colour, gain: float) -> Colour:
    """A colour, made darker or lighter."""
    red, green, blue = (min(0.95, channel * gain) for channel in colour)
    return red, green, blue


def paint(colour: Colour, gloss: float = 0.3) -> Material:
    """A plain, satin finish."""
    return Material(colour, colour, gloss=gloss)


def plaster(colour: Colour) -> Material:
    """Matt paint, faintly uneven."""
    return Material(colour, shaded(colour, 0.975), grain=1, grain_size=(0.3, 0.3), gloss=0.05)


def fabric(colour: Colour) -> Material:
    """Woven cloth or pile."""
    return Material(shaded(colour, 1.03), shaded(colour, 0.94), grain=1, grain_size=(0.02, 0.02))


def striped(colour: Colour, width: float) -> Material:
    """Cloth in stripes of two shades."""
    return fabric(colour)._replace(
        second=shaded(colour, 0.72), cell=(width, 100), chequer=0.7, grain=0.3
    )


def wood(colour: Colour, upright: bool = False) -> Material:
    """Varnished timber, whose grain runs level unless it is `upright`."""
    size = (0.025, 0.5) if upright else (0.5, 0.025)
    return Material(shaded(colour, 1.05), shaded(colour, 0.84), grain=1, grain_size=size, gloss=0.5)


def planks(colour: Colour, width: float) -> Material:
    """Floorboards of uneven tone."""
    boards = wood(colour)._replace(second=shaded(colour, 0.76), cell=(9 * width, width), gloss=0.9)
    return boards._replace(stagger=0.382, tone=0.55, grain=0.5, joint=0.004, joint_shade=0.3)


def tiles(colour: Colour, size: float, chequered: bool) -> Material:
    """Polished square tiles, with grout between them."""
    stone = Material(colour, shaded(colour, 0.88), (size, size), grain_size=(0.15, 0.15), gloss=1)
    stone = stone._replace(tone=0.4, grain=0.6, joint=0.008, joint_shade=0.4)
    dark = stone._replace(second=shaded(colour, 0.4), chequer=0.9, tone=0.04, grain=0.08)
    return dark if chequered else stone


def spines(colour: Colour, second: Colour) -> Material:
    """The backs of books that stand side by side."""
    return Material(colour, second, (0.035, 100), tone=1, joint=0.004, joint_shade=0.3)


def artwork(colour: Colour, second: Colour, size: tuple[float, float]) -> Material:
    """An abstract painting in two colours."""
    return Material(colour, second, grain=1, grain_size=size)


TRIM = paint((0.93, 0.93, 0.91))
LINEN = fabric((0.92, 0.91, 0.88))
IRON = paint((0.14, 0.14, 0.15), gloss=0.8)
BRASS = paint((0.66, 0.55, 0.33), gloss=1)
SCREEN = paint((0.07, 0.075, 0.09), gloss=1)
SHADE = Material((0.95, 0.88, 0.74), (0.95, 0.88, 0.74), glow=1.5)
OPAL = Material((0.95, 0.93, 0.87), (0.95, 0.93, 0.87), glow=2.2)
FOLIAGE = Material(
    (0.33, 0.53, 0.25), (0.15, 0.34, 0.16), grain=1, grain_size=(0.1, 0.1), gloss=0.4
)
