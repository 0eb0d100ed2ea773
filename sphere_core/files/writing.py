"""Write frames to new files, with the tags that are true of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ..frames import xmp
from ..frames.frame import Encoding, Frame
from ..frames.recognition import is_grey
from ..frames.tags import Tags
from ..geometry import Equirect
from ..runtime.memory import as_float, is_finite
from . import exr, radiance, raster, tiff
from .atomic import Writer, write_files
from .formats import Format, image_format
from .gpano import Crop, pose_tags, projection_tags, stereo_tags
from .own_tags import PREFIX, make_own_tags
from .samples import to_samples

QUALITY = 95
LOSSLESS = 100  # that quality of a WebP
OPAQUE = 0.5 / 255  # a pixel that is less missing than this is whole


@dataclass(frozen=True)
class WriteOptions:
    """`notes` are JSON by name, and go into a format that the canvas can open."""

    quality: int = QUALITY  # of a JPEG or WebP
    half: bool = False  # whether an EXR holds floats of 16 bits
    notes: Mapping[str, str] = field(default_factory=dict)


def write_picture(path: Path, frame: Frame) -> None:
    """Write the format that `path` names, at its nearest depth to the frame's."""
    write_files(picture_writers(path, frame, WriteOptions()))


def write_image(path: Path, panorama: Tensor) -> None:
    """Write a whole sRGB panorama (3, H, W), tagged as one."""
    write_picture(path, Frame(panorama[None], Equirect.of(panorama)))


def picture_writers(path: Path, frame: Frame, options: WriteOptions) -> dict[Path, Writer]:
    """The writers of a frame's file, and of any file of tags that goes with it."""
    format = image_format(path, *frame.packed_size)
    frame = frame.with_metadata(bits=format.nearest_bits(frame.metadata.bits))
    writers: dict[Path, Writer] = {path: partial(_write, format, frame, options)}
    if format.name == "HDR" and _needs_sidecar(frame):
        packet = _packet(frame, Crop.of(frame.projection, *frame.size), has_exif=False)
        writers[radiance.sidecar(path)] = lambda file: file.write_bytes(packet)
    return writers


def known_crop(frame: Frame) -> Crop:
    """The rows and columns of a panorama that hold any whole pixel.

    A row that is only partly covered is left out, since it would show as a dark line.
    """
    width, height = frame.size
    if frame.missing is None or not (known := (frame.missing < OPAQUE).any(0)[0]).any():
        return Crop(width, height, 0, 0, width, height)
    top, bottom = known.any(1).nonzero()[[0, -1], 0].tolist()
    used = known.any(0).nonzero()[:, 0]
    gaps = used.diff(prepend=used[-1:] - width)  # the widest need not be the one at the seam
    left, count = int(used[gaps.argmax()]), width + 1 - int(gaps.max())
    return Crop(width, height, left, top, count, bottom + 1 - top)


def _write(format: Format, frame: Frame, options: WriteOptions, file: Path) -> None:
    if not is_finite(frame.pixels):
        raise ValueError(
            "This picture holds NaN or infinite values, which would be saved as black. "
            "Run the step that made it in bf16 or fp32."
        )
    frame = frame.with_missing(frame.missing)
    crop = Crop.of(frame.projection, *frame.size)
    if format.name == "JPEG" and isinstance(frame.projection, Equirect) and not frame.is_stereo:
        crop = known_crop(frame)
        frame = frame if frame.missing is None else frame.map_planes(partial(_cropped, crop))
    samples = to_samples(_stored_planes(format, frame), frame.metadata.bits)
    packet = _packet(frame, crop, has_exif=format.name != "OpenEXR")
    exif = _tags_of(frame).to_exif()
    match format.name:
        case "OpenEXR":
            exr.write(file, samples, frame, packet, options.half)
        case "HDR":
            file.write_bytes(radiance.encode(samples))
        case "TIFF":
            file.write_bytes(tiff.encode(samples, exif, packet))
        case "PNG":
            file.write_bytes(raster.encode_png(samples, exif, packet, options.notes))
        case "WEBP":
            quality = LOSSLESS if frame.encoding.is_data else options.quality
            file.write_bytes(raster.encode_webp(samples, exif, packet, options.notes, quality))
        case _:
            file.write_bytes(raster.encode_jpeg(samples, exif, packet, options.quality))


def _stored_planes(format: Format, frame: Frame) -> Tensor:
    """Colour or grey, and then any alpha, as (C, H, W) with the eyes side by side."""
    frame = frame.erased() if format.alpha else frame.flattened()
    bits = frame.metadata.bits
    planes = frame.linear_values() if bits == 32 else frame.display_values()
    is_deep_data = frame.encoding.is_data and bits > 8
    if is_deep_data and format.name in ("PNG", "TIFF") and is_grey(planes):
        planes = planes[:, :1]
    if frame.missing is not None:
        planes = torch.cat([as_float(planes), 1 - frame.missing], 1)
    return frame.metadata.packing.pack(planes)[0]


def _cropped(crop: Crop, planes: Tensor) -> Tensor:
    rows = planes[..., crop.top : crop.top + crop.height, :]
    return rows.roll(-crop.left, -1)[..., : crop.width]


def _tags_of(frame: Frame) -> Tags:
    """Some services read a bearing only from EXIF, so the heading stands there too."""
    tags = frame.metadata.tags
    return tags.with_direction(frame.metadata.heading) if tags.direction() is None else tags


def _needs_sidecar(frame: Frame) -> bool:
    """Whether a frame's tags are worth a second file."""
    metadata = frame.metadata
    has_pose = metadata.heading is not None or metadata.view is not None
    is_special = frame.is_stereo or frame.encoding is Encoding.DISTANCE
    return has_pose or is_special or metadata.tags != Tags()


def _packet(frame: Frame, crop: Crop | None, has_exif: bool) -> bytes:
    """A frame's XMP. A photo viewer would show a pair as one sphere, so GPano is told of none."""
    metadata = frame.metadata
    layout = projection_tags(frame.projection, crop) if crop else {}
    pose = pose_tags(metadata.heading, metadata.view) if crop else {}
    by_prefix = {"GPano": layout | pose, PREFIX: make_own_tags(frame)}
    if eyes := metadata.packing.eyes:
        by_prefix |= {"GPano": pose, "GSpherical": stereo_tags(eyes, layout)}
    own = [
        xmp.make_property(f"{prefix}:{name}", text)
        for prefix, tags in by_prefix.items()
        for name, text in tags.items()
    ]
    tags = _tags_of(frame)
    carried = (tags if has_exif else tags.all_in_xmp()).xmp
    return xmp.make_packet([*own, *(v for k, v in carried.items() if crop or "GPano" not in k)])
