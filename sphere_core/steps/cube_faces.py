"""Find which face of a cube is which, from how their edges meet.

Engines agree neither on the order of the faces, nor on which side a name means, nor on how the
upper and lower faces are turned.
"""

from collections.abc import Sequence
from itertools import permutations, product
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..runtime.memory import as_float
from ..runtime.report import Report

Order = tuple[int, ...]  # where the front, right, back, left, up and down faces are stored
OWN_ORDER: Order = (0, 1, 2, 3, 4, 5)
ENGINE_ORDER: Order = (4, 0, 5, 1, 2, 3)  # +X -X +Y -Y +Z -Z
TOP, RIGHT, BOTTOM, LEFT = range(4)  # a face's edges
EDGE_SAMPLES = 64
CLEARLY_BETTER = 0.7  # the share of the residual that another arrangement must get under
NOISE = 1 / 255  # a gain in the residual that is smaller than this says nothing
# A true cube's edges differ about as much as neighbouring rows do. Beyond this many times that,
# with `NOISE` for each of the twelve edges to spare, the faces don't meet.
BROKEN = 4.0


class Arrangement(NamedTuple):
    """The stored faces' `order`, and the quarter turns that the upper and lower ones need."""

    order: Order
    up_turns: int = 0
    down_turns: int = 0

    def __call__(self, faces: Tensor) -> Tensor:
        """Stored faces (6, C, S, S) as front, right, back, left, up and down."""
        if self == Arrangement(OWN_ORDER):
            return faces
        *sides, up, down = self.order
        caps = [faces[up].rot90(self.up_turns, (1, 2)), faces[down].rot90(self.down_turns, (1, 2))]
        return torch.cat([faces[sides], torch.stack(caps)])

    def residual(self, differences: list[list[list[list[float]]]]) -> float:
        """The sum over the cube's twelve edges of `differences[face][edge][face][edge]`."""
        *sides, up, down = self.order
        return sum(
            differences[side][RIGHT][sides[(k + 1) % 4]][LEFT]
            + differences[side][TOP][up][(BOTTOM - k + self.up_turns) % 4]
            + differences[side][BOTTOM][down][(TOP + k + self.down_turns) % 4]
            for k, side in enumerate(sides)
        )


def find_arrangement(faces: Tensor, orders: Sequence[Order], report: Report) -> Arrangement:
    """The first of `orders`, unless another, or a variant of one, meets clearly better.

    `faces` are (6, C, S, S), as a screen shows them.
    """
    edges = _edges(faces, 0)
    differences = (edges[:, :, None, None] - edges.flip(-1)).abs().mean((-2, -1)).tolist()
    plain = [Arrangement(order) for order in orders]
    variants = [
        Arrangement((order[0], *sides, *order[4:]), up_turns, down_turns)
        for order in orders
        for sides, up_turns, down_turns in product(permutations(order[1:4]), range(4), range(4))
    ]
    chosen = plain[0]
    for candidates in (plain, variants):
        best = min(candidates, key=lambda each: each.residual(differences))
        old, new = chosen.residual(differences), best.residual(differences)
        if new < CLEARLY_BETTER * old and old - new > NOISE:
            chosen = best
    if chosen == Arrangement(ENGINE_ORDER):
        report.note("The faces meet in the order +X -X +Y -Y +Z -Z, so they were read that way.")
    elif chosen != plain[0]:
        report.note("The faces were reordered or turned, so that their edges meet.")
    between_rows = 12 * float((edges - _edges(faces, 1)).abs().mean())
    if chosen.residual(differences) > BROKEN * between_rows + 12 * NOISE:
        report.doubt(
            "The edges of the cube's faces don't meet in any usual order. Check the result, or "
            "save the faces as six files named front, right, back, left, up and down."
        )
    return chosen


def _edges(faces: Tensor, inset: int) -> Tensor:
    """The pixels `inset` from each edge of each face, clockwise: (6, 4, C, EDGE_SAMPLES)."""
    near = min(inset, faces.shape[-1] - 1)
    far = -1 - near
    top, right = faces[..., near, :], faces[..., far]
    bottom, left = faces[..., far, :].flip(-1), faces[..., near].flip(-1)
    rows = (as_float(edge).clamp(0, 1) for edge in (top, right, bottom, left))
    return torch.stack([F.adaptive_avg_pool1d(row, EDGE_SAMPLES) for row in rows], 1)
