"""Periodic positions for ComfyUI's transformers with rotary embeddings."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from comfy.ldm.flux.layers import EmbedND
from torch import Tensor, nn

from ...sphere_core.seamless.rope import is_image_token, periodic_rotations

# Each has a token's column as its third coordinate. Flux covers Kontext, Fill and FLUX.2.
KNOWN = {
    "Flux",
    "NextDiT",
    "QwenImageTransformer2DModel",
    "QwenImage21Transformer2DModel",
    "SingleStreamDiT",
    "WanModel",
}
COLUMN = 2


def has_rotary_columns(network: nn.Module) -> bool:
    """Whether it is a transformer whose positions we know."""
    return type(network).__name__ in KNOWN


def rotary_layers(network: nn.Module) -> list[nn.Module]:
    """The layers that turn its tokens' positions into rotations."""
    return [layer for layer in network.modules() if isinstance(layer, EmbedND)]


def token_side(network: Any) -> int:
    """The latent cells across one of its tokens. Qwen-Image 2.1 has no patches, so that is one."""
    patch = getattr(network, "patch_size", None) or getattr(network, "patch", 1)
    return patch if isinstance(patch, int) else int(patch[-1])


@contextmanager
def periodic_positions(networks: Iterable[nn.Module], period: float) -> Iterator[None]:
    """Make the positions of image tokens, references included, repeat after `period` columns."""
    hook = partial(_make_periodic, period)
    with ExitStack() as hooks:
        for layer in {layer for network in networks for layer in rotary_layers(network)}:
            hooks.enter_context(layer.register_forward_hook(hook))
        yield


def _make_periodic(period: float, layer: Any, inputs: tuple[Tensor], rotations: Tensor) -> None:
    """Rewrite the columns' fast bands in rotations (B, 1, tokens, bands, 2, 2)."""
    ids = inputs[0][:, None]
    new = periodic_rotations(ids[..., COLUMN], layer.axes_dim[COLUMN], layer.theta, period)
    old = rotations.narrow(3, sum(layer.axes_dim[:COLUMN]) // 2, new.shape[3])
    is_image = is_image_token(ids[..., :COLUMN])
    old.copy_(torch.where(is_image[..., None, None, None], new, old))
