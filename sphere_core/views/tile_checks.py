"""Notice tiles that came back out of order, cropped, padded or spoilt.

Each tile is compared with those that went out, as thumbnails of their edges. One that is like
none, as after a redrawing, is taken on trust.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..filters.spatial import box_blur, scale
from ..runtime.report import Report

THUMBNAIL = 96  # pixels
COARSE = 32  # pixels of the thumbnails on which tiles and framings are searched
INNER = 0.75  # of a thumbnail's side that is compared, which leaves out a crop or a pad
MIN_CONTRAST = 1e-3  # the RMS of a thumbnail's edges, below which it is plain
SAME_PICTURE = 0.8  # the correlation from which two thumbnails show the same
IN_PLACE = 0.995  # the correlation from which no other framing is tried
BETTER = 0.5  # another tile or framing must leave at most this share of the mismatch
ZOOMS = torch.linspace(-0.4, 0.4, 21).exp()  # from a half added to a third cut off
REFINEMENTS = 3  # steps of Gauss-Newton, at each size
MIN_SHIFT = 1.5  # pixels of the tile that went out; scalers differ by less
MIN_SHIFT_SHARE = 0.003  # of its side, which is about what a thumbnail resolves
MIN_REFRAMED = 3  # tiles that are refused, if they are also the most of those that tell
BLANK = 0.02  # the brightness below which a tile is black
MAX_NAMED = 4  # tiles in one sentence
OUTLIER_DEVIATIONS = 6  # times the median deviation, which is four standard ones
MIN_OUTLIER = 0.02  # a logarithm of tone. Spread over 14 tiles, it is under 0.5 of 255.


class Tiled(Protocol):
    """A layout's `tiles` (N, 3, S, S), as they went out."""

    @property
    def tiles(self) -> Tensor: ...

    def direction(self, index: int) -> tuple[float, float]:
        """The yaw and pitch of a tile's centre."""


class Framing(NamedTuple):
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


def checked(tiling: Tiled, tiles: Iterable[Tensor], report: Report) -> Iterator[Tensor]:
    """Pass on each tile (1, 3, s, s). Refuse a wrong order or framing, and name a bad tile."""
    sent = torch.cat([_thumbnail(tile) for tile in tiling.tiles.split(1)])
    sent_edges = _edges(scale(sent, torch.Size((COARSE, COARSE))))
    least_shift = max(MIN_SHIFT_SHARE, MIN_SHIFT / tiling.tiles.shape[-1])
    reframed, blank, in_place = [], [], 0
    for index, tile in enumerate(tiles):
        before, after = sent[index, None], _thumbnail(tile)
        if after.amax() < BLANK < before.mean():
            blank.append(index)
        if _has_edges(before) and _has_edges(after):
            _require_order(index, after, sent_edges)
            framing = _find_framing(before, after)
            if framing and framing.shift > least_shift:
                reframed.append(index)
                _require_framing(framing, len(reframed), in_place)
            elif framing:
                in_place += 1
        yield tile
    if reframed:
        report.doubt(f"Cropped, padded or shifted: {named(tiling, reframed)}. Check it there.")
    if blank:
        report.doubt(f"Came back black: {named(tiling, blank)}. Check the nodes before this one.")


def named(tiling: Tiled, indexes: Sequence[int]) -> str:
    """Some tiles by their numbers from 1, each with its direction."""

    def name(index: int) -> str:
        yaw, pitch = map(round, tiling.direction(index))
        return f"tile {index + 1} (yaw {(yaw + 180) % 360 - 180}°, pitch {pitch}°)"

    more = len(indexes) - MAX_NAMED
    return ", ".join(map(name, indexes[:MAX_NAMED])) + f" and {more} more" * (more > 0)


def are_outliers(offsets: np.ndarray) -> np.ndarray:
    """Which tiles' logarithmic offsets in tone (N, channels) lie far from the median one."""
    deviations = np.abs(offsets - np.median(offsets, 0)).max(1)
    return np.asarray(deviations > max(MIN_OUTLIER, OUTLIER_DEVIATIONS * np.median(deviations)))


def _require_order(index: int, after: Tensor, sent_edges: Tensor) -> None:
    coarse = scale(after, sent_edges.shape[-2:])
    likeness = _correlations(sent_edges, _edges(coarse))
    best = int(likeness.argmax())
    if likeness[best] > SAME_PICTURE and likeness[index] < BETTER * likeness[best]:
        raise ValueError(
            f"The tiles are out of order: tile {best + 1} came back in the place of tile "
            f"{index + 1}. Keep them in the order in which Tile Sphere gave them."
        )


def _require_framing(framing: Framing, reframed: int, in_place: int) -> None:
    if reframed >= MIN_REFRAMED and reframed > in_place:
        raise ValueError(
            f"The tiles came back {framing.describe()}, so they no longer fit together. Scale "
            "each as a whole. If a node needs a multiple of some size, set Tile Sphere's to one."
        )


def _find_framing(before: Tensor, after: Tensor) -> Framing | None:
    """Where a thumbnail shows what another did, or None if it shows something else."""
    unmoved = torch.tensor([[1.0, 0, 0]])
    likeness = float(_likeness(before, after, unmoved))
    if likeness > IN_PLACE:
        return Framing(1, 0, 0)
    coarse = [scale(each, torch.Size((COARSE, COARSE))) for each in (before, after)]
    anchors = torch.tensor([[0.0, 0], [1, 1], [-1, -1]])  # the centre, and two corners
    shifts = ((ZOOMS - 1)[:, None, None] * anchors).flatten(0, 1)
    candidates = torch.cat([ZOOMS.repeat_interleave(len(anchors))[:, None], shifts], 1)
    best = candidates[_likeness(coarse[0], coarse[1], candidates).argmax(), None]
    best = _refined(before, after, _refined(coarse[0], coarse[1], best))
    moved = float(_likeness(before, after, best))
    if moved > SAME_PICTURE and 1 - moved < BETTER * (1 - likeness):
        return Framing(*best[0].tolist())
    return Framing(1, 0, 0) if likeness > SAME_PICTURE else None


def _refined(before: Tensor, after: Tensor, framing: Tensor) -> Tensor:
    """A framing (1, 3) after some steps of Lucas and Kanade (1981), under any gain."""
    target, edges = _inner(_edges(before)), _edges(after)
    steps = torch.cat([torch.zeros(1, 3), torch.eye(3), -torch.eye(3)]) / before.shape[-1]
    for _ in range(REFINEMENTS):
        here, *moved = _inner(_warped(edges, framing + steps))
        slopes = [(moved[k] - moved[k + 3]) * before.shape[-1] / 2 for k in range(3)]
        terms = torch.stack([here, *slopes], 1)
        gain, *changes = torch.linalg.lstsq(terms, target.T, driver="gelsd").solution[:, 0]
        framing = framing + (torch.stack(changes) / gain).nan_to_num(0).clamp(-0.1, 0.1)
    return framing


def _likeness(before: Tensor, after: Tensor, framings: Tensor) -> Tensor:
    """The correlation (n,) of two thumbnails' edges, under each of some framings (n, 3)."""
    return _correlations(_warped(_edges(after), framings), _edges(before))


def _warped(picture: Tensor, framings: Tensor) -> Tensor:
    """A picture (1, 1, s, s) with each of some framings (n, 3) undone."""
    matrices = torch.cat([framings[:, :1, None] * torch.eye(2), framings[:, 1:, None]], 2)
    pictures = picture.expand(len(framings), -1, -1, -1)
    return F.grid_sample(
        pictures, F.affine_grid(matrices, [*pictures.shape], False), "bilinear", "zeros", False
    )


def _correlations(pictures: Tensor, picture: Tensor) -> Tensor:
    """The correlations (n,) of edges (n, 1, s, s) with one picture's. A negative is alike."""
    return F.cosine_similarity(_inner(pictures), _inner(picture)).abs()


def _thumbnail(tile: Tensor) -> Tensor:
    return scale(tile, torch.Size((THUMBNAIL, THUMBNAIL))).mean(1, keepdim=True)


def _edges(pictures: Tensor) -> Tensor:
    """A band-pass filter, which drops both tone and grain."""
    smooth = box_blur(pictures)
    return smooth - box_blur(box_blur(smooth))


def _has_edges(thumbnail: Tensor) -> bool:
    return bool(_inner(_edges(thumbnail)).square().mean().sqrt() > MIN_CONTRAST)


def _inner(pictures: Tensor) -> Tensor:
    """The middles of pictures (n, 1, s, s), each as one row."""
    margin = round(pictures.shape[-1] * (1 - INNER) / 2)
    return pictures[..., margin:-margin, margin:-margin].flatten(1)
