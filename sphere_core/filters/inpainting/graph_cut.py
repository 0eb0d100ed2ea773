"""Label the cells of a grid so that the seams between labels are hard to see."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from ...runtime.progress import check_interrupt

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]

CAPACITY_UNIT = 1 / 16  # of cost, since SciPy's flows are integers. A finer one is slower.


def neighbours(domain: NDArray[np.bool_]) -> tuple[Indices, Indices]:
    """Both ends of each pair of adjacent cells in a domain (h, w), numbered in reading order."""
    numbers = domain.cumsum().reshape(domain.shape) - 1
    across, down = domain[:, :-1] & domain[:, 1:], domain[:-1] & domain[1:]
    first = np.concatenate([numbers[:, :-1][across], numbers[:-1][down]])
    second = np.concatenate([numbers[:, 1:][across], numbers[1:][down]])
    return first, second


def expand_labels(
    costs: Floats, features: Floats, edges: tuple[Indices, Indices], seam_cost: float
) -> Indices:
    """The label (n,) of each cell, by one round of alpha expansion (Boykov et al., 2001).

    Each label has `costs` (labels, n), infinite where it is barred, and `features` (labels, n, C).
    An edge between two labels costs `seam_cost`, plus the squared distance between their features
    at its ends (Kwatra et al., 2003).
    """
    first, second = edges
    cells = np.arange(costs.shape[1])

    def seam(one: Indices, other: Indices) -> Floats:
        cut = np.flatnonzero(one != other)
        total = np.zeros(len(first))
        total[cut] = seam_cost
        for ends in (first[cut], second[cut]):
            total[cut] += np.square(features[one[cut], ends] - features[other[cut], ends]).sum(-1)
        return total

    labels: Indices = costs.argmin(0)
    wins = np.bincount(labels, minlength=len(costs))
    for alpha in np.argsort(wins, kind="stable")[::-1]:
        check_interrupt()
        offered = np.where(np.isfinite(costs[alpha]), alpha, labels)
        neither, both = seam(labels[first], labels[second]), seam(offered[first], offered[second])
        only_first = seam(offered[first], labels[second])
        only_second = seam(labels[first], offered[second])
        # Squared distances are no metric, so a move may not be submodular (Rother et al., 2005).
        neither = np.minimum(neither, only_first + only_second - both)
        rise = costs[offered, cells] - costs[labels, cells]
        rise += np.bincount(first, (only_first - neither + both - only_second) / 2, len(cells))
        rise += np.bincount(second, (only_second - neither + both - only_first) / 2, len(cells))
        coupling = (only_first + only_second - neither - both) / 2
        labels = np.where(minimum_cut(rise, coupling, edges), offered, labels)
    return labels


def flow_through(graph: csr_matrix, source: int, sink: int) -> csr_matrix:
    """The flow along each edge of a graph, in its maximum flow. SciPy 1.8 calls that `residual`."""
    result = maximum_flow(graph, source, sink)
    return result.flow if hasattr(result, "flow") else result.residual


def minimum_cut(
    rise: Floats, coupling: Floats, edges: tuple[Indices, Indices], unit: float = CAPACITY_UNIT
) -> NDArray[np.bool_]:
    """The cells (n,) to switch, if each costs its `rise`, and each edge cut its `coupling`.

    Costs are rounded to a `unit`.
    """
    first, second = edges
    count = len(rise)
    cells, source, sink = np.arange(count), count, count + 1
    tails = np.concatenate([first, second, np.where(rise < 0, source, cells)])
    heads = np.concatenate([second, first, np.where(rise < 0, cells, sink)])
    capacities = (np.concatenate([coupling, coupling, abs(rise)]) / unit).round()
    used = capacities > 0
    ends = tails[used].astype(np.int32), heads[used].astype(np.int32)
    graph = csr_matrix((capacities[used].astype(np.int32), ends), (count + 2, count + 2))
    residual = (graph - flow_through(graph, source, sink)) > 0
    is_reached = np.zeros(count + 2, bool)
    is_reached[breadth_first_order(residual, source, return_predecessors=False)] = True
    return is_reached[:count]
