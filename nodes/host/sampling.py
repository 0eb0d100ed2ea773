"""The inputs of ComfyUI's KSampler, for nodes that sample with it."""

from typing import Any

import comfy.samplers
from comfy_api.latest import io

from .families import AUTO, Settings


def seed_input(control_after_generate: bool = True) -> io.Input:
    """The seed."""
    return io.Int.Input(
        "seed",
        default=0,
        min=0,
        max=2**64 - 1,
        control_after_generate=control_after_generate,
        tooltip="The same seed gives the same result.",
    )


def sampling_inputs(usual: Settings | None = None) -> list[io.Input]:
    """Seed, steps, cfg, sampler and scheduler. With no `usual` ones, they may follow the model."""
    choices, same = comfy.samplers.KSampler, "As in KSampler."
    zero = same if usual else f"{same} 0 takes the official value, if we know the model's family."
    auto = same if usual else f"{same} {AUTO} suits the model."
    more, (steps, cfg, sampler, scheduler) = [] if usual else [AUTO], usual or Settings()
    return [
        seed_input(),
        io.Int.Input("steps", default=steps, min=1 if usual else 0, max=10_000, tooltip=zero),
        io.Float.Input("cfg", default=cfg, min=0.0, max=100.0, step=0.1, tooltip=zero),
        io.Combo.Input("sampler_name", [*more, *choices.SAMPLERS], default=sampler, tooltip=auto),
        io.Combo.Input("scheduler", [*more, *choices.SCHEDULERS], default=scheduler, tooltip=auto),
    ]


def denoise_input(name: str, default: float, tooltip: str) -> io.Input:
    """The share of the schedule to run."""
    return io.Float.Input(name, default=default, min=0.0, max=1.0, step=0.01, tooltip=tooltip)


def reject_regional_conditioning(conditionings: list[Any], *names: str) -> None:
    """Refuse conditioning with these keys, which tie it to places in one flat picture."""
    keys = {key for _, extra in conditionings for key, value in extra.items() if value is not None}
    if found := keys & {*names}:
        raise ValueError(
            f"This conditioning sets {min(found)}, which describes one flat picture and "
            "would repeat all over the sphere. Take out the node that sets it."
        )
