"""Find the controls that come as a model's patches, and so hold their own control images."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

from comfy.model_patcher import ModelPatcher
from comfy.sd import CLIP, VAE
from torch import Tensor, nn

PICTURE_NAME = re.compile("image|hint|video|control|cond_latent")
EMBEDDING_NAME = re.compile("embed")  # of a style reference, which has no place
STYLE_PATCHES = {"UsoStyleProjectorPatch"}  # whose embedding is named as a picture
OPAQUE = (str, Tensor, type, ModuleType, ModelPatcher, CLIP, VAE)  # none of these leads to a patch
MAX_DEPTH = 10  # a control inside a block's replacement lies at 7


def picture_holder(model: Any, options: dict[str, Any], *others: object) -> str | None:
    """The name of a patch that holds a picture, if there is one.

    Controls register as patches, as replacements of blocks, as wrappers or as hooks, and often
    inside other objects. So this searches all that the `options`, the model's wrappers and the
    `others` refer to.
    """
    roots = options, model.wrappers, model.object_patches, *others
    waiting = deque((root, "a model patch", 0) for root in roots)
    seen = set()
    while waiting:
        holder, title, depth = waiting.popleft()
        if id(holder) in seen or isinstance(holder, OPAQUE) or depth > MAX_DEPTH:
            continue
        seen.add(id(holder))
        title = _title_of(holder) or title
        if title in STYLE_PATCHES:
            continue
        for name, member in _members(holder):
            if _is_picture(name, member):
                return title
            waiting.append((member, title, depth + 1))
    return None


def _is_picture(name: str, value: object) -> bool:
    is_named_so = PICTURE_NAME.search(name) and not EMBEDDING_NAME.search(name)
    is_collection = isinstance(value, dict | list | tuple)
    items = [item for _, item in _members(value)] if is_collection else [value]
    return bool(is_named_so) and any(isinstance(it, Tensor) and it.ndim >= 4 for it in items)


def _title_of(holder: object) -> str | None:
    """The name of an object's class, or of a function. A container has none."""
    if isinstance(holder, dict | list | tuple | partial):
        return None
    return holder.__name__ if isinstance(holder, FunctionType) else type(holder).__name__


def _members(holder: object) -> Iterator[tuple[str, object]]:
    """What a container, a callable or another object refers to, each with its name if any."""
    if isinstance(holder, dict):
        yield from ((str(key), value) for key, value in holder.items())
    elif isinstance(holder, list | tuple):
        yield from (("", item) for item in holder)
    elif isinstance(holder, partial):
        yield from (("", part) for part in (holder.func, holder.args, holder.keywords))
    elif isinstance(holder, MethodType):
        yield "", holder.__self__
    elif isinstance(holder, FunctionType):
        for name, cell in zip(holder.__code__.co_freevars, holder.__closure__ or (), strict=True):
            with suppress(ValueError):  # the variable has no value yet
                yield name, cell.cell_contents
    elif isinstance(holder, nn.Module):  # whose layers and weights are private
        yield from (item for item in vars(holder).items() if not item[0].startswith("_"))
        yield from holder.named_buffers(recurse=False)
    else:
        yield from getattr(holder, "__dict__", {}).items()
