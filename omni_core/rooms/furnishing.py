"""Arrange furniture in groups along the walls, clear of each other, the door and the camera."""

import math
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from . import furniture
from .furniture import OFF_THE_FLOOR, Finish, Shape
from .materials import DYES, TIMBERS, fabric, paint, wood
from .plans import is_inside, walls_of
from .scene import Block, Light, Piece, Point, Pose, Window
from .shell import THICKNESS

TRIES = 24  # places that are tried for a group, before it is left out
WALL_GAP = 0.025  # behind a piece, for the skirting
BULB = Light((0, 0, 0), 0.16, (0.085, 0.06, 0.03), reach=1.9)


class Member(NamedTuple):
    """A shape, and its pose in the frame of its group, whose origin is on a wall."""

    shape: Shape
    pose: Pose = Pose(0, 0, 0)


class Palette:
    """Draws the finishes of one room: one timber, and never the colour of its walls."""

    def __init__(self, rng: random.Random, wall_colour: str) -> None:
        self.rng, self.timber = rng, wood(rng.choice(TIMBERS))
        self.colours = [colour for colour in DYES if colour != wall_colour]

    def cloth(self) -> Finish:
        """A dyed fabric."""
        colour = self.rng.choice(self.colours)
        return Finish(colour, fabric(DYES[colour]))

    def joinery(self) -> Finish:
        """Bare wood or, less often, paint."""
        colour = self.rng.choice(self.colours)
        is_bare = self.rng.random() < 0.55
        return Finish("wooden", self.timber) if is_bare else Finish(colour, paint(DYES[colour]))


Group = Callable[[random.Random, Palette], list[Member]]  # only the first member has to fit


def _lounge(rng: random.Random, palette: Palette) -> list[Member]:
    sofa = furniture.sofa(rng, palette.cloth(), rng.choice([2, 3, 3]))
    size = rng.uniform(0.9, 1.15), 0.42, 0.52
    return [
        Member(sofa),
        Member(furniture.table(rng, "coffee table", palette.joinery(), size), Pose(0, 1.2, 0)),
        Member(furniture.rug(rng, palette.cloth().word, sofa.width + 0.3, 1.6), Pose(0, 0.6, 0)),
        Member(furniture.picture(rng)),
        Member(furniture.floor_lamp(rng), Pose(rng.choice([-1, 1]) * (sofa.width / 2 + 0.3), 0, 0)),
    ]


def _sleeping(rng: random.Random, palette: Palette) -> list[Member]:
    bed = furniture.bed(rng, palette.cloth(), palette.timber)
    stand = furniture.nightstand(palette.joinery())
    return [
        Member(bed),
        *(Member(stand, Pose(side * (bed.width / 2 + 0.27), 0, 0)) for side in (-1, 1)),
        Member(furniture.rug(rng, palette.cloth().word, bed.width + 0.9, 1.7), Pose(0, 0.9, 0)),
        Member(furniture.picture(rng)),
    ]


def _dining(rng: random.Random, palette: Palette) -> list[Member]:
    width, depth, start = rng.uniform(1.3, 1.7), 0.85, 0.55
    table = furniture.table(rng, "table", palette.joinery(), (width, 0.75, depth))
    chair = furniture.chair(palette.joinery())
    rows = (start - 0.46, 0.0), (start + depth + 0.46, math.pi)
    seats = [Pose(side * width / 4, z, yaw) for z, yaw in rows for side in (-1, 1)]
    chairs = [Member(chair, seat) for seat in seats]
    return [Member(table, Pose(0, start, 0)), *chairs, Member(furniture.picture(rng))]


def _working(rng: random.Random, palette: Palette) -> list[Member]:
    desk = furniture.table(rng, "desk", palette.joinery(), (rng.uniform(1.2, 1.5), 0.75, 0.62))
    seat = Pose(rng.uniform(-0.2, 0.2), 1.15, math.pi + rng.uniform(-0.25, 0.25))
    return [Member(desk), Member(furniture.chair(palette.joinery()), seat)]


def _reading(rng: random.Random, palette: Palette) -> list[Member]:
    armchair = furniture.sofa(rng, palette.cloth(), 1)
    return [Member(armchair, Pose(0, 0.22, rng.uniform(-0.4, 0.4)))]


def _sideboard(rng: random.Random, palette: Palette) -> list[Member]:
    return [Member(furniture.cabinet(rng, palette.joinery())), Member(furniture.picture(rng))]


def _television(rng: random.Random, palette: Palette) -> list[Member]:
    return [Member(furniture.television(rng, palette.joinery()))]


def _wardrobe(rng: random.Random, palette: Palette) -> list[Member]:
    return [Member(furniture.wardrobe(rng, palette.joinery()))]


def _bookshelf(rng: random.Random, palette: Palette) -> list[Member]:
    return [Member(furniture.bookshelf(rng, palette.joinery()))]


def _plant(rng: random.Random, _: Palette) -> list[Member]:
    return [Member(furniture.plant(rng))]


def _lamp(rng: random.Random, _: Palette) -> list[Member]:
    return [Member(furniture.floor_lamp(rng))]


# By kind of room: the group that makes it one, and those that it may have as well.
KINDS: dict[str, tuple[Group, tuple[Group, ...]]] = {
    "living room": (_lounge, (_television, _reading, _bookshelf, _sideboard, _plant)),
    "bedroom": (_sleeping, (_wardrobe, _sideboard, _reading, _working, _plant)),
    "dining room": (_dining, (_sideboard, _bookshelf, _reading, _plant, _lamp)),
    "study": (_working, (_bookshelf, _bookshelf, _reading, _sideboard, _plant, _lamp)),
}


class Furnisher:
    """Places `pieces` in an outline, and keeps the `blocks` of space that are taken."""

    def __init__(self, outline: Sequence[Point], reserved: Sequence[Block]) -> None:
        self.outline, self.walls = outline, walls_of(outline)
        self.pieces: list[Piece] = []
        self.blocks = list(reserved)
        for wall in self.walls:
            self.blocks.append(
                Block(wall.pose.moved(0, -THICKNESS), wall.length, THICKNESS, (0, 9))
            )

    def furnish(self, kind: str, windows: Sequence[Window], palette: Palette) -> bool:
        """Furnish a room of that kind, and say whether its main group found a place."""
        rng, (main, others) = palette.rng, KINDS[kind]
        if rng.random() < 0.6:
            self._hang_curtains(windows, palette.cloth())
        is_of_its_kind = self._place_group(main(rng, palette), rng)
        for group in others:
            if rng.random() < 0.75:
                self._place_group(group(rng, palette), rng)
        return is_of_its_kind

    def _hang_curtains(self, windows: Sequence[Window], cloth: Finish) -> None:
        """Hang them wherever they fit beside the window, whose own space is taken already."""
        for window in windows:
            shape, pose = furniture.curtains(window, cloth), window.pose.moved(0, WALL_GAP)
            drape = (shape.width - window.width) / 2 - 0.1
            poses = (pose.moved(side * (shape.width - drape) / 2) for side in (-1, 1))
            drapes = [Block(each, drape, shape.depth, shape.heights) for each in poses]
            if all(map(self._is_free, drapes)):
                self.blocks += drapes
                self.pieces.append(_piece(shape, pose))

    def _place_group(self, members: Sequence[Member], rng: random.Random) -> bool:
        """Try places along the walls for the first member, and add the others where they fit."""
        first, lengths = members[0], [wall.length for wall in self.walls]
        for wall in rng.choices(self.walls, lengths, k=TRIES):
            slack = (wall.length - first.shape.width) / 2
            origin = wall.pose.moved(rng.triangular(-1, 1) * slack, WALL_GAP)
            if slack > 0 and self._place(first, origin):
                for member in members[1:]:
                    is_on_the_wall = member.pose.z == 0
                    reach = abs(member.pose.x) + (member.shape.width - first.shape.width) / 2
                    along = math.dist(origin[:2], wall.pose[:2])
                    if not is_on_the_wall or along + reach < slack:
                        self._place(member, origin)
                return True
        return False

    def _place(self, member: Member, origin: Pose) -> bool:
        shape, pose = member.shape, origin.moved(*member.pose)
        block = Block(pose, shape.width, shape.depth, shape.heights)
        if not self._is_free(block):
            return False
        is_storage = shape.label in ("cabinet", "wardrobe", "shelf", "television")
        access = Block(pose.moved(0, shape.depth), shape.width, 0.4, (OFF_THE_FLOOR, 0.5))
        if is_storage and not self._is_free(access._replace(pose=access.pose.moved(0, 0.01))):
            return False
        self.blocks += [block, access] if is_storage else [block]
        self.pieces.append(_piece(shape, pose))
        return True

    def _is_free(self, block: Block) -> bool:
        return not any(map(block.overlaps, self.blocks)) and is_inside(block.centre(), self.outline)


def _piece(shape: Shape, pose: Pose) -> Piece:
    parts = tuple(pose.place(part, shape.label) for part in shape.parts)
    lights = (BULB._replace(position=pose.point(shape.bulb)),) if shape.bulb else ()
    space = Block(pose, shape.width, shape.depth, shape.heights)
    return Piece(shape.noun, shape.label, shape.colour, space, parts, lights)
