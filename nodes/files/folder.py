"""The node that takes a folder through a graph, one picture to a prompt."""

from typing import Any

import comfy.utils
from comfy_api.latest import io, ui
from comfy_execution.graph_utils import ExecutionBlocker
from server import PromptServer

from ...sphere_core.choices import AUTO
from ...sphere_core.folders.survey import FolderView
from ...sphere_core.runtime.report import Report
from ..host.folders.pictures import EXAMPLE_TOUR, folder_names
from ..host.progress import announce, noted, reported
from ..host.search import aliases
from .folder_run import Choice, FolderRun, find_picture, run_of, source_of
from .load import holds_input, picture_outputs, picture_values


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
                    tooltip="Inside the input folder. Its subfolders are taken too.",
                ),
                io.Boolean.Input(
                    "skip_done",
                    default=True,
                    tooltip="Leave out pictures whose results, saved by %name%, are up to date.",
                ),
                io.String.Input(
                    "file",
                    default="",
                    advanced=True,
                    tooltip="One picture, such as hall.jpg or upstairs/bath.jpg, to do that alone.",
                ),
                holds_input(),
            ],
            outputs=picture_outputs(),
            hidden=[io.Hidden.unique_id],
        )

    @classmethod
    def fingerprint_inputs(cls, **_: object) -> object:
        return float("nan")  # what is done may have changed

    @classmethod
    def execute(cls, folder: str, skip_done: bool, file: str, holds: str = AUTO) -> io.NodeOutput:
        node_id = cls.hidden.unique_id
        choice = Choice(folder, skip_done, file.strip(), holds)
        run = run_of(node_id, choice)
        if run is None:
            return _load_alone(node_id, choice)
        ids = run.new_ids()
        if run.is_over():
            return _end(run, node_id, ids)
        return _load_in_turn(run, node_id, ids)


def _end(run: FolderRun, node_id: str, ids: dict[str, list[str]]) -> io.NodeOutput:
    """The final report, and the contact sheet if there is one."""
    lines, path = run.end()
    _show(lines, node_id)
    if path is None:
        return _nothing(noted(lines) | ids)
    sheet = ui.SavedResult(path.name, "/".join(path.parent.parts), io.FolderType.output)
    server = PromptServer.instance
    server.send_sync("omnipano.sheet", {"node": node_id, "file": sheet}, server.client_id)
    return _nothing(noted(lines) | ids | {"contact_sheet": [sheet]})


def _load_in_turn(run: FolderRun, node_id: str, ids: dict[str, list[str]]) -> io.NodeOutput:
    """The running prompt's picture, with word of how the run stands."""
    report = Report()
    comfy.utils.ProgressBar(run.length).update_absolute(run.position)
    try:
        frame = run.load(node_id, report)
    except (OSError, ValueError) as error:
        if not ids["report"]:
            raise
        run.fail(str(error))  # A node that raised would keep the queued ids from its client.
        return _nothing(noted([str(error)]) | ids)
    report.lines[:0] = run.progress_lines()
    _show(report.lines, node_id)
    if frame is None:
        return _nothing(reported(report) | ids)
    return io.NodeOutput(*picture_values(frame, node_id), ui=reported(report) | ids)


def _load_alone(node_id: str, choice: Choice) -> io.NodeOutput:
    """A picture that another node names, as in a loop. No record is kept of its results."""
    source, report = source_of(choice), Report()
    picture = find_picture(source.contents().pictures, choice.folder, choice.file)
    frame = FolderView(source, picture).load(report)
    return io.NodeOutput(*picture_values(frame, node_id), ui=reported(report) | {"queued": []})


def _show(lines: list[str], node_id: str) -> None:
    """Newer frontends drop the outputs of a prompt that they didn't queue, but not this message."""
    announce("\n".join(lines), node_id)


def _nothing(shown: dict[str, Any]) -> io.NodeOutput:
    """Outputs that keep the nodes after this one from running."""
    return io.NodeOutput(*[ExecutionBlocker(None)] * len(picture_outputs()), ui=shown)
