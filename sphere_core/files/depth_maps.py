"""Depth maps that were made from a picture's file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..choices import AUTO, BOTH_EYES, DEPTH_ENDINGS, USUAL_IPD
from ..frames.frame import Frame
from ..frames.metadata import Metadata
from ..geometry.projection import Aimed
from ..runtime.report import Report
from ..steps.scene.building import require_mono_picture
from ..steps.scene.scale import DepthMap
from ..steps.step import Source, Step, Transform, run_steps
from ..steps.stereo import Stereo
from .formats import READABLE
from .placement import place_like
from .reading import read_picture


@dataclass(frozen=True)
class StereoWithFiles:
    """`Stereo` after some `steps`, with the depth in a file, or in a folder by the picture's name.

    The depth may be that of the picture's file, or of the picture as its tags level it.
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
        depth = DepthMap.of(
            _placed_unturned(read_picture(path, holds="depth"), source), self.kind, name
        )
        depth = replace(depth, poses=(*depth.poses, source.metadata.camera or Aimed()))
        stereo = Stereo(depth, self.ipd, self.layout, self.camera_height)
        return partial(run_steps, [*self.steps, stereo], report=report)


def depth_file(place: Path, picture: Metadata) -> Path:
    """A file itself, or the one in a folder that has a picture's subfolder and name."""
    if not place.is_dir():
        return place
    name = picture.name
    folder = place / picture.folder.subfolder if picture.folder else place
    wanted = {f"{name}{ending}".casefold() for ending in ("", *DEPTH_ENDINGS)}
    pictures = (path for path in folder.glob("*") if path.suffix.lower() in READABLE)
    found = [path for path in pictures if path.stem.casefold() in wanted]
    if len(found) != 1:
        count = f"{len(found)} depth maps" if found else "no depth map"
        raise ValueError(
            f"{folder} has {count} for {name}. It needs one, named {name} or {name}_depth."
        )
    return found[0]


def _placed_unturned(depth: Frame, photo: Frame) -> Frame:
    """Put a map where the photo's crop tags say. Whether to level it too is the scene's choice."""
    tags = {name: value for name, value in photo.metadata.placement.items() if "Pose" not in name}
    return place_like(depth, photo.with_metadata(placement=tags), Report())
