"""Hide faces and writing beyond recovery.

A blur can be inverted, and one of fixed size leaves large letters readable. So each region is
replaced by one colour, which is all that remains of it, with a soft edge outside the region.
"""

import math
from dataclasses import replace

import numpy as np
import torch
from scipy import ndimage
from scipy.spatial import KDTree
from torch import Tensor
from torch.nn import functional as F

from ..filters.spatial import ramp
from ..frames.frame import Frame
from ..geometry import Equirect
from ..geometry.projection import angles_of, centres
from ..geometry.windows import Window, cap_window
from ..runtime.memory import copy_of
from ..runtime.progress import check_interrupt
from ..runtime.report import Report
from .coarse_mask import cell_areas, connected_parts

MARKED = 0.25  # of a soft mask, from which a pixel is hidden
# Both are shares of a region's size, which is the square root of its solid angle.
SOLID_MARGIN = 0.08  # that is hidden with it, since a detector's outline is tight
SOFT_EDGE = 0.2  # over which the colour then fades out
EDGE_SAMPLES = 8  # of the distance from a region, across its soft edge
COLOUR_SAMPLES = 10_000  # pixels, from which a region's colour is chosen


def hide(frame: Frame, mask: Tensor | None, report: Report) -> Frame:
    """A sphere with each connected region of a mask (eyes, 1, H, W) under its median colour."""
    sphere = frame.require_sphere("The panorama")
    if mask is None or not mask.amax() >= MARKED:
        report.doubt("Nothing was found to hide, so the picture is unchanged.")
        return frame
    original = frame.in_floats().pixels
    pixels, count = copy_of(original), 0
    for source, target, (marked,) in zip(original, pixels, mask >= MARKED, strict=True):
        regions = ndimage.value_indices(connected_parts(marked.numpy()), ignore_value=0)
        count = max(count, len(regions))
        for places in regions.values():
            check_interrupt()
            rows, columns = map(torch.from_numpy, places)
            colour = _median_colour(source, rows, columns)
            window, weight = _surround(sphere, rows, columns)
            weight = weight.round() if frame.encoding.is_data else weight
            faded = window.crop(target).lerp(colour[..., None], weight)
            target[:, window.rows, window.columns] = faded
            target[:, rows, columns] = colour
    report.note(f"Hid {count} region{'s' * (count > 1)}. Check that none was missed.")
    return replace(frame, pixels=pixels).erased()


def _median_colour(picture: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """The colour (3, 1) among some pixels that is nearest to their median, and so no mixture."""
    step = math.ceil(len(rows) / COLOUR_SAMPLES)
    colours = picture[:, rows[::step], columns[::step]]
    distances = (colours - colours.median(1, keepdim=True).values).abs().sum(0)
    return colours[:, distances.argmin(), None]


def _surround(sphere: Equirect, rows: Tensor, columns: Tensor) -> tuple[Window, Tensor]:
    """The window around a region's outline, and the weight (h, w) of its margin and soft edge."""
    pitch = math.pi / sphere.height
    u, v = centres(sphere.width, torch.empty(0)), centres(sphere.height, torch.empty(0))
    area = cell_areas(sphere.directions(u[:1], v))[rows].sum()
    size = pitch * math.sqrt(area)
    solid = SOLID_MARGIN * size + pitch
    reach = solid + SOFT_EDGE * size + pitch

    on_outline = _is_on_outline(rows.numpy(), columns.numpy())
    outline = sphere.directions(u[columns[on_outline]], v[rows[on_outline]])
    centre = F.normalize(outline.mean(0), dim=0)
    radius = float((outline @ centre).amin().clamp(-1, 1).acos()) + reach + pitch
    window = cap_window(sphere, *angles_of(*centre.tolist()), math.degrees(radius))

    shape = window.chart.height, window.chart.width
    step = max(1, SOFT_EDGE * size / pitch / EDGE_SAMPLES)
    down, across = (centres(math.ceil(side / step), u) for side in shape)
    rays = window.chart.directions(across, down[:, None])
    distances, _ = KDTree(outline.numpy()).query(rays.numpy(), distance_upper_bound=2 * reach)
    coarse = torch.from_numpy(distances).float().clamp(max=2 * reach)
    fine = F.interpolate(coarse[None, None], shape, mode="bilinear")[0, 0]
    nearness = 1 - ramp(fine, solid, reach)
    return window, nearness.square() * (3 - 2 * nearness)


def _is_on_outline(rows: np.ndarray, columns: np.ndarray) -> Tensor:
    """Which of a region's pixels (n,) have a neighbour outside it."""
    places = rows - rows.min(), columns - columns.min()
    inside = np.zeros([axis.max() + 1 for axis in places], bool)
    inside[places] = True
    return torch.from_numpy(~ndimage.binary_erosion(inside)[places])
