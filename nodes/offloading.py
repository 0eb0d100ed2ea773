"""Run geometry on ComfyUI's GPU when that has room to spare."""

from collections.abc import Callable

import comfy.model_management as memory
import torch
from torch import Tensor

Move = Callable[[Tensor, Tensor | None], tuple[Tensor, Tensor]]
COPIES, WORKING_BYTES = 5, 2**30


def on_best_device(move: Move, image: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
    """`move(image, mask)`, with its results on the CPU. No model is unloaded to make room."""
    device = memory.get_torch_device()
    room = memory.get_free_memory(device) > COPIES * image.nbytes + WORKING_BYTES
    if device.type == "cuda" and room:
        try:
            moved, holes = move(image.to(device), None if mask is None else mask.to(device))
            return moved.cpu(), holes.cpu()
        except torch.cuda.OutOfMemoryError:  # the result may be far larger than the source
            pass
    return move(image, mask)
