"""Convert each picture of a folder, into a folder with the same subfolders."""

import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import psutil

from ..files.atomic import Writer
from ..files.converting import Conversion
from ..files.formats import FORMATS
from ..runtime.overlap import in_threads, torch_threads_shared
from ..runtime.progress import Progress
from ..runtime.report import Report
from .contents import Picture
from .fingerprints import digest_of
from .job import Attempt, FolderJob, Task
from .results import Target
from .survey import FolderSource

SINK = "convert"  # the key of each task's one target
AT_ONCE = 3  # pictures in flight: one is written, while two are read and drawn
BYTES_A_VALUE = 20  # that the steps may need: five copies in floats


@dataclass
class _Work:
    """A task on its way: its `attempt` unless it is no longer due, and its `writers` or `error`."""

    task: Task
    report: Report = field(default_factory=Report)
    attempt: Attempt | None = None
    writers: dict[Path, Writer] = field(default_factory=dict)
    error: str | None = None

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Keep the message of a bad picture's error."""
        try:
            yield
        except (OSError, ValueError) as error:
            self.error = str(error)


class FolderConversion:
    """Each picture under its own name, in the format of `suffix` or else in its own.

    `settings` say, as JSON values, all that `conversion` does to a picture but for half floats.
    """

    def __init__(
        self,
        source: Path,
        output: Path,
        suffix: str | None,
        conversion: Conversion,
        settings: Mapping[str, object],
    ) -> None:
        if conversion.source == "cube-faces":
            raise ValueError("A folder of cube faces holds one skybox, or several. Name one face.")
        name, kind = source.resolve().name, conversion.source
        self._job = FolderJob([FolderSource(source, name, conversion.read, (output,), kind=kind)])
        self._folder = output
        self._value_counts: list[int] = []  # of the sources and results so far
        self._large_steps = threading.Lock()  # held by the steps of a picture that must be alone
        self._conversion, self._settings, self.summary = conversion, settings, self._job.summary
        self._outputs = _outputs([picture for (picture,) in self._job.groups], output, suffix)
        self._check_half_floats()
        self._due = self._job.plan([self._task(*pair) for pair in self._outputs.items()])

    def run(self, log: Callable[[str], None], progress: Progress = iter) -> Iterator[Path]:
        """Convert what is due, yield its files, and write the contact sheet.

        A bad picture stops no other.
        """
        with closing(self._draw_all()) as drawn:
            for _, work in zip(progress(self._due), drawn, strict=True):
                with work.catching():
                    yield from self._write(work)
                self._report(work, log)
        if sheet := self._job.review({SINK: self._folder}, progress):
            self.summary.note_sheet(sheet)
        self._job.close()

    def _draw_all(self) -> Generator[_Work, None, None]:
        """The first is drawn alone. It shows how large they are, and makes any survey of them."""
        begun = map(self._begin, self._due)
        yield from map(self._draw, islice(begun, 1))
        drawn_at_once = min(self._pictures_at_once(), len(self._due)) - 1
        with torch_threads_shared(drawn_at_once):
            yield from in_threads(self._draw, begun, self._pictures_at_once)

    def _report(self, work: _Work, log: Callable[[str], None]) -> None:
        label, report = work.task.label, work.report
        if work.error is not None:
            self.summary.failed[label] = work.error
        self.summary.doubts[label] = report.doubts
        for line in report.lines:
            if line not in report.doubts:  # The summary has those.
                log(f"{label}: {line}")

    def _begin(self, task: Task) -> _Work:
        work = _Work(task)
        with work.catching():
            work.attempt = self._job.begin(task)
        return work

    def _draw(self, work: _Work) -> _Work:
        """Read a picture and run the steps. This touches no record, so any thread may do it."""
        if work.attempt is None:
            return work
        with work.catching():
            frame = work.attempt.load(0, work.report)
            output = self._outputs[work.task.pictures[0]]
            self._value_counts.append(frame.pixels.numel())
            # Large pictures that follow small ones have been begun together.
            with self._large_steps if self._pictures_at_once() == 1 else nullcontext():
                result, writers = self._conversion.run(frame, output, work.report)
            self._value_counts.append(result.pixels.numel())
            work.attempt.show(SINK, result)
            work.writers = writers
        return work

    def _write(self, work: _Work) -> list[Path]:
        if work.attempt is None or not work.writers:
            return []
        writers, work.writers = work.writers, {}  # They hold the picture.
        work.attempt.keep_doubts(work.report.doubts)
        work.attempt.writers[SINK].write(writers)
        work.attempt.writers[SINK].finish()
        self.summary.converted.add(work.task.label)
        return list(writers)

    def _pictures_at_once(self) -> int:
        """AT_ONCE, if so many of the largest picture so far fit in the free memory, and else 1."""
        needed = AT_ONCE * BYTES_A_VALUE * max(self._value_counts, default=0)
        return AT_ONCE if 0 < needed < psutil.virtual_memory().available else 1

    def _task(self, picture: Picture, output: Path) -> Task:
        publication = self._conversion.publication
        is_half = publication.options.half and _is_exr(output)
        settings = digest_of({**self._settings, "half": True} if is_half else self._settings)
        variant = f"faces{output.suffix}" if publication.face_names else output.suffix
        files = tuple(path.name for path in self._conversion.paths(output))
        target = Target((picture,), output.parent, output.stem, variant, files, settings)
        return Task((picture,), {SINK: target})

    def _check_half_floats(self) -> None:
        if not self._conversion.publication.options.half:
            return
        count = sum(map(_is_exr, self._outputs.values()))
        if not count:
            raise ValueError(
                "--half is for EXR files, and this folder gives none. Add --format exr, or leave "
                "the option out."
            )
        if count < len(self._outputs):
            self.summary.notes.append(
                f"--half applies only to the EXR files: {count} of {len(self._outputs)}."
            )


def _outputs(pictures: list[Picture], folder: Path, suffix: str | None) -> dict[Picture, Path]:
    """Where each picture goes. Two with one stem keep it if their formats tell them apart."""

    def path(picture: Picture, stem: str) -> Path:
        own = picture.path.suffix if picture.path.suffix.lower() in FORMATS else ".jpg"
        return folder / picture.subfolder / f"{stem}{suffix or own}"

    plain = {picture: path(picture, picture.path.stem) for picture in pictures}
    counts = Counter(str(each).casefold() for each in plain.values())
    return {
        picture: each if counts[str(each).casefold()] == 1 else path(picture, picture.name)
        for picture, each in plain.items()
    }


def _is_exr(path: Path) -> bool:
    return path.suffix.lower() == ".exr"
