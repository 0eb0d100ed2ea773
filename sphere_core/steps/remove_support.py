"""Remove the tripod, pole, mount or hand that held the camera."""

from dataclasses import dataclass
from functools import reduce

from torch import Tensor

from ..filters.spatial import scale
from ..frames.frame import Frame
from ..runtime.report import Report
from .heal import Heal, disc_mask
from .step import Source, Transform, key_frame, sample_frames, unchanged
from .support.finding import find_support, support_beyond

SAMPLED_FRAMES = 5  # of a clip, in which a hand may move


@dataclass(frozen=True)
class RemoveSupport:
    """Find the support and its thin shadow, and heal them together with any `mask`.

    With a `radius`, heal all within those degrees of the camera's nadir instead, and say if the
    support reaches farther. `mask` and `avoid` are `Heal`'s.
    """

    radius: float | None = None
    mask: Tensor | None = None
    avoid: Tensor | None = None

    def fit(self, frames: Source, report: Report) -> "Removal":
        """Find one outline for both eyes and all frames of a clip, from a few of those frames."""
        samples = sample_frames(frames, SAMPLED_FRAMES)
        key = key_frame(samples)
        sphere = key.require_sphere("The picture to heal")
        if self.radius is not None:
            disc = disc_mask(sphere, key.metadata.nadir(), self.radius)
            return self._heal(disc, support_beyond(self.radius, samples, report), frames, report)
        support = find_support(samples, report)
        removal = self._heal(support.mask if support else None, None, frames, report)
        if support:
            support.check_removal(removal(key), report)
        return removal

    def _heal(
        self, found: Tensor | None, rest: Tensor | None, frames: Source, report: Report
    ) -> "Removal":
        """Fill what was `found` and the user's mask, and copy nothing from the support's `rest`."""
        mask = union_of(self.mask, found)
        if mask is None:
            return Removal(unchanged, None)
        transform = Heal(mask, avoid=union_of(self.avoid, rest)).fit(frames, report)
        return Removal(transform, mask)


@dataclass(frozen=True)
class Removal:
    """A fitted `RemoveSupport`, with the `mask` (eyes or 1, 1, H, W) of all that it fills."""

    transform: Transform
    mask: Tensor | None

    def __call__(self, frame: Frame) -> Frame:
        return self.transform(frame)


def union_of(*masks: Tensor | None) -> Tensor | None:
    """What any of some masks (eyes or 1, 1, H, W) marks, at the last one's size."""
    marked = [mask for mask in masks if mask is not None]
    if len(marked) < 2:
        return marked[0] if marked else None
    size = marked[-1].shape[-2:]
    return reduce(Tensor.maximum, (scale(mask.float().cpu(), size) for mask in marked))
