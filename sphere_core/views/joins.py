"""Even out the tone of changed tiles, and choose where they join. Both work on a coarse sphere."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from scipy.sparse import csgraph
from torch import Tensor

from ..filters.spatial import blur, ramp, scale
from ..geometry import Equirect, Perspective, pixel_directions
from ..geometry.framing import outwards
from ..geometry.interpolation import sample_flat

CELLS, WIDEST = 96, 1024  # across a tile, and at most round the sphere
USED = (0.93, 0.98)  # shares of a tile's width, between which it fades out
FEATHER = 1.5  # cells
DARK = 0.02  # added before a ratio of colours is taken
FEWEST = 16  # cells of overlap that say something of tone


class Sample(NamedTuple):
    """A tile's `cells` (n,) of the coarse sphere, how far `outwards` they lie, and its colours."""

    cells: np.ndarray
    outwards: np.ndarray
    before: np.ndarray
    after: np.ndarray


class Grid:
    """The coarse sphere for tiles of one field of view."""

    def __init__(self, fov: float) -> None:
        self.sphere = Equirect.at_width(min(WIDEST, 2 * round(180 * CELLS / fov)))
        self.rays = pixel_directions(self.sphere).flatten(0, 1)

    def sample(self, camera: Perspective, before: Tensor, after: Tensor) -> Sample:
        """Of a tile (1, 3, h, w), as it went out and as it came back."""
        places = outwards(camera, self.rays)
        cells = (places < 1).nonzero()[:, 0]
        u, v, _ = camera.locate(self.rays[cells, None])
        small = (scale(each, torch.Size((CELLS, CELLS))) for each in (before, after))
        colours = (sample_flat(each, u, v)[0, :, :, 0].T.numpy() for each in small)
        return Sample(cells.numpy(), places[cells].numpy(), *colours)


def even_gains(samples: Sequence[Sample]) -> np.ndarray:
    """Gains (N, 3) that make changed tiles agree where they overlap (Brown and Lowe, 2007).

    Their mean is 1, so a tint that all tiles share stays.
    """
    tints = [np.log((each.after + DARK).clip(DARK) / (each.before + DARK)) for each in samples]
    normal, right = 1e-3 * np.eye(len(samples)), np.zeros((len(samples), 3))
    for pair in combinations(range(len(samples)), 2):
        first, second = pair
        _, own, other = np.intersect1d(samples[first].cells, samples[second].cells, True, True)
        if len(own) >= FEWEST:
            step = np.median(tints[first][own] - tints[second][other], 0)
            normal[np.ix_(pair, pair)] += [[1, -1], [-1, 1]]
            right[[first, second]] += [-step, step]
    return np.asarray(np.exp(np.linalg.solve(normal, right)))


def evened(picture: Tensor, gain: np.ndarray) -> Tensor:
    """A tile (1, 3, h, w) under one of `even_gains`."""
    factor = picture.new_tensor(gain)[:, None, None]
    return (picture * factor + DARK * (factor - 1)).clamp_(0, max(1, float(picture.max())))


def owners(samples: Sequence[Sample], changes: Sequence[np.ndarray], grid: Grid) -> np.ndarray:
    """For each cell, the number of the tile that it is taken from, or -1.

    Each tile is cut into those before it where their `changes` (n, 3) agree best (Kwatra et al.,
    2003). Where that leaves a choice, the larger change wins.
    """
    owner, held = np.full(len(grid.rays), -1), np.zeros((len(grid.rays), 3), np.float32)
    rim = np.zeros(len(grid.rays), np.float32)  # how far out in its owner each cell lies
    for index, (sample, change) in enumerate(zip(samples, changes, strict=True)):
        inner = sample.outwards < USED[1]
        cells, change, places = sample.cells[inner], change[inner], sample.outwards[inner]
        taken = owner[cells] < 0
        if not taken.all():
            sizes = np.abs(change).sum(1) - np.abs(held[cells]).sum(1)
            pull = 0.05 * sizes + 0.002 * (rim[cells] - places)
            pull += ((rim[cells] > USED[0]) * 1.0 - (places > USED[0])) + 1e3 * taken
            cost = np.abs(change - held[cells]).sum(1) * ~taken + 1e-3
            taken = _minimum_cut(cells, cost, pull, grid.sphere)
        owner[cells[taken]], held[cells[taken]], rim[cells[taken]] = (
            index,
            change[taken],
            places[taken],
        )
    return owner


def shares(samples: Sequence[Sample], owner: np.ndarray, grid: Grid) -> list[np.ndarray]:
    """Each tile's share of its cells. They sum to 1, and to less where all tiles fade out."""
    shape, soft = (1, 1, grid.sphere.height, grid.sphere.width), []
    total, reach = np.zeros((2, len(owner)), np.float32)
    for index, sample in enumerate(samples):
        owned = blur(torch.from_numpy(owner == index).float().view(shape), FEATHER, grid.sphere.pad)
        fade = (1 - ramp(torch.from_numpy(sample.outwards), *USED)).numpy()
        soft.append((owned.flatten().numpy()[sample.cells] + 1e-9) * fade)
        total[sample.cells] += soft[-1]
        reach[sample.cells] = np.maximum(reach[sample.cells], fade)
    factor = reach / total.clip(1e-20)
    return [own * factor[sample.cells] for own, sample in zip(soft, samples, strict=True)]


def _minimum_cut(
    cells: np.ndarray, cost: np.ndarray, pull: np.ndarray, sphere: Equirect
) -> np.ndarray:
    """Which `cells` to take. A cut beside one has its `cost`. A `pull` above 0 favours it."""
    count, width = len(cells), sphere.width
    number = np.full((sphere.height + 1) * width, -1)
    number[cells] = own = np.arange(count)
    source, sink = np.full(count, count), np.full(count, count + 1)
    edges = [(source, own, pull.clip(0)), (own, sink, (-pull).clip(0))]
    for beside in (number[cells + width], number[cells - cells % width + (cells + 1) % width]):
        first, second = own[beside >= 0], beside[beside >= 0]
        both = cost[first] + cost[second]
        edges += [(first, second, both), (second, first, both)]
    starts, ends, capacities = map(np.concatenate, zip(*edges, strict=True))
    whole = (1e4 * capacities).astype(np.int32)
    graph = sparse.csr_matrix((whole, (starts, ends)), shape=(count + 2,) * 2)
    left = graph - csgraph.maximum_flow(graph, count, count + 1).flow
    reached = csgraph.breadth_first_order(left > 0, count, return_predecessors=False)
    return np.isin(own, reached)
