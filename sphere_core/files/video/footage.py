"""The two kinds of footage: a file that is decoded as it is read, and frames in memory."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial

import av
import torch
from torch import Tensor

from ...filters.spatial import scale
from ...frames.frame import Frame
from ...frames.metadata import Metadata
from ...frames.projections import FrameProjection
from ...geometry import Equirect
from ...geometry.projection import Aimed
from ...runtime.overlap import prefetched
from ...runtime.progress import check_interrupt
from .colour import Colour, to_pixels
from .containers import Container, Timeline
from .sound import Sound

NumberedFrame = tuple[int, av.VideoFrame]


class DamagedFrameError(ValueError):
    """A frame of a file can't be decoded."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Recording:
    """What a sink needs of any footage, beside its frames.

    `sound_axes` is how the axes of its ambisonics lie in those of its frames, and `tags` are its
    container's.
    """

    timeline: Timeline
    colour: Colour = field(default_factory=Colour)
    sounds: Sequence[Sound] = ()
    sound_axes: Aimed = field(default_factory=Aimed)
    tags: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def times(self) -> Sequence[float]:
        """The second at which each frame begins, and then that at which the last one ends."""
        tick = float(self.timeline.time_base)
        return [count * tick for count in self.timeline.ticks]

    def frames(self, numbers: Iterable[int], eye_size: tuple[int, int] | None) -> Iterator[Frame]:
        """Read frames in rising order. With a size, each eye of a sphere is reduced to that."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class VideoFile(Recording):
    """One `stream` of a container, decoded at a `size` after its `quarter_turns` anticlockwise.

    Each frame gets the `projection` and the `metadata`, which also say how its eyes are packed.
    """

    container: Container
    stream: int
    codec: str
    pixel_format: str
    size: tuple[int, int]
    quarter_turns: int = 0
    is_right_eye_first: bool = False
    projection: FrameProjection | None = None
    metadata: Metadata = field(default_factory=Metadata)

    def frames(self, numbers: Iterable[int], eye_size: tuple[int, int] | None) -> Iterator[Frame]:
        to_rgb = self.colour.to_rgb(self.size_for(eye_size))
        converted = ((number, to_rgb(decoded)) for number, decoded in self.decode(numbers))
        for number, rgb in prefetched(converted):
            yield self.frame_of(to_pixels(rgb, self.colour), number, eye_size)

    def size_for(self, eye_size: tuple[int, int] | None) -> tuple[int, int]:
        """The size to which decoded pictures are scaled, before their quarter turns."""
        size = self.metadata.packing.packed_size(*eye_size) if eye_size else self.size
        return (size[1], size[0]) if self.quarter_turns % 2 else size

    def frame_of(self, pixels: Tensor, number: int, eye_size: tuple[int, int] | None) -> Frame:
        """The frame in a picture (1, C, H, W) that was scaled for an `eye_size`."""
        if self.quarter_turns:
            pixels = pixels.rot90(self.quarter_turns, (-2, -1))
        eyes = self.metadata.packing.unpack(pixels)
        eyes = eyes.flip(0) if self.is_right_eye_first else eyes
        projection = Equirect(*eye_size) if eye_size else self.projection
        return Frame(eyes, projection, metadata=replace(self.metadata, frame_number=number))

    def decode(self, numbers: Iterable[int]) -> Iterator[NumberedFrame]:
        """Each frame with its number.

        With a thread for each frame, FFmpeg marks a damaged one only at times. So those threads
        stop at any flaw, and a single one then tells whether the picture has suffered.
        """
        remaining = deque(numbers)
        with suppress(DamagedFrameError):
            yield from self._decode_with(remaining, "AUTO", {"err_detect": "explode"})
        if remaining:
            yield from self._decode_with(remaining, "SLICE", {})

    def _decode_with(
        self, remaining: deque[int], threads: str, options: dict[str, str]
    ) -> Iterator[NumberedFrame]:
        """Use up some frame numbers. Wherever a keyframe lies on the way, that is sought."""
        ticks, keyframes = self.timeline.ticks, self.timeline.keyframes
        with self.container.opened() as opened:
            stream = opened.streams[self.stream]
            stream.codec_context.thread_type, stream.codec_context.options = threads, options
            decoded, upcoming = opened.decode(stream), 0
            while remaining:
                tick = ticks[remaining[0]]
                keyframe = keyframes[bisect_right(keyframes, tick) - 1]
                if keyframe > ticks[upcoming]:
                    opened.seek(keyframe, stream=stream)
                    decoded = opened.decode(stream)
                frame = self._frame_at(tick, keyframe, decoded)
                upcoming = remaining[0] + 1
                yield remaining.popleft(), frame

    def _frame_at(
        self, tick: int, keyframe: int, decoded: Iterator[av.VideoFrame]
    ) -> av.VideoFrame:
        """Decode on to a tick. Damage since its keyframe would spread into that frame."""
        reached = tick
        with suppress(av.FFmpegError):
            for frame in decoded:
                check_interrupt()
                reached = frame.pts or 0
                if reached > tick or (frame.is_corrupt and reached >= keyframe):
                    break
                if frame.pts == tick:
                    return frame
        seconds = float((min(reached, tick) - self.timeline.ticks[0]) * self.timeline.time_base)
        raise DamagedFrameError(
            f"{self.container.name} is damaged at about {seconds:.1f} s, where a frame can't be "
            "decoded. Copy or export it again, or cut that part out."
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class VideoInMemory(Recording):
    """Frames that a model or another node has made."""

    pictures: Sequence[Frame]

    @classmethod
    def at_rate(
        cls, pictures: Sequence[Frame], rate: Fraction, bits: int, sounds: Sequence[Sound] = ()
    ) -> "VideoInMemory":
        """Pictures that follow one another at a `rate`, in frames a second."""
        ticks = list(range(len(pictures) + 1))
        timeline = Timeline(ticks, ticks, 1 / rate.limit_denominator(1001))
        colour = Colour.for_pictures(bits, pictures[0].metadata.hdr_transfer)
        return cls(timeline=timeline, colour=colour, sounds=sounds, pictures=pictures)

    def frames(self, numbers: Iterable[int], eye_size: tuple[int, int] | None) -> Iterator[Frame]:
        for number in numbers:
            frame = self.pictures[number].with_metadata(frame_number=number)
            if eye_size:
                size = torch.Size(eye_size[::-1])
                small = frame.in_floats().map_planes(partial(scale, size=size))
                frame = replace(small, projection=Equirect(*eye_size))
            yield frame
