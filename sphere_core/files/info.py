"""What a file knew, as it travels beside the picture."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..choices import BOTH_EYES
from ..frames.tags import LENS_AND_AIM, Metadata
from ..geometry import Equirect, Projection
from ..geometry.equirect import is_two_to_one
from ..geometry.projection import Aimed
from ..steps.reproject import Conversion

STRETCH = 0.01  # how far scaling to whole pixels may change a picture's shape


class View(NamedTuple):
    """Where a viewer opens, in degrees from the picture's centre. `fov` may be unknown."""

    yaw: float
    pitch: float
    roll: float = 0.0
    fov: float | None = None


@dataclass(frozen=True)
class Info:
    """None stands for unknown, and is never written as a tag.

    `heading` is the compass bearing of the picture's centre. `bits` is the file's depth, and
    `is_data` marks numbers such as depth, which take no tone curve.
    """

    name: str = ""
    metadata: Metadata = field(default_factory=Metadata)
    projection: Projection | None = None
    heading: float | None = None
    view: View | None = None
    bits: int = 8
    is_data: bool = False
    eyes: str | None = None  # one of `BOTH_EYES`, for two whole spheres
    folder: str = ""  # if it was loaded as one of a folder

    def with_both_eyes(self, conversion: Conversion, width: int, height: int) -> Conversion:
        """A conversion that names no eye converts both, if this is a stereo pair."""
        eyes = self.fitted(width, height).eyes
        unsaid = (conversion.source, conversion.eye) == ("equirect", "mono")
        return replace(conversion, eye=eyes) if eyes and unsaid else conversion

    def converted(self, conversion: Conversion, width: int, height: int) -> "Info":
        """Of what a conversion makes of a picture of this size. Heading and view turn with it."""
        info = self.fitted(width, height)
        source, target = conversion.projections(width, height)
        source_aim, target_aim = conversion.aims()
        heading, view = info.heading, info.view
        if heading is not None:
            heading = (heading + target_aim.yaw - source_aim.yaw) % 360
        if view is not None and source_aim != target_aim:
            in_world = source_aim.mount(Aimed(yaw=view.yaw, pitch=view.pitch, roll=view.roll))
            aim = target_aim.unmount(in_world)
            view = View(aim.yaw, aim.pitch, aim.roll, view.fov)
        metadata = info.metadata if source == target else info.metadata.without(LENS_AND_AIM)
        info = replace(info, metadata=metadata, heading=heading, view=view)
        if conversion.eye in BOTH_EYES:
            eyes = conversion.eye if isinstance(target, Equirect) else None
            return replace(info, projection=None, eyes=eyes)
        return replace(info, projection=target, eyes=None)

    def fitted(self, width: int, height: int) -> "Info":
        """Less all geometry, if a picture of this shape can't be the one that it describes."""
        if self.eyes and width != height * (1 if BOTH_EYES[self.eyes] == -2 else 4):
            return replace(self, eyes=None)
        known = self.projection
        if known is None or (isinstance(known, Equirect) and is_two_to_one(width, height)):
            return self
        if abs(width * known.height / (height * known.width) - 1) < STRETCH + 1 / height:
            return self
        metadata = self.metadata.without(LENS_AND_AIM)
        return replace(self, metadata=metadata, projection=None, heading=None, view=None)
