"""Bring any depth map into metres, by the camera's height over the floor."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ...choices import AUTO, DISPARITY, DISTANCE, USUAL_HEIGHT
from ...filters.depth import kind_of_depth, require_depth
from ...filters.inpainting.smooth import fill_nearest
from ...filters.spatial import dilate
from ...frames.frame import SKY, Frame
from ...geometry import require_full_sphere
from ...geometry.equirect import is_two_to_one
from ...geometry.projection import Aimed
from ...runtime.memory import as_float
from ...runtime.report import Report
from .facets import latitudes

NEAREST = 0.15  # metres. Anything nearer is the camera's own rig, or noise.
ESTIMATE_WIDTH = 2048  # the most pixels across a model's map that hold any detail
MOST_ASPECT = 3  # width over height, of a map that is taken for a whole sphere's
FLOOR_FROM = 25  # degrees below the horizon, from which the floor is looked for
FLOOR_SAMPLES = 48, 128  # rings of equal area, and places on each
FLOOR_TO_SINE = 0.995  # of the angle down to which it is looked for, short of the tripod
BIN = 0.01  # of a histogram of the logarithms of heights
HISTOGRAM_RANGE = 2  # on each side of the median of those logarithms
FLOOR_BINS = 9  # so many neighbouring bins are one level surface
LOWER_FLOOR = 0.35  # of the commonest level's samples, that make a lower level the floor
LEAST_FLOOR = 0.2  # of the samples, on a floor that can be trusted. A sphere alone gives 0.15.
OFFSETS = 176  # that are tried for a disparity map
# What black may stand for, as a share of the floor's disparity. It is below 0 if noise is darkest.
BLACK_SHARES = -1.0, 0.75
LINEAR_OFFSETS = -3, 1  # powers of ten of the nearest distance, over a stretched map's range
CLEARLY_FLATTER = 1.3  # times, that distances must level a floor to be preferred to disparity
STRETCHED = "distances that were stretched between black and white"
PLAUSIBLE_HEIGHTS = 0.2, 5.0  # metres, for a camera on the ground


@dataclass(frozen=True)
class DepthMap:
    """The `values` (H, W) of a whole sphere, of one of `DEPTH_KINDS`. A distance of 0 is unknown.

    Distances are `in_metres`, or else have no unit. An estimator's map `is_estimate`, so its edges
    are snapped even if some are sharp. `poses` are those that the camera may have in its axes.
    """

    values: Tensor
    kind: str
    in_metres: bool = False
    is_estimate: bool = False
    is_kind_guessed: bool = False
    poses: tuple[Aimed, ...] = ()

    @classmethod
    def of(cls, frame: Frame, kind: str = AUTO, name: str = "The depth map") -> "DepthMap":
        """Read a grey panorama. Only distances in floating point are taken for metres.

        One that isn't 2:1 is stretched to that, since estimators work at sizes of their own.
        """
        frame.require_one_eye(name)
        width, height = frame.size
        if not 1 <= width / height <= MOST_ASPECT:
            raise ValueError(
                f"{name} is {width}x{height}, which is no shape for a panorama's depth. Give the "
                "depth of the whole 2:1 picture."
            )
        is_stretched = not is_two_to_one(width, height)
        if is_stretched:
            stretch = partial(F.interpolate, size=(height, 2 * height), mode="nearest-exact")
            frame = frame.in_floats().map_planes(stretch)
        pixels = frame.linear_values() if frame.encoding.is_light else as_float(frame.pixels)
        require_depth(pixels, name)
        values, is_guessed = pixels[:, :1], kind == AUTO
        kind = kind_of_depth(values) if is_guessed else kind
        if frame.missing is not None:
            is_known = frame.missing < 0.5
            values = values * is_known if kind == DISTANCE else fill_nearest(values, is_known)
        in_metres = kind == DISTANCE and frame.metadata.bits == 32 and bool(values.amax() > 1)
        poses = (frame.metadata.camera,) if frame.metadata.camera else ()
        return cls(values[0, 0], kind, in_metres, is_stretched, is_guessed, poses)

    @classmethod
    def of_estimate(cls, distances: Tensor) -> "DepthMap":
        """Read a model's distances (H, W), which have no unit, and are 0 in the sky.

        MoGe enlarges its map before it masks the sky, which leaves false values along the skyline.
        Those are replaced, and the map is reduced so that its skyline is snapped too.
        """
        planes = distances[None, None]
        require_full_sphere(planes, "The depth")
        if not distances.any():
            raise ValueError("The model saw nothing but sky, so there is no depth to use.")
        step = math.ceil(distances.shape[1] / ESTIMATE_WIDTH)
        if step > 1:
            size = len(distances) // step, len(distances) // step * 2
            planes = F.interpolate(planes, size, mode="nearest-exact")
        is_sky = planes == 0
        is_reliable = dilate(is_sky.float(), 1) == 0
        values = fill_nearest(planes, is_reliable).masked_fill(is_sky, 0)
        return cls(values[0, 0], DISTANCE, is_estimate=True)


class Floor(NamedTuple):
    """The `height` of the camera over a level surface, and the `share` of samples on it."""

    height: float
    share: float


def inverse_distances(depth: DepthMap, camera_height: float, report: Report) -> Tensor:
    """A map (H, W) in 1/m. A `camera_height` of 0 keeps metres, or else is `USUAL_HEIGHT`."""
    is_distance = depth.kind == DISTANCE
    inverse, kind = (_from_distances(depth.values), DISTANCE) if is_distance else _from_grey(depth)
    if not inverse.any():
        raise ValueError("The depth map holds nothing but sky. Check its kind, or export it again.")
    floor = find_floor(inverse)
    if depth.in_metres and not camera_height:
        _report_metres(floor, report)
        return inverse.clamp_(max=1 / NEAREST)
    height = camera_height or USUAL_HEIGHT
    assumed = "" if camera_height else " That height is assumed: set it if you know it."
    report.note(
        f"Read the depth as {kind}, and scaled it to a camera {height:.3g} m over the "
        f"floor.{assumed}"
    )
    if floor.share < LEAST_FLOOR:
        report.doubt(
            "No level floor was found in the depth, so its scale is a guess. Level the panorama "
            "before its depth is made, and check the depth's kind. If the result is too deep or "
            "too flat, raise or lower the camera's height."
        )
    return inverse.mul_(floor.height / height).clamp_(max=1 / NEAREST)


def find_floor(inverse: Tensor) -> Floor:
    """The lowest large level surface of a map (H, W). With none, its typical distance stands in."""
    samples, sines = _floor_samples(inverse)
    heights = (sines / samples)[samples > 0].log()
    if not len(heights):
        return Floor(1 / float(inverse[inverse > 0].median()), 0)
    lowest = heights.amin()
    counts = torch.bincount(((heights - lowest) / BIN).long()).float()
    support = F.avg_pool1d(counts[None], FLOOR_BINS, 1, FLOOR_BINS // 2)[0] * FLOOR_BINS
    peaks = support == F.max_pool1d(support[None], 2 * FLOOR_BINS + 1, 1, FLOOR_BINS)[0]
    is_large = support >= LOWER_FLOOR * support.amax()
    level = int((peaks & is_large).nonzero()[-1])
    is_on_floor = (heights - lowest - (level + 0.5) * BIN).abs() <= FLOOR_BINS * BIN / 2
    height = float(heights[is_on_floor].median().exp())
    return Floor(height, float(support[level]) / len(samples))


def _floor_samples(values: Tensor) -> tuple[Tensor, Tensor]:
    """Samples (n,) of equal area from the bottom of a map, and the sines of their angles down."""
    height, width = values.shape
    rings, places = FLOOR_SAMPLES
    wanted = torch.linspace(math.sin(math.radians(FLOOR_FROM)), FLOOR_TO_SINE, rings)
    rows = ((0.5 + wanted.asin() / math.pi) * height).long().clamp_(max=height - 1)
    columns = torch.arange(places) * width // places
    sines = -latitudes(height, values)[rows].sin()
    return values[rows][:, columns].flatten(), sines.expand(-1, places).flatten()


def _from_distances(distances: Tensor) -> Tensor:
    """An unknown distance is the sky's above the horizon, and its nearest neighbour's below."""
    is_known = distances > 0
    inverse = distances.reciprocal().masked_fill_(~is_known | (distances >= SKY), 0)
    is_known[: len(distances) // 2] = True
    if is_known.all():
        return inverse
    return fill_nearest(inverse[None, None], is_known[None, None])[0, 0]


def _from_grey(depth: DepthMap) -> tuple[Tensor, str]:
    """Add the offset that normalising took away: the one with which the floor is most level.

    It also says how the map was read. A mist pass looks like disparity, but only as distances does
    its floor come out level.
    """
    nearness = depth.values if depth.kind == DISPARITY else -depth.values
    nearness = (nearness - nearness.amin()) / (nearness.amax() - nearness.amin())
    samples, sines = _floor_samples(nearness)
    shares = torch.linspace(*BLACK_SHARES, OFFSETS)
    offsets = shares / (1 - shares) * samples.median().clamp(min=1 / 255)
    flatness, offset = max((_flatness(samples + each, sines), each) for each in offsets.tolist())
    if depth.is_kind_guessed:
        starts = torch.logspace(*LINEAR_OFFSETS, OFFSETS).tolist()
        linear, start = max((_flatness(1 / (1 - samples + each), sines), each) for each in starts)
        if linear > CLEARLY_FLATTER * flatness:
            return 1 / (1 - nearness + start), STRETCHED
    return nearness.add_(offset).clamp_(min=0), depth.kind


def _flatness(inverse: Tensor, sines: Tensor) -> float:
    """How closely some samples gather at a few heights: the sum of their histogram's squares."""
    heights = (sines / inverse)[inverse > 0].log()
    bins = round(2 * HISTOGRAM_RANGE / BIN)
    counts = torch.histc(heights - heights.nanmedian(), bins, -HISTOGRAM_RANGE, HISTOGRAM_RANGE)
    return float(counts.square().sum())


def _report_metres(floor: Floor, report: Report) -> None:
    report.note(f"Read the depth as metres. The camera is {floor.height:.3g} m over the floor.")
    lowest, highest = PLAUSIBLE_HEIGHTS
    if not lowest <= floor.height <= highest:
        report.doubt(
            "That is an unusual height. If the depth is in another unit, or in none, set the "
            "camera's height."
        )
