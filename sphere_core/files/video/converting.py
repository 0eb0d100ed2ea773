"""Convert a video file: decode it once, run the fitted steps on each frame, and encode it once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...runtime.overlap import torch_threads_shared
from ...runtime.report import Report
from ...steps.step import Step
from ..atomic import require_writable, write_files
from .containers import Container
from .page import require_page, with_page
from .reading import open_video
from .writing import VideoPublication


@dataclass(frozen=True)
class VideoConversion:
    """What to make of a video of the kind `source`, from `start` for `duration` seconds."""

    source: str
    steps: Sequence[Step]
    publication: VideoPublication
    start: float = 0.0
    duration: float = 0.0  # 0 is to its end
    page: bool = False  # whether a web page goes beside it

    def run(self, path: Path, output: Path, report: Report) -> None:
        """Write a new MP4 file, which takes its name only when it is whole."""
        require_writable(output)
        if self.page:
            require_writable(output.with_suffix(".html"))
        clip = open_video(Container(path, path.name), report, self.source)
        clip = clip.trimmed(self.start, self.duration).after(self.steps, report)
        if self.page:
            require_page(clip, self.publication)
        video = self.publication.prepare(clip, report)
        # A lone resampling runs beside its encoding, or else beside the next frames' resampling.
        with torch_threads_shared(2 if clip.is_one_resampling else 1):
            write_files(with_page(output, video, report) if self.page else {output: video})
