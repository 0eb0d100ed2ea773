"""Google's spherical video tags, V1 and V2, which say where a video's picture lies."""

import re
import struct
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...frames.frame import Frame
from ...frames.metadata import OpeningView
from ...geometry import Equirect, PartialEquirect
from ...geometry.projection import Aimed
from ..gpano import (
    CROP_TAGS,
    STEREO_MODE,
    STEREO_MODES,
    VIEW_FOV,
    Crop,
    find_eyes,
    find_view,
    number,
    pose_tags,
)
from .boxes import Box, find, joined, parse, sample_boxes, with_sample_boxes

EQUIRECT = "equirectangular"
SOFTWARE = "omnipano"
V1_ID = uuid.UUID("ffcc8263-f855-4a93-8814-587a02521fdd").bytes
V1_TAG = re.compile(r"<GSpherical:(\w+)>\s*([^<\s]*)")
V1_START = (
    '<?xml version="1.0"?><rdf:SphericalVideo '
    'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    'xmlns:GSpherical="http://ns.google.com/videos/1.0/spherical/">'
)
VERSION = bytes(4)  # with which a full box begins
DEGREE, WHOLE_SIDE = 2**16, 2**32 - 1  # in the fixed points of a pose, and of a crop
V2_PROJECTIONS = {b"equi": EQUIRECT, b"cbmp": "cube map", b"mshp": "mesh"}
V2_EYES = {1: "top and bottom", 2: "left and right", 4: "left and right"}
RIGHT_EYE_FIRST = 4
# FFmpeg's numbers, in AVSphericalProjection and AVStereo3DType.
FFMPEG_PROJECTIONS = {0: EQUIRECT, 1: "cube map", 2: EQUIRECT, 3: EQUIRECT, 4: "", 5: "fisheye"}
FFMPEG_EYES = {1: "left and right", 2: "top and bottom"}
FFMPEG_HALF_SPHERE = 3


class Bounds(NamedTuple):
    """The shares of the whole sphere's picture that are cropped from each side."""

    top: float = 0.0
    bottom: float = 0.0
    left: float = 0.0
    right: float = 0.0

    @classmethod
    def of(cls, crop: Crop) -> "Bounds":
        """The bounds of a crop in pixels."""
        bottom = crop.full_height - crop.top - crop.height
        right = crop.full_width - crop.left - crop.width
        vertical = (max(0, rows) / crop.full_height for rows in (crop.top, bottom))
        return cls(
            *vertical, *(max(0, columns) / crop.full_width for columns in (crop.left, right))
        )

    @classmethod
    def of_fixed_point(cls, *crops: int) -> "Bounds":
        """The bounds that V2 stores. Programs round a quarter up or down."""
        return cls(*(round(crop / WHOLE_SIDE, 6) for crop in crops))


VR180 = Bounds(left=0.25, right=0.25)


@dataclass(frozen=True)
class Spherical:
    """What a video track's tags say. With no `projection`, they declare no sphere.

    The `pose` is the aim of the picture's own axes in the world.
    """

    projection: str = ""
    eyes: str | None = None  # one of `BOTH_EYES`
    is_right_eye_first: bool = False
    bounds: Bounds = field(default_factory=Bounds)
    pose: Aimed = field(default_factory=Aimed)
    view: OpeningView | None = None

    @classmethod
    def of_track(cls, track: bytes) -> "Spherical":
        """The tags of an MP4 track. V2 overrules V1."""
        tags, boxes = _read_v1(track), sample_boxes(track)
        if stereo := find(boxes, b"st3d")[4:5]:
            is_right_eye_first = stereo[0] == RIGHT_EYE_FIRST
            tags = replace(tags, eyes=V2_EYES.get(stereo[0]), is_right_eye_first=is_right_eye_first)
        projection = find(boxes, b"sv3d", b"proj")
        names = [V2_PROJECTIONS[kind] for kind, _ in parse(projection) if kind in V2_PROJECTIONS]
        if not names:
            return tags
        angles = struct.unpack_from(">4x3i", find(projection, b"prhd").ljust(16, b"\0"))
        crops = struct.unpack_from(">4x4I", find(projection, b"equi").ljust(20, b"\0"))
        bounds = Bounds.of_fixed_point(*crops)
        return replace(tags, projection=names[0], bounds=bounds, pose=_pose_of(*angles))

    @classmethod
    def of_side_data(cls, side_data: Mapping[str, bytes]) -> "Spherical":
        """The tags that FFmpeg gives with a decoded frame, by the names of their types."""
        layout, is_inverted = struct.unpack_from("=2i", side_data.get("STEREO3D", bytes(8)))
        tags = cls(eyes=FFMPEG_EYES.get(layout), is_right_eye_first=bool(is_inverted & 1))
        if "SPHERICAL" not in side_data:
            return tags
        kind, *angles, left, top, right, bottom = struct.unpack_from(
            "=4i4I", side_data["SPHERICAL"]
        )
        bounds = Bounds.of_fixed_point(top, bottom, left, right)
        return replace(
            tags,
            projection=FFMPEG_PROJECTIONS.get(kind, "projection of an unknown kind"),
            bounds=VR180 if kind == FFMPEG_HALF_SPHERE else bounds,
            pose=_pose_of(*angles),
        )

    def chart(self, width: int, height: int) -> Equirect | PartialEquirect:
        """The projection of an equirectangular eye of this size, in its own axes."""
        top, bottom, left, right = self.bounds
        if not any(self.bounds):
            return Equirect(width, height)
        across, down = round(360 * (1 - left - right), 4), round(180 * (1 - top - bottom), 4)
        return PartialEquirect(width, height, across, down, round(90 * (bottom - top), 4))

    def aim(self) -> Aimed:
        """How the axes of `chart` lie in the world."""
        yaw = round(180 * (self.bounds.left - self.bounds.right), 4)
        return self.pose.mount(Aimed(yaw=yaw)) if yaw else self.pose


def is_taggable(frame: Frame) -> bool:
    """Whether spherical tags can describe a frame's projection."""
    return isinstance(frame.projection, Equirect | PartialEquirect)


def with_tags(frame: Frame, track: bytes) -> bytes:
    """An MP4 video track with the tags that are true of its frames, such as this one."""
    crop = Crop.of(frame.projection, *frame.size) if is_taggable(frame) else None
    eyes = frame.metadata.packing.eyes
    own = []
    if eyes or crop:
        mode = next((mode for mode, name in V2_EYES.items() if name == eyes), 0)
        own.append(Box(b"st3d", VERSION + bytes([mode])))
    if crop:
        own.append(_v2_projection(Bounds.of(crop)))

    def insert(boxes: list[Box]) -> list[Box]:
        codec, *others = (box for box in boxes if box.kind not in (b"st3d", b"sv3d"))
        return [codec, *own, *others]

    track = with_sample_boxes(track, insert)
    return track + bytes(_v1_box(crop, eyes, frame.metadata.view)) if crop else track


def _pose_of(yaw: int, pitch: int, roll: int) -> Aimed:
    """V2 counts its yaw anticlockwise as seen from above, and so to the left."""
    return Aimed(yaw=-yaw / DEGREE, pitch=pitch / DEGREE, roll=roll / DEGREE)


def _read_v1(track: bytes) -> Spherical:
    texts = [text for kind, text in parse(track) if kind == b"uuid" and text.startswith(V1_ID)]
    tags = dict(V1_TAG.findall(b"".join(texts).decode(errors="replace")))
    if tags.get("Spherical", "").lower() != "true":
        return Spherical()
    crop = Crop(*(round(number(tags, name) or 0) for name in CROP_TAGS))
    is_cropped = min(crop.full_width, crop.full_height, crop.width, crop.height) > 0
    return Spherical(
        EQUIRECT,
        find_eyes(tags.get(STEREO_MODE, "").lower()),
        bounds=Bounds.of(crop) if is_cropped else Bounds(),
        view=find_view(tags),
    )


def _v1_box(crop: Crop, eyes: str | None, view: OpeningView | None) -> Box:
    tags = {"Spherical": "true", "Stitched": "true", "StitchingSoftware": SOFTWARE}
    tags |= {"ProjectionType": EQUIRECT, STEREO_MODE: STEREO_MODES[eyes] if eyes else "mono"}
    if any(Bounds.of(crop)):
        tags |= zip(CROP_TAGS, map(str, crop), strict=True)
    tags |= pose_tags(None, view)
    tags.pop(VIEW_FOV, None)  # V1 has no such tag.
    body = "".join(f"<GSpherical:{name}>{text}</GSpherical:{name}>" for name, text in tags.items())
    return Box(b"uuid", V1_ID + f"{V1_START}{body}</rdf:SphericalVideo>".encode())


def _v2_projection(bounds: Bounds) -> Box:
    header = Box(b"svhd", VERSION + SOFTWARE.encode() + b"\0")
    pose = Box(b"prhd", VERSION + struct.pack(">3i", 0, 0, 0))
    crops = (int(share * WHOLE_SIDE) for share in bounds)
    projection = Box(b"proj", joined([pose, Box(b"equi", VERSION + struct.pack(">4I", *crops))]))
    return Box(b"sv3d", joined([header, projection]))
