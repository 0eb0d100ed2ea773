"""Give each view its own part of whatever lies over the panorama: hints, references and masks."""

import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ...sphere_core.filters.spatial import scale
from ...sphere_core.geometry import Equirect, Perspective, resample
from ...sphere_core.seamless.tiles import in_tiles
from ...sphere_core.vae.codec import Codec
from ..host.patches import picture_holder
from ..host.sampling import reject_regional_conditioning

Conditioning = list[Any]
SHAPE = (1.85, 2.15)  # widths over heights to which other nodes round a panorama
SAME = 0.12  # the largest broad difference between the panorama and a reference that is it
SPLITTABLE_PATCHES = ("DiffSynthCnetPatch", "ZImageControlPatch")


def require_splittable(model: Any, conditionings: list[Conditioning]) -> None:
    """Refuse what has no part for each view, and would be repeated whole in all of them."""
    entries = [entry for conditioning in conditionings for entry in conditioning]
    reject_regional_conditioning(entries, "area", "gligen")
    for _, extra in entries:
        for latent in _latents(extra):
            _require_panorama(latent.shape[-2:], "A reference latent")
        control = extra.get("control")
        while control is not None:
            _require_panorama(control.cond_hint_original.shape[-2:], "A ControlNet's picture")
            control = control.previous_controlnet
    options = model.model_options
    for patch in _splittable_patches(options):
        for image in filter(torch.is_tensor, (patch.image, getattr(patch, "inpaint_image", None))):
            _require_panorama(image.shape[1:3], "A model patch's picture")
    hooks = [extra.get("hooks") for _, extra in entries]
    if holder := picture_holder(model, _less_splittable_patches(options), hooks):
        raise ValueError(
            f"The picture of the control in {holder} can't be split into views. Take that patch "
            "off the model, or use a ControlNet with Apply ControlNet."
        )


def _is_splittable(patch: Any) -> bool:
    return type(patch).__name__ in SPLITTABLE_PATCHES


def _splittable_patches(options: dict[str, Any]) -> list[Any]:
    """The patches among a model's options whose picture we can replace with a view."""
    groups = options["transformer_options"].get("patches", {}).values()
    patches = {id(patch): patch for group in groups for patch in group}.values()
    return [*filter(_is_splittable, patches)]


def _less_splittable_patches(options: dict[str, Any]) -> dict[str, Any]:
    """The part of a model's options that every view gets as it is."""
    inner = options["transformer_options"]
    groups = inner.get("patches", {}).values()
    rest = [patch for group in groups for patch in group if not _is_splittable(patch)]
    return {**options, "transformer_options": {**inner, "patches": rest}}


class Overlays:
    """For the `scene`th panorama of a batch. Latents can't be warped, so they are decoded once."""

    def __init__(self, codec: Codec, panorama: Tensor, scene: int) -> None:
        self.codec, self.panorama, self.scene = codec, panorama, scene
        self._decoded: dict[int, Tensor | None] = {}  # None stands for the panorama itself

    def for_view(
        self, camera: Perspective, latent: Tensor, *conditionings: Conditioning
    ) -> list[Conditioning]:
        """Each conditioning as the camera sees it. `latent` is that of the view itself."""
        made: dict[int, Any] = {}  # conditionings batch only if they share one ControlNet

        def once(make: Callable[[Any], Any], source: Any) -> Any:
            if source is not None and id(source) not in made:
                made[id(source)] = make(source)
            return made.get(id(source))

        def reference(source: Tensor) -> Tensor:
            picture = self._picture_of(source)
            return latent if picture is None else self.codec.encode(self._seen(picture, camera))

        def control(source: Any) -> Any:
            copy = source.copy()
            copy.cond_hint_original = self._seen(source.cond_hint_original, camera)
            copy.extra_concat_orig = [self._seen(each, camera) for each in source.extra_concat_orig]
            return copy.set_previous_controlnet(once(control, source.previous_controlnet))

        def entry(context: Tensor, extra: dict[str, Any]) -> list[Any]:
            own = dict(extra)
            if extra.get("control") is not None:
                own["control"] = once(control, extra["control"])
            if extra.get("mask") is not None:
                own["mask"] = self._seen(extra["mask"][:, None], camera)[:, 0]
            if "reference_latents" in extra:
                own["reference_latents"] = [once(reference, r) for r in extra["reference_latents"]]
            if _has_flat_control(extra):
                own["concat_latent_image"] = once(reference, extra["concat_latent_image"])
            return [context, own]

        return [_facing([entry(*each) for each in conditioning]) for conditioning in conditionings]

    def patches_for(self, camera: Perspective, options: dict[str, Any]) -> dict[str, list[Any]]:
        """A model's patches, with those that hold a picture made anew on its view."""
        remade = {id(patch): self._patch(patch, camera) for patch in _splittable_patches(options)}
        patches = options["transformer_options"].get("patches", {})
        return {name: [remade.get(id(p), p) for p in group] for name, group in patches.items()}

    def _patch(self, patch: Any, camera: Perspective) -> Any:
        arguments = {n: getattr(patch, n) for n in inspect.signature(type(patch)).parameters}
        for name in ("image", "inpaint_image"):
            if arguments.get(name) is not None:
                arguments[name] = self._seen(arguments[name].movedim(-1, 1), camera).movedim(1, -1)
        if arguments["mask"] is not None:
            arguments["mask"] = self._seen(arguments["mask"], camera)
        # ComfyUI moves only the patches that its model holds.
        return type(patch)(**arguments).to(patch.model_patch.load_device)

    def _seen(self, planes: Tensor, camera: Perspective) -> Tensor:
        """The view (1, ..., h, w) of this scene's picture in a batch (B, ..., H, W)."""
        own, (height, width) = planes[self.scene % len(planes)], planes.shape[-2:]
        flat = own.reshape(1, -1, height, width).float().cpu()
        seen = resample(flat, Equirect(width, height), camera)
        return seen.reshape(1, *own.shape[:-2], camera.height, camera.width)

    def _picture_of(self, latent: Tensor) -> Tensor | None:
        if id(latent) not in self._decoded:
            own = latent[self.scene % len(latent), None]
            picture = in_tiles(self.codec.decode, own, max(own.shape), 16)[:, :3]
            rows = max(1, min(32, own.shape[-2] // 2))
            size = torch.Size((rows, 2 * rows))
            error = scale(picture, size) - scale(self.panorama, size).clamp(0, 1)
            self._decoded[id(latent)] = None if error.abs().max() < SAME else picture
        return self._decoded[id(latent)]


def _has_flat_control(extra: dict[str, Any]) -> bool:
    """A picture beside the noisy latent. One with a mask is an inpainting's, which we make anew."""
    return extra.get("concat_latent_image") is not None and "concat_mask" not in extra


def _latents(extra: dict[str, Any]) -> list[Tensor]:
    beside = [extra["concat_latent_image"]] if _has_flat_control(extra) else []
    return [*extra.get("reference_latents", ()), *beside]


def _facing(entries: Conditioning) -> Conditioning:
    """Less the prompts that are masked out of this view."""
    masks = [extra.get("mask") for _, extra in entries]
    if all(mask is not None for mask in masks) and not torch.cat(masks).amax(0).all():
        raise ValueError(
            "The masked prompts leave a part of the sphere with none. Combine them with a prompt "
            "that has no mask."
        )
    return [each for each, mask in zip(entries, masks, strict=True) if mask is None or mask.any()]


def _require_panorama(size: torch.Size, name: str) -> None:
    if not SHAPE[0] < size[1] / size[0] < SHAPE[1]:
        raise ValueError(
            f"{name} is {size[1]}x{size[0]}, not a 2:1 panorama, so all of it would appear in "
            "every view. Make it from the whole panorama, or take it out."
        )
