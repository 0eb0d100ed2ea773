"""Move an IMAGE or a VIDEO, and its MASK alike, for Reproject and Level."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle

from torch import Tensor

from ...sphere_core.choices import AUTO
from ...sphere_core.frames.frame import Frame
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.step import Step, Transform, key_frame
from ..host.clip_masks import clip_mask
from ..host.frames import frames_of, image_of, is_missing_mask, mask_of, masks_of, painted_mask_of
from ..host.info import Info
from ..host.offloading import frame_on_best_device
from ..host.steps import fit_each
from ..host.videos import LazyVideo, Video, clip_of


@dataclass(frozen=True)
class MaskedFrames:
    """The frames of an IMAGE, and `marked` copies of them if its MASK is a painted one.

    A MASK of missing parts, straight from one of our nodes, is part of the frames. Any other only
    moves along: it changes no pixel, and what it marks is not missing.
    """

    frames: list[Frame]
    marked: list[Frame]  # whose `missing` also holds the painted mask

    @classmethod
    def of(
        cls,
        image: Tensor,
        name: str,
        mask: Tensor | None,
        info: Info | None,
        report: Report,
        faces: bool = False,
    ) -> "MaskedFrames":
        """Read a node's inputs. A batch of masks repeats one picture."""
        if mask is None or is_missing_mask(mask):
            return cls(
                frames_of(image, name, missing=mask, info=info, faces=faces, report=report), []
            )
        frames = frames_of(image, name, info=info, faces=faces, report=report)
        masks = masks_of(mask, image, frames)
        if not any(own is not None and own.any() for own in masks):
            return cls(frames, [])
        pairs = list(zip(cycle(frames), masks))
        return cls([frame for frame, _ in pairs], [_marked(*pair) for pair in pairs])

    def moved(self, transforms: Iterable[Transform]) -> tuple[Tensor, Tensor, Info]:
        """The IMAGE, MASK and info after each frame's transform."""
        frames, marked = [], []
        for index, transform in enumerate(transforms):
            frames.append(frame_on_best_device(transform, self.frames[index]))
            if self.marked:
                moved = frame_on_best_device(transform, self.marked[index])
                marked.append(replace(frames[-1], missing=moved.missing))
        mask = painted_mask_of(marked) if marked else mask_of(frames)
        return image_of(frames), mask, Info.of(frames[0])


def _marked(frame: Frame, mask: Tensor | None) -> Frame:
    if mask is None:
        return frame
    return frame.with_missing(mask if frame.missing is None else mask.maximum(frame.missing))


def moved_by(
    step: Step,
    picture: Tensor | Video,
    name: str,
    mask: Tensor | None,
    info: Info | None,
    report: Report,
    kind: str = AUTO,
    ignores_mask: bool = False,
) -> tuple[Transform, tuple[Tensor | Video, Tensor, Info]]:
    """The first fit of a step, and a node's outputs after it. The picture is said to be a `kind`.

    A step that `ignores_mask` doesn't look at what that marks. A VIDEO gives one MASK.
    """
    if isinstance(picture, Tensor):
        given = MaskedFrames.of(picture, name, mask, info, report, kind == "cube-faces")
        frames = given.marked if ignores_mask and given.marked else given.frames
        transforms = list(fit_each(step, frames, report))
        return transforms[0], given.moved(transforms)
    clip = clip_of(picture, report, kind, info)
    frame = key_frame(clip)
    planes = None if mask is None or is_missing_mask(mask) else clip_mask(mask, frame)
    looked_at = clip.then(partial(_marked, mask=planes)) if ignores_mask else clip
    transform = step.fit(clip if planes is None else looked_at, report)
    result = clip.then(transform)
    moved = key_frame(result)
    if planes is None:
        return transform, (LazyVideo(result), mask_of([moved]), Info.of(moved))
    marked = frame_on_best_device(transform, _marked(frame, planes))
    return transform, (LazyVideo(result), painted_mask_of([marked]), Info.of(moved))
