"""Nodes that build a dataset in the input folder, or add to one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import comfy.model_management as memory
from comfy_api.latest import io
from torch import Tensor

from ...omni_core.any2omni import defaults
from ...omni_core.any2omni.generation_pairs import folder_jobs
from ...omni_core.any2omni.given_pairs import paired_jobs, structured3d_jobs
from ...omni_core.any2omni.object_pairs import Tools, object_jobs, own_job
from ...omni_core.any2omni.pretrained import (
    HubDetector,
    HubInpainter,
    HubSegmenter,
    choose_captioner,
)
from ...sphere_core.choices import AUTO
from ...sphere_core.datasets.building import build_dataset, summarise
from ...sphere_core.datasets.copies import Copies
from ...sphere_core.datasets.manifest import left_out_of
from ...sphere_core.datasets.placing import Job
from ...sphere_core.datasets.tasks import TASKS
from ..host.downloads import fetch_helper
from ..host.folders.datasets import dataset_path, folder_stamp, new_dataset_path
from ..host.folders.models import helper_source
from ..host.progress import progress
from ..host.sampling import seed_input
from ..host.search import aliases
from ..host.sockets import DatasetSocket, depth_kind_input, from_panorama, match_batches
from ..host.staleness import Staleness
from .trainer import CATEGORY, dataset_input, turns_input

STRUCTURED3D = "all four, from Structured3D"
_built = Staleness(Path.exists)


def _schema(name: str, title: str, description: str, inputs: list[io.Input]) -> io.Schema:
    words = "A folder in the input folder, or a dataset there to add to. Empty chooses a name."
    return io.Schema(
        node_id=f"OmniPano{name}",
        display_name=title,
        search_aliases=aliases("training data, pairs, captions"),
        category=CATEGORY,
        description=description,
        inputs=[io.String.Input("name", default="", tooltip=words), *inputs],
        outputs=[
            DatasetSocket.Output(
                display_name="dataset", tooltip="For a trainer, or the next dataset node's name."
            )
        ],
        hidden=[io.Hidden.unique_id],
        is_output_node=True,
    )


def _copies_inputs() -> list[io.Input]:
    return [
        io.Int.Input(
            "width", default=Copies.width, min=64, max=8192, step=2, tooltip="To store at most."
        ),
        turns_input(1),
        seed_input(control_after_generate=False),
    ]


def _helper_input(role: str, default: str, other: str) -> io.Input:
    words = f"A hub name, or a name in models/omnipano_helpers. {other}"
    return io.String.Input(role, default=default, tooltip=words)


def _captioner_input() -> io.Input:
    return _helper_input("captioner", defaults.CAPTIONER, f"For no new captions, {defaults.NONE}.")


def _hosting(node_id: str) -> dict[str, Any]:
    """Where a helper runs, and how it is downloaded."""
    return {"device": memory.get_torch_device(), "fetch": partial(fetch_helper, node_id=node_id)}


def _captioner(name: str, node_id: str) -> Any:
    captioner = choose_captioner(helper_source(name), **_hosting(node_id))
    if captioner:
        memory.unload_all_models()
    return captioner


def _build(name: str, source: str, jobs: Sequence[Job], *folders: Path) -> io.NodeOutput:
    """With no `name`, each source has a dataset of its own, so that nothing is mixed unasked."""
    folder = new_dataset_path(name.strip() or f"{source}_dataset")
    note = f"In {folder.name}:\n{summarise(build_dataset(folder, jobs, progress))}"
    note = f"{left_out_of(*folders)}\n{note}".strip()
    for place in (folder, *(folder / job.name for job in jobs)):
        for request in (name, None):  # a connected name is None in a fingerprint
            _built.remember(request, place)
    return io.NodeOutput(folder.name, ui={"note": [note]})


class Builder(io.ComfyNode):
    """Runs again when the files of a chosen folder change, or what it built has been deleted."""

    @classmethod
    def fingerprint_inputs(cls, **inputs: Any) -> object:
        names = (inputs.get("folder"), inputs.get("results"))
        name = inputs.get("name")
        return _built.fingerprint(name if isinstance(name, str) else None), [
            folder_stamp(n) for n in names if isinstance(n, str)
        ]


class DatasetFromFolder(Builder):
    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            dataset_input("folder", "Panoramas in the input folder, with .txt captions or not."),
            *(
                io.Boolean.Input(task, default=True, tooltip=f"Make {task} pairs.")
                for task in defaults.GENERATION_TASKS
            ),
            _captioner_input(),
            *_copies_inputs(),
            io.Boolean.Input(
                "light", default=False, optional=True, tooltip="Make exact light pairs of each HDR."
            ),
        ]
        words = "Make text, inpainting, outpainting and light pairs from a folder of panoramas."
        return _schema("DatasetFromFolder", "Dataset from Folder", words, inputs)

    @classmethod
    def execute(cls, name: str, folder: str, captioner: str, **settings: Any) -> io.NodeOutput:
        tasks = [
            task for task in (*defaults.GENERATION_TASKS, "light") if settings.pop(task, False)
        ]
        source = dataset_path(folder)
        jobs = folder_jobs(
            source, Copies(**settings), tasks, _captioner(captioner, cls.hidden.unique_id)
        )
        return _build(name, source.name, jobs, source)


class DatasetFromPairs(Builder):
    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Combo.Input(
                "task", options=[*defaults.PAIRED_TASKS, STRUCTURED3D], tooltip="What they teach."
            ),
            dataset_input("folder", "The inputs, or the folder that holds Structured3D."),
            dataset_input("results", "What each input should become, under the same name."),
            io.String.Input(
                "instruction", default="", tooltip="For every edit. Empty takes each one's .txt."
            ),
            _captioner_input(),
            *_copies_inputs(),
            depth_kind_input(),
        ]
        words = "Make pairs from two folders, or from Structured3D."
        return _schema("DatasetFromPairs", "Dataset from Pairs", words, inputs)

    @classmethod
    def execute(
        cls,
        name: str,
        task: str,
        folder: str,
        results: str,
        instruction: str,
        captioner: str,
        depth_kind: str = AUTO,
        **settings: Any,
    ) -> io.NodeOutput:
        source, copies, helper = (
            dataset_path(folder),
            Copies(**settings),
            _captioner(captioner, cls.hidden.unique_id),
        )
        if task == STRUCTURED3D:
            return _build(name, source.name, structured3d_jobs(source, copies, helper))
        jobs = paired_jobs(
            source, dataset_path(results), task, copies, instruction, helper, depth_kind
        )
        return _build(name, f"{source.name}_{task}", jobs, source, dataset_path(results))


class DatasetFromObjects(Builder):
    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            dataset_input("folder", "Indoor panoramas, in the input folder."),
            _helper_input("detector", defaults.DETECTOR, "facebook/detr-resnet-50 is smaller."),
            _helper_input("segmenter", defaults.SEGMENTER, f"For none, {defaults.BOXES}."),
            _helper_input("inpainter", defaults.INPAINTER, f"For no model, {defaults.PATCHES}."),
            io.String.Input(
                "classes",
                default=defaults.CLASSES,
                multiline=True,
                tooltip="What a detector with an open vocabulary looks for, between commas.",
            ),
            io.Float.Input(
                "threshold",
                default=0.0,
                min=0.0,
                max=1.0,
                step=0.01,
                tooltip="The detector's least score. 0 suits its kind.",
            ),
            *_copies_inputs(),
        ]
        words = "Find objects, paint them out, and make removal and addition pairs."
        return _schema("DatasetFromObjects", "Dataset from Objects", words, inputs)

    @classmethod
    def execute(
        cls,
        name: str,
        folder: str,
        detector: str,
        segmenter: str,
        inpainter: str,
        classes: str,
        threshold: float,
        **settings: Any,
    ) -> io.NodeOutput:
        hosting = _hosting(cls.hidden.unique_id)
        tools = Tools(
            HubDetector(helper_source(detector), classes, threshold, **hosting),
            HubSegmenter(helper_source(segmenter), **hosting),
            HubInpainter(helper_source(inpainter), **hosting),
        )
        jobs = object_jobs(source := dataset_path(folder), Copies(**settings), tools)
        memory.unload_all_models()
        return _build(name, f"{source.name}_objects", jobs, source)


class AddPair(Builder):
    @classmethod
    def define_schema(cls) -> io.Schema:
        inputs = [
            io.Combo.Input("task", options=list(TASKS), tooltip="What the pair teaches."),
            io.String.Input(
                "instruction", default="", multiline=True, tooltip="Or, for text, the caption."
            ),
            io.String.Input(
                "label",
                default="",
                tooltip="For remove, in place of an instruction: the object, such as chair. Its "
                "removal and its addition are then worded from where it was.",
            ),
            io.Image.Input("result", tooltip="The panorama that the model should make."),
            io.Image.Input("source", optional=True, tooltip="What it starts from, but for text."),
            depth_kind_input(),
        ]
        words = "Add a pair that your own nodes made, with any detector, inpainter or captioner."
        return _schema("AddPair", "Add Pair to Dataset", words, inputs)

    @classmethod
    def execute(
        cls,
        name: str,
        task: str,
        instruction: str,
        label: str,
        result: Tensor,
        source: Tensor | None = None,
        depth_kind: str = AUTO,
    ) -> io.NodeOutput:
        given = {"The result": result, "The source": source}
        batches = {key: from_panorama(x, key) for key, x in given.items() if x is not None}
        pairs = zip(*(batch.split(1) for batch in match_batches(batches).values()), strict=True)
        make = partial(own_job, task, instruction.strip(), label.strip(), depth_kind=depth_kind)
        jobs = (make(*pair) for pair in pairs)
        return _build(name, "my_pairs", list({job.name: job for job in jobs}.values()))
