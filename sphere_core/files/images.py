"""Read pictures and panoramas from disk."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from ..geometry import Equirect, require_full_sphere, resample_masked
from ..limits import require_size
from . import eight_bit
from .gpano import Crop, find_crop, number, parse_xmp
from .picture import Picture

PNG, TIFF, FLOATS = (b"\x89PNG",), (b"II", b"MM"), (b"v/1\x01", b"#?")  # how files begin
PNG_BITS = 24  # the byte that holds a PNG's depth
LEVEL = 0.01  # degrees of tilt that are not worth a resampling


def read_picture(path: Path) -> Picture:
    """A picture, upright and in sRGB's primaries, whatever its 360 tags say."""
    return _read(path)[0]


def read_panorama(path: Path) -> Picture:
    """A picture, levelled and placed on the whole sphere if its GPano tags call for that."""
    picture, xmp = _read(path)
    tags = parse_xmp(xmp)
    crop = find_crop(tags, picture.colour.shape[-1], picture.colour.shape[-2])
    if crop is None:
        return picture
    remedy = "Scale it down first, or remove its 360 tags."
    require_size(*crop[:2], f"The sphere that {path.name} is tagged as a part of", remedy)
    return _level(_place(replace(picture, tags=tags), crop), *tilt_of(tags))


def tilt_of(tags: Mapping[str, str]) -> tuple[float, float]:
    """The pitch and roll of the camera that took a panorama."""
    return number(tags, "PosePitchDegrees"), number(tags, "PoseRollDegrees")


def read_image(path: Path) -> tuple[Tensor, Tensor]:
    """A panorama (1, 3, H, W) as a screen shows it, in 0..1, and its mask (1, 1, H, W) of holes."""
    picture = read_panorama(path)
    colour = picture.shown().clamp_(0, 1)
    return colour, torch.zeros_like(colour[:, :1]) if picture.holes is None else picture.holes


def read_whole(path: Path) -> Tensor:
    """A panorama to learn from, which must show the whole sphere."""
    picture = read_panorama(path)
    require_whole(picture, path)
    return picture.shown().clamp_(0, 1)


def require_whole(picture: Picture, path: Path) -> None:
    """Reject the picture in a file if it shows less than the whole sphere."""
    require_full_sphere(picture.colour, str(path))
    if picture.tags and picture.holes is not None and picture.holes.mean() > 0.01:
        raise ValueError(
            f"{path} is only a part of a sphere, so a model would learn to draw black. "
            "Fill it, or take it out of the folder."
        )


def _read(path: Path) -> tuple[Picture, bytes]:
    if not path.is_file():
        raise FileNotFoundError(f"{path} doesn't exist. Check its name and folder.")
    with path.open("rb") as file:
        start = file.read(PNG_BITS + 1)
    try:
        if start.startswith(TIFF + FLOATS) or (start.startswith(PNG) and start[-1] == 16):
            from . import deep  # so that other pictures load without its library

            if deep.is_deep(path):
                return deep.read(path)
        return eight_bit.read(path)
    except (OSError, SyntaxError) as error:
        raise ValueError(
            f"{path.name} is cut off, damaged or not a PNG, JPEG, WebP, TIFF, EXR or HDR picture "
            f"({error}). Copy or export it again."
        ) from error


def _place(picture: Picture, crop: Crop) -> Picture:
    """Copy the pixels to their place on an empty sphere, across the seam if need be."""
    if crop[:2] == crop[4:] and not crop.left:
        return picture
    size = crop.full_height, crop.full_width
    colour, holes = torch.zeros(1, 3, *size), torch.ones(1, 1, *size)
    rows = slice(crop.top, crop.top + crop.height)
    columns = torch.arange(crop.left, crop.left + crop.width) % crop.full_width
    colour[..., rows, columns] = picture.colour
    holes[..., rows, columns] = 0 if picture.holes is None else picture.holes
    return replace(picture, colour=colour, holes=holes)


def _level(picture: Picture, pitch: float, roll: float) -> Picture:
    """Undo the camera's tilt as a viewer would, and make the sphere 2:1."""
    height, width = picture.colour.shape[-2:]
    if max(abs(pitch), abs(roll)) < LEVEL and abs(width - 2 * height) <= 1:
        return picture
    source, rows = Equirect(width, height, pitch=pitch, roll=roll), (width + 1) // 2
    require_size(2 * rows, rows, "The levelled sphere")
    colour, holes = resample_masked(
        picture.colour,
        picture.holes,
        source,
        Equirect(2 * rows, rows),
        "smooth" if picture.linear else "sharp",
    )
    return replace(picture, colour=colour, holes=holes)
