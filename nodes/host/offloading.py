"""Run geometry on ComfyUI's GPU when that has room to spare."""

from collections.abc import Callable

import comfy.model_management as memory
import torch
from torch import Tensor

from ...sphere_core.runtime.devices import is_out_of_memory

Move = Callable[[Tensor, Tensor | None], tuple[Tensor, Tensor]]
COPIES, WORKING_BYTES = 5, 2**30


def geometry_device() -> torch.device:
    """CUDA, or else the CPU: Apple's GPU lacks some kinds of lookup."""
    device: torch.device = memory.get_torch_device()
    return device if device.type == "cuda" else torch.device("cpu")


def on_best_device(move: Move, image: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
    """`move(image, mask)`, with its results on the CPU. No model is unloaded to make room."""
    device, needed = geometry_device(), COPIES * image.nbytes + WORKING_BYTES
    if device.type == "cuda" and memory.get_free_memory(device) > needed:
        try:
            moved, holes = move(image.to(device), None if mask is None else mask.to(device))
            return moved.cpu(), holes.cpu()
        except RuntimeError as error:  # the result may be far larger than the source
            if not is_out_of_memory(error):
                raise
    return move(image, mask)
