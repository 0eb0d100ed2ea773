"""Encode training panoramas once, and keep the results on disk."""

import hashlib
import random
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import torch
from torch import Tensor

from ...files.tensors import map_tensors
from ...files.whole_spheres import read_whole
from ...geometry import Equirect, Icosahedron, pixel_directions, resample
from ...runtime.memory import to_bytes
from ...training.cache import cached, content_key
from ...vae.codec import STRIDE
from ..autoencoder import SphereVae, to_patches
from ..padding import seam_pad, unstack

# A field's panoramas, in patch widths. Even copies have no more detail than the patches hold, as
# is usual at level 6.
WIDTHS = (3.2, 8)
BLANK_SPREAD = 0.06  # the deviation of a blank sphere's tint, and of its slope
BLANK_GRAIN = 0.02  # at most
TILT = 30  # degrees, so that borders and vertices meet all kinds of content

Decode = Callable[[dict[str, Tensor]], dict[str, Tensor]]  # a scene's tensors -> more of them


def cache_scenes(
    paths: Iterable[Path], vae: SphereVae, level: int, turns: int, for_field: bool, cache: Path
) -> list[Path]:
    """A file for each turned copy of each panorama, named by content. The first is not turned.

    Each holds `latents`. For a field, scenes are tilted too, and the file adds their `pose`, the
    `truth`, and the latents with their real corners, `unpadded`.
    """
    files, settings = [], repr((level, for_field, vae.rounded_signature())).encode()
    read = lru_cache(maxsize=1)(read_whole)

    @torch.inference_mode()
    def encode(path: Path, name: str, copy_index: int) -> dict[str, Tensor]:
        draw, tilt = random.Random(name).uniform, TILT * for_field
        pose = [draw(-most, most) if copy_index else 0.0 for most in (180, tilt, tilt)]
        panorama = reduced(read(path), level, copy_index) if for_field else read(path)
        return _encode(panorama, pose, vae, level, for_field)

    for path in paths:
        key = content_key(path, settings)
        for index, name in enumerate(f"{key}_{index}" for index in range(turns)):
            files.append(cached(cache / f"{name}.safetensors", partial(encode, path, name, index)))
    return files


def cache_blank_scenes(count: int, vae: SphereVae, level: int, cache: Path) -> list[Path]:
    """Files with the `latents` and `unpadded` latents of spheres that show only a gradient."""
    mesh = Icosahedron(STRIDE * Icosahedron.at_level(level).size)
    key = hashlib.sha256(repr((level, vae.rounded_signature())).encode()).hexdigest()

    @torch.inference_mode()
    def encode(seed: int) -> dict[str, Tensor]:
        unpadded = replace(vae, padded=False).encode(_blank_patches(mesh, seed))
        return {"latents": seam_pad(unpadded), "unpadded": unpadded}

    names = (f"blank_{key[:16]}_{seed}.safetensors" for seed in range(count))
    return [cached(cache / name, partial(encode, seed)) for seed, name in enumerate(names)]


def _blank_patches(mesh: Icosahedron, seed: int) -> Tensor:
    """Patches (10, 3, size, size) of one tint, with a slope of brightness and a grain."""
    generator = torch.Generator().manual_seed(seed)
    grey, grain = torch.rand(2, generator=generator)
    tint, slope = BLANK_SPREAD * torch.randn(2, 3, generator=generator)
    shade = unstack((pixel_directions(mesh).float() @ slope)[None, None])
    noise = torch.randn(shade.shape, generator=generator)
    plain = 0.15 + 0.7 * grey + tint[:, None, None] + shade
    patches: Tensor = plain + BLANK_GRAIN * grain**2 * noise
    return patches.clamp(0, 1)


def cache_decoded(scene: Path, label: str, decode: Decode) -> Path:
    """A second file for a scene, which adds to its tensors what `decode` makes of them."""

    @torch.inference_mode()
    def extended() -> dict[str, Tensor]:
        tensors = map_tensors(scene)
        return tensors | decode(tensors)

    return cached(scene.with_stem(f"{scene.stem}_{label}"), extended)


def posed(panorama: Tensor, pose: list[float]) -> Equirect:
    """The projection of a panorama that is turned by a yaw, pitch and roll."""
    height, width = panorama.shape[-2:]
    return Equirect(width, height, yaw=pose[0], pitch=pose[1], roll=pose[2])


def reduced(panorama: Tensor, level: int, copy_index: int) -> Tensor:
    """A panorama with no more detail than its copy's share of `WIDTHS`."""
    height = round(WIDTHS[copy_index % 2] * STRIDE * Icosahedron.at_level(level).size / 2)
    if height >= panorama.shape[-2]:
        return panorama
    return resample(panorama, Equirect.of(panorama), Equirect(2 * height, height), "sharp")


def _encode(
    panorama: Tensor, pose: list[float], vae: SphereVae, level: int, for_field: bool
) -> dict[str, Tensor]:
    patches = to_patches(posed(panorama, pose), panorama, level)
    if not for_field:
        return {"latents": vae.encode(patches)}
    unpadded = replace(vae, padded=False).encode(patches)
    truth = {"pose": torch.tensor(pose), "truth": to_bytes(panorama)}
    return {"latents": seam_pad(unpadded), "unpadded": unpadded, **truth}
