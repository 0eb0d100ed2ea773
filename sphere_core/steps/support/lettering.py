"""Find lines of text, which no fill can restore, and which pass for shadows."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...filters.spatial import blur, scale
from .chances import SIZE
from .masks import resized
from .network import BLACK, VIEW
from .regions import half_width, parts_of, union, within
from .views import middle_of

# Tuned on one signboard and on rendered text, against 90 floors. Lengths are pixels of an octave.
SHARE = 0.7  # of the view's width that is searched
OCTAVES = (1, 2)  # how far the fine view is reduced, for lines 1° to 5° apart
STROKE, ROW, REGION = 1.5, 2.0, 9.0  # the blurs that hide a stroke, a letter and a line
MIN_ALIGNMENT = 0.6  # the coherence of the rows' direction
MIN_ACROSS = 0.4  # the share of the strokes' energy that crosses the rows. A plank has none.
MIN_CONTRAST = 0.1  # of the logarithm
LINE_GAP = 0.5  # degrees by which lines are joined into a block
THINNEST_BLOCK = 5  # degrees from its middle to its edge. A streak on gravel reaches 3.


def find_lettering(view: Tensor, hidden: np.ndarray) -> np.ndarray:
    """Booleans (h, w) for blocks of text in a fine view (1, 3, H, W), outside what is `hidden`."""
    side = round(SHARE * view.shape[-1])
    levels = (middle_of(view, side).mean(1, keepdim=True) + BLACK).log()
    known = middle_of(torch.from_numpy(resized(hidden, view.shape[-1]) == 0), side)
    lettering = torch.zeros(SIZE, dtype=torch.bool)
    searched = middle_of(lettering, round(SHARE * VIEW.width))
    for step in OCTAVES:
        weights = F.avg_pool2d(known[None, None].float(), step).floor()
        is_text = _is_text(F.avg_pool2d(levels, step), weights)
        searched |= scale(is_text.float(), searched.shape)[0, 0] > 0.5
    parts = parts_of(within(lettering.numpy() & ~hidden, LINE_GAP), least=0)
    blocks = [part for part in parts if half_width(part) >= THINNEST_BLOCK]
    return union(blocks)


def _is_text(levels: Tensor, known: Tensor) -> Tensor:
    """Where log brightness (1, 1, h, w) lies in parallel rows that finer strokes cross."""
    smooth = blur(levels, ROW)
    rows = _structure(smooth - blur(levels, 2 * ROW), known)
    strokes = _structure(levels - blur(levels, STROKE), known)
    length = rows[:, :2].norm(dim=1, keepdim=True)
    agreement = (rows[:, :2] * strokes[:, :2]).sum(1, keepdim=True)
    across = 0.5 - 0.5 * agreement / (length * strokes[:, 2:] + 1e-12)
    variance = blur((levels - smooth).square() * known, REGION)
    is_bold = variance > MIN_CONTRAST**2 * blur(known, REGION)
    is_aligned = length > MIN_ALIGNMENT * rows[:, 2:]
    is_text: Tensor = is_aligned & (across > MIN_ACROSS) & is_bold
    return is_text


def _structure(plane: Tensor, known: Tensor) -> Tensor:
    """The structure tensor (1, 3, h, w): the doubled angle of the gradient, and its energy."""
    down, across = torch.gradient(plane, dim=(2, 3))
    tensor = torch.cat([across**2 - down**2, 2 * down * across, across**2 + down**2], 1)
    return blur(tensor * known, REGION)
