"""Sample many pictures with little work between them: in batches, on a model that stays loaded."""

import inspect
from collections.abc import Sequence
from typing import Any

import comfy.model_management as memory
import comfy.sampler_helpers
import comfy.samplers
import torch
from torch import Tensor

from ...sphere_core.runtime.devices import upload
from .families import is_known

# These treat each picture of a batch by itself, and any fresh noise is independent at each step.
BATCH_SAMPLERS = {
    *("euler", "euler_ancestral", "heun", "lcm", "res_multistep", "er_sde"),
    *("dpmpp_2m", "dpmpp_2m_sde", "dpmpp_3m_sde"),
}
MAX_BATCH = 8
MARGIN = 1.5  # over a model's estimate of its memory, as where ComfyUI batches the prompts


class SeededNoise:
    """Gaussian noise for a batch of latents, in which each has what its seed would give it alone.

    Where a sampler's steps don't overlap, its Brownian tree gives no more than this, and slowly.
    """

    def __init__(self, seeds: Sequence[int], shape: torch.Size) -> None:
        self.generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        self.shape = shape[1:]

    def draw(self) -> Tensor:
        """The next noise, on the CPU."""
        return torch.stack([torch.randn(self.shape, generator=each) for each in self.generators])

    def sampler(self, name: str) -> Any:
        """ComfyUI's sampler of a name. Those for batches draw their fresh noise from here."""
        sampler = comfy.samplers.sampler_object(name)
        parameters = inspect.signature(sampler.sampler_function).parameters
        if name not in BATCH_SAMPLERS or "noise_sampler" not in parameters:
            return sampler
        return comfy.samplers.ksampler(name, {"noise_sampler": self._fresh})

    def _fresh(self, sigma: Tensor, _next_sigma: Tensor) -> Tensor:
        return upload(self.draw(), sigma.device)


def largest_batch(model: Any, sampler_name: str, shape: torch.Size) -> int:
    """How many latents of `shape` fit beside all of a model's weights, with both prompts."""
    if sampler_name not in BATCH_SAMPLERS or not is_known(model):
        return 1
    unloaded = model.model_size() - model.loaded_size()
    room = memory.get_free_memory(model.load_device) - unloaded - memory.extra_reserved_memory()
    each = MARGIN * model.model.memory_required([2, *shape[1:]])
    return max(1, min(MAX_BATCH, int(room / each)))


class KeptLoaded:
    """A wrapper of ComfyUI's `prepare_sampling`, which loads again only what a run newly needs.

    ComfyUI goes through every layer of a model for each run, even where that is on the card. Call
    `forget` whenever another model may have taken its place.
    """

    def __init__(self) -> None:
        self.models: list[Any] = []
        self.batch = 0

    def forget(self) -> None:
        self.models, self.batch = [], 0

    def __call__(
        self, executor: Any, model: Any, shape: torch.Size, conds: Any, **options: Any
    ) -> Any:
        controls, _ = comfy.sampler_helpers.get_additional_models(conds, model.model_dtype())
        has_others = model.additional_models or "registered_hooks" in options["model_options"]
        if [model, *controls] == self.models and shape[0] <= self.batch and not has_others:
            return model.model, conds, controls
        self.models, self.batch = [model, *controls], shape[0]
        return executor(model, shape, conds, **options)
