"""The adapters between ComfyUI's VIDEO and clips. Nothing is decoded until it is saved or shown."""

import io as streams
import json
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO
from weakref import WeakKeyDictionary

import numpy as np
import torch
from comfy_api.latest import Input, InputImpl, Types, io

from ...sphere_core.choices import AUTO, CODECS
from ...sphere_core.files.atomic import write_files
from ...sphere_core.files.video.containers import Container
from ...sphere_core.files.video.footage import Recording, VideoInMemory
from ...sphere_core.files.video.reading import open_video
from ...sphere_core.files.video.sound import Sound, with_assumed_ambisonics
from ...sphere_core.files.video.soundtrack import sounds_of
from ...sphere_core.files.video.tracks import frame_rate_of
from ...sphere_core.files.video.writing import VideoPublication
from ...sphere_core.runtime.limits import require_room
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.clip import INSTANT, Clip
from ...sphere_core.steps.step import key_frame
from .frames import frames_of, image_of
from .info import Info
from .offloading import frame_on_best_device
from .progress import noted, progress

Video = Input.Video
PICTURE_OR_VIDEO = io.MatchType.Template("picture", [io.Image, io.Video])
_opened = WeakKeyDictionary[Any, dict[str, tuple[Clip[Recording], Report]]]()  # by VIDEO and kind


def matched_input(name: str, tooltip: str, optional: bool = False) -> io.Input:
    """An IMAGE or a VIDEO, whose type the node's `matched_output` takes."""
    return io.MatchType.Input(name, PICTURE_OR_VIDEO, optional=optional, tooltip=tooltip)


def matched_output(name: str, is_output_list: bool = False) -> io.Output:
    """An IMAGE for an IMAGE, and a VIDEO for a VIDEO."""
    return io.MatchType.Output(PICTURE_OR_VIDEO, display_name=name, is_output_list=is_output_list)


def either_input(name: str, tooltip: str) -> io.Input:
    """An IMAGE or a VIDEO, for a node that passes neither on."""
    return io.MultiType.Input(name, [io.Image, io.Video], tooltip=tooltip)


class LazyVideo(Video):  # type: ignore[misc, valid-type]
    """A clip as a VIDEO. ComfyUI's own Save Video writes it with its 360 tags and its sound."""

    def __init__(self, clip: Clip[Recording]) -> None:
        self.clip = clip

    def get_components(self) -> Any:
        """All the frames at once, and the first sound track."""
        clip = self.clip
        require_room(len(clip), *self.get_dimensions())
        audio = None
        for sound in sounds_of(clip, Report())[:1]:
            blocks = [
                each.samples for each in sound.between(clip.start, clip.start + clip.duration)
            ]
            waveform = np.concatenate([np.empty((sound.channel_count, 0)), *blocks], 1)
            audio = {
                "waveform": torch.from_numpy(waveform).float()[None],
                "sample_rate": sound.rate,
            }
        return Types.VideoComponents(image_of([*progress(clip)]), self.get_frame_rate(), audio)

    def save_to(
        self,
        path: str | BinaryIO,
        format: str = AUTO,
        codec: str = AUTO,
        metadata: dict[str, Any] | None = None,
        bit_depth: int | None = None,
        crf: float | None = None,
        **_: object,
    ) -> None:
        """Write an MP4. Later versions of ComfyUI pass more keywords."""
        format, codec = (getattr(choice, "value", choice) for choice in (format, codec))
        if format not in (AUTO, "mp4") or codec not in CODECS:
            raise ValueError("A 360 video is saved as mp4, in h264 or hevc. Choose those, or auto.")
        notes = {name: json.dumps(graph) for name, graph in (metadata or {}).items()}
        publication = VideoPublication(
            codec=codec, crf=crf, bits=bit_depth or 0, notes=notes, progress=progress
        )
        report = Report()
        video = publication.prepare(self.clip, report)
        if isinstance(path, str | Path):
            write_files({Path(path): video}, replace=True)  # The caller has chosen a free name.
        else:
            video.write(path)
        noted(report.lines)

    def as_trimmed(
        self,
        start_time: float | None = None,
        duration: float | None = None,
        strict_duration: bool = False,
    ) -> "LazyVideo | None":
        """A part of it. A negative start counts from the end."""
        start, duration, whole = start_time or 0, duration or 0, self.clip.duration
        start = max(0, whole + start) if start < 0 else start
        if strict_duration and start + duration > whole + INSTANT:
            return None
        return LazyVideo(self.clip.trimmed(start, duration))

    def get_dimensions(self) -> tuple[int, int]:
        return key_frame(self.clip).packed_size

    def get_bit_depth(self) -> int:
        return self.clip.footage.colour.bits

    def get_duration(self) -> float:
        return self.clip.duration

    def get_frame_count(self) -> int:
        return len(self.clip)

    def get_frame_rate(self) -> Fraction:
        return frame_rate_of(self.clip)

    def get_container_format(self) -> str:
        return "mp4"


def clip_of(
    video: Any, report: Report, kind: str = AUTO, info: Info | None = None
) -> Clip[Recording]:
    """The clip of any VIDEO. A file's tags are followed unless it is said to be another `kind`."""
    if isinstance(video, InputImpl.VideoFromComponents) and info:
        return _clip_in_memory(video, info, report)
    if info:
        report.doubt("The info wire was not used: a video file says for itself what it is.")
    if isinstance(video, LazyVideo):
        return video.clip
    known = _opened.setdefault(video, {})
    if kind not in known:
        own = Report()
        is_in_memory = isinstance(video, InputImpl.VideoFromComponents)
        clip = (
            _clip_in_memory(video, None, own) if is_in_memory else _clip_of_file(video, kind, own)
        )
        known[kind] = clip, own
    clip, own = known[kind]
    report.extend(own)
    return clip


def _clip_of_file(video: Any, kind: str, report: Report) -> Clip[Recording]:
    source = video.get_stream_source()
    if isinstance(source, streams.BytesIO):
        container = Container(source.getvalue(), "video")
    else:
        container = Container(Path(source), Path(source).name)
    clip = open_video(container, report, kind).trimmed(*video.get_active_trim_window())
    return clip.offloaded(frame_on_best_device)


def _clip_in_memory(video: Any, info: Info | None, report: Report) -> Clip[Recording]:
    parts = video.get_components()
    frames = frames_of(parts.images, "The video", info=info, report=report)
    sounds = []
    if parts.audio:
        waveform = parts.audio["waveform"][0].float().cpu().numpy()
        sound = Sound.of_waveform(waveform, int(parts.audio["sample_rate"]))
        sounds.append(with_assumed_ambisonics(sound, report))
    rate, bits = Fraction(parts.frame_rate), video.get_bit_depth()
    clip = Clip[Recording].of(VideoInMemory.at_rate(frames, rate, bits, sounds))
    return clip.offloaded(frame_on_best_device)
