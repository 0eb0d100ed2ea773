"""Remove the tripod, pole, mount or hand that held the camera."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ..filters.spatial import scale
from ..frames.frame import Frame
from ..runtime.report import Report
from .heal import Heal, disc_mask
from .step import Source, Transform, unchanged
from .support.chances import chances_of, in_nadir_view
from .support.masks import MIN_MARGIN, grown, on_sphere, with_margin
from .support.outline import NADIR_GAP, RADIUS, Outline, area, outline_of, reach
from .support.rig import rig_of

SAMPLED_FRAMES = 5  # of a clip, in which a hand may move
SHADOW_MARGIN = 0.6  # degrees, round a shadow or a hole
NOTICEABLE_PIECE, NOTICEABLE_SHADOW = 3, 12  # square degrees
WIDEST_CUT_OUT = 35  # degrees: a missing nadir that reaches farther is a partial sphere's edge
PAINT = "Look down, and paint what remains for Heal's mask."


@dataclass(frozen=True)
class RemoveSupport:
    """Find the support and its thin shadow, and heal them together with any `mask`.

    With a `radius`, heal all within those degrees of the camera's nadir instead, and say if the
    support reaches farther. `mask` and `avoid` are `Heal`'s.
    """

    radius: float | None = None
    mask: Tensor | None = None
    avoid: Tensor | None = None

    def fit(self, frames: Source, report: Report) -> "Removal":
        """Find one outline for both eyes and all frames of a clip."""
        first = frames[0]
        sphere = first.require_sphere("The picture to heal")
        if self.radius is None:
            found, avoid = _find_mask(frames, report), self.avoid
        else:
            found = disc_mask(sphere, first.metadata.nadir(), self.radius)
            avoid = _union(self.avoid, _support_beyond(self.radius, frames, report))
        mask = _union(self.mask, found)
        if mask is None:
            return Removal(unchanged, None)
        transform = Heal(mask, avoid=avoid).fit(frames, report)
        if self.radius is None and found is not None and not first.encoding.is_data:
            _check_result(transform(first), report)
        return Removal(transform, mask)


@dataclass(frozen=True)
class Removal:
    """A fitted `RemoveSupport`, with the `mask` (eyes or 1, 1, H, W) of all that it fills."""

    transform: Transform
    mask: Tensor | None

    def __call__(self, frame: Frame) -> Frame:
        return self.transform(frame)


def _find_mask(frames: Source, report: Report) -> Tensor | None:
    """The support, its shadow and any hole that was cut for it, on the sphere."""
    first = frames[0]
    if first.encoding.is_data:
        report.doubt(
            f"Not healed: a support can't be found in {first.encoding.value}. Heal the photograph, "
            "and give the mask that Heal filled there, or else an angle."
        )
        return None
    outline = _settled_outline(frames, report)
    cut_out = _cut_out(first)
    _describe(outline, bool(cut_out.any()), report)
    if not (outline.support | cut_out).any():
        return None
    marked = with_margin(outline.support) | grown(outline.shadow, SHADOW_MARGIN)
    return on_sphere(marked | grown(cut_out, SHADOW_MARGIN), first)


def _clip_chances(frames: Source) -> Tensor:
    sampled = frames[:: math.ceil(len(frames) / SAMPLED_FRAMES)]
    return torch.stack([chances_of(frame) for frame in sampled]).amax(0)


def _settled_outline(frames: Source, report: Report) -> Outline:
    """A picture's own outline, with its folder's evidence if it is unsure or finds nothing."""
    first, chances = frames[0], _clip_chances(frames)
    outline = outline_of(chances)
    lacks_support = not outline.support.any() and first.metadata.tags.text("Model")
    if not (lacks_support or outline.maybe_support.any()):
        return outline
    rig = rig_of(first, outline.support)
    if rig is None:
        return outline
    if not rig.leaves_a_trace(chances):
        report.doubt(f"{rig.others} other pictures of this camera have a support. Look down.")
        return outline
    report.note(f"The support lies where it does in {rig.others} other pictures of the folder.")
    return outline_of(rig.added_to(chances))


def _cut_out(frame: Frame) -> np.ndarray:
    """Booleans (h, w) of the nadir's view, for a hole where someone has erased the support."""
    cut_out = np.zeros(RADIUS.shape, bool)
    if frame.missing is not None:
        labels, _ = ndimage.label(in_nadir_view(frame.missing, frame).amax((0, 1)).numpy() > 0)
        holes = (labels == number for number in np.unique(labels[RADIUS <= NADIR_GAP]) if number)
        for hole in holes:
            cut_out |= hole & (reach(hole) <= WIDEST_CUT_OUT)
    return cut_out


def _describe(outline: Outline, is_cut_out: bool, report: Report) -> None:
    if outline.support.any():
        shadow = f", and its shadow {reach(outline.shadow):.0f}°" if outline.shadow.any() else ""
        report.note(f"The support reaches {reach(outline.support):.0f}° from the nadir{shadow}.")
    elif is_cut_out:
        report.note("The nadir has a hole, which is taken for an erased support.")
    else:
        report.note("No support was found at the nadir, which was left untouched.")
    if area(outline.maybe_support) >= NOTICEABLE_PIECE:
        report.doubt(f"Something at the nadir may belong to the support, and was left. {PAINT}")
    if area(outline.maybe_shadow) >= NOTICEABLE_SHADOW:
        report.doubt(f"A shadow of the support may remain. {PAINT}")


def _check_result(healed: Frame, report: Report) -> None:
    """Look again, for a piece that the first look missed or that the fill has copied."""
    if area(outline_of(chances_of(healed)).support) >= NOTICEABLE_PIECE:
        report.doubt(f"The healed nadir still has something that looks like a support. {PAINT}")


def _support_beyond(radius: float, frames: Source, report: Report) -> Tensor | None:
    """A mask of the support, if a disc of this `radius` leaves a piece of it."""
    if frames[0].encoding.is_data:
        return None
    support = outline_of(_clip_chances(frames)).support
    if area(support & (radius + MIN_MARGIN < RADIUS)) < NOTICEABLE_PIECE:
        return None
    report.doubt(
        f"The support reaches {reach(support):.0f}° from the nadir, so a disc of {radius:g}° "
        "leaves pieces of it. Turn on Heal's find_support, or use --heal-nadir auto."
    )
    return on_sphere(with_margin(support), frames[0])


def _union(given: Tensor | None, found: Tensor | None) -> Tensor | None:
    """What either mask marks, at the size of the one that was `found`."""
    if given is None or found is None:
        return found if given is None else given
    return scale(given.float().cpu(), found.shape[-2:]).maximum(found)
