"""The Omni² starter before training: its tokenizer, its first weights and its optimisers."""

import math
from collections.abc import Iterable

import torch
from einops import rearrange, repeat
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor, nn
from torch.optim import Optimizer

from omnipano.omni_core.model.config import OmniConfig
from omnipano.omni_core.model.transformer import OmniTransformer
from omnipano.omni_core.prompts import TEMPLATE, UNCONDITIONAL, words_of

from .plan import OmniSize

MARKUP = ["<|user|>", "<|end|>", "<|assistant|>", "<|diffusion|>", "<img>", "</img>", UNCONDITIONAL]

# The first channels of the residual stream start with a meaning: a flag for every image token, a
# flag for those of an input image, and then one for each row and each column of a view.
IS_IMAGE, IS_INPUT, FIRST_PLACE = 0, 1, 2
AIMED_LAYERS = (0, 1, 3)
AIM_GAIN = 1.3
INSTRUCTION_TOKENS = 13  # between an input panorama and the noisy one, as a rule
STILL_TURN = 0.04  # the radians that a still channel of RoPE may turn over that whole distance
VIEW_TURN = 2.0  # about the radians from view to view of the fastest channel that tells them apart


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


def build_network(size: OmniSize, vocab_size: int) -> OmniTransformer:
    """A new starter, drawn from torch's global seed."""
    pairs = size.width // size.heads // 2
    config = OmniConfig(
        hidden_size=size.width,
        intermediate_size=size.mlp_width,
        num_hidden_layers=size.layers,
        num_attention_heads=size.heads,
        vocab_size=vocab_size,
        short_factor=(1.0,) * pairs,
        long_factor=(1.0,) * pairs,
        grid_size=size.grid,
        # This leaves the slowest `grid` pairs of channels still, to match by content.
        rope_theta=(_distance(size.grid) / STILL_TURN) ** (pairs / (pairs - size.grid)),
        max_position_embeddings=4096,
    )
    model, reserved = OmniTransformer(config), slice(_places(size.grid).stop)
    with torch.no_grad():
        nn.init.normal_(model.llm.embed_tokens.weight, std=0.6)
        nn.init.zeros_(model.final_layer.linear.weight)
        for name, weight in model.named_parameters():
            if "x_embedder" in name or "embed_tokens" in name:
                weight.movedim(1 if "embed_tokens" in name else 0, 0)[reserved] = 0
            if name.endswith(("o_proj.weight", "down_proj.weight")):
                weight[reserved] = 0
        model.input_x_embedder.proj.bias[IS_INPUT] = 2
        _fill_position_table(model)
        for index, layer in enumerate(model.llm.layers):
            if index in AIMED_LAYERS:
                _aim_at_input(layer.self_attn["qkv_proj"].weight, config)
    return model


def build_optimizers(model: OmniTransformer) -> list[Optimizer]:
    """Muon for the layers' matrices, which suits a short run, and AdamW for the rest."""
    matrices = {weight for weight in model.llm.layers.parameters() if weight.ndim == 2}
    weights = list(model.parameters())
    return [
        torch.optim.Muon(
            [weight for weight in weights if weight in matrices],
            lr=2e-3,
            weight_decay=0.03,
            adjust_lr_fn="match_rms_adamw",
        ),
        torch.optim.AdamW(
            [weight for weight in weights if weight not in matrices],
            lr=2e-3,
            betas=(0.9, 0.98),
            weight_decay=0.0,
        ),
    ]


def _places(grid: int) -> slice:
    return slice(FIRST_PLACE, FIRST_PLACE + 2 * grid)


def _distance(grid: int) -> int:
    """The tokens from a place of the input panorama to the same place of the noisy one."""
    return 6 * grid**2 + INSTRUCTION_TOKENS


def _fill_position_table(model: OmniTransformer) -> None:
    """Mark each row and column with its own channel: sinusoids tell so few places apart poorly."""
    grid = model.settings.grid_size
    code = (torch.eye(grid) - 1 / grid) * math.sqrt(grid)
    rows, columns = repeat(code, "y d -> (y x) d", x=grid), repeat(code, "x d -> (y x) d", y=grid)
    model.pos_embed[0, :, _places(grid)] = torch.cat([rows, columns], -1)
    model.pos_embed[0, :, IS_IMAGE] = 2


def _aim_at_input(qkv: Tensor, config: OmniConfig) -> None:
    """Make the first head look from each noisy token at the same place of the input panorama.

    Every edit needs that link, and a short run would spend most of its steps finding it. The
    still channels match row and column. Three slowly turning ones pick the view, by peaking at
    the usual distance: one panorama and a short instruction back.
    """
    pairs, grid = config.head_size // 2, config.grid_size
    pattern = "(part head half pair) d -> part head half pair d"
    queries, keys, _ = rearrange(qkv, pattern, part=3, half=2, pair=pairs)[:, 0]
    for side in (queries, keys):
        side *= 0.2
        side[:, -grid:, _places(grid)] = AIM_GAIN * torch.eye(2 * grid).view(2, grid, -1)
    frequencies = config.rope_theta ** -(torch.arange(pairs) / pairs)
    fastest = int((frequencies * grid**2 / VIEW_TURN).log().abs().argmin())
    for pair in range(fastest, fastest + 3):
        phase = -_distance(grid) * frequencies[pair]
        queries[:, pair, IS_IMAGE] = AIM_GAIN * torch.stack([phase.cos(), phase.sin()])
        keys[0, pair, IS_INPUT] = AIM_GAIN
