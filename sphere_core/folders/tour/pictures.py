"""A room's pictures in a site: a small one to open on, and sharper ones to follow.

Their names come from the source's content. So a renamed room is not redone, and no browser's cache
shows an old picture.
"""

import json
import re
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor

from ...files.atomic import write_files
from ...files.page import SCREEN_WIDTH, data_url, framing_of, limit_width, screen_jpeg
from ...files.publishing import fit_range
from ...files.reading import Reading
from ...frames.frame import Encoding, Frame
from ...runtime.progress import check_interrupt
from ...runtime.report import Report

FOLDER = "rooms"
VERSION = 1  # of the records. Raise it when the pictures would differ, and all are redone.
KEY_DIGITS = 16
OWN_FILE = re.compile(rf"([0-9a-f]{{{KEY_DIGITS}}})(-\w+-(left|right)\.jpg|\.js|\.json)")
EYES = ("left", "right")
SAFE_WIDTH = 4096  # a texture that any phone takes
QUALITY = 85
OPENING_WIDTHS = (2048, 1024)  # the first that fits is taken
OPENING_QUALITY = 70
OPENING_BYTES = 340_000  # With the page, of 595 kB and up to 100 rooms, that is under 1 MB.

RoomRecord = dict[str, Any]  # a room's `levels`, `script`, `view` and `coverage`, and its `doubts`


class EncodedLevel(NamedTuple):
    """A room at one `width`, as one of the `jpegs` for each eye."""

    width: int
    jpegs: list[bytes]


def finished_record(site: Path, digest: str) -> RoomRecord | None:
    """The record of a source's pictures, if the site has them all."""
    try:
        record: RoomRecord = json.loads(_record_path(site, digest).read_bytes())
        files = [record["script"], *(eye for level in record["levels"] for eye in level["eyes"])]
        is_whole = record["version"] == VERSION and all((site / file).is_file() for file in files)
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return record if is_whole else None


def count_records(site: Path) -> int:
    """The number of different pictures that a site shows."""
    return sum(1 for path in site.glob(f"{FOLDER}/*.json") if OWN_FILE.fullmatch(path.name))


def read_sphere(path: Path, report: Report) -> Frame:
    """A room's picture or pair, placed by its tags and with its values in 0..1."""
    frame = Reading(both_eyes=True).placed(path, report)
    frame.require_sphere(path.name)
    if frame.encoding is Encoding.DISTANCE:
        raise ValueError(f"{path.name} is a depth map, not a room. Move it out of the folder.")
    return fit_range([frame], False, Report())(frame)


def write_pictures(site: Path, digest: str, sphere: Frame, doubts: list[str]) -> RoomRecord:
    """Write a room's pictures, which hold no tags, and give their record."""
    stem = f"{FOLDER}/{digest[:KEY_DIGITS]}"
    levels = _levels(sphere.flattened().display_values())
    contents: dict[str, bytes] = {}
    listed = []
    for name, (width, jpegs) in levels.items():
        files = {f"{stem}-{name}-{eye}.jpg": jpeg for eye, jpeg in zip(EYES, jpegs, strict=False)}
        contents |= files
        listed.append({"width": width, "eyes": list(files)})
    record = {"version": VERSION, "levels": listed, "script": f"{stem}.js", "doubts": doubts}
    record |= framing_of(sphere)
    contents[f"{stem}.js"] = _script(levels["sharp"])
    contents[f"{stem}.json"] = json.dumps(record).encode()
    writers = {site / name: partial(Path.write_bytes, data=data) for name, data in contents.items()}
    write_files(writers, replace=True)
    return record


def remove_other_pictures(site: Path, digests: Collection[str]) -> None:
    """Delete the files of all sources but these, so that a removed room is not published."""
    keys = {digest[:KEY_DIGITS] for digest in digests}
    for path in (site / FOLDER).iterdir():
        if (own := OWN_FILE.fullmatch(path.name)) and own[1] not in keys:
            path.unlink()


def _record_path(site: Path, digest: str) -> Path:
    return site / FOLDER / f"{digest[:KEY_DIGITS]}.json"


def _levels(eyes: Tensor) -> dict[str, EncodedLevel]:
    """Spheres (eyes, 3, H, W) at each size by its name, smallest first."""
    full = limit_width(eyes, SCREEN_WIDTH)
    safe = limit_width(full, SAFE_WIDTH)
    levels = {"sharp": _encoded(safe, QUALITY)}
    if full is not safe:
        levels["full"] = _encoded(full, QUALITY)
    opening = levels["sharp"]
    for width in OPENING_WIDTHS:
        if len(opening.jpegs[0]) > OPENING_BYTES:
            opening = _encoded(limit_width(safe, width), OPENING_QUALITY)
    return levels if opening is levels["sharp"] else {"opening": opening, **levels}


def _encoded(eyes: Tensor, quality: int) -> EncodedLevel:
    check_interrupt()
    jpegs = [screen_jpeg(eye, quality=quality) for eye in eyes.split(1)]
    return EncodedLevel(eyes.shape[-1], jpegs)


def _script(level: EncodedLevel) -> bytes:
    """A level for a page that is opened from the disk, where WebGL takes no other file."""
    fields = {"width": level.width, "eyes": list(map(data_url, level.jpegs))}
    return f"document.currentScript.level = {json.dumps(fields)};\n".encode()
