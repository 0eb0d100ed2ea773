"""ComfyUI's sampling, as the painter of a repainting."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import comfy.model_management as memory
import comfy.sample
import comfy.samplers
import comfy.utils
import node_helpers
import torch
from torch import Tensor
from torch.nn import functional as F

from ...sphere_core.files.eight_bit import to_pillow
from ...sphere_core.seamless.planning import ViewPass
from ...sphere_core.seamless.repainting import MaskedView
from ...sphere_core.vae.codec import Codec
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

    def sigmas(self, strength: float) -> Tensor:
        """The schedule of a view."""
        if strength not in self._sigmas:
            own = sigmas_for(self.model, self.settings, strength, self.given_sigmas)
            self._sigmas[strength] = own
        return self._sigmas[strength]

    def paint(self, overlays: Overlays, views: Sequence[MaskedView]) -> list[Tensor]:
        """The painted pixels of each view."""
        jobs = [self._prepare(overlays, view) for view in views]
        latents = [job() for job in jobs]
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

    def _prepare(self, overlays: Overlays, view: MaskedView) -> Callable[[], Tensor]:
        """Do all of a view's encoding, and return the sampling that is left."""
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
        return lambda: self._sample(view, latent, texts, patches, seed)

    def _seed(self, scene: int, view_pass: ViewPass) -> int:
        """A new seed for each view of each panorama, which its second eye gets too."""
        if (scene, view_pass) not in self._seeds:
            self._seeds[scene, view_pass] = int(torch.randint(2**31, (), generator=self.seeds))
        return self._seeds[scene, view_pass]

    def _sample(
        self, view: MaskedView, latent: Tensor, texts: list[Any], patches: dict[str, Any], seed: int
    ) -> Tensor:
        def step(*_: object) -> None:
            memory.throw_exception_if_processing_interrupted()
            self.bar.update(1)

        guider = comfy.samplers.CFGGuider(self.model)
        guider.set_conds(*texts)
        guider.set_cfg(self.settings.cfg)
        options = {**guider.model_options["transformer_options"], "patches": patches}
        guider.model_options = {**guider.model_options, "transformer_options": options}
        result: Tensor = guider.sample(
            comfy.sample.prepare_noise(latent, seed),
            latent,
            self.sampler or comfy.samplers.sampler_object(self.settings.sampler_name),
            self.sigmas(view.view_pass.strength).clone(),
            F.adaptive_max_pool2d(view.mask, (latent.shape[-2], latent.shape[-1])),
            step,
            disable_pbar=True,
            seed=seed,
        )
        return result.cpu()


def _hidden(view: MaskedView) -> Tensor:
    """A view with its masked part grey, as inpainting models take it."""
    return view.pixels.lerp(torch.full_like(view.pixels, 0.5), view.mask)
