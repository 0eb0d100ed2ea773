"""Diffusion over the sphere, one ordinary view at a time.

The state is always a clean picture: noisy latents lose their detail when they are warped. Each
view holds what its neighbours have painted, and blends into it over a narrow band.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..edits.filters import ramp
from ..flat import blur, grow, spread
from ..geometry import Equirect, Perspective, pixel_directions, resample
from ..geometry.projection import angles_of
from ..geometry.windows import Window, cap_window
from .coverage import INNER, cover

WIDEST = 100.0  # degrees, beyond which flat models bend straight lines
# As shares of a view's width: where the next view takes over from it, and where its paint ends.
HANDOVER, FRINGE = (0.83, 0.93), (0.96, 0.995)
LATER_ROUNDS = 0.4  # their strength, as a share of the one before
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
        return [Visit(single, strength * LATER_ROUNDS**turn, turn) for turn in range(rounds)]

    visits = []
    for turn in range(rounds):
        todo, views = wanted.clone(), cover(size, fov, turn)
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
            visits.append(Visit(view, strength * LATER_ROUNDS**turn, turn))
    return visits


def repaint(
    paint: Painter,
    panorama: Tensor,
    mask: Tensor,
    visits: Sequence[Visit],
    watch: Callable[[Sequence[Visit]], Iterable[Visit]] = iter,
) -> Tensor:
    """Follow a `plan` on one panorama (1, 3, H, W). Where `mask` is 0, pixels stay bit-exact."""
    sphere, state, turn = Equirect.of(panorama), panorama.clone(), None
    todo = torch.empty_like(mask)
    for visit in watch(visits):
        if visit.round != turn:
            turn = visit.round
            todo.copy_(mask > 0)
        camera = visit.camera
        corner = math.degrees(math.atan(math.hypot(*camera.extent)))
        _visit(paint, state, todo, cap_window(sphere, camera.yaw, camera.pitch, corner), visit)
    return torch.lerp(panorama, state, mask, out=state)


def _visit(paint: Painter, state: Tensor, todo: Tensor, window: Window, visit: Visit) -> None:
    """Paint one view into `state`, and take its inner part off `todo`."""
    (chart, rows, columns), camera = window, visit.camera
    old, waiting = state[..., rows, columns], todo[..., rows, columns]
    view = resample(old.clamp(0, 1), chart, camera, "sharp").clamp_(0, 1)
    free = grow((resample(waiting, chart, camera) > 0.01).to(view), 1)
    if not free.any():
        return
    painted = _meet(paint(_fill_holes(view, free), free, visit), view, free)

    u, v, weight = camera.locate(pixel_directions(chart))
    outwards = torch.where(weight > 0, u.abs().maximum(v.abs()), 1)
    alpha = waiting * (1 - ramp(outwards, *FRINGE))
    new = resample(painted, camera, chart, "sharp").clamp_(0, 1)
    state[..., rows, columns] = torch.where(alpha > 0, old.lerp(new, alpha), old)
    todo[..., rows, columns] = waiting * ramp(outwards, *HANDOVER)


def _inside(camera: Perspective, rays: Tensor, share: float) -> Tensor:
    u, v, _ = camera.locate(rays)
    ahead = rays @ camera.directions(*torch.zeros(2)) > 0
    return ahead & (u.abs().maximum(v.abs()) < share)


def _fill_holes(view: Tensor, free: Tensor) -> Tensor:
    """A VAE would darken the known pixels beside a black hole, so colour is drawn into it."""
    holes = free * grow((view.amax(1, keepdim=True) < 1e-3).to(view), 2)
    if not holes.any():
        return view
    return view.lerp(spread(view * (1 - holes), 1 - holes, max(view.shape)), holes)


def _meet(painted: Tensor, view: Tensor, free: Tensor) -> Tensor:
    """Take out the step in tone between new paint and the held pixels beside it.

    The shift dies away within a tenth of the view. A large step is the edge of something.
    """
    reach = view.shape[-1] / 128

    def local_mean(picture: Tensor, where: Tensor) -> tuple[Tensor, Tensor]:
        weight = blur(where, reach)
        return blur(picture * where, reach) / (weight + 1e-6), weight

    (outer, held), (inner, new) = local_mean(view, 1 - free), local_mean(painted, free)
    step = outer - inner
    trust = held * new * (1 - ramp(step.abs().amax(1, keepdim=True), 0.15, 0.3))
    nearness = (4 * blur(1 - free, 8 * reach)).clamp(max=1)
    return painted + spread(step * trust, trust) * nearness
