"""The transformer's parts, under the names that OmniGen's checkpoint gives them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn import functional as F

from ...sphere_core.vae.codec import CHANNELS
from .config import PATCH, TIME_FEATURES, OmniConfig
from .positions import Rotary, rotate, time_features


class Operations(Protocol):
    """A namespace of layers, such as `torch.nn` or one of `comfy.ops`."""

    @property
    def Linear(self) -> Callable[..., Any]: ...
    @property
    def Conv2d(self) -> Callable[..., Any]: ...
    @property
    def Embedding(self) -> Callable[..., Any]: ...
    @property
    def RMSNorm(self) -> Callable[..., Any]: ...


class KeysValues(NamedTuple):
    """One layer's rotated keys and its values, each (B, heads, tokens, head)."""

    keys: Tensor
    values: Tensor

    def compact(self) -> "KeysValues":
        """Copies for a cache, since views would keep the queries in memory too."""
        return KeysValues(self.keys.contiguous(), self.values.contiguous())


class Block(nn.Module):
    """A Phi-3 layer. The residual stream (B, tokens, D) is fp32; products run in `dtype`."""

    def __init__(self, config: OmniConfig, ops: Operations, dtype: torch.dtype) -> None:
        super().__init__()
        width, inner = config.hidden_size, config.intermediate_size
        self.heads, self.dtype = config.num_attention_heads, dtype
        self.input_layernorm = ops.RMSNorm(width, eps=config.rms_norm_eps)
        self.self_attn = nn.ModuleDict(
            {
                "qkv_proj": ops.Linear(width, 3 * width, bias=False),
                "o_proj": ops.Linear(width, width, bias=False),
            }
        )
        self.post_attention_layernorm = ops.RMSNorm(width, eps=config.rms_norm_eps)
        self.mlp = nn.ModuleDict(
            {
                "gate_up_proj": ops.Linear(width, 2 * inner, bias=False),
                "down_proj": ops.Linear(inner, width, bias=False),
            }
        )

    def prefill(
        self, x: Tensor, angles: Rotary, attention_mask: Tensor
    ) -> tuple[Tensor, KeysValues]:
        """Pass a prefix through, and keep its keys and values. `attention_mask` is (B, 1, P, P)."""
        queries, own = self.project(x, angles)
        attended = F.scaled_dot_product_attention(queries, *own, attention_mask)
        return self.absorb(x, attended), own.compact()

    def forward(
        self,
        x: Tensor,
        angles: Rotary,
        prefixes: Sequence[KeysValues],
        padding_masks: Sequence[Tensor | None],
    ) -> Tensor:
        """Pass the time token and then the noisy tokens through.

        Each of the `prefixes` belongs to an equal share of the batch, so they need not be equally
        long. The time token sees its prefix and itself; noisy tokens see everything. So the only
        masks are the `padding_masks` (share, 1, 1, keys), which hide padding within a share.
        """
        queries, own = self.project(x, angles)
        attended, share = torch.empty_like(queries), len(x) // len(prefixes)
        for index, (prefix, mask) in enumerate(zip(prefixes, padding_masks, strict=True)):
            rows = slice(index * share, (index + 1) * share)
            keys = torch.cat([prefix.keys, own.keys[rows]], 2)
            values = torch.cat([prefix.values, own.values[rows]], 2)
            seen = prefix.keys.shape[2] + 1
            attended[rows, :, :1] = F.scaled_dot_product_attention(
                queries[rows, :, :1],
                keys[:, :, :seen],
                values[:, :, :seen],
                None if mask is None else mask[..., :seen],
            )
            attended[rows, :, 1:] = self.attend(queries[rows, :, 1:], keys, values, mask)
        return self.absorb(x, attended)

    def attend(
        self, queries: Tensor, keys: Tensor, values: Tensor, padding_mask: Tensor | None
    ) -> Tensor:
        """What the noisy tokens read from the prefix, the time token and each other."""
        return F.scaled_dot_product_attention(queries, keys, values, padding_mask)

    def project(self, x: Tensor, angles: Rotary) -> tuple[Tensor, KeysValues]:
        """Rotated queries, with their keys and values."""
        fused = self.self_attn["qkv_proj"](self.input_layernorm(x).to(self.dtype))
        heads = rearrange(fused, "b n (h d) -> b h n d", h=3 * self.heads)
        unrotated, values = heads.split([2 * self.heads, self.heads], 1)
        queries, keys = rotate(unrotated, angles).chunk(2, 1)
        return queries, KeysValues(keys, values)

    def absorb(self, x: Tensor, attended: Tensor) -> Tensor:
        """Add the attention's result to the stream, then the gated MLP's."""
        x = x + self.self_attn["o_proj"](rearrange(attended, "b h n d -> b n (h d)"))
        normed = self.post_attention_layernorm(x).to(self.dtype)
        gate, up = self.mlp["gate_up_proj"](normed).chunk(2, -1)
        result: Tensor = x + self.mlp["down_proj"](F.silu(gate) * up)
        return result


class PatchEmbedder(nn.Module):
    """Views (B, V, C, h, w) -> tokens (B, V, h/2 * w/2, D), each view row by row."""

    def __init__(self, width: int, ops: Operations) -> None:
        super().__init__()
        self.proj = ops.Conv2d(CHANNELS, width, PATCH, stride=PATCH)

    def forward(self, latents: Tensor) -> Tensor:
        patches: Tensor = self.proj(rearrange(latents, "b v c h w -> (b v) c h w"))
        return rearrange(patches, "(b v) d h w -> b v (h w) d", b=len(latents))


class TimeEmbedder(nn.Module):
    """Times (B,) -> vectors (B, D)."""

    def __init__(self, width: int, ops: Operations, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype
        self.mlp = nn.Sequential(
            ops.Linear(TIME_FEATURES, width), nn.SiLU(), ops.Linear(width, width)
        )

    def forward(self, t: Tensor) -> Tensor:
        vectors: Tensor = self.mlp(time_features(t).to(self.dtype))
        return vectors


class FinalLayer(nn.Module):
    """DiT's head: tokens (B, n, D) and a time vector (B, D) -> patches (B, n, 16)."""

    def __init__(self, width: int, ops: Operations) -> None:
        super().__init__()
        self.adaLN_modulation = nn.Sequential(nn.SiLU(), ops.Linear(width, 2 * width))
        self.linear = ops.Linear(width, PATCH * PATCH * CHANNELS)

    def forward(self, tokens: Tensor, time: Tensor) -> Tensor:
        shift, scale = self.adaLN_modulation(time)[:, None].chunk(2, -1)
        normed = F.layer_norm(tokens, tokens.shape[-1:], eps=1e-6)
        patches: Tensor = self.linear((normed * (1 + scale) + shift).to(time.dtype))
        return patches
