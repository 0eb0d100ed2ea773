"""Interleave some tracks into an MP4 file, with its index at the front."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import av

from .boxes import rewrite_tracks
from .tracks import Track

# The most that the index takes: for its fixed boxes and our tags, a container's tag, and a packet.
FIXED_BYTES, BYTES_A_TAG, BYTES_A_PACKET = 8192, 64, 48


@dataclass(frozen=True)
class NewVideo:
    """A file that is ready to be written once. `notes` are JSON by name, which the canvas opens."""

    tracks: Sequence[Track]
    tags: Mapping[str, str] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, path: Path) -> None:
        """Fill the file at a path, as a `Writer` does."""
        self._mux(f"file:{path}")
        with path.open("r+b") as file:
            rewrite_tracks(file, [track.tag for track in self.tracks])

    def write(self, file: BinaryIO) -> None:
        """Fill an empty file in memory."""
        self._mux(file)
        rewrite_tracks(file, [track.tag for track in self.tracks])

    def _mux(self, file: str | BinaryIO) -> None:
        metadata = {**self.tags, **self.notes}
        room = FIXED_BYTES + BYTES_A_PACKET * sum(track.packet_count for track in self.tracks)
        room += sum(BYTES_A_TAG + len(ascii(name + text)) for name, text in metadata.items())
        options = {"moov_size": str(room), "movflags": "use_metadata_tags" if self.notes else "0"}
        with av.open(file, "w", "mp4", container_options=options) as output:
            output.metadata.update(metadata)
            streams = [track.add(output) for track in self.tracks]
            for stream, track in zip(output.streams, self.tracks, strict=True):
                stream.metadata["language"] = track.language
                stream.disposition = int(track.is_default)  # type: ignore[assignment]  # as PyAV 16 needs
            for packet in heapq.merge(*streams, key=_decoding_time):
                output.mux(packet)


def _decoding_time(packet: Any) -> float:
    return float((packet.pts if packet.dts is None else packet.dts) * packet.time_base)
