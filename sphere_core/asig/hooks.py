"""Make a flat network work on patches, for as long as a `with` block lasts."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from torch import Tensor, nn

from ..geometry.icosahedron import PATCHES
from .padding import seam_pad, stack, unstack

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
def seam_aware(network: nn.Module) -> Iterator[None]:
    """Pad the input of each convolution."""
    with ExitStack() as hooks:
        for layer in padded_convolutions(network):
            hooks.enter_context(layer.register_forward_pre_hook(lambda _, x: seam_pad(x[0])))
        yield


@contextmanager
def shared_norms(network: nn.Module, count: int = PATCHES) -> Iterator[None]:
    """Take GroupNorm's statistics over a whole scene. Taken by patch, they leave steps in tone."""

    def join(_: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
        return stack(inputs[0] if inputs[0].ndim == 4 else inputs[0][:, :, None], count)

    def part(_: nn.Module, __: object, output: Tensor) -> Tensor:
        maps = unstack(output, count)
        return maps[:, :, 0] if maps.shape[2] == 1 < maps.shape[3] else maps  # attention's rows

    with ExitStack() as hooks:
        for layer in network.modules():
            if isinstance(layer, nn.GroupNorm):
                hooks.enter_context(layer.register_forward_pre_hook(join))
                hooks.enter_context(layer.register_forward_hook(part))
        yield
