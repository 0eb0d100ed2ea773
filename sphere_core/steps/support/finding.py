"""Find a support from a picture and its folder, and say how sure that is."""

import math
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...frames.frame import Frame
from ...geometry.projection import Aimed
from ...runtime.report import Report
from ..step import Source
from .chances import chances_of, in_nadir_view
from .masks import MIN_MARGIN, grown, on_sphere, with_margin
from .outline import NADIR_GAP, RADIUS, Outline, area, reach, trace_outline
from .places import with_likelier_camera
from .rig import has_trace, rig_of

SHADOW_MARGIN = 0.6  # degrees, round a shadow or a hole
# Tuned on 16 real cameras' nadirs and two tours.
NOTICEABLE_PIECE, NOTICEABLE_SHADOW = 3, 12  # square degrees
WIDEST_CUT_OUT = 35  # degrees: a missing nadir that reaches farther is a partial sphere's edge
PAINT = "Look down, and paint what remains for Heal's mask."
USE_A_DISC = (
    "To heal it anyway, paint a mask, turn off find_support, or give --heal-nadir an angle."
)
LOGO_ROUNDNESS = 0.85  # the least share of a disc round the nadir that it fills
LOGO_CONTRAST = 0.4  # the least range of its display values


class Support(NamedTuple):
    """A `mask` (1, 1, H, W) of the sphere, and the pose of the `camera` under which it lies."""

    mask: Tensor
    camera: Aimed | None

    def check_removal(self, healed: Frame, report: Report) -> None:
        """Look again, for a piece that the first look missed or that the fill has copied."""
        again = trace_outline(chances_of(healed.with_metadata(camera=self.camera)))
        if area(again.support) >= NOTICEABLE_PIECE:
            report.doubt(f"The healed nadir still has something like a support. {PAINT}")


def find_support(frames: Source, report: Report) -> Support | None:
    """The support, its thin shadow and any hole that was cut for it, in all frames and eyes."""
    first = frames[0]
    if first.encoding.is_data:
        report.doubt(
            f"Not healed: a support can't be found in {first.encoding.value}. Heal the photograph, "
            "and give the mask that Heal filled there, or else an angle."
        )
        return None
    outline, cut_out = _settled_outline(frames, report), _cut_out(first)
    if not (outline.support | cut_out).any() and (turned := with_likelier_camera(first)):
        posed = [frame.with_metadata(camera=turned.metadata.camera) for frame in frames]
        if (elsewhere := trace_outline(_clip_chances(posed))).support.any():
            report.note("The support lies off the camera's nadir, as in a picture that was turned.")
            first, outline = turned, elsewhere
    if _is_logo(outline.support, first):
        report.doubt(f"The nadir seems to have a logo, which was left. {USE_A_DISC}")
        return None
    _describe(outline, bool(cut_out.any()), report)
    if not (outline.support | cut_out).any():
        return None
    marked = with_margin(outline.support) | grown(outline.shadow | cut_out, SHADOW_MARGIN)
    return Support(on_sphere(marked, first), first.metadata.camera)


def support_beyond(radius: float, frames: Source, report: Report) -> Tensor | None:
    """A mask (1, 1, H, W) of the support, if a disc of this `radius` leaves a piece of it."""
    if frames[0].encoding.is_data:
        return None
    support = trace_outline(_clip_chances(frames)).support
    is_outside = radius + MIN_MARGIN < RADIUS
    if area(support & is_outside) < NOTICEABLE_PIECE:
        return None
    report.doubt(
        f"The support reaches {reach(support):.0f}° from the nadir, so a disc of {radius:g}° "
        "leaves pieces of it. Turn on Heal's find_support, or use --heal-nadir auto."
    )
    return on_sphere(with_margin(support), frames[0])


def _clip_chances(frames: Source) -> Tensor:
    return torch.stack([chances_of(frame) for frame in frames]).amax(0)


def _settled_outline(frames: Source, report: Report) -> Outline:
    """A picture's own outline, with its folder's evidence if it is unsure or finds nothing."""
    chances = _clip_chances(frames)
    outline = trace_outline(chances)
    is_unsure = outline.maybe_support.any() or (not outline.support.any() and has_trace(chances))
    rig = rig_of(frames[0], outline.support) if is_unsure else None
    if rig is None or not rig.leaves_a_trace(chances):
        return outline
    report.note(f"The support lies where it does in {rig.others} other pictures of the folder.")
    return trace_outline(rig.added_to(chances))


def _cut_out(frame: Frame) -> np.ndarray:
    """Booleans (h, w) of the nadir's view, for a hole where someone has erased the support."""
    cut_out = np.zeros(RADIUS.shape, bool)
    if frame.missing is not None:
        labels, _ = ndimage.label(in_nadir_view(frame.missing, frame).amax((0, 1)).numpy() > 0)
        holes = (labels == number for number in np.unique(labels[RADIUS <= NADIR_GAP]) if number)
        for hole in holes:
            cut_out |= hole & (reach(hole) <= WIDEST_CUT_OUT)
    return cut_out


def _is_logo(support: np.ndarray, frame: Frame) -> bool:
    """Whether a support is a true disc on the nadir with a bold pattern, as no mount is."""
    radius = reach(support)
    if not support.any() or area(support) < LOGO_ROUNDNESS * math.pi * radius**2:
        return False
    brightness = in_nadir_view(frame.pixels[:1], frame)[0].amax(0).numpy()
    darkest, brightest = np.quantile(brightness[radius * LOGO_ROUNDNESS > RADIUS], [0.03, 0.97])
    return bool(brightest - darkest > LOGO_CONTRAST)


def _describe(outline: Outline, is_cut_out: bool, report: Report) -> None:
    if outline.support.any():
        shadow = f", and its shadow {reach(outline.shadow):.0f}°" if outline.shadow.any() else ""
        report.note(f"The support reaches {reach(outline.support):.0f}° from the nadir{shadow}.")
    elif is_cut_out:
        report.note("The nadir has a hole, which is taken for an erased support.")
    else:
        report.doubt(f"No support was found, so the nadir was left untouched. {USE_A_DISC}")
        return
    if area(outline.maybe_support) >= NOTICEABLE_PIECE:
        report.doubt(f"Something at the nadir may belong to the support, and was left. {PAINT}")
    if area(outline.maybe_shadow) >= NOTICEABLE_SHADOW:
        report.doubt(f"A shadow of the support may remain. {PAINT}")
