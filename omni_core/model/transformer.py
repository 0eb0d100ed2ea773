"""The denoiser: read a prefix once, then predict the velocity of noisy views at any time."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from ...sphere_core.runtime.devices import upload
from .config import PATCH, OmniConfig
from .layers import Block, FinalLayer, KeysValues, Operations, PatchEmbedder, TimeEmbedder
from .positions import Rotary, centre_crop, rotary
from .prefix import Prefix, arrange

Result = TypeVar("Result")


class Cache(NamedTuple):
    """All that a step needs of its prefixes, which never see the time or the noise."""

    layers: list[KeysValues]
    angles: Rotary  # of the time token and the noisy tokens
    padding_mask: Tensor | None  # (B, 1, 1, keys), or None where nothing is padded


class Phi3(nn.Module):
    """The language model's weights."""

    def __init__(self, config: OmniConfig, ops: Operations, dtype: torch.dtype) -> None:
        super().__init__()
        self.embed_tokens = ops.Embedding(config.vocab_size, config.hidden_size)
        blocks = (Block(config, ops, dtype) for _ in range(config.num_hidden_layers))
        self.layers = nn.ModuleList(blocks)
        self.norm = ops.RMSNorm(config.hidden_size, eps=config.rms_norm_eps)


class OmniTransformer(nn.Module):
    """OmniGen over any number of views. Its keys are those of the original checkpoint.

    Layers come from `ops` and compute in `dtype`. Set `recompute` to trade time for memory in
    training.
    """

    pos_embed: Tensor

    def __init__(
        self, config: OmniConfig, ops: Operations = nn, dtype: torch.dtype = torch.float32
    ) -> None:
        super().__init__()
        width = config.hidden_size
        self.settings, self.dtype, self.recompute = config, dtype, False
        self.register_buffer("pos_embed", torch.zeros(1, config.grid_size**2, width))
        self.x_embedder = PatchEmbedder(width, ops)
        self.input_x_embedder = PatchEmbedder(width, ops)
        self.time_token = TimeEmbedder(width, ops, dtype)
        self.t_embedder = TimeEmbedder(width, ops, dtype)
        self.llm = Phi3(config, ops, dtype)
        self.final_layer = FinalLayer(width, ops)

    def prefill(self, prefixes: Sequence[Prefix], noisy_tokens: int, device: torch.device) -> Cache:
        """Read a batch of prefixes. RoPE depends on how many noisy tokens will follow them."""
        lengths, padding_mask, attention_mask = arrange(prefixes, device)
        embedded = self._embed(prefixes, device)
        x = pad_sequence(embedded, batch_first=True)
        whole = lengths + 1 + noisy_tokens
        places = torch.arange(x.shape[1], device=device)[None]
        angles = rotary(self.settings, places, whole, self.dtype)
        *early, last = self._blocks
        layers = []
        for block in early:
            x, kept = self._run(block.prefill, x, angles, attention_mask[:, None])
            layers.append(kept)
        _, kept = last.project(x, angles)  # nothing reads the prefix's final state
        layers.append(kept.compact())

        following = lengths[:, None] + torch.arange(1 + noisy_tokens, device=device)
        mask = F.pad(padding_mask, (0, 1 + noisy_tokens), value=True)[:, None, None]
        even = len({len(tokens) for tokens in embedded}) == 1
        later = rotary(self.settings, following, whole, self.dtype)
        return Cache(layers, later, None if even else mask)

    def forward(self, noisy: Tensor, t: Tensor, *caches: Cache) -> Tensor:
        """The velocity, data - noise, of views (B, V, C, h, w) at times (B,), where 0 is noise.

        Several `caches`, such as those of the branches of guidance, take equal shares of the batch.
        """
        x = torch.cat([self.time_token(t)[:, None].float(), self._patch(self.x_embedder, noisy)], 1)
        layers, angles, padding_masks = zip(*caches, strict=True)
        rotation = Rotary(*map(torch.cat, zip(*angles, strict=True)))
        for block, *prefixes in zip(self._blocks, *layers, strict=True):
            x = self._run(block, x, rotation, prefixes, padding_masks)
        patches: Tensor = self.final_layer(self.llm.norm(x[:, 1:]), self.t_embedder(t))
        return rearrange(
            patches.float(),
            "b (v h w) (p q c) -> b v c (h p) (w q)",
            v=noisy.shape[1],
            h=noisy.shape[-2] // PATCH,
            p=PATCH,
            q=PATCH,
        )

    @property
    def _blocks(self) -> list[Block]:
        return [layer for layer in self.llm.layers if isinstance(layer, Block)]

    def _run(self, layer: Callable[..., Result], *inputs: object) -> Result:
        if not self.recompute:
            return layer(*inputs)
        result: Result = checkpoint(layer, *inputs, use_reentrant=False)
        return result

    def _patch(self, embedder: PatchEmbedder, latents: Tensor) -> Tensor:
        """Tokens (B, n, D) of views (B, V, C, h, w). Every view adds the same positions."""
        tokens: Tensor = embedder(latents.to(self.dtype)).float()
        rows, columns = (side // PATCH for side in latents.shape[-2:])
        placed = tokens + centre_crop(self.pos_embed, rows, columns).to(tokens)
        return rearrange(placed, "b v n d -> b (v n) d")

    def _embed(self, prefixes: Sequence[Prefix], device: torch.device) -> list[Tensor]:
        """Each prefix's tokens (n, D). All texts pass together, as do the images of each shape."""
        pieces = [piece for prefix in prefixes for piece in prefix.pieces]
        texts = [piece for piece in pieces if piece.ndim == 1]
        words = self.llm.embed_tokens(upload(torch.cat(texts), device)).float()
        text_tokens, image_tokens = iter(words.split([len(text) for text in texts])), {}
        for shape in dict.fromkeys(piece.shape for piece in pieces if piece.ndim > 1):
            images = torch.stack([upload(each, device) for each in pieces if each.shape == shape])
            image_tokens[shape] = iter(self._patch(self.input_x_embedder, images))
        return [
            torch.cat([next(image_tokens.get(each.shape, text_tokens)) for each in prefix.pieces])
            for prefix in prefixes
        ]
