"""A run over a folder, for the command and the canvas: what is due, and what became of it."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..files.atomic import require_writable_folder
from ..files.placement import is_moved_by_tags, place_like
from ..frames.frame import Frame
from ..frames.recognition import is_grey
from ..runtime.progress import Progress, check_interrupt
from ..runtime.report import Report, listed
from .contents import OUTPUT_MARK, Picture, is_inside, pair_by_name
from .fingerprints import Fingerprint
from .likeness import Likeness
from .record import RECORD, Entry, Files
from .results import Results, ResultWriter, State, Target
from .review import Review, key_of
from .summary import Summary
from .survey import FolderSource, FolderView, readable_files
from .thumbnails import Thumbnails, source_nadir

FEWEST_OTHERS = 2  # photographs that make another tour. One is a picture that was replaced.


class Task(NamedTuple):
    """A picture of each source, and the result that each sink is to make of them, by its key."""

    pictures: tuple[Picture, ...]
    targets: Mapping[str, Target]

    @property
    def label(self) -> str:
        """Its name in a summary."""
        return str(self.pictures[0].file)


class FolderJob:
    """Takes folders, paired by name, to their results. With `redo`, up-to-date ones are due too.

    Each of `groups` holds one of each source's `pictures`. Make a `Task` of each group, `plan`
    them, `begin` in turn those that are due, and `review` them all.
    """

    def __init__(self, sources: Sequence[FolderSource], redo: bool = False) -> None:
        self.sources, self.summary, self._redo = sources, Summary(), redo
        self._results: dict[Path, Results] = {}
        self._claims: dict[tuple[Path, str, str], Target] = {}
        self._surveyed: dict[str, bool] = {}
        self._tasks: Sequence[Task] = ()
        self._thumbnails: dict[str, Thumbnails] = {}  # of this run's results
        self.pictures = [self._list(source) for source in sources]
        self.groups = pair_by_name(self.pictures)
        self._name_the_unpaired()

    def plan(self, tasks: Sequence[Task], only: Task | None = None) -> list[Task]:
        """The tasks that are due, of all or of `only` one. Another tour's results are refused."""
        for task in tasks:
            for target in task.targets.values():
                self._claims.setdefault(_claim(target), target)
        due = [task for task in ([only] if only else tasks) if self._is_due(self._judge(task))]
        if any(map(self._changed_entry, due)):
            self._require_same_tour(tasks)
        for folder in {target.folder for task in due for target in task.targets.values()}:
            require_writable_folder(folder)
        if not only:
            self._tasks = tasks
            self._name_the_orphans(tasks)
        return due

    def begin(self, task: Task) -> "Attempt | None":
        """Start on a task, unless it has ceased to be due since it was planned."""
        states = self._judge(task)
        if not self._is_due(states):
            return None
        due = {key: target for key, target in task.targets.items() if states[key].is_due}
        for target in due.values():
            self._mark_if_among_sources(target.folder)
        results = {key: self._results_in(target.folder) for key, target in due.items()}
        return Attempt(self.sources, task, states, results, self._thumbnails)

    def review(self, folders: Mapping[str, Path], progress: Progress = iter) -> Path | None:
        """Add the doubts of earlier runs to the summary, and write the contact sheet.

        It shows the first sink that has spheres, and lies in that one's place among `folders`.
        """
        self._recall_doubts()
        for key, folder in folders.items():
            targets = {task.label: task.targets[key] for task in self._tasks}
            review = Review(self._source_of(key), self.summary, self._results_in, self._thumbnails)
            try:
                if sheet := review.write(folder, targets, progress):
                    return sheet
            except OSError as error:
                self.summary.notes.append(f"The contact sheet could not be written: {error}")
        return None

    def close(self) -> None:
        """Tidy the records that were written to."""
        for results in self._results.values():
            if os.access(results.folder, os.W_OK):
                results.record.compact()

    def _source_of(self, key: str) -> FolderSource:
        """The source whose pictures name the results of a sink."""
        task = self._tasks[0]
        return self.sources[task.pictures.index(task.targets[key].pictures[0])]

    def _list(self, source: FolderSource) -> tuple[Picture, ...]:
        if source.root.resolve() in map(Path.resolve, source.outputs):
            raise ValueError("The two folders are the same. Name a new one for the results.")
        pictures, left_out = source.contents()
        if not pictures:
            reasons = Summary(left_out).details()
            raise FileNotFoundError(
                " ".join([f"{source.name} holds no picture to read.", *reasons])
                + " Choose another folder."
            )
        self.summary.left_out |= {self._listed_name(source, n): why for n, why in left_out.items()}
        return pictures

    def _listed_name(self, source: FolderSource, file: object) -> str:
        return f"{source.name}/{file}" if len(self.sources) > 1 else str(file)

    def _name_the_unpaired(self) -> None:
        paired = {picture for group in self.groups for picture in group}
        for source, pictures in zip(self.sources, self.pictures, strict=True):
            unpaired = (
                self._listed_name(source, each.file) for each in pictures if each not in paired
            )
            self.summary.left_out |= dict.fromkeys(unpaired, "no single partner of that name")

    def _name_the_orphans(self, tasks: Sequence[Task]) -> None:
        """A result may outlast its source, and hold what is no longer wanted."""
        wanted = {(each.folder, each.name) for task in tasks for each in task.targets.values()}
        orphans = [
            f"{folder.name}/{file}"
            for folder, results in self._results.items()
            for name in results.record.names()
            if (folder, name) not in wanted
            for file in results.first_file_of(name)
        ]
        if orphans:
            self.summary.notes.append(
                f"Left from earlier runs, with no source in this one: {listed(orphans)}."
            )

    def _recall_doubts(self) -> None:
        """A result that is up to date is as doubtful as when it was made."""
        doubts, unknown = {}, []
        for task in self._tasks:
            pairs = zip(task.targets.values(), self.summary.states[task.label], strict=False)
            current = (target for target, state in pairs if state is State.CURRENT)
            entries = [self._results_in(target.folder).entry(target) for target in current]
            earlier = [entry.doubts for entry in entries if entry]
            lines = chain(self.summary.doubts.get(task.label, ()), *filter(None, earlier))
            doubts[task.label] = list(dict.fromkeys(lines))
            if None in earlier:
                unknown.append(task.label)
        self.summary.doubts = doubts
        if unknown:
            self.summary.notes.append(f"Made with no record of their warnings: {listed(unknown)}.")

    def _results_in(self, folder: Path) -> Results:
        if folder not in self._results:
            self._results[folder] = Results(folder)
            if self._results[folder].record.is_damaged:
                self.summary.notes.append(
                    f"{folder.name}/{RECORD} was damaged. Results that it no longer lists are kept."
                )
        return self._results[folder]

    def _judge(self, task: Task) -> dict[str, State]:
        check_interrupt()
        states = {key: self._state(target) for key, target in task.targets.items()}
        self.summary.states[task.label] = list(states.values()) or [State.NEW]
        return states

    @staticmethod
    def _is_due(states: Mapping[str, State]) -> bool:
        """A task with no target has nothing that could show it to be done."""
        return not states or any(state.is_due for state in states.values())

    def _state(self, target: Target) -> State:
        if self._claims[_claim(target)].pictures != target.pictures:
            return State.NAME_TAKEN
        results = self._results_in(target.folder)
        state = results.state(target, self._redo, self._is_as_surveyed)
        if state is State.CURRENT:
            results.restamp(target)
        return state

    def _is_as_surveyed(self, seen: Fingerprint) -> bool:
        if seen.digest not in self._surveyed:
            matches = (seen.matches(readable_files(pictures)) for pictures in self.pictures)
            self._surveyed[seen.digest] = any(matches)
        return self._surveyed[seen.digest]

    def _earlier(self, task: Task) -> tuple[Target, Entry] | None:
        """The first of a task's targets that has a recorded result in its place, and its entry."""
        for target in task.targets.values():
            if entry := self._results_in(target.folder).predecessor(target):
                return target, entry
        return None

    def _changed_entry(self, task: Task) -> tuple[Target, Entry] | None:
        """`_earlier`, if that result was made from another source."""
        earlier = self._earlier(task)
        return earlier if earlier and not earlier[1].source.matches(earlier[0].sources) else None

    def _require_same_tour(self, tasks: Sequence[Task]) -> None:
        """Refuse to replace results if most of them were made from other photographs.

        The changed sources are read only for as long as the majority is open.
        """
        changed = {task.label: pair for task in tasks if (pair := self._changed_entry(task))}
        recorded = [pair[1].likeness for task in tasks if (pair := self._earlier(task))]
        majority = max(FEWEST_OTHERS, len(recorded) // 2 + 1)
        others: list[str] = []
        for index, (label, (target, _)) in enumerate(changed.items()):
            if len(others) + len(changed) - index < majority:
                return
            if not self._is_among(target.pictures[0], recorded):
                others.append(label)
            if len(others) == majority:
                raise FileExistsError(
                    f"The folder {target.folder.name} holds the results of another tour: they were "
                    f"made from other photographs than {listed(others)}. Nothing was changed. "
                    "Save to another folder, or move or delete those results."
                )

    def _is_among(self, picture: Picture, recorded: list[Likeness | None]) -> bool:
        check_interrupt()
        try:
            likeness = Likeness.of(self.sources[0].read(picture.path, Report()))
        except (OSError, ValueError):
            return True  # It fails in its turn, and so replaces nothing.
        return None in recorded or likeness.is_among([each for each in recorded if each])

    def _mark_if_among_sources(self, folder: Path) -> None:
        """Keep a later run, with another output, from taking these results for sources."""
        if is_inside(folder, (source.root for source in self.sources)):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / OUTPUT_MARK).touch()


class Attempt:
    """The work on one task: `load` its pictures, `show` each result, and give it to its writer.

    Only the targets that are due have one of `writers`. `states` say why the others have none.
    The thumbnails of each finished result are added to `thumbnails`.
    """

    def __init__(
        self,
        sources: Sequence[FolderSource],
        task: Task,
        states: Mapping[str, State],
        results: Mapping[str, Results],
        thumbnails: dict[str, Thumbnails],
    ) -> None:
        self.task, self.states = task, states
        self._views = [FolderView(*pair) for pair in zip(sources, task.pictures, strict=True)]
        self._likenesses: dict[Picture, Likeness] = {}
        self._sources, self._thumbnails = sources, thumbnails
        self._nadirs: dict[Picture, str] = {}
        self._shown: dict[str, Thumbnails | None] = {}  # by target
        self._doubts: tuple[str, ...] | None = None
        self.writers: dict[str, ResultWriter] = {}
        for key, own in results.items():
            target = task.targets[key]
            source = Fingerprint.of(target.sources)  # first, so that a later change shows
            self.writers[key] = ResultWriter(own, target, partial(self._entry, key, source))

    def load(self, index: int, report: Report) -> Frame:
        """The task's picture in the source with that index."""
        frame = self._views[index].load(report)
        picture = self.task.pictures[index]
        self._likenesses[picture] = Likeness.of(frame)
        if any(writer.target.pictures[0] == picture for writer in self.writers.values()):
            self._nadirs[picture] = source_nadir(frame, self._sources[index].kind)
        is_untagged = not frame.metadata.placement
        if self._views[1:] and is_untagged and (frame.encoding.is_data or is_grey(frame.pixels)):
            return self._placed_like_partner(frame, index, report)
        return frame

    def show(self, key: str, result: Frame) -> None:
        """Take a target's thumbnails for the contact sheet, before its writer finishes."""
        before = self._nadirs.get(self.task.targets[key].pictures[0], "")
        self._shown[key] = Thumbnails.of(before, result)

    def keep_doubts(self, doubts: Sequence[str]) -> None:
        """Record the task's warnings with its results, whether they are finished yet or not."""
        self._doubts = tuple(doubts)
        for writer in self.writers.values():
            writer.add_doubts(self._doubts)

    def _placed_like_partner(self, drawing: Frame, index: int, report: Report) -> Frame:
        """A mask or map with no 360 tags was drawn on its partner's file, so it follows those."""
        partners = (view.load(Report()) for k, view in enumerate(self._views) if k != index)
        photo = next((each for each in partners if is_moved_by_tags(drawing, each)), None)
        if photo is None:
            return drawing
        report.note("It has no 360 tags, so it was levelled and placed by its partner's.")
        return place_like(drawing, photo, Report())

    def _entry(self, key: str, source: Fingerprint, files: Files) -> Entry:
        target, shown = self.task.targets[key], self._shown.get(key)
        if shown and files:
            self._thumbnails[key_of(source, next(iter(files.values())))] = shown
        surveyed = tuple(view.seen for view in self._views if view.seen)
        likeness = self._likenesses.get(target.pictures[0])
        is_sphere = shown is not None
        return Entry(
            source, target.settings, dict(files), likeness, surveyed, self._doubts, is_sphere
        )


def _claim(target: Target) -> tuple[Path, str, str]:
    return target.folder, target.name.casefold(), target.variant.casefold()
