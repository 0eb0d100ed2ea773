"""What a MODEL's family is sampled with, as in ComfyUI's official templates."""

from typing import Any, NamedTuple

import comfy.model_sampling
import comfy.samplers
import torch
from torch import Tensor

from ...sphere_core.seamless.noise_levels import NoiseLevels, cut, respaced, steps_at

AUTO, LONG = "auto", 1000


class Settings(NamedTuple):
    """As in KSampler. 0 and "auto" leave the choice to the family."""

    steps: int = 0
    cfg: float = 0
    sampler_name: str = AUTO
    scheduler: str = AUTO


# Fresh noise at each step is what lets new paint follow the held pixels.
DIFFUSION = Settings(25, 6, "dpmpp_2m_sde", "karras")
FLOW = Settings(20, 4, "dpmpp_2m_sde", "simple")
# By class of comfy.supported_models. Where a distilled model can't be told from its base, these
# are the distilled one's, since the base's cfg would burn its pictures.
FAMILIES = {
    "FluxSchnell": FLOW._replace(steps=4, cfg=1),
    "Flux": FLOW._replace(cfg=1),
    "ZImage": FLOW._replace(steps=8, cfg=1),
    "Krea2": FLOW._replace(steps=8, cfg=1),
}


def settings_for(model: Any, given: Settings, negative: list[Any]) -> Settings:
    """Fill in what is left open. A zeroed negative prompt is the mark of a graph for cfg 1."""
    names = [kind.__name__ for kind in type(model.model.model_config).__mro__]
    usual = FLOW if noise_levels(model).is_flow else DIFFUSION
    usual = next((FAMILIES[name] for name in names if name in FAMILIES), usual)
    if usual is FLOW and not any(context.any() for context, _ in negative):
        usual = usual._replace(cfg=1)
    return Settings._make(b if a in (0, AUTO) else a for a, b in zip(given, usual, strict=True))


def usual_size(model: Any) -> int:
    """The side of the pictures that it was trained on."""
    config = model.model.model_config.unet_config
    return 512 if config.get("context_dim") == 768 else 1024


def takes_mask(model: Any) -> bool:
    """Whether it takes a mask and the picture with that part hidden, beside the noisy latent."""
    config = model.model.model_config.unet_config
    return bool(config.get("in_channels", 0) > 2 * config.get("out_channels", torch.inf))


def only_edits(model: Any) -> bool:
    """Whether it is known to need a reference. Most edit models look like their base."""
    config = model.model.model_config.unet_config
    return bool(config.get("default_ref_method") == "index_timestep_zero")


def noise_levels(model: Any) -> NoiseLevels:
    """The noise levels of the model as it is patched."""
    sampling = model.get_model_object("model_sampling")
    kinds = comfy.model_sampling
    if isinstance(sampling, kinds.IMG_TO_IMG | kinds.IMG_TO_IMG_FLOW):
        raise ValueError(
            f"A {type(model.model).__name__} model doesn't sample from noise, so it has no "
            "strength. Put it between Tile Sphere and Merge Tiles."
        )
    is_flow = isinstance(sampling, kinds.CONST)
    return NoiseLevels(is_flow, float(sampling.sigma_min), float(sampling.sigma_max))


def sigmas_for(model: Any, settings: Settings, strength: float, given: Tensor | None) -> Tensor:
    """From the noise level of `strength` to 0. The scheduler, or the `given` sigmas, space them."""
    levels = noise_levels(model)
    start, steps = levels.start(strength), steps_at(strength, settings.steps)
    if given is not None:
        return torch.tensor(cut(given.tolist(), start))
    scheduler = comfy.samplers.SCHEDULER_HANDLERS[settings.scheduler]
    if scheduler.use_ms:
        whole = scheduler.handler(model.get_model_object("model_sampling"), LONG)
        return torch.tensor(respaced(whole.tolist(), start, steps))
    # The others were made for noise-to-signal ratios, which a flow model's sigmas are not.
    least, most = levels.ratio(levels.least), levels.ratio(start)
    ratios = scheduler.handler(n=steps, sigma_min=max(least, min(0.03, most / 2)), sigma_max=most)
    return torch.tensor([start, *map(levels.sigma, ratios[1:].tolist())])
