"""The adapters between ComfyUI's IMAGE and MASK, and frames.

An IMAGE is a plain tensor. What our nodes knew of one is kept beside it for as long as it lives.
Any node that changes a picture makes another tensor, which is then foreign: its `info` wire, or
else its looks, say what it is.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from ...sphere_core.choices import BOTH_EYES
from ...sphere_core.frames.foreign import restored, unknown_frame, with_metadata_of
from ...sphere_core.frames.frame import Frame
from ...sphere_core.frames.packing import Packing
from ...sphere_core.runtime.memory import as_float
from ...sphere_core.runtime.report import Report
from .info import Info
from .sockets import has_shape_of, joined, read_masked, to_image


class _Record(NamedTuple):
    info: Info
    missing: Tensor | None

    def frame_of(self, plain: Frame, is_wired: bool) -> Frame:
        """Plain pixels with all that is on record, but for missing parts that came by wire."""
        missing = plain.missing if is_wired else self.missing
        info = self.info
        return Frame(plain.pixels, info.projection, info.encoding, missing, info.metadata)


_records = WeakIdKeyDictionary()  # IMAGE -> a `_Record` for each of its frames
_lineages = WeakIdKeyDictionary()  # a MASK of missing parts -> the lineage of its picture


def frames_of(
    image: Tensor,
    name: str = "The panorama",
    *,
    missing: Tensor | None = None,
    info: Info | None = None,
    faces: bool = False,
    report: Report | None = None,
) -> list[Frame]:
    """The frames of an IMAGE, with its wired `missing` MASK and `info`.

    A wire overrules what the IMAGE knows, unless it comes from an earlier state of the same
    picture. With `faces`, each six pictures of a foreign IMAGE are one cube.
    """
    records: list[_Record] = _records.get(image, [])
    own = records[0].info.metadata if records else None
    if own and missing is not None and _lineages.get(missing) is own.lineage:
        missing = None
    if own and info and info.metadata.lineage is own.lineage:
        info = None
    pixels, holes = read_masked(image, missing, name, sphere=False)
    becomes_cube = faces and own and not own.packing.faces
    if becomes_cube:
        records, info = [], info or records[0].info
    if not records:
        return _foreign_frames(pixels, holes, info, faces, report or Report())
    packing = records[0].info.metadata.packing
    records = records * (len(pixels) // len(image))  # a batch of masks repeats one picture
    plain = _unpacked(pixels, holes, packing)
    frames = [
        record.frame_of(frame, is_wired=holes is not None)
        for frame, record in zip(plain, records, strict=True)
    ]
    if info is None:
        return frames
    return [with_metadata_of(f, info.projection, info.encoding, info.metadata) for f in frames]


def masks_of(mask: Tensor, image: Tensor, frames: Sequence[Frame]) -> list[Tensor | None]:
    """A MASK of an IMAGE as planes (eyes, 1, H, W) for each of its `frames`.

    There are more of them than frames if a batch of masks repeats one picture. A mask of one eye's
    shape serves both.
    """
    packing = frames[0].metadata.packing
    if frames[0].is_stereo and not packing.faces and has_shape_of(mask, frames[0].pixels):
        mask = torch.cat([mask, mask], BOTH_EYES[str(packing.eyes)])
    pixels, planes = read_masked(image, mask, sphere=False, alpha=False)
    if planes is None:
        return [None] * (len(pixels) // packing.count)
    return [packing.unpack(each) for each in planes.split(packing.count)]


def is_missing_mask(mask: Tensor) -> bool:
    """Whether a MASK is the missing parts of a picture, straight from one of our nodes."""
    return mask in _lineages


def image_of(frames: Sequence[Frame]) -> Tensor:
    """Frames as an IMAGE, from which `frames_of` gives them back."""
    pictures = [frame.metadata.packing.pack(as_float(frame.pixels)) for frame in frames]
    image = to_image(joined(pictures))
    _records[image] = [_Record(Info.of(frame), frame.missing) for frame in frames]
    return image


def mask_of(frames: Sequence[Frame]) -> Tensor:
    """The frames' missing parts as a MASK, which our nodes know again as that."""
    mask = painted_mask_of(frames)
    _lineages[mask] = frames[0].metadata.lineage
    return mask


def painted_mask_of(marked: Sequence[Frame]) -> Tensor:
    """A MASK of frames that carry a user's mask in place of their missing parts."""
    packed = [frame.metadata.packing.pack(frame.missing_mask()) for frame in marked]
    return joined(packed)[:, 0]


def has_alpha(image: Tensor, frames: Sequence[Frame]) -> bool:
    """Whether the missing parts of an IMAGE's frames come from a fourth channel of its own."""
    return image.shape[-1] == 4 and any(frame.missing is not None for frame in frames)


def _unpacked(pixels: Tensor, holes: Tensor | None, packing: Packing) -> list[Frame]:
    """Frames of which only the packing is known."""
    if len(pixels) % packing.count:
        raise ValueError(
            f"A cube has six faces, but this batch has {len(pixels)}. "
            "Give front, right, back, left, up and down, in that order."
        )
    frames = []
    for start in range(0, len(pixels), packing.count):
        own = slice(start, start + packing.count)
        frame = Frame(packing.unpack(pixels[own])).with_metadata(packing=packing)
        frames.append(frame.with_missing(None if holes is None else packing.unpack(holes[own])))
    return frames


def _foreign_frames(
    pixels: Tensor, holes: Tensor | None, info: Info | None, faces: bool, report: Report
) -> list[Frame]:
    is_cube = info and info.metadata.packing.faces and len(pixels) % 6 == 0
    frames = _unpacked(pixels, holes, Packing(faces=bool(faces or is_cube)))
    if info:
        first = restored(frames[0], info.projection, info.encoding, info.metadata, report)
    else:
        first = unknown_frame(frames, report)
    alike = (frame.repacked(first.metadata.packing) for frame in frames[1:])
    return [first, *(replace(first, pixels=f.pixels, missing=f.missing) for f in alike)]
