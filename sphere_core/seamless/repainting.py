"""Diffusion over the sphere, one ordinary view at a time.

The state is always a clean picture: noisy latents lose their detail when they are warped. Each
view holds what its neighbours have painted, and blends into it over a narrow band.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..edits.compositing import BLACK, Edit, Kind, composite_window, redrawn
from ..geometry import Equirect, Perspective, pixel_directions, resample
from ..geometry.projection import angles_of
from ..geometry.windows import Window, window_of
from ..image.filters import dilate, push_pull, ramp
from ..runtime.progress import Progress
from .coverage import INNER, cover

WIDEST = 100.0  # degrees, beyond which flat models bend straight lines
# As shares of a view's width: where the next view takes over from it, and where its paint ends.
HANDOVER, FRINGE = (0.83, 0.93), (0.96, 0.995)
LATER_ROUNDS = 0.4  # their strength, as a share of the one before
TONE_REACH = 1 / 12  # the share of a view over which a step in tone is taken out
COARSE = 512  # the width at which a mask is planned for


class Visit(NamedTuple):
    """One view of one round."""

    camera: Perspective
    strength: float
    round: int


# (view (1, 3, h, w), mask (1, 1, h, w) that is 1 where it may paint, visit) -> the painted view
Painter = Callable[[Tensor, Tensor, Visit], Tensor]


def matching_fov(width: int, size: int) -> float:
    """The widest view of `size` pixels that holds all the detail of a panorama of `width`."""
    return min(WIDEST, 2 * math.degrees(math.atan(math.pi * size / width)))


def plan(mask: Tensor, size: int, fov: float, strength: float, rounds: int) -> list[Visit]:
    """The views that a mask (1, 1, H, W) needs. A small one gets a single view, each round.

    Otherwise each round starts beside what is known, and grows from there.
    """
    height = min(COARSE // 2, mask.shape[-2])
    wanted = F.adaptive_max_pool2d(mask, (height, 2 * height))[0, 0] > 0
    rays = pixel_directions(Equirect(2 * height, height))
    if not wanted.any() or not strength:
        return []
    area = rays[..., [0, 2]].norm(dim=-1)
    yaw, pitch = angles_of(*(rays * (area * wanted)[..., None]).sum((0, 1)).tolist())
    single = Perspective(size, size, fov, yaw=yaw, pitch=pitch)
    if _inside(single, rays[wanted], 0.85).all():
        return [
            Visit(single, strength * LATER_ROUNDS**round_index, round_index)
            for round_index in range(rounds)
        ]

    visits = []
    for round_index in range(rounds):
        todo, views = wanted.clone(), cover(size, fov, round_index)
        slack = 1 + 4 / (height * math.sin(math.radians(fov)))  # of a coarse pixel or so
        seen = {
            view: _inside(view, rays, INNER * slack).flatten().nonzero()[:, 0] for view in views
        }
        while views := [view for view in views if todo.view(-1)[seen[view]].any()]:
            known = [float((area * ~todo).view(-1)[seen[view]].sum()) for view in views]
            level = [
                share * (1 - abs(v.pitch) / 100) for share, v in zip(known, views, strict=True)
            ]
            view = views.pop(level.index(max(level)))
            todo &= ~_inside(view, rays, INNER / slack)
            visits.append(Visit(view, strength * LATER_ROUNDS**round_index, round_index))
    return visits


def repaint(
    paint: Painter,
    panorama: Tensor,
    mask: Tensor,
    visits: Sequence[Visit],
    progress: Progress = iter,
) -> Tensor:
    """Follow a `plan` on one panorama (1, 3, H, W). Where `mask` is 0, pixels stay bit-exact.

    Painting the whole sphere keeps all light above 1, and painting a part anew keeps none there.
    """
    sphere, whole, round_index = Equirect.of(panorama), bool(mask.min() > 0), None
    state, todo = panorama.clamp(0, 1) if whole else panorama.clone(), torch.empty_like(mask)
    for visit in progress(visits):
        if visit.round != round_index:
            round_index = visit.round
            todo.copy_(mask > 0)
        kind = Kind.REPLACE if visit.strength >= 1 else Kind.RETOUCH
        _visit(paint, state, todo, window_of(sphere, visit.camera), visit, kind)
    return torch.lerp(panorama, redrawn(state, panorama) if whole else state, mask, out=state)


def _visit(
    paint: Painter, state: Tensor, todo: Tensor, window: Window, visit: Visit, kind: Kind
) -> None:
    """Paint one view into `state`, and take its inner part off `todo`."""
    (chart, rows, columns), camera = window, visit.camera
    old, waiting = window.crop(state), window.crop(todo)
    view = resample(old.clamp(0, 1), chart, camera, "sharp").clamp_(0, 1)
    paintable = dilate((resample(waiting, chart, camera) > 0.01).to(view), 1)
    if not paintable.any():
        return
    view = _fill_holes(view, paintable)
    painted = view.lerp(paint(view, paintable, visit).clamp(0, 1), paintable)

    u, v, weight = camera.locate(pixel_directions(chart))
    outwards = torch.where(weight > 0, u.abs().maximum(v.abs()), 1)
    edit = Edit(
        kind, camera, painted, mask=paintable, match_tone=True, tone_reach=TONE_REACH * camera.width
    )
    empty = waiting * (old.amax(1, keepdim=True) < BLACK)
    limit = waiting * (1 - ramp(outwards, *FRINGE))
    state[..., rows, columns] = composite_window(edit, window, old, empty, limit).panorama
    todo[..., rows, columns] = waiting * ramp(outwards, *HANDOVER)


def _inside(camera: Perspective, rays: Tensor, share: float) -> Tensor:
    u, v, _ = camera.locate(rays)
    ahead = rays @ camera.directions(*torch.zeros(2)) > 0
    return ahead & (u.abs().maximum(v.abs()) < share)


def _fill_holes(view: Tensor, paintable: Tensor) -> Tensor:
    """A VAE would darken the known pixels beside a black hole, so colour is drawn into it."""
    holes = paintable * dilate((view.amax(1, keepdim=True) < BLACK).to(view), 2)
    if not holes.any():
        return view
    return view.lerp(push_pull(view * (1 - holes), 1 - holes, max(view.shape)), holes)
