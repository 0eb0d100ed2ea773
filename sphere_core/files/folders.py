"""Convert each picture of a folder."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ..runtime.progress import Progress
from ..runtime.report import Report
from .converting import Conversion, convert_file
from .formats import FORMATS, named_pictures_in


def convert_folder(
    source: Path,
    output: Path,
    suffix: str | None,
    conversion: Conversion,
    log: Callable[[str], None],
    progress: Progress = iter,
) -> Iterator[Path]:
    """Each picture under its own name, unless that is there already. A bad one stops no other."""
    if conversion.source == "cube-faces":
        raise ValueError("A folder of cube faces holds one skybox, or several. Name one face.")
    if source.resolve() == output.resolve():
        raise ValueError("The two folders are the same. Name a new one for the results.")
    todo, failed, pictures = [], [], named_pictures_in(source)
    for path in pictures:
        ending = suffix or (path.suffix if path.suffix.lower() in FORMATS else ".jpg")
        if not all(map(Path.exists, conversion.paths(result := output / f"{path.stem}{ending}"))):
            todo.append((path, result))
    if done := len(pictures) - len(todo):
        log(f"{done} of {len(pictures)} are in {output} already.")
    for path, result in progress(todo):
        report = Report()
        try:
            yield from convert_file(path, result, conversion, report)
        except (OSError, ValueError) as error:
            log(f"{path.name} failed: {error}")
            failed.append(path.name)
        for line in report.lines:
            log(f"{path.name}: {line}")
    if failed:
        raise ValueError(f"Failed: {', '.join(failed)}.")
