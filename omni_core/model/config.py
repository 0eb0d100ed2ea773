"""The transformer's hyperparameters."""

from dataclasses import dataclass

PATCH = 2  # latent cells a token, each way
TIME_FEATURES = 256


@dataclass(frozen=True)
class OmniConfig:
    """Named as in Phi-3's config, but for `grid_size`: the side of the position table.

    RoPE divides its frequencies by `short_factor`, or by `long_factor` in a sequence longer than
    `original_max_position_embeddings`.
    """

    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    vocab_size: int
    short_factor: tuple[float, ...]
    long_factor: tuple[float, ...]
    grid_size: int = 192
    rms_norm_eps: float = 1e-5
    rope_theta: float = 10000.0
    max_position_embeddings: int = 131072
    original_max_position_embeddings: int = 4096

    def __post_init__(self) -> None:
        pairs = {len(self.short_factor), len(self.long_factor)}
        if {2 * count * self.num_attention_heads for count in pairs} != {self.hidden_size}:
            raise ValueError(
                f"{self.num_attention_heads} heads with {len(self.short_factor)} short and "
                f"{len(self.long_factor)} long RoPE factors don't make a hidden size of "
                f"{self.hidden_size}"
            )

    @property
    def head_size(self) -> int:
        return self.hidden_size // self.num_attention_heads
