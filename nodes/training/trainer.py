"""What the three trainers share: their inputs, and a run that shows itself in the canvas."""

import hashlib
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
from ...sphere_core.files.atomic import require_writable
from ...sphere_core.files.eight_bit import from_pillow
from ...sphere_core.files.text import read_text, write_text
from ...sphere_core.runtime.devices import explaining_no_room
from ...sphere_core.runtime.hub import require_training_libraries
from ...sphere_core.training.distributed import World
from ...sphere_core.training.logs import dashboard
from ...sphere_core.training.progress import summary
from ...sphere_core.training.run import PRECISIONS, Run, Status
from ..host.folders.datasets import data_stamp, dataset_names, dataset_path
from ..host.folders.models import weights_path
from ..host.progress import announce, progress
from ..host.screen import thumbnail
from ..host.staleness import Staleness

CATEGORY = "omnipano/training"
RUN_OPTIONS = ("precision", "held_out", "review_every")
REDRAW_SECONDS, REQUEST = 5, "request.txt"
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
            advanced=True,
            tooltip="auto is bf16 where the card has it, else fp32.",
        ),
        io.Float.Input(
            "held_out",
            default=Run.held_out,
            min=0.0,
            max=0.5,
            step=0.01,
            optional=True,
            advanced=True,
            tooltip="The share of scenes that is only scored, rounded down.",
        ),
        io.Int.Input(
            "review_every",
            default=Run.review_every,
            min=0,
            max=10**7,
            optional=True,
            advanced=True,
            tooltip="Steps between sample panoramas and held-out scores. 0 is never.",
        ),
        io.String.Input(
            "resume",
            default="",
            optional=True,
            advanced=True,
            tooltip="The name of another run to go on from. Its steps count towards steps.",
        ),
    ]


class Trainer(io.ComfyNode):
    """Runs again when what it saved has been deleted."""

    @classmethod
    def fingerprint_inputs(cls, **inputs: Any) -> object:
        return _saved.fingerprint(str(inputs.get("name")))


class Training:
    """The run of a trainer node. It takes the inputs that are its own out of `settings`.

    It is `finished` if the same model, data and settings have made its file already.
    """

    def __init__(
        self, folder: str, name: str, dataset: str, settings: dict[str, Any], model: str, node: str
    ) -> None:
        require_training_libraries()
        self.data, output = dataset_path(dataset), weights_path(folder, name)
        request = sorted(item for item in settings.items() if item[0] != "review_every")
        self._request = hashlib.sha256(
            ascii((model, request, data_stamp(self.data))).encode()
        ).hexdigest()
        options = {key: settings.pop(key) for key in RUN_OPTIONS if key in settings}
        if earlier := settings.pop("resume", "").strip():
            options["resume"] = weights_path(folder, earlier)
        self.run = Run(output, self._report, progress, World(memory.get_torch_device()), **options)
        receipt = self.run.work / REQUEST
        self.finished = (
            output.exists() and receipt.is_file() and read_text(receipt) == self._request
        )
        if output.exists() and not self.finished:
            raise FileExistsError(
                f"{output} already exists, from other data or settings. Give a new name and, to "
                f"train that one further, put {name} in resume."
            )
        if not self.finished:
            require_writable(output)
        self._node = node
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
        try:
            with explaining_no_room("this training", remedy), torch.inference_mode(False):
                yield self.run
        except memory.InterruptProcessingException:
            place = f"at step {self._status.step}" if self._status else "before its next step"
            announce(f"Stopped {place}. Run again under the same name to go on.", self._node)
            raise
        write_text(self.run.work / REQUEST, self._request, replace=True)

    def shown(self) -> dict[str, Any]:
        """What stays on the node, once the run has ended well."""
        _saved.remember(self._name, self.run.output)
        if self.finished:
            return {
                "note": [f"{self.run.output.name} is already trained on this, and is passed on."]
            }
        note = f"{self._left_out}\nSaved {self.run.output.name}.".strip()
        if self._status is None:
            return {"note": [note]}
        note += f" {_progress_of(self._status)}"
        return {"images": [thumbnail(from_pillow(dashboard(self._status)))], "note": [note]}

    def _report(self, status: Status) -> None:
        new_sample = self._status is not None and status.sample is not self._status.sample
        self._status, preview = status, None
        memory.throw_exception_if_processing_interrupted()
        if new_sample or time.monotonic() > self._drawn + REDRAW_SECONDS:
            preview, self._drawn = ("JPEG", dashboard(status), None), time.monotonic()
            announce(_progress_of(status), self._node)
        comfy.utils.ProgressBar(status.steps).update_absolute(status.step, preview=preview)
        if status.step % max(1, status.steps // 50) == 0:
            logging.info("omnipano: step %d of %d, %s", status.step, status.steps, summary(status))


def _progress_of(status: Status) -> str:
    pace = f"Batches of {status.batch_size}, at learning rate {status.learning_rate:g}."
    stage = f" of {status.stage}" if status.stage else ""
    return f"Step {status.step} of {status.steps}{stage}: {summary(status)}.\n{pace}"
