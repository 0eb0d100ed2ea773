"""Encode a dataset's panoramas once, and keep the result on disk."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from ...sphere_core.filters.depth import encode_depth_map
from ...sphere_core.geometry import Viewports
from ...sphere_core.runtime.memory import to_bytes
from ...sphere_core.training.cache import cached, content_key
from ...sphere_core.vae.codec import SCALE
from ..sources import read_source
from ..views import split


def encode_files(
    paths: Iterable[Path],
    layout: Viewports,
    encode: Callable[[Tensor], Tensor],
    cache: Path,
    depth_maps: Collection[Path] = (),
) -> dict[Path, Tensor]:
    """Scaled latents (6, 4, h, w) of each panorama.

    The two sides of an edit share most of their views, and each distinct view is encoded once.
    `depth_maps` are those of the paths whose depth is not yet in the encoding of the pairs.
    """
    by_view: dict[bytes, Tensor] = {}

    def encode_view(view: Tensor) -> Tensor:
        key = hashlib.sha256(view.contiguous().numpy().tobytes()).digest()
        if key not in by_view:
            by_view[key] = encode(view[None] / 255)[0] * SCALE
        return by_view[key]

    def encode_file(path: Path) -> dict[str, Tensor]:
        panorama, holes = read_source(path)
        if path in depth_maps:
            panorama = encode_depth_map(panorama)
        views = to_bytes(split(panorama, layout, holes).pixels[0])
        return {"latents": torch.stack([encode_view(view) for view in views])}

    def latents_of(path: Path) -> Tensor:
        key = content_key(path) + ("_depth" if path in depth_maps else "")
        file = cache / f"{key}_{layout.size}_{layout.fov:g}.safetensors"
        return load_file(cached(file, partial(encode_file, path)))["latents"].clone()  # unmapped

    return {path: latents_of(path) for path in paths}
