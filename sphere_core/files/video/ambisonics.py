"""Ambisonic sound in ACN order and SN3D scale (AmbiX): its MP4 tag, and how it turns."""

import math
import struct
from dataclasses import dataclass

import numpy as np

from ...geometry.projection import Aimed
from .boxes import Box, find, sample_boxes, with_sample_boxes

FIRST_ORDER = 4  # channels: W, and then Y (left), Z (up) and X (forward)
HEAD_LOCKED = 0x80  # in the tag's type: two more channels are plain stereo
HEADER = ">BBIBBI"  # version, type, order, ordering, normalisation and channels
TO_LEFT = np.diag([-1.0, 1.0, 1.0])  # between (right, up, forward) and (Y, Z, X)


@dataclass(frozen=True)
class Ambisonics:
    """The track's channel that holds each component, and then any two that are head-locked."""

    channels: tuple[int, ...] = (0, 1, 2, 3)
    has_head_locked: bool = False

    @classmethod
    def of_track(cls, track: bytes, channel_count: int) -> "Ambisonics | None":
        """What an MP4 track's `SA3D` box says, if it has one that fits its channels."""
        tag = find(sample_boxes(track), b"SA3D")
        start = struct.calcsize(HEADER)
        if len(tag) < start + 4 * channel_count or channel_count < FIRST_ORDER:
            return None
        kind = struct.unpack_from(HEADER, tag)[1]
        channels = struct.unpack_from(f">{channel_count}I", tag, start)
        has_head_locked = bool(kind & HEAD_LOCKED) or channel_count == FIRST_ORDER + 2
        return cls(channels, has_head_locked) if max(channels) < channel_count else None

    @property
    def order(self) -> int:
        """The highest degree of its spherical harmonics."""
        return math.isqrt(len(self.channels) - 2 * self.has_head_locked) - 1

    def first_order(self) -> "Ambisonics":
        """The layout of what `matrix` gives."""
        count = FIRST_ORDER + 2 * self.has_head_locked
        return Ambisonics(tuple(range(count)), self.has_head_locked)

    def matrix(self, axes: Aimed) -> np.ndarray:
        """The mix (4 or 6, channels) to first order, once the sound's axes lie along `axes`."""
        head_locked = self.channels[-2:] if self.has_head_locked else ()
        mix = np.eye(len(self.channels))[[*self.channels[:FIRST_ORDER], *head_locked]]
        rotation = TO_LEFT @ axes.axes().numpy().T @ TO_LEFT
        mix[1:FIRST_ORDER] = rotation @ mix[1:FIRST_ORDER]
        return mix

    def stereo_matrix(self, axes: Aimed) -> np.ndarray:
        """The mix (2, channels) of two cardioid microphones that point left and right."""
        mix = self.matrix(axes)
        omni, left = mix[:2]
        cardioids: np.ndarray = np.stack([omni + left, omni - left]) / 2
        return cardioids + mix[FIRST_ORDER:] if self.has_head_locked else cardioids

    def with_tag(self, track: bytes) -> bytes:
        """An MP4 sound track with this layout's `SA3D` box."""
        count = len(self.channels)
        header = struct.pack(HEADER, 0, HEAD_LOCKED * self.has_head_locked, self.order, 0, 0, count)
        tag = Box(b"SA3D", header + struct.pack(f">{count}I", *self.channels))
        return with_sample_boxes(
            track, lambda boxes: [*(box for box in boxes if box.kind != tag.kind), tag]
        )
