"""Depth maps that were made from a picture's file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..choices import AUTO, BOTH_EYES, USUAL_IPD
from ..frames.frame import Encoding, Frame
from ..frames.metadata import Metadata
from ..frames.warping import warp_frame
from ..geometry.projection import Aimed
from ..runtime.report import Report
from ..steps.scene.building import require_mono_picture
from ..steps.scene.scale import DepthMap
from ..steps.step import Source, Step, Transform, run_steps
from ..steps.stereo import Stereo
from .formats import READABLE
from .placement import place_like
from .reading import read_picture

ENDINGS = ("", "_depth", "-depth", ".depth")  # after a picture's name, in its depth map's


@dataclass(frozen=True)
class StereoWithFiles:
    """`Stereo` after some `steps`, with the depth in a file, or in a folder by the picture's name.

    The depth is that of the picture as it was read, and is turned as the steps turn that.
    """

    depth: Path
    steps: Sequence[Step]
    ipd: float = USUAL_IPD
    layout: str = next(iter(BOTH_EYES))
    camera_height: float = 0
    kind: str = AUTO

    def fit(self, frames: Source, report: Report) -> Transform:
        """Read the depth and check it, before any of the steps runs."""
        source = frames[0]
        require_mono_picture(source)
        path = depth_file(self.depth, source.metadata)
        name = f"The depth map {path.name}"
        stored = place_like(read_picture(path, holds="depth"), source, Report())
        depth = DepthMap.of(stored, self.kind, name)
        stereo = Stereo(depth, self.ipd, self.layout, self.camera_height)

        def make_pair(frame: Frame) -> Frame:
            result = run_steps(self.steps, frame, report)
            before, after = (each.metadata.camera or Aimed() for each in (frame, result))
            turned = replace(stereo, depth=_turned(depth, before, after))
            return run_steps([turned], result, report)

        return make_pair


def depth_file(place: Path, picture: Metadata) -> Path:
    """A file itself, or the one in a folder that has a picture's subfolder and name."""
    if not place.is_dir():
        return place
    name = picture.name
    folder = place / picture.folder.subfolder if picture.folder else place
    wanted = {f"{name}{ending}".casefold() for ending in ENDINGS}
    pictures = (path for path in folder.glob("*") if path.suffix.lower() in READABLE)
    found = [path for path in pictures if path.stem.casefold() in wanted]
    if len(found) != 1:
        count = f"{len(found)} depth maps" if found else "no depth map"
        raise ValueError(
            f"{folder} has {count} for {name}. It needs one, named {name} or {name}_depth."
        )
    return found[0]


def _turned(depth: DepthMap, before: Aimed, after: Aimed) -> DepthMap:
    """Turn a map as its picture was turned, given the camera's pose `before` and `after`."""
    if before == after:
        return depth
    frame = Frame(depth.values.expand(1, 3, -1, -1), encoding=Encoding.DISTANCE)
    sphere = frame.require_sphere()
    turned = warp_frame(frame, before.unmount(sphere), after.unmount(sphere))
    return replace(depth, values=turned.pixels[0, 0])
