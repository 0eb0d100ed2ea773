"""Inpainting with no model: fill a hole with patches of the picture around it."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..image.filters import push_pull, scale

PATCH = 7
MOST_SOURCES = 4000
BIAS = 0.1  # how far a patch may shift in tone to suit its new place, as light does along a wall
# What a patch pays for coming from a picture's height or width away. Rooms are level, so rows cost.
DISTANCE_COST = (2.0, 0.7)


def fill_from_patches(picture: Tensor, mask: Tensor) -> Tensor:
    """Wexler et al. 2007: from coarse to fine, each patch of the hole votes for its best match.

    `picture` is (1, 3, h, w), and `mask` (1, 1, h, w) is 1 in the hole.
    """
    cells = mask[0, 0].nonzero()
    if not len(cells):
        return picture
    low, high = cells.amin(0), cells.amax(0) + 1
    reach = max(4 * PATCH, int((high - low).max()) * 2 // 3)
    rows, columns = (
        slice(max(0, int(a) - reach), int(b) + reach) for a, b in zip(low, high, strict=True)
    )
    result, hole = picture.clone(), (mask[..., rows, columns] > 0).to(picture)
    result[..., rows, columns] = _fill(picture[..., rows, columns], hole)
    return result


def _fill(picture: Tensor, hole: Tensor) -> Tensor:
    size = picture.shape[-2:]
    thick = (F.avg_pool2d(hole, PATCH + 2, 1) == 1).any()
    if thick and min(size) >= 6 * PATCH:
        half = torch.Size(side // 2 for side in size)
        coarse = _fill(scale(picture, half), (scale(hole, half) > 0).to(hole))
        guess, rounds = scale(coarse, size), 3
    else:
        guess, rounds = push_pull(picture * (1 - hole), 1 - hole, max(size)), 6
    touched = F.max_pool2d(hole, PATCH, 1).flatten() > 0
    state = picture.lerp(guess, hole)
    if touched.all():
        return state
    clear = (~touched).nonzero()[:, 0]
    clear = clear[torch.linspace(0, len(clear) - 1, min(len(clear), MOST_SOURCES)).long()]
    axes = (
        torch.linspace(0, cost, n - PATCH + 1) for cost, n in zip(DISTANCE_COST, size, strict=True)
    )
    places = torch.cartesian_prod(*axes).to(picture)
    sources = F.unfold(picture, PATCH)[0].T[clear]
    keys = torch.cat([sources, places[clear]], 1)
    for _ in range(rounds):
        patches = F.unfold(state, PATCH)[0].T
        queries = torch.cat([patches[touched], places[touched]], 1)
        costs = (torch.cdist(part, keys).min(1) for part in queries.split(2048))
        errors, best = map(torch.cat, zip(*costs, strict=True))
        weights = torch.zeros_like(patches)
        weights[touched] = (errors + 0.05).pow(-4)[:, None]
        drift = (patches[touched] - sources[best]).unflatten(1, (3, -1)).mean(-1)
        patches[touched] = sources[best] + drift.clamp(-BIAS, BIAS).repeat_interleave(PATCH**2, 1)
        votes, total = (F.fold(x.T[None], size, PATCH) for x in (patches * weights, weights))
        state = torch.where(hole > 0, votes / total.clamp(min=1e-12), picture)
    return state
