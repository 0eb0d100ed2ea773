"""Sample with a wrap inside the network, and check that the network runs it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from comfy.ldm.modules.diffusionmodules.openaimodel import UNetModel
from comfy.patcher_extension import WrappersMP, add_wrapper_with_key
from torch import Tensor, nn

from ...sphere_core.runtime.hooking import BypassedError, compiled_layers, recording_calls
from ...sphere_core.seamless.wrap import circular_convolutions, padded_layers
from .nested_latents import shapes_of
from .positions import has_rotary_columns, periodic_positions, rotary_layers, token_side

KEY = "omnipano_exact"


def is_unet(network: nn.Module) -> bool:
    """Whether it is ComfyUI's own UNet, whose convolutions can wrap."""
    return type(network) is UNetModel


def sample_exactly(executor: Any, *args: Any, **kwargs: Any) -> Any:
    """Run a sampler's `outer_sample`. It raises BypassedError as soon as the wrap is left out."""
    options = executor.class_obj.model_options
    called: set[nn.Module] = set()
    hooked: set[nn.Module] = set()
    wrap, check = partial(_wrap_networks, hooked, called), partial(_require_eager, hooked)
    add_wrapper_with_key(WrappersMP.CALC_COND_BATCH, KEY, wrap, options, is_model_options=True)
    # Added last, it runs inside the wrapper that swaps the compiled modules in.
    add_wrapper_with_key(WrappersMP.APPLY_MODEL, KEY, check, options, is_model_options=True)
    return executor(*args, **kwargs)


def _wrap_networks(
    hooked: set[nn.Module],
    called: set[nn.Module],
    executor: Any,
    model: Any,
    conds: list[Any],
    noisy: Tensor,
    sigma: Tensor,
    options: dict[str, Any],
) -> Any:
    """Run the model and its controls once, wrapped. Clones share them, so the wrap is undone.

    It adds to the layers that were `hooked` and `called`. Those last for the run, since a cache
    may skip the network at any step but the first.
    """
    network = model.diffusion_model
    on_other_cards = [each.model for each in options.get("multigpu_clones", {}).values()]
    copies = {network, *(each.diffusion_model for each in on_other_cards)}
    networks = {*copies, *_control_networks(model, conds)}
    wrap: AbstractContextManager[None]
    if has_rotary_columns(network):
        stretch = options["transformer_options"].get("rope_options", {}).get("scale_x", 1)
        tokens = shapes_of(noisy, conds)[0][-1] / token_side(network)
        wrap = periodic_positions(networks, tokens, stretch, called)
    else:
        wrap = circular_convolutions(networks)
    hooked.update(layer for copy in copies for layer in _wrapped_layers(copy))
    with recording_calls(hooked, called), wrap:
        outputs = executor(model, conds, noisy, sigma, options)
    if not called:
        raise BypassedError("This model ran without the layers that wrap.")
    return outputs


def _wrapped_layers(network: nn.Module) -> list[nn.Module]:
    """The layers that the wrap hooks. A network that another pack has replaced has none."""
    if has_rotary_columns(network):
        return rotary_layers(network)
    return padded_layers(network) if is_unet(network) else []


def _control_networks(model: Any, conds: list[Any]) -> Iterator[nn.Module]:
    """The networks of the model's patches, and of every ControlNet on every card."""
    yield from (patch.model for patch in model.current_patcher.model_patches_models())
    for cond in (cond for group in conds for cond in group or ()):
        control = cond.get("control")
        while control is not None:
            for copy in (control, *getattr(control, "multigpu_clones", {}).values()):
                yield from (part for part in vars(copy).values() if isinstance(part, nn.Module))
            control = control.previous_controlnet


def _require_eager(hooked: set[nn.Module], executor: Any, *args: Any, **kwargs: Any) -> Any:
    """Compiled code ignores hooks that came later, so stop before it is traced or run."""
    network = executor.class_obj.diffusion_model
    compiled = compiled_layers(network)
    if network in compiled or compiled & hooked:
        raise BypassedError("This model is compiled, which leaves the exact wrap out.")
    return executor(*args, **kwargs)
