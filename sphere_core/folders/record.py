"""The record, beside a folder's results, of what each was made from.

It is a journal of JSON lines, so that one more result costs one more line. A line that is cut off
or damaged counts for nothing, which at worst leaves a result unknown, and so untouched.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..files.text import write_text
from .fingerprints import Fingerprint
from .likeness import Likeness

RECORD = ".omnipano-results.jsonl"
VERSION = 1

Files = Mapping[str, Fingerprint]  # by name


@dataclass(frozen=True)
class Entry:
    """One finished result. `surveyed` are the states of the folders that its steps looked at.

    `doubts` are the warnings that it was made with. They, and `is_sphere`, are None if unknown.
    """

    source: Fingerprint
    settings: str
    files: Files
    likeness: Likeness | None = None
    surveyed: tuple[Fingerprint, ...] = ()
    doubts: tuple[str, ...] | None = None
    is_sphere: bool | None = None


class Record:
    """The entries of one folder, by a result's name and then by its variant, such as its format.

    Files are announced before they take their names, so that those of a killed run are known too.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / RECORD
        self._read()

    def refresh(self) -> None:
        """Read the record again if another run has written to it."""
        if self._status() != self._last_status:
            self._read()

    def names(self) -> list[str]:
        """Those of the finished results."""
        return sorted(self._entries)

    def entries(self, name: str) -> Mapping[str, Entry]:
        """The finished results of one name, by variant."""
        return self._entries.get(name, {})

    def is_unfinished(self, name: str, variant: str) -> bool:
        """Whether a result was begun, and never finished."""
        return variant in self._announced.get(name, {})

    def written(self, name: str, variant: str | None = None) -> list[tuple[str, Fingerprint]]:
        """Each file that was written for one variant of a name, or for any."""
        finished = ((own, entry.files.items()) for own, entry in self.entries(name).items())
        lists = [*finished, *self._announced.get(name, {}).items()]
        return [file for own, files in lists if variant in (None, own) for file in files]

    def announce(self, name: str, variant: str, files: Files) -> None:
        """Say which files are about to take their names."""
        self._append(_announcement(name, variant, files))

    def finish(self, name: str, variant: str, entry: Entry) -> None:
        """Put an entry in place of its earlier one, and of what was announced for it."""
        self._append(_entry_line(name, variant, entry))

    def compact(self) -> None:
        """Drop the lines that no longer count, once they are half of all or any is damaged."""
        self.refresh()
        lines = list(self._live_lines())
        if self.is_damaged or 0 < 2 * len(lines) <= self._line_count:
            write_text(self.path, "".join(map(_as_text, lines)), replace=True)
            self._read()

    def _live_lines(self) -> Iterator[dict[str, Any]]:
        for name, entries in self._entries.items():
            yield from (_entry_line(name, variant, entry) for variant, entry in entries.items())
        for name, announced in self._announced.items():
            for variant, files in announced.items():
                yield from (_announcement(name, variant, dict([file])) for file in files)

    def _status(self) -> tuple[int, ...]:
        if not self.path.is_file():
            return ()
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns, status.st_ino

    def _read(self) -> None:
        self._entries = defaultdict[str, dict[str, Entry]](dict)
        self._announced = defaultdict[str, dict[str, list[tuple[str, Fingerprint]]]](dict)
        status = self._status()
        content = self.path.read_bytes() if status else b""
        lines = content.splitlines()
        self.is_damaged = sum(map(self._take, lines)) < len(lines)
        self._line_count, self._last_status = len(lines), status
        self._ends_in_a_break = not content or content.endswith(b"\n")

    def _take(self, text: bytes) -> bool:
        """Follow one line, and say whether it was sound."""
        try:
            line = json.loads(text)
            is_newer = line["version"] > VERSION
            if not is_newer:
                self._follow(line)
        except (ValueError, LookupError, TypeError, AttributeError):
            return False
        if is_newer:
            raise ValueError(
                f"{self.path} has version {line['version']}, so a newer omnipano made these "
                "results. Update omnipano, or choose another folder for the results."
            )
        return True

    def _follow(self, line: Mapping[str, Any]) -> None:
        name, variant = line["name"], line["variant"]
        if "announced" in line:
            files = _parse_files(line["announced"])
            self._announced[name].setdefault(variant, []).extend(files.items())
        else:
            self._entries[name][variant] = _parse_entry(line)
            self._announced[name].pop(variant, None)

    def _append(self, line: dict[str, Any]) -> None:
        self.refresh()
        with self.path.open("ab") as file:
            file.write((("" if self._ends_in_a_break else "\n") + _as_text(line)).encode())
            file.flush()
            os.fsync(file.fileno())
        self._follow(line)
        self._line_count += 1
        self._ends_in_a_break, self._last_status = True, self._status()


def _as_text(line: dict[str, Any]) -> str:
    return json.dumps({"version": VERSION, **line}) + "\n"


def _announcement(name: str, variant: str, files: Files) -> dict[str, Any]:
    return {"name": name, "variant": variant, "announced": _files_as_json(files)}


def _entry_line(name: str, variant: str, entry: Entry) -> dict[str, Any]:
    likeness = entry.likeness and {
        "look": f"{entry.likeness.hash:x}",
        "taken": entry.likeness.taken,
    }
    return {
        "name": name,
        "variant": variant,
        "source": asdict(entry.source),
        "settings": entry.settings,
        "files": _files_as_json(entry.files),
        "likeness": likeness,
        "surveyed": [asdict(each) for each in entry.surveyed],
        "doubts": entry.doubts,
        "is_sphere": entry.is_sphere,
    }


def _files_as_json(files: Files) -> dict[str, Any]:
    return {name: asdict(fingerprint) for name, fingerprint in files.items()}


def _parse_entry(line: Mapping[str, Any]) -> Entry:
    likeness, doubts = line["likeness"], line.get("doubts")
    return Entry(
        Fingerprint(**line["source"]),
        line["settings"],
        _parse_files(line["files"]),
        Likeness(int(likeness["look"], 16), likeness["taken"]) if likeness else None,
        tuple(Fingerprint(**each) for each in line["surveyed"]),
        None if doubts is None else tuple(map(str, doubts)),
        line.get("is_sphere"),
    )


def _parse_files(files: Mapping[str, Any]) -> Files:
    if any(Path(name).name != name for name in files):
        raise ValueError("A record names only the files beside it.")
    return {name: Fingerprint(**fields) for name, fields in files.items()}
