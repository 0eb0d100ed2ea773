"""What the three trainers share: their inputs, and a run that shows itself in the canvas."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import comfy.model_management as memory
import comfy.utils
import torch
from comfy_api.latest import io

from ...sphere_core.datasets.manifest import left_out_of
from ...sphere_core.files.eight_bit import from_pillow
from ...sphere_core.runtime.devices import explaining_no_room
from ...sphere_core.runtime.hub import require_training_libraries
from ...sphere_core.training.distributed import World
from ...sphere_core.training.logs import dashboard
from ...sphere_core.training.progress import summary
from ...sphere_core.training.run import PRECISIONS, Run, Status
from ..host.folders.datasets import dataset_names, dataset_path
from ..host.folders.models import new_weights_path, weights_path
from ..host.progress import progress
from ..host.screen import thumbnail
from ..host.staleness import Staleness

CATEGORY = "omnipano/training"
RUN_OPTIONS = ("precision", "held_out", "review_every")
REDRAW_SECONDS = 5
_saved = Staleness(Path.exists)


def dataset_input(name: str = "dataset", tooltip: str = "") -> io.Input:
    """A folder inside the input folder."""
    words = tooltip or "A folder inside the input folder, or the output of a dataset node."
    return io.Combo.Input(name, options=dataset_names(), tooltip=words)


def name_input(default: str, folder: str) -> io.Input:
    """The name of what a trainer saves."""
    words = f"Of the new file in output/{folder}. A stopped run goes on under its name."
    return io.String.Input("name", default=default, tooltip=words)


def turns_input(default: int) -> io.Input:
    """The number of turned copies."""
    words = "How many ways each panorama is turned."
    return io.Int.Input("turns", default=default, min=1, max=64, tooltip=words)


def number_input(name: str, default: float, most: float, tooltip: str) -> io.Input:
    """A small number that the canvas must not round."""
    return io.Float.Input(
        name, default=default, min=0.0, max=most, step=1e-6, round=False, tooltip=tooltip
    )


def run_inputs() -> list[io.Input]:
    """`RUN_OPTIONS`, and `resume`."""
    return [
        io.Combo.Input(
            "precision",
            options=["auto", *PRECISIONS],
            optional=True,
            tooltip="auto is bf16 where the card has it, else fp32.",
        ),
        io.Float.Input(
            "held_out",
            default=Run.held_out,
            min=0.0,
            max=0.5,
            step=0.01,
            optional=True,
            tooltip="The share of scenes that is only scored, rounded down.",
        ),
        io.Int.Input(
            "review_every",
            default=Run.review_every,
            min=0,
            max=10**7,
            optional=True,
            tooltip="Steps between sample panoramas and held-out scores. 0 is never.",
        ),
        io.String.Input(
            "resume",
            default="",
            optional=True,
            tooltip="The name of a finished run to go on from. Its steps count towards steps.",
        ),
    ]


class Trainer(io.ComfyNode):
    """Runs again when what it saved has been deleted."""

    @classmethod
    def fingerprint_inputs(cls, **inputs: Any) -> object:
        return _saved.fingerprint(str(inputs.get("name")))


class Training:
    """The run of a trainer node. It takes the inputs that are its own out of `settings`."""

    def __init__(self, folder: str, name: str, dataset: str, settings: dict[str, Any]) -> None:
        require_training_libraries()
        options = {key: settings.pop(key) for key in RUN_OPTIONS if key in settings}
        if earlier := settings.pop("resume", "").strip():
            options["resume"] = weights_path(folder, earlier)
        world = World(memory.get_torch_device())
        self.run = Run(new_weights_path(folder, name), self._report, progress, world, **options)
        self.data = dataset_path(dataset)
        self._left_out = left_out_of(self.data)
        if self._left_out:
            logging.warning("omnipano: %s", self._left_out)
        self._status: Status | None = None
        self._name, self._drawn = name, -math.inf

    @contextmanager
    def learning(self) -> Iterator[Run]:
        """ComfyUI runs nodes in inference mode, whose tensors can't be trained."""
        remedy = (
            "Close other programs and train a LoRA in bf16, on smaller views or at a lower level. "
            "The finished steps are kept."
        )
        with explaining_no_room("this training", remedy), torch.inference_mode(False):
            yield self.run

    def shown(self) -> dict[str, Any]:
        """What stays on the node, once the run has ended well."""
        _saved.remember(self._name, self.run.output)
        note = f"{self._left_out}\nSaved {self.run.output.name}.".strip()
        if self._status is None:
            return {"note": [note]}
        note += f" Step {self._status.step}: {summary(self._status)}."
        return {"images": [thumbnail(from_pillow(dashboard(self._status)))], "note": [note]}

    def _report(self, status: Status) -> None:
        new_sample = self._status is not None and status.sample is not self._status.sample
        self._status, preview = status, None
        memory.throw_exception_if_processing_interrupted()
        if new_sample or time.monotonic() > self._drawn + REDRAW_SECONDS:
            preview, self._drawn = ("JPEG", dashboard(status), None), time.monotonic()
        comfy.utils.ProgressBar(status.steps).update_absolute(status.step, preview=preview)
        if status.step % max(1, status.steps // 50) == 0:
            logging.info("omnipano: step %d of %d, %s", status.step, status.steps, summary(status))
