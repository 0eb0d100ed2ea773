"""What a projection is: one or more charts, each a smooth map between pixels and directions."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Protocol, TypeVar

import torch
from torch import Tensor
from torch.nn import functional as F

Part = TypeVar("Part", bound="Aimed")
CENTRE = (0.0, 0.0, 0.0)
NO_TILT = 0.01  # degrees, under which a tilt is worth neither a resampling nor a tag


class Tile(NamedTuple):
    """A chart, and the pixel of the whole picture at which it starts."""

    chart: "Chart"
    top: int
    left: int

    def crop(self, image: Tensor) -> Tensor:
        """This tile's part of a picture (..., H, W), sharing its memory."""
        rows = image.narrow(-2, self.top, self.chart.height)
        return rows.narrow(-1, self.left, self.chart.width)


class Projection(Hashable, Protocol):
    """A picture of the sphere, laid out from charts."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    @property
    def tiles(self) -> tuple[Tile, ...]: ...


@dataclass(frozen=True, kw_only=True)
class Aimed:
    """Something turned by `yaw`, then tilted by `pitch`, then rolled."""

    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0

    def to_world(self, rays: Tensor) -> Tensor:
        """Rays (..., 3) of this frame, in the world's."""
        axes = camera_axes(self.yaw, self.pitch, self.roll)
        return (
            _rotate(rays, zip(*axes, strict=True)) if self.yaw or self.pitch or self.roll else rays
        )

    def from_world(self, rays: Tensor) -> Tensor:
        """Rays (..., 3) of the world's frame, in this one's."""
        axes = camera_axes(self.yaw, self.pitch, self.roll)
        return _rotate(rays, axes) if self.yaw or self.pitch or self.roll else rays

    def mount(self, part: Part) -> Part:
        """Something that was aimed in this one's frame, aimed in the world's."""
        return _aimed_along(part, part.axes() @ self.axes())

    def unmount(self, part: Part) -> Part:
        """Something that was aimed in the world's frame, aimed in this one's."""
        return _aimed_along(part, part.axes() @ self.axes().T)

    def axes(self) -> Tensor:
        """The right, up and forward vectors, as rows (3, 3)."""
        return torch.tensor(camera_axes(self.yaw, self.pitch, self.roll), dtype=torch.float64)


def _aimed_along(part: Part, axes: Tensor) -> Part:
    right, _, forward = axes
    yaw, pitch = angles_of(*forward.tolist())
    level_right, level_up, _ = right.new_tensor(camera_axes(yaw, pitch, 0))
    roll = math.degrees(math.atan2(-right @ level_up, right @ level_right))
    return replace(part, yaw=yaw, pitch=pitch, roll=roll)


@dataclass(frozen=True)
class Chart(Aimed, ABC):
    """A rectangle of pixels, aimed somewhere on the sphere. Alone, it is a projection too.

    Chart coordinates (u, v) run from -1 at the left and top edges to 1 at the right and bottom,
    so pixel k of n has its centre at (2k + 1) / n - 1. A subclass maps them to and from rays in
    its own frame, and need not think about where it is aimed.
    """

    width: int
    height: int
    # In metres from the sphere's centre. Only a scene with depth can be drawn from elsewhere.
    position: tuple[float, float, float] = field(default=CENTRE, kw_only=True, repr=False)
    abuts: ClassVar[bool] = False  # whether other charts of its picture lie right past its edges
    broadcasts: ClassVar[bool] = False  # whether `unproject` takes a row and a column, to save work
    plain_edges: ClassVar[bool] = False  # whether lookups may just stop at its edges, unpadded

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 1:
            raise ValueError(f"A picture can't be {self.width}x{self.height}. Use positive sizes.")

    @abstractmethod
    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        """Unit rays (..., 3) through chart coordinates, in the chart's own frame."""

    @abstractmethod
    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(u, v, weight) of unit rays in the chart's own frame.

        The weight is 0 where the chart doesn't see the ray, and blends charts that overlap.
        """

    def contains(self, u: Tensor, v: Tensor) -> Tensor | bool:
        """Whether the pixels at chart coordinates are part of the picture."""
        return True

    def pad(self, image: Tensor, margin: int) -> Tensor:
        """Extend (B, C, H, W) by what lies beyond each edge, for lookups that reach past it.

        Pixels that the chart doesn't show are filled too, even when `margin` is 0.
        """
        return F.pad(image, [margin] * 4, mode="replicate")

    @property
    def tiles(self) -> tuple[Tile, ...]:
        return (Tile(self, 0, 0),)

    def directions(self, u: Tensor, v: Tensor) -> Tensor:
        """World directions (..., 3) of chart coordinates, which broadcast together."""
        both = (u, v) if self.broadcasts else torch.broadcast_tensors(u, v)
        return self.to_world(self.unproject(*both))

    def locate(self, directions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(u, v, weight) of world directions (..., 3)."""
        return self.project(self.from_world(directions))

    def valid_mask(self, like: Tensor) -> Tensor:
        """A mask (1, 1, H, W) of the pixels that are part of the picture."""
        u, v = centres(self.width, like), centres(self.height, like)[:, None]
        return like.new_ones(1, 1, self.height, self.width) * self.contains(u, v)


def join(x: Tensor, y: Tensor, z: Tensor) -> Tensor:
    """Vectors (..., 3), stored as three planes, on which arithmetic is several times quicker."""
    return torch.stack(torch.broadcast_tensors(x, y, z)).movedim(0, -1)


def stack_vectors(vectors: Iterable[Tensor]) -> Tensor:
    """N sets of vectors (..., 3) as (N, ..., 3), stored as `join` stores them."""
    planes = [each.movedim(-1, 0) for each in vectors]
    stacked = torch.stack(planes, 1) if len(planes) > 1 else planes[0][:, None]
    return stacked.movedim(0, -1)


def _rotate(rays: Tensor, rows: Iterable[Sequence[float]]) -> Tensor:
    """By sums, since autocast and TF32 would round a matrix product by several pixels."""
    turned = rays.new_empty(3, *rays.shape[:-1])
    for plane, row in zip(turned, rows, strict=True):
        terms = [pair for pair in zip(rays.unbind(-1), row, strict=True) if abs(pair[1]) > 1e-15]
        torch.mul(*terms[0], out=plane)
        for part, weight in terms[1:]:
            plane.add_(part, alpha=weight)
    return turned.movedim(0, -1)


def camera_axes(yaw: float, pitch: float, roll: float) -> list[list[float]]:
    """The right, up and forward vectors of a camera, as rows."""
    (sy, cy), (sp, cp), (sr, cr) = (
        (math.sin(angle), math.cos(angle)) for angle in map(math.radians, (yaw, pitch, roll))
    )
    level_axes = list(zip((cy, 0.0, -sy), (-sp * sy, cp, -sp * cy), strict=True))
    return [
        [cr * right - sr * up for right, up in level_axes],
        [sr * right + cr * up for right, up in level_axes],
        [cp * sy, sp, cp * cy],
    ]


def angles_of(x: float, y: float, z: float) -> tuple[float, float]:
    """The yaw and pitch of a direction."""
    return math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))


def centres(count: int, like: Tensor, margin: int = 0) -> Tensor:
    """Chart coordinates of `count` pixel centres, and of `margin` more beyond each end.

    They have the dtype and device of `like`.
    """
    pixels = torch.arange(-margin, count + margin, dtype=like.dtype, device=like.device)
    return (2 * pixels + 1) / count - 1


def pixel_directions(projection: Projection, dtype: torch.dtype = torch.float32) -> Tensor:
    """The unit direction (H, W, 3) of every pixel's centre."""
    picture = torch.zeros(3, projection.height, projection.width, dtype=dtype)
    for tile in projection.tiles:
        u, v = centres(tile.chart.width, picture), centres(tile.chart.height, picture)
        tile.crop(picture).copy_(tile.chart.directions(u, v[:, None]).movedim(-1, 0))
    return picture.movedim(0, -1)
