"""ComfyUI's own flow transformer, made ready for a backward pass."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any
from unittest.mock import patch

import comfy.model_management as memory
import comfy.sampler_helpers
import comfy.samplers
import node_helpers
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ...sphere_core.asig.training.flow import FlowModel
from ...sphere_core.asig.training.unet import LARGE
from ..asig.sampler import enforcing_seams
from ..asig.sockets import with_time_axis, without_time_axis
from ..asig.transformer import blocks_of

ACTIVATIONS = 3  # times what ComfyUI expects sampling to take: a guess, as no card has run this


def require_trainable(model: Any, rank: int) -> None:
    """Refuse before any slow work."""
    if not rank:
        raise ValueError("A transformer trains only as a LoRA. Set rank to 16 or more.")
    if model.cached_patcher_init is None:
        raise ValueError(
            "This model's loader can't make a copy to train. Use Load Diffusion Model or Load "
            "Checkpoint, with a safetensors file."
        )


def load_flow_model(
    model: Any, vae: Any, dtype: torch.dtype, hooks: ExitStack, shape: torch.Size
) -> FlowModel:
    """A copy with the model's LoRAs, while `hooks` last. Call it outside inference mode."""
    copy = enforcing_seams(model.clone(force_deepcopy=True))
    copy.set_model_compute_dtype(dtype)
    host, network = copy.model, copy.model.diffusion_model.requires_grad_(False)
    hooks.callback(memory.unload_model_and_clones, copy)
    memory.load_models_gpu([copy, vae.patcher], ACTIVATIONS * host.memory_required(shape))
    copy.pre_run()
    hooks.callback(copy.cleanup)
    hooks.enter_context(patch.object(memory, "in_training", True))
    _make_differentiable(network, copy.load_device)
    options = copy.model_options
    comfy.sampler_helpers.prepare_model_patcher(copy, {}, options)

    def denoise(noisy: Tensor, sigma: Tensor, text: list[Any]) -> Tensor:
        x = with_time_axis(noisy, copy)
        undistilled = node_helpers.conditioning_set_values(text, {"guidance": 1.0})
        conds = {"positive": comfy.sampler_helpers.convert_cond(undistilled)}
        conds = comfy.samplers.process_conds(host, x, conds, x.device)
        (clean,) = comfy.samplers.calc_cond_batch(
            host, [conds["positive"]], x, sigma.expand(len(x)), options
        )
        return without_time_axis(clean)

    def flat(function: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
        return lambda latents: without_time_axis(function(with_time_axis(latents, copy)))

    linears = {
        f"lora_unet_{block_name}_{name}".replace(".", "_"): layer
        for block_name, block in blocks_of(network).items()
        for name, layer in block.named_modules()
        if hasattr(layer, "in_features")
    }
    sigmas = host.model_sampling.sigmas.to(copy.load_device, torch.float32)
    scales = flat(host.process_latent_in), flat(host.process_latent_out)
    return FlowModel(denoise, linears, sigmas, *scales)


def _make_differentiable(network: nn.Module, device: torch.device) -> None:
    """ComfyUI's blocks add to their inputs in place, and offloaded weights share a buffer."""
    for layer in network.modules():
        if isinstance(layer, nn.LayerNorm | nn.RMSNorm):
            layer.register_forward_pre_hook(lambda _, inputs: inputs[0].clone())
        if hasattr(layer, "comfy_cast_weights") and any(
            weight.device != device for weight in layer.parameters()
        ):
            layer.forward = partial(_fetching_again, layer.forward)
    if sum(weight.numel() for weight in network.parameters()) > LARGE:
        for block in blocks_of(network).values():
            block.forward = partial(checkpoint, _on_copies, block.forward, use_reentrant=False)


def _fetching_again(forward: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """A layer whose weights are fetched anew for its backward pass."""
    output: Tensor = checkpoint(forward, x, use_reentrant=True) if x.requires_grad else forward(x)
    return output


def _on_copies(forward: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Leave a block's inputs as they were, so that it can be computed again."""
    streams = {name: kwargs[name].clone() for name in ("img", "txt") if name in kwargs}
    return forward(*(x.clone() for x in args[:1]), *args[1:], **kwargs | streams)
