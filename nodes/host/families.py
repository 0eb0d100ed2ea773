"""What a MODEL's family is sampled with, as in ComfyUI's official templates."""

from typing import Any, NamedTuple

import comfy.model_sampling
import comfy.samplers
import torch
from torch import Tensor

from ...sphere_core.runtime.report import Report
from ...sphere_core.seamless.noise_levels import NoiseLevels, cut, respaced, steps_at
from ...sphere_core.seamless.presets import Preset, presets_of

AUTO, LONG = "auto", 1000
SAMPLER = "dpmpp_2m_sde"  # fresh noise at each step is what lets new paint follow the held pixels
OTHERS = "Set your own for another variant, or a speed-up LoRA."


class Settings(NamedTuple):
    """As in KSampler. 0 and "auto" leave the choice to the family."""

    steps: int = 0
    cfg: float = 0
    sampler_name: str = AUTO
    scheduler: str = AUTO


def settings_for(
    model: Any, given: Settings, negative: list[Any], has_sigmas: bool, report: Report
) -> Settings:
    """Fill in what is left open, and say what was taken. A schedule's sigmas need no steps."""
    is_flow = noise_levels(model).is_flow
    usual = Settings(sampler_name=SAMPLER, scheduler="simple" if is_flow else "karras")
    is_open = {"steps": not given.steps and not has_sigmas, "cfg": not given.cfg}
    if open_names := [name for name in is_open if is_open[name]]:
        preset, *lookalikes = _presets(model, open_names)
        usual = usual._replace(steps=preset.steps, cfg=preset.cfg)
        is_zeroed = is_flow and not any(context.any() for context, _ in negative)
        if is_open["cfg"] and is_zeroed and preset.cfg != 1:
            usual = usual._replace(cfg=1)
            open_names.remove("cfg")
            report.note("The negative prompt is zeroed, which is for cfg 1, so that is used.")
        if open_names:
            _report_choice(preset, lookalikes, open_names, report)
    chosen = {name: value for name, value in given._asdict().items() if value not in (0, AUTO)}
    return usual._replace(**chosen)


def is_known(model: Any) -> bool:
    """Whether it belongs to a family whose settings we know."""
    config = model.model.model_config
    return bool(presets_of(type(config).__name__, config.unet_config))


def _presets(model: Any, open_names: list[str]) -> tuple[Preset, ...]:
    config = model.model.model_config
    name = type(config).__name__
    if presets := presets_of(name, config.unet_config):
        return presets
    raise ValueError(
        f"No settings are known for a {name} model, and a wrong cfg would burn its picture. Set "
        f"{' and '.join(open_names)} as in the KSampler of this model's own template."
    )


def _report_choice(
    preset: Preset, lookalikes: list[Preset], open_names: list[str], report: Report
) -> None:
    def values(of: Preset) -> str:
        return " and ".join(f"{name} {getattr(of, name):g}" for name in open_names)

    report.note(f"Took the settings of {preset.title}: {values(preset)}. {OTHERS}")
    for other in lookalikes:
        if values(other) != values(preset):
            report.doubt(f"{other.title} can't be told from it, and needs {values(other)}.")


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
