"""Google's GPano tags, which say where a picture lies on the sphere."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..frames.metadata import OpeningView
from ..geometry import Cylindrical, Equirect, PartialEquirect, Projection
from ..geometry.equirect import is_two_to_one

CROP_TAGS = (
    "FullPanoWidthPixels",
    "FullPanoHeightPixels",
    "CroppedAreaLeftPixels",
    "CroppedAreaTopPixels",
    "CroppedAreaImageWidthPixels",
    "CroppedAreaImageHeightPixels",
)
VIEW_TAGS = ("InitialViewHeadingDegrees", "InitialViewPitchDegrees", "InitialViewRollDegrees")
STEREO_MODE = "StereoMode"
STEREO_MODES = {"top and bottom": "top-bottom", "left and right": "left-right"}
HEADING, VIEW_FOV = "PoseHeadingDegrees", "InitialHorizontalFOVDegrees"


class Crop(NamedTuple):
    """The whole sphere's size in pixels, and the part of it that a picture holds."""

    full_width: int
    full_height: int
    left: int
    top: int
    width: int
    height: int

    @classmethod
    def of(cls, projection: Projection | None, width: int, height: int) -> "Crop | None":
        """Where a picture of this size lies, if GPano has tags for its projection."""
        if isinstance(projection, Equirect):
            return cls(width, height, 0, 0, width, height)
        if not isinstance(projection, PartialEquirect | Cylindrical):
            return None
        full_width = width * 360 / projection.fov
        if isinstance(projection, Cylindrical):  # its top is counted from the horizon
            full_height = full_width / 2
            top = -projection.rise * full_width / math.tau - height / 2
        else:
            full_height = height * 180 / projection.vertical_fov
            top = full_height * (90 - projection.latitude) / 180 - height / 2
        left = (full_width - width) / 2
        return cls(*map(round, (full_width, full_height, left, top, width, height)))


def number(tags: Mapping[str, str], name: str) -> float | None:
    """A tag's value, if it has a usable one. Some programs write a decimal comma."""
    try:
        value = float(tags.get(name, "").replace(",", "."))
    except ValueError:
        return None
    return value if abs(value) < 1e9 else None


def tagged_tilt(tags: Mapping[str, str]) -> tuple[float, float]:
    """The pitch and roll of the camera that took a panorama."""
    return number(tags, "PosePitchDegrees") or 0, number(tags, "PoseRollDegrees") or 0


def find_eyes(mode: str) -> str | None:
    """Which of `BOTH_EYES` a `StereoMode` tag names, if any."""
    return next((eyes for eyes, word in STEREO_MODES.items() if word == mode), None)


def find_view(tags: Mapping[str, str]) -> OpeningView | None:
    """The opening view. Its tag is a compass bearing, not an angle from the centre."""
    bearing, pitch, roll, fov = values = [number(tags, name) for name in (*VIEW_TAGS, VIEW_FOV)]
    if values == [None] * 4:
        return None
    yaw = 0 if bearing is None else (bearing - (number(tags, HEADING) or 0) + 180) % 360 - 180
    return OpeningView(
        yaw, max(-90, min(90, pitch or 0)), roll or 0, fov if fov and fov > 0 else None
    )


def find_crop(tags: Mapping[str, str], width: int, height: int) -> Crop | None:
    """Where an equirectangular picture of this size lies, if the tags say so.

    Editors keep the tags as they were, or update only some. A picture that was scaled still lies
    where they say. One that they no longer fit is the whole sphere if it is 2:1, and otherwise an
    ordinary picture, as Google's specification asks.
    """
    if tags.get("ProjectionType", "equirectangular").lower() != "equirectangular" or not tags:
        return None
    whole = Crop(width, height, 0, 0, width, height) if is_two_to_one(width, height) else None
    crop = _scaled_crop(tags, width, height)
    if crop is None or (whole and not crop.left and not crop.top):
        return whole
    inside = -2 <= crop.top <= crop.full_height - height + 2
    if not (inside and 1.9 * crop.full_height < crop.full_width < 2.1 * crop.full_height):
        return whole
    full_height = max(crop.full_height, height)
    return crop._replace(full_height=full_height, top=min(max(crop.top, 0), full_height - height))


def find_cylinder(tags: Mapping[str, str], width: int, height: int) -> Cylindrical | None:
    """The projection of a phone's sweep, if the tags say that it is one.

    Google counts the top from the horizon, so that it is negative. Programs that write another
    count it on the whole canvas, or mean the horizon to be in the middle.
    """
    crop = _scaled_crop(tags, width, height)
    if tags.get("ProjectionType", "").lower() != "cylindrical" or crop is None:
        return None
    horizon = -crop.top if crop.top < 0 else crop.full_height / 2 - crop.top
    rise = (horizon - height / 2) * math.tau / crop.full_width if 0 < horizon < height else 0
    yaw = (crop.left + width / 2) * 360 / crop.full_width - 180
    return Cylindrical(width, height, width * 360 / crop.full_width, rise, yaw=yaw)


def _scaled_crop(tags: Mapping[str, str], width: int, height: int) -> Crop | None:
    """The tagged crop in this picture's pixels, if the picture still has its shape."""
    *place, tagged_width, tagged_height = (number(tags, name) or 0 for name in CROP_TAGS)
    if min(place[0], tagged_width, tagged_height) <= 0:
        return None
    scale = width / tagged_width
    full_width, full_height, left, top = (round(value * scale) for value in place)
    if abs(tagged_height * scale - height) > 1 + 0.002 * height or width > full_width + 2:
        return None
    return Crop(max(full_width, width), full_height, left, top, width, height)


def projection_tags(projection: Projection | None, crop: Crop) -> dict[str, str]:
    """The tags that Google and Facebook ask for."""
    kind = "cylindrical" if isinstance(projection, Cylindrical) else "equirectangular"
    sizes = dict(zip(CROP_TAGS, map(str, crop), strict=True))
    return {"ProjectionType": kind, "UsePanoramaViewer": "True", **sizes}


def pose_tags(heading: float | None, view: OpeningView | None) -> dict[str, str]:
    """The heading and the opening view, with no tag for what is unknown."""
    tags = {}
    if heading is not None:
        tags[HEADING] = f"{round(heading, 2) % 360:g}"
    if view is not None:
        angles = round((heading or 0) + view.yaw) % 360, round(view.pitch), round(view.roll)
        tags |= zip(VIEW_TAGS, map(str, angles), strict=True)
        tags |= {VIEW_FOV: f"{view.fov:g}"} if view.fov else {}
    return tags


def stereo_tags(eyes: str, projection: Mapping[str, str]) -> dict[str, str]:
    """Google's tags for spherical video, given each eye's `projection_tags`, if it has any.

    GPano has no word for two eyes.
    """
    tags = {STEREO_MODE: STEREO_MODES[eyes]}
    if not projection:
        return tags
    own = {name: projection[name] for name in ("ProjectionType", *CROP_TAGS)}
    return {"Spherical": "true", "Stitched": "true", **own, **tags}
