"""A simulated CUDA card. It is not a GPU: it shows faults of device and memory, and no times.

Tensors keep real values on the CPU, and their storages are booked as lying on the card. Kernels,
streams and the backward pass are not simulated. To run a program on one:

    python card.py MEBIBYTES main.py ...
"""

import runpy
import sys
import threading
import weakref
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import ClassVar
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

CUDA = torch.device("cuda", 0)
ON_CARD = {"device": CUDA, "is_cuda": True, "is_cpu": False}
WATCHED = 200, 400  # the size of a panorama whose transfers are counted by themselves
READS = {"item", "tolist", "nonzero", "equal", "__bool__", "__float__", "__int__", "__index__"}
# These take tensors from both sides, and give what lies where the first does.
LENIENT = {"expand_as", "view_as", "reshape_as", "is_same_size", "grad", "__getitem__"}
UNCHECKED = {"__set__", "backward", "_has_compatible_shallow_copy_type", "_parse_to", "device"}

PRODUCTS = {"conv2d", "conv3d", "linear"}
HALVES = torch.float16, torch.bfloat16


def tensors_in(value):
    """The tensors in nested lists, tuples and dicts, several times as fast as `tree_leaves`."""
    if isinstance(value, Tensor):
        return [value]
    if isinstance(value, dict):
        value = [*value.values()]
    if isinstance(value, (list, tuple)):
        return [tensor for part in value for tensor in tensors_in(part)]
    return []


def product_dtypes(operands):
    """The precisions that a product's operands are in, after any autocast."""
    dtypes = {operand.dtype for operand in operands}
    is_cast = torch.is_autocast_enabled("cpu") and dtypes <= {torch.float32, *HALVES}
    return {torch.get_autocast_dtype("cpu")} if is_cast else dtypes


def accumulated_in_fp32(product):
    """Run a half-precision product as tensor cores do. Many CPUs take 20 to 40 times as long."""

    def run(*args, **kwargs):
        dtype, *others = product_dtypes(tensors_in((args, kwargs)))
        if others or dtype not in HALVES:
            return product(*args, **kwargs)

        def rounded(value):
            return value.to(dtype).float() if isinstance(value, Tensor) else value

        named = {key: rounded(value) for key, value in kwargs.items()}
        with torch._C._DisableAutocast():
            return product(*map(rounded, args), **named).to(dtype)

    return run


def names_cuda(device):
    return isinstance(device, int) or torch.device(device).type == "cuda"


class Card:
    """`counts` holds the waits for the card, and the transfers and their bytes."""

    _storages: ClassVar = {}  # shared, since cached tables outlive the card that they were made on

    def __init__(self, capacity=2**34):
        self.capacity, self.used, self.counts = capacity, 0, Counter()

    def holds(self, tensor):
        return not tensor.is_meta and tensor.untyped_storage()._cdata in self._storages

    def allocate(self, tensor):
        if tensor.is_meta or self.holds(tensor):
            return
        storage = tensor.untyped_storage()
        if self.used + storage.nbytes() > self.capacity:
            raise torch.OutOfMemoryError(f"CUDA out of memory, for {storage.nbytes()} bytes.")
        self._storages[storage._cdata] = storage.nbytes()
        self.used += storage.nbytes()
        weakref.finalize(storage, self._release, storage._cdata)

    def transfer(self, tensor, to_card):
        self.counts.update(transfers=1, bytes=tensor.nbytes, waits=int(not to_card))
        if tensor.shape[-3:] == (3, *WATCHED):
            self.counts["panoramas up" if to_card else "panoramas down"] += 1

    def _release(self, address):
        self.used -= self._storages.pop(address)

    @contextmanager
    def plugged_in(self):
        """Make torch find this card, in this thread and in those that start meanwhile."""
        card = self

        class Generator(torch.Generator):
            def __new__(cls, device="cpu"):
                made = super().__new__(cls, "cpu")
                made.on_card = names_cuda(device)
                return made

        def run(thread, run=threading.Thread.run):
            with Calls(card):
                run(thread)

        def autocast(self, device_type, *args, init=torch.autocast.__init__, **kwargs):
            init(self, "cpu", *args, **kwargs)

        model = SimpleNamespace(name="Simulated", major=8, minor=9, total_memory=self.capacity)
        facts = {
            **dict.fromkeys(["is_available", "is_bf16_supported"], True),
            **dict.fromkeys(["empty_cache", "ipc_collect", "synchronize", "set_device"]),
            **{"is_current_stream_capturing": False, "reset_peak_memory_stats": None},
            **{"current_device": 0, "device_count": 1, "get_allocator_backend": "native"},
            **{"get_device_properties": model, "get_device_name": model.name},
            **{"get_device_capability": (model.major, model.minor), "memory_summary": ""},
        }
        stand_ins = {f"torch.cuda.{k}": lambda *_, v=v, **__: v for k, v in facts.items()} | {
            "torch.cuda.mem_get_info": lambda *_: (self.capacity - self.used, self.capacity),
            "torch.cuda.memory_stats": lambda *_: dict.fromkeys(
                ["active_bytes.all.current", "reserved_bytes.all.current"], self.used
            ),
            "torch.accelerator.current_accelerator": lambda *_, **__: None,
            "torch.Generator": Generator,
            "torch.autocast.__init__": autocast,
            "threading.Thread.run": run,
        }
        with ExitStack() as stack:
            for name, stand_in in stand_ins.items():
                stack.enter_context(patch(name, stand_in))
            with Calls(self):
                yield self


class Calls(TorchFunctionMode):
    """Checks each call as CUDA would, and books its results."""

    def __init__(self, card):
        super().__init__()
        self.card = card

    def __torch_function__(self, function, _, args=(), kwargs=None):
        card, kwargs, name = self.card, dict(kwargs or {}), getattr(function, "__name__", "")
        if name == "__get__" and (wanted := function.__self__.__name__) in ON_CARD:
            return ON_CARD[wanted] if card.holds(args[0]) else function(*args)
        if name in UNCHECKED:
            return function(*args, **kwargs)
        if (moved := self._moved(name, args, kwargs)) is not None:
            return moved
        given = tensors_in((args, kwargs))
        if kwargs.get("device") is None:
            on_card = any(map(card.holds, given)) and self._check(name, args, given)
        elif on_card := names_cuda(kwargs["device"]):
            kwargs["device"] = "cpu"
            if name in ("tensor", "new_tensor"):
                card.counts["transfers"] += 1
        generator = kwargs.get("generator")
        if generator is not None and getattr(generator, "on_card", False) != on_card:
            raise RuntimeError(f"{name}: the generator is on another device than the result.")
        run = accumulated_in_fp32(function) if on_card and name in PRODUCTS else function
        result = run(*args, **kwargs)
        for leaf in tensors_in(result) if on_card else ():
            if all(leaf is not each for each in given):
                card.allocate(leaf)
        return result

    def _moved(self, name, args, kwargs):
        """The result of a call that may change a tensor's device, or else None."""
        card, options = self.card, {}
        if name in ("cpu", "cuda"):
            to_card = name == "cuda"
        elif name in ("to", "type_as"):
            like = args[1] if args[1:] and isinstance(args[1], Tensor) else None
            plain = {key: value for key, value in kwargs.items() if key != "copy"}
            device, dtype, _, layout = torch._C._nn._parse_to(*args[1:], **plain)
            if device is not None and device.type == "meta":
                return args[0].to(*args[1:], **kwargs)
            to_card = card.holds(args[0]) if device is None else names_cuda(device)
            to_card = to_card if like is None else card.holds(like)
            options = {"dtype": dtype, "memory_format": layout, "copy": kwargs.get("copy")}
        elif name == "as_tensor" and isinstance(args[0], Tensor) and kwargs.get("device"):
            to_card, options = names_cuda(kwargs["device"]), {"dtype": kwargs.get("dtype")}
        else:
            return None
        if to_card != card.holds(args[0]):
            card.transfer(args[0], to_card)
            options["copy"] = True
        result = args[0].to(**{key: value for key, value in options.items() if value is not None})
        if to_card:
            card.allocate(result)
        return result

    def _check(self, name, args, given):
        """Whether the result lies on the card, where one of the `given` tensors does."""
        card = self.card
        if name in ("numpy", "__array__"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy.")
        card.counts["waits"] += name in READS
        if name == "copy_":
            if isinstance(args[1], Tensor) and card.holds(args[0]) != card.holds(args[1]):
                card.transfer(args[1], card.holds(args[0]))
            return False
        if name in ("__getitem__", "__setitem__"):
            indices = tensors_in(args[1])
            if not card.holds(args[0]) and any(card.holds(i) for i in indices if i.ndim):
                raise RuntimeError("A tensor on the CPU has indices on cuda:0.")
            card.counts["waits"] += any(i.dtype == torch.bool and card.holds(i) for i in indices)
            given = [each for each in (args[0], *args[2:]) if isinstance(each, Tensor)]
            given = given if indices else given[:1]
        if name in LENIENT or not any(map(card.holds, given)):
            return card.holds(given[0])
        if any(t.ndim and t.numel() and not (t.is_meta or card.holds(t)) for t in given):
            raise RuntimeError(f"{name}: found tensors on two devices, cuda:0 and cpu.")
        return True


if __name__ == "__main__":
    torch.simulated_card, sys.argv = Card(int(sys.argv[1]) * 2**20), sys.argv[2:]
    sys.path[0] = str(Path(sys.argv[0]).resolve().parent)
    with torch.simulated_card.plugged_in():
        runpy.run_path(sys.argv[0], run_name="__main__")
