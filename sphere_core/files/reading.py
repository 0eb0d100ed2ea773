"""Read pictures and panoramas from disk."""

import re
import struct
from dataclasses import replace
from pathlib import Path

from PIL import Image
from torch import Tensor

from ..frames.recognition import recognise_eyes, recognise_impostor
from ..geometry import Cylindrical, Equirect, require_full_sphere, resample_masked
from ..geometry.equirect import is_two_to_one
from ..runtime.limits import require_size
from ..runtime.memory import empty_mask
from . import exr, radiance, raster, tiff
from .gain_map import with_gain_map
from .gpano import HEADING, Crop, find_crop, find_cylinder, find_tilt, find_view, number
from .picture import Picture

# How files begin.
SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WEBP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp.{0,24}avi[fs]",
    "a camera's raw file": rb"II\*\0....CR|II[RU]|FUJIFILM|....ftypcrx",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "OpenEXR": rb"v/1\x01",
    "HDR": rb"#\?",
    "a HEIC picture": rb"....ftyp(hei|hev|mif1|msf1)",
    "a video": rb"....ftyp",
    "a JPEG XL picture": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "a Photoshop document": rb"8BPS",
    "a GIF": rb"GIF8",
    "a BMP picture": rb"BM",
    "a game engine's texture": rb"DDS |\xabKTX",
}
RAW_SUFFIXES = (".dng", ".gpr", ".nef", ".arw", ".cr2", ".cr3", ".raf", ".orf", ".rw2", ".pef")
LEVEL = 0.01  # degrees of tilt that are not worth a resampling
MOST_MISSING = 0.01  # the share of a picture to learn from that may be transparent


def read_picture(
    path: Path,
    *,
    grey_as_stored: bool = False,
    keep_hidden: bool = False,
    compact: bool = False,
    gain_map: bool = False,
) -> Picture:
    """A picture, upright and in sRGB's primaries, whatever its 360 tags say.

    What was erased to transparent is black, unless `keep_hidden`. A depth map needs
    `grey_as_stored`, which ignores the tone curve that a grey file declares. A `compact` picture
    may stay in bytes. With `gain_map`, an Ultra HDR JPEG gives its light.
    """
    if not path.is_file():
        raise FileNotFoundError(f"{path} doesn't exist. Check its name and folder.")
    kind = _format_of(path)
    try:
        if kind == "TIFF":
            picture = tiff.read(path, grey_as_stored)
        elif kind in ("OpenEXR", "HDR"):
            picture = exr.read(path) if kind == "OpenEXR" else radiance.read(path)
        else:
            picture = raster.read(path, kind, grey_as_stored)
    except (OSError, SyntaxError, LookupError, struct.error, ZeroDivisionError) as error:
        raise ValueError(
            f"{path.name} is cut off or damaged ({error}). Copy or export it again."
        ) from error
    picture = picture if compact else picture.in_floats()
    picture = with_gain_map(picture, path) if gain_map and picture.bits < 32 else picture
    picture = replace(picture, info=replace(picture.info, name=path.stem, bits=picture.bits))
    return picture if keep_hidden else picture.erased()


def read_panorama(path: Path, *, grey_as_stored: bool = False) -> Picture:
    """A picture, levelled and placed on the whole sphere if its GPano tags call for that."""
    return place(read_picture(path, grey_as_stored=grey_as_stored))


def place(picture: Picture) -> Picture:
    """Follow the GPano tags. Those that don't describe this picture are dropped."""
    tags, crop = picture.tags, find_crop(picture.tags, *picture.size)
    cylinder = find_cylinder(tags, *picture.size)
    name = f"The sphere that {picture.info.name} is tagged as a part of"
    remedy = "Scale it down first, or remove its 360 tags."
    if crop:
        require_size(crop.full_width, crop.full_height, name, remedy)
        picture = _on_sphere(picture, crop)
        source: Equirect | Cylindrical = Equirect(*picture.size)
        rows = (crop.full_width + 1) // 2
    elif cylinder:
        source, rows = cylinder, round(cylinder.width * 180 / cylinder.fov)
    else:
        eyes = picture.info.eyes or recognise_eyes(picture.colour)
        return replace(picture, tags={}, info=replace(picture.info, eyes=eyes))
    pitch, roll = find_tilt(tags)
    if cylinder or max(abs(pitch), abs(roll)) > LEVEL or not is_two_to_one(*picture.size):
        require_size(2 * rows, rows, name, remedy)
        tilted = Equirect(1, 1, pitch=pitch, roll=roll).mount(source)
        sphere = Equirect(2 * rows, rows)
        colour, holes = resample_masked(picture.colour, picture.holes, tilted, sphere, "sharp")
        picture = replace(picture, colour=colour, holes=holes)
    heading = number(tags, HEADING)
    heading = picture.info.metadata.direction() if heading is None else heading
    pose = replace(picture.info, heading=heading and heading % 360, view=find_view(tags))
    return replace(picture, info=replace(pose, projection=Equirect(*picture.size)))


def read_image(path: Path) -> tuple[Tensor, Tensor]:
    """A panorama (1, 3, H, W) as a screen shows it, in 0..1, and its mask (1, 1, H, W) of holes."""
    picture = read_panorama(path)
    colour = picture.shown().clamp_(0, 1)
    return colour, empty_mask(colour) if picture.holes is None else picture.holes


def read_whole(path: Path) -> Tensor:
    """A panorama to learn from, which must show the whole sphere."""
    picture = read_panorama(path)
    require_whole(picture, path)
    return picture.shown().clamp_(0, 1)


def require_whole(picture: Picture, path: Path) -> None:
    """Reject the picture in a file if a model would learn anything but one whole sphere from it."""
    require_sphere(picture, path)
    if picture.holes is not None and (missing := float(picture.holes.mean())) > MOST_MISSING:
        raise ValueError(
            f"{path} is only a part of a sphere: {missing:.0%} is transparent or missing, so a "
            "model would learn to draw black. Fill it, or take it out of the folder."
        )
    if picture.linear and not 0.01 < picture.colour[..., ::8, ::8].median() < 1:
        raise ValueError(
            f"{path} is an HDR picture that a screen would show mostly white or black. Change its "
            "exposure, or tone-map it to a JPEG or PNG."
        )


def require_sphere(picture: Picture, path: Path) -> None:
    """Reject the picture in a file if it is not 2:1, or is two circles or a stereo pair."""
    require_full_sphere(picture.colour, str(path))
    if picture.info.projection is None and (impostor := recognise_impostor(picture.colour)):
        raise ValueError(f"{path} {impostor}")


def _format_of(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(64)
    kind = next((k for k, begins in SIGNATURES.items() if re.match(begins, start, re.DOTALL)), None)
    if kind is None:
        raise ValueError(
            f"{path.name} is empty, damaged or not a PNG, JPEG, WebP, TIFF, EXR or HDR picture. "
            "Copy or export it again."
        )
    if kind == "TIFF" and path.suffix.lower() in RAW_SUFFIXES:
        kind = "a camera's raw file"
    if kind == "AVIF" and ".avif" not in Image.registered_extensions():
        kind = "an AVIF picture (which needs Pillow 11.3)"
    if " " in kind:
        raise ValueError(
            f"{path.name} is {kind}, which omnipano can't read. Open it in a photo editor or the "
            "camera's own program, and export it as JPEG, PNG, TIFF or EXR."
        )
    return kind


def _on_sphere(picture: Picture, crop: Crop) -> Picture:
    """Copy the pixels to their place on an empty sphere, across the seam if need be."""
    placed = picture.on_canvas(0, crop.top, crop.full_width, crop.full_height)
    if not crop.left:
        return placed
    holes = None if placed.holes is None else placed.holes.roll(crop.left, -1)
    return replace(placed, colour=placed.colour.roll(crop.left, -1), holes=holes)
