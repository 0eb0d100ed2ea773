"""A video's sound, as blocks of samples with their times."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import av
import numpy as np

from ...runtime.report import Report
from .ambisonics import FIRST_ORDER, Ambisonics
from .containers import Container

BLOCK = 1024  # samples
PRE_ROLL = 0.5  # seconds that are decoded before a trim, so that the decoder has settled
JITTER = 0.005  # seconds by which a container's times may be rounded
AAC_RATES = (8000, 16000, 22050, 24000, 32000, 44100, 48000, 88200, 96000)
USUAL_SAMPLE_RATE = 48000


class Block(NamedTuple):
    """Float `samples` (channels, n), and the second of the footage at which they begin."""

    time: float
    samples: np.ndarray


@dataclass(frozen=True)
class Sound:
    """One track. `blocks(second)` reads it from about that time, at a `rate` that AAC takes."""

    rate: int
    channel_count: int
    blocks: Callable[[float], Iterable[Block]]
    ambisonics: Ambisonics | None = None
    stream: int | None = None  # its index in a file
    codec: str = ""
    language: str = "und"
    is_default: bool = True

    @classmethod
    def of_stream(cls, container: Container, stream: Any, track: bytes) -> "Sound":
        """A file's stream, with the MP4 `track` that describes it, if there is one."""
        codec = stream.codec_context
        rate, count = _aac_rate(codec.sample_rate), codec.layout.nb_channels
        blocks = partial(_decode, container, stream.index, rate)
        return cls(
            rate,
            count,
            blocks,
            Ambisonics.of_track(track, count),
            stream.index,
            codec.codec.canonical_name,
            stream.metadata.get("language", "und"),
            bool(stream.disposition & av.stream.Disposition.default),
        )

    @classmethod
    def of_waveform(cls, waveform: np.ndarray, rate: int) -> "Sound":
        """Samples (channels, n) in memory, which begin with the first frame."""
        from scipy.signal import resample_poly

        samples = resample_poly(waveform, _aac_rate(rate), rate, axis=1).astype(np.float32)
        return cls(_aac_rate(rate), len(samples), partial(_split, samples, _aac_rate(rate)))

    def between(self, start: float, end: float) -> Iterator[Block]:
        """The samples from one second to another, with silence where the track has a gap."""
        done, total = 0, round((end - start) * self.rate)
        for time, samples in self.blocks(start):
            gap = min(round((time - start) * self.rate), total) - done
            if done and abs(gap) < JITTER * self.rate:
                gap = 0
            silence = np.broadcast_to(np.float32(0), (self.channel_count, max(0, gap)))
            parts = [block.samples for block in _split(silence, self.rate)]
            for part in (*parts, samples[:, max(0, -gap) :]):
                if kept := min(part.shape[1], total - done):
                    yield Block(start + done / self.rate, part[:, :kept])
                    done += kept
            if done == total:
                return


def with_assumed_ambisonics(sound: Sound, report: Report) -> Sound:
    """Take four untagged channels for ambisonics, since most editors drop the tag."""
    if sound.ambisonics or sound.channel_count != FIRST_ORDER:
        return sound
    report.doubt(
        "Its four channels of sound have no tag, and are taken for ambisonics in the order W, Y, "
        "Z, X (AmbiX). If they are anything else, convert them first."
    )
    return replace(sound, ambisonics=Ambisonics())


def mixed(blocks: Iterable[Block], matrix_at: Callable[[float], np.ndarray]) -> Iterator[Block]:
    """Mix each block's channels by the matrix of its time, fading from the last one's."""
    previous = None
    for time, samples in blocks:
        matrix = matrix_at(time)
        before = (matrix if previous is None else previous) @ samples
        fade = np.linspace(0, 1, samples.shape[1] + 1)[1:]
        yield Block(time, before + fade * (matrix @ samples - before))
        previous = matrix


def _aac_rate(rate: int) -> int:
    return rate if rate in AAC_RATES else USUAL_SAMPLE_RATE


def _split(samples: np.ndarray, rate: int, start: float = 0) -> Iterator[Block]:
    for first in range(max(0, int(start * rate)), samples.shape[1], BLOCK):
        yield Block(first / rate, samples[:, first : first + BLOCK])


def _decode(container: Container, index: int, rate: int, start: float) -> Iterator[Block]:
    with container.opened() as opened:
        if start > PRE_ROLL:
            opened.seek(round((start - PRE_ROLL) * av.time_base))
        resampler: Any = av.AudioResampler("flt", rate=rate)
        for decoded in opened.decode(opened.streams[index]):
            for frame in resampler.resample(decoded):
                yield Block(frame.time, frame.to_ndarray().reshape(frame.samples, -1).T)
