"""Give an outline its margin, and carry it from the nadir's view to the sphere."""

from dataclasses import replace

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...filters.spatial import scale
from ...frames.frame import Frame
from ...geometry import resample
from ...geometry.windows import cap_window
from ...runtime.memory import zeros
from .chances import nadir_camera
from .network import PIXELS_A_DEGREE

FINENESS = 3  # a mask's pixels along each of the network's
# A margin takes in the halo, the contact shadows and the stitching marks at a support's edge. It
# grows until the mask is `GROWTH` times as large, within these limits. Tuned on 16 real nadirs.
MIN_MARGIN, MAX_MARGIN = 0.3, 2.6  # degrees
GROWTH = 1.8


def with_margin(support: np.ndarray) -> np.ndarray:
    """A support's booleans (h, w), `grown` by the margin that suits its shape."""
    distances = _degrees_from(support)
    near = np.sort(distances[distances <= MAX_MARGIN])
    count = int(GROWTH * np.count_nonzero(near == 0))
    margin = near[count] if count < len(near) else MAX_MARGIN
    widened: np.ndarray = distances <= max(margin, MIN_MARGIN)
    return widened


def grown(marked: np.ndarray, degrees: float) -> np.ndarray:
    """Booleans (h, w) of the nadir's view, `FINENESS` times as large and with a margin."""
    return _degrees_from(marked) <= degrees


def _degrees_from(marked: np.ndarray) -> np.ndarray:
    """The distance of each of the finer pixels from a smooth outline of what is marked."""
    size = torch.Size(FINENESS * side for side in marked.shape)
    if not marked.any():
        return np.full(size, np.inf)
    is_outside = scale(torch.from_numpy(marked)[None, None].float(), size)[0, 0].numpy() < 0.4
    pixel = 1 / (PIXELS_A_DEGREE * FINENESS)
    distances: np.ndarray = ndimage.distance_transform_edt(is_outside, sampling=pixel)
    return distances


def on_sphere(marked: np.ndarray, frame: Frame) -> Tensor:
    """Booleans of the nadir's view, at any size, as a mask (1, 1, H, W) of a frame."""
    sphere = frame.require_sphere()
    camera = replace(nadir_camera(frame), width=len(marked), height=len(marked))
    farthest = np.hypot(*(np.argwhere(marked) + 0.5 - len(marked) / 2).T).max() + 2
    window = cap_window(sphere, camera.yaw, camera.pitch, farthest / len(marked) * camera.fov)
    planes = torch.from_numpy(marked)[None, None].float()
    mask = zeros((1, 1, sphere.height, sphere.width), torch.empty(0))
    mask[..., window.rows, window.columns] = (resample(planes, camera, window.chart) > 0.2).float()
    return mask
