"""Notice tiles that came back out of order, mirrored, cropped, padded or spoilt.

Each tile is compared with those that went out, as thumbnails of their edges. One that is like
none, as after a redrawing, is taken on trust.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn import functional as F

from ..filters.spatial import scale
from ..runtime.report import Report

THUMBNAIL = 96  # pixels
COARSE = 32  # pixels of the thumbnails on which tiles and framings are searched
INNER = 0.75  # of a thumbnail's side that is compared, which leaves out a crop or a pad
EDGE_SIGMAS = (0.8, 1.5)  # pixels of a thumbnail, of the two blurs whose difference is its edges
MIN_CONTRAST = 1e-3  # the RMS of a thumbnail's edges, below which it is plain
SAME_PICTURE = 0.8  # the correlation from which two thumbnails show the same
IN_PLACE = 0.995  # the correlation from which no other framing is tried
BETTER = 0.5  # another tile or framing must leave at most this share of the mismatch
DISTINCT = 0.7  # of the best correlation, that only the same tile of the other eye may reach
ZOOMS = 2 ** torch.linspace(-1, 1, 33)  # from twice the side to half of it
REFINEMENTS = 3  # steps of Gauss-Newton, at each size
MIN_SHIFT = 1.5  # pixels of the tile that went out; scalers differ by less
MIN_SHIFT_SHARE = 0.003  # of its side, which is about what a thumbnail resolves
MIN_MISPLACED = 2  # tiles that are refused, as any other order has
MIN_REFRAMED = 3  # tiles that are refused, if they also outnumber those found in place
BLANK = 0.02  # the brightness below which a tile is black
MAX_NAMED = 4  # tiles in one sentence


class Tiled(Protocol):
    """A layout's `tiles` (N, 3, S, S), as they went out."""

    @property
    def tiles(self) -> Tensor: ...

    def direction(self, index: int) -> tuple[float, float]:
        """The yaw and pitch of a tile's centre."""


class ZoomShift(NamedTuple):
    """What was at p, from -1 to 1 in a tile, is now at `zoom` * p + (`right`, `down`)."""

    zoom: float
    right: float
    down: float

    @property
    def shift(self) -> float:
        """The farthest that an edge moved, as a share of the side."""
        return (abs(self.zoom - 1) + max(abs(self.right), abs(self.down))) / 2

    def describe(self) -> str:
        """What happened to the tile, as a participle."""
        change = abs(self.zoom - 1)
        if change < self.shift / 2:
            return f"shifted by {self.shift:.1%}"
        return f"cropped by {1 - 1 / self.zoom:.1%}" if self.zoom > 1 else f"padded by {change:.1%}"


@dataclass
class TileCheck:
    """The check of the tiles that come back for a `tiling`. It doubts each direction once."""

    tiling: Tiled
    report: Report
    _doubted: set[tuple[float, float]] = field(default_factory=set, init=False)

    def checked(self, tiles: Iterable[Tensor]) -> Iterator[Tensor]:
        """Pass on each tile (1, 3, s, s). Refuse a wrong order or framing, and name a bad tile."""
        sent = torch.cat([_thumbnail(tile) for tile in self.tiling.tiles.split(1)])
        sent_edges = _edges(_coarse(sent))
        least_shift = max(MIN_SHIFT_SHARE, MIN_SHIFT / self.tiling.tiles.shape[-1])
        blank, drawings, misplaced, mirrored, reframed = (list[int]() for _ in range(5))
        in_place = 0
        for index, tile in enumerate(tiles):
            before, after = sent[index, None], _thumbnail(tile)
            old_edges, new_edges = _edges(torch.cat([before, after]))
            if after.amax() < BLANK < before.mean():
                blank.append(index)
            elif _is_drawn_on_black(tile, before):
                drawings.append(index)
            elif _is_plain(new_edges):
                pass  # a plain tile has no edges to compare
            elif _correlations(old_edges, new_edges) > IN_PLACE:
                in_place += 1
            elif _is_mirrored(before, after):
                mirrored.append(index)
                _require_upright(len(mirrored), in_place)
            elif (origin := _other_origin(index, after, sent_edges)) is not None:
                misplaced.append(index)
                _require_order(origin, misplaced)
            elif _is_plain(old_edges):
                pass  # whatever was drawn on it has no framing to keep
            elif (framing := _find_zoom_shift(before, after)) and framing.shift > least_shift:
                reframed.append(index)
                _require_framing(framing, len(reframed), in_place)
            elif framing:
                in_place += 1
            yield tile
        self._excuse(_with_nothing_to_draw(blank, drawings, sent_edges))
        self._doubt("black", blank)
        self._doubt("mirrored or turned", mirrored)
        self._doubt("as another tile", misplaced)
        self._doubt("cropped, padded or shifted", reframed)

    def doubt_tone(self, outliers: Iterable[int]) -> None:
        """Name the tiles whose tone is unusual, unless they were named for another fault."""
        self._doubt("unlike the others in tone", outliers)

    def doubt_unchanged(self) -> None:
        """Say that every tile came back as it went out."""
        self.report.doubt("No tile was changed. Check the nodes that the tiles pass through.")

    def _excuse(self, indexes: Iterable[int]) -> None:
        self._doubted.update(map(self.tiling.direction, indexes))

    def _doubt(self, fault: str, indexes: Iterable[int]) -> None:
        new = [index for index in indexes if self.tiling.direction(index) not in self._doubted]
        self._excuse(new)
        if new:
            names = named(self.tiling, new)
            self.report.doubt(f"Came back {fault}: {names}. Check the picture there.")


def named(tiling: Tiled, indexes: Sequence[int]) -> str:
    """Some tiles by their numbers from 1, each with its direction."""

    def name(index: int) -> str:
        yaw, pitch = map(round, tiling.direction(index))
        return f"tile {index + 1} (yaw {(yaw + 180) % 360 - 180}°, pitch {pitch}°)"

    more = len(indexes) - MAX_NAMED
    return ", ".join(map(name, indexes[:MAX_NAMED])) + f" and {more} more" * (more > 0)


def _is_plain(edges: Tensor) -> bool:
    return bool(edges.square().mean().sqrt() < MIN_CONTRAST)


def _is_drawn_on_black(tile: Tensor, before: Tensor) -> bool:
    """Whether most of a tile went black, as in a map of its edges."""
    step = max(1, tile.shape[-1] // THUMBNAIL)
    return bool(tile[..., ::step, ::step].amax(1).median() < BLANK < before.median())


def _with_nothing_to_draw(blank: list[int], drawings: list[int], sent_edges: Tensor) -> list[int]:
    """The black tiles that were plainer than usual, if the others became drawings on black."""
    others = len(sent_edges) - len(blank)
    if 2 * len(drawings) <= others:
        return []
    contrasts = sent_edges.norm(dim=1)
    return [index for index in blank if contrasts[index] < contrasts[drawings].median()]


def _is_mirrored(before: Tensor, after: Tensor) -> bool:
    """Whether a thumbnail clearly shows another once it is mirrored, or turned by right angles."""
    turns = [each.rot90(count, (2, 3)) for each in (after, after.mT) for count in range(4)]
    likeness = _correlations(_edges(before), _edges(torch.cat(turns)))
    upright, best = likeness[0], likeness[1:].max()
    return bool(best > SAME_PICTURE and 1 - best < BETTER * (1 - upright))


def _require_upright(mirrored: int, in_place: int) -> None:
    if mirrored >= MIN_REFRAMED and mirrored > in_place:
        raise ValueError(
            "The tiles came back mirrored or turned, so they no longer fit together. Flip or turn "
            "them back before they are merged."
        )


def _other_origin(index: int, after: Tensor, sent_edges: Tensor) -> int | None:
    """The number of the tile that a thumbnail clearly shows, if that is not its own."""
    likeness = _correlations(sent_edges, _edges(_coarse(after)))
    best = likeness.max()
    is_distinct = (likeness > DISTINCT * best).sum() <= 2
    is_other = best > SAME_PICTURE and likeness[index] < BETTER * best
    return int(likeness.argmax()) if is_other and is_distinct else None


def _require_order(origin: int, misplaced: Sequence[int]) -> None:
    if len(misplaced) >= MIN_MISPLACED:
        raise ValueError(
            f"The tiles are out of order: tile {origin + 1} came back in the place of tile "
            f"{misplaced[-1] + 1}. Keep them in the order in which Tile Sphere gave them."
        )


def _require_framing(framing: ZoomShift, reframed: int, in_place: int) -> None:
    if reframed >= MIN_REFRAMED and reframed > in_place:
        raise ValueError(
            f"The tiles came back {framing.describe()}, so they no longer fit together. Scale "
            "each as a whole. If a node needs a multiple of some size, set Tile Sphere's to one."
        )


def _find_zoom_shift(before: Tensor, after: Tensor) -> ZoomShift | None:
    """Where a thumbnail shows what another did, or None if it shows something else."""
    anchors = torch.tensor([[0.0, 0], [1, 1], [-1, -1]])  # the centre, and two corners
    shifts = ((ZOOMS - 1)[:, None, None] * anchors).flatten(0, 1)
    candidates = torch.cat([ZOOMS.repeat_interleave(len(anchors))[:, None], shifts], 1)
    coarse = _coarse(before), _coarse(after)
    best = candidates[_correlations(*_compared(*coarse, candidates)).argmax()]
    best = _refined(before, after, _refined(*coarse, best))

    both = torch.stack([best, torch.tensor([1.0, 0, 0])])
    moved, unmoved = _correlations(*_compared(before, after, both))
    if moved > SAME_PICTURE and 1 - moved < BETTER * (1 - unmoved):
        return ZoomShift(*best.tolist())
    return ZoomShift(1, 0, 0) if unmoved > SAME_PICTURE else None


def _refined(before: Tensor, after: Tensor, framing: Tensor) -> Tensor:
    """A framing (3,) after some steps of Lucas and Kanade (1981), under any gain."""
    step = 1 / before.shape[-1]  # half a pixel, over which the slopes are taken
    offsets = step * torch.cat([torch.zeros(1, 3), torch.eye(3)])
    for _ in range(REFINEMENTS):
        targets, moved = _compared(before, after, framing + offsets)
        terms = torch.cat([moved[:1], (moved[1:] - moved[:1]) / step]) * (targets != 0).all(0)
        solution = torch.linalg.lstsq(terms.T, targets[:1].T, driver="gelsd").solution[:, 0]
        gain, changes = solution[0], solution[1:]
        framing = framing + (changes / gain).nan_to_num(0).clamp(-4 * step, 4 * step)
    return framing


def _compared(before: Tensor, after: Tensor, framings: Tensor) -> tuple[Tensor, Tensor]:
    """The edges (n, pixels) of two thumbnails, with each of the second's framings (n, 3) undone.

    Both are 0 where that one shows nothing.
    """
    matrices = torch.cat([framings[:, :1, None] * torch.eye(2), framings[:, 1:, None]], 2)
    pictures = after.expand(len(framings), -1, -1, -1)
    grid = F.affine_grid(matrices, [*pictures.shape], align_corners=False)
    undone = F.grid_sample(pictures, grid, padding_mode="border", align_corners=False)
    is_shown = _inner(grid.abs().amax(-1) < 1)
    return _edges(before) * is_shown, _edges(undone) * is_shown


def _correlations(first: Tensor, second: Tensor) -> Tensor:
    """The correlations (...) of edges (..., pixels). A picture and its negative are alike."""
    return F.cosine_similarity(first, second, -1).abs()


def _thumbnail(tile: Tensor) -> Tensor:
    return scale(tile, torch.Size((THUMBNAIL, THUMBNAIL))).mean(1, keepdim=True)


def _coarse(thumbnails: Tensor) -> Tensor:
    return scale(thumbnails, torch.Size((COARSE, COARSE)))


def _edges(pictures: Tensor) -> Tensor:
    """The middles (n, pixels) of pictures (n, 1, s, s), band-passed to drop tone and grain."""
    narrow, wide = (_gaussian(pictures.shape[-1], sigma) for sigma in EDGE_SIGMAS)
    return _inner(narrow @ pictures @ narrow.T - wide @ pictures @ wide.T)


@cache
def _gaussian(size: int, sigma: float) -> Tensor:
    """A blur as a matrix (size, size), which on thumbnails is quicker than a convolution."""
    places = torch.arange(size)
    weights = (-0.5 * ((places[:, None] - places) / sigma).square()).softmax(1)
    return F.threshold(weights, 1e-6, 0)  # a CPU is slow with numbers that are nearly 0


def _inner(pictures: Tensor) -> Tensor:
    """The middles of pictures (n, ..., s, s), each as one row."""
    margin = round(pictures.shape[-1] * (1 - INNER) / 2)
    return pictures[..., margin:-margin, margin:-margin].flatten(1)
