"""Open a video file as a clip that lies on the sphere, where its tags or its looks say."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
from av.sidedata.sidedata import Type as SideDataType

from ...choices import AUTO
from ...frames.metadata import Metadata
from ...frames.packing import Packing
from ...frames.recognition import SQUEEZED_PAIR, recognise_layout
from ...geometry.projection import NO_TILT, Aimed
from ...runtime.limits import require_video_size
from ...runtime.report import Report
from ...steps.clip import Clip
from ...steps.reprojection import Reprojection
from ...steps.step import key_frame
from .boxes import read_tracks
from .colour import Colour
from .containers import Container, Timeline
from .footage import Recording, VideoFile
from .sound import Sound, with_assumed_ambisonics
from .spherical import EQUIRECT, VR180, Spherical

SPHERE_DATA = SideDataType.SPHERICAL, SideDataType.STEREO3D
CHOOSE_KIND = "with Reproject's source, or convert's --from"


def open_video(container: Container, report: Report, kind: str = AUTO) -> Clip[Recording]:
    """A file's frames. Its 360 tags are followed unless it is said to be another of `KINDS`."""
    if isinstance(container.source, Path) and not container.source.is_file():
        raise FileNotFoundError(f"{container.source} doesn't exist. Check its name and folder.")
    video, tags, stored_size = _probe(container, report)
    packed = replace(video.metadata, packing=Packing(tags.eyes))
    video = replace(video, metadata=packed, is_right_eye_first=tags.is_right_eye_first)
    if kind not in (AUTO, "equirect"):
        return Clip.of(video)
    if kind == "equirect" and tags.projection != EQUIRECT:
        tags = Spherical(eyes=tags.eyes)
    lookalike = tags.projection and _unreadable(tags.projection)
    if not tags.projection:
        tags, lookalike = _recognise(video, report, kind == "equirect")
    if tags.projection != EQUIRECT:
        return Clip.of(replace(video, metadata=replace(packed, lookalike=lookalike)))
    return _on_sphere(replace(video, size=stored_size), tags, report)


def _probe(container: Container, report: Report) -> tuple[VideoFile, Spherical, tuple[int, int]]:
    """A file as flat frames of square pixels, with its tags and the size at which it is stored."""
    with container.file() as file:
        tracks = dict(enumerate(read_tracks(file)))
    with container.opened() as opened:
        stream = _main_stream(opened, container.name)
        timeline = Timeline.read(container, stream.index)
        first = next(opened.decode(stream), None)
        if first is None:
            raise container.damaged("no frame can be decoded")
        if stream.index in tracks:
            tags = Spherical.of_track(tracks[stream.index])
        else:
            tags = Spherical.of_side_data(_side_data(first))
        colour = Colour.of(stream.codec_context, first)
        quarter_turns = round(first.rotation / 90) % 4
        aspect = float(stream.sample_aspect_ratio or 1)
        stored = first.width, first.height
        square = round(first.width * max(1, aspect)), round(first.height / min(1, aspect))
        if quarter_turns % 2:
            stored, square = stored[::-1], square[::-1]
        require_video_size(*square, container.name, "Export it at a smaller size.")
        metadata = Metadata(
            name=Path(container.name).stem,
            bits=16 if colour.is_deep else 8,
            hdr_transfer=colour.hdr_transfer,
        )
        video = VideoFile(
            timeline=timeline,
            colour=colour,
            sounds=_sounds_of(container, opened, tracks, report),
            tags=dict(opened.metadata),
            container=container,
            stream=stream.index,
            codec=stream.codec_context.codec.canonical_name,
            pixel_format=first.format.name,
            size=square,
            quarter_turns=quarter_turns,
            metadata=metadata,
        )
    return video, tags, stored


def _main_stream(opened: Any, name: str) -> Any:
    """The video stream, which is not a cover picture, nor one of two that each hold a lens."""
    is_cover = av.stream.Disposition.attached_pic
    streams = [each for each in opened.streams.video if not each.disposition & is_cover]
    if not streams or streams[0].codec_context is None:
        raise ValueError(f"{name} has no video that can be decoded. Export it as H.264 or HEVC.")
    codecs = filter(None, (each.codec_context for each in streams))
    sizes = [(codec.width, codec.height) for codec in codecs]
    if sizes.count(sizes[0]) > 1:
        raise ValueError(
            f"{name} has two video tracks of one size, as a camera's unstitched file does. Export "
            "it from the camera's own program as an equirectangular MP4."
        )
    require_video_size(*sizes[0], name, "Export it at a smaller size.")
    return streams[0]


def _side_data(frame: av.VideoFrame) -> dict[str, bytes]:
    return {kind.name: bytes(data) for kind in SPHERE_DATA if (data := frame.side_data.get(kind))}


def _sounds_of(
    container: Container, opened: Any, tracks: Mapping[int, bytes], report: Report
) -> list[Sound]:
    """Each sound track that can be decoded."""
    sounds = []
    for stream in opened.streams.audio:
        if stream.codec_context is None or not stream.codec_context.sample_rate:
            report.doubt("A sound track can't be decoded, and is left out.")
            continue
        sound = Sound.of_stream(container, stream, tracks.get(stream.index, b""))
        sounds.append(with_assumed_ambisonics(sound, report))
    if opened.streams.data or opened.streams.subtitles:
        report.note("Its tracks of data or text, which may hold a GPS route, are left out.")
    return sounds


def _recognise(video: VideoFile, report: Report, is_named: bool) -> tuple[Spherical, str]:
    """The tags that a video's key frame calls for, or else why it is taken for no sphere.

    One that `is_named` a sphere is not reported, and its eyes are for its user to choose.
    """
    report = Report() if is_named else report
    frame = recognise_layout(key_frame(Clip.of(video)), report)
    if frame.projection is not None:
        report.note("The video has no 360 tags. It is taken for a whole sphere by its shape.")
        return Spherical(EQUIRECT, frame.metadata.packing.eyes), ""
    if frame.metadata.lookalike == SQUEEZED_PAIR and not is_named:
        report.note("The video has no 360 tags. It looks like a stereo pair, top and bottom.")
        return Spherical(EQUIRECT, "top and bottom"), ""
    shape = (
        f"has no 360 tags, and at {video.size[0]}x{video.size[1]} its shape is no sphere's. Say "
        f"what it is {CHOOSE_KIND}: equirect for a stretched sphere, equirect-180 for VR180, "
        "dual-fisheye for two circles, or equi-angular-cube for YouTube's faces. For a stereo "
        "pair, choose the eye too."
    )
    return Spherical(), frame.metadata.lookalike or shape


def _unreadable(projection: str) -> str:
    return (
        f"is tagged as a {projection}, whose layout is not read from tags. Say what it is "
        f"{CHOOSE_KIND}: equi-angular-cube for YouTube's faces, cube-strip for a plain cube, or "
        "fisheye or equirect-180 for VR180."
    )


def _on_sphere(video: VideoFile, tags: Spherical, report: Report) -> Clip[Recording]:
    """A clip whose first stage undoes the stretch, crop and pose of its equirectangular eyes."""
    packing = Packing(tags.eyes)
    chart = tags.chart(*packing.eye_size(*video.size))
    metadata = replace(video.metadata, packing=packing, view=tags.view)
    aim = tags.aim()
    video = replace(video, projection=chart, metadata=metadata, sound_axes=aim.unmount(Aimed()))
    if tags.bounds == VR180:
        report.note("The video is tagged as VR180.")
    if max(abs(aim.pitch), abs(aim.roll)) > NO_TILT:
        report.note(f"Levelled by its pose tags: pitch {aim.pitch:.1f}°, roll {aim.roll:.1f}°.")
    return Clip.of(video).then(Reprojection.onto_sphere(chart, aim))
