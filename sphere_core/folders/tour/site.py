"""Build a tour's static site, and redo only the rooms that have changed."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...files.atomic import locked, require_writable_folder
from ...files.page import view_fields
from ...files.player import DOCTYPE, player_page
from ...files.text import write_text
from ...runtime.progress import Progress
from ...runtime.report import Report, listed
from ..contents import OUTPUT_MARK, PLAN_FILE, is_inside, scan
from ..fingerprints import digest_of
from .pictures import (
    RoomRecord,
    count_records,
    finished_record,
    read_sphere,
    remove_other_pictures,
    write_pictures,
)
from .plan import Plan, Room
from .source import Tour, TourFolder

INDEX = "index.html"
SEAL = "<!-- omnipano tour 1 {id} {digest} -->"  # after the doctype, with a digest of the rest
SEAL_PATTERN = SEAL.format(id=r"(?P<id>[\w-]+)", digest=r"(?P<digest>\w+)")
SEALED = re.compile(f"{DOCTYPE}{SEAL_PATTERN}(?P<body>.*)", re.DOTALL)


class BuiltSite(NamedTuple):
    """A site's `page`, and the files of the pictures that `failed` and are left out."""

    page: Path
    failed: list[str]


def plan_path_for(root: Path, site: Path) -> Path:
    """A plan lies with its pictures. That of a folder which can't be written lies in the site."""
    beside, in_site = root / PLAN_FILE, site / PLAN_FILE
    stays_in_site = in_site.exists() or not os.access(root, os.W_OK)
    return in_site if stays_in_site and not beside.exists() else beside


def build_site(
    folder: TourFolder, site: Path, title: str, report: Report, progress: Progress = iter
) -> BuiltSite:
    """Write or update a site. A `title` replaces the plan's. A bad picture stops no other."""
    require_writable_folder(site)
    _require_no_originals(site, folder.root)
    _require_own_site(site, folder)
    site.mkdir(parents=True, exist_ok=True)
    with locked(site, f"Another run is writing to {site}. Wait until it has ended."):
        if is_inside(site, [folder.root]):
            (site / OUTPUT_MARK).touch()
        tour = folder.update(title, report)
        present = tour.plan.present_rooms
        due = [room for room in present if not finished_record(site, room.digest)]
        failed = []
        for room in progress(due):
            if not _build_room(site, room, tour, report):
                failed.append(room.file)
        records = _finished_records(site, present)
        rooms = [room for room in present if room.id in records]
        if not rooms:
            raise ValueError(f"No picture can be a room. {report.doubts[-1]}")
        shown = [_page_room(room, records) for room in rooms]
        page_title = tour.plan.title or folder.root.resolve().name
        _write_index(site, tour.plan, page_title, shown)
        remove_other_pictures(site, [room.digest for room in rooms])
    for room in rooms:
        for doubt in records[room.id]["doubts"]:
            report.doubt(f"Check {room.file}: {doubt}")
    _summarise(shown, len(due) - len(failed), report)
    return BuiltSite(site / INDEX, failed)


def _require_no_originals(site: Path, root: Path) -> None:
    """Refuse the tour's own folder, one above it, and a subfolder that holds some of its rooms."""
    is_earlier_site = (site / INDEX).exists() or (site / OUTPUT_MARK).exists()
    is_plain_subfolder = site.is_dir() and is_inside(site, [root]) and not is_earlier_site
    if is_inside(root, [site]) or (is_plain_subfolder and scan(site).pictures):
        raise ValueError(
            f"{site} holds the original pictures, which would be published with their tags. "
            "Choose a new folder for the site."
        )


def _require_own_site(site: Path, folder: TourFolder) -> None:
    """Refuse to replace a page that the user wrote or edited, or that of another tour.

    A plan that lies in the site has that site's id whichever folder is given, so it proves nothing.
    """
    plan = folder.read(Report()).plan
    index = site / INDEX
    if not index.exists():
        return
    sealed = SEALED.fullmatch(index.read_text(encoding="utf-8", errors="replace"))
    if not sealed or sealed["digest"] != digest_of(sealed["body"]):
        raise FileExistsError(
            f"{index} was edited, or is no tour's page. Move or delete it, or choose another "
            "folder for the site."
        )
    has_same_id = sealed["id"] == plan.id and not is_inside(folder.plan_path, [site])
    shared = {room.digest for room in plan.present_rooms if finished_record(site, room.digest)}
    shares_most_rooms = 2 * len(shared) > count_records(site)
    if not (has_same_id or shares_most_rooms):
        raise FileExistsError(
            f"{site} holds another tour. Choose another folder for the site. To replace that "
            f"tour, delete its {INDEX}."
        )


def _build_room(site: Path, room: Room, tour: Tour, report: Report) -> bool:
    """Write a room's pictures, or else say why its source can't be one."""
    own = Report()
    try:
        sphere = read_sphere(tour.paths[room.file], own)
    except (OSError, ValueError) as error:
        report.doubt(f"Left out, with its links: {error}")
        return False
    write_pictures(site, room.digest, sphere, own.doubts)
    return True


def _finished_records(site: Path, rooms: Sequence[Room]) -> dict[str, RoomRecord]:
    """The record of each room whose pictures are in the site, by its id."""
    records = {room.id: finished_record(site, room.digest) for room in rooms}
    return {room_id: record for room_id, record in records.items() if record}


def _page_room(room: Room, records: Mapping[str, RoomRecord]) -> dict[str, Any]:
    """A room as the page reads it, with its links to those rooms that have pictures."""
    record = records[room.id]
    return {
        "id": room.id,
        "title": room.label,
        "view": view_fields(room.view) if room.view else record["view"],
        "hasChosenView": room.view is not None,
        "links": [link._asdict() for link in room.links if link.to in records],
        **{name: record[name] for name in ("coverage", "levels", "script")},
    }


def _write_index(site: Path, plan: Plan, title: str, rooms: Sequence[Mapping[str, Any]]) -> None:
    """Write the sealed page. An unchanged one keeps its date, so it is not uploaded again."""
    body = player_page({"title": title, "rooms": rooms}).removeprefix(DOCTYPE)
    page = DOCTYPE + SEAL.format(id=plan.id, digest=digest_of(body)) + body
    index = site / INDEX
    if not index.exists() or index.read_text(encoding="utf-8") != page:
        write_text(index, page, replace=True)


def _summarise(rooms: Sequence[Mapping[str, Any]], made: int, report: Report) -> None:
    targets = [link["to"] for room in rooms for link in room["links"]]
    unreached = [room["title"] for room in rooms[1:] if room["id"] not in targets]
    if targets and unreached:
        report.note(f"No link leads to: {listed(unreached)}. Visitors reach them by the room list.")
    report.note(
        f"Rooms: {len(rooms)}, of which {made} were encoded in this run. Links: {len(targets)}."
    )
