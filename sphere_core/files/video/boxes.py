"""The boxes of an MP4 or QuickTime file (ISO/IEC 14496-12), as far as 360 tags need them."""

import io
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import BinaryIO, NamedTuple

FIRST_KINDS = (b"ftyp", b"moov", b"mdat", b"wide", b"free")  # with which a file may begin
TO_SAMPLE_ENTRIES = (b"mdia", b"minf", b"stbl", b"stsd")
TABLE_FIELDS = 8  # bytes of `stsd` before its first entry
VIDEO_FIELDS = 78  # bytes of a video's sample entry before its boxes
SOUND_FIELDS = {1: 44, 2: 64}  # the same for QuickTime's later versions of a sound's
PLAIN_SOUND_FIELDS = 28
VIDEO = b"vide"
MAX_INDEX_BYTES = 2**28  # A day at 60 frames a second takes half of that.


class Box(NamedTuple):
    """A box's four letters, and all that follows its header."""

    kind: bytes
    content: bytes

    def __bytes__(self) -> bytes:
        return struct.pack(">I4s", 8 + len(self.content), self.kind) + self.content


class Span(NamedTuple):
    """Where a box lies: its header from `start`, and its content from `inside` to `end`."""

    kind: bytes
    start: int
    inside: int
    end: int


def spans(file: BinaryIO) -> Iterator[Span]:
    """The outermost boxes of a file. The last may end beyond it, if it was cut off."""
    start, length = 0, file.seek(0, io.SEEK_END)
    while start + 8 <= length:
        file.seek(start)
        size, kind = struct.unpack(">I4s", file.read(8))
        if size == 1:
            size = int.from_bytes(file.read(8), "big")
        elif size == 0:
            size = length - start
        if size < 8:
            return
        yield Span(kind, start, file.tell(), start + size)
        start += size


def parse(content: bytes) -> list[Box]:
    """The boxes that lie one after another in some bytes."""
    return [Box(span.kind, content[span.inside : span.end]) for span in spans(io.BytesIO(content))]


def joined(boxes: Iterable[Box]) -> bytes:
    """Undo `parse`."""
    return b"".join(map(bytes, boxes))


def find(content: bytes, *kinds: bytes) -> bytes:
    """The content of the first box of each kind within the one before. It is empty if none is."""
    for kind in kinds:
        content = next((box.content for box in parse(content) if box.kind == kind), b"")
    return content


def read_tracks(file: BinaryIO) -> list[bytes]:
    """The content of each `trak`, in the order of the streams. Another format has none."""
    file.seek(4)
    if file.read(4) not in FIRST_KINDS:
        return []
    index = next((span for span in spans(file) if span.kind == b"moov"), None)
    if index is None or index.end - index.inside > MAX_INDEX_BYTES:
        return []
    file.seek(index.inside)
    boxes = parse(file.read(index.end - index.inside))
    return [box.content for box in boxes if box.kind == b"trak"]


def sample_boxes(track: bytes) -> bytes:
    """The boxes in a track's first sample entry, which describe its coding."""
    entries = parse(find(track, *TO_SAMPLE_ENTRIES)[TABLE_FIELDS:])
    return entries[0].content[_fields_of(track, entries[0]) :] if entries else b""


def with_sample_boxes(track: bytes, change: Callable[[list[Box]], list[Box]]) -> bytes:
    """A track whose first sample entry has other boxes."""

    def change_table(table: bytes) -> bytes:
        entry, *others = parse(table[TABLE_FIELDS:])
        fields = _fields_of(track, entry)
        content = entry.content[:fields] + joined(change(parse(entry.content[fields:])))
        return table[:TABLE_FIELDS] + joined([Box(entry.kind, content), *others])

    return _rewritten(track, TO_SAMPLE_ENTRIES, change_table)


def rewrite_tracks(file: BinaryIO, changes: Sequence[Callable[[bytes], bytes]]) -> None:
    """Change each track in place. The index grows into the `free` box after it: no data moves."""
    outermost = list(spans(file))
    place = [span.kind for span in outermost].index(b"moov")
    index, room = outermost[place : place + 2]
    file.seek(index.inside)
    remaining = iter(changes)
    boxes = [
        Box(box.kind, next(remaining)(box.content)) if box.kind == b"trak" else box
        for box in parse(file.read(index.end - index.inside))
    ]
    rewritten = bytes(Box(b"moov", joined(boxes)))
    spare = room.end - index.start - len(rewritten)
    if room.kind != b"free" or spare < 8:
        raise RuntimeError("The video's index has no room for its 360 tags.")
    file.seek(index.start)
    file.write(rewritten + bytes(Box(b"free", bytes(spare - 8))))


def _fields_of(track: bytes, entry: Box) -> int:
    if find(track, b"mdia", b"hdlr")[8:12] == VIDEO:
        return VIDEO_FIELDS
    version = int.from_bytes(entry.content[8:10], "big")
    return SOUND_FIELDS.get(version, PLAIN_SOUND_FIELDS)


def _rewritten(content: bytes, kinds: Sequence[bytes], change: Callable[[bytes], bytes]) -> bytes:
    if not kinds:
        return change(content)
    return joined(
        Box(box.kind, _rewritten(box.content, kinds[1:], change)) if box.kind == kinds[0] else box
        for box in parse(content)
    )
