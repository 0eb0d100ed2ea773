"""From words and panoramas to a panorama, outside ComfyUI."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..sphere_core.geometry import Viewports
from ..sphere_core.vae.codec import SCALE, Codec
from .generation import Request, generate, plan
from .sampling import OnStep
from .sources import Source
from .views import Views, latent_shape, map_views, split, stitch, stitch_onto
from .weights.loading import ModelSpec, Omni


def check_request(model: ModelSpec, request: Request, layout: Viewports, sources: int) -> None:
    """Raise what `make_panorama` would, without a VAE or the weights."""
    shape = latent_shape(layout)
    plan(model, request, [torch.zeros(shape)] * sources, shape)


def make_views(
    model: Omni,
    codec: Codec,
    request: Request,
    layout: Viewports,
    sources: Sequence[Source] = (),
    on_step: OnStep | None = None,
) -> Views:
    """The model's own six views."""
    inputs = [split(source.panorama, layout, source.mask).pixels[0] for source in sources]
    images = [codec.encode(views) * SCALE for views in inputs]
    checked = plan(model, request, images, latent_shape(layout))
    latents = generate(model.network, checked, model.network.pos_embed.device, on_step)
    return Views(map_views(codec.decode, latents / SCALE), layout, request.prompt)


def finish_views(views: Views, sources: Sequence[Source]) -> Tensor:
    """A panorama (1, 3, H, W). An edit comes back on its first source, at that size."""
    return stitch_onto(views, *sources[0]) if sources else stitch(views)


def make_panorama(
    model: Omni,
    codec: Codec,
    request: Request,
    layout: Viewports,
    sources: Sequence[Source] = (),
    on_step: OnStep | None = None,
) -> Tensor:
    """Both in turn."""
    return finish_views(make_views(model, codec, request, layout, sources, on_step), sources)
