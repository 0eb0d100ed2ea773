"""What the headers of JPEG, PNG, WebP, AVIF and TIFF files declare: tags, and which way is up."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PIL import ExifTags, Image
from torch import Tensor

from ..frames.tags import Metadata
from ..frames.xmp import read_gpano, read_properties
from .gpano import STEREO_MODES
from .info import Info
from .picture import Picture
from .profiles import ADOBE_RGB, ColourSpace

# For each EXIF orientation, whether to swap the axes, and then which to flip.
ORIENTATIONS = {
    2: (False, [-1]),
    3: (False, [-2, -1]),
    4: (False, [-2]),
    5: (True, []),
    6: (True, [-1]),
    7: (True, [-2, -1]),
    8: (True, [-2]),
}


def described(
    picture: Picture,
    exif: Mapping[str, Any],
    packet: bytes,
    iptc: Mapping[tuple[int, int], Any] | None = None,
) -> Picture:
    """With what its EXIF tags, XMP packet and IPTC record say."""
    info = Info(metadata=Metadata.read(exif, packet, iptc), is_data=picture.info.is_data)
    mode = read_properties(packet).get("GSpherical:StereoMode", "")
    eyes = next((eyes for eyes, word in STEREO_MODES.items() if word in mode), None)
    info = replace(info, eyes=eyes)
    return replace(picture, info=info, tags=read_gpano(packet))


def upright(picture: Picture, orientation: object) -> Picture:
    """Turned and mirrored as an EXIF orientation asks."""
    if not isinstance(orientation, int) or orientation not in ORIENTATIONS:
        return picture
    swap, flips = ORIENTATIONS[orientation]

    def turn(planes: Tensor) -> Tensor:
        return (planes.mT if swap else planes).flip(flips)

    holes = None if picture.holes is None else turn(picture.holes)
    return replace(picture, colour=turn(picture.colour), holes=holes)


def camera_colour_space(exif: Image.Exif) -> ColourSpace | None:
    """A camera set to Adobe RGB says so in EXIF, and embeds no profile (DCF 2.0)."""
    camera = exif.get_ifd(ExifTags.IFD.Exif)
    interop = exif.get_ifd(ExifTags.IFD.Interop) if ExifTags.IFD.Interop in camera else {}
    declared = camera.get(ExifTags.Base.ColorSpace)
    adobe = declared == 2 or (declared != 1 and str(interop.get(1)).startswith("R03"))
    return ADOBE_RGB if adobe else None
