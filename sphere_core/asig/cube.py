"""Seam-aware padding on the cube, whose faces are the ordinary views that stock models know.

The method is DreamCube's (Huang and others, 2025). Faces come in sixes: front, right, back, left,
up and down.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any

import torch
from einops import rearrange
from torch import Tensor, nn

from ..filters.spatial import ramp
from ..geometry import CubeStrip, Equirect, Perspective, resample
from ..geometry.cube import FACES as AIMS
from ..geometry.perspective import fov_of
from ..geometry.projection import centres
from ..seamless.wrap import own_padding
from ..vae.codec import STRIDE
from .hooks import shared_norms
from .padding import cells_at

FACES = 6
HALO = 4  # latent cells around each face, while it passes the VAE
FADE = 0.25  # the share of that over which faces blend, each side of an edge


@lru_cache(maxsize=32)
@torch.inference_mode(False)
def border_table(size: int, margin: int, device: torch.device) -> Tensor:
    """For each cell of six faces that have a `margin`, the face's cell in its direction."""
    charts, wide = [tile.chart for tile in CubeStrip(size).tiles], size + 2 * margin
    steps = centres(wide, torch.empty(0, dtype=torch.float64)) * wide / size
    directions = torch.stack([chart.directions(steps, steps[:, None]) for chart in charts])
    table = torch.zeros(FACES, wide, wide, dtype=torch.long)
    for face, chart in enumerate(charts):
        cells, found = cells_at(chart, directions)
        table = torch.where(found, face * size * size + cells, table)
    return table.to(device)


def cube_pad(maps: Tensor, margin: int) -> Tensor:
    """Extend faces (scenes * 6, C, size, size) by their neighbours' cells, in one gather."""
    table = border_table(maps.shape[-1], margin, maps.device)
    cells = rearrange(maps, "(b f) c h w -> b c (f h w)", f=FACES)[..., table]
    return rearrange(cells, "b c f h w -> (b f) c h w")


@contextmanager
def on_cube(network: nn.Module) -> Iterator[None]:
    """Make a UNet see one cube: padding, GroupNorm and self-attention span its six faces."""

    def pad(maps: Tensor, padding: tuple[int, int]) -> Tensor:
        return cube_pad(maps, padding[0])

    with (
        own_padding([network], pad, both=True),
        shared_norms(network, FACES),
        shared_attention(network),
    ):
        yield


@contextmanager
def shared_attention(network: nn.Module) -> Iterator[None]:
    """Join the tokens of six faces in each self-attention. Text is still read face by face."""

    def joined(value: Any) -> Any:
        is_tokens = isinstance(value, Tensor) and value.ndim == 3
        return rearrange(value, "(b f) n c -> b (f n) c", f=FACES) if is_tokens else value

    def join(_: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
        return tuple(map(joined, args)), {name: joined(value) for name, value in kwargs.items()}

    def part(_: nn.Module, __: object, tokens: Tensor) -> Tensor:
        return rearrange(tokens, "b (f n) c -> (b f) n c", f=FACES)

    with ExitStack() as hooks:
        for name, layer in network.named_modules():
            if name.endswith(".attn1"):  # in ComfyUI and in diffusers
                hooks.enter_context(layer.register_forward_pre_hook(join, with_kwargs=True))
                hooks.enter_context(layer.register_forward_hook(part))
        yield


def trimmed(maps: Tensor, margin: int) -> Tensor:
    """Faces less their margin."""
    return maps[..., margin:-margin, margin:-margin]


def to_faces(panorama: Tensor, size: int) -> Tensor:
    """The faces (6, 3, ...) of `size` pixels of a panorama, each with a `HALO` of real pixels."""
    faces = [resample(panorama, Equirect.of(panorama), each, "sharp") for each in _with_halos(size)]
    return torch.cat(faces).clamp_(0, 1)


def cross_faded(faces: Tensor) -> Tensor:
    """Faces (6, C, size, size) from pictures with a `HALO`, each blended into its neighbours."""
    wide = faces.shape[-1]
    size, margin = wide - 2 * STRIDE * HALO, STRIDE * HALO
    beyond = (centres(wide, faces).abs() * wide - size) / 2  # pixels past a face's edge
    weight = 1 - ramp(beyond.maximum(beyond[:, None]), -FADE * margin, FADE * margin)
    planes = torch.cat([faces, torch.ones_like(faces[:, :1])], 1) * weight
    total = faces.new_zeros(1, planes.shape[1], size, FACES * size)
    for picture, camera in zip(planes.split(1), _with_halos(size), strict=True):
        total += resample(picture, camera, CubeStrip(size), "bilinear")
    return rearrange(total[:, :-1] / total[:, -1:], "1 c h (f w) -> f c h w", f=FACES)


def _with_halos(size: int) -> list[Perspective]:
    wide = size + 2 * STRIDE * HALO
    return [Perspective(wide, wide, fov_of(wide / size), yaw=y, pitch=p) for y, p in AIMS.values()]
