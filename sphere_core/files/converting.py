"""Convert a file: a source, some steps and a sink."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..choices import AUTO
from ..frames.frame import Frame
from ..runtime.report import Report
from ..steps.step import Step, run_steps
from .atomic import Writer, require_writable, write_files
from .formats import image_format
from .placement import with_tagged_eyes
from .publishing import Publication
from .reading import Reading
from .skybox import face_paths, read_faces


class Converted(NamedTuple):
    """The `frame` that the steps made, and the `writers` of its files."""

    frame: Frame
    writers: dict[Path, Writer]


@dataclass(frozen=True)
class Conversion:
    """What to make of each file, which is a picture of the kind `source`."""

    source: str
    reading: Reading
    steps: Sequence[Step]
    publication: Publication

    def paths(self, output: Path) -> list[Path]:
        """The pictures that stand for `output`: itself, or a cube's six faces."""
        names = self.publication.face_names
        return face_paths(output, names) if names else [output]

    def read(self, path: Path, report: Report) -> Frame:
        """The frame in a file. Its 360 tags are followed unless it is said to be another kind."""
        if self.source == "cube-faces":
            return read_faces(path, self.reading, report)
        if self.source in (AUTO, "equirect"):
            return self.reading.placed(path, report)
        return with_tagged_eyes(self.reading.stored(path, report)).with_metadata(placement={})

    def run(self, frame: Frame, output: Path, report: Report) -> Converted:
        """Run the steps on a frame, for files at the format's nearest depth to its own."""
        frame = run_steps(self.steps, frame, report)
        return Converted(frame, self.publication.writers_at_own_depth(output, frame, report))


def convert_file(path: Path, output: Path, conversion: Conversion, report: Report) -> list[Path]:
    """Convert one picture, and list the new files."""
    image_format(output)
    for each in conversion.paths(output):
        require_writable(each)
    writers = conversion.run(conversion.read(path, report), output, report).writers
    write_files(writers)
    return list(writers)
