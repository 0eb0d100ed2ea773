"""A web page beside a new video."""

import io
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from ...runtime.report import Report
from ...steps.clip import Clip
from ...steps.step import key_frame
from ..atomic import Writer
from ..gpano import Crop
from ..page import data_url, framing
from ..player import player_page
from ..publishing import NO_TAGS
from ..text import text_writer
from .containers import Container
from .footage import Recording, VideoFile
from .reading import open_video
from .spherical import is_taggable
from .writing import VideoPublication

MOST_EMBEDDED = 50_000_000  # bytes. A browser holds several copies while it opens the page.
# Where each eye lies in a frame: left, top, width and height, in shares of it.
CELLS = {
    None: [[0, 0, 1, 1]],
    "top and bottom": [[0, 0, 1, 0.5], [0, 0.5, 1, 0.5]],
    "left and right": [[0, 0, 0.5, 1], [0.5, 0, 0.5, 1]],
}


def require_page(clip: Clip[Recording], publication: VideoPublication) -> None:
    """Refuse, before it is encoded, a clip that a page can't show."""
    if not is_taggable(frame := key_frame(clip)):
        frame.require_sphere("The video for a web page")
    if not publication.tag_360:
        raise ValueError("A video's web page needs its 360 tags. Turn on tag_360.")


def with_page(path: Path, video: Callable[[Path], None], report: Report) -> dict[Path, Writer]:
    """The writers of a video and then of its page, which is made from the finished draft."""
    drafts: list[Path] = []

    def write_video(draft: Path) -> None:
        video(draft)
        drafts.append(draft)

    def write_page(draft: Path) -> None:
        text_writer(_page(drafts[-1], path, report))(draft)

    return {path: write_video, path.with_suffix(".html"): write_page}


def _page(draft: Path, path: Path, report: Report) -> str:
    clip = open_video(Container(draft, path.name), Report())
    stored = key_frame(Clip.of(clip.footage))
    crop = Crop.of(stored.projection, *stored.size)
    assert crop and isinstance(clip.footage, VideoFile)  # as `require_page` has seen to
    if clip.footage.codec != "h264":
        report.doubt(
            f"Not every browser plays the page's video, which is {clip.footage.codec}. For all "
            "of them, choose the codec h264."
        )
    if draft.stat().st_size <= MOST_EMBEDDED:
        url = data_url(_without_tags(clip), "video/mp4")
    else:
        url = quote(path.name)
        report.doubt(
            f"The video is over {MOST_EMBEDDED / 1e6:.0f} MB, so its page plays {path.name} "
            "itself, with that file's tags and workflow. Put both on a web server."
        )
    video = {"url": url, "cells": CELLS[stored.metadata.packing.eyes]}
    room = {"title": path.stem, "video": video, **framing(stored.metadata.view, crop)}
    return player_page({"title": path.stem, "rooms": [room]})


def _without_tags(clip: Clip[Recording]) -> bytes:
    """A copy of a file's streams, with no workflow, credit or location."""
    file = io.BytesIO()
    VideoPublication(camera_tags=NO_TAGS, tag_360=False).prepare(clip, Report()).write(file)
    return file.getvalue()
