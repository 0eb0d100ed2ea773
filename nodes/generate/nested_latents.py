"""The picture in what a sampler holds, which is one flat row if a video comes with its sound."""

from collections.abc import Callable, Sequence
from typing import Any

import comfy.utils
from torch import Tensor

Shapes = Sequence[Sequence[int]]  # of the streams of a latent. The picture is the first.


def shapes_of(noisy: Tensor, conds: Sequence[Any]) -> Shapes:
    """The streams' shapes in one call of a model, which a context window may have shortened."""
    for cond in (cond for group in conds for cond in group or ()):
        shapes = cond["model_conds"].get("latent_shapes")
        if shapes is not None and len(shapes.cond) > 1:
            return [*shapes.cond]
    return [noisy.shape]


def with_picture(change: Callable[[Tensor], Tensor], shapes: Shapes, latent: Tensor) -> Tensor:
    """A latent with its picture changed, and any other stream as it was."""
    picture, *others = comfy.utils.unpack_latents(latent, shapes)
    changed = change(picture)
    return comfy.utils.pack_latents([changed, *others])[0] if others else changed
