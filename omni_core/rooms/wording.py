"""Everyday captions and instructions, which say only what a room's camera can see."""

import math
import random
from typing import NamedTuple

from ..any2omni.given_pairs import DECORATE
from ..any2omni.light import WORDINGS
from ..prompts import words_of
from .drawing import FLOORINGS
from .furnishing import KINDS
from .materials import WALL_PAINTS
from .plans import is_in_sight
from .scene import Block, Piece, Pose, Room

SIDE_SPREAD = math.radians(36)  # a piece is on a side if it lies this near to that direction
RIVAL_SPREAD = math.radians(60)  # and it is "the" one if no other of its label lies this near
# By quarter turns to the right.
SIDES = (
    ("in front of me", "in front of me", "ahead of me", "on my front"),
    ("on my right", "on my right", "to my right", "on the right"),
    ("behind me", "behind me", "behind me", "on my back"),
    ("on my left", "on my left", "to my left", "on the left"),
)
# What may be said of each piece that can be named.
NOUNS = {
    "sofa": ("sofa", "sofa", "couch"),
    "armchair": ("armchair", "chair"),
    "chair": ("chair",),
    "bed": ("bed",),
    "table": ("table", "dining table"),
    "coffee table": ("coffee table", "table"),
    "desk": ("desk", "desk", "table"),
    "cabinet": ("cabinet", "cabinet", "dresser"),
    "wardrobe": ("wardrobe", "wardrobe", "closet"),
    "bookshelf": ("bookshelf", "bookcase", "shelf"),
    "television": ("television", "TV"),
    "lamp": ("lamp", "floor lamp"),
    "plant": ("plant", "potted plant"),
    "picture": ("picture", "painting"),
}
SPELLINGS = {"grey": ("grey", "grey", "gray")}
OPENINGS = ("A 360 view of {}", "A 360 view of {}", "A panorama of {}", "{}", "{}")
VIEW_PHRASES = {
    "garden": ("a garden view", "trees outside the window"),
    "city": ("a city view", "buildings outside the window"),
    "sea": ("a sea view", "a view of the ocean"),
}
REMOVALS = (
    *("Remove the {}", "Remove the {}", "Get rid of the {}", "Take away the {}"),
    *("Delete the {}", "Erase the {}", "Take out the {}", "Please remove the {}"),
)
ADDITIONS = ("Add {}", "Add {}", "Put {}", "Place {}", "Insert {}", "Please add {}")
FURNISHINGS = (DECORATE, "Decorate this room", "Furnish the room", "Fill the room with furniture")
FURNISHINGS_AS = ("Furnish this as {}", "Turn this empty room into {}", "Make it {}")
LIGHT_CHANGES = {
    "warm": ("Make the room warmer", "Make the lighting warmer", "Give it a warm, golden light"),
    "cold": ("Make the room cooler", "Make the lighting colder", "Give it a cool light"),
    "dim": ("Make the room darker", "Make it darker", "Dim the lights", "Darken the picture"),
    "bright": ("Make the room brighter", "Make it lighter", "Brighten the picture"),
}
JOINING_WORDS = "a an the and with room walls floor wooden inpaint outpaint"


class Sighting(NamedTuple):
    """A piece in plain view, and its index in `SIDES` if that singles it out."""

    piece: Piece
    side: int | None


def sightings(room: Room) -> list[Sighting]:
    """The pieces that have a name, and that no wall or taller piece hides from the camera."""
    seen = (piece for piece in room.pieces if piece.noun in NOUNS and _is_seen(piece, room))
    return [Sighting(piece, _side(piece, room)) for piece in seen]


def caption(room: Room, seen: list[Sighting], rng: random.Random) -> str:
    """Name the walls' colour and, at random, the kind of room and some of what is `seen` in it."""
    extras = [f"a {room.flooring} floor"] if rng.random() < 0.5 else []
    of_each_label = {each.piece.label: each for each in seen}
    for piece, side in rng.sample(
        [*of_each_label.values()], min(rng.randrange(4), len(of_each_label))
    ):
        is_placed = side is not None and rng.random() < 0.7
        extras.append(_with_article(_phrase(piece, side if is_placed else None, rng, 0.8)))
    if rng.random() < 0.2:
        extras.append(rng.choice(VIEW_PHRASES[room.view]))
    *first, last = [f"{_spelled(room.wall_colour, rng)} walls", *extras]
    listed = f"{', '.join(first)} and {last}" if first else last
    subject = _with_article(rng.choice([room.kind, room.kind, "room"]))
    return _sentence(rng.choice(OPENINGS).format(f"{subject} with {listed}"), rng)


def removal(sighting: Sighting, rng: random.Random) -> str:
    """Ask for a piece to be taken away."""
    return _sentence(rng.choice(REMOVALS).format(_phrase(*sighting, rng, 0.25)), rng)


def addition(sighting: Sighting, rng: random.Random) -> str:
    """Ask for a piece to be put in. The paper's wording has "the", which is kept for some."""
    phrase = _phrase(*sighting, rng, 0.85)
    thing = f"the {phrase}" if rng.random() < 0.2 else _with_article(phrase)
    return _sentence(rng.choice(ADDITIONS).format(thing), rng)


def furnishing(room: Room, rng: random.Random) -> str:
    """Ask for an empty room to be furnished, perhaps as the kind of room that it becomes."""
    names_its_kind = room.kind in KINDS and rng.random() < 0.5
    form = rng.choice(FURNISHINGS_AS if names_its_kind else FURNISHINGS)
    return _sentence(form.format(_with_article(room.kind)), rng)


def light_change(tone: str, rng: random.Random) -> str:
    """Ask for one of the tones of `light.GAINS`."""
    return _sentence(rng.choice([*WORDINGS, *LIGHT_CHANGES[tone]]).format(tone), rng)


def known_words() -> set[str]:
    """Every word of the functions above, in lower case."""
    tables = NOUNS, SPELLINGS, VIEW_PHRASES, LIGHT_CHANGES
    groups = [*SIDES, *(group for table in tables for group in table.values())]
    forms = [*OPENINGS, *REMOVALS, *ADDITIONS, *FURNISHINGS, *FURNISHINGS_AS, JOINING_WORDS]
    tones = [form.format(tone) for form in WORDINGS for tone in LIGHT_CHANGES]
    names = [*WALL_PAINTS, *FLOORINGS, *KINDS]
    return words_of(*(text for group in groups for text in group), *forms, *tones, *names)


def _bearing(piece: Piece) -> float:
    return math.atan2(*piece.space.centre())


def _is_seen(piece: Piece, room: Room) -> bool:
    space = piece.space
    distance, top = math.hypot(*space.centre()), min(space.heights[1], room.eye_height)
    sight = Block(Pose(0, 0, _bearing(piece)), 0.05, distance, (top, top + 0.01))
    others = (other for other in room.pieces if other is not piece)
    is_hidden = any(sight.overlaps(other.space) for other in others)
    is_edge_on = piece.label == "picture" and math.cos(_bearing(piece) - space.pose.yaw) > -0.35
    is_hidden |= is_edge_on
    return not is_hidden and all(is_in_sight(corner, room.outline) for corner in space.corners())


def _side(piece: Piece, room: Room) -> int | None:
    quarter = round(_bearing(piece) / (math.pi / 2))

    def off_axis(other: Piece) -> float:
        return abs(math.remainder(_bearing(other) - quarter * math.pi / 2, math.tau))

    is_a_lamp = piece.label == "lamp"
    alike = (p for p in room.pieces if p.label == piece.label or (is_a_lamp and p.lights))
    is_alone = not any(off_axis(other) < RIVAL_SPREAD for other in alike if other is not piece)
    return quarter % 4 if is_alone and off_axis(piece) < SIDE_SPREAD else None


def _phrase(piece: Piece, side: int | None, rng: random.Random, colour_chance: float) -> str:
    colour = _spelled(piece.colour, rng) if rng.random() < colour_chance else ""
    place = "" if side is None else rng.choice(SIDES[side])
    return " ".join(filter(None, (colour, rng.choice(NOUNS[piece.noun]), place)))


def _spelled(colour: str, rng: random.Random) -> str:
    return rng.choice(SPELLINGS.get(colour, (colour,)))


def _with_article(phrase: str) -> str:
    return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"


def _sentence(words: str, rng: random.Random) -> str:
    """As people type: mostly with a capital, and with or without a full stop."""
    first = words[0].lower() if rng.random() < 0.15 else words[0].upper()
    return f"{first}{words[1:].rstrip('.')}{rng.choice(['', '.'])}"
