"""Put a flat picture onto a frame: onto each of its eyes, and keeping what the frame says."""

import math
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from ..choices import BOTH_EYES
from ..frames.foreign import with_encoding_of
from ..frames.frame import Frame
from ..frames.packing import Packing
from ..geometry import Chart, Equirect
from ..geometry.projection import Aimed
from ..runtime.report import Report
from .edits.compositing import Kind
from .edits.insertion import Insertion, empty_sphere

UPRIGHT = 0.01  # degrees from straight down, within which a camera's nadir has not moved


class Overlay(NamedTuple):
    """A `picture` (1, 3, h, w), with the `mask` of the part to use and its `transparency`."""

    picture: Tensor
    mask: Tensor | None = None
    transparency: Tensor | None = None


def insert_view(
    insertion: Insertion, overlay: Overlay, frame: Frame, original: Frame
) -> tuple[Frame, Tensor]:
    """A sphere with an overlay in it, and the mask (eyes, 1, H, W) of what changed.

    `original` is the frame that a view was extracted from. A photo or logo goes into both eyes of
    a pair, and an edit must hold the view of each.
    """
    eyes = []
    for index, own in enumerate(_for_each_eye(overlay, frame, insertion)):
        eye, source = frame.eye(index), original.eye(index).pixels
        eyes.append(insertion(own.picture, eye.pixels, eye.missing, *own[1:], source))
    pixels, missing, changed = (
        torch.cat(planes) if frame.is_stereo else planes[0] for planes in zip(*eyes, strict=True)
    )
    result = replace(frame, pixels=pixels).with_missing(missing)
    return with_encoding_of(result, frame.encoding) if frame.encoding.is_data else result, changed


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
    if camera.pitch != -90 or tilt < UPRIGHT:
        return camera
    report.note(f"It went onto the camera's own nadir, {tilt:.1f}° from straight down.")
    shortest_turn = Aimed(yaw=nadir.yaw, pitch=tilt).mount(Aimed(yaw=-nadir.yaw))
    return shortest_turn.mount(camera)


def _for_each_eye(overlay: Overlay, frame: Frame, insertion: Insertion) -> list[Overlay]:
    packing, camera = frame.metadata.packing, insertion.camera
    if not packing.eyes or insertion.kind in (Kind.REPLACE, Kind.RETOUCH):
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
