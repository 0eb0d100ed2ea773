"""Draw a whole room from a seed: its plan, openings, finishes, lights and furniture."""

import math
import random
from collections.abc import Sequence

from . import materials, shell
from .furnishing import KINDS, Furnisher, Palette
from .furniture import OFF_THE_FLOOR
from .materials import DYES, IRON, TIMBERS, TRIM, WALL_PAINTS, Material
from .plans import Wall, random_outline, walls_of
from .scene import VIEWS, Block, Light, Part, Pose, Room, Window, around
from .shell import CASING, DOOR_HEIGHT, DOOR_WIDTH

FLOORINGS = ("wooden", "wooden", "tiled", "carpeted")
NEUTRAL_PAINTS = ("white", "white", "beige", "grey")  # which are drawn more often than the others
TRIPOD = Block(Pose(0, -0.4, 0), 0.8, 0.8, (OFF_THE_FLOOR, 9))
DAYLIGHT = (0.94, 1.0, 1.08)  # for each square metre of window
LAMPLIGHT = (1.0, 0.9, 0.75)
SUNLIGHT = (1.0, 0.9, 0.74)
SUN_STRENGTH = 0.33  # over the intensity of all other lights, so that exposure leaves it alike
SUN_DISTANCE, SUN_RADIUS = 100.0, 1.0


def draw_room(seed: str) -> Room:
    """The room of a seed, which is the same on every machine."""
    rng = random.Random(seed)
    outline, height = random_outline(rng), rng.uniform(2.55, 3.0)
    walls = walls_of(outline)
    wall_colour, flooring = rng.choice([*WALL_PAINTS, *NEUTRAL_PAINTS]), rng.choice(FLOORINGS)
    palette = Palette(rng, wall_colour)
    glazed, door = _openings(walls, height, rng)
    windows = tuple(glazed.values())

    parts = shell.slabs(outline, height, _floor(flooring, rng), rng.choice([0, math.pi / 2]))
    parts += _walls(walls, glazed, height, materials.plaster(WALL_PAINTS[wall_colour]))
    frame = rng.choice([TRIM, TRIM, IRON])
    parts += [part for window in windows for part in shell.window_parts(window, frame)]
    leaf = rng.choice([TRIM, palette.timber._replace(grain_size=(0.025, 0.5))])
    parts += shell.door_parts(door, leaf, rng.choice([-1, 1]))
    lamp_x, lamp_z, drop = rng.uniform(-0.7, 0.7), rng.uniform(-0.7, 0.7), rng.uniform(0.3, 0.45)
    parts += shell.ceiling_lamp((lamp_x, lamp_z), height, drop)
    lamp = Light((lamp_x, height - drop, lamp_z), 0.25, _times(LAMPLIGHT, 0.6), (0, -0.75, 0))

    lights = (*map(_skylight, windows), lamp)

    swing = Block(door, DOOR_WIDTH + 2 * CASING + 0.1, 0.95, (0, DOOR_HEIGHT + CASING))
    daylit = [Block(w.pose, w.width + 2 * CASING, 0.6, (max(w.sill, 0.92), 9)) for w in windows]
    furnisher = Furnisher(outline, [TRIPOD, swing, *daylit])
    kind = rng.choice(list(KINDS))
    is_of_its_kind = furnisher.furnish(kind, windows, palette)
    return Room(
        kind=kind if is_of_its_kind else "room",
        wall_colour=wall_colour,
        flooring=flooring,
        outline=outline,
        height=height,
        eye_height=rng.uniform(1.3, 1.55),
        shell=tuple(parts),
        windows=windows,
        lights=lights,
        sun=_sun(windows[0], sum(light.intensity[1] for light in lights), rng),
        view=rng.choice(VIEWS),
        pieces=tuple(furnisher.pieces),
    )


def _openings(
    walls: Sequence[Wall], height: float, rng: random.Random
) -> tuple[dict[Wall, Window], Pose]:
    """One or two windows by their wall, and the pose of a door in another wall.

    A bay or an alcove always has a window. A wall that juts into the room has none.
    """
    outer = [wall for wall in walls if not any(wall.juts) and wall.length > 1.5]
    rng.shuffle(outer)
    recessed = [b for a, b, c in zip(walls, walls[1:], walls[2:], strict=False) if _is_bay(a, b, c)]
    chosen = list(dict.fromkeys([*recessed, *outer]))[: rng.choice([1, 2, 2])]
    sill, head = rng.choice([0.55, 0.8, 0.95]), height - rng.uniform(0.35, 0.5)
    glazed = {}
    for wall in chosen:
        width = min(rng.uniform(1.3, 2.4), wall.length - 0.5)
        shift = rng.uniform(-1, 1) * max(0, (wall.length - width) / 2 - 0.6)
        glazed[wall] = Window(wall.pose.moved(shift), width, sill, head, round(width / 0.65))
    wall = rng.choice([wall for wall in walls if wall not in glazed and wall.length > 1.5])
    shift = rng.choice([-1, 1]) * rng.uniform(0.6, 1) * (wall.length / 2 - 0.7)
    return glazed, wall.pose.moved(shift)


def _is_bay(before: Wall, wall: Wall, after: Wall) -> bool:
    return before.juts[0] and after.juts[1] and not any(wall.juts)


def _walls(
    walls: Sequence[Wall], glazed: dict[Wall, Window], height: float, finish: Material
) -> list[Part]:
    parts = []
    for wall in walls:
        openings = []
        if window := glazed.get(wall):
            x, z, yaw = wall.pose
            shift = (window.pose.x - x) * math.cos(yaw) - (window.pose.z - z) * math.sin(yaw)
            openings.append((around(shift, window.width), (window.sill, window.head)))
        parts += shell.wall_parts(wall, height, finish, openings)
    return parts


def _floor(flooring: str, rng: random.Random) -> Material:
    if flooring == "wooden":
        return materials.planks(rng.choice(TIMBERS), rng.uniform(0.13, 0.2))
    if flooring == "tiled":
        stone = rng.choice([(0.78, 0.77, 0.75), (0.74, 0.68, 0.6), (0.58, 0.59, 0.6)])
        return materials.tiles(stone, rng.uniform(0.4, 0.65), chequered=rng.random() < 0.25)
    return materials.fabric(rng.choice([DYES["beige"], DYES["grey"], (0.47, 0.53, 0.58)]))


def _skylight(window: Window) -> Light:
    """A window as a disc in its panes, tipped towards the floor since the sky is above."""
    area = window.width * (window.head - window.sill)
    centre = window.pose.point((0, (window.sill + window.head) / 2, -shell.GLAZING))
    axis = Pose(0, 0, window.pose.yaw).point((0, -0.25, 0.97))
    return Light(centre, math.sqrt(area / math.pi), _times(DAYLIGHT, area * 0.6), axis)


def _sun(window: Window, others: float, rng: random.Random) -> Light:
    """A sun that shines in at that window, or is hidden by cloud."""
    bearing, elevation = rng.uniform(-0.8, 0.8), rng.uniform(0.45, 0.85)
    level = -SUN_DISTANCE * math.cos(elevation)
    local = level * math.sin(bearing), SUN_DISTANCE * math.sin(elevation), level * math.cos(bearing)
    strength = SUN_STRENGTH * others * SUN_DISTANCE**2 if rng.random() < 0.65 else 0.0
    return Light(window.pose.point(local), SUN_RADIUS, _times(SUNLIGHT, strength))


def _times(colour: materials.Colour, gain: float) -> materials.Colour:
    return colour[0] * gain, colour[1] * gain, colour[2] * gain
