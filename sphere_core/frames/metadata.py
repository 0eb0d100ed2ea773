"""What is known of a picture, beyond its pixels and its projection."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from ..geometry.projection import Aimed
from .folder import Folder
from .packing import Packing
from .tags import FOCAL_LENGTH, Tags

if TYPE_CHECKING:
    from .frame import Frame

# Reads an Ultra HDR file again: its ordinary picture and its linear light, both placed by its tags.
GainMap = Callable[[], tuple["Frame", "Frame"]]


class OpeningView(NamedTuple):
    """Where a viewer opens, in degrees from the picture's centre. `fov` may be unknown."""

    yaw: float
    pitch: float
    roll: float = 0.0
    fov: float | None = None


@dataclass(frozen=True)
class Metadata:
    """None stands for unknown, and is never written as a tag."""

    name: str = ""  # of the file, with no suffix
    folder: Folder | None = None  # if the picture was loaded as one of a folder
    bits: int = 8  # of each sample in a file. 32 is floating point.
    packing: Packing = field(default_factory=Packing)
    tags: Tags = field(default_factory=Tags)
    placement: Mapping[str, str] = field(
        default_factory=dict
    )  # the file's 360 tags, until it turns
    heading: float | None = None  # the compass bearing of the picture's centre
    view: OpeningView | None = None
    camera: Aimed | None = None  # the pose of the camera that took it, in the picture's own axes
    is_level: bool = False  # whether a known tilt has been undone
    frame_number: int | None = None  # in the footage, if it is a video's frame
    hdr_transfer: str = ""  # "PQ" or "HLG", if an HDR video's values are coded so
    lookalike: str = ""  # why a picture of a sphere's shape is not taken for one
    gain_map: GainMap | None = field(default=None, compare=False)  # if it is there, and unused
    # One object for a picture and all that is made from it without leaving this pack.
    lineage: object = field(default_factory=object, compare=False, repr=False)

    def reprojected(self, source: Aimed, target: Aimed, from_whole: bool) -> "Metadata":
        """The metadata after a picture that was aimed at `source` is redrawn aimed at `target`.

        A whole sphere whose camera is unknown was never turned, and so has its camera's axes.
        """
        tags = self.tags.without(FOCAL_LENGTH)
        if source == target:
            return replace(self, tags=tags)
        camera = self.camera or (Aimed() if from_whole else None)

        def follow(aim: Aimed) -> Aimed:
            return target.unmount(source.mount(aim))

        yaw = target.yaw - source.yaw
        tilts = any((source.pitch, source.roll, target.pitch, target.roll))
        view = self.view
        if view is not None:
            aim = follow(Aimed(yaw=view.yaw, pitch=view.pitch))
            view = view._replace(yaw=aim.yaw, pitch=aim.pitch)  # a viewer's up is the picture's
        return replace(
            self,
            tags=tags.turned(yaw),
            placement={},
            heading=None if self.heading is None else (self.heading + yaw) % 360,
            view=view,
            camera=None if camera is None else follow(camera),
            is_level=self.is_level and not tilts,
        )

    def without_geometry(self) -> "Metadata":
        """Less all that says where the picture looks, as after a crop of unknown place."""
        tags = self.tags.without(FOCAL_LENGTH).with_direction(None)
        unplaced = replace(self, tags=tags, placement={}, is_level=False)
        return replace(unplaced, heading=None, view=None, camera=None)

    def nadir(self) -> Aimed:
        """The direction in which the camera's support lies, with the camera's front at the top."""
        down = Aimed(pitch=-90)
        return down if self.camera is None else self.camera.mount(down)
