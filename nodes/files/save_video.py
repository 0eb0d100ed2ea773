"""What Save does with a VIDEO."""

from pathlib import Path
from typing import Any

import folder_paths
from comfy_api.latest import ui

from ...sphere_core.files.atomic import Writer
from ...sphere_core.files.text import text_writer
from ...sphere_core.files.video.containers import Container
from ...sphere_core.files.video.footage import Recording, VideoFile
from ...sphere_core.files.video.page import require_page, with_page
from ...sphere_core.files.video.reading import open_video
from ...sphere_core.files.video.writing import VideoPublication
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.clip import Clip
from ...sphere_core.steps.step import key_frame
from ..host.screen import viewer_camera, viewer_video
from .destinations import NewFiles


def save_video(
    clip: Clip[Recording],
    publication: VideoPublication,
    new_files: NewFiles,
    workflow_file: str,
    page: bool,
    report: Report,
) -> dict[str, list[Any]]:
    """Write an MP4, and beside it any `workflow_file` and `page`. Give the node's `ui`."""
    if page:
        require_page(clip, publication)
    video, frame = publication.prepare(clip, report), key_frame(clip)

    def writers(path: Path) -> dict[Path, Writer]:
        beside = {path.with_suffix(".json"): text_writer(workflow_file)} if workflow_file else {}
        own: dict[Path, Writer] = with_page(path, video, report) if page else {path: video}
        return own | beside

    files = new_files.write(0, writers)
    camera = viewer_camera(publication.view or frame.metadata.view)
    return {"files": files, "panoramas": [_for_viewer(files[0])], "camera": camera}


def _for_viewer(file: ui.SavedResult) -> dict[str, Any]:
    """The saved file itself if a browser can show it as it is, and else a proxy of that file."""
    path = Path(folder_paths.get_output_directory(), file["subfolder"], file["filename"])
    saved = open_video(Container(path, path.name), Report())
    footage, frame = saved.footage, key_frame(saved)
    is_playable = isinstance(footage, VideoFile) and footage.codec == "h264"
    is_plain = not frame.is_stereo and frame.missing is None and not footage.colour.is_deep
    return viewer_video(saved, file if is_playable and is_plain else None)
