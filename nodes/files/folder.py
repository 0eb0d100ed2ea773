"""The node that takes a folder through a graph, one picture to a prompt."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import comfy.utils
import folder_paths
from comfy_api.latest import io
from comfy_execution.graph_utils import ExecutionBlocker

from ...sphere_core.files.formats import named_pictures_in, pictures_in
from ...sphere_core.files.reading import Reading
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.level import UNKNOWN
from ..host.folders.names import prefix_fault, with_date, with_names
from ..host.folders.pictures import EXAMPLE_TOUR, folder_names, folder_path
from ..host.progress import noted
from ..host.prompts import earlier_runs, queue_again, running_prompt
from ..host.search import aliases
from .load import picture_outputs, picture_values


class LoadFolder(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoLoadFolder",
            display_name="Load Folder",
            search_aliases=aliases("batch, directory, tour"),
            category="omnipano/files",
            description="Run the graph on each picture of a folder, with one press of Run.",
            inputs=[
                io.Combo.Input(
                    "folder",
                    options=[EXAMPLE_TOUR, *folder_names()],
                    tooltip="Inside the input folder. Its pictures may have any sizes.",
                ),
                io.Boolean.Input(
                    "skip_done",
                    default=True,
                    tooltip="Leave out pictures that Save Panorama has already saved by %name%.",
                ),
                io.String.Input(
                    "file",
                    default="",
                    advanced=True,
                    tooltip="One picture's name, to try the graph on that alone.",
                ),
            ],
            outputs=picture_outputs(),
            hidden=[io.Hidden.unique_id],
        )

    @classmethod
    def fingerprint_inputs(cls, **_: object) -> object:
        return float("nan")  # what is done may have changed

    @classmethod
    def execute(cls, folder: str, skip_done: bool, file: str) -> io.NodeOutput:
        paths, queued = named_pictures_in(folder_path(folder)), []
        label = paths[0].parent.name if folder == EXAMPLE_TOUR else folder
        todo = [path for path in paths if path.name == file.strip()]
        if file.strip() and not todo:
            raise FileNotFoundError(
                f"{folder} has no picture {file}. Empty file, to take them all."
            )
        if not todo:
            saved = _saved_names(label) if skip_done else lambda _: False
            todo = [path for path in paths if not saved(path.stem)]
            queued = queue_again(cls.hidden.unique_id, "file", [path.name for path in todo])
        if not todo:
            note = (
                f"All {len(paths)} pictures are saved already. To redo them, change Save's prefix."
            )
            return io.NodeOutput(
                *[ExecutionBlocker(None)] * len(picture_outputs()), ui=noted([note])
            )
        number = paths.index(todo[0]) + 1
        comfy.utils.ProgressBar(len(paths)).update_absolute(number)
        notes = [f"{todo[0].name}: picture {number} of {len(paths)}.", *_troubles()]
        try:
            frame = Reading().placed(todo[0], Report())
        except (OSError, ValueError) as error:
            raise ValueError("\n".join([str(error), *notes[1:]])) from error
        values = picture_values(frame.with_metadata(folder=label), cls.hidden.unique_id)
        return io.NodeOutput(*values, ui={**noted(notes), "queued": queued})


def _troubles() -> Iterator[str]:
    """Of the earlier pictures of this run, whose own notes the canvas no longer shows."""
    for name, history in earlier_runs():
        event, details = history["status"]["messages"][-1]
        if event == "execution_error":
            cause, *_ = details["exception_message"].split("\n")
            yield f"{name} FAILED: {cause}"
        elif any(UNKNOWN in output.get("note", ()) for output in history["outputs"].values()):
            yield f"{name} was not levelled."


def _saved_names(folder_name: str) -> Callable[[str], bool]:
    """Whether each Save of the running prompt that names its files has one for a picture."""
    nodes = running_prompt().values()
    given = (n["inputs"].get("filename_prefix") for n in nodes if n["class_type"] == "OmniPanoSave")
    prefixes = [
        p for p in given if isinstance(p, str) and "%name%" in p and not prefix_fault(with_date(p))
    ]

    @cache
    def stems(folder: Path) -> set[str]:
        return {re.sub(r"_\d{5}_$", "", path.stem) for path in pictures_in(folder)}

    def is_saved(name: str) -> bool:
        paths = (
            Path(folder_paths.get_output_directory(), with_names(with_date(p), name, folder_name))
            for p in prefixes
        )
        return bool(prefixes) and all(path.name in stems(path.parent) for path in paths)

    return is_saved
