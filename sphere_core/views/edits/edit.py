"""An edit as the compositor is given it: its kind, its pictures and its masks."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

import torch
from torch import Tensor

from ...filters.spatial import Pad, dilate, erode, repeat_edges
from ...geometry import Chart, Equirect


class Kind(Enum):
    """What was done, which decides what is carried back."""

    LIGHT = "light"  # a smooth change of colour, made on the original's own pixels
    OBJECT = "object"  # every changed region, or the one at a named side, with no overall tint
    OTHER = "other"  # every changed region, or the mask if there is one
    REPLACE = "replace"  # a photo, or a fill: all of it or of the mask, whatever lay beneath
    RETOUCH = "retouch"  # all of it or of the mask, of the same scene: highlights that show stay


@dataclass(frozen=True)
class Edit:
    """`after` (1, 3, h, w) is what became of `before`. Both are pictures in the projection `frame`.

    Only a kind that compares the two needs `before`, which has the same size. Masks are
    (1, 1, h, w).
    """

    kind: Kind
    frame: Chart
    after: Tensor
    before: Tensor | None = None
    mask: Tensor | None = None  # the part of `after` to use
    transparency: Tensor | None = None
    is_noisy: bool = False  # as after a codec; else whatever differs at all was edited
    threshold: float = 1  # the significance from which a difference in a noisy return counts
    side: tuple[float, float] | None = None  # the yaw and pitch towards which an object lies
    feather: float = 0  # pixels over which the edges of the view and the mask fade inwards
    match_tone: bool = False
    tone_decay: float = 0  # pixels from the border over which that dies away; 0 is never

    @cached_property
    def chart(self) -> Chart:
        """The projection `frame` at the size of the pictures."""
        height, width = self.after.shape[-2:]
        return replace(self.frame, width=width, height=height)

    @cached_property
    def pad(self) -> Pad:
        """How filters extend the pictures, which is round the seam for a sphere."""
        return self.chart.pad if isinstance(self.chart, Equirect) else repeat_edges

    @cached_property
    def valid_mask(self) -> Tensor:
        """Where the projection has a picture."""
        return self.chart.valid_mask(self.after)

    @cached_property
    def allowed(self) -> Tensor:
        """The part of the picture that may come back, which is all of it or the mask."""
        return self.valid_mask if self.mask is None else self.valid_mask * self.mask

    @cached_property
    def void(self) -> Tensor:
        """Where a masked edit fills pure black, which it must not fade into."""
        if self.mask is None or self.before is None:
            return torch.zeros_like(self.valid_mask)
        black = (self.before == 0).all(1, keepdim=True).to(self.after)
        return dilate(erode(black, 1), 2)
