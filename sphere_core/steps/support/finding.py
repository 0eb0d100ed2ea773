"""Find a support from a picture and its folder, and say how sure that is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from torch import Tensor

from ...frames.frame import Frame
from ...geometry.projection import Aimed
from ...runtime.report import Report
from ..step import key_frame
from ..vertical.posterior import angle_between
from ..vertical.verdict import ON_ITS_SIDE
from .chances import quick_chances
from .lookalikes import lookalike
from .masks import MIN_MARGIN, grown, on_sphere, with_margin
from .outline import FIST_HALF_WIDTH, SHADOW_MARGIN, Detection, Outline, detect, trace_outline
from .places import with_likelier_camera
from .regions import AT_NADIR, OFFSETS, RADIUS, area, at_nadir, half_width, reach
from .rig import has_trace, rig_of
from .sky import lies_in_sky
from .views import display_views, in_nadir_view

# Tuned on 25 real cameras' nadirs and two tours.
# The probability of a support's core, off the camera's nadir. Real ones reach 0.99, and the best
# of seven places on clean land 0.8.
CERTAIN = 0.95
NOTICEABLE_PIECE = 3  # square degrees
NOTICEABLE_SHADOW = 20  # square degrees
MUCH_LETTERING = 0.1  # of the mask's rim
WIDEST_CUT_OUT = 35  # degrees: a missing nadir that reaches farther is a partial sphere's edge
PAINT = "Look down, and paint what remains for Heal's mask."
USE_A_DISC = (
    "To heal it anyway, paint a mask, turn off find_support, or give --heal-nadir an angle."
)


class Support(NamedTuple):
    """A `mask` (1, 1, H, W) of the sphere, and the pose of the `camera` under which it lies."""

    mask: Tensor
    camera: Aimed | None

    def check_removal(self, healed: Frame, report: Report) -> None:
        """Look again, for a piece that the first look missed or that the fill has copied."""
        if area(_quick_support([healed.with_metadata(camera=self.camera)])) >= NOTICEABLE_PIECE:
            report.doubt(f"The healed nadir still has something like a support. {PAINT}")


def find_support(frames: Sequence[Frame], report: Report) -> Support | None:
    """The support, its thin shadow and any hole that was cut for it, in a few frames' eyes."""
    key = key_frame(frames)
    if key.encoding.is_data:
        report.doubt(
            f"Not healed: a support can't be found in {key.encoding.value}. Heal the photograph, "
            "and give the mask that Heal filled there, or else an angle."
        )
        return None
    eyes = [_with_folder_evidence(eye, key, report) for eye in _detect_eyes(frames)]
    cut_out = _cut_out(key)
    in_sky = not cut_out.any() and _in_sky(eyes, key)
    is_found = (_any_support(eyes) and not in_sky) or cut_out.any()
    own_nadir = key.metadata.nadir()
    elsewhere = None if is_found else _search_elsewhere(frames, key)
    if elsewhere:
        key, eyes = elsewhere
    elif in_sky:
        report.doubt(
            "The camera's nadir seems to show sky, as in a picture that is upside down, so it was "
            f"left untouched. Turn the picture upright first. {USE_A_DISC}"
        )
        return None
    if pattern := lookalike(eyes[0].support, eyes[0].view):
        report.doubt(f"The nadir seems to have {pattern}, which was left. {USE_A_DISC}")
        return None
    outline = Outline.union(map(trace_outline, eyes))
    if elsewhere and outline.support.any():
        _describe_place(outline.support, key, own_nadir, report)
    _describe(outline, bool(cut_out.any()), report)
    marked = outline.mask | grown(cut_out, SHADOW_MARGIN)
    return Support(on_sphere(marked, key), key.metadata.camera) if marked.any() else None


def support_beyond(radius: float, frames: Sequence[Frame], report: Report) -> Tensor | None:
    """A mask (1, 1, H, W) of the support, if a disc of this `radius` leaves a piece of it."""
    frame = key_frame(frames)
    if frame.encoding.is_data:
        return None
    support = _quick_support(frames)
    is_outside = radius + MIN_MARGIN < RADIUS
    if area(support & is_outside) < NOTICEABLE_PIECE:
        return None
    report.doubt(
        f"The support reaches {reach(support):.0f}° from the nadir, so a disc of {radius:g}° "
        "leaves pieces of it. Turn on Heal's find_support, or use --heal-nadir auto."
    )
    return on_sphere(with_margin(support), frame)


def _quick_support(frames: Sequence[Frame]) -> np.ndarray:
    """Booleans (h, w) of the support in most frames and either eye, by `quick_chances`."""
    chances = [[quick_chances(view) for view in display_views(frame).split(1)] for frame in frames]
    return at_nadir(np.median(chances, 0).max(0))


def _detect_eyes(frames: Sequence[Frame]) -> list[Detection]:
    eyes = range(len(frames[0].pixels))
    return [detect([frame.eye(index) for frame in frames]) for index in eyes]


def _any_support(eyes: list[Detection]) -> bool:
    return any(eye.support.any() for eye in eyes)


def _in_sky(eyes: list[Detection], frame: Frame) -> bool:
    return any(lies_in_sky(eye.support, eye.view, frame.eye(0)) for eye in eyes)


def _search_elsewhere(frames: Sequence[Frame], key: Frame) -> tuple[Frame, list[Detection]] | None:
    """The key frame with a pose that puts a certain support at its nadir, and its detections."""
    turned = with_likelier_camera(key)
    if turned is None:
        return None
    eyes = _detect_eyes([frame.with_metadata(camera=turned.metadata.camera) for frame in frames])
    is_certain = any(at_nadir(eye.chances.support, CERTAIN).any() for eye in eyes)
    return (turned, eyes) if is_certain and not _in_sky(eyes, turned) else None


def _with_folder_evidence(eye: Detection, frame: Frame, report: Report) -> Detection:
    """A detection with the evidence of the frame's folder, if it is unsure or finds nothing."""
    chances, support = eye.chances.support, eye.support
    needs_evidence = eye.is_unsure or (not support.any() and has_trace(chances))
    rig = rig_of(frame, support) if needs_evidence else None
    if rig is None or not rig.leaves_a_trace(chances):
        return eye
    report.note(f"The support lies where it does in {rig.others} other pictures of the folder.")
    return eye.with_known(rig.support)


def _cut_out(frame: Frame) -> np.ndarray:
    """Booleans (h, w) of the nadir's view, for a hole where someone has erased the support."""
    cut_out = np.zeros(RADIUS.shape, bool)
    if frame.missing is not None:
        labels, _ = ndimage.label(in_nadir_view(frame.missing, frame).amax((0, 1)).numpy() > 0)
        holes = (labels == number for number in np.unique(labels[AT_NADIR]) if number)
        for hole in holes:
            cut_out |= hole & (reach(hole) <= WIDEST_CUT_OUT)
    return cut_out


def _describe_place(support: np.ndarray, frame: Frame, expected: Aimed, report: Report) -> None:
    """Say where a `support` (h, w), which may be a lamp or a bush, was found."""
    right, down = OFFSETS[:, support].mean(1).tolist()
    place = frame.metadata.nadir().mount(Aimed(yaw=right, pitch=-down))
    angle = angle_between(place.axes()[2].numpy(), expected.axes()[2].numpy())
    lay = "is on its side or upside down" if angle > ON_ITS_SIDE else "was turned"
    report.doubt(
        f"Check that it was a support that was healed at yaw {round(place.yaw)}°, pitch "
        f"{round(place.pitch)}°: it lies {angle:.0f}° off the camera's nadir, as in a picture "
        f"that {lay}."
    )


def _describe(outline: Outline, is_cut_out: bool, report: Report) -> None:
    if outline.support.any():
        shadow = f", and its shadow {reach(outline.shadow):.0f}°" if outline.shadow.any() else ""
        report.note(f"The support reaches {reach(outline.support):.0f}° from the nadir{shadow}.")
    elif is_cut_out:
        report.note("The nadir has a hole, which is taken for an erased support.")
    else:
        report.doubt(f"No support was found, so the nadir was left untouched. {USE_A_DISC}")
        return
    if half_width(outline.support) >= FIST_HALF_WIDTH:
        report.doubt(
            "A hand or a mount fills the nadir, and hides too much for a true fill. Cover the "
            "nadir with a logo, or use Repaint."
        )
    if area(outline.maybe_support) >= NOTICEABLE_PIECE:
        report.doubt(f"Something at the nadir may belong to the support, and was left. {PAINT}")
    if area(outline.maybe_shadow) >= NOTICEABLE_SHADOW:
        report.doubt(f"A shadow of the support may remain. {PAINT}")
    if outline.lettering >= MUCH_LETTERING:
        report.doubt(
            "The support stands on lettering, so the words that it hid are garbled. Retouch them, "
            "or cover the nadir with a logo."
        )
