"""Compare changed tiles where they overlap, and choose where they join, on a coarse grid."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..filters.inpainting.graph_cut import minimum_cut
from ..filters.spatial import blur, ramp, scale
from ..geometry import Equirect, Perspective, pixel_directions
from ..geometry.interpolation import sample_flat
from .coarse_mask import normalised_radius
from .layout import EDGE_FADE
from .tile_tones import MAX_STEP

TILE_CELLS = 96  # across a tile
MAX_GRID_WIDTH = 1024
FEATHER = 1.5  # cells
DARK = 0.02  # added before a ratio of colours is taken
MIN_OVERLAP = 16  # cells, that say something of tone
# What speaks for giving a cell to one tile of two, in the units of a cut's cost:
LARGER_CHANGE_BIAS = 0.05  # that it changed more than the other did
CENTRAL_BIAS = 0.002  # that the cell lies nearer to its centre
CUT_CELLS = 2  # the side of the blocks that a cut runs between. The feather is wider.
CUTS_AT_ONCE = 8
CUT_PRECISION = 1e-4  # of a cut's cost


class TileSample(NamedTuple):
    """The `cells` (n,) of the grid that a tile sees, and their normalised `radius` in it.

    `before` and `after` (n, eyes * 3) are its colours there, which count only where `known`.
    """

    cells: np.ndarray
    radius: np.ndarray
    known: np.ndarray
    before: np.ndarray
    after: np.ndarray

    def tints(self) -> np.ndarray:
        """The logarithm (n, eyes * 3) of how much brighter each cell became."""
        return np.asarray(np.log((self.after + DARK).clip(DARK) / (self.before + DARK)))

    def tone(self) -> np.ndarray:
        """The median (eyes * 3,) of the known cells' `tints`."""
        tints = self.tints()
        return np.asarray(np.median(tints[self.known] if self.known.any() else tints, 0))


class Overlap(NamedTuple):
    """The numbers of two tiles, and the places (n,) of their shared cells in each one's sample.

    `step` (eyes * 3,) is the logarithm of how much brighter the first became there than the second.
    It is None if too few cells are known.
    """

    first: int
    second: int
    in_first: np.ndarray
    in_second: np.ndarray
    step: np.ndarray | None


class _Graph(NamedTuple):
    """The arguments of a `minimum_cut`, with its `edges` as (2, m), and the node of each cell."""

    node_of: np.ndarray
    rise: np.ndarray
    coupling: np.ndarray
    edges: np.ndarray


class JoinGrid:
    """The coarse sphere for tiles of one field of view, on a frame with some parts `missing`."""

    def __init__(self, fov: float, missing: Tensor | None = None) -> None:
        self.sphere = Equirect.at_width(min(MAX_GRID_WIDTH, 2 * round(180 * TILE_CELLS / fov)))
        self.shape = 1, 1, self.sphere.height, self.sphere.width
        self.rays = pixel_directions(self.sphere).flatten(0, 1)
        self.known = np.ones(len(self.rays), bool)
        if missing is not None:
            pooled = F.adaptive_max_pool2d(missing.cpu(), self.shape[2:])
            self.known = (pooled.amax(0) < 0.5).flatten().numpy()

    def sample(self, camera: Perspective, before: Tensor, after: Tensor) -> TileSample:
        """Sample a tile (eyes, 3, h, w), as it went out and as it came back."""
        radius = normalised_radius(camera, self.rays).numpy()
        cells = np.flatnonzero(radius < 1)
        u, v, _ = camera.locate(self.rays[cells])

        def colours(tile: Tensor) -> np.ndarray:
            small = scale(tile, torch.Size((TILE_CELLS, TILE_CELLS)))
            return sample_flat(small, u, v).flatten(0, 1).T.numpy()

        return TileSample(cells, radius[cells], self.known[cells], colours(before), colours(after))

    def spread(self, sample: TileSample, values: np.ndarray) -> Tensor:
        """The values (n,) of a tile's cells as a map (1, 1, h, w), which is 0 elsewhere."""
        cells = torch.zeros(len(self.rays))
        cells[sample.cells] = torch.from_numpy(values).float()
        return cells.view(self.shape)

    def is_on_rim(self, sample: TileSample) -> np.ndarray:
        """Which of a tile's cells (n,) have a neighbour that it doesn't see."""
        height, width = self.shape[2:]
        is_seen = np.zeros((height, width), bool)
        is_seen.flat[sample.cells] = True
        rows, columns = np.divmod(sample.cells, width)
        neighbours = [
            is_seen[(rows + down).clip(0, height - 1), (columns + across) % width]
            for down, across in product((-1, 0, 1), repeat=2)
        ]
        return np.asarray(~np.all(neighbours, 0))


def find_overlaps(samples: Sequence[TileSample]) -> list[Overlap]:
    """Each pair of tiles that see some of the same cells."""
    tints = [sample.tints() for sample in samples]
    overlaps = []
    for first, sample in enumerate(samples):
        place_of = np.full(max(each.cells[-1] for each in samples) + 1, -1)
        place_of[sample.cells] = np.arange(len(sample.cells))
        for second in range(first + 1, len(samples)):
            places = place_of[samples[second].cells]
            other = np.flatnonzero(places >= 0)
            own = places[other]
            known = sample.known[own]
            step = None
            if known.sum() >= MIN_OVERLAP:
                step = np.median(tints[first][own[known]] - tints[second][other[known]], 0)
            if len(own):
                overlaps.append(Overlap(first, second, own, other, step))
    return overlaps


def with_gain(tile: Tensor, gain: np.ndarray) -> Tensor:
    """A tile (eyes, 3, h, w) under a gain (eyes * 3,), which acts on its colours plus `DARK`."""
    factor = tile.new_tensor(gain).view(-1, 3, 1, 1)
    planes = torch.mul(tile, factor, out=tile.new_empty(tile.shape))  # whatever the tile's layout
    return planes.add_(DARK * (factor - 1)).clamp_(0, max(1, float(tile.amax())))


def choose_owners(
    samples: Sequence[TileSample], overlaps: Sequence[Overlap], grid: JoinGrid
) -> np.ndarray:
    """For each cell, the number of the tile that it is taken from, or -1.

    Each overlap is cut between its two tiles alone, so no tile moves a join that it doesn't see.
    A cell goes to the tile that lost it in the fewest cuts, and among those to the most central.
    """
    ranks = [sample.radius.copy() for sample in samples]  # below 1, and so only settling ties
    graphs = [_graph_of(samples[each.first], samples[each.second], each, grid) for each in overlaps]
    for overlap, goes_to_second in zip(overlaps, _cut_each(graphs), strict=True):
        ranks[overlap.first][overlap.in_first] += goes_to_second
        ranks[overlap.second][overlap.in_second] += ~goes_to_second
    owners = np.full(len(grid.rays), -1)
    best_rank = np.full(len(grid.rays), np.inf)
    for index, (sample, rank) in enumerate(zip(samples, ranks, strict=True)):
        is_better = rank < best_rank[sample.cells]
        owners[sample.cells[is_better]] = index
        best_rank[sample.cells[is_better]] = rank[is_better]
    return owners


def _graph_of(first: TileSample, second: TileSample, overlap: Overlap, grid: JoinGrid) -> _Graph:
    """The graph whose minimum cut takes the cells of an overlap that go to its second tile.

    The cut runs where the two changes agree best, but for their step in tone (Kwatra et al., 2003).
    Where that leaves a choice, the larger change wins.
    """

    def change(sample: TileSample, places: np.ndarray, log_gain: np.ndarray | float) -> np.ndarray:
        evened = (sample.after[places] + DARK) * np.exp(log_gain) - DARK
        return np.asarray((evened - sample.before[places]) * sample.known[places, None])

    half_step = 0.0 if overlap.step is None else overlap.step.clip(-MAX_STEP, MAX_STEP) / 2
    own = change(first, overlap.in_first, -half_step)
    other = change(second, overlap.in_second, half_step)
    own_radius, other_radius = first.radius[overlap.in_first], second.radius[overlap.in_second]
    fade_start, _ = EDGE_FADE
    bias = LARGER_CHANGE_BIAS * (np.abs(other).sum(1) - np.abs(own).sum(1))
    bias += CENTRAL_BIAS * (own_radius - other_radius)
    bias += (own_radius > fade_start) * 1.0 - (other_radius > fade_start)
    cost = np.abs(own - other).sum(1) + 1e-3
    return _graph_of_blocks(first.cells[overlap.in_first], cost, bias, grid.sphere)


def feathered_shares(
    samples: Sequence[TileSample], owners: np.ndarray, grid: JoinGrid
) -> list[np.ndarray]:
    """Each tile's share of its cells. They sum to 1, and to less where all tiles fade out."""
    weights = []
    total, coverage = np.zeros((2, len(owners)), np.float32)
    for index, sample in enumerate(samples):
        owned = torch.from_numpy(owners == index).float().view(grid.shape)
        feathered = blur(owned, FEATHER, grid.sphere.pad).flatten().numpy()[sample.cells]
        fade = (1 - ramp(torch.from_numpy(sample.radius), *EDGE_FADE)).numpy()
        fade[grid.is_on_rim(sample)] = 0  # from which a share would be interpolated beyond the tile
        weights.append((feathered + 1e-9) * fade)
        total[sample.cells] += weights[-1]
        coverage[sample.cells] = np.maximum(coverage[sample.cells], fade)
    factor = coverage / total.clip(1e-20)
    return [own * factor[sample.cells] for own, sample in zip(weights, samples, strict=True)]


def _graph_of_blocks(
    cells: np.ndarray, cost: np.ndarray, bias: np.ndarray, sphere: Equirect
) -> _Graph:
    """A cut beside one of the `cells` has its `cost`, and a `bias` above 0 favours taking it."""
    rows, columns = np.divmod(cells, sphere.width)
    width = math.ceil(sphere.width / CUT_CELLS)
    numbers = rows // CUT_CELLS * width + columns // CUT_CELLS
    blocks, block_of = np.unique(numbers, return_inverse=True)
    block_cost = np.bincount(block_of, cost) / CUT_CELLS  # that of the cells along one side
    below, to_the_right = blocks + width, blocks - blocks % width + (blocks + 1) % width
    neighbours = np.concatenate([below, to_the_right])
    places = np.searchsorted(blocks, neighbours).clip(max=len(blocks) - 1)
    is_edge = blocks[places] == neighbours
    first, second = np.flatnonzero(is_edge) % len(blocks), places[is_edge]
    rise = -np.bincount(block_of, bias).astype(float)
    coupling = block_cost[first] + block_cost[second]
    return _Graph(block_of, rise, coupling, np.stack([first, second]))


def _cut_each(graphs: Sequence[_Graph]) -> Iterator[np.ndarray]:
    """The cells that each graph's minimum cut takes. A few are cut as one, which is quicker."""
    for start in range(0, len(graphs), CUTS_AT_ONCE):
        some = graphs[start : start + CUTS_AT_ONCE]
        origins = np.cumsum([0, *(len(graph.rise) for graph in some[:-1])])
        placed = list(zip(some, origins, strict=True))
        rise = np.concatenate([graph.rise for graph in some])
        coupling = np.concatenate([graph.coupling for graph in some])
        first, second = np.concatenate([graph.edges + origin for graph, origin in placed], 1)
        is_taken = minimum_cut(rise, coupling, (first, second), CUT_PRECISION)
        yield from (is_taken[origin + graph.node_of] for graph, origin in placed)
