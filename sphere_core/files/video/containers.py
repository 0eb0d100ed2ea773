"""Open a video's container, and list its frames without decoding them."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av

from ...runtime.limits import MAX_FRAMES
from ...runtime.progress import check_interrupt

# Playlists are left out, since they name other files and hosts.
OPTIONS = {"format_whitelist": "mov,matroska,avi,mpegts"}
SHORTFALL = 0.5  # seconds by which a whole file's packets may end before its stated length
USUAL_FRAME_RATE = 30  # for the length of a last frame that nothing else tells


@dataclass(frozen=True, eq=False)
class Container:
    """A video file, on disk or in memory, and its `name` for messages."""

    source: Path | bytes
    name: str

    def file(self) -> BinaryIO:
        """Its bytes, from the start."""
        return self.source.open("rb") if isinstance(self.source, Path) else io.BytesIO(self.source)

    @contextmanager
    def opened(self) -> Iterator[Any]:
        """PyAV's container. FFmpeg's errors in reading it get a cause and a remedy."""
        # By name, FFmpeg reads a file itself. The prefix keeps any name from being taken for a URL.
        source = f"file:{self.source}" if isinstance(self.source, Path) else self.file()
        try:
            with av.open(source, "r", options=OPTIONS) as container:
                yield container
        except av.FFmpegError as error:
            raise self.damaged(str(error.strerror).lower()) from error

    def damaged(self, cause: str) -> ValueError:
        """The error for a file that can't be read to its end."""
        return ValueError(
            f"{self.name} is cut off, damaged, or no MP4, MOV, MKV or WebM video ({cause}). Copy "
            "or export it again."
        )


@dataclass(frozen=True)
class Timeline:
    """The `ticks` at which a stream's frames begin, and then that at which the last one ends.

    Decoding can begin at any of the `keyframes`, which are ticks too.
    """

    ticks: list[int]
    keyframes: list[int]
    time_base: Fraction
    packet_counts: Counter[int] = field(default_factory=Counter)  # of each of the file's streams

    @classmethod
    def read(cls, container: Container, index: int) -> "Timeline":
        """Read every packet, so that a cut-off file is refused before any slow work."""
        with container.opened() as opened:
            stream = opened.streams[index]
            shown, keyframes, counts, end = {}, [], Counter[int](), 0.0
            for packet in packets_of(opened):
                if packet.is_corrupt:
                    raise container.damaged("a packet is incomplete")
                if packet.pts is not None:
                    end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                counts[packet.stream.index] += 1
                if packet.stream.index != index:
                    continue
                _require_usable(container.name, packet, counts[index])
                if packet.is_keyframe:
                    keyframes.append(packet.pts)
                if keyframes and packet.pts >= keyframes[0] and not packet.is_discard:
                    shown[packet.pts] = packet.duration
            stated = (opened.duration or 0) / av.time_base
            if not shown or end < stated - SHORTFALL:
                raise container.damaged(f"it ends at {end:.1f} of {stated:.1f} s")
            time_base = Fraction(stream.time_base.numerator, stream.time_base.denominator)
        ticks = sorted(shown)
        before_last = (
            ticks[-1] - ticks[-2] if ticks[1:] else round(1 / (USUAL_FRAME_RATE * time_base))
        )
        last = shown[ticks[-1]] or max(1, before_last)
        return cls([*ticks, ticks[-1] + last], sorted(keyframes), time_base, counts)


def packets_of(opened: Any, *streams: Any) -> Iterator[Any]:
    """The packets of some streams or of all, less the empty ones that flush a decoder."""
    for packet in opened.demux(*streams):
        check_interrupt()
        if packet.size:
            yield packet


def _require_usable(name: str, packet: Any, count: int) -> None:
    if packet.pts is None:
        raise ValueError(f"{name} gives its frames no times. Export it as MP4, MOV or MKV.")
    if count > MAX_FRAMES:
        raise ValueError(
            f"{name} has more frames than the limit of {MAX_FRAMES:,}. Cut it into parts first."
        )
