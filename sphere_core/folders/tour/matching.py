"""Bring a plan up to date with its folder, whose pictures may be new, gone, renamed or changed."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ...runtime.report import Report, listed
from ..contents import PLAN_FILE
from .plan import Room, new_id

MOST_DIGITS = 20  # of a number in a name that sorts by its value
Digests = Mapping[str, str]  # of each picture's content, by its file
# What a picture and its room must share, from the surest on. Content comes before names, so links
# follow pictures that were renumbered or swapped.
IDENTITIES: tuple[Callable[[str, str], object], ...] = (
    lambda file, digest: (file, digest),
    lambda file, digest: digest or file,
    lambda file, digest: file,
    lambda file, digest: PurePosixPath(file).with_suffix(""),
)


def matched_rooms(rooms: Sequence[Room], digests: Digests, report: Report) -> tuple[Room, ...]:
    """The rooms with their pictures' present files, and then a new room for each other picture."""
    files = _files_by_id(rooms, digests)
    kept = []
    for room in rooms:
        link_count = _count_links(room, rooms)
        if room.id in files:
            kept.append(_found(room, files[room.id], digests, link_count, report))
        elif link_count or room.title or room.view:
            kept.append(replace(room, missing=True))
            report.doubt(
                f"{room.file} is gone, so its room is left out, with {_links(link_count)} in "
                f"and out. {PLAN_FILE} keeps them for when it is back."
            )
        else:
            report.note(f"{room.file} is gone. Its room had no links.")
    new_files = sorted(digests.keys() - files.values(), key=_natural_order)
    if rooms and new_files:
        report.note(f"New, with no links yet: {listed(new_files)}.")
    for file in new_files:
        kept.append(Room(new_id(file, {room.id for room in kept}), file, digests[file]))
    return tuple(kept)


def _files_by_id(rooms: Sequence[Room], digests: Digests) -> dict[str, str]:
    """The file of each room that has one. A room that was missing chooses last."""
    files: dict[str, str] = {}
    for identity in IDENTITIES:
        taken = set(files.values())
        free = {identity(file, digests[file]): file for file in digests if file not in taken}
        for room in sorted(rooms, key=lambda room: room.missing):
            key = identity(room.file, room.digest)
            if room.id not in files and key in free:
                files[room.id] = free.pop(key)
    return files


def _found(room: Room, file: str, digests: Digests, link_count: int, report: Report) -> Room:
    if room.missing:
        report.note(f"{file} is back, with {_links(link_count)}.")
    elif file != room.file:
        report.note(f"{room.file} is now {file}, and keeps {_links(link_count)}.")
    if room.links and room.digest not in ("", digests[file]):
        report.doubt(f"{file} has changed, and keeps its links. If it was turned, move them.")
    return replace(room, file=file, digest=digests[file], missing=False)


def _count_links(room: Room, rooms: Sequence[Room]) -> int:
    """Count the links that lead from a room, and those that lead to it."""
    return len(room.links) + sum(link.to == room.id for each in rooms for link in each.links)


def _links(count: int) -> str:
    return f"its {count} link{'' if count == 1 else 's'}"


def _natural_order(file: str) -> list[str]:
    """A key by which room 2 comes before room 10."""
    parts = re.split(r"(\d+)", file.casefold())
    return [*(part.zfill(MOST_DIGITS) if part.isdecimal() else part for part in parts), file]
