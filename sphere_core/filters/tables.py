"""Curves as look-up tables. A CPU reads one three times as fast as it computes the sRGB curve."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

DROPPED_BITS = 9  # of a float's 23, which rounds it by at most 1 part in 32,768


@dataclass(frozen=True, eq=False)
class Tabulated:
    """A `curve` of single floats, read from a table that their leading bits index.

    The entries are spaced evenly within each octave from `least` to `most`, which are powers of
    two. A value below that range counts as 0, and one above it as `most`. NaN gives either end.
    """

    curve: Callable[[Tensor], Tensor]
    least: float
    most: float
    _tables: dict[torch.device, Tensor] = field(default_factory=dict, init=False)

    def __call__(self, values: Tensor) -> Tensor:
        """The curve at the nearest entry to each of some values."""
        first, last = _bits_of(self.least), _bits_of(self.most)
        bits = values.float().view(torch.int32).clamp(first, last).contiguous()
        half_step = 1 << (DROPPED_BITS - 1)
        entries = bits.sub_(first - half_step).bitwise_right_shift_(DROPPED_BITS)
        return self._table(values.device).index_select(0, entries.flatten()).view(values.shape)

    def _table(self, device: torch.device) -> Tensor:
        if device not in self._tables:
            ends = _bits_of(self.least), _bits_of(self.most) + 1
            values = torch.arange(*ends, 1 << DROPPED_BITS, dtype=torch.int32).view(torch.float32)
            values[0] = 0
            self._tables[device] = self.curve(values).to(device)
        return self._tables[device]


def _bits_of(value: float) -> int:
    return int(np.float32(value).view(np.int32))
