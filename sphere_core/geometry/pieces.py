"""Work that mixes several warps, piece by piece, so that each piece pays only for what it shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..runtime.memory import zeros
from ..runtime.progress import check_interrupt
from .atlas import Atlas
from .gathering import Lookup
from .interpolation import mean_of_samples
from .remap import table_for
from .warp import INTERPOLATIONS, Filter, Warp


@dataclass(frozen=True)
class Piece:
    """A part of a warp's target, which a `lookup` reads. With none, it is the whole target."""

    warp: Warp
    lookup: Lookup | None = None

    def window(self, atlas: Atlas) -> Tensor:
        """What it reads of an atlas's pictures, (B, C, h, w), and 3 more pixels each way."""
        return atlas.window(self.lookup, 1) if self.lookup else atlas.pixels

    def draw(self, planes: Tensor, filter: Filter) -> Tensor:
        """Warp planes that lie as its window does, by a filter with the warp's own footprint."""
        if self.lookup:
            return mean_of_samples(planes, self.lookup.grid, INTERPOLATIONS[filter])
        return replace(self.warp, filter=filter)(planes)

    def draw_mask(self, mask: Tensor, filter: Filter) -> Tensor:
        """`draw` for a mask of what is missing."""
        return self.draw(mask, filter)

    def redraw(
        self, values: Tensor, where: Tensor, formula: Callable[..., Tensor], *windows: Tensor
    ) -> Tensor:
        """Its `values`, which are used up, with `formula(piece, *windows)` at the pixels `where`.

        The formula may get a piece of only those pixels, and smaller windows.
        """
        if not self.lookup:
            return torch.where(where, formula(self, *windows), values)
        rows, columns = where.any(0)[0].nonzero().T
        if len(rows):
            u, v = self.lookup.grid[:, rows, columns].unbind(-1)
            size = len(self.lookup.columns), len(self.lookup.rows)
            inner = Lookup.at(u, v, size, wraps=False)
            found = formula(Piece(self.warp, inner), *map(inner.window, windows))
            values[..., rows, columns] = found.where(
                where[..., rows, columns], values[..., rows, columns]
            )
        return values


Formula = Callable[[Piece], Sequence[Tensor | None]]


def by_pieces(warp: Warp, atlas: Atlas, formula: Formula) -> list[Tensor | None]:
    """Assemble what a formula gives for each piece: a picture like the atlas's, and then masks.

    None stands for a mask of zeros. Only a panorama on a CPU, at its own size, is cut up: the
    margins of any other atlas hold pixels that are already mixed.
    """
    if not (atlas.wraps and warp.filter != "nearest" and warp.footprint.reduction == 1):
        return list(formula(Piece(warp)))
    results: dict[int, Tensor] = {}
    for block, lookup in table_for(atlas, warp.target, warp.footprint):
        check_interrupt()
        parts = formula(Piece(warp, lookup))
        for index, part in enumerate(parts):
            if part is None:
                continue
            if index not in results:
                shape = *part.shape[:2], warp.target.height, warp.target.width
                results[index] = zeros(shape, part if index else atlas.pixels)
            block.write(results[index], part)
    return [results.get(index) for index in range(len(parts))]
