"""Periodic positions for ComfyUI's transformers with rotary embeddings."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from comfy.ldm.flux.layers import EmbedND
from torch import Tensor, nn

from ...sphere_core.seamless.rope import is_image_token, periodic_rotations, with_whole_turns

# In every known transformer, a token's column is its third coordinate.
COLUMN = 2
# These hold an EmbedND. Flux covers Kontext, Fill and FLUX.2, and WanModel covers Wan 2.1 and 2.2.
# Wan's SCAIL is left out: it lays its poses 120 columns to the right, which rounding would shift.
WITH_LAYERS = {
    "Flux",
    "NextDiT",
    "QwenImageTransformer2DModel",
    "QwenImage21Transformer2DModel",
    "SingleStreamDiT",
    "WanModel",
    "AnimateWanModel",
    "CameraWanModel",
    "HumoWanModel",
    "VaceWanModel",
    "WanModel_S2V",
}


def has_rotary_columns(network: nn.Module) -> bool:
    """Whether it is a transformer whose positions we know."""
    return type(network).__name__ in WITH_LAYERS | WITH_METHODS.keys()


def rotary_layers(network: nn.Module) -> list[nn.Module]:
    """The layers that turn its tokens' positions into rotations."""
    return [layer for layer in network.modules() if isinstance(layer, EmbedND)]


def token_side(network: Any) -> int:
    """The latent cells across one of its tokens. Qwen-Image 2.1 and LTX have no patches."""
    patch = getattr(network, "patch_size", None) or getattr(network, "patch", 1)
    return patch if isinstance(patch, int) else int(patch[-1])


@contextmanager
def periodic_positions(
    networks: Collection[nn.Module], tokens: float, stretch: float, called: set[nn.Module]
) -> Iterator[None]:
    """Make the positions of image tokens, references included, repeat after so many `tokens`.

    `stretch` is ScaleROPE's factor for columns, which only networks with an EmbedND heed. Any
    other is added to `called` when it makes its positions.
    """
    hook = partial(_make_periodic, tokens * stretch)
    with ExitStack() as undo:
        for layer in {layer for network in networks for layer in rotary_layers(network)}:
            undo.enter_context(layer.register_forward_hook(hook))
        for network in networks:
            if type(network).__name__ in WITH_METHODS:
                undo.enter_context(_periodic_method(network, tokens, called))
        yield


def _make_periodic(period: float, layer: Any, inputs: tuple[Tensor], rotations: Tensor) -> None:
    """Rewrite the columns' fast bands in rotations (B, 1, tokens, bands, 2, 2)."""
    ids = inputs[0][:, None]
    new = periodic_rotations(ids[..., COLUMN], layer.axes_dim[COLUMN], layer.theta, period)
    old = rotations.narrow(3, sum(layer.axes_dim[:COLUMN]) // 2, new.shape[3])
    is_image = is_image_token(ids[..., :COLUMN])
    old.copy_(torch.where(is_image[..., None, None, None], new, old))


def _ltx_frequencies(
    network: Any, tokens: float, stock: Callable[..., Tensor], theta: float, axes: int, *rest: Any
) -> Tensor:
    """LTX's bands, which all axes share, as (3, bands) with the columns' rounded.

    Its coordinates run from -1 to 1 over a fixed count of pixels. Sound has only a time axis.
    """
    frequencies = stock(theta, axes, *rest)
    if axes <= COLUMN:
        return frequencies
    pixels = tokens * network.vae_scale_factors[COLUMN]
    period = 2 * pixels / network.positional_embedding_max_pos[COLUMN]
    return torch.stack([frequencies, frequencies, with_whole_turns(frequencies, period)])


def _minimax_angles(
    _: Any, tokens: float, stock: Callable[..., Tensor], ids: Tensor, device: torch.device
) -> Tensor:
    """MiniMax H3's angles (S, bands) for the positions (S, 3), whose last row is the video's.

    The step between columns depends on the picture's area. The middle column keeps its phases, so
    that no token moves by over a quarter turn against the text and the sound, which keep theirs.
    """
    row = ids[-math.ceil(tokens) :, COLUMN]
    period = tokens * float(row[-1] - row[0]) / max(1, len(row) - 1)
    frequencies = stock(torch.eye(3)[COLUMN:], device)  # which is 0 in the other axes' bands
    offsets = (ids[:, COLUMN] - row.mean()) * is_image_token(ids[:, :COLUMN])
    change = with_whole_turns(frequencies, period) - frequencies
    return stock(ids, device) + offsets.to(change)[:, None] * change


# These have no layer for positions. By class, the method that makes them and its periodic form.
WITH_METHODS: dict[str, tuple[str, Callable[..., Tensor]]] = {
    "LTXVModel": ("freq_grid_generator", _ltx_frequencies),
    "LTXAVModel": ("freq_grid_generator", _ltx_frequencies),
    "MiniMaxH3Model": ("rope_freqs", _minimax_angles),
}


@contextmanager
def _periodic_method(network: nn.Module, tokens: float, called: set[nn.Module]) -> Iterator[None]:
    """Replace a method of this one network. If a newer ComfyUI has none, nothing is `called`."""
    name, periodic = WITH_METHODS[type(network).__name__]
    stock = getattr(network, name, None)

    def replacement(*args: Any) -> Tensor:
        called.add(network)
        return periodic(network, tokens, stock, *args)

    with ExitStack() as undo:
        if name in vars(network):
            undo.callback(setattr, network, name, stock)
        else:
            undo.callback(delattr, network, name)
        setattr(network, name, replacement)
        yield
