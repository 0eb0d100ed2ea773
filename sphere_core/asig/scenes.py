"""Encode training panoramas once, and keep the results on disk."""

import hashlib
import random
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor

from ..files.atomic import write_files
from ..files.eight_bit import to_bytes
from ..files.images import read_whole
from ..geometry import Equirect, Icosahedron, resample
from ..vae import STRIDE
from .autoencoder import SphereVae, to_patches

# A field's panoramas, in patch widths. Even turns have no more detail than the patches hold, as
# is usual at level 6.
WIDTHS = (3.2, 8)
TILT = 30  # degrees, so that borders and vertices meet all kinds of content


def cache_scenes(
    paths: Iterable[Path], vae: SphereVae, level: int, turns: int, for_field: bool, cache: Path
) -> list[Path]:
    """A file for each turn of each panorama, named by content. The first turn is none.

    Each holds `latents`. For a field, scenes are tilted too, and the file adds their `pose`, the
    `truth`, and the decoder's `rgb` and normalised features `0` to `3`.
    """
    files, settings = [], repr((level, for_field, vae.signature().bfloat16().tolist())).encode()
    for path in paths:
        name, panorama = hashlib.sha256(path.read_bytes() + settings).hexdigest()[:32], None
        for turn in range(turns):
            files.append(cache / f"{name}_{turn}.safetensors")
            if files[-1].exists():
                continue
            panorama = read_whole(path) if panorama is None else panorama
            draw, tilt = random.Random(files[-1].stem).uniform, TILT * for_field
            pose = [draw(-most, most) if turn else 0.0 for most in (180, tilt, tilt)]
            with torch.inference_mode():
                tensors = _encode(
                    _reduced(panorama, level, turn) if for_field else panorama,
                    pose,
                    vae,
                    level,
                    for_field,
                )
                plain = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
            write_files({files[-1]: partial(save_file, plain)}, replace=True)
    return files


def posed(panorama: Tensor, pose: list[float]) -> Equirect:
    """The projection of a panorama that is turned by a yaw, pitch and roll."""
    height, width = panorama.shape[-2:]
    return Equirect(width, height, yaw=pose[0], pitch=pose[1], roll=pose[2])


def _reduced(panorama: Tensor, level: int, turn: int) -> Tensor:
    height = round(WIDTHS[turn % 2] * STRIDE * Icosahedron.at_level(level).size / 2)
    if height >= panorama.shape[-2]:
        return panorama
    return resample(panorama, Equirect.of(panorama), Equirect(2 * height, height), "sharp")


def _encode(
    panorama: Tensor, pose: list[float], vae: SphereVae, level: int, for_field: bool
) -> dict[str, Tensor]:
    latents = vae.encode(to_patches(posed(panorama, pose), panorama, level))
    if not for_field:
        return {"latents": latents}
    rgb, features = vae.decode(latents, lambda _, maps: maps.bfloat16().cpu())
    stored = {str(k): maps.movedim(1, -1) for k, maps in enumerate(features)}
    truth = {"pose": torch.tensor(pose), "truth": to_bytes(panorama)}
    return {"latents": latents, "rgb": rgb, **truth, **stored}
