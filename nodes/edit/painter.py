"""ComfyUI's sampling, as the painter of a repainting."""

import logging
import math
import time
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import comfy.model_management as memory
import comfy.sample
import comfy.samplers
import comfy.utils
import node_helpers
import torch
from comfy.patcher_extension import WrappersMP
from torch import Tensor
from torch.nn import functional as F

from ...sphere_core.files.eight_bit import to_pillow
from ...sphere_core.runtime.devices import is_out_of_memory
from ...sphere_core.seamless.planning import ViewPass
from ...sphere_core.seamless.repainting import MaskedView
from ...sphere_core.vae.codec import Codec
from ..host.batching import MAX_BATCH, KeptLoaded, batch_sampler, largest_batch
from ..host.families import Settings, sigmas_for, takes_mask
from .overlays import Conditioning, Overlays

STEEP = 40  # degrees of pitch, beyond which a view is of the sky or the ground
PREVIEW_WIDTH, PREVIEW_SECONDS = 768, 0.5


@dataclass(frozen=True)
class Prompts:
    """`as_reference` also gives an edit model each view as its reference."""

    positive: Conditioning
    negative: Conditioning
    sky: Conditioning | None
    ground: Conditioning | None
    as_reference: bool

    def at(self, pitch: float) -> Conditioning:
        """The positive prompt of a view."""
        own = self.sky if pitch > STEEP else self.ground if pitch < -STEEP else None
        return own or self.positive


class EncodedView(NamedTuple):
    """All that the sampling of a view takes. `texts` are the positive and negative prompts."""

    view: MaskedView
    latent: Tensor
    texts: list[Conditioning]
    patches: dict[str, list[Any]]
    seed: int

    def batch_key(self) -> Hashable:
        """Views with equal keys differ only in their pixels, masks and seeds."""
        entries = [entry for text in self.texts for entry in text]
        has_prompt_batch = any(len(context) > 1 for context, _ in entries)
        has_hooks = any(extra.get("hooks") for _, extra in entries)
        if has_prompt_batch or has_hooks:  # either could make a result depend on its batch
            return id(self)
        shared = [part for context, extra in entries for part in (context, *extra.values())]
        return self.view.view_pass.strength, self.latent.shape, *map(id, shared)


@dataclass
class Painter:
    """Encodes a group of views, samples them all, and then decodes them, so the two models take
    turns on the card once for a group. `model` is a clone of our own."""

    model: Any
    codec: Codec
    prompts: Prompts
    settings: Settings
    seeds: torch.Generator
    sampler: Any = None
    given_sigmas: Tensor | None = None
    bar: Any = None
    first_view: tuple[Tensor, Tensor] | None = None  # as given, and as returned
    _shown_at: float = -math.inf
    _sigmas: dict[float, Tensor] = field(default_factory=dict)
    _seeds: dict[tuple[int, ViewPass], int] = field(default_factory=dict)
    _loaded: KeptLoaded = field(default_factory=KeptLoaded)
    _max_batch: int = MAX_BATCH

    def __post_init__(self) -> None:
        self.model.add_wrapper(WrappersMP.PREPARE_SAMPLING, self._loaded)

    def sigmas(self, strength: float) -> Tensor:
        """The schedule of a view."""
        if strength not in self._sigmas:
            own = sigmas_for(self.model, self.settings, strength, self.given_sigmas)
            self._sigmas[strength] = own
        return self._sigmas[strength]

    def paint(self, overlays: Overlays, views: Sequence[MaskedView]) -> list[Tensor]:
        """The painted pixels of each view."""
        encoded = [self._encode(overlays, view) for view in views]
        latents: list[Tensor] = []
        try:
            for _, alike in groupby(encoded, EncodedView.batch_key):
                latents += self._sample_in_batches(list(alike))
        finally:
            self._loaded.forget()
        painted = [self.codec.decode(latent)[:, :3] for latent in latents]  # some VAEs add an alpha
        if views and self.first_view is None:
            given = _hidden(views[0]) if takes_mask(self.model) else views[0].pixels
            self.first_view = given, painted[0].cpu()
        return painted

    def show(self, sphere: Tensor) -> None:
        """Put the sphere on the node, as it fills."""
        memory.throw_exception_if_processing_interrupted()
        if time.monotonic() > self._shown_at + PREVIEW_SECONDS:
            stride = math.ceil(sphere.shape[-1] / PREVIEW_WIDTH)
            picture = to_pillow(sphere[0, :, ::stride, ::stride])
            self.bar.update_absolute(self.bar.current, preview=("JPEG", picture, None))
            self._shown_at = time.monotonic()

    def _encode(self, overlays: Overlays, view: MaskedView) -> EncodedView:
        memory.throw_exception_if_processing_interrupted()
        camera, latent = view.view_pass.camera, self.codec.encode(view.pixels)
        prompts, values = self.prompts, dict[str, Any]()
        texts = overlays.for_view(camera, latent, prompts.at(camera.pitch), prompts.negative)
        if takes_mask(self.model):
            hidden = self.codec.encode(_hidden(view))
            values |= {"concat_latent_image": hidden, "concat_mask": view.mask}
        if prompts.as_reference:
            values |= {"reference_latents": [latent]}
        texts = [node_helpers.conditioning_set_values(text, values) for text in texts]
        patches = overlays.patches_for(camera, self.model.model_options)
        seed = self._seed(overlays.scene, view.view_pass)
        return EncodedView(view, latent, texts, patches, seed)

    def _seed(self, scene: int, view_pass: ViewPass) -> int:
        """A new seed for each view of each panorama, which its second eye gets too."""
        if (scene, view_pass) not in self._seeds:
            self._seeds[scene, view_pass] = int(torch.randint(2**31, (), generator=self.seeds))
        return self._seeds[scene, view_pass]

    def _sample_in_batches(self, views: list[EncodedView]) -> Iterator[Tensor]:
        """The latent of each of some views of one `batch_key`, as many at a time as fit."""
        name, shape = self.settings.sampler_name, views[0].latent.shape
        size = 1 if self.sampler else largest_batch(self.model, name, shape)
        while views:
            batch, progress = views[: min(size, self._max_batch)], self.bar.current
            latents = self._sample_if_it_fits(batch)
            if latents is None:
                logging.warning("omnipano: no room for %d views. Halving the batch.", len(batch))
                self._max_batch = len(batch) // 2
                self._loaded.forget()
                memory.soft_empty_cache()
                self.bar.update_absolute(progress)
            else:
                yield from latents.split(1)
                views = views[len(batch) :]

    def _sample_if_it_fits(self, batch: list[EncodedView]) -> Tensor | None:
        """None if several views ran out of memory. Their tensors are freed with the error."""
        try:
            return self._sample(batch)
        except RuntimeError as error:
            if len(batch) == 1 or not is_out_of_memory(error):
                raise
        return None

    def _sample(self, batch: list[EncodedView]) -> Tensor:
        def step(*_: object) -> None:
            memory.throw_exception_if_processing_interrupted()
            self.bar.update(len(batch))

        first, latents = batch[0], torch.cat([each.latent for each in batch])
        masks = torch.cat([each.view.mask for each in batch])
        masks = F.adaptive_max_pool2d(masks, (latents.shape[-2], latents.shape[-1]))
        noise = torch.cat([comfy.sample.prepare_noise(each.latent, each.seed) for each in batch])
        seeds = [each.seed for each in batch]

        guider = comfy.samplers.CFGGuider(self.model)
        guider.set_conds(*first.texts)
        guider.set_cfg(self.settings.cfg)
        options = {**guider.model_options["transformer_options"], "patches": first.patches}
        guider.model_options = {**guider.model_options, "transformer_options": options}
        result: Tensor = guider.sample(
            noise,
            latents,
            self.sampler or batch_sampler(self.settings.sampler_name, seeds),
            self.sigmas(first.view.view_pass.strength).clone(),
            masks[:, :, None] if latents.ndim == 5 else masks,  # else ComfyUI takes them for frames
            step,
            disable_pbar=True,
            seed=first.seed,
        )
        return result.cpu()


def _hidden(view: MaskedView) -> Tensor:
    """A view with its masked part grey, as inpainting models take it."""
    return view.pixels.lerp(torch.full_like(view.pixels, 0.5), view.mask)
