"""Move a depth map's soft edges onto the picture's, and make them sharp."""

import math

import numpy as np
import torch
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from torch import Tensor

from ...filters.spatial import enlarge, scale
from ...geometry import Equirect
from .facets import find_edges, neighbour_of, row_scales, steps_of

# The next four were tuned on three rendered rooms, with depth of a quarter of the size, blurred.
WIDEST_RAMP = 5  # degrees. A slope that is wider is a surface's own.
LEAST_RAMP = 0.4  # 1/m for each radian, by which a ramp is steeper than the surfaces beside it
RAMP_COST = 0.002  # what it costs to take the depth of a pixel, for each unit of that steepness
PLAIN_COST = 0.0015  # for each degree of a path through one colour
LEAST_COST = 1e-9  # of a link, since a sparse graph may take 0 for none
RAMP_SIZE = torch.Size((1024, 2048))  # of the largest map in which ramps are looked for
SHARP_SHARE = 0.6  # of a map's steep change, that sharp edges carry if it needs no snapping
STEEPEST = 1.5  # 1/m for each radian: the slope of a plane that passes 0.67 m from the camera
SAMPLED_ROWS = 256  # from which a map's sharpness is judged


def ramps_of(inverse: Tensor) -> Tensor:
    """How much steeper a map (H, W) is than the surfaces around, in 1/m for each radian.

    That is the white top-hat of its gradient, which is 0 on any wide slope.
    """
    height, width = inverse.shape
    across, down = (steps_of(inverse, dim).abs_() for dim in (-1, -2))
    across = (across + across.roll(1, -1)) / row_scales(height, inverse)
    down = down + down.roll(1, -2)
    gradient = torch.hypot(across, down).mul_(width / math.tau / 2)
    radius = round(WIDEST_RAMP / 360 * width / 2)
    ramps = ndimage.white_tophat(gradient.numpy(), 2 * radius + 1, mode=("nearest", "wrap"))
    return torch.from_numpy(ramps)


def is_sharp(inverse: Tensor) -> bool:
    """Whether a map's edges are single steps, as a renderer's are."""
    rows = inverse[:: max(1, len(inverse) // SAMPLED_ROWS)]
    steps = steps_of(rows, -1)
    at_edges = steps.take(find_edges(steps, rows, -1)).abs()
    steep = steps.abs()[steps.abs() > STEEPEST * math.tau / rows.shape[1]]
    return bool(at_edges.sum() >= SHARP_SHARE * steep.sum())


def snap_edges(inverse: Tensor, colours: Tensor) -> Tensor:
    """Enlarge a map (h, w) to a picture's `colours` (3, H, W), with its ramps made into edges.

    Each pixel on a ramp takes the depth that is cheapest to reach. A path costs the squares of the
    differences in colour along it, and a depth costs more the steeper the ramp that it lies on.
    """
    size = colours.shape[-2:]
    small = scale(inverse[None, None], min(inverse.shape, RAMP_SIZE))
    steepness = _enlarged(ramps_of(small[0, 0]), size)
    inverse = _enlarged(inverse, size)
    nodes = _dilated(steepness > LEAST_RAMP).flatten().nonzero()[:, 0]
    graph = _graph(nodes, colours, RAMP_COST * steepness.take(nodes))
    _, parents = dijkstra(graph, indices=len(nodes), return_predecessors=True)
    owners = _roots(torch.from_numpy(parents[:-1]).long())
    return inverse.put(nodes, inverse.take(nodes[owners]))


def grow_foreground(inverse: Tensor) -> Tensor:
    """Move each edge a pixel outwards, so that an outline's mixed pixels go with their object."""
    grown = inverse.clone(memory_format=torch.contiguous_format)
    for dim in (-1, -2):
        before = find_edges(steps_of(grown, dim), grown, dim)
        after = neighbour_of(before, 1, dim, grown.shape)
        nearer = grown.take(before).maximum(grown.take(after))
        grown.view(-1).scatter_reduce_(0, torch.cat([before, after]), nearer.repeat(2), "amax")
    return grown


def _dilated(mask: Tensor) -> Tensor:
    """A mask (H, W) with the eight neighbours of its pixels. Columns wrap."""
    wide = mask | mask.roll(1, -1) | mask.roll(-1, -1)
    grown = wide.clone()
    grown[1:] |= wide[:-1]
    grown[:-1] |= wide[1:]
    return grown


def _enlarged(values: Tensor, size: torch.Size) -> Tensor:
    return enlarge(values[None, None], size, Equirect.at_width(2).pad)[0, 0]


def _graph(nodes: Tensor, colours: Tensor, entry_costs: Tensor) -> sparse.csr_matrix:
    """Links among the pixels `nodes` and their four neighbours, and to each from one more node."""
    count, (height, width) = len(nodes), colours.shape[-2:]
    own = torch.arange(count, dtype=torch.int32)
    numbers = torch.full((height, width), -1, dtype=torch.int32).put_(nodes, own)
    neighbours = (
        neighbour_of(nodes, step, dim, numbers.shape) for dim in (-1, -2) for step in (-1, 1)
    )
    ends = torch.stack([numbers.take(each) for each in neighbours], 1)
    ends = torch.where(ends < 0, own[:, None], ends)
    costs = torch.full(ends.shape, PLAIN_COST * 360 / width)
    for plane in colours[:, nodes // width, nodes % width]:
        costs.add_((plane[ends] - plane[:, None]).square_(), alpha=1 / 3)
    weights = torch.cat([costs.flatten(), entry_costs + LEAST_COST]).numpy()
    targets = torch.cat([ends.flatten(), own]).numpy()
    row_starts = np.append(np.arange(0, 4 * count + 1, 4), 5 * count)
    return sparse.csr_matrix((weights, targets, row_starts), (count + 1, count + 1))


def _roots(parents: Tensor) -> Tensor:
    """The first of n nodes on each one's path from node n, by pointer jumping."""
    roots = torch.where(parents == len(parents), torch.arange(len(parents)), parents)
    while not torch.equal(further := roots[roots], roots):
        roots = further
    return roots
