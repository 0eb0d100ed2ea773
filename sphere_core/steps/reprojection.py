"""A fitted resampling, of which several in a row are done as one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from ..frames.frame import Encoding, Frame
from ..frames.metadata import Metadata
from ..frames.projections import FrameProjection, aimed, is_whole, unstretched
from ..frames.warping import warp_frame
from ..geometry import CubeCross, Equirect, Filter, Fisheye, PartialEquirect, Projection, Warp
from ..geometry.equirect import is_two_to_one
from ..geometry.projection import NO_TILT, Aimed
from ..runtime.limits import require_size
from .step import Transform, unchanged

WarpFrame = Callable[[Frame, Projection, Projection, Filter], Frame]


@dataclass(frozen=True)
class Reprojection:
    """Redraws a frame of the projection `source` in `target`. The aims say how their axes lie.

    `prepare` lays a frame out as `source`, unless it comes that way.
    """

    source: FrameProjection
    target: FrameProjection
    source_aim: Aimed = field(default_factory=Aimed)
    target_aim: Aimed = field(default_factory=Aimed)
    filter: Filter = "sharp"
    prepare: Transform = unchanged
    levels: bool = False  # whether the result is upright by it
    as_faces: bool = False  # whether a cube is given as six pictures
    left_eye_only: bool = False
    is_copy: bool = False  # whether 360 tags could say the same of the source's own pixels
    path: Callable[[int], "Reprojection"] | None = None  # what it is at each frame of a clip

    @classmethod
    def onto_sphere(cls, chart: Equirect | PartialEquirect, aim: Aimed) -> "Reprojection":
        """From an aimed picture of any stretch to the whole sphere, with no loss of detail."""
        across, down = getattr(chart, "fov", 360), getattr(chart, "vertical_fov", 180)
        width, height = round(chart.width * 360 / across), round(chart.height * 180 / down)
        sphere = Equirect(*unstretched("equirect", width, height))
        require_size(sphere.width, sphere.height, "The sphere that it is tagged as a part of")
        is_tilted = max(abs(aim.pitch), abs(aim.roll)) > NO_TILT
        return cls(chart, sphere, aim, levels=is_tilted, is_copy=aim == Aimed())

    def __call__(self, frame: Frame) -> Frame:
        return reproject_frame([self], frame)

    @property
    def is_between_spheres(self) -> bool:
        """Whether it makes one whole equirectangular sphere of another."""
        return isinstance(self.source, Equirect) and isinstance(self.target, Equirect)

    @property
    def is_turn(self) -> bool:
        """Whether it turns a sphere that any step could take as it comes."""
        has_square_pixels = is_two_to_one(self.source.width, self.source.height)
        takes_as_given = self.prepare is unchanged and has_square_pixels
        return self.is_between_spheres and takes_as_given and self.moves

    @property
    def moves(self) -> bool:
        """Whether any direction comes to lie elsewhere."""
        return self.path is not None or self.source_aim != self.target_aim

    def at(self, frame_number: int | None) -> "Reprojection":
        """What it does to one frame."""
        return self if self.path is None or frame_number is None else self.path(frame_number)

    def can_follow(self, previous: "Reprojection") -> bool:
        """Whether the picture between the two need not be drawn."""
        takes_its_result = self.source == previous.target and self.prepare is unchanged
        return takes_its_result and is_whole(self.source)


def reproject_frame(
    reprojections: Sequence[Reprojection], frame: Frame, warp: WarpFrame | None = None
) -> Frame:
    """Apply reprojections, each of which `can_follow` the one before, with a single resampling.

    That is `warp_frame`, unless another `warp` is given.
    """
    *earlier, last = chain = [each.at(frame.metadata.frame_number) for each in reprojections]
    frame = chain[0].prepare(frame)
    if frame.is_stereo and any(each.left_eye_only for each in chain):
        frame = frame.eye(0)
    source = frame.projection or frame.require_sphere()
    source_aim = _mounted(last.source_aim, pose_after(earlier))
    is_same = source == last.target and source_aim == last.target_aim
    has_blank_corners = isinstance(last.target, CubeCross | Fisheye)
    if not is_same or has_blank_corners:
        projections = aimed(source, source_aim), aimed(last.target, last.target_aim)
        is_copied = Warp(*projections).column_shift is not None
        linear = frame if is_copied else frame.encoded_as(Encoding.LINEAR)
        frame = (warp or warp_frame)(linear, *projections, last.filter).encoded_as(frame.encoding)
    if frame.is_stereo and _turns_upside_down(source_aim, last.target_aim):
        frame = frame.map_planes(lambda planes: planes.flip(0))  # The left eye is on the right.
    metadata = frame.metadata
    for each in chain:
        metadata = _relabelled(metadata, each)
    return replace(frame, projection=last.target, metadata=metadata)


def pose_after(reprojections: Iterable[Reprojection]) -> Aimed:
    """How the axes of a picture lie in what some reprojections make of it."""
    pose = Aimed()
    for each in reprojections:
        if each.moves:
            pose = each.target_aim.unmount(each.source_aim.mount(pose))
    return pose


def _mounted(aim: Aimed, pose: Aimed) -> Aimed:
    """A pose within an aim. With no pose, the aim's angles are not rounded."""
    return aim if pose == Aimed() else aim.mount(pose)


def _relabelled(before: Metadata, reprojection: Reprojection) -> Metadata:
    metadata = before
    if reprojection.source != reprojection.target or reprojection.moves:
        aims = reprojection.source_aim, reprojection.target_aim
        metadata = metadata.reprojected(*aims, is_whole(reprojection.source))
    if reprojection.levels:
        metadata = _levelled(metadata, before)
    return replace(metadata, packing=replace(metadata.packing, faces=reprojection.as_faces))


def _turns_upside_down(source: Aimed, target: Aimed) -> bool:
    """Whether the two up vectors lie more than 120 degrees apart."""
    return bool(source.axes()[1] @ target.axes()[1] < -0.5)


def _levelled(metadata: Metadata, before: Metadata) -> Metadata:
    """An opening view on the horizon stays on it, as that is where a camera leaves it unasked."""
    view = metadata.view
    if view and before.view and before.view.pitch == 0:
        view = view._replace(pitch=0.0)
    return replace(metadata, view=view, is_level=True)
