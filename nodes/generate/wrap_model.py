"""The node that closes the left-right seam under any sampler."""

import logging
from collections.abc import Iterator
from typing import Any

import comfy.utils
from comfy.ldm.modules.diffusionmodules.openaimodel import UNetModel
from comfy.patcher_extension import WrappersMP
from comfy_api.latest import io
from torch import Tensor, nn

from ...sphere_core.seamless.wrap import circular_convolutions, fold, margin_for, widen
from ..host.search import aliases
from .positions import has_rotary_columns, periodic_positions

CATEGORY = "omnipano/generate"
KEY, MARGIN = "omnipano_wrap", "omnipano_margin"
BEST, MARGINS = "exact if possible", "wrapped margins"
EXACT = "Exact: the UNet's convolutions wrap round."
PERIODIC = "Periodic: the transformer's positions repeat once round the sphere."
GENERAL = (
    "Using wrapped margins: an eighth of the width is repeated past the right edge, "
    "and blended back at every step."
)


class WrapModel(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoWrapModel",
            display_name="Wrap Model",
            search_aliases=aliases("360, seamless, text to 360, circular padding, skybox"),
            category=CATEGORY,
            description="Make a model's pictures join up left to right. Decode with Wrap Decode.",
            inputs=[
                io.Model.Input("model", tooltip="Any image model, before or after its LoRAs."),
                io.Combo.Input(
                    "method",
                    options=[BEST, MARGINS],
                    tooltip="Margins also suit a model that other packs have changed.",
                ),
            ],
            outputs=[
                io.Model.Output(display_name="model"),
                io.String.Output(display_name="note", tooltip="Says which way it wraps."),
            ],
        )

    @classmethod
    def execute(cls, model: Any, method: str) -> io.NodeOutput:
        name, wrapped = type(model.model).__name__, unwrapped(model)
        if getattr(model.model.latent_format, "latent_dimensions", 2) < 2:
            raise ValueError(f"A {name} model makes no pictures, so it has no seam to wrap.")
        network = model.model.diffusion_model
        exact = EXACT if type(network) is UNetModel else PERIODIC * has_rotary_columns(network)
        if exact and method == BEST:
            note = exact
            wrapped.add_wrapper_with_key(WrappersMP.CALC_COND_BATCH, KEY, _wrap_network)
        else:
            note = GENERAL if exact else f"No exact way is known for {name}. {GENERAL}"
            wrapped.add_wrapper_with_key(WrappersMP.OUTER_SAMPLE, KEY, _sample_wide)
            wrapped.add_wrapper_with_key(WrappersMP.CALC_COND_BATCH, KEY, _blend_margins)
        logging.info("omnipano: %s", note)
        return io.NodeOutput(wrapped, note, ui={"note": [note]})


def unwrapped(model: Any) -> Any:
    """A clone without our wrap, which shares the weights."""
    clone = model.clone()
    for kind in (WrappersMP.OUTER_SAMPLE, WrappersMP.CALC_COND_BATCH):
        clone.remove_wrappers_with_key(kind, KEY)
    return clone


def _wrap_network(executor: Any, model: Any, conds: list[Any], noisy: Tensor, *args: Any) -> Any:
    """This call spans the ControlNets too. Clones share the networks, so it leaves no trace."""
    controls = (cond.get("control") for group in conds for cond in group or ())
    network, others = model.diffusion_model, [n for each in controls for n in _networks(each)]
    stretch = args[-1]["transformer_options"].get("rope_options", {}).get("scale_x", 1)
    with (
        periodic_positions(network, others, noisy.shape[-1] * stretch)
        if has_rotary_columns(network)
        else circular_convolutions([network, *others])
    ):
        return executor(model, conds, noisy, *args)


def _networks(control: Any) -> Iterator[nn.Module]:
    while control is not None:
        yield from (part for part in vars(control).values() if isinstance(part, nn.Module))
        control = control.previous_controlnet


def _sample_wide(
    executor: Any,
    noise: Tensor,
    latent: Tensor,
    sampler: Any,
    sigmas: Tensor,
    mask: Tensor | None = None,
    callback: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Tensor:
    """Widen all that lies over the picture, sample, and crop. The guider's own are copies."""
    if noise.ndim < 4:
        raise ValueError(
            "This latent is not one picture, so it can't be wrapped. Bypass Wrap Model."
        )
    guider, size = executor.class_obj, noise.shape[-2:]
    patches = guider.model_options["transformer_options"].get("patches", {}).values()
    if any(hasattr(patch, "image") for group in patches for patch in group):
        raise ValueError(
            "A control that comes as a model patch keeps its picture to itself, so it can't follow "
            "wrapped margins. Use a ControlNet with Apply ControlNet, or bypass Wrap Model."
        )
    width, margin = size[1], margin_for(size[1])
    controls: dict[Any, Any] = {}
    for cond in (cond for group in guider.conds.values() for cond in group):
        _widen_conditioning(cond, size, margin, controls)
    guider.model_options[MARGIN] = margin

    def report(step: int, clean: Tensor, noisy: Tensor, total: int) -> None:
        if callback:
            callback(step, clean[..., :width], noisy[..., :width], total)

    noise, latent = widen(noise, margin), widen(latent, margin)
    mask = None if mask is None else widen(mask, margin)
    if "latent_shapes" in kwargs:
        kwargs["latent_shapes"] = [latent.shape]
    result: Tensor = executor(noise, latent, sampler, sigmas, mask, report, *args, **kwargs)
    return result[..., :width].contiguous()


def _blend_margins(
    executor: Any, model: Any, conds: Any, noisy: Tensor, sigma: Tensor, options: dict[str, Any]
) -> list[Tensor]:
    margin = options[MARGIN]
    outputs = executor(model, conds, widen(noisy[..., :-margin], margin), sigma, options)
    return [widen(fold(output, margin), margin) for output in outputs]


def _widen_conditioning(
    cond: dict[str, Any], size: Any, margin: int, controls: dict[Any, Any]
) -> None:
    """`controls` keeps one copy of each ControlNet, since conditionings batch by its identity."""
    if "area" in cond:
        raise ValueError("Areas can't follow wrapped margins. Use Conditioning (Set Mask) instead.")

    def alike(planes: Tensor) -> Tensor:
        """For a picture of any size that covers the whole panorama."""
        scale = max(1, round(planes.shape[-1] / size[1]))
        flat = planes.reshape(1, -1, *planes.shape[-2:]).float()
        flat = comfy.utils.common_upscale(
            flat, size[1] * scale, size[0] * scale, "bilinear", "center"
        )
        return widen(flat.reshape(*planes.shape[:-2], *flat.shape[-2:]), margin * scale)

    def wide_control(control: Any) -> Any:
        if control is not None and control not in controls:
            copy = controls[control] = control.copy()
            copy.cond_hint_original = alike(control.cond_hint_original)
            copy.extra_concat_orig = [alike(extra) for extra in control.extra_concat_orig]
            copy.set_previous_controlnet(wide_control(control.previous_controlnet))
        return controls.get(control)

    for key in ("mask", "concat_mask", "concat_latent_image"):
        if cond.get(key) is not None:
            cond[key] = alike(cond[key])
    if "reference_latents" in cond:  # one of another size is some other picture
        references = cond["reference_latents"]
        cond["reference_latents"] = [alike(r) if r.shape[-2:] == size else r for r in references]
    if "control" in cond:
        cond["control"] = wide_control(cond["control"])
