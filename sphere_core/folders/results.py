"""Judge one picture's result against its record, and write it in place of an earlier one."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from pathlib import Path

from ..files.atomic import Writer, write_files
from .contents import Picture, files_of
from .fingerprints import Fingerprint
from .record import Entry, Files, Record

NUMBER = "_#####_"  # stands for the counter in the name of a numbered file
COUNTER = re.compile(r"_(\d{5,})_(?!(?:.*_)?\d{5,}_)")  # the last, as a stem may have its like


class State(Enum):
    """How a result stands."""

    NEW = "not made yet"
    CURRENT = "up to date"
    FORCED = "it was asked for"
    SOURCE_CHANGED = "the source changed"
    SETTINGS_CHANGED = "the settings changed"
    FOLDER_CHANGED = "the folder's other pictures changed"
    INCOMPLETE = "a file was missing"
    EDITED = "the result was edited since"
    EDITED_AND_STALE = "the result is out of date, but was edited since"
    UNRECORDED = "the result has no record of how it was made"
    NAME_TAKEN = "another picture's result has that name"

    @property
    def is_blocked(self) -> bool:
        """Whether a result is wanted, but a file that must stay is in its way."""
        return self in (State.EDITED_AND_STALE, State.UNRECORDED, State.NAME_TAKEN)

    @property
    def is_due(self) -> bool:
        """Whether the result is to be made."""
        return not self.is_blocked and self not in (State.CURRENT, State.EDITED)


@dataclass(frozen=True)
class Target:
    """The result that is wanted of some `pictures`, of which the first gives it its `name`.

    Results of one name and another `variant` lie side by side. `files` are the names that it may
    take, as far as they are known beforehand, and `settings` is a digest.
    """

    pictures: tuple[Picture, ...]
    folder: Path
    name: str
    variant: str
    files: tuple[str, ...]
    settings: str

    @property
    def sources(self) -> list[Path]:
        """The files that it is made from."""
        return [file for picture in self.pictures for file in files_of(picture.path)]

    @property
    def is_numbered(self) -> bool:
        """Whether its files have a counter in their names."""
        return self.variant.startswith(NUMBER)


class Results:
    """The results in one folder, during one run."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.record = folder, Record(folder)
        self.fresh = set[str]()  # the files of this run, which nothing may replace

    def state(self, target: Target, redo: bool, is_current: Callable[[Fingerprint], bool]) -> State:
        """How a result stands. `is_current` judges the state of a folder that was surveyed."""
        self.record.refresh()
        entry = self.entry(target)
        recorded = self._recorded_files(target)
        foreign = {file for file in self._occupants(target) if not self.is_ours(target, file)}
        can_take_next_number = redo and target.is_numbered
        if foreign - recorded and not can_take_next_number:
            return State.UNRECORDED
        if not recorded:
            return State.NEW
        change = self._change(target, entry, foreign, is_current) if entry else State.INCOMPLETE
        if foreign and not can_take_next_number:
            return State.EDITED_AND_STALE if change or redo else State.EDITED
        return change or (State.FORCED if redo else State.CURRENT)

    def entry(self, target: Target) -> Entry | None:
        """The record of a target's finished result, if it has one."""
        return self.record.entries(target.name).get(target.variant)

    def amend(self, target: Target, entry: Entry) -> None:
        """Record more of a finished result, unless it was begun anew or the record is read-only."""
        self.record.refresh()
        earlier = self.entry(target)
        is_same_result = earlier is not None and earlier.files == entry.files
        is_begun_anew = self.record.is_unfinished(target.name, target.variant)
        if is_same_result and not is_begun_anew and os.access(self.record.path, os.W_OK):
            self.record.finish(target.name, target.variant, entry)

    def is_ours(self, target: Target, file: str, variant: str | None = None) -> bool:
        """Whether a file is just as it was written for a target's name, in one variant or any."""
        written = self.record.written(target.name, variant)
        return any(name == file and known.matches([self.folder / file]) for name, known in written)

    def predecessor(self, target: Target) -> Entry | None:
        """The entry whose files the target would replace."""
        entries, occupants = self.record.entries(target.name), self._occupants(target)
        own_first = sorted(entries, key=lambda variant: variant != target.variant)
        return next((entries[v] for v in own_first if occupants & entries[v].files.keys()), None)

    def first_file_of(self, name: str) -> list[str]:
        """A file of each finished result of a name, if it is still there."""
        firsts = (next(iter(entry.files), "") for entry in self.record.entries(name).values())
        return [file for file in firsts if (self.folder / file).is_file()]

    def restamp(self, target: Target) -> None:
        """Record the stamps of files that were copied or touched, to spare reading them again."""
        entry = self.record.entries(target.name)[target.variant]
        source = Fingerprint.of(target.sources, entry.source)
        files = {n: Fingerprint.of([self.folder / n], known) for n, known in entry.files.items()}
        pairs = zip((source, *files.values()), (entry.source, *entry.files.values()), strict=True)
        if any(new.stamp != old.stamp for new, old in pairs):
            self.amend(target, replace(entry, source=source, files=files))

    def _change(
        self,
        target: Target,
        entry: Entry,
        edited: set[str],
        is_current: Callable[[Fingerprint], bool],
    ) -> State | None:
        """What has made a result stale, if anything but the user's own edits has."""
        if not entry.source.matches(target.sources):
            return State.SOURCE_CHANGED
        if entry.settings != target.settings:
            return State.SETTINGS_CHANGED
        if not all(map(is_current, entry.surveyed)):
            return State.FOLDER_CHANGED
        unedited = entry.files.keys() - edited
        is_whole = all(entry.files[file].matches([self.folder / file]) for file in unedited)
        if not is_whole or self.record.is_unfinished(target.name, target.variant):
            return State.INCOMPLETE
        return None

    def _recorded_files(self, target: Target) -> set[str]:
        written = self.record.written(target.name, target.variant)
        return {file for file, _ in written if (self.folder / file).exists()}

    def _occupants(self, target: Target) -> set[str]:
        """The files that were written for a target, and any others that have its names."""
        recorded, names = self._recorded_files(target), list(target.files)
        if target.is_numbered:
            names = [] if recorded else [file for name in names for file in self._numbered[name]]
        return recorded | {name for name in names if os.path.lexists(self.folder / name)}

    @cached_property
    def _numbered(self) -> Mapping[str, list[str]]:
        """The folder's numbered files, by their names with `NUMBER` for the counter."""
        files = defaultdict(list)
        for path in self.folder.glob("*"):
            files[COUNTER.sub(NUMBER, path.name)].append(path.name)
        return files


class ResultWriter:
    """Writes a target's files, and replaces only unchanged results of ours.

    `describe` gives the result's entry, for the files that it ends up with.
    """

    def __init__(
        self, results: Results, target: Target, describe: Callable[[Files], Entry]
    ) -> None:
        self.target, self._results, self._describe = target, results, describe
        self._earlier = results.record.written(target.name, target.variant)
        self._files: dict[str, Fingerprint] = {}
        self.entry: Entry | None = None  # once it is finished

    @property
    def first_number(self) -> int | None:
        """The counter at which the earlier result began, if there is one."""
        counters = (COUNTER.search(file) for file, _ in self._earlier)
        return min((int(counter[1]) for counter in counters if counter), default=None)

    def can_write(self, path: Path) -> bool:
        """Whether a name is free, or is that of a file which this result supersedes."""
        if not os.path.lexists(path):
            return True
        variant = self.target.variant if self.target.is_numbered else None
        is_fresh = path.name in self._results.fresh
        return not is_fresh and self._results.is_ours(self.target, path.name, variant)

    def write(self, writers: Mapping[Path, Writer]) -> None:
        """Write the files of one picture."""
        write_files(writers, replace=True, before_naming=self._announce)
        self._files |= {path.name: Fingerprint.of([path]) for path in writers}
        self._results.fresh.update(path.name for path in writers)

    def finish(self) -> None:
        """Record the result, and delete the stale files of the one that it has replaced."""
        has_replaced = any(file in self._files for file, _ in self._earlier)
        for file, known in self._earlier if has_replaced else ():
            path = self.target.folder / file
            if file not in self._results.fresh and known.matches([path]):
                path.unlink()
        self.entry = self._describe(self._files)
        self._results.record.finish(self.target.name, self.target.variant, self.entry)

    def add_doubts(self, doubts: tuple[str, ...]) -> None:
        """Record the warnings of a finished result, which were not known when it was written."""
        if self.entry:
            self._results.amend(self.target, replace(self.entry, doubts=doubts))

    def _announce(self, drafts: Mapping[Path, Path]) -> None:
        for path in drafts:
            if not self.can_write(path):
                raise FileExistsError(f"{path.name} is in the way. Move it, and run again.")
        files = {path.name: Fingerprint.of([draft]) for path, draft in drafts.items()}
        self._results.record.announce(self.target.name, self.target.variant, files)
