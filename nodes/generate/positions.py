"""Periodic positions for ComfyUI's transformers with rotary embeddings."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from comfy.ldm.flux.layers import EmbedND
from torch import Tensor, nn

from ...sphere_core.seamless.rope import periodic_rotations

# Each has a token's column as its third coordinate. Flux covers Kontext, Fill and FLUX.2.
KNOWN = {"Flux", "QwenImageTransformer2DModel", "NextDiT", "SingleStreamDiT", "WanModel"}
COLUMN = 2


def has_rotary_columns(network: nn.Module) -> bool:
    """Whether it is a transformer whose positions we know."""
    return type(network).__name__ in KNOWN


def token_side(network: Any) -> int:
    """The latent cells across one of its tokens."""
    patch = getattr(network, "patch_size", None) or network.patch
    return patch if isinstance(patch, int) else int(patch[-1])


@contextmanager
def periodic_positions(
    network: Any, controls: Iterable[nn.Module], latent_width: float
) -> Iterator[None]:
    """Make the positions of image tokens, references included, repeat over the latent's width."""
    period = latent_width / token_side(network)
    hook = partial(_make_periodic, period, type(network).__name__.startswith("Qwen"))
    layers = {layer for each in (network, *controls) for layer in each.modules()}
    with ExitStack() as hooks:
        for layer in (layer for layer in layers if isinstance(layer, EmbedND)):
            hooks.enter_context(layer.register_forward_hook(hook))
        yield


def _make_periodic(
    period: float, text_on_diagonal: bool, layer: Any, inputs: tuple[Tensor], rotations: Tensor
) -> None:
    """Rewrite bands of (B, 1, tokens, bands, 2, 2). Text lies in column 0, except in Qwen-Image."""
    ids = inputs[0][:, None]
    new = periodic_rotations(ids[..., COLUMN], layer.axes_dim[COLUMN], layer.theta, period)
    old = rotations.narrow(3, sum(layer.axes_dim[:COLUMN]) // 2, new.shape[3])
    if text_on_diagonal:
        is_text = (ids == ids[..., :1]).all(-1) & (ids[..., 0] >= period // 2)
        new = torch.where(is_text[..., None, None, None], old, new)
    old.copy_(new)
