"""Give an outline its margin, and carry it from the nadir's view to the sphere."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...filters.spatial import scale
from ...frames.frame import Frame
from ...geometry import resample
from ...geometry.windows import cap_window
from ...runtime.memory import zeros
from .network import PIXELS_A_DEGREE, VIEW
from .views import FINENESS, nadir_camera

# A margin takes in the halo, the contact shadows and the stitching marks at a support's edge. It
# grows until the mask is `GROWTH` times as large, within these limits. Tuned on 25 real nadirs.
MIN_MARGIN, MAX_MARGIN = 0.3, 2.6  # degrees
GROWTH = 1.8


def resized(plane: np.ndarray, side: int) -> np.ndarray:
    """A square plane of the nadir's view as floats, with so many pixels a side."""
    planes = torch.from_numpy(plane)[None, None].float()
    return scale(planes, torch.Size((side, side)))[0, 0].numpy()


def at_network_size(marked: np.ndarray) -> np.ndarray:
    """Finer booleans of the nadir's view, at the network's size (h, w)."""
    return resized(marked, VIEW.width) > 0.5


def with_margin(support: np.ndarray) -> np.ndarray:
    """A support's booleans, `grown` by the margin that suits its shape."""
    distances = _degrees_from(support)
    near = np.sort(distances[distances <= MAX_MARGIN])
    count = int(GROWTH * np.count_nonzero(near == 0))
    margin = near[count] if count < len(near) else MAX_MARGIN
    widened: np.ndarray = distances <= max(margin, MIN_MARGIN)
    return widened


def grown(marked: np.ndarray, degrees: float) -> np.ndarray:
    """Booleans of the nadir's view with a margin, at `FINENESS` times the network's size."""
    return _degrees_from(marked) <= degrees


def _degrees_from(marked: np.ndarray) -> np.ndarray:
    """The distance of each of the finer pixels from a smooth outline of what is marked."""
    side = FINENESS * VIEW.width
    if not marked.any():
        return np.full((side, side), np.inf)
    is_outside = resized(marked, side) < 0.5
    pixel = 1 / (PIXELS_A_DEGREE * FINENESS)
    distances: np.ndarray = ndimage.distance_transform_edt(is_outside, sampling=pixel)
    return distances


def on_sphere(marked: np.ndarray, frame: Frame) -> Tensor:
    """Fine booleans of the nadir's view as a mask (1, 1, H, W) of a frame."""
    sphere = frame.require_sphere()
    camera = nadir_camera(frame, FINENESS)
    farthest = np.hypot(*(np.argwhere(marked) + 0.5 - len(marked) / 2).T).max() + 2
    window = cap_window(sphere, camera.yaw, camera.pitch, farthest / len(marked) * camera.fov)
    planes = torch.from_numpy(marked)[None, None].float()
    mask = zeros((1, 1, sphere.height, sphere.width), torch.empty(0))
    mask[..., window.rows, window.columns] = (resample(planes, camera, window.chart) > 0.2).float()
    return mask
