"""The adapters between ComfyUI's IMAGE and MASK, and frames.

An IMAGE is a plain tensor. What our nodes knew of one is kept beside it for as long as it lives.
Any node that changes a picture makes another tensor, which is then foreign: its `info` wire, or
else its looks, say what it is.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from ...sphere_core.frames.foreign import restored, unknown_frame
from ...sphere_core.frames.frame import Frame
from ...sphere_core.frames.packing import Packing
from ...sphere_core.runtime.memory import as_float, empty_mask
from ...sphere_core.runtime.report import Report
from .info import Info
from .sockets import joined, read_masked, to_image


class _Record(NamedTuple):
    info: Info
    missing: Tensor | None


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
    lineage = records[0].info.metadata.lineage if records else None
    if records and missing is not None and _lineages.get(missing) is lineage:
        missing = None
    if info and info.metadata.lineage is lineage:
        info = None
    pixels, holes = read_masked(image, missing, name, sphere=False)
    if records and faces and not records[0].info.metadata.packing.faces:
        records, info = [], info or records[0].info
    if not records:
        return _foreign_frames(pixels, holes, info, faces, report or Report())
    packing = records[0].info.metadata.packing
    records = records * (len(pixels) // len(image))  # a batch of masks repeats one picture
    plain = _unpacked(pixels, holes, packing)
    frames = [
        Frame(frame.pixels, own.projection, own.encoding, frame.missing, own.metadata)
        for frame, (own, _) in zip(plain, records, strict=True)
    ]
    if holes is None:
        frames = [replace(f, missing=own) for f, (_, own) in zip(frames, records, strict=True)]
    return [_with_other_info(frame, info) for frame in frames] if info else frames


def masks_of(mask: Tensor, image: Tensor, frames: Sequence[Frame]) -> list[Tensor | None]:
    """A MASK of an IMAGE as planes (eyes, 1, H, W) for each of its `frames`.

    There are more of them than frames if a batch of masks repeats one picture.
    """
    pixels, planes = read_masked(image, mask, sphere=False, alpha=False)
    packing = frames[0].metadata.packing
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


def mask_of(frames: Sequence[Frame], *, is_missing: bool = True) -> Tensor:
    """The frames' `missing` planes as a MASK, which may also stand for something else."""
    planes = [empty_mask(f.pixels) if f.missing is None else f.missing for f in frames]
    packed = [f.metadata.packing.pack(own) for f, own in zip(frames, planes, strict=True)]
    mask = joined(packed)[:, 0]
    if is_missing:
        _lineages[mask] = frames[0].metadata.lineage
    return mask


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


def _with_other_info(frame: Frame, info: Info) -> Frame:
    """One of our frames, under the metadata of another picture. What it holds is known."""
    is_same_kind = type(info.projection) is type(frame.projection)
    metadata = info.metadata if is_same_kind else info.metadata.without_geometry()
    own = frame.metadata
    bits = max(own.bits, 8 if info.encoding.is_data else metadata.bits)
    kept = {"packing": own.packing, "lookalike": own.lookalike, "lineage": own.lineage}
    return replace(frame, metadata=metadata).with_metadata(bits=bits, **kept)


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
