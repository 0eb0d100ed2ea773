"""ComfyUI's flow transformers on ten patches."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from torch import nn

from ...sphere_core.asig.tokens import pad_tokens
from ..generate.positions import token_side

# By network, its lists of the blocks that see the picture. Flux covers FLUX.2, and NextDiT Z-Image.
BLOCKS = {
    "Flux": ("double_blocks", "single_blocks"),
    "QwenImageTransformer2DModel": ("transformer_blocks",),
    "NextDiT": ("noise_refiner", "layers"),
    "SingleStreamDiT": ("blocks",),
}
IMAGE_ARGUMENTS = {"img", "hidden_states"}  # of a block that isn't given its tokens first


def blocks_of(network: nn.Module) -> dict[str, nn.Module]:
    """By name, the blocks of a transformer that we know. Any other network has none."""
    lists = BLOCKS.get(type(network).__name__, ())
    return {
        f"{name}.{index}": block
        for name in lists
        for index, block in enumerate(getattr(network, name))
    }


@contextmanager
def seam_aware_blocks(network: nn.Module, size: int) -> Iterator[None]:
    """Refill the corners' tokens before each block, for latents of `size`."""
    layout = size, token_side(network), getattr(network, "pad_tokens_multiple", None) or 1

    def pad(_: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
        if args:
            return (pad_tokens(args[0], *layout), *args[1:]), kwargs
        (name,) = IMAGE_ARGUMENTS & kwargs.keys()
        return args, kwargs | {name: pad_tokens(kwargs[name], *layout)}

    with ExitStack() as hooks:
        for block in blocks_of(network).values():
            hooks.enter_context(block.register_forward_pre_hook(pad, with_kwargs=True))
        yield
