"""Infer what plain pixels hold.

This is for files as they are read, and for the pixels that come from a model or a foreign node.
"""

from dataclasses import replace
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional as F

from ..geometry import Equirect
from ..geometry.equirect import is_two_to_one
from ..geometry.projection import centres
from ..runtime.memory import as_float
from ..runtime.report import Report
from .frame import Frame
from .packing import Packing

SIDE = 64  # of each half of a picture, as it is judged
# Successive frames of four 360 clips reach 0.96, and stops of two tours at most 0.56.
CLIP_LIKENESS = 0.9
CLIP_PAIRS = 16  # the most that are compared
# The next limits lie well clear of 53 Poly Haven photographs and of ray-cast rooms.
EYES_LIKENESS = 0.8
HALF_EYES_LIKENESS = 0.7
ROWS_LIKENESS = 0.5  # of the rows at the horizon of one sphere, whose upright things cross it
FLAT_SHARE = 0.8  # of a label map's pixels that equal the next one
MOST_LABELS = 256
GRADIENT_SHARE = 0.8  # of the borders that are one step high, in a gradient's bands
SOLID_LABELS = 0.8  # the share of a label map's colours that fill a block of 2x2 somewhere
LABEL_WIDTH = 2048  # about the most columns that are searched for labels
ONE_STEP = 257  # of 8 bits, in those of 16
BREAK_AT_SEAM = 2.5  # times the mean step between columns, beyond which a picture doesn't wrap
BREAK_BETWEEN_EYES = 2  # times the step between the rows before it
BREAK_AT_JOIN = 1.8  # times the steps beside the join of two halves
CORNERS, RIM = 1.1, (0.7, 0.9)  # in radii of a fisheye's circle
DARK_CORNER, BLACK_BORDER = 0.1, 0.03  # display values

REMEDY = (
    "If it is one sphere after all, pass it through Reproject with the source equirect, or convert "
    "it --from equirect."
)
DUAL_FISHEYE = (
    "looks like the two circles of a dual fisheye. Read it as dual-fisheye, with Reproject or "
    f"convert's --from. {REMEDY}"
)
STEREO_PAIR = (
    "looks like a stereo pair, side by side. Read it as equirect-180, and choose the eye left, or "
    f"left and right, with Reproject or convert's --from and --eye. {REMEDY}"
)
SQUEEZED_PAIR = (
    "looks like a stereo pair, top and bottom, that was squeezed to 2:1. Scale it to a square, "
    f"which is then read as two eyes. {REMEDY}"
)


def recognise_layout(frame: Frame, report: Report) -> Frame:
    """Take a frame of unknown projection for a sphere, or for two, if it plainly is that."""
    if not frame.is_stereo and (eyes := _recognise_eyes(frame)):
        report.note(f"It looks like a stereo pair, {eyes}, so it is read as two eyes.")
        frame = frame.repacked(Packing(eyes))
    if not is_two_to_one(*frame.size):
        return frame
    if lookalike := _recognise_lookalike(frame):
        return frame.with_metadata(lookalike=lookalike)
    return replace(frame, projection=Equirect(*frame.size))


def is_clip(pictures: list[Tensor]) -> bool:
    """Whether pictures (1, C, H, W) are a video: most of them look like the one before."""
    pairs = list(pairwise(pictures))[:: 1 + len(pictures) // CLIP_PAIRS]
    small = [(_small_grey(first), _small_grey(second)) for first, second in pairs]
    alike = [torch.equal(*pair) or _likeness(*pair) > CLIP_LIKENESS for pair in small]
    return 2 * sum(alike) > len(alike)


def is_grey(pixels: Tensor) -> bool:
    """Whether the channels of (B, 3, H, W) are exactly equal."""
    tries = (pixels[..., ::32, ::32], pixels)  # the first spares most pictures the second
    return all(torch.equal(each[:, 0], each[:, k]) for each in tries for k in (1, 2))


def looks_like_labels(pixels: Tensor) -> bool:
    """Whether (1, 3, H, W) has a few flat colours, with no mixed pixel along their borders.

    Two colours alone are a mask or a drawing, and so are the even steps of a gradient.
    """
    if not has_flat_colours(pixels):
        return False
    samples = _label_samples(pixels)
    if len(_colour_codes(samples).unique()) <= 2:
        return False
    steps = [samples.diff(dim=axis).abs().amax(0).flatten() for axis in (1, 2)]
    borders = torch.cat([step[step > 0] for step in steps])
    is_gradient = (borders == borders.min()).float().mean() > GRADIENT_SHARE
    return not (is_gradient and borders.min() <= ONE_STEP)


def has_flat_colours(pixels: Tensor) -> bool:
    """Whether (1, 3, H, W) has few colours, and hardly one that only anti-aliasing gives."""
    rows = pixels[0, :, :: max(1, pixels.shape[-2] // SIDE)]
    if not (rows[..., 1:] == rows[..., :-1]).all(0).float().mean() > FLAT_SHARE:
        return False
    codes = _colour_codes(_label_samples(pixels))
    corner = codes[:-1, :-1]
    is_solid = (corner == codes[1:, :-1]) & (corner == codes[:-1, 1:]) & (corner == codes[1:, 1:])
    colours, solid = len(codes.unique()), len(corner[is_solid].unique())
    return colours <= MOST_LABELS and solid >= SOLID_LABELS * colours


def _label_samples(pixels: Tensor) -> Tensor:
    """Some pixels of (1, 3, H, W), as whole numbers (3, h, w) of 16 bits."""
    step = max(1, pixels.shape[-1] // LABEL_WIDTH)
    return (as_float(pixels[0, :, ::step, ::step]) * 65535).round().long()


def _colour_codes(samples: Tensor) -> Tensor:
    return samples[0] << 32 | samples[1] << 16 | samples[2]


def _recognise_lookalike(frame: Frame) -> str:
    """What a 2:1 frame is and how to read it, if it is plainly no sphere."""
    if frame.size[1] < SIDE:
        return ""
    halves = torch.stack(_small_grey(_thinned(frame, Packing())).chunk(2, -1))
    if _are_circles(halves):
        return DUAL_FISHEYE
    if _are_two_eyes(halves):
        return STEREO_PAIR
    above, below = halves[:, SIDE // 2 - 1], halves[:, SIDE // 2]
    carries_on = _likeness(above.flatten(), below.flatten()) > ROWS_LIKENESS
    return SQUEEZED_PAIR if not carries_on and _are_two_spheres(frame, "top and bottom") else ""


def _recognise_eyes(frame: Frame) -> str | None:
    """Which of `BOTH_EYES` a frame has, if it is plainly two whole spheres."""
    width, height = frame.size
    if min(height, width) < 2 * SIDE or width not in (height, 4 * height):
        return None
    eyes = "top and bottom" if width == height else "left and right"
    return eyes if _are_two_spheres(frame, eyes) else None


def _are_two_spheres(frame: Frame, eyes: str) -> bool:
    """Whether the halves of a frame show the same things, and each meets itself at its sides."""
    first, second = map(_small_grey, _thinned(frame, Packing(eyes)).split(1))
    at_seam = (first[:, 0] - first[:, -1]).abs().mean()
    wraps = at_seam < BREAK_AT_SEAM * first.diff(dim=1).abs().mean()
    between_eyes = (first[-1] - second[0]).abs().mean()
    is_parted = between_eyes > BREAK_BETWEEN_EYES * (first[-1] - first[-2]).abs().mean()
    is_alike = _likeness(first, second) >= EYES_LIKENESS
    return bool(is_alike and wraps and (is_parted or eyes != "top and bottom"))


def _thinned(frame: Frame, packing: Packing) -> Tensor:
    """Some rows of the first eye as a screen shows them, split as `packing` says."""
    return packing.unpack(frame.eye(0).map_planes(_some_rows).screen_values())


def _some_rows(planes: Tensor) -> Tensor:
    """All the columns stay, or a thin upright line at a join would look like a break."""
    return planes[..., :: max(1, planes.shape[-2] // (4 * SIDE)), :]


def _small_grey(picture: Tensor) -> Tensor:
    """A picture (1, C, H, W) as (SIDE, 2 * SIDE)."""
    grey = as_float(_some_rows(picture)).clamp(0, 1).mean(1, keepdim=True)
    return F.adaptive_avg_pool2d(grey, (SIDE, 2 * SIDE))[0, 0]


def _likeness(first: Tensor, second: Tensor) -> float:
    """1 if two pictures are equal. Rows are centred, as a horizon is alike all the way round."""
    first, second = (each - each.mean(-1, keepdim=True) for each in (first, second))
    return float(2 * (first * second).sum() / (first.square().sum() + second.square().sum() + 1e-3))


def _are_circles(halves: Tensor) -> bool:
    """Whether each half (2, S, S) is black in all its corners, and lit in each part of its rim.

    The black bands of a partial sphere leave the top or the bottom of the rim dark.
    """
    u = centres(SIDE, halves)
    radius = torch.hypot(u, u[:, None])
    corners = halves[:, radius > CORNERS]
    rim = (radius > RIM[0]) & (radius < RIM[1])
    v = u[:, None].expand(SIDE, SIDE)
    sectors = [v < -RIM[0], v > RIM[0], v.abs() < u.abs()]
    lit = min(float(half[rim & sector].mean()) for half in halves for sector in sectors)
    return float(corners.quantile(0.95)) < min(DARK_CORNER, lit / 2)


def _are_two_eyes(halves: Tensor) -> bool:
    """Whether the halves (2, S, S) show the same things, and yet don't join up as a sphere's do."""
    joined = torch.cat([*halves], -1)
    steps = (joined - joined.roll(1, -1)).abs().mean(0)
    at_joins = steps[[0, SIDE]].min()
    beside = steps[[1, 2, SIDE - 2, SIDE - 1, SIDE + 1, SIDE + 2, -2, -1]].mean()
    is_broken = at_joins > BREAK_AT_JOIN * beside + 0.005
    is_framed = halves[..., [0, -1]].quantile(0.9) < BLACK_BORDER < halves.median()
    return bool(_likeness(*halves) > HALF_EYES_LIKENESS and (is_broken or is_framed))
