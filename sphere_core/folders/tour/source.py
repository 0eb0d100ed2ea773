"""A tour's folder: its pictures, with the plan that lies beside them."""

import uuid
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from ...choices import DEPTH_ENDINGS
from ...runtime.report import Report, listed
from ..contents import Contents, LeftOut, files_of, scan
from ..fingerprints import Fingerprint
from .matching import matched_rooms
from .plan import (
    LONGEST_TITLE,
    MOST_ROOMS,
    Plan,
    Room,
    parse_plan,
    plan_fields,
    read_plan,
    write_plan,
)

EDITABLE = ("title", "view", "links")  # of a room
_changing = Lock()  # The canvas may edit a plan while a node builds its site.


class Tour(NamedTuple):
    """A `plan` that is up to date, and the path of each picture by its room's file."""

    plan: Plan
    paths: dict[str, Path]


@dataclass(frozen=True)
class TourFolder:
    """The pictures under `root`, and their `plan_path`. `outputs` and `bounds` are `scan`'s."""

    root: Path
    plan_path: Path
    outputs: tuple[Path, ...] = ()
    bounds: tuple[Path, ...] = ()

    def contents(self) -> Contents:
        """What the folder holds now. A depth map that is named after its picture is no room."""
        pictures, left_out = scan(self.root, self.outputs, self.bounds)
        stems = {each.file: str(each.file.with_suffix("")).casefold() for each in pictures}
        of_depth = {stem + ending for stem in stems.values() for ending in DEPTH_ENDINGS}
        maps = {str(file): "a depth map" for file, stem in stems.items() if stem in of_depth}
        rooms = tuple(each for each in pictures if str(each.file) not in maps)
        return Contents(rooms, left_out | maps)

    def read(self, report: Report) -> Tour:
        """The tour as the folder is now. Nothing is written."""
        contents = self.contents()
        _note_left_out(contents.left_out, report)
        paths = {str(picture.file): picture.path for picture in contents.pictures}
        if not 0 < len(paths) <= MOST_ROOMS:
            raise ValueError(
                f"{self.root.name} holds {len(paths)} pictures, but a tour has from 1 to "
                f"{MOST_ROOMS}. Choose a folder that holds one tour's panoramas."
            )
        digests = {file: _digest(path) for file, path in paths.items()}
        plan = read_plan(self.plan_path)
        rooms = _told_apart(matched_rooms(plan.rooms, digests, report))
        return Tour(Plan(plan.id or uuid.uuid4().hex, plan.title, rooms), paths)

    def update(self, title: str, report: Report) -> Tour:
        """Read the tour, give it any `title`, and store its plan if that has changed."""
        with _changing:
            plan, paths = self.read(report)
            plan = _checked(plan_fields(replace(plan, title=title or plan.title)))
            if plan != read_plan(self.plan_path):
                try:
                    write_plan(self.plan_path, plan)
                except OSError as error:
                    report.doubt(f"{self.plan_path} is out of date, but can't be written: {error}")
        return Tour(plan, paths)

    def edit(self, room_id: str, changes: Mapping[str, Any], is_first: bool) -> Plan:
        """Store JSON values as some of a room's `EDITABLE` fields, and perhaps put it first."""
        with _changing:
            fields = plan_fields(self.read(Report()).plan)
            room = next((room for room in fields["rooms"] if room["id"] == room_id), None)
            if room is None:
                raise ValueError(f"The tour has no room {room_id} any more. Choose another.")
            room.update({name: changes[name] for name in EDITABLE if name in changes})
            if is_first:
                fields["rooms"].sort(key=lambda each: each is not room)
            plan = _checked(fields)
            write_plan(self.plan_path, plan)
        return plan


def _told_apart(rooms: tuple[Room, ...]) -> tuple[Room, ...]:
    """Untitled rooms whose files differ only in their suffixes get those names as titles."""
    counts = Counter(room.label for room in rooms if not room.missing)
    return tuple(
        replace(room, title=room.file[-LONGEST_TITLE:])
        if counts[room.label] > 1 and not room.title and not room.missing
        else room
        for room in rooms
    )


def _checked(fields: dict[str, Any]) -> Plan:
    """Parse a plan before it is written, so that it can be read again."""
    try:
        return parse_plan(fields)
    except ValueError as error:
        raise ValueError(f"The tour was not changed: {error}.") from error


def _digest(picture: Path) -> str:
    """A picture's digest, or "" if it can't be read. Its room then fails when it is built."""
    try:
        return Fingerprint.of(files_of(picture)).digest
    except OSError:
        return ""


def _note_left_out(left_out: LeftOut, report: Report) -> None:
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name, own in left_out.items() if own == reason]
        report.note(f"Left out ({reason}): {listed(names)}.")
