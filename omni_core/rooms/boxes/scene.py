"""Simple furnished rooms, drawn from a seed, and the words for them.

Lengths are metres. The camera is at the origin, `EYE` above the floor.
"""

import random
from dataclasses import dataclass
from typing import NamedTuple

Colour = tuple[float, float, float]  # sRGB

EYE = 1.4
SIDES = ("front", "right", "back", "left")  # a quarter turn apart
FLOORS = ("wooden", "tiled", "carpeted")
COLOURS: dict[str, Colour] = {
    "red": (0.80, 0.18, 0.16),
    "orange": (0.95, 0.55, 0.15),
    "yellow": (0.93, 0.85, 0.25),
    "green": (0.25, 0.62, 0.30),
    "blue": (0.22, 0.40, 0.82),
    "purple": (0.52, 0.27, 0.68),
    "pink": (0.95, 0.62, 0.74),
    "brown": (0.48, 0.31, 0.19),
    "white": (0.94, 0.93, 0.90),
    "grey": (0.52, 0.53, 0.55),
    "black": (0.14, 0.14, 0.16),
}


class Box(NamedTuple):
    """Part of a piece of furniture: extents along its wall, up from the floor and out from it."""

    along: tuple[float, float]
    up: tuple[float, float]
    out: tuple[float, float]
    colour: Colour | None = None  # None takes the piece's own


LINEN, OAK = (0.93, 0.92, 0.88), (0.72, 0.56, 0.36)
FURNITURE: dict[str, tuple[Box, ...]] = {
    "sofa": (
        Box((-0.85, 0.85), (0.0, 0.45), (0.0, 0.85)),
        Box((-0.85, 0.85), (0.0, 0.95), (0.0, 0.25)),
        Box((-1.05, -0.85), (0.0, 0.68), (0.0, 0.9)),
        Box((0.85, 1.05), (0.0, 0.68), (0.0, 0.9)),
    ),
    "bed": (
        Box((-1.0, 1.0), (0.0, 0.5), (0.0, 1.0)),
        Box((-1.1, -1.0), (0.0, 1.0), (0.0, 1.0), OAK),
        Box((-0.95, -0.5), (0.5, 0.66), (0.15, 0.85), LINEN),
    ),
    "table": (
        Box((-0.8, 0.8), (0.66, 0.8), (0.0, 0.9)),
        Box((-0.76, -0.6), (0.0, 0.66), (0.05, 0.85)),
        Box((0.6, 0.76), (0.0, 0.66), (0.05, 0.85)),
    ),
    "wardrobe": (
        Box((-0.66, 0.66), (0.0, 2.0), (0.0, 0.55), (0.1, 0.1, 0.1)),
        Box((-0.68, -0.02), (0.08, 2.02), (0.0, 0.6)),
        Box((0.02, 0.68), (0.08, 2.02), (0.0, 0.6)),
    ),
    "cabinet": (
        Box((-0.7, 0.7), (0.0, 1.0), (0.0, 0.55)),
        Box((-0.75, 0.75), (1.0, 1.08), (0.0, 0.6), OAK),
        Box((-0.25, 0.25), (0.68, 0.76), (0.55, 0.6), LINEN),
        Box((-0.25, 0.25), (0.3, 0.38), (0.55, 0.6), LINEN),
    ),
}


@dataclass(frozen=True)
class Piece:
    """Furniture that stands against the wall on `side`, `shift` to the right of straight ahead."""

    kind: str
    colour: str
    side: str
    shift: float

    @property
    def phrase(self) -> str:
        return f"{self.colour} {self.kind} on my {self.side}"


@dataclass(frozen=True)
class Room:
    """`distances`, `fittings` and `fitting_shifts` describe the walls in the order of `SIDES`."""

    walls: str
    floor: str
    ceiling_height: float
    distances: tuple[float, ...]
    fittings: tuple[str, ...]
    fitting_shifts: tuple[float, ...]
    pieces: tuple[Piece, ...]


def random_room(rng: random.Random) -> Room:
    """A room with a window, a door and one to four pieces, none the colour of the walls."""
    walls = rng.choice(list(COLOURS))
    others = [colour for colour in COLOURS if colour != walls]
    pieces = tuple(
        Piece(rng.choice(list(FURNITURE)), rng.choice(others), side, rng.uniform(-0.2, 0.2))
        for side in rng.sample(SIDES, rng.choice([1, 2, 2, 3, 3, 4]))
    )
    fittings = ["window", "door", rng.choice(["window", "none"]), "none"]
    return Room(
        walls=walls,
        floor=rng.choice(FLOORS),
        ceiling_height=rng.uniform(2.6, 2.9),
        distances=tuple(rng.uniform(2.3, 2.8) for _ in SIDES),
        fittings=tuple(rng.sample(fittings, len(SIDES))),
        fitting_shifts=tuple(rng.uniform(-0.4, 0.4) for _ in SIDES),
        pieces=pieces,
    )


def caption(room: Room, rng: random.Random) -> str:
    """Name the walls' colour and, at random, some of the rest."""
    extras = [f"a {room.floor} floor"] if rng.random() < 0.5 else []
    for piece in room.pieces:
        if rng.random() < 0.5:
            extras.append(f"{'an' if piece.colour == 'orange' else 'a'} {piece.phrase}")
    walls = "gray" if room.walls == "grey" and rng.random() < 0.3 else room.walls
    *first, last = [f"{walls} walls", *extras[:3]]
    opening = rng.choice(["A 360 view of a room"] * 3 + ["A room"])
    listed = f"{', '.join(first)} and {last}" if first else last
    return f"{opening} with {listed}{rng.choice(['', '.'])}"
