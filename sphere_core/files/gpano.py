"""Google's GPano tags, which say where a picture lies on the sphere."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..geometry import Cylindrical, Equirect, PartialEquirect, Projection
from ..geometry.equirect import is_two_to_one
from .info import View

CROP_TAGS = (
    "FullPanoWidthPixels",
    "FullPanoHeightPixels",
    "CroppedAreaLeftPixels",
    "CroppedAreaTopPixels",
    "CroppedAreaImageWidthPixels",
    "CroppedAreaImageHeightPixels",
)
VIEW_TAGS = ("InitialViewHeadingDegrees", "InitialViewPitchDegrees", "InitialViewRollDegrees")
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


def find_tilt(tags: Mapping[str, str]) -> tuple[float, float]:
    """The pitch and roll of the camera that took a panorama."""
    return number(tags, "PosePitchDegrees") or 0, number(tags, "PoseRollDegrees") or 0


def find_view(tags: Mapping[str, str]) -> View | None:
    """The opening view. Its tag is a compass bearing, not an angle from the centre."""
    bearing, pitch, roll, fov = values = [number(tags, name) for name in (*VIEW_TAGS, VIEW_FOV)]
    if values == [None] * 4:
        return None
    yaw = 0 if bearing is None else (bearing - (number(tags, HEADING) or 0) + 180) % 360 - 180
    return View(yaw, max(-90, min(90, pitch or 0)), roll or 0, fov if fov and fov > 0 else None)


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


def make_tags(
    projection: Projection | None, crop: Crop, heading: float | None, view: View | None
) -> dict[str, str]:
    """What Google and Facebook ask for, and no tag for what is unknown."""
    kind = "cylindrical" if isinstance(projection, Cylindrical) else "equirectangular"
    tags = {"ProjectionType": kind, "UsePanoramaViewer": "True"}
    tags |= zip(CROP_TAGS, map(str, crop), strict=True)
    if heading is not None:
        tags[HEADING] = f"{round(heading, 2) % 360:g}"
    if view is not None:
        angles = round((heading or 0) + view.yaw) % 360, round(view.pitch), round(view.roll)
        tags |= zip(VIEW_TAGS, map(str, angles), strict=True)
        tags |= {VIEW_FOV: f"{view.fov:g}"} if view.fov else {}
    return tags


def stereo_tags(eyes: str | None) -> dict[str, str]:
    """GPano has no word for two eyes, so a pair gets Google's tags for spherical video."""
    tags = {"Spherical": "true", "Stitched": "true", "ProjectionType": "equirectangular"}
    return tags | {"StereoMode": STEREO_MODES[eyes]} if eyes else {}
