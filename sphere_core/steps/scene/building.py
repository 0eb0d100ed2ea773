"""Build a layered scene: scale the depth, snap its edges, and fill what they hide."""

from dataclasses import replace

from ...frames.frame import Frame
from ...frames.warping import warp_frame
from ...geometry import Equirect, resample
from ...geometry.projection import Aimed
from ...runtime.memory import as_float
from ...runtime.report import Report
from .alignment import aligned, matches_picture
from .background import hidden_layers
from .layers import LayeredScene, planes_with_mask
from .scale import DepthMap, inverse_distances
from .snapping import grow_foreground, is_sharp, snap_edges

LEAST_WIDTH = 64
GEOMETRY_WIDTH = 4096  # the most pixels across the depth and the hidden layers
SOFT_OUTLINES = 3000  # pixels across a photograph, past which its outlines are two pixels wide
ALONG_ROWS, BOTH_AXES = (-1,), (-1, -2)


def reduced_to_width(frame: Frame, width: int) -> Frame:
    """A whole sphere that is at most `width` wide."""
    if frame.size[0] <= width:
        return frame
    sphere = Equirect.at_width(width // 2 * 2)
    reduced = warp_frame(frame, frame.require_sphere(), sphere, "smooth")
    return replace(reduced, projection=sphere)


def require_mono_picture(frame: Frame) -> None:
    """Refuse a frame from which no scene can be built."""
    frame.require_sphere("The panorama")
    frame.require_one_eye("The panorama")
    if frame.size[0] < LEAST_WIDTH:
        raise ValueError(
            f"The panorama is {frame.size[0]} pixels wide, too few to give it depth. Use one of "
            f"{LEAST_WIDTH} or more."
        )
    if frame.encoding.is_data:
        raise ValueError(
            f"The panorama holds {frame.encoding.value}, but a colour picture is needed here. "
            "Check that the picture and its depth aren't swapped."
        )


def build_scene(
    frame: Frame,
    depth: DepthMap,
    report: Report,
    reach: float,
    camera_height: float = 0,
    axes: tuple[int, ...] = BOTH_AXES,
) -> LayeredScene:
    """The scene of a panorama, for an eye that moves up to `reach` metres along its `axes`."""
    require_mono_picture(frame)
    small = reduced_to_width(frame, GEOMETRY_WIDTH)
    colours = as_float(small.screen_values())[0].clamp(0, 1)
    depth = _no_larger_than(depth, small.require_sphere())
    depth = aligned(depth, frame.metadata.camera or Aimed(), colours, report)
    inverse = inverse_distances(depth, camera_height, report)
    if not matches_picture(inverse, colours):
        report.doubt(
            "The depth's edges don't meet the picture's. Check that it is this panorama's depth, "
            "and that neither has been turned since it was made."
        )
    is_smaller = inverse.shape != colours.shape[-2:]
    if is_smaller or depth.is_estimate or not is_sharp(inverse):
        inverse = snap_edges(inverse, colours)
        if inverse.shape[1] > SOFT_OUTLINES:
            inverse = grow_foreground(inverse)
        report.note("The depth's soft edges were snapped to the picture's.")
    inverse = grow_foreground(inverse)
    hidden = hidden_layers(inverse, planes_with_mask(small)[0], reach, axes)
    return LayeredScene(frame, inverse, tuple(hidden))


def _no_larger_than(depth: DepthMap, sphere: Equirect) -> DepthMap:
    """A depth map that is no larger than a panorama, with no value mixed from two surfaces."""
    if depth.values.shape[1] <= sphere.width and len(depth.values) <= sphere.height:
        return depth
    values = depth.values[None, None]
    reduced = resample(values, Equirect.of(values), sphere, "nearest")
    return replace(depth, values=reduced[0, 0])
