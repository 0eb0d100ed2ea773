"""Fill a mask of a panorama from the surface around it, in an undistorted view."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..filters.patch_fill import fill_from_patches
from ..filters.spatial import dilate, scale
from ..frames.frame import Encoding, Frame
from ..geometry import Chart, Equirect, Perspective, Stereographic, pixel_directions, resample
from ..geometry.framing import coarse, fov_of, frame, parts_of
from ..geometry.projection import camera_axes, centres
from ..geometry.windows import Window, cap_window
from ..runtime.memory import as_float, copy_of, to_bytes
from ..runtime.report import Report
from .step import Source, Transform, unchanged

CONTEXT = 4.0  # the view's width, over the hole's
FLAT, WIDEST = 30, 65  # degrees from a hole's middle, for a plane view and for any
LEAST_FOV, MOST_PIXELS = 12, 3072
DENSITY = 1.25  # the view's pixels for each of the panorama's, so that no grain is lost
MOST_PARTS = 200


@dataclass(frozen=True)
class Heal:
    """Fill a `mask` (eyes or 1, 1, h, w), and all within `nadir` degrees of the camera's nadir."""

    mask: Tensor | None = None
    nadir: float = 0.0

    def fit(self, frames: Source, report: Report) -> Transform:
        """Find what to fill."""
        first = frames[0]
        sphere = first.require_sphere("The picture to heal")
        down = first.metadata.nadir().axes()[2].float()
        mask = (pixel_directions(sphere) @ down > math.cos(math.radians(self.nadir))).float()[
            None, None
        ]
        if self.mask is not None:
            mask = mask.maximum(scale(self.mask.amax(0, keepdim=True), mask.shape[-2:]))
        if first.missing is not None and not is_surrounded(mask, first.missing):
            report.doubt("Not healed: the picture is missing around that place.")
            return unchanged

        def apply(frame: Frame) -> Frame:
            display = frame.encoded_as(Encoding.HDR)
            pixels = torch.cat([heal(eye, mask) for eye in display.pixels.split(1)])
            missing = None if frame.missing is None else frame.missing * (1 - mask)
            return replace(display, pixels=pixels).with_missing(missing)

        return apply


def heal(panorama: Tensor, mask: Tensor) -> Tensor:
    """Fill a mask (1, 1, H, W) of a panorama (1, 3, H, W). Where it is 0, no pixel changes."""
    sphere, result = Equirect.of(panorama), copy_of(panorama)
    for camera, radius, part in plan(mask):
        window = cap_window(sphere, camera.yaw, camera.pitch, radius + 2)
        around = cap_window(sphere, camera.yaw, camera.pitch, _corner(camera) + 1)
        view = resample(_compressed(as_float(around.crop(result))), around.chart, camera, "sharp")
        hole = dilate(resample(around.crop(mask), around.chart, camera), 3)
        new = _expanded(resample(fill_from_patches(view, hole), camera, window.chart, "sharp"))
        new.clamp_(0, max(1, float(_expanded(view.max()))))
        weight = window.crop(mask) * _own(part, window).to(new)
        new = as_float(window.crop(result)).lerp(new, weight)
        is_bytes = result.dtype == torch.uint8
        result[..., window.rows, window.columns] = to_bytes(new) if is_bytes else new
    return result


def plan(mask: Tensor) -> list[tuple[Chart, float, Tensor]]:
    """For each connected part of a mask: a view, the part's radius in degrees, and its cells."""
    marked, rays = coarse(mask)
    parts, views = parts_of(marked), []
    if len(parts) > MOST_PARTS:
        raise ValueError(f"The mask has {len(parts)} parts, and Heal takes {MOST_PARTS}. Grow it.")
    for part in parts:
        yaw, pitch, _ = frame(part, rays)
        nearest = float((rays[part] @ torch.tensor(camera_axes(yaw, pitch, 0)[2])).min())
        radius = math.degrees(math.acos(max(-1, min(1, nearest)))) + 90 / len(marked)
        if radius > WIDEST:
            raise ValueError(
                f"A part of the mask is {2 * radius:.0f}° across, and Heal fills at most "
                f"{2 * WIDEST}°: there is too little around it to copy. Use Repaint."
            )
        views.append((_view(yaw, pitch, radius, mask.shape[-1]), radius, part))
    return views


def is_surrounded(mask: Tensor, holes: Tensor) -> bool:
    """Whether a panorama with `holes` shows all the rim of a mask."""
    marked, missing = (coarse(each)[0][None, None].float() for each in (mask, holes))
    return not (dilate(marked, 1, Equirect.of(marked).pad) * (1 - marked) * missing).any()


def nadir_mask(sphere: Equirect, degrees: float) -> Tensor:
    """A mask (1, 1, H, W) of all within so many degrees of straight down."""
    from_nadir = 90 - 90 * centres(sphere.height, torch.empty(0))
    rows = (from_nadir < degrees).float()
    return rows[:, None].expand(1, 1, -1, sphere.width)


def _view(yaw: float, pitch: float, radius: float, width: int) -> Chart:
    """A plane keeps a floor's pattern even. Only a stereographic view holds a very wide hole."""
    lens, halving = (Perspective, 1) if radius < FLAT else (Stereographic, 2)
    reach = max(
        math.tan(math.radians(LEAST_FOV / 2)), math.tan(math.radians(radius / halving)) * CONTEXT
    )
    reach = min(reach, 1.45 if radius < FLAT else 1.2)
    size = min(MOST_PIXELS, math.ceil(DENSITY * halving * reach * width / math.pi))
    return lens(size, size, halving * fov_of(reach), yaw=yaw, pitch=pitch)


def _corner(camera: Chart) -> float:
    return math.degrees(math.acos(float(camera.unproject(*torch.ones(2, 1))[0, 2])))


def _own(part: Tensor, window: Window) -> Tensor:
    """1 on the pixels of a window that lie in one part of the mask, or right beside it."""
    cells = Equirect(2 * len(part), len(part))
    near = dilate(part[None, None].float(), 1, cells.pad)
    return resample(near, cells, window.chart, "nearest")


def _compressed(values: Tensor) -> Tensor:
    """Light above 1 on a scale of stops, so that a lamp doesn't outweigh all else."""
    return values.clamp(max=1) + values.clamp(min=1).log() / 2


def _expanded(values: Tensor) -> Tensor:
    return torch.where(values > 1, (2 * (values - 1)).exp(), values)
