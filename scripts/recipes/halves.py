"""The VAE by halves, so that a stage loads, and a machine is sent, only what it needs.

A source is a hub name, a diffusers folder, or a folder of pieces from `write_pieces`.
"""

from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor

from omnipano.sphere_core.asig.autoencoder import FEATURE_LEVELS, SphereVae
from omnipano.sphere_core.files.atomic import write_files
from omnipano.sphere_core.files.tensors import map_tensors
from omnipano.sphere_core.runtime.devices import fast_dtype
from omnipano.sphere_core.runtime.hub import fetching, library
from omnipano.sphere_core.vae.codec import (
    REMEDY,
    WEIGHTS,
    build_codec,
    require_sdxl_latents,
    weights_file,
)

HALVES = {"encoder": ("encoder.", "quant_conv."), "decoder": ("decoder.", "post_quant_conv.")}
VGG_FILE = "vgg16.safetensors"  # beside the pieces, for the field's perceptual loss


def write_pieces(source: str, folder: Path, most_bytes: float) -> list[Path]:
    """Write each half in fp16, as files such as encoder-1-of-2.safetensors of a limited size."""
    writers = {}
    for half in HALVES:
        pieces = _cut(read_halves(source, [half]), most_bytes)
        for number, piece in enumerate(pieces, 1):
            writers[folder / _name(half, number, len(pieces))] = partial(save_file, piece)
    write_files(writers)
    return list(writers)


def read_halves(source: str, halves: Collection[str]) -> dict[str, Tensor]:
    """Those halves' weights under diffusers' names, mapped into memory."""
    folder = Path(source)
    if folder.is_dir() and not (folder / WEIGHTS).exists():
        files = [file for half in halves for file in _pieces(folder, half)]
    else:
        with fetching(source, "VAE", REMEDY):
            files = [weights_file(source)]
    prefixes = tuple(prefix for half in halves for prefix in HALVES[half])
    weights = {name: weight for file in files for name, weight in map_tensors(file).items()}
    return {name: weight for name, weight in weights.items() if name.startswith(prefixes)}


def require_halves(source: str, halves: Collection[str], device: torch.device) -> None:
    """Reject a source that lacks a piece of those halves, or that isn't the SDXL VAE."""
    read_halves(source, halves)
    if "encoder" in halves:
        require_sdxl_latents(build_codec(read_halves(source, ["encoder"]), device).encode)


def build_sphere_vae(weights: Mapping[str, Tensor], device: torch.device) -> SphereVae:
    """diffusers' module with the `weights`. A half that they lack takes no memory."""
    has_encoder, dtype = "encoder.conv_in.weight" in weights, fast_dtype(device)
    blocks = "encoder.down_blocks" if has_encoder else "decoder.up_blocks"
    widths = [len(weights[f"{blocks}.{k}.resnets.0.conv2.bias"]) for k in range(FEATURE_LEVELS)]
    depth = sum(f"{blocks}.0.resnets.{k}.conv2.bias" in weights for k in range(len(weights)))
    with torch.device("meta"):
        module = library("diffusers").AutoencoderKL(
            down_block_types=("DownEncoderBlock2D",) * FEATURE_LEVELS,
            up_block_types=("UpDecoderBlock2D",) * FEATURE_LEVELS,
            block_out_channels=sorted(widths),
            layers_per_block=depth if has_encoder else depth - 1,
        )
    placed = {name: weight.to(device, dtype, copy=True) for name, weight in weights.items()}
    module.requires_grad_(False).load_state_dict(placed, strict=False, assign=True)
    return SphereVae(module.to(memory_format=torch.channels_last), device, dtype)


def _cut(weights: Mapping[str, Tensor], most_bytes: float) -> list[dict[str, Tensor]]:
    pieces, room = [], 0.0
    for name, weight in weights.items():
        short = weight.half()
        if short.nbytes > room:
            pieces.append({})
            room = most_bytes
        pieces[-1][name] = short
        room -= short.nbytes
    return pieces


def _name(half: str, number: int, count: int) -> str:
    return f"{half}-{number}-of-{count}.safetensors"


def _pieces(folder: Path, half: str) -> list[Path]:
    found = next(folder.glob(f"{half}-*-of-*.safetensors"), None)
    count = int(found.stem.rpartition("-")[2]) if found else 0
    files = [folder / _name(half, number, count) for number in range(1, count + 1)]
    missing = [file.name for file in files if not file.exists()]
    if missing or not files:
        raise FileNotFoundError(
            f"{folder} lacks {', '.join(missing) or f'the {half} of the VAE'}. Write the pieces "
            "with scripts/split_vae.py and copy them there, or choose stages that need none."
        )
    return files
