"""Run geometry on ComfyUI's GPU when that has room to spare."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import comfy.model_management as memory
import torch
from torch import Tensor

from ...sphere_core.frames.frame import Frame
from ...sphere_core.runtime.devices import is_out_of_memory

COPIES, WORKING_BYTES = 5, 2**30


def geometry_device() -> torch.device:
    """CUDA, or else the CPU: Apple's GPU lacks some kinds of lookup."""
    device: torch.device = memory.get_torch_device()
    return device if device.type == "cuda" else torch.device("cpu")


def on_best_device(function: Callable[..., Any], *tensors: Tensor | None) -> Any:
    """`function(*tensors)`, with its results on the CPU. No model is unloaded to make room."""
    memory.throw_exception_if_processing_interrupted()
    size = sum(tensor.nbytes for tensor in tensors if tensor is not None)
    device = geometry_device()
    if device.type == "cuda" and memory.get_free_memory(device) > COPIES * size + WORKING_BYTES:
        try:
            results = function(*(None if each is None else each.to(device) for each in tensors))
            return tuple(result.cpu() for result in results)
        except RuntimeError as error:  # the result may be far larger than the source
            if not is_out_of_memory(error):
                raise
    return function(*tensors)


def frame_on_best_device(transform: Callable[[Frame], Frame], frame: Frame) -> Frame:
    """`on_best_device` for a function of frames."""
    results = []

    def run(pixels: Tensor, missing: Tensor | None) -> tuple[()]:
        results.append(transform(replace(frame, pixels=pixels, missing=missing)).to("cpu"))
        return ()

    on_best_device(run, frame.pixels, frame.missing)
    return results[0]


def device_for(panorama: Tensor, beside_a_model: bool = False) -> torch.device:
    """The card, if it can keep a panorama while it is worked on, and else the CPU."""
    device = geometry_device()
    room = memory.get_total_memory(device) / 3 if beside_a_model else math.inf
    fits = COPIES * panorama.nbytes + WORKING_BYTES < min(room, memory.get_free_memory(device))
    return device if fits else torch.device("cpu")
