"""Where, and in what precision, to compute."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

Offload = Callable[..., tuple[Tensor, ...]]  # (function, *tensors) -> its results, wherever it ran
OUT_OF_MEMORY_TEXTS = ("out of memory", "CUBLAS_STATUS_ALLOC_FAILED", "CUDNN_STATUS_ALLOC_FAILED")


def in_place(function: Callable[..., tuple[Tensor, ...]], *tensors: Tensor) -> tuple[Tensor, ...]:
    """The `Offload` that runs a function where its tensors lie."""
    return function(*tensors)


def upload(tensor: Tensor, device: torch.device) -> Tensor:
    """The tensor on `device`. A plain `to` would first wait for all that CUDA has queued."""
    return tensor.to(device, non_blocking=device.type == "cuda")


def best_device() -> torch.device:
    """CUDA, else Apple's GPU, else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the hardware has it, else fp32. Never fp16, which these models overflow."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device, dtype: torch.dtype | None = None) -> torch.autocast:
    """Run fp32 weights in `dtype`, or else in the device's fast one."""
    dtype = dtype or fast_dtype(device)
    return torch.autocast(device.type, dtype, enabled=dtype != torch.float32)


class NoRoomError(torch.cuda.OutOfMemoryError):
    """A lack of GPU memory that names its job and its remedy."""


def is_out_of_memory(error: RuntimeError) -> bool:
    """Whether a GPU ran out of memory, whichever library says so.

    torch's allocators have a type for it, and some releases say only "Allocation on device". CUDA,
    its libraries and Apple's GPU raise plain errors, which only their text tells apart.
    """
    is_said = any(words in str(error) for words in OUT_OF_MEMORY_TEXTS)
    return is_said or isinstance(error, torch.cuda.OutOfMemoryError)


@contextmanager
def explaining_no_room(job: str, remedy: str) -> Iterator[None]:
    """Reword a lack of GPU memory. It stays the error on which ComfyUI unloads its models."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, NoRoomError) or not is_out_of_memory(error):
            raise
        raise NoRoomError(f"The GPU has no room for {job}. {remedy}") from error
