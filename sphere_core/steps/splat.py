"""Make a Gaussian splat from a panorama and its depth."""

from ..frames.frame import Frame
from ..runtime.report import Report
from .scene.building import build_scene, reduced_to_width, require_mono_picture
from .scene.scale import DepthMap
from .scene.splats import Splats, splats_of
from .step import run_steps
from .tone_map import ToneMap


def splat_of(
    frame: Frame, depth: DepthMap, report: Report, width: int, reach: float, camera_height: float
) -> Splats:
    """Make the Gaussians of a panorama, reduced to `width`, for moves of up to `reach` metres."""
    require_mono_picture(frame)
    frame = reduced_to_width(frame, width)
    if frame.encoding.is_light:
        report.note("A splat holds no HDR, so the panorama was tone-mapped.")
        frame = run_steps([ToneMap()], frame, report)
    splats = splats_of(build_scene(frame, depth, report, reach, camera_height))
    report.note(
        f"Made {len(splats.colours):,} Gaussians. View them from within {reach:g} m of the origin."
    )
    return splats
