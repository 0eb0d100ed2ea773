"""The tracks of a new MP4 file: each copied, or encoded as its packets are asked for."""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import av
import numpy as np

from ...runtime.progress import Progress
from ...steps.clip import Clip
from .colour import Colour, from_pixels
from .containers import packets_of
from .footage import Recording, VideoFile
from .planes import can_warp_planes, warped_planes
from .sound import BLOCK, Sound

Packets = Iterator[Any]  # of PyAV, in the order of their decoding
ENCODERS = {"h264": "libx264", "hevc": "libx265"}
HEVC_TAG = "hvc1"  # Apple's players refuse the other one.
PRESET = "veryfast"
KEYFRAME_SECONDS = 2  # so that players and editors can seek
REORDERED_FRAMES = 2  # the most by which either encoder's packets run ahead of their pictures
BITS_A_CHANNEL, MOST_BITS_A_SAMPLE = 96_000, 4
LAYOUTS = {1: "mono", 2: "stereo", 3: "3.0", 4: "4.0", 5: "5.0", 6: "5.1", 7: "6.1", 8: "7.1"}
SIX_FULL_CHANNELS = "6.0"  # In 5.1, the fourth channel keeps only its bass.
# These tools swap a band for noise, or for another channel's, and so move an ambisonic source.
EXACT_AAC = {"aac_pns": "0", "aac_is": "0"}


class Encoder(NamedTuple):
    """One of `ENCODERS`, and its constant rate factor, which is lower for a better picture."""

    codec: str
    crf: float
    preset: str = PRESET


class Track(NamedTuple):
    """`add` gives a file a new stream, and yields its packets. `tag` completes its `trak` box."""

    add: Callable[[Any], Packets]
    packet_count: int
    tag: Callable[[bytes], bytes] = bytes
    language: str = "und"
    is_default: bool = True


def copied_track(video: VideoFile, index: int) -> Track:
    """A copy of one of a file's streams, whose times count from the video's first frame."""

    def add(output: Any) -> Packets:
        with video.container.opened() as opened:
            template = opened.streams[index]
            stream = output.add_stream_from_template(template, opaque=True)
            stream.time_base = template.time_base
            if template.codec_context.codec.canonical_name == "hevc":
                stream.codec_context.codec_tag = HEVC_TAG
        return packets(stream)

    def packets(stream: Any) -> Packets:
        with video.container.opened() as opened:
            for packet in packets_of(opened, opened.streams[index]):
                shift = round(video.times[0] / float(packet.time_base))
                packet.pts -= shift
                packet.dts = None if packet.dts is None else packet.dts - shift
                packet.stream = stream
                yield packet

    return Track(add, video.timeline.packet_counts[index])


def picture_track(
    clip: Clip[Recording],
    size: tuple[int, int],
    colour: Colour,
    encoder: Encoder,
    progress: Progress,
) -> Track:
    """A clip's frames, encoded at a size, each for its own time."""
    timeline, numbers = clip.footage.timeline, clip.numbers
    time_base, origin = timeline.time_base, timeline.ticks[numbers.start]
    ticks = [tick - origin for tick in timeline.ticks[numbers.start : numbers.stop + 1]]

    def add(output: Any) -> Packets:
        stream = _video_stream(output, size, frame_rate_of(clip), encoder)
        stream.time_base = stream.codec_context.time_base = time_base
        colour.tag(stream.codec_context)
        return _evenly_delayed(_encoded(stream, coded_frames()), ticks)

    def coded_frames() -> Iterator[av.VideoFrame]:
        if can_warp_planes(clip, size, colour):
            frames = warped_planes(clip, size)
        else:
            frames = _through_rgb(clip, size, colour)
        for tick, coded in zip(progress(ticks[:-1]), frames, strict=True):
            coded.pts, coded.time_base = tick, time_base
            yield coded

    return Track(add, len(clip))


def sound_track(sound: Sound, start: float, duration: float) -> Track:
    """A part of a sound, encoded as AAC."""
    if sound.channel_count not in LAYOUTS:
        raise ValueError(
            f"The sound has {sound.channel_count} channels, and AAC takes {max(LAYOUTS)}. Mix it "
            "down, or tag it as ambisonics."
        )
    layout = LAYOUTS[sound.channel_count]
    if sound.ambisonics and sound.ambisonics.has_head_locked:
        layout = SIX_FULL_CHANNELS

    def add(output: Any) -> Packets:
        options = EXACT_AAC if sound.ambisonics else {}
        stream = output.add_stream("aac", sound.rate, options, layout=layout)
        bit_rate = min(BITS_A_CHANNEL, MOST_BITS_A_SAMPLE * sound.rate)
        stream.codec_context.bit_rate = sound.channel_count * bit_rate
        return _encoded(stream, frames())

    def frames() -> Iterator[av.AudioFrame]:
        for time, samples in sound.between(start, start + duration):
            interleaved = np.ascontiguousarray(samples.T, np.float32).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(interleaved, "flt", layout)
            frame.sample_rate, frame.time_base = sound.rate, Fraction(1, sound.rate)
            frame.pts = round((time - start) * sound.rate)
            yield frame

    return Track(add, math.ceil(duration * sound.rate / BLOCK) + 1)


def frame_rate_of(clip: Clip[Recording]) -> Fraction:
    """A clip's mean number of frames a second."""
    return Fraction(len(clip) / clip.duration).limit_denominator(1001)


def _through_rgb(
    clip: Clip[Recording], size: tuple[int, int], colour: Colour
) -> Iterator[av.VideoFrame]:
    to_coded = colour.from_rgb(size)
    for frame in clip:
        picture = frame.metadata.packing.pack(frame.flattened().display_values())
        yield to_coded(from_pixels(picture, colour))


def _video_stream(output: Any, size: tuple[int, int], rate: Fraction, encoder: Encoder) -> Any:
    options = {"crf": f"{encoder.crf:g}", "preset": encoder.preset}
    is_hevc = encoder.codec == "hevc"
    if is_hevc:
        options["x265-params"] = "log-level=none"
    stream = output.add_stream(ENCODERS[encoder.codec], rate, options)
    codec = stream.codec_context
    codec.width, codec.height = size
    codec.gop_size = max(1, round(KEYFRAME_SECONDS * rate))
    codec.thread_type = "AUTO"  # PyAV's own choice, slices, makes larger files more slowly.
    if is_hevc:
        codec.codec_tag = HEVC_TAG
    return stream


def _encoded(stream: Any, frames: Iterable[Any]) -> Packets:
    for frame in frames:
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _evenly_delayed(packets: Packets, ticks: list[int]) -> Packets:
    """Give packets the frames' own times to be decoded at, less one delay.

    An MP4's length is the sum of those times' steps. With uneven frames, an encoder's fall short.
    """
    starts = ticks[:-1]
    delay = max(start - starts[max(0, k - REORDERED_FRAMES)] for k, start in enumerate(starts))
    for packet, (start, end) in zip(packets, pairwise(ticks), strict=True):
        packet.dts, packet.duration = start - delay, end - start
        yield packet
