"""Make a flat network work on patches, for as long as a `with` block lasts."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from einops import rearrange
from torch import Tensor, nn

from ..geometry.icosahedron import PATCHES
from ..runtime.hooking import always_called
from .padding import own_tables, seam_pad, stack, unstack

SHORTCUTS = ("skip_connection", "nin_shortcut", "conv_shortcut")  # in ComfyUI and in diffusers


def padded_convolutions(network: nn.Module) -> list[nn.Conv2d]:
    """Convolutions of stride 1. A 1x1 one counts as a shortcut, but not within attention."""
    return [
        layer
        for name, layer in network.named_modules()
        if isinstance(layer, nn.Conv2d)
        and max(layer.stride) == 1
        and (max(layer.kernel_size) > 1 or name.endswith(SHORTCUTS))
    ]


@contextmanager
def seam_aware(network: nn.Module, own_cells: bool = False) -> Iterator[None]:
    """Pad the input of each convolution.

    With `own_cells`, transformer blocks leave out the corners, which are half of all cells.
    """
    convolutions = padded_convolutions(network)
    with always_called(network, convolutions), ExitStack() as hooks:
        for layer in convolutions:
            hooks.enter_context(layer.register_forward_pre_hook(lambda _, x: seam_pad(x[0])))
        for module in network.modules() if own_cells else ():
            if blocks := getattr(module, "transformer_blocks", None):
                hooks.enter_context(blocks[0].register_forward_pre_hook(_drop_corners))
                hooks.enter_context(blocks[-1].register_forward_hook(_refill_corners))
        yield


def _drop_corners(_: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    cells, *others = inputs
    own, _sources = own_tables(math.isqrt(cells.shape[1]), cells.device)
    return cells.index_select(1, own), *others


def _refill_corners(_: nn.Module, __: object, own: Tensor) -> Tensor:
    _own, sources = own_tables(math.isqrt(2 * own.shape[1]), own.device)
    scenes = rearrange(own, "(b p) n c -> b (p n) c", p=PATCHES)
    return rearrange(scenes.index_select(1, sources), "b (p n) c -> (b p) n c", p=PATCHES)


@contextmanager
def shared_norms(network: nn.Module, count: int = PATCHES) -> Iterator[None]:
    """Take GroupNorm's statistics over a whole scene. Taken by patch, they leave steps in tone."""

    def join(_: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
        return stack(inputs[0] if inputs[0].ndim == 4 else inputs[0][:, :, None], count)

    def part(_: nn.Module, __: object, output: Tensor) -> Tensor:
        maps = unstack(output, count)
        return maps[:, :, 0] if maps.shape[2] == 1 < maps.shape[3] else maps  # attention's rows

    norms = [layer for layer in network.modules() if isinstance(layer, nn.GroupNorm)]
    with always_called(network, norms), ExitStack() as hooks:
        for layer in norms:
            hooks.enter_context(layer.register_forward_pre_hook(join))
            hooks.enter_context(layer.register_forward_hook(part))
        yield
