"""Turn directions into coordinates in a source's charts."""

from collections.abc import Iterator
from typing import NamedTuple

from torch import Tensor

from .cube import CubeStrip
from .equirect import Equirect
from .projection import Projection

# These see every direction exactly once, so one lookup reads it, with nothing to blend.
SingleCover = Equirect | CubeStrip


class Places(NamedTuple):
    """Chart coordinates (...) in the source's tile number `tile`, which on a cube is a tensor too.

    `weight` is 0 where that tile doesn't see the direction. It is None if there is no other tile
    to ask. `u` and `v` share no memory, so their reader may overwrite them.
    """

    tile: int | Tensor
    u: Tensor
    v: Tensor
    weight: Tensor | None = None


class Locator:
    """Finds where a source shows given directions."""

    def __init__(self, source: Projection) -> None:
        self.source = source
        self.tiles = source.tiles

    def __call__(self, directions: Tensor) -> Iterator[Places]:
        """Locate directions (..., 3): all at once in a `SingleCover`, and else tile by tile."""
        if isinstance(self.source, CubeStrip):
            u, v, face = self.source.faces_of(directions)
            yield Places(face, u, v)
        elif isinstance(self.source, Equirect):
            u, v, _ = self.source.locate(directions)
            yield Places(0, u, v)
        else:
            yield from self.tile_by_tile(directions)

    def tile_by_tile(self, directions: Tensor) -> Iterator[Places]:
        """Locate directions (..., 3) in each tile that may see some of them."""
        for number, tile in enumerate(self.tiles):
            u, v, weight = tile.chart.locate(directions)
            # On a GPU, asking would cost more than it saves.
            sees_none = weight.is_cpu and not weight.any()
            if not sees_none:
                u, v = u.clamp(-1, 1), v.clamp(-1, 1)
                yield Places(number, u, v, weight)
