"""Sample many pictures with little work between them: in batches, on a model that stays loaded.

A batch must give each picture what it would get alone, since its size depends on the free memory.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import comfy.model_management as memory
import comfy.sampler_helpers
import comfy.samplers
import torch
from comfy.k_diffusion import sampling
from comfy.patcher_extension import WrappersMP
from torch import Tensor

from .families import is_known

NoiseSampler = Callable[[Tensor, Tensor], Tensor]  # (sigma, next sigma) -> a step's fresh noise

MAX_BATCH = 8
MARGIN = 1.5  # over a model's estimate of its memory, as where ComfyUI batches the prompts
WHOLE_RUN_WRAPPERS = {WrappersMP.OUTER_SAMPLE, WrappersMP.PREPARE_SAMPLING}


def _gaussian_noise(latent: Tensor, _sigmas: Tensor, seed: int) -> NoiseSampler:
    noise: NoiseSampler = sampling.default_noise_sampler(latent, seed)
    return noise


def _brownian_noise(latent: Tensor, sigmas: Tensor, seed: int) -> NoiseSampler:
    least, most = sigmas[sigmas > 0].min(), sigmas.max()
    noise: NoiseSampler = sampling.BrownianTreeNoiseSampler(latent, least, most, seed, cpu=True)
    return noise


# The samplers that treat each picture of a batch by itself, with the noise that they add, if any.
BATCH_SAMPLERS = {
    **dict.fromkeys(["euler", "heun", "res_multistep", "dpmpp_2m"]),
    **dict.fromkeys(["euler_ancestral", "lcm", "er_sde"], _gaussian_noise),
    **dict.fromkeys(["dpmpp_2m_sde", "dpmpp_3m_sde"], _brownian_noise),
}


def batch_sampler(name: str, seeds: Sequence[int]) -> Any:
    """ComfyUI's sampler `name`, which adds to each latent of a batch the noise of its own seed."""
    stock, make_noise = comfy.samplers.sampler_object(name), BATCH_SAMPLERS.get(name)
    if make_noise is None or len(seeds) == 1:
        return stock

    @wraps(stock.sampler_function)
    def sample(model: Any, latents: Tensor, sigmas: Tensor, **options: Any) -> Any:
        sources = [make_noise(latents[:1], sigmas, seed) for seed in seeds]

        def noise(sigma: Tensor, next_sigma: Tensor) -> Tensor:
            return torch.cat([source(sigma, next_sigma) for source in sources])

        return stock.sampler_function(model, latents, sigmas, noise_sampler=noise, **options)

    return comfy.samplers.KSAMPLER(sample)


def largest_batch(model: Any, sampler_name: str, shape: torch.Size) -> int:
    """How many latents of `shape` fit beside all of a model's weights, with both prompts."""
    if sampler_name not in BATCH_SAMPLERS or not is_known(model) or _has_patched_steps(model):
        return 1
    unloaded = model.model_size() - model.loaded_size()
    room = memory.get_free_memory(model.load_device) - unloaded - memory.extra_reserved_memory()
    each = MARGIN * model.model.memory_required([2, *shape[1:]])
    return max(1, min(MAX_BATCH, int(room / each)))


def _has_patched_steps(model: Any) -> bool:
    """Whether another node's code runs within a step, where it could mix the pictures of a batch.

    EasyCache does: it skips a step by the mean change of the whole batch.
    """
    wrapped = {kind for kind, by_key in model.wrappers.items() if any(by_key.values())}
    return bool(
        model.model_options.keys() - {"transformer_options"}
        or model.model_options["transformer_options"]
        or model.object_patches.keys() - {"model_sampling"}
        or wrapped - WHOLE_RUN_WRAPPERS
    )


class KeptLoaded:
    """A wrapper of ComfyUI's `prepare_sampling` that skips it if the last one covers this run too.

    ComfyUI goes through every layer of a model for each run, even if they are all on the card. Call
    `forget` whenever another model may have taken its place.
    """

    def __init__(self) -> None:
        self.needs: tuple[Any, ...] = ()
        self.batch = 0

    def forget(self) -> None:
        self.needs, self.batch = (), 0

    def __call__(
        self, executor: Any, model: Any, shape: torch.Size, conds: Any, **options: Any
    ) -> Any:
        dtype = model.model_dtype()
        controls, control_bytes = comfy.sampler_helpers.get_additional_models(conds, dtype)
        needs = model, tuple(controls), control_bytes, shape[1:]
        is_covered = needs == self.needs and shape[0] <= self.batch
        has_others = model.additional_models or "registered_hooks" in options["model_options"]
        if is_covered and not has_others:
            return model.model, conds, controls
        self.needs, self.batch = needs, shape[0]
        return executor(model, shape, conds, **options)
