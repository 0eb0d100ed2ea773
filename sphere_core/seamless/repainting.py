"""Diffusion over the sphere, in ordinary views.

The state is always a clean picture: noisy latents lose their detail when they are warped. Each
view holds what its neighbours have painted, and blends into it over a narrow band.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from ..filters.spatial import blur, dilate, push_pull, ramp, scale
from ..frames.frame import Frame
from ..geometry import Chart, Equirect, resample, resample_masked
from ..geometry.framing import outwards
from ..geometry.projection import centres
from ..geometry.windows import window_of
from ..runtime.devices import Offload, in_place
from ..runtime.report import Report
from ..steps.heal import Heal
from ..steps.step import run_steps
from ..views.edits.compositing import BLACK, Edit, Kind, composite_window, redrawn
from .planning import Visit

# As shares of a view's width: where the next view takes over from it, and where its paint ends.
HANDOVER, FRINGE = (0.83, 0.93), (0.96, 0.995)
TONE_REACH = 1 / 12  # the share of a view over which a step in tone is taken out
BROAD = 1 / 12  # the share of a view that is the deviation of its broad tone
FREES_TONE = (0.6, 0.8)  # the strengths between which the model takes over the broad tone
SMALLEST = 32
POLAR = (22, 32)  # degrees from a pole, between which its mask fades out


class View(NamedTuple):
    """`pixels` (1, 3, h, w) to paint where `mask` (1, 1, h, w) is 1."""

    pixels: Tensor
    mask: Tensor
    visit: Visit


Painter = Callable[[Sequence[View]], Sequence[Tensor]]


def prepare(
    panorama: Tensor, holes: Tensor | None, width: int, strength: float, poles: bool
) -> tuple[Tensor, Tensor]:
    """Panoramas (B, 3, H, W) at the `width` to paint, and the masks of what to paint."""
    if min(panorama.shape[-1], width or SMALLEST) < SMALLEST:
        raise ValueError(f"A panorama under {SMALLEST} pixels wide can't be repainted. Enlarge it.")
    if holes is not None and strength > 0:
        panorama = _filled(panorama, holes, strength)
    if width and width != panorama.shape[-1]:
        sphere = Equirect.at_width(width)
        panorama, _ = resample_masked(panorama, None, Equirect.of(panorama), sphere)
    mask = torch.ones_like(panorama[:, :1]) if holes is None else scale(holes, panorama.shape[-2:])
    if poles:
        from_pole = 90 - 90 * centres(mask.shape[-2], mask).abs()[:, None]
        caps = (1 - ramp(from_pole, *POLAR)).expand_as(mask)
        mask = caps if holes is None else mask.maximum(caps)
    return panorama, mask


def _filled(panorama: Tensor, holes: Tensor, strength: float) -> Tensor:
    """With an empty masked part healed, so that the model starts from the right surface."""
    empty = (panorama == 0).all(1, keepdim=True)
    if not (holes * empty).sum() > 0.9 * holes.sum():
        return panorama
    try:
        pairs = zip(panorama.split(1), (holes > 0).to(holes).split(1), strict=True)
        return torch.cat(
            [run_steps([Heal(own)], Frame(each), Report()).pixels for each, own in pairs]
        )
    except ValueError:
        if strength < 1:
            raise ValueError(
                "The masked part is empty and large, and would stay dark. Set strength to 1."
            ) from None
        return panorama


def repaint(
    paint: Painter,
    panorama: Tensor,
    mask: Tensor,
    groups: Sequence[Sequence[Visit]],
    offload: Offload = in_place,
    show: Callable[[Tensor], None] = lambda _: None,
) -> Tensor:
    """Follow a `plan` on one panorama (1, 3, H, W). Where `mask` is 0, pixels stay bit-exact.

    Painting the whole sphere keeps all light above 1, and painting a part anew keeps none there.
    `show` gets the sphere after each view.
    """
    sphere, whole, current = Equirect.of(panorama), bool(mask.min() > 0), None
    state, todo = panorama.clamp(0, 1) if whole else panorama.clone(), torch.empty_like(mask)
    for group in groups:
        if group[0].round != current:
            current = group[0].round
            todo.copy_(mask > 0)
        views = []
        for visit in group:
            window = window_of(sphere, visit.camera)
            read = partial(_read, window.chart, visit)
            pixels, wanted = offload(read, window.crop(state), window.crop(todo))
            views.append(View(pixels.cpu(), wanted.cpu(), visit))
        views = [view for view in views if view.mask.any()]
        for view, painted in zip(views, paint(views), strict=True):
            chart, rows, columns = window = window_of(sphere, view.visit.camera)
            own = (each.to(state.device) for each in (view.pixels, view.mask, painted))
            planes = window.crop(state), window.crop(todo), *own
            new, waiting = offload(partial(_write, chart, view.visit), *planes)
            state[..., rows, columns], todo[..., rows, columns] = new, waiting
            show(state)
    return torch.lerp(panorama, redrawn(state, panorama) if whole else state, mask, out=state)


def _read(chart: Chart, visit: Visit, old: Tensor, waiting: Tensor) -> tuple[Tensor, Tensor]:
    """A view of a window, and its mask. A VAE would darken the rim of a hole, so that is filled."""
    view = resample(old.clamp(0, 1), chart, visit.camera, "sharp").clamp_(0, 1)
    mask = dilate((resample(waiting, chart, visit.camera) > 0.01).to(view), 1)
    holes = mask * dilate((view.amax(1, keepdim=True) < BLACK).to(view), 2)
    if holes.any():
        view = view.lerp(push_pull(view * (1 - holes), 1 - holes, max(view.shape)), holes)
    return view, mask


def _write(
    chart: Chart,
    visit: Visit,
    old: Tensor,
    waiting: Tensor,
    view: Tensor,
    mask: Tensor,
    painted: Tensor,
) -> tuple[Tensor, Tensor]:
    """The window with a painted view in it, and what of it is still to paint."""
    camera, painted = (
        visit.camera,
        _with_broad_tone(painted.clamp(0, 1), view, mask, visit.strength),
    )
    kind, reach = Kind.REPLACE if visit.strength >= 1 else Kind.RETOUCH, TONE_REACH * camera.width
    edit = Edit(
        kind, camera, view.lerp(painted, mask), mask=mask, match_tone=True, tone_reach=reach
    )
    rays = chart.directions(centres(chart.width, old), centres(chart.height, old)[:, None])
    places = outwards(camera, rays)
    empty = waiting * (old.amax(1, keepdim=True) < BLACK)
    limit = waiting * (1 - ramp(places, *FRINGE))
    new = composite_window(edit, chart, old, empty, limit).panorama
    return new, waiting * ramp(places, *HANDOVER)


def _with_broad_tone(painted: Tensor, view: Tensor, mask: Tensor, strength: float) -> Tensor:
    """At low strength, undo the drift of a model and its VAE, which would outline each view."""
    share = 1 - float(ramp(torch.tensor(strength), *FREES_TONE))
    if not share:
        return painted
    smooth = blur(torch.cat([(view - painted) * mask, mask], 1), BROAD * view.shape[-1])
    return (painted + share * smooth[:, :3] / smooth[:, 3:].clamp(min=1e-6)).clamp(0, 1)
