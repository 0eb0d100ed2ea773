"""The options of `omnipano convert` that are for a video."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..sphere_core.choices import AUTO, CODECS, STABILISING, VIDEO_SUFFIXES, WORST_CRF
from ..sphere_core.runtime.progress import Progress
from ..sphere_core.runtime.report import Report
from ..sphere_core.runtime.timecodes import seconds
from .arguments import amount, given, natural

if TYPE_CHECKING:
    from ..sphere_core.steps.step import Step

VIDEO_OPTIONS = ("stabilise", "seconds", "start", "duration", "crf", "codec")
PICTURE_OPTIONS = ("holds", "faces", "format", "expand_hdr", "tone_map", "gain_map", "half", "clip")
FLAGS = {"seconds": "--smoothing"}  # where an option's name is not its flag's


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("for a video").add_argument
    add("--stabilise", choices=STABILISING, help="keep intended turns, or hold one direction")
    add("--smoothing", dest="seconds", type=amount, metavar="SECONDS", help="of --stabilise smooth")
    add("--start", type=seconds, default=0, metavar="SECONDS", help="leave out all before this")
    add("--duration", type=seconds, default=0, metavar="SECONDS", help="(default: to the end)")
    crf = partial(natural, least=1, most=WORST_CRF)
    add("--crf", type=crf, help="lower is better and larger (default: 18, or 20 for hevc)")
    add("--codec", choices=CODECS, default=AUTO, help="(default: h264 if its players can take it)")


def is_video(path: Path) -> bool:
    """Whether a name is a video's."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


def require_consistent(args: argparse.Namespace) -> None:
    """Refuse an option or an output that doesn't suit the kind of input."""
    is_for_video = is_video(args.input)
    for name in PICTURE_OPTIONS if is_for_video else VIDEO_OPTIONS:
        if getattr(args, name) != args.default_of(name):
            flag = FLAGS.get(name, f"--{name.replace('_', '-')}")
            kinds = "pictures, and IN is" if is_for_video else "a video, and IN is not"
            raise ValueError(f"{flag} is for {kinds} a video. Leave it out.")
    if is_for_video and args.output.suffix.lower() != ".mp4":
        raise ValueError(f"A video is written as MP4. End {args.output.name} in .mp4.")
    if args.seconds is not None and args.stabilise != "smooth":
        raise ValueError("--smoothing is for --stabilise smooth. Add that, or leave it out.")


def stabiliser(args: argparse.Namespace, level: bool) -> "Step":
    """The step that --stabilise asks for."""
    from ..sphere_core.steps.stabilise import Stabilise

    return Stabilise(
        args.stabilise, **given(args, "seconds"), level=level, progress=_bar("Tracking")
    )


def convert(args: argparse.Namespace, steps: Sequence["Step"], report: Report) -> Path:
    """Run the steps on a video, and give the new file's path."""
    from ..sphere_core.files.publishing import ALL_TAGS, NO_LOCATION
    from ..sphere_core.files.video.converting import VideoConversion
    from ..sphere_core.files.video.writing import VideoPublication

    tags = ALL_TAGS if args.keep_location else NO_LOCATION
    publication = VideoPublication(
        codec=args.codec, crf=args.crf, camera_tags=tags, progress=_bar("Writing")
    )
    conversion = VideoConversion(
        args.source, steps, publication, args.start, args.duration, args.page
    )
    conversion.run(args.input, args.output, report)
    if args.page:
        report.note(f"Its web page is {args.output.with_suffix('.html')}.")
    return Path(args.output)


def _bar(title: str) -> Progress:
    from tqdm import tqdm

    return partial(tqdm, desc=title, unit="frame", disable=None, leave=False)
