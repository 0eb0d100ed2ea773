"""A folder as a source of frames, each of which lets a step look at the others."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ..choices import AUTO
from ..frames.folder import Finding
from ..frames.frame import Frame
from ..runtime.progress import check_interrupt
from ..runtime.report import Report
from .contents import Contents, Picture, files_of, scan
from .fingerprints import Fingerprint

Read = Callable[[Path, Report], Frame]
KEPT_SURVEYS = 16


@dataclass(frozen=True)
class FolderSource:
    """The pictures under `root`, as `read` gives them. `outputs` and `bounds` are `scan`'s.

    `kind` is the projection that the user says they have.
    """

    root: Path
    name: str
    read: Read
    outputs: tuple[Path, ...] = ()
    bounds: tuple[Path, ...] = ()
    kind: str = AUTO

    def contents(self) -> Contents:
        """What the folder holds now."""
        return scan(self.root, self.outputs, self.bounds)


class FolderView:
    """The `Folder` of one picture. `seen` is the state of all the pictures at a survey."""

    def __init__(self, source: FolderSource, picture: Picture) -> None:
        self.name, self.subfolder = source.name, picture.subfolder
        self.seen: Fingerprint | None = None
        self._source, self._picture = source, picture

    def load(self, report: Report) -> Frame:
        """The picture, with this as its folder."""
        frame = self._source.read(self._picture.path, report)
        return frame.with_metadata(name=self._picture.name, folder=self)

    def survey(
        self, measure: Callable[[Frame], Finding | None], enough: int | None = None
    ) -> Mapping[str, Finding]:
        """What `measure` finds in each picture, as `Folder.survey` describes."""
        pictures = self._source.contents().pictures
        self.seen = Fingerprint.of(readable_files(pictures), self.seen)
        return _findings(pictures, self.seen, self._source.read, measure, enough)


def readable_files(pictures: tuple[Picture, ...]) -> list[Path]:
    """All the files on which a survey of these pictures depends."""
    files = (file for picture in pictures for file in files_of(picture.path))
    return [file for file in files if os.access(file, os.R_OK)]


@lru_cache(maxsize=KEPT_SURVEYS)
def _findings(
    pictures: tuple[Picture, ...],
    _state: Fingerprint,
    read: Read,
    measure: Callable[[Frame], Any],
    enough: int | None,
) -> Mapping[str, Any]:
    findings: dict[str, Any] = {}
    for picture in pictures:
        check_interrupt()
        if (finding := _finding(picture.path, read, measure)) is not None:
            findings[str(picture.file)] = finding
        if len(findings) == enough:
            break
    return MappingProxyType(findings)


def _finding(path: Path, read: Read, measure: Callable[[Frame], Finding | None]) -> Finding | None:
    try:
        frame = read(path, Report())
    except (OSError, ValueError):
        return None
    return measure(frame)
