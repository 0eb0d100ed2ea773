"""Sample any model on a wider picture, whose right margin repeats its left side."""

from functools import partial
from typing import Any

import comfy.utils
import torch
from comfy.patcher_extension import WrappersMP, add_wrapper_with_key
from torch import Tensor

from ...sphere_core.seamless.wrap import fold, margin_for, widen
from ..host.patches import picture_holder
from .nested_latents import shapes_of, with_picture

KEY = "omnipano_margins"
# By its key in a conditioning, what a video model lays over its frames in a form of its own.
UNWIDENED = {
    "camera_conditions": "A camera path",
    "context_latents": "A context video",
    "control_video": "A control video",
    "driving_mask_28ch": "A driving mask",
    "keyframe_idxs": "A guide frame",
    "pose_video_latent": "A pose video",
    "reference_motion": "A motion reference",
    "time_dim_concat": "A reference frame",
    "vace_frames": "A VACE control",
}


class MarginsError(ValueError):
    """Something that lies over the picture can't be widened."""


def sample_with_margins(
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
    """Widen all that lies over the picture, sample, and crop the result.

    The guider's conditionings and options are copies for this run, so they are changed in place.
    """
    shapes = kwargs.get("latent_shapes") or [noise.shape]
    if len(shapes[0]) < 4:
        raise ValueError(
            "This latent is not one picture, so it can't be wrapped. Bypass Wrap Model."
        )
    guider, size = executor.class_obj, shapes[0][-2:]
    conds = [cond for group in guider.conds.values() for cond in group]
    options, hooks = guider.model_options, [cond.get("hooks") for cond in conds]
    if holder := picture_holder(guider.model_patcher, options, hooks):
        raise MarginsError(
            f"The control in {holder} holds its own picture, so it can't follow wrapped "
            "margins. Use a ControlNet with Apply ControlNet, or bypass Wrap Model."
        )
    width, margin = size[1], margin_for(size[1])
    controls: dict[Any, Any] = {}
    for cond in conds:
        _widen_conditioning(cond, size, margin, controls)
    blend = partial(_blend_margins, margin)
    add_wrapper_with_key(WrappersMP.CALC_COND_BATCH, KEY, blend, options, is_model_options=True)
    wide_shapes = [torch.Size([*shapes[0][:-1], width + margin]), *shapes[1:]]
    widened = partial(with_picture, partial(widen, margin=margin), shapes)
    cropped = partial(with_picture, lambda wide: wide[..., :width], wide_shapes)

    def report(step: int, clean: Tensor, noisy: Tensor, total: int) -> None:
        if callback:
            callback(step, cropped(clean), cropped(noisy), total)

    noise, latent = widened(noise), widened(latent)
    mask = None if mask is None else widened(mask)
    if "latent_shapes" in kwargs:
        kwargs["latent_shapes"] = wide_shapes
    result: Tensor = executor(noise, latent, sampler, sigmas, mask, report, *args, **kwargs)
    return cropped(result).contiguous()


def _blend_margins(
    margin: int,
    executor: Any,
    model: Any,
    conds: Any,
    noisy: Tensor,
    sigma: Tensor,
    options: dict[str, Any],
) -> list[Tensor]:
    shapes = shapes_of(noisy, conds)
    repeated = with_picture(lambda wide: widen(wide[..., :-margin], margin), shapes, noisy)
    blended = partial(with_picture, lambda wide: widen(fold(wide, margin), margin), shapes)
    return [blended(output) for output in executor(model, conds, repeated, sigma, options)]


def _widen_conditioning(
    cond: dict[str, Any], size: Any, margin: int, controls: dict[Any, Any]
) -> None:
    """`controls` keeps one copy of each ControlNet, since conditionings batch by its identity."""
    if "area" in cond:
        raise MarginsError(
            "Areas can't follow wrapped margins. Use Conditioning (Set Mask) instead."
        )
    for key, name in UNWIDENED.items():
        if cond.get(key) is not None:
            raise MarginsError(
                f"{name} can't follow wrapped margins. Leave it out, or bypass Wrap Model."
            )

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
    if "minimax_keyframes" in cond:
        frames = cond["minimax_keyframes"]
        cond["minimax_keyframes"] = [each | {"latent": alike(each["latent"])} for each in frames]
    if "control" in cond:
        cond["control"] = wide_control(cond["control"])
