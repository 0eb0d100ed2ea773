"""What Heal says about its fills, and which of them it doubts."""

from torch import Tensor

from ...filters.inpainting.cells import Cells
from ...filters.inpainting.patches.flaws import Flaws
from ...filters.inpainting.sky import cloud_share
from ...frames.frame import Encoding, Frame
from ...runtime.report import MOST_NAMED, Report
from ...views.coarse_mask import CoarseMask
from ...views.hole_views import Section

# Each lies between the good and the bad fills of the tuning scenes of benchmarks/healing.py.
LIMITS = Flaws(
    cut_objects=0.1,
    no_source=0.05,
    scarcity=1.0,
    broken_edge=5.0,
    lost_joints=0.25,
    tint=1.0,
    lost_grain=0.3,
)
SMALL_OBJECT = Flaws(cut_objects=0.01, broken_edge=4.0)  # A small object needs both to count.
MAX_SURE_DEPTH = 33  # degrees. Indoors, the rim of a wider hole lies on walls and furniture.
MAX_SKY_OBJECTS = 0.03  # of the rim
MAX_CLOUDS = 0.25  # of the rim
CHECK = "Check the fill at"
REMEDY = "If that shows, paint a mask that fits better, or use Repaint."


def place_of(part: CoarseMask) -> str:
    """Where a part of a mask lies, in words."""
    return f"yaw {round(part.bounds.yaw)}°, pitch {round(part.bounds.pitch)}°"


def describe(parts: list[CoarseMask], frame: Frame) -> str:
    """What was healed, and with what."""
    largest = f"about {2 * parts[0].bounds.radius:.0f}° across at {place_of(parts[0])}"
    places = f"{len(parts)} places, the largest {largest}" if parts[1:] else f"a place {largest}"
    fills = {Encoding.DISTANCE: "a smooth surface", Encoding.LABELS: "the nearest labels"}
    eyes = ", in both eyes" if frame.is_stereo else ""
    return f"Healed {places}, with {fills.get(frame.encoding, 'patches from around it')}{eyes}."


def report_flaws(section: Section, flaws: Flaws, report: Report) -> None:
    """Doubt a fill of patches for its gravest flaw, if it has one."""
    cut_shows = flaws.broken_edge > SMALL_OBJECT.broken_edge
    if flaws.cut_objects > (SMALL_OBJECT if cut_shows else LIMITS).cut_objects:
        problem = "the hole cuts into an object"
    elif flaws.no_source > LIMITS.no_source or flaws.scarcity > LIMITS.scarcity:
        problem = "there is too little of its surface to copy, outside any `avoid` mask"
    elif flaws.broken_edge > LIMITS.broken_edge or flaws.lost_joints > LIMITS.lost_joints:
        problem = "an edge or a joint could not be carried across"
    elif flaws.tint > LIMITS.tint:
        problem = "nothing around it matches well, so colours may run"
    elif flaws.lost_grain > LIMITS.lost_grain:
        problem = "it is smoother than the surface around it"
    elif section.depth > MAX_SURE_DEPTH:
        problem = "the hole is so wide that other things may have been copied into it"
    else:
        return
    if sum(doubt.startswith(CHECK) for doubt in report.doubts) < MOST_NAMED:
        report.doubt(f"{CHECK} {place_of(section.cells)}: {problem}. {REMEDY}")
    else:
        report.doubt("More fills are doubtful too. Check all of the result.")


def report_sky(section: Section, cells: Cells, sky: Tensor, report: Report) -> None:
    """Say that the cells of `sky` were continued, and doubt that if other things end at the rim."""
    place = place_of(section.cells)
    report.note(f"The sky or ceiling at {place} was continued smoothly, with patches of its grain.")
    if (cells.rim & ~sky).sum() > MAX_SKY_OBJECTS * cells.rim.sum():
        things = "trees, buildings or other objects"
    elif cloud_share(cells, sky) > MAX_CLOUDS:
        things = "clouds or other features"
    else:
        return
    report.doubt(f"{CHECK} {place}: {things} end at its rim. Repaint can continue them.")
