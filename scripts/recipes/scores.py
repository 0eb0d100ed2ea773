"""Measures of a starter, on prompts, rooms and photographs that it never trained on."""

import random
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count
from statistics import fmean

import torch
from torch import Tensor
from torch.nn import functional as F

from omnipano.omni_core.any2omni.light import WORDINGS, relight
from omnipano.omni_core.prompts import words_of
from omnipano.omni_core.rooms.boxes.raycast import render
from omnipano.omni_core.rooms.boxes.scene import COLOURS, caption, random_room
from omnipano.omni_core.sources import Source
from omnipano.sphere_core.asig.padding import own_cells, seam_pad
from omnipano.sphere_core.filters.colour import to_linear, to_srgb
from omnipano.sphere_core.filters.spatial import blur
from omnipano.sphere_core.metrics.fidelity import row_areas, ws_psnr

Maker = Callable[[str, list[Source]], Tensor]  # (prompt, inputs) -> panorama (1, 3, H, W)
WALL_LIGHT = 0.85  # the lamp's mean strength on a wall, just above the horizon


def distance(first: Tensor, second: Tensor) -> float:
    """The mean absolute error of two panoramas over the sphere, in levels of 255."""
    areas = row_areas(first)
    return float(255 * ((first - second).abs() * areas).mean() / areas.mean())


def crps(draws: Sequence[Tensor], truth: Tensor) -> float:
    """The error of a model's two draws, less half their distance. A fixed guess has its error."""
    return fmean(distance(draw, truth) for draw in draws) - distance(*draws) / 2


def wall_colour(panorama: Tensor) -> str:
    """The name of the paint nearest to the median colour from 0° to 20° above the horizon."""
    height = panorama.shape[-2]
    seen = panorama[0, :, height * 7 // 18 : height // 2].flatten(1).median(1).values
    paints = to_srgb(WALL_LIGHT * to_linear(torch.tensor(list(COLOURS.values()))))
    return list(COLOURS)[int((paints - seen).norm(dim=1).argmin())]


def unseen_prompts(trained: Collection[str]) -> Iterator[tuple[str, str]]:
    """(prompt, wall colour), where no training caption or earlier prompt has the same words."""
    seen = {frozenset(words_of(text)) for text in trained}
    for index in count():
        rng = random.Random(f"test_{index}")
        room = random_room(rng)
        prompt = caption(room, rng)
        if prompt.startswith("A 360") and frozenset(words_of(prompt)) not in seen:
            seen.add(frozenset(words_of(prompt)))
            yield prompt, room.walls


def removal_scores(make: Maker, width: int) -> Iterator[tuple[float, float, float]]:
    """For new rooms and the piece on their left.

    Each is the WS-PSNR inside the piece, that of copying the input, and the share of the right
    hemisphere that changed at all.
    """
    for index in count():
        room = random_room(random.Random(f"test_{index}"))
        for piece in (piece for piece in room.pieces if piece.side == "left"):
            rest = replace(room, pieces=tuple(other for other in room.pieces if other != piece))
            before, after = render(room, width), render(rest, width)
            source, truth = before.colour[None], after.colour[None]
            result = make(f"Remove the {piece.kind} on my left.", [Source(source)])
            inside = before.depth != after.depth
            strayed = float((result != source)[..., width // 2 :].any(1).float().mean())
            yield ws_psnr(result, truth, inside), ws_psnr(source, truth, inside), strayed


def light_score(make: Maker, photo: Tensor, tone: str) -> tuple[float, float, float]:
    """At the photograph's own size: the WS-PSNR, that of copying it, and the detail kept."""
    truth, result = relight(photo, tone), make(WORDINGS[0].format(tone), [Source(photo)])
    return ws_psnr(result, truth), ws_psnr(photo, truth), detail_correlation(photo, result)


def detail_correlation(photo: Tensor, result: Tensor) -> float:
    """The least correlation of fine detail over the photograph's textured 24 px windows."""
    greys = torch.cat([photo, result]).mean(1, keepdim=True)
    first, second = (greys - blur(greys, 1.5)).double().split(1)
    moments = torch.cat([first, second, first * first, second * second, first * second])
    a, b, aa, bb, ab = F.avg_pool2d(moments, 24, 8)
    correlation = (ab - a * b) / ((aa - a * a) * (bb - b * b) + 1e-20).sqrt()
    return float(correlation[aa - a * a > 0.01**2].min())


def border_step(maps: Tensor) -> float:
    """The mean step between neighbouring cells of different patches, over that inside a patch."""
    own = own_cells(maps.shape[-1]).to(maps.device)
    steps, left, right = seam_pad(maps).diff(dim=-1).abs(), own[:, :-1], own[:, 1:]
    return float(steps[..., left != right].mean() / steps[..., left & right].mean())
