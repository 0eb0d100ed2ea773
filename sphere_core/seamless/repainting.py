"""Diffusion over the sphere, in ordinary views.

The state is always a clean picture: noisy latents lose their detail when they are warped. Each
view holds what its neighbours have painted, and blends into it over a narrow band.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from ..filters.spatial import blur, dilate, push_pull, ramp, repeat_edges
from ..frames.frame import Encoding, Frame
from ..frames.warping import UNKNOWN
from ..geometry import Chart, resample_masked
from ..geometry.peaks import resample_light
from ..geometry.projection import centres
from ..geometry.windows import window_of
from ..runtime.devices import Offload, in_place
from ..views.canvas import Canvas, Layer
from ..views.coarse_mask import normalised_radius
from ..views.edits.changes import BLACK, HDR
from ..views.edits.compositing import redrawn
from ..views.edits.highlights import bright_light
from ..views.edits.tone import match_tone
from ..views.layout import ViewLayout
from ..views.missing import extend_known
from .planning import ViewPass
from .preparing import Scene

HANDOVER = (0.83, 0.93)  # the normalised radii between which the next view takes over
PAINT_FADE = (0.96, 0.995)  # the normalised radii between which a view's paint ends
TONE_STEP_SHARE = 1 / 12  # of a view's width, over which a step in tone is taken out
BROAD_TONE_SHARE = 1 / 12  # of a view's width, that is the deviation of its broad tone
FREE_TONE_STRENGTHS = (0.6, 0.8)  # between which the model takes over the broad tone
MIN_MARKED = 0.01  # of a view's pixel that is still to paint, from which all of it is painted


class MaskedView(NamedTuple):
    """`pixels` (1, 3, h, w) to paint where `mask` (1, 1, h, w) is 1."""

    pixels: Tensor
    mask: Tensor
    view_pass: ViewPass


PaintViews = Callable[[Sequence[MaskedView]], Sequence[Tensor]]


def repaint(
    paint: PaintViews,
    scene: Scene,
    groups: Sequence[Sequence[ViewPass]],
    offload: Offload = in_place,
    show: Callable[[Tensor], None] = lambda _: None,
) -> Frame:
    """Follow a `plan` on the scene of one eye. Where its mask is 0, pixels stay bit-exact.

    What is filled is no longer missing. Painting the whole sphere keeps all light above 1, and
    painting a part anew keeps none there. `show` gets the sphere after each view.
    """
    frame, mask, fill = scene
    if not groups:
        return frame
    original = frame.encoded_as(Encoding.HDR)
    start, is_painted = original.pixels, mask > 0
    is_whole = bool(is_painted.all())
    if frame.missing is not None:
        stays_missing = (frame.missing >= UNKNOWN) & ~is_painted
        start = torch.where(stays_missing, extend_known(original).pixels, start)
        is_whole = bool((is_painted | stays_missing).all())

    state = start.clamp(0, 1) if is_whole else start.clone()
    for _ in _paint_groups(paint, state, is_painted, groups, offload):
        show(state)
    painted = redrawn(state, start) if is_whole else state

    weight, missing = mask, frame.missing
    if missing is not None:  # the paint fills a pixel's missing share first, then covers the rest
        fill = mask if fill is None else fill
        missing = (missing - fill).clamp_(min=0)
        weight = mask.maximum(fill / (1 - missing).clamp(min=1e-6)).clamp_(max=1)
    pixels = torch.lerp(original.pixels, painted, weight, out=state)
    result = replace(original, pixels=pixels).with_missing(missing).encoded_as(frame.encoding)
    if frame.encoding is Encoding.LINEAR:  # whose round trip is not exact
        return replace(result, pixels=torch.where(is_painted, result.pixels, frame.pixels))
    return result


def _paint_groups(
    paint: PaintViews,
    state: Tensor,
    is_painted: Tensor,
    groups: Sequence[Sequence[ViewPass]],
    offload: Offload,
) -> Iterator[None]:
    """Paint into the display values `state` (1, 3, H, W), and yield after each view."""
    frame = Frame(state)
    sphere = frame.require_sphere()
    todo = torch.empty_like(state[:, :1])
    current_round = None
    for group in groups:
        if group[0].round != current_round:
            current_round = group[0].round
            todo.copy_(is_painted)
        layout = ViewLayout([view_pass.camera for view_pass in group])
        extracted = zip(layout.split(frame, offload), layout.split_mask(todo, offload), strict=True)
        views = [
            _masked_view(view.pixels, mask, view_pass)
            for (view, mask), view_pass in zip(extracted, group, strict=True)
        ]
        views = [view for view in views if view.mask.any()]
        for view, painted in zip(views, paint(views), strict=True):
            chart, rows, columns = window = window_of(sphere, view.view_pass.camera)
            own = (planes.to(state.device) for planes in (view.pixels, view.mask, painted))
            paste = partial(_paste, chart, view.view_pass)
            pasted, left = offload(paste, window.crop(state), window.crop(todo), *own)
            state[..., rows, columns] = pasted
            todo[..., rows, columns] = left
            yield


def _masked_view(pixels: Tensor, todo: Tensor, view_pass: ViewPass) -> MaskedView:
    """A view for the model, on the CPU. A VAE would darken the rim of a hole, so that is filled."""
    mask = dilate((todo > MIN_MARKED).to(pixels), 1)
    holes = mask * dilate((pixels.amax(1, keepdim=True) < BLACK).to(pixels), 2)
    if holes.any():
        known = 1 - holes
        pixels = pixels.lerp(push_pull(pixels * known, known, max(pixels.shape)), holes)
    return MaskedView(pixels.cpu(), mask.cpu(), view_pass)


def _paste(
    window: Chart,
    view_pass: ViewPass,
    old: Tensor,
    todo: Tensor,
    view: Tensor,
    mask: Tensor,
    painted: Tensor,
) -> tuple[Tensor, Tensor]:
    """A window's pixels with a painted view in them, and what of it is still to paint."""
    camera, strength, _ = view_pass
    after = view.lerp(_with_broad_tone(painted.clamp(0, 1), view, mask, strength), mask)
    empty = todo * (old.amax(1, keepdim=True) < BLACK)
    beneath, unknown = resample_masked(old.clamp(0, 1), empty, window, camera)
    known = (unknown == 0).to(mask)
    matched = match_tone(after, beneath, mask, known, TONE_STEP_SHARE * camera.width)

    layer = Layer(camera, matched, opacity=mask, fade=PAINT_FADE)
    if strength < 1 and old.amax() > HDR:
        kept, glare = bright_light(resample_light(old, window, camera), after, repeat_edges)
        layer = replace(layer, opacity=mask * (1 - glare), kept_light=kept)
    canvas = Canvas(Frame(old), window, mask=todo, empty=empty)
    canvas.paste(layer)

    rays = window.directions(centres(window.width, old), centres(window.height, old)[:, None])
    return canvas.pixels, todo * ramp(normalised_radius(camera, rays), *HANDOVER)


def _with_broad_tone(painted: Tensor, view: Tensor, mask: Tensor, strength: float) -> Tensor:
    """At low strength, undo the drift of a model and its VAE, which would outline each view."""
    share = 1 - float(ramp(torch.tensor(strength), *FREE_TONE_STRENGTHS))
    if not share:
        return painted
    planes = torch.cat([(view - painted) * mask, mask], 1)
    drift, weight = blur(planes, BROAD_TONE_SHARE * view.shape[-1]).split(3, 1)
    return torch.clamp(painted + share * drift / weight.clamp(min=1e-6), 0, 1)
