"""ComfyUI's progress bar, live preview and Cancel, for loops of ours."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import comfy.model_management as memory
import comfy.utils
import latent_preview
import torch
from comfy_execution.utils import get_executing_context
from server import PromptServer
from torch import Tensor

from ...sphere_core.runtime.progress import cancel_checks
from ...sphere_core.runtime.report import Report
from .offloading import geometry_device

Item = TypeVar("Item")


def _check_interrupt() -> None:
    """Only inside a node: a route's thread would take the interrupt away from it."""
    if get_executing_context():
        memory.throw_exception_if_processing_interrupted()


cancel_checks.append(_check_interrupt)


class StepCallback:
    """Call it after each step with the clean estimate. `picture` lays that out as one latent."""

    def __init__(
        self,
        total: int,
        device: torch.device,
        latent_format: Any,
        picture: Callable[[Tensor], Tensor],
    ) -> None:
        self.bar, self.picture = comfy.utils.ProgressBar(total), picture
        self.previewer = latent_preview.get_previewer(device, latent_format)

    def __call__(self, _step: int, clean: Tensor) -> None:
        memory.throw_exception_if_processing_interrupted()
        preview = self.previewer and self.previewer.decode_latent_to_preview_image(
            "JPEG", self.picture(clean.to(geometry_device())).to(clean.device)
        )
        self.bar.update_absolute(self.bar.current + 1, preview=preview)


def progress(items: Sequence[Item]) -> Iterator[Item]:
    """Count them off on the bar."""
    bar = comfy.utils.ProgressBar(len(items))
    for item in cancellable(items):
        yield item
        bar.update(1)


def cancellable(items: Sequence[Item]) -> Iterator[Item]:
    """Heed Cancel before each, with no bar."""
    for item in items:
        _check_interrupt()
        yield item


def announce(text: str, node_id: str) -> None:
    """Show a text on a node while it runs."""
    server = PromptServer.instance
    server.send_sync("omnipano.note", {"node": node_id, "text": text}, server.client_id)


def noted(lines: Sequence[str]) -> dict[str, list[str]]:
    """The `ui` that leaves these lines on a node. They go to the log too."""
    if text := "\n".join(dict.fromkeys(lines)):
        logging.info("omnipano: %s", text)
    return {"note": [text]}


def reported(report: Report) -> dict[str, list[str]]:
    """The `ui` that leaves a report on a node, with its `doubts` apart if it has any."""
    return noted(report.lines) | ({"doubts": report.doubts} if report.doubts else {})
