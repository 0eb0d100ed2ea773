"""Join the left and right edges of what a flat network sees."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ..runtime.hooking import always_called

Padder = Callable[[Tensor, tuple[int, int]], Tensor]  # maps, and the rows and columns to add


def circular_convolutions(networks: Iterable[nn.Module]) -> AbstractContextManager[None]:
    """Let each 2D convolution pad its sides with the opposite side. Top and bottom are left."""
    return own_padding(networks, _wrapped)


@contextmanager
def own_padding(networks: Iterable[nn.Module], pad: Padder, both: bool = False) -> Iterator[None]:
    """Pad each 2D convolution's input with `pad`, at its sides or on `both` axes."""
    with ExitStack() as undo:
        for network in networks:  # a layer that two of them share has no columns the second time
            layers = padded_layers(network)
            undo.enter_context(always_called(network, layers))
            for layer in layers:
                rows, columns = _padding_of(layer)
                undo.callback(setattr, layer, "padding", layer.padding)
                layer.padding = (0 if both else rows, 0)
                hook = partial(_pad_input, pad, (rows, columns))
                undo.enter_context(layer.register_forward_pre_hook(hook))
        yield


def padded_layers(network: nn.Module) -> list[Any]:
    """The convolutions that pad their sides.

    They are known by their attributes, since a ControlNet LoRA's are no `nn.Conv2d`.
    """
    return [layer for layer in network.modules() if _padding_of(layer)[1]]


def _padding_of(layer: Any) -> tuple[int, int]:
    """The rows and columns that a convolution adds. Any other layer adds none."""
    if not hasattr(layer, "kernel_size") or not hasattr(layer, "groups"):
        return 0, 0
    rows, columns = (layer.padding,) * 2 if isinstance(layer.padding, int) else layer.padding
    return rows, columns


def _pad_input(
    pad: Padder, padding: tuple[int, int], _: nn.Module, inputs: tuple[Tensor]
) -> Tensor:
    return pad(inputs[0], padding)


def _wrapped(maps: Tensor, padding: tuple[int, int]) -> Tensor:
    return torch.cat([maps[..., -padding[1] :], maps, maps[..., : padding[1]]], -1)


def margin_for(width: int) -> int:
    """The columns to repeat for a latent of this width: an eighth, in whole tokens."""
    return min(width, 8 * max(1, round(width / 64)))


def widen(planes: Tensor, margin: int) -> Tensor:
    """Repeat the first columns after the last. The picture's own keep their positions."""
    return torch.cat([planes, planes[..., :margin]], -1)


def fold(wide: Tensor, margin: int) -> Tensor:
    """Undo `widen`, fading from the copy, which saw what lies to its left, to the original."""
    planes = wide[..., :-margin].clone()
    planes[..., :margin] = wide[..., -margin:].lerp(wide[..., :margin], fade_in(margin, wide))
    return planes


def fade_in(length: int, like: Tensor) -> Tensor:
    """From 0 to 1 over the middle half: a network's output is worst right at an edge."""
    share = ((torch.arange(length, device=like.device) + 0.5) * (2 / length) - 0.5).clamp(0, 1)
    return (share * share * (3 - 2 * share)).to(like)
