"""Put a flat picture onto a frame: onto each of its eyes, and keeping what the frame says."""

import math
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from ..choices import BOTH_EYES
from ..filters.spatial import scale
from ..frames.foreign import with_encoding_of
from ..frames.frame import Encoding, Frame
from ..frames.packing import Packing
from ..frames.recognition import has_flat_colours, is_grey
from ..frames.warping import warp_frame
from ..geometry import Chart, Equirect
from ..geometry.projection import NO_TILT, Aimed
from ..runtime.report import Report
from .edits.changes import SAME
from .edits.compositing import Composite
from .edits.edit import Kind
from .edits.insertion import Insertion, empty_sphere
from .extraction import extract_view

WHOLE_PICTURES = Kind.REPLACE, Kind.RETOUCH  # the kinds of view that are no edit


class Overlay(NamedTuple):
    """A `picture` (1, 3, h, w), with the `mask` of the part to use and its `transparency`."""

    picture: Tensor
    mask: Tensor | None = None
    transparency: Tensor | None = None


def insert_view(
    insertion: Insertion, overlay: Overlay, frame: Frame, original: Frame, report: Report
) -> tuple[Frame, Tensor]:
    """A sphere with an overlay in it, and the mask (eyes, 1, H, W) of what changed.

    `original` is the frame that a view was extracted from. A photo or logo goes into both eyes of
    a pair, and an edit must hold the view of each.
    """
    is_exact = _holds_the_same_data(overlay, frame)
    eyes = []
    for index, own in enumerate(_for_each_eye(overlay, frame, insertion)):
        eye, source = frame.eye(index), original.eye(index)
        if is_exact:
            eyes.append(_pasted(insertion, own, eye, source))
        else:
            masks = own.mask, own.transparency
            eyes.append(insertion(own.picture, eye.pixels, eye.missing, *masks, source.pixels))
    pixels, missing, changed = (
        torch.cat(planes) if frame.is_stereo else planes[0] for planes in zip(*eyes, strict=True)
    )
    result = replace(frame, pixels=pixels)
    if frame.missing is not None:
        result = result.with_missing(missing)
    if is_exact:
        report.note(f"It went in with hard edges, to keep the {frame.encoding.value} exact.")
        return result, changed
    if frame.encoding.is_data:
        report.doubt(
            f"The panorama holds {frame.encoding.value}, and the view does not. They were blended "
            "as ordinary pictures."
        )
    return with_encoding_of(result, frame.encoding), changed


def empty_frame(photo: Frame, camera: Chart, kind: Kind, width: int) -> Frame:
    """A sphere that is all missing, with the metadata of the photo that will go onto it."""
    pixels, missing = empty_sphere(camera, photo.pixels, kind, width)
    aim = Aimed(yaw=camera.yaw, pitch=camera.pitch, roll=camera.roll)
    metadata = photo.metadata.reprojected(aim, Aimed(), from_whole=False)
    metadata = replace(metadata, packing=Packing(), lookalike="")
    return Frame(pixels, Equirect.of(pixels), photo.encoding, missing, metadata)


def over_support(camera: Chart, frame: Frame, report: Report) -> Chart:
    """A camera that looks straight down, tilted to where the frame's own camera stood."""
    nadir = frame.metadata.nadir()
    tilt = 90 + nadir.pitch
    if camera.pitch != -90 or tilt < NO_TILT:
        return camera
    report.note(f"It went onto the camera's own nadir, {tilt:.1f}° from straight down.")
    shortest_turn = Aimed(yaw=nadir.yaw, pitch=tilt).mount(Aimed(yaw=-nadir.yaw))
    return shortest_turn.mount(camera)


def _holds_the_same_data(overlay: Overlay, frame: Frame) -> bool:
    """Whether a frame is a map of depth or labels, and the overlay could be a part of one."""
    if frame.encoding is Encoding.DISTANCE:
        return is_grey(overlay.picture)
    return frame.encoding is Encoding.LABELS and has_flat_colours(overlay.picture)


def _pasted(insertion: Insertion, overlay: Overlay, eye: Frame, source: Frame) -> Composite:
    """One eye with depth or labels in it. Each pixel is the overlay's or its own, never a mix."""
    size = overlay.picture.shape[-2:]
    camera = replace(insertion.camera, width=size[1], height=size[0])
    is_used = torch.ones_like(overlay.picture[:, :1], dtype=torch.bool)
    if overlay.mask is not None:
        is_used &= scale(overlay.mask, size) > 0.5
    elif insertion.kind not in WHOLE_PICTURES:
        before = extract_view(source, camera).in_floats().pixels
        is_used &= ~torch.isclose(overlay.picture, before, SAME, SAME).all(1, True)
    if overlay.transparency is not None:
        is_used &= scale(overlay.transparency, size) < 0.5
    view = Frame(overlay.picture, encoding=eye.encoding).with_missing((~is_used).float())
    placed = warp_frame(view, camera, eye.require_sphere())
    is_taken = placed.missing_mask() < 0.5
    pixels = torch.where(is_taken, placed.pixels, eye.pixels)
    return Composite(pixels, eye.missing_mask() * ~is_taken, is_taken.float())


def _for_each_eye(overlay: Overlay, frame: Frame, insertion: Insertion) -> list[Overlay]:
    packing, camera = frame.metadata.packing, insertion.camera
    if not packing.eyes or insertion.kind in WHOLE_PICTURES:
        return [overlay] * len(frame.pixels)
    height, width = overlay.picture.shape[-2:]
    widening = math.log2(width * camera.height / (height * camera.width))
    if abs(widening - (1 if BOTH_EYES[packing.eyes] == -1 else -1)) > 0.5:
        raise ValueError(
            f"The panorama is a stereo pair, so its edit must hold both eyes, {packing.eyes}, as "
            'Extract View gives them. For one picture in both, set kind to "photo or logo".'
        )
    halves = [[None] * 2 if part is None else packing.unpack(part).split(1) for part in overlay]
    return [Overlay(*parts) for parts in zip(*halves, strict=True)]
