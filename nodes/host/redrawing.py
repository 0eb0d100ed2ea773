"""Frames on their way into a model, and the frames of what it drew."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

from torch import Tensor

from ...omni_core.sources import Source
from ...sphere_core.frames.frame import Frame
from ...sphere_core.frames.metadata import Metadata
from ...sphere_core.frames.packing import Packing
from ...sphere_core.geometry import Equirect
from ...sphere_core.geometry.equirect import is_two_to_one
from .frames import frames_of
from .sockets import joined, with_mask


def model_input(image: Tensor, mask: Tensor | None, name: str) -> tuple[list[Frame], Source]:
    """The frames of whole, one-eyed spheres, and their batch as a screen shows it, with a MASK."""
    frames = frames_of(image, name)
    frames[0].require_one_eye(name)
    frames[0].require_sphere(name)
    pixels = joined([frame.screen_values() for frame in frames])
    return frames, Source(*with_mask(pixels, mask))


def handed_on(frames: Sequence[Frame]) -> tuple[Metadata, ...]:
    """The metadata that a model's picture takes from each frame that it is drawn from."""
    inherited = []
    for frame in frames:
        metadata = frame.metadata
        if not isinstance(frame.projection, Equirect):
            metadata = replace(metadata.without_geometry(), packing=Packing())
        bits = 8 if frame.encoding.is_data else metadata.bits
        inherited.append(replace(metadata, bits=bits, lineage=object()))
    return tuple(inherited)


def drawn_frames(pictures: Tensor, sources: Sequence[Metadata]) -> list[Frame]:
    """A model's pictures (B, 3, H, W) as frames, which are spheres if they have that shape."""
    frames = []
    for picture, metadata in zip(pictures.split(1), cycle(sources or [Metadata()])):
        frame = Frame(metadata.packing.unpack(picture), metadata=metadata)
        if is_two_to_one(*frame.size):
            frames.append(replace(frame, projection=Equirect(*frame.size)))
        else:
            flat = replace(metadata.without_geometry(), packing=Packing())
            frames.append(Frame(picture, metadata=flat))
    return frames
