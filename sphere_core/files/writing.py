"""Write pictures to new files, with the tags that are true of them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ..frames import xmp
from ..frames.tags import DIRECTION
from ..geometry import Equirect
from ..runtime.memory import as_float, is_finite
from . import exr, radiance, raster, tiff
from .atomic import Writer, write_files
from .gpano import Crop, make_tags, stereo_tags
from .info import Info
from .picture import Format, Picture, image_format, to_samples

QUALITY = 95


def write_picture(path: Path, picture: Picture) -> None:
    """Write the format that `path` names, at the nearest depth that it has."""
    write_files(picture_writers(path, picture))


def write_image(path: Path, panorama: Tensor) -> None:
    """Write a whole sRGB panorama (3, H, W), tagged as one."""
    write_picture(path, Picture(panorama[None], info=Info(projection=Equirect.of(panorama))))


def picture_writers(
    path: Path, picture: Picture, notes: Mapping[str, str] | None = None, quality: int = QUALITY
) -> dict[Path, Writer]:
    """The picture's file, with JSON `notes` if the canvas can open it, and any file of tags."""
    kind, info = image_format(path, *picture.size), picture.info
    writers: dict[Path, Writer] = {path: partial(_write, kind, picture, notes or {}, quality)}
    known = info.metadata.exif or info.metadata.xmp or info.heading is not None or info.view
    if kind.name == "HDR" and known:
        packet = _packet(info, Crop.of(info.projection, *picture.size), has_exif=False)
        writers[radiance.sidecar(path)] = lambda file: file.write_bytes(packet)
    return writers


def _write(
    kind: Format, picture: Picture, notes: Mapping[str, str], quality: int, file: Path
) -> None:
    if not is_finite(picture.colour):
        raise ValueError(
            "This picture holds NaN or infinite values, which would be saved as black. "
            "Run the step that made it in bf16 or fp32."
        )
    if picture.holes is not None and not picture.holes.any():
        picture = replace(picture, holes=None)
    info, crop = picture.info, Crop.of(picture.info.projection, *picture.size)
    if kind.name == "JPEG" and isinstance(info.projection, Equirect):
        crop = known_crop(picture)
        picture = _cropped(picture, crop)
    picture = picture.erased() if kind.alpha else picture.flattened()
    bits = min(kind.bits, key=lambda bits: abs(bits - picture.bits))
    curved = picture.light() if bits == 32 else picture.shown()
    planes = (picture.colour if info.is_data else curved)[0]
    if info.is_data and kind.name == "TIFF" and bits == 32 and (planes == planes[0]).all():
        planes = planes[:1]  # grey, so that it is read as data again
    if picture.holes is not None:
        planes = torch.cat([as_float(planes), 1 - picture.holes[0]])
    samples, packet = to_samples(planes, bits), _packet(info, crop, kind.name != "OpenEXR")
    exif = (info.metadata.without(DIRECTION) if crop else info.metadata).to_exif()
    match kind.name:
        case "OpenEXR":
            exr.write(file, samples, info, packet, picture.half)
        case "HDR":
            file.write_bytes(radiance.encode(samples))
        case "TIFF":
            file.write_bytes(tiff.encode(samples, exif, packet))
        case "PNG":
            file.write_bytes(raster.encode_png(samples, exif, packet, notes))
        case "WEBP":
            file.write_bytes(raster.encode_webp(samples, exif, packet, notes, quality))
        case _:
            file.write_bytes(raster.encode_jpeg(samples, exif, packet, quality))


def _packet(info: Info, crop: Crop | None, has_exif: bool) -> bytes:
    """A sphere's heading stands in its GPano tags alone, so that no second tag can disagree."""
    metadata = info.metadata.without(DIRECTION) if crop else info.metadata
    tags = make_tags(info.projection, crop, info.heading, info.view) if crop else {}
    own = [xmp.make_property(f"GPano:{name}", text) for name, text in tags.items()]
    own += [
        xmp.make_property(f"GSpherical:{n}", text) for n, text in stereo_tags(info.eyes).items()
    ]
    carried = (metadata if has_exif else metadata.all_in_xmp()).xmp
    return xmp.make_packet([*own, *(v for k, v in carried.items() if crop or "GPano" not in k)])


def known_crop(picture: Picture) -> Crop:
    """The rows and columns of a panorama that are not all holes."""
    width, height = picture.size
    if picture.holes is None or (picture.holes == 1).all():
        return Crop(width, height, 0, 0, width, height)
    known = picture.holes[0, 0] < 1
    top, bottom = known.any(1).nonzero()[[0, -1], 0].tolist()
    used = known.any(0).nonzero()[:, 0]
    gaps = used.diff(prepend=used[-1:] - width)  # the widest need not be the one at the seam
    left, count = int(used[gaps.argmax()]), width + 1 - int(gaps.max())
    return Crop(width, height, left, top, count, bottom + 1 - top)


def _cropped(picture: Picture, crop: Crop) -> Picture:
    if picture.holes is None:
        return picture
    colour, holes = (
        planes[..., crop.top : crop.top + crop.height, :].roll(-crop.left, -1)[..., : crop.width]
        for planes in (picture.colour, picture.holes)
    )
    return replace(picture, colour=colour, holes=holes)
