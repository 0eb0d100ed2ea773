"""Tell a retouched photograph from another one that has its name."""

from collections.abc import Sequence
from typing import NamedTuple

from torch.nn import functional as F

from ..frames.frame import Frame
from ..runtime.memory import as_float
from .fingerprints import digest_of

GRID = 8, 16  # rows and columns of the difference hash
SAMPLED_WIDTH = 512
# Of 128. Among 90 real panoramas, 99% of pairs differ in 41 or more. Half a stop of exposure, or a
# painted-over nadir and wall, changes at most 20.
MAX_DIFFERENT_BITS = 32
TIME_DIGITS = 4  # too few to give the time away


class Likeness(NamedTuple):
    """A picture's difference hash, and a digest of when it was taken or else an empty text."""

    hash: int
    taken: str

    @classmethod
    def of(cls, frame: Frame) -> "Likeness":
        """Each bit of the hash says whether a cell is brighter than the one to its left."""
        step = max(1, frame.size[0] // SAMPLED_WIDTH)
        small = frame.eye(0).map_planes(lambda planes: planes[..., ::step, ::step])
        grey = as_float(small.screen_values()).clamp(0, 1).mean(1)
        cells = F.adaptive_avg_pool2d(grey, GRID)
        bits = (cells > cells.roll(1, -1)).flatten().tolist()
        time = frame.metadata.tags.text("DateTimeOriginal")
        hashed = sum(bit << place for place, bit in enumerate(bits))
        return cls(hashed, time and digest_of(time)[:TIME_DIGITS])

    def is_among(self, others: Sequence["Likeness"]) -> bool:
        """Whether one of the others looks alike, or alone was taken at the same moment.

        An editor may change either. A time that several share is that of a clock that stood still.
        """
        if self.taken and [other.taken for other in others].count(self.taken) == 1:
            return True
        return any((self.hash ^ other.hash).bit_count() <= MAX_DIFFERENT_BITS for other in others)
