"""The sink of a clip: how each of its tracks is coded, and which tags are published."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from ...choices import AUTO
from ...frames.frame import Frame
from ...frames.metadata import OpeningView
from ...geometry import Equirect, PartialEquirect
from ...runtime.limits import require_video_size
from ...runtime.progress import Progress
from ...runtime.report import Report
from ...steps.clip import Clip
from ...steps.reprojection import Reprojection
from ...steps.step import key_frame
from ...views.coarse_mask import CoarseMask, grid_rays
from ..publishing import ALL_TAGS, LOCATION_LEFT_OUT, NO_LOCATION, NO_TAGS, fit_range
from .footage import Recording, VideoFile
from .muxing import NewVideo
from .sound import Sound
from .soundtrack import sounds_of
from .spherical import with_tags
from .tracks import Encoder, Track, copied_track, picture_track, sound_track

CRF = {"h264": 18, "hevc": 20}  # at which a second encoding hardly shows
H264_SIDE, H264_PIXELS = 4096, 4096 * 2304  # the most that level 5.2, and so most players, take
COPIED_VIDEO = ("h264", "hevc", "av1", "vp9")
CREDIT_TAGS = ("title", "artist", "author", "copyright", "description", "make", "model")
DATE_TAGS = ("date", "creation_time", "creationdate")
MOST_LOST_OF_VR180 = 1 / 6  # as by a turn of 30°, within which it is being levelled or aimed


@dataclass(frozen=True, kw_only=True)
class VideoPublication:
    """How to save a clip. With the `codec` AUTO and no `crf`, streams are copied if they can be.

    A `view` replaces the clip's own, and `bits` its depth. `notes` are JSON by name.
    """

    codec: str = AUTO
    crf: float | None = None
    bits: int = 0
    tag_360: bool = True
    view: OpeningView | None = None
    camera_tags: str = NO_LOCATION
    notes: Mapping[str, str] = field(default_factory=dict)
    tone_map: bool = True  # what is brighter than white, in place of clipping it
    progress: Progress = iter

    def prepare(self, clip: Clip[Recording], report: Report) -> NewVideo:
        """Choose each track's coding and tags, and say what the file will lack."""
        clip = _cropped_as_its_footage(clip, report)
        frame = key_frame(clip)
        if frame.metadata.packing.faces:
            raise ValueError("A video can't hold six separate faces. Choose cube-strip.")
        if frame.metadata.lookalike and self.tag_360:
            report.doubt(f"No 360 tags: it {frame.metadata.lookalike}")
        into_range = fit_range([frame], not self.tone_map, report)
        picture = self._picture_track(clip.then(into_range), frame, report)
        if self.tag_360:
            described = frame.with_metadata(view=self.view or frame.metadata.view)
            picture = picture._replace(tag=partial(with_tags, described))
        sounds = [_sound_track(clip, sound) for sound in sounds_of(clip, report)]
        return NewVideo([picture, *sounds], self._tags_of(clip.footage, report), self.notes)

    def _picture_track(self, clip: Clip[Recording], frame: Frame, report: Report) -> Track:
        footage = clip.footage
        if isinstance(footage, VideoFile) and self._can_copy(clip, footage):
            report.note("Only tags change, so the picture was copied, with no loss.")
            return copied_track(footage, footage.stream)
        width, height = (max(2, side // 2 * 2) for side in frame.packed_size)
        require_video_size(width, height, "The video", "Ask for a smaller size.")
        is_for_any_player = self.codec == "h264" and not footage.colour.hdr_transfer
        usual_bits = 8 if is_for_any_player else footage.colour.bits
        colour = replace(footage.colour, bits=self.bits or usual_bits)
        codec = self._codec_for(width, height, colour.is_deep, report)
        encoder = Encoder(codec, CRF[codec] if self.crf is None else self.crf)
        depth = 10 if colour.is_deep else 8
        report.note(
            f"Encoded at {width}x{height} in {depth} bits, as {codec}, CRF {encoder.crf:g}."
        )
        return picture_track(clip, (width, height), colour, encoder, self.progress)

    def _can_copy(self, clip: Clip[Recording], footage: VideoFile) -> bool:
        is_as_stored = not footage.quarter_turns and not footage.is_right_eye_first
        is_as_coded = self.codec in (AUTO, footage.codec) and self.bits in (0, footage.colour.bits)
        keeps_coding = is_as_coded and self.crf is None and footage.codec in COPIED_VIDEO
        return clip.is_copy and is_as_stored and keeps_coding

    def _codec_for(self, width: int, height: int, is_deep: bool, report: Report) -> str:
        is_large = max(width, height) > H264_SIDE or width * height > H264_PIXELS
        if not is_large and not is_deep:
            return "h264" if self.codec == AUTO else self.codec
        excess = f"{width}x{height}" if is_large else "10 bits"
        if self.codec == "h264":
            report.doubt(f"Many players can't take H.264 at {excess}. They can take HEVC.")
            return "h264"
        report.note(f"It is HEVC, since many players can't take H.264 at {excess}.")
        return "hevc"

    def _tags_of(self, footage: Recording, report: Report) -> dict[str, str]:
        """The container's credit and date, and its location if that was asked for."""
        if self.camera_tags == NO_TAGS:
            return {}
        named = {name.lower().rpartition(".")[2]: text for name, text in footage.tags.items()}
        tags = {name: text for name, text in named.items() if name in CREDIT_TAGS + DATE_TAGS}
        location = named.get("location") or named.get("iso6709")
        if location and self.camera_tags == ALL_TAGS:
            return tags | {"location": location}
        if location:
            report.note(LOCATION_LEFT_OUT)
        return tags


def _sound_track(clip: Clip[Recording], sound: Sound) -> Track:
    if isinstance(clip.footage, VideoFile) and sound.stream is not None:
        track = copied_track(clip.footage, sound.stream)
    else:
        track = sound_track(sound, clip.start, clip.duration)
    track = track._replace(language=sound.language, is_default=sound.is_default)
    return track._replace(tag=sound.ambisonics.with_tag) if sound.ambisonics else track


def _cropped_as_its_footage(clip: Clip[Recording], report: Report) -> Clip[Recording]:
    """A part of a sphere goes back to that part, if that holds it. VR180 may lose a little."""
    part, frame = key_frame(replace(clip, stages=())).projection, key_frame(clip)
    sphere = frame.projection
    if not isinstance(part, PartialEquirect) or not isinstance(sphere, Equirect):
        return clip
    lost = _share_outside(frame, part)
    is_vr180 = (part.fov, part.vertical_fov) == (180, 180)
    if clip.has_moving_view or lost > (MOST_LOST_OF_VR180 if is_vr180 else 0):
        report.note("It outgrew its crop, so it is a whole sphere, and black where it is empty.")
        return clip
    if lost:
        report.note(f"It stays VR180, which leaves out {lost:.1%} of its picture.")
    is_own_size = sphere == clip.reprojections[0].target
    if not is_own_size:
        width, height = sphere.width * part.fov / 360, sphere.height * part.vertical_fov / 180
        part = replace(part, width=round(width), height=round(height))
    return clip.then(Reprojection(sphere, part, is_copy=is_own_size))


def _share_outside(frame: Frame, part: PartialEquirect) -> float:
    """The share of a sphere's known solid angle that a part doesn't show."""
    known = CoarseMask.of(1 - frame.missing_mask(), 0.5)
    _, _, visibility = part.locate(grid_rays(known.grid))
    return (known - CoarseMask(visibility > 0).grown()).area() / max(known.area(), 1)
