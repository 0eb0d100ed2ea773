"""Stable Diffusion's VAE on the sphere. ComfyUI's module and diffusers' both serve."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..geometry import Equirect, Icosahedron, resample
from ..vae.codec import STRIDE, require_finite
from .adapter import BorderAdapter
from .field import EPS, GROUPS, normalise
from .hooks import seam_aware, shared_norms
from .padding import seam_pad, unstack
from .patchwise import HasRoom, Scene, shortcut_of, standardise

FEATURE_LEVELS = 4
DITHER = 0.002  # half a step of 8 bits; the least error on a bare gradient, of 0.002 to 0.01
# (level, features that are normalised over the scene) -> what to keep.
Keep = Callable[[int, Tensor], Tensor]
_LDM_NAMES = {
    r"up_blocks\.(\d)\.resnets": lambda m: f"up.{FEATURE_LEVELS - 1 - int(m[1])}.block",
    r"up_blocks\.(\d)\.upsamplers\.0": lambda m: f"up.{FEATURE_LEVELS - 1 - int(m[1])}.upsample",
    r"mid_block\.resnets\.(\d)": lambda m: f"mid.block_{int(m[1]) + 1}",
    r"mid_block\.attentions\.0\.(?:to_|group_)(\w+)(?:\.0)?": lambda m: (
        f"mid.attn_1.{'proj_out' if m[1] == 'out' else m[1]}"
    ),
    "conv_norm_out": lambda _: "norm_out",
    "conv_shortcut": lambda _: "nin_shortcut",
}


def to_patches(panorama: Equirect, pixels: Tensor, level: int) -> Tensor:
    """The pictures (10, 3, size, size) whose latents are at `level`, with real corners."""
    mesh = Icosahedron(STRIDE * Icosahedron.at_level(level).size)
    return unstack(resample(pixels, panorama, mesh, "sharp")).clamp(0, 1)


def dithered(patches: Tensor) -> Tensor:
    """Patches (N, 3, size, size) with a faint grain, which is the same in every call.

    The SDXL encoder keeps the tone of a picture that has no grain in the rim of its latents.
    Padding replaces that rim, and a plain ceiling would then decode 16 to 30 steps too bright.
    """
    grain = torch.randn(patches.shape[-2:], generator=torch.Generator().manual_seed(0))
    return patches + DITHER * grain.to(patches)


def _parts(half: Any) -> tuple[list[tuple[Any, Any]], list[Any], Any]:
    """Of an encoder or decoder: each level's blocks and resampler, the middle and the last norm."""
    if hasattr(half, "mid_block"):
        name = "up" if hasattr(half, "up_blocks") else "down"
        levels = [
            (level.resnets, (getattr(level, f"{name}samplers") or [None])[0])
            for level in getattr(half, f"{name}_blocks")
        ]
        return levels, [half.mid_block], half.conv_norm_out
    name = "up" if hasattr(half, "up") else "down"
    levels = [(level.block, getattr(level, f"{name}sample", None)) for level in getattr(half, name)]
    middle = [
        partial(half.mid.block_1, temb=None),
        half.mid.attn_1,
        partial(half.mid.block_2, temb=None),
    ]
    return levels[::-1] if name == "up" else levels, middle, half.norm_out


def is_patchable(module: Any) -> bool:
    """Whether it has the layers of Stable Diffusion's VAE, as those of Flux and FLUX.2 do."""
    decoder = getattr(module, "decoder", None)
    return (
        isinstance(getattr(decoder, "conv_in", None), nn.Conv2d)
        and any(hasattr(decoder, name) for name in ("up", "up_blocks"))
        and len(_parts(decoder)[0]) == FEATURE_LEVELS
    )


@dataclass(frozen=True)
class SphereVae:
    """`module` computes on `device` in `dtype`. Each call takes one scene, and gives fp32.

    Patches of `patchwise_from` pixels or more pass one at a time. The rest wait on the device, or
    in RAM once `has_room` says no.
    """

    module: Any
    device: torch.device
    dtype: torch.dtype
    has_room: HasRoom | None = None
    patchwise_from: int = 512
    padded: bool = True  # as the icosahedron's patches are; else they share only their norms
    adapter: BorderAdapter | None = None

    def __post_init__(self) -> None:
        if not is_patchable(self.module):
            raise ValueError(
                "This VAE can't be patched for the sphere. Use the full VAE of SDXL or SD 1.5."
            )

    def encode(self, patches: Tensor) -> Tensor:
        """Pictures in 0..1 as unscaled latents, with their corners padded as in generation."""
        encoder, maps = self.module.encoder, self._cast(2 * dithered(patches) - 1)
        if patches.shape[-1] < self.patchwise_from:
            with shared_norms(encoder, len(maps)):
                encoded = encoder(maps)
        else:
            encoded = self._encode_patchwise(maps)
        return self._pad(require_finite(self.to_latents(encoded).float()))

    def decode(self, latents: Tensor, keep: Keep | None = None) -> tuple[Tensor, list[Tensor]]:
        """Padded pictures, and what `keep` makes of each level's features, coarsest first."""
        maps = self.coarse_features(latents)
        whole = STRIDE * maps.shape[-1] < self.patchwise_from or maps.requires_grad
        pixels, kept = (self._decode_whole if whole else self._decode_patchwise)(maps, keep)
        return self._pad(require_finite(pixels.float()) / 2 + 0.5), kept

    def coarse_features(self, latents: Tensor) -> Tensor:
        """What the decoder makes at the latents' own size, before it first enlarges them."""
        decoder, maps = self.module.decoder, self.from_latents(self._cast(latents))
        levels, middle, _norm = _parts(decoder)
        adapter, (blocks, _upsampler) = self.adapter, levels[0]
        borders = adapter.applied(decoder, self._adapted()) if adapter else self._seams()
        with borders, shared_norms(decoder, len(maps)):
            for layer in (decoder.conv_in, *middle):
                maps = layer(maps)
            for block in blocks:
                maps = block(maps, None)
        return maps

    def to_latents(self, encoded: Tensor) -> Tensor:
        """What follows the encoder."""
        means: Tensor = self.module.quant_conv(encoded).chunk(2, 1)[0]
        return means

    def from_latents(self, latents: Tensor) -> Tensor:
        """What comes before the decoder."""
        maps: Tensor = self.module.post_quant_conv(latents)
        return maps

    def _decode_whole(self, maps: Tensor, keep: Keep | None) -> tuple[Tensor, list[Tensor]]:
        decoder, kept = self.module.decoder, []
        levels, _middle, norm = _parts(decoder)
        with self._seams(), shared_norms(decoder, len(maps)):
            for level, (blocks, upsampler) in enumerate(levels):
                for block in blocks if level else ():
                    maps = block(maps, None)
                if keep is not None:
                    kept.append(keep(level, normalise(maps)))
                if upsampler is not None:
                    maps = upsampler(maps)
            return decoder.conv_out(F.silu(norm(maps))), kept

    def _decode_patchwise(self, maps: Tensor, keep: Keep | None) -> tuple[Tensor, list[Tensor]]:
        decoder, kept = self.module.decoder, []
        levels, _middle, norm = _parts(decoder)
        scene = Scene.of(maps, self.padded, self.has_room)
        for level, (blocks, upsampler) in enumerate(levels):
            for block in blocks if level else ():
                scene.residual(block)
            if keep is not None:
                moments = scene.standardiser(GROUPS, EPS)
                features = (standardise(patch, *moments) for patch in scene.maps())
                kept.append(torch.cat([keep(level, patch) for patch in features]))
            if upsampler is not None:
                is_padded_next = shortcut_of(levels[level + 1][0][0]) is not None
                scene = scene.enlarged().convolved(upsampler.conv, corners=not is_padded_next)
        activation = scene.activation(norm)
        pixels = scene.convolved(lambda maps: decoder.conv_out(activation(maps)))
        return torch.cat([*pixels.maps()]), kept

    def _encode_patchwise(self, maps: Tensor) -> Tensor:
        encoder = self.module.encoder
        levels, middle, norm = _parts(encoder)
        scene = Scene.of(maps, padded=False, has_room=self.has_room).convolved(encoder.conv_in)
        for blocks, downsampler in levels:
            for block in blocks:
                scene.residual(block)
            if downsampler is not None:
                scene = scene.convolved(downsampler)
        maps = torch.cat([*scene.maps()])
        with shared_norms(encoder, len(maps)):
            for layer in (*middle, norm, F.silu, encoder.conv_out):
                maps = layer(maps)
        return maps

    def feature_channels(self) -> tuple[int, ...]:
        """Of each level that `decode` offers."""
        return tuple(layer.conv2.out_channels for layer in self._taps())

    def adapter_channels(self) -> tuple[int, ...]:
        """Of each map that an adapter corrects."""
        first = self.module.decoder.conv_in
        return first.in_channels, *[first.out_channels] * len(self._adapted())

    def signature(self) -> Tensor:
        """A few weights, which tell this decoder from others whatever their precision."""
        layers = [self.module.decoder.conv_in, self._taps()[0].conv2, self.module.decoder.conv_out]
        return torch.cat(
            [layer.weight.detach()[:3, :4].flatten().float().cpu() for layer in layers]
        )

    def rounded_signature(self) -> list[float]:
        """The `signature` in bf16, which stored digests and cached files' names are made from."""
        return self.signature().bfloat16().tolist()

    def decoder_weights(self) -> dict[str, Tensor]:
        """Under the names of a checkpoint file."""
        weights = {}
        for name, weight in self.module.state_dict().items():
            for pattern, replacement in _LDM_NAMES.items():
                name = re.sub(pattern, replacement, name)
            if name.startswith(("decoder.", "post_quant_conv.")):
                weights[name] = weight[..., None, None] if weight.ndim == 2 else weight
        return weights

    def _taps(self) -> list[Any]:
        """The last residual block of each level."""
        return [blocks[-1] for blocks, _ in _parts(self.module.decoder)[0]]

    def _adapted(self) -> list[nn.Module]:
        """The first convolution, and both halves of each residual block at the latents' size."""
        decoder = self.module.decoder
        middle = decoder.mid_block if hasattr(decoder, "mid_block") else decoder.mid
        blocks = [each for each in middle.modules() if hasattr(each, "conv1")]
        blocks += _parts(decoder)[0][0][0]
        return [decoder.conv_in, *(layer for block in blocks for layer in (block.conv1, block))]

    def _seams(self) -> AbstractContextManager[None]:
        return seam_aware(self.module.decoder) if self.padded else nullcontext()

    def _pad(self, maps: Tensor) -> Tensor:
        return seam_pad(maps) if self.padded else maps

    def _cast(self, maps: Tensor) -> Tensor:
        return maps.to(self.device, self.dtype, memory_format=torch.channels_last)
