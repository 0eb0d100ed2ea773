"""The two kinds of footage: a file that is decoded as it is read, and frames in memory."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial

import av
import torch

from ...filters.spatial import scale
from ...frames.frame import Frame
from ...frames.metadata import Metadata
from ...frames.projections import FrameProjection
from ...geometry import Equirect
from ...geometry.projection import Aimed
from ...runtime.progress import check_interrupt
from .colour import Colour, to_pixels
from .containers import Container, Timeline
from .sound import Sound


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
    size: tuple[int, int]
    quarter_turns: int = 0
    is_right_eye_first: bool = False
    projection: FrameProjection | None = None
    metadata: Metadata = field(default_factory=Metadata)

    def frames(self, numbers: Iterable[int], eye_size: tuple[int, int] | None) -> Iterator[Frame]:
        packing = self.metadata.packing
        size = packing.packed_size(*eye_size) if eye_size else self.size
        size = (size[1], size[0]) if self.quarter_turns % 2 else size
        to_rgb = self.colour.to_rgb(size)
        projection = Equirect(*eye_size) if eye_size else self.projection
        for number, decoded in self._decode(numbers):
            pixels = to_pixels(to_rgb(decoded), self.colour)
            if self.quarter_turns:
                pixels = pixels.rot90(self.quarter_turns, (-2, -1))
            eyes = packing.unpack(pixels)
            eyes = eyes.flip(0) if self.is_right_eye_first else eyes
            yield Frame(eyes, projection, metadata=replace(self.metadata, frame_number=number))

    def _decode(self, numbers: Iterable[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        """Each frame with its number. Wherever a keyframe lies on the way to it, that is sought."""
        ticks, keyframes = self.timeline.ticks, self.timeline.keyframes
        with self.container.opened() as opened:
            stream = opened.streams[self.stream]
            stream.codec_context.thread_type = "AUTO"
            decoded, upcoming = opened.decode(stream), 0
            for number in numbers:
                keyframe = keyframes[bisect_right(keyframes, ticks[number]) - 1]
                if keyframe > ticks[upcoming]:
                    opened.seek(keyframe, stream=stream)
                    decoded = opened.decode(stream)
                yield number, self._frame_at(ticks[number], decoded)
                upcoming = number + 1

    def _frame_at(self, tick: int, decoded: Iterator[av.VideoFrame]) -> av.VideoFrame:
        for frame in decoded:
            check_interrupt()
            if frame.pts == tick and not frame.is_corrupt:
                return frame
            if frame.pts is None or frame.pts >= tick:
                break
        seconds = float((tick - self.timeline.ticks[0]) * self.timeline.time_base)
        raise self.container.damaged(f"its frame at {seconds:.2f} s can't be decoded")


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
