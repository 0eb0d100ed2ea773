"""One press of Run on a folder: a prompt for each picture that is due, and one for the report."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import folder_paths

from ...sphere_core.choices import AUTO, HOLDS
from ...sphere_core.files.reading import Reading
from ...sphere_core.folders.contents import Picture, is_inside
from ...sphere_core.folders.job import Attempt, FolderJob, Task
from ...sphere_core.folders.survey import FolderSource
from ...sphere_core.frames.frame import Frame
from ...sphere_core.runtime.report import Report, listed
from ..host.folders.pictures import folder_path, host_folders
from ..host.progress import progress
from ..host.prompts import (
    Prompt,
    constant_inputs,
    is_link,
    outcome_of,
    queue_copy,
    running_id,
    running_outputs,
    running_prompt,
    upstream,
    waiting_ids,
)
from .destinations import Destination
from .settings import LOAD_FOLDER, SAVE, folder_loaders, settings_digest

# Each is one object, so that a survey's findings serve the next run too.
READINGS = {holds: Reading(holds) for holds in HOLDS}
UNTRACKED = (
    "No record is kept of the files of Save #{}, so each run saves them anew and puts them on no "
    "contact sheet. To keep one, give it a prefix such as tour/%folder%/%name%, on the node itself."
)


class Choice(NamedTuple):
    """The inputs of one Load Folder."""

    folder: str
    skip_done: bool
    file: str
    holds: str


class Ending(NamedTuple):
    """The summary's lines, with its headline first, and the contact sheet in the output folder."""

    lines: list[str]
    sheet: Path | None


class _Sink(NamedTuple):
    """A Save whose results are recorded. `loaders` index the run's, the naming one first."""

    destination: Destination
    loaders: list[int]
    settings: str


class FolderRun:
    """Plans the running prompt's work for its Load Folders, given by id, and queues the rest."""

    def __init__(self, choices: Mapping[str, Choice]) -> None:
        self.loaders = list(choices)
        self._sinks, untracked = _sinks(running_prompt(), self.loaders)
        sources = [source_of(choice, list(self._sinks.values())) for choice in choices.values()]
        is_single = any(choice.file for choice in choices.values())
        redo = is_single or not all(choice.skip_done for choice in choices.values())
        self._job = FolderJob(sources, redo)
        self._summary = self._job.summary
        self._summary.notes += [UNTRACKED.format(save_id) for save_id in untracked]
        due = self._plan_one(list(choices.values())) if is_single else self._plan_all()
        self.length, self.position, self._blocked = len(due), 0, self._summary.blocked
        queued = [self._queue(task) for task in due[1:]]
        report = [queue_copy({}, self.loaders)] if due and not is_single else []
        self.ids = [running_id(), *queued, *report]
        self._new_ids = {"queued": queued, "report": report}
        self._waiting = deque(zip(self.ids, due, strict=False))
        self._current: tuple[str, Task] | None = None
        self._attempts: dict[str, Attempt | None] = {}  # by prompt, until that is settled
        self._ending: Ending | None = None

    def new_ids(self) -> dict[str, list[str]]:
        """The ids of the prompts for the other pictures and for the report, given only once."""
        ids, self._new_ids = self._new_ids, {"queued": [], "report": []}
        return ids

    def advance(self) -> None:
        """Move on to the running prompt, and note how those before it ended."""
        while not self._current or self._current[0] != running_id():
            if self._current:
                self._settle(*self._current)
            self._current = self._waiting.popleft() if self._waiting else None
            if not self._current:
                return
            self.position += 1

    def is_over(self) -> bool:
        """Whether no picture is left for the running prompt."""
        return self._current is None

    def load(self, node_id: str, report: Report) -> Frame | None:
        """One Load Folder's picture, unless another run has done it since this one was planned."""
        if running_id() not in self._attempts:
            self._attempts[running_id()] = self._job.begin(self._task)
        attempt = self.running_attempt()
        return attempt.load(self.loaders.index(node_id), report) if attempt else None

    def running_attempt(self) -> Attempt | None:
        """The work that the running prompt has begun, if any."""
        return self._attempts.get(running_id())

    def fail(self, error: str) -> None:
        """Count the running prompt's picture as failed."""
        self._summary.failed[self._task.label] = error

    def progress_lines(self) -> list[str]:
        """Which picture this is, and what has gone wrong so far."""
        lines = [f"{self._task.label}: picture {self.position} of {self.length}."]
        lists = {"Failed so far": list(self._summary.failed), "Not to be redone": self._blocked}
        return lines + [f"{label}: {listed(names)}." for label, names in lists.items() if names]

    def end(self) -> Ending:
        """Write the contact sheet and sum the run up, once for all of its Load Folders."""
        if self._ending is None:
            sheet = self._write_sheet()
            self._job.close()
            self._ending = Ending([self._summary.headline(), *self._summary.details()], sheet)
        return self._ending

    def abandon(self) -> None:
        """Record the warnings of a last picture that no prompt followed, as after a single one."""
        if self._current:
            self._settle(*self._current)
            self._current = None

    def _write_sheet(self) -> Path | None:
        folders = {
            save_id: sink.destination.top_folder(self._job.sources[sink.loaders[0]].name)
            for save_id, sink in self._sinks.items()
        }
        if not (written := self._job.review(folders, progress)):
            return None
        sheet = written.relative_to(folder_paths.get_output_directory())
        self._summary.note_sheet(f"output/{sheet.as_posix()}")
        return sheet

    @property
    def _task(self) -> Task:
        assert self._current
        return self._current[1]

    def _plan_all(self) -> list[Task]:
        if not self._job.groups:
            names = " and ".join(source.name for source in self._job.sources)
            raise ValueError(
                f"No pictures of {names} have the same name. Give partners one name, but for its "
                "suffix, and put them in subfolders of one name."
            )
        return self._job.plan([self._task_of(group) for group in self._job.groups])

    def _plan_one(self, choices: Sequence[Choice]) -> list[Task]:
        group = self._chosen_group(choices)
        groups = {each[0]: each for each in (*self._job.groups, group)}
        tasks = {first: self._task_of(each) for first, each in groups.items()}
        due = self._job.plan(list(tasks.values()), only=tasks[group[0]])
        if not due:
            raise FileExistsError(" ".join(self._summary.state_lines()))
        self._job.close()
        return due

    def _chosen_group(self, choices: Sequence[Choice]) -> tuple[Picture, ...]:
        """The pictures that `file` names, and their partners where it is empty."""
        named = {
            index: find_picture(self._job.pictures[index], choice.folder, choice.file)
            for index, choice in enumerate(choices)
            if choice.file
        }
        if len(named) == len(choices):
            return tuple(named.values())
        for group in self._job.groups:
            if all(group[index] == picture for index, picture in named.items()):
                return group
        files = " and ".join(str(picture.file) for picture in named.values())
        raise FileNotFoundError(
            f"The other Load Folder has no partner of the same name for {files}. To use one "
            "picture with all of a folder, load it with Load Panorama."
        )

    def _task_of(self, group: tuple[Picture, ...]) -> Task:
        targets, namesakes = {}, Counter[tuple[Path, str, str]]()
        for save_id, (destination, loaders, settings) in self._sinks.items():
            folder = self._job.sources[loaders[0]].name
            target = destination.target(tuple(group[k] for k in loaders), folder, settings)
            key = target.folder, target.name, target.variant
            namesakes[key] += 1
            if namesakes[key] > 1:  # Two Saves that number their files may share a prefix.
                target = replace(target, variant=f"{target.variant} {namesakes[key]}")
            targets[save_id] = target
        return Task(group, targets)

    def _queue(self, task: Task) -> str:
        pairs = zip(self.loaders, task.pictures, strict=True)
        return queue_copy({node_id: {"file": str(picture.file)} for node_id, picture in pairs})

    def _settle(self, prompt_id: str, task: Task) -> None:
        outcome, summary = outcome_of(prompt_id), self._summary
        attempt = self._attempts.pop(prompt_id, None)
        summary.doubts[task.label] = outcome.doubts
        if attempt and (outcome.succeeded or outcome.error):
            attempt.keep_doubts(outcome.doubts)
        if outcome.error:
            summary.failed[task.label] = outcome.error
        elif not outcome.succeeded:
            summary.cancelled.append(task.label)
        elif attempt and task.label not in summary.failed:
            summary.converted.add(task.label)


_runs: dict[str, FolderRun] = {}  # by the id of each of their prompts


def run_of(node_id: str, choice: Choice) -> FolderRun | None:
    """The run of which the running prompt is a part, which begins here if there is none.

    A Load Folder whose `file` only another node can tell is part of no run.
    """
    prompt, run = running_prompt(), _runs.get(running_id())
    is_in_loop = node_id not in prompt
    can_join = not is_in_loop and (run is None or node_id in run.loaders)
    if choice.file and (not can_join or is_link(constant_inputs(prompt, node_id)["file"])):
        return None
    if not can_join:
        raise ValueError(
            "Load Folder can't queue from inside a loop, or pair with another while a node "
            "chooses its inputs. Give it a file, or set its inputs on the node."
        )
    if run is None:
        _forget_finished()
        run = FolderRun(_choices(prompt, node_id, choice))
        _runs.update(dict.fromkeys(run.ids, run))
    run.advance()
    return run


def running_attempt() -> Attempt | None:
    """The work on a folder's picture that the running prompt has begun, if any."""
    run = _runs.get(running_id())
    return run.running_attempt() if run else None


def source_of(choice: Choice, sinks: Sequence[_Sink] = ()) -> FolderSource:
    """The pictures behind a listed name, less any results that lie among them."""
    root, bounds = folder_path(choice.folder), host_folders()
    if not is_inside(root, bounds):
        raise ValueError(
            f"{choice.folder} is a link that leads outside ComfyUI's folders. Copy or upload its "
            "pictures into the input folder."
        )
    own = (sink.destination.path("panorama", root.name).parent for sink in sinks)
    outputs = Path(folder_paths.get_output_directory()), *own
    return FolderSource(root, root.name, READINGS[choice.holds].placed, outputs, bounds)


def find_picture(pictures: Sequence[Picture], folder: str, file: str) -> Picture:
    """The picture that Load Folder's `file` names."""
    for picture in pictures:
        if str(picture.file) in (file, file.replace("\\", "/")):
            return picture
    raise FileNotFoundError(f"{folder} has no picture {file}. Empty file, to take them all.")


def _forget_finished() -> None:
    finished = {_runs.pop(prompt_id) for prompt_id in _runs.keys() - waiting_ids()}
    for run in finished.difference(_runs.values()):
        run.abandon()


def _choices(prompt: Prompt, node_id: str, own: Choice) -> dict[str, Choice]:
    """The inputs of each Load Folder that will run, as far as the prompt shows them."""
    needed, choices = upstream(prompt, running_outputs()), {}
    for other, node in prompt.items():
        if other == node_id:
            choices[other] = own
        elif other in needed and node["class_type"] == LOAD_FOLDER:
            inputs = constant_inputs(prompt, other)
            if not any(map(is_link, inputs.values())):
                file, holds = inputs["file"].strip(), inputs.get("holds", AUTO)
                choices[other] = Choice(inputs["folder"], inputs["skip_done"], file, holds)
    return choices


def _sinks(prompt: Prompt, loaders: list[str]) -> tuple[dict[str, _Sink], list[str]]:
    """The Saves after these loaders whose results can be recorded, and the ids of the others."""
    sinks, untracked, outputs = {}, [], running_outputs()
    for save_id in (n for n in prompt if n in outputs and prompt[n]["class_type"] == SAVE):
        own = folder_loaders(prompt, save_id)
        destination = Destination.of(constant_inputs(prompt, save_id))
        if destination and own and set(own) <= set(loaders):
            indexes = [loaders.index(node_id) for node_id in own]
            sinks[save_id] = _Sink(destination, indexes, settings_digest(prompt, save_id, own))
        elif own:
            untracked.append(save_id)
    return sinks, untracked
