"""Tell the frames of a clip from a batch of separate pictures."""

from torch import Tensor
from torch.nn import functional as F

COARSE = (8, 16)  # rows and columns, on which a frame's motion is under one cell
# Tuned on four real clips, which reach 0.02 with every fourth frame, and on each five in a row of
# 53 different panoramas, which start at 0.56.
MAX_FRAME_CHANGE = 0.25


def frame_change(pictures: Tensor) -> float:
    """How much each of the pictures (N, C, H, W) differs from the last: 1 less their correlation.

    It is 0 for copies, and about 1 for unrelated scenes. Each row's mean is taken out first, since
    all panoramas have a sky above a ground.
    """
    coarse = F.adaptive_avg_pool2d(pictures, COARSE)
    contrast = coarse - coarse.mean(-1, keepdim=True)
    change = contrast.diff(dim=0).square().mean()
    return float(change / (2 * contrast.square().mean()).clamp(min=1e-12))


def is_clip(pictures: Tensor) -> bool:
    """Whether each picture follows from the last: it is much the same, but no copy."""
    return 0 < frame_change(pictures) < MAX_FRAME_CHANGE
