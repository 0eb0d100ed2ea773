"""Make sure that a network calls the layers that we hook, and doesn't just read their weights."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from torch import nn

FUSED = "fused_norm"  # ComfyUI's switch for a kernel that does a norm and a padded convolution
REMEDY = (
    "The picture would have seams. Take out any node that replaces or speeds up the model's "
    "layers, or update omnipano."
)


class BypassedError(RuntimeError):
    """A network leaves out a layer that we hook. `cause` is a whole sentence that says how."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} {REMEDY}")
        self.cause = cause


@contextmanager
def always_called(network: nn.Module, layers: Collection[nn.Module]) -> Iterator[None]:
    """Turn fused kernels off, and raise if a block still runs without calling its `layers`.

    A block that is skipped whole, as by a cache, is no fault.
    """
    called: set[nn.Module] = set()
    blocks = defaultdict(list)
    for block, layer in _with_blocks(network, network, set(layers)):
        blocks[block].append(layer)
    with ExitStack() as undo:
        for module in network.modules():
            if vars(module).get(FUSED) is True:
                undo.callback(setattr, module, FUSED, True)
                setattr(module, FUSED, False)
        undo.enter_context(recording_calls(layers, called))
        for block, own in blocks.items():
            undo.enter_context(block.register_forward_hook(partial(_require_called, own, called)))
        yield


@contextmanager
def recording_calls(layers: Collection[nn.Module], called: set[nn.Module]) -> Iterator[None]:
    """Add each of the `layers` to `called` when it runs."""
    with ExitStack() as undo:
        for layer in layers:
            undo.enter_context(layer.register_forward_pre_hook(lambda own, _: called.add(own)))
        yield


def compiled_layers(network: nn.Module) -> set[nn.Module]:
    """The modules that `torch.compile` or `Module.compile` has taken over, and all within them."""
    modules = network.modules()
    roots = (each for each in modules if "_orig_mod" in each._modules or each._compiled_call_impl)
    return {layer for root in roots for layer in root.modules()}


def _with_blocks(
    module: nn.Module, block: nn.Module, layers: set[nn.Module]
) -> Iterator[tuple[nn.Module, nn.Module]]:
    """Each of the `layers` within `module`, with the nearest module around it that is no list."""
    for child in module.children():
        if child in layers:
            yield block, child
        if not isinstance(child, nn.ModuleDict):  # which holds alternatives, such as LoRAs
            is_list = isinstance(child, nn.Sequential | nn.ModuleList) or type(child) is nn.Module
            yield from _with_blocks(child, block if is_list else child, layers)


def _require_called(
    layers: list[nn.Module], called: set[nn.Module], block: nn.Module, *_: object
) -> None:
    for layer in layers:
        if layer not in called:
            raise BypassedError(
                f"This model's {type(block).__name__} ran without calling its "
                f"{type(layer).__name__}."
            )
