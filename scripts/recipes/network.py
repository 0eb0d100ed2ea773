"""The starter before training: its size, its tokenizer and its first weights."""

import math
from collections.abc import Iterable

import torch
from einops import rearrange, repeat
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import nn

from omnipano.omni_core.model.config import OmniConfig
from omnipano.omni_core.model.transformer import OmniTransformer
from omnipano.omni_core.prompts import TEMPLATE, UNCONDITIONAL, words_of
from omnipano.omni_core.views import VIEW_STRIDE
from omnipano.sphere_core.geometry import Viewports

LAYOUT = Viewports(128, 110.0)
GRID = LAYOUT.size // VIEW_STRIDE
MARKUP = ["<|user|>", "<|end|>", "<|assistant|>", "<|diffusion|>", "<img>", "</img>", UNCONDITIONAL]

# Channels of the residual stream that start with a meaning: a token's row and column, a flag
# for every image token, and a flag for those of an input image.
PLACE, IS_IMAGE, IS_INPUT = slice(0, 2 * GRID), 2 * GRID, 2 * GRID + 1
RESERVED = slice(0, IS_INPUT + 1)


def build_tokenizer(words: Iterable[str]) -> Tokenizer:
    """One token for each known word. Any other is spelt in bytes, so that a LoRA can learn it."""
    known = sorted({*words, *words_of(TEMPLATE), ".", ",", ":"})
    tokens = ["<unk>", "<s>", "</s>", *MARKUP, *known, *(f"<0x{n:02X}>" for n in range(256))]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], byte_fallback=True, ignore_merges=True))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(MARKUP)
    return tokenizer


def build_network(vocab_size: int, grid: int = GRID) -> OmniTransformer:
    """A new starter for views of up to `GRID` tokens a side, drawn from torch's global seed."""
    config = OmniConfig(
        hidden_size=192,
        intermediate_size=512,
        num_hidden_layers=6,
        num_attention_heads=4,
        vocab_size=vocab_size,
        short_factor=(1.0,) * 24,
        long_factor=(1.0,) * 24,
        grid_size=GRID,
        rope_theta=1e6,  # leaves the slowest third of the channels still, to match by content
        max_position_embeddings=4096,
    )
    model = OmniTransformer(config)
    with torch.no_grad():
        nn.init.normal_(model.llm.embed_tokens.weight, std=0.6)
        nn.init.zeros_(model.final_layer.linear.weight)
        for name, weight in model.named_parameters():
            if "x_embedder" in name or "embed_tokens" in name:
                weight.movedim(1 if "embed_tokens" in name else 0, 0)[RESERVED] = 0
            if name.endswith(("o_proj.weight", "down_proj.weight")):
                weight[RESERVED] = 0
        model.input_x_embedder.proj.bias[IS_INPUT] = 2
        _fill_position_table(model)
        for layer in (0, 1, 3):
            _aim_at_input(
                model.get_parameter(f"llm.layers.{layer}.self_attn.qkv_proj.weight"), config, grid
            )
    return model


def _fill_position_table(model: OmniTransformer) -> None:
    """Mark each row and column with its own channel: sinusoids tell eight places apart poorly."""
    code = (torch.eye(GRID) - 1 / GRID) * math.sqrt(GRID)
    rows, columns = repeat(code, "y d -> (y x) d", x=GRID), repeat(code, "x d -> (y x) d", y=GRID)
    model.pos_embed[0, :, PLACE] = torch.cat([rows, columns], -1)
    model.pos_embed[0, :, IS_IMAGE] = 2


def _aim_at_input(qkv: torch.Tensor, config: OmniConfig, grid: int, gain: float = 1.3) -> None:
    """Make the first head look from each noisy token at the same place of the input panorama.

    Every edit needs that link, and a short run would spend most of its steps finding it. The
    still channels match row and column. Two slowly turning ones pick the view, by peaking at
    the usual distance: one panorama and a short instruction back.
    """
    half = config.head_size // 2
    pattern = "(part head half pair) d -> part head half pair d"
    queries, keys, _ = rearrange(qkv, pattern, part=3, half=2, pair=half)[:, 0]
    for side in (queries, keys):
        side *= 0.2
        side[:, -GRID:, PLACE] = gain * torch.eye(2 * GRID).view(2, GRID, -1)
    distance = 6 * grid**2 + 13
    for pair in (6, 7):
        phase = -distance * config.rope_theta ** (-pair / half)
        queries[:, pair, IS_IMAGE] = gain * torch.tensor([math.cos(phase), math.sin(phase)])
        keys[0, pair, IS_INPUT] = gain
