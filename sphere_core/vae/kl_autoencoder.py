"""Stable Diffusion's autoencoder (Rombach et al., 2022), for sampling outside ComfyUI.

diffusers has the same network, but installing that can replace a host's own libraries.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count, takewhile

from einops import rearrange
from torch import Tensor
from torch.nn import functional as F

GROUPS, EPS = 32, 1e-6


@dataclass(frozen=True)
class KLAutoencoder:
    """The network that `weights` describe, under diffusers' names."""

    weights: Mapping[str, Tensor]

    def encode(self, pixels: Tensor) -> Tensor:
        """Pictures (N, 3, H, W) in -1..1 to the mean of their latents (N, 4, H/8, W/8)."""
        maps = self._conv("encoder.conv_in", pixels)
        for level in self._numbered("encoder.down_blocks"):
            for block in self._numbered(f"{level}.resnets"):
                maps = self._residual(block, maps)
            for sampler in self._numbered(f"{level}.downsamplers"):
                maps = F.conv2d(F.pad(maps, [0, 1, 0, 1]), *self._layer(f"{sampler}.conv"), 2)
        maps = self._middle("encoder.mid_block", maps)
        return self._conv("quant_conv", self._head("encoder", maps)).chunk(2, 1)[0]

    def decode(self, latents: Tensor) -> Tensor:
        """Latents (N, 4, h, w) to pictures (N, 3, 8h, 8w) in about -1..1."""
        maps = self._conv("decoder.conv_in", self._conv("post_quant_conv", latents))
        maps = self._middle("decoder.mid_block", maps)
        for level in self._numbered("decoder.up_blocks"):
            for block in self._numbered(f"{level}.resnets"):
                maps = self._residual(block, maps)
            for sampler in self._numbered(f"{level}.upsamplers"):
                maps = self._conv(f"{sampler}.conv", F.interpolate(maps, scale_factor=2.0))
        return self._head("decoder", maps)

    def _middle(self, name: str, maps: Tensor) -> Tensor:
        maps = self._residual(f"{name}.resnets.0", maps)
        maps = maps + self._attention(f"{name}.attentions.0", maps)
        return self._residual(f"{name}.resnets.1", maps)

    def _attention(self, name: str, maps: Tensor) -> Tensor:
        tokens = rearrange(self._norm(f"{name}.group_norm", maps), "n c h w -> n 1 (h w) c")
        query, key, value = (F.linear(tokens, *self._layer(f"{name}.to_{part}")) for part in "qkv")
        mixed = F.scaled_dot_product_attention(query, key, value)
        mixed = F.linear(mixed, *self._layer(f"{name}.to_out.0"))
        return rearrange(mixed, "n 1 (h w) c -> n c h w", h=maps.shape[-2])

    def _residual(self, name: str, maps: Tensor) -> Tensor:
        change = self._conv(f"{name}.conv1", F.silu(self._norm(f"{name}.norm1", maps)))
        change = self._conv(f"{name}.conv2", F.silu(self._norm(f"{name}.norm2", change)))
        widens = f"{name}.conv_shortcut.weight" in self.weights
        return change + (self._conv(f"{name}.conv_shortcut", maps) if widens else maps)

    def _head(self, half: str, maps: Tensor) -> Tensor:
        return self._conv(f"{half}.conv_out", F.silu(self._norm(f"{half}.conv_norm_out", maps)))

    def _conv(self, name: str, maps: Tensor) -> Tensor:
        weight, bias = self._layer(name)
        return F.conv2d(maps, weight, bias, padding=weight.shape[-1] // 2)

    def _norm(self, name: str, maps: Tensor) -> Tensor:
        return F.group_norm(maps, GROUPS, *self._layer(name), EPS)

    def _layer(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _numbered(self, prefix: str) -> Iterator[str]:
        names = (f"{prefix}.{index}" for index in count())
        return takewhile(lambda name: any(k.startswith(f"{name}.") for k in self.weights), names)
