"""A tour's rooms, titles, opening views and links, and the `tour.json` that stores them."""

import json
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ...files.atomic import write_files
from ...files.page import view_fields
from ...files.text import read_text
from ...frames.metadata import OpeningView

VERSION = 1
MOST_ROOMS = 1000
MOST_LINKS = 100  # from one room
LONGEST_TITLE = 200
LONGEST_ID = 80
NUMBER_LENGTH = 8  # characters of an id that are kept for the number that makes it unique
LONGEST_PATH = 4096
ANGLE_RANGES = {"yaw": (-360, 360), "pitch": (-90, 90), "roll": (-180, 180), "fov": (1, 170)}


class Link(NamedTuple):
    """A spot, in degrees from the picture's centre, that leads `to` the room of that id."""

    to: str
    yaw: float
    pitch: float = 0.0


@dataclass(frozen=True)
class Room:
    """A picture's place in a tour. Its `id` outlasts the `file`'s name and the content's `digest`.

    A room whose picture is `missing` is kept for the sake of its links, title and view.
    """

    id: str
    file: str
    digest: str = ""
    title: str = ""
    view: OpeningView | None = None
    links: tuple[Link, ...] = ()
    missing: bool = False

    @property
    def label(self) -> str:
        """Its title, or else its file's name as words."""
        parts = PurePosixPath(self.file).with_suffix("").parts
        return self.title or " / ".join(parts).replace("_", " ")


@dataclass(frozen=True)
class Plan:
    """The rooms in the order of the site's list. The `id` tells a tour's site from another's."""

    id: str = ""
    title: str = ""
    rooms: tuple[Room, ...] = ()

    @property
    def present_rooms(self) -> list[Room]:
        """The rooms whose pictures are in the folder."""
        return [room for room in self.rooms if not room.missing]


def new_id(file: str, taken: Collection[str]) -> str:
    """A room's name in links and in the page's address."""
    words = re.findall(r"\w+", str(PurePosixPath(file).with_suffix("")).lower())
    stem = "-".join(words)[: LONGEST_ID - NUMBER_LENGTH] or "room"
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def read_plan(path: Path) -> Plan:
    """The plan in a file, which is empty if there is no such file."""
    if not path.exists():
        return Plan()
    text = read_text(path)
    try:
        fields = json.loads(text)
        version = fields.get("version") if isinstance(fields, dict) else None
        if version == VERSION:
            return parse_plan(fields)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} can't be read: {error}. Correct it, or move it away.") from error
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"{path} has version {version}, which is newer. Update omnipano.")
    raise ValueError(f"{path} has no version {VERSION}, so it is no omnipano tour. Move it away.")


def write_plan(path: Path, plan: Plan) -> None:
    """Replace a plan's file, whole or not at all."""
    text = json.dumps(plan_fields(plan), indent=2, ensure_ascii=False) + "\n"
    content = text.encode(errors="backslashreplace")  # a file's name need not be Unicode
    write_files({path: lambda file: file.write_bytes(content)}, replace=True)


def plan_fields(plan: Plan) -> dict[str, Any]:
    """A plan as JSON values."""
    rooms = list(map(room_fields, plan.rooms))
    return {"version": VERSION, "id": plan.id, "title": plan.title, "rooms": rooms}


def room_fields(room: Room) -> dict[str, Any]:
    """A room as JSON values."""
    view = room.view and view_fields(room.view)
    return {**vars(room), "view": view, "links": [link._asdict() for link in room.links]}


def parse_plan(fields: Any) -> Plan:
    """Undo `plan_fields`. A ValueError says what is wrong."""
    _require_fields(fields, "the tour", ("version", "id", "title", "rooms"))
    rooms = tuple(map(_parse_room, _list(fields, "rooms", MOST_ROOMS)))
    counts = Counter(room.id for room in rooms)
    for room in rooms:
        if counts[room.id] > 1:
            raise ValueError(f"two rooms have the id {room.id!r}")
        if unknown := [link.to for link in room.links if link.to not in counts]:
            raise ValueError(
                f"a link of {room.file} leads to {unknown[0]!r}, which is no room's id"
            )
    return Plan(_id(fields), _text(fields, "title", LONGEST_TITLE), rooms)


def _parse_room(fields: Any) -> Room:
    _require_fields(fields, "a room", Room.__annotations__)
    file = _text(fields, "file", LONGEST_PATH)
    if not PurePosixPath(file).name:
        raise ValueError("a room has no file")
    view = fields.get("view")
    return Room(
        id=_id(fields) or new_id(file, ()),
        file=file,
        digest=_text(fields, "digest", LONGEST_ID),
        title=_text(fields, "title", LONGEST_TITLE),
        view=None if view is None else _parse_view(view),
        links=tuple(map(_parse_link, _list(fields, "links", MOST_LINKS))),
        missing=fields.get("missing") is True,
    )


def _parse_view(fields: Any) -> OpeningView:
    _require_fields(fields, "a view", OpeningView._fields)
    yaw, pitch, roll = (_angle(fields, name) for name in ("yaw", "pitch", "roll"))
    return OpeningView(yaw, pitch, roll, _angle(fields, "fov") if "fov" in fields else None)


def _parse_link(fields: Any) -> Link:
    _require_fields(fields, "a link", Link._fields)
    return Link(_text(fields, "to", LONGEST_ID), _angle(fields, "yaw"), _angle(fields, "pitch"))


def _require_fields(fields: Any, name: str, known: Collection[str]) -> None:
    if not isinstance(fields, dict):
        raise ValueError(f"{name} must be a JSON object")
    if unknown := [key for key in fields if key not in known]:
        raise ValueError(
            f"{name} has the field {unknown[0]!r}, which is none of {', '.join(known)}"
        )


def _list(fields: dict[str, Any], name: str, most: int) -> list[Any]:
    value = fields.get(name, [])
    if not isinstance(value, list) or len(value) > most:
        raise ValueError(f"{name} must be a list of at most {most}")
    return value


def _text(fields: dict[str, Any], name: str, longest: int) -> str:
    value = fields.get(name, "")
    if not isinstance(value, str) or len(value) > longest:
        raise ValueError(f"{name} must be a text of at most {longest} characters")
    return value


def _id(fields: dict[str, Any]) -> str:
    value = _text(fields, "id", LONGEST_ID)
    if not re.fullmatch(r"[\w-]*", value):
        raise ValueError(f"the id {value!r} may hold only letters, digits, - and _")
    return value


def _angle(fields: dict[str, Any], name: str) -> float:
    value = fields.get(name, 0)
    least, most = ANGLE_RANGES[name]
    if type(value) not in (int, float) or not least <= value <= most:
        raise ValueError(f"{name} must be a number from {least} to {most}, not {value!r}")
    return float(value)
