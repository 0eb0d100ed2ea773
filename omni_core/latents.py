"""Encode a dataset's panoramas once, and keep the result on disk."""

import hashlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..sphere_core.files.atomic import write_files
from ..sphere_core.files.eight_bit import to_bytes
from ..sphere_core.geometry import Viewports
from ..sphere_core.vae import SCALE
from .sources import read_source
from .views import split


def encode_files(
    paths: Iterable[Path], layout: Viewports, encode: Callable[[Tensor], Tensor], cache: Path
) -> dict[Path, Tensor]:
    """Scaled latents (6, 4, h, w) of each panorama.

    Files in `cache` are named by content and layout, so an edited picture is encoded again.
    The two sides of an edit share most of their views, and each distinct view is encoded once.
    """
    by_view: dict[bytes, Tensor] = {}

    def encode_view(view: Tensor) -> Tensor:
        key = hashlib.sha256(view.contiguous().numpy().tobytes()).digest()
        if key not in by_view:
            by_view[key] = encode(view[None] / 255)[0] * SCALE
        return by_view[key]

    latents = {}
    for path in paths:
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:32]
        stored = cache / f"{digest}_{layout.size}_{layout.fov:g}.safetensors"
        if not stored.exists():
            panorama, holes = read_source(path)
            views = to_bytes(split(panorama, layout, holes).pixels[0])
            encoded = torch.stack([encode_view(view) for view in views])
            write_files({stored: partial(save_file, {"latents": encoded})}, replace=True)
        latents[path] = load_file(stored)["latents"].clone()  # lets go of the mapped file
    return latents
