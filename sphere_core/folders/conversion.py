"""Convert each picture of a folder, into a folder with the same subfolders."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ..files.converting import Conversion
from ..files.formats import FORMATS
from ..runtime.progress import Progress
from ..runtime.report import Report
from .contents import Picture
from .fingerprints import digest_of
from .job import FolderJob, Task
from .results import Target
from .survey import FolderSource

SINK = "convert"  # the key of each task's one target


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
        self._conversion, self._settings, self.summary = conversion, settings, self._job.summary
        self._outputs = _outputs([picture for (picture,) in self._job.groups], output, suffix)
        self._check_half_floats()
        self._due = self._job.plan([self._task(*pair) for pair in self._outputs.items()])

    def run(self, log: Callable[[str], None], progress: Progress = iter) -> Iterator[Path]:
        """Convert what is due, yield its files, and write the contact sheet.

        A bad picture stops no other.
        """
        for task in progress(self._due):
            report = Report()
            try:
                yield from self._convert(task, report)
            except (OSError, ValueError) as error:
                self.summary.failed[task.label] = str(error)
            self.summary.doubts[task.label] = report.doubts
            for line in report.lines:
                if line not in report.doubts:  # The summary has those.
                    log(f"{task.label}: {line}")
        if sheet := self._job.review({SINK: self._folder}, progress):
            self.summary.note_sheet(sheet)
        self._job.close()

    def _convert(self, task: Task, report: Report) -> list[Path]:
        if not (attempt := self._job.begin(task)):
            return []
        output = self._outputs[task.pictures[0]]
        result, writers = self._conversion.run(attempt.load(0, report), output, report)
        attempt.show(SINK, result)
        attempt.keep_doubts(report.doubts)
        attempt.writers[SINK].write(writers)
        attempt.writers[SINK].finish()
        self.summary.converted.add(task.label)
        return list(writers)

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
