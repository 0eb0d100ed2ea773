"""The pack's own XMP tags, for what no standard has a word for. Their namespace has a version."""

from collections.abc import Mapping
from dataclasses import replace

from ..frames.frame import Encoding, Frame
from ..frames.recognition import is_grey
from ..geometry.projection import NO_TILT, Aimed
from .gpano import number
from .samples import as_colour

PREFIX = "omnipano"
HOLDS, COLOUR = "Holds", "colour"
POSE = ("CameraYawDegrees", "CameraPitchDegrees", "CameraRollDegrees")


def make_own_tags(frame: Frame) -> dict[str, str]:
    """What a frame holds, if a reader might infer otherwise, and a tilted camera's pose."""
    tags, camera = {}, frame.metadata.camera
    if frame.encoding.is_data:
        tags[HOLDS] = frame.encoding.value
    elif frame.metadata.bits > 8 and is_grey(frame.pixels):
        tags[HOLDS] = COLOUR
    if camera and frame.projection and max(abs(camera.pitch), abs(camera.roll)) > NO_TILT:
        angles = camera.yaw, camera.pitch, camera.roll
        tags |= {name: f"{angle:.3f}" for name, angle in zip(POSE, angles, strict=True)}
    return tags


def with_own_tags(frame: Frame, tags: Mapping[str, str]) -> Frame:
    """A frame as it was read, with what these tags say of it."""
    yaw, pitch, roll = (number(tags, name) for name in POSE)
    if yaw is not None and pitch is not None and roll is not None:
        frame = frame.with_metadata(camera=Aimed(yaw=yaw, pitch=pitch, roll=roll))
    return holding(frame, tags.get(HOLDS, ""))


def holding(frame: Frame, holds: str) -> Frame:
    """A frame as it was read, taken for colour, depth or labels. Any other word changes nothing."""
    if holds == COLOUR:
        return as_colour(frame)
    named = (each for each in Encoding if each.is_data and each.value == holds)
    return replace(frame, encoding=next(named, frame.encoding))
