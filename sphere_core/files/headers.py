"""What the headers of JPEG, PNG, WebP, AVIF and TIFF files declare: tags, and which way is up."""

from collections.abc import Mapping
from typing import Any

from PIL import ExifTags, Image

from ..frames.frame import Frame
from ..frames.tags import Tags
from ..frames.xmp import read_tags
from .gpano import HEADING, number
from .own_tags import PREFIX, with_own_tags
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
    frame: Frame,
    exif: Mapping[str, Any],
    packet: bytes,
    iptc: Mapping[tuple[int, int], Any] | None = None,
) -> Frame:
    """A frame with what its EXIF tags, XMP packet and IPTC record say."""
    tags = Tags.read(exif, packet, iptc)
    placement = read_tags(packet, "GSpherical") | read_tags(packet, "GPano")
    heading = number(placement, HEADING)
    heading = tags.direction() if heading is None else heading
    if heading is not None:
        heading %= 360
    frame = frame.with_metadata(tags=tags, placement=placement, heading=heading)
    return with_own_tags(frame, read_tags(packet, PREFIX))


def upright(frame: Frame, orientation: object) -> Frame:
    """A frame turned and mirrored as an EXIF orientation asks."""
    if not isinstance(orientation, int) or orientation not in ORIENTATIONS:
        return frame
    swap, flips = ORIENTATIONS[orientation]
    return frame.map_planes(lambda planes: (planes.mT if swap else planes).flip(flips))


def camera_colour_space(exif: Image.Exif) -> ColourSpace | None:
    """A camera set to Adobe RGB says so in EXIF, and embeds no profile (DCF 2.0)."""
    camera = exif.get_ifd(ExifTags.IFD.Exif)
    interop = exif.get_ifd(ExifTags.IFD.Interop) if ExifTags.IFD.Interop in camera else {}
    declared = camera.get(ExifTags.Base.ColorSpace)
    adobe = declared == 2 or (declared != 1 and str(interop.get(1)).startswith("R03"))
    return ADOBE_RGB if adobe else None
