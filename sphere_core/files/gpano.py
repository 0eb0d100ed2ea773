"""Google's GPano tags in XMP, which say where a picture lies on the sphere."""

from collections.abc import Mapping
from typing import NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from ..geometry import PartialEquirect, Perspective

NAMESPACE = "http://ns.google.com/photos/1.0/panorama/"
CROP_TAGS = (
    "FullPanoWidthPixels",
    "FullPanoHeightPixels",
    "CroppedAreaLeftPixels",
    "CroppedAreaTopPixels",
    "CroppedAreaImageWidthPixels",
    "CroppedAreaImageHeightPixels",
)


class Crop(NamedTuple):
    """The whole sphere's size in pixels, and the part of it that a picture holds."""

    full_width: int
    full_height: int
    left: int
    top: int
    width: int
    height: int

    @classmethod
    def of(cls, band: PartialEquirect) -> "Crop":
        """Where a partial panorama lies, centred on its own forward direction."""
        width, height = band.width * 360 / band.fov, band.height * 180 / band.vertical_fov
        top = height * (90 - band.latitude) / 180 - band.height / 2
        left = (width - band.width) / 2
        return cls(*map(round, (width, height, left, top, band.width, band.height)))


def parse_xmp(packet: bytes) -> dict[str, str]:
    """The GPano tags of an XMP packet, which may write them as attributes or as elements."""
    if NAMESPACE.encode() not in packet:
        return {}
    try:
        root = ElementTree.fromstring(packet[packet.find(b"<") : packet.rfind(b">") + 1])
    except (ElementTree.ParseError, LookupError, ValueError):
        return {}  # no viewer could use them either
    fields = [
        pair for part in root.iter() for pair in [(part.tag, part.text or ""), *part.attrib.items()]
    ]
    prefix = f"{{{NAMESPACE}}}"
    return {k.removeprefix(prefix): v.strip() for k, v in fields if k.startswith(prefix)}


def to_xmp(tags: Mapping[str, str]) -> bytes:
    """An XMP packet of GPano tags."""
    fields = "".join(f"<GPano:{name}>{escape(text)}</GPano:{name}>" for name, text in tags.items())
    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" xmlns:GPano="{NAMESPACE}">{fields}</rdf:Description>'
        '</rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def number(tags: Mapping[str, str], name: str) -> float:
    """A tag's value, or 0 if it has no usable one. Some programs write a decimal comma."""
    try:
        value = float(tags.get(name, "0").replace(",", "."))
    except ValueError:
        return 0
    return value if abs(value) < 1e9 else 0


def find_crop(tags: Mapping[str, str], width: int, height: int) -> Crop | None:
    """Where a picture of this size lies, if the tags say so.

    Editors keep the tags as they were, or update only some. A picture that was scaled still lies
    where they say. One that they no longer fit is the whole sphere if it is 2:1, and otherwise an
    ordinary picture, as Google's specification asks.
    """
    if tags.get("ProjectionType", "equirectangular").lower() != "equirectangular" or not tags:
        return None
    whole = Crop(width, height, 0, 0, width, height) if abs(width - 2 * height) <= 1 else None
    *place, tagged_width, tagged_height = (number(tags, name) for name in CROP_TAGS)
    if min(*place[:2], tagged_width, tagged_height) <= 0 or (whole and not any(place[2:])):
        return whole
    scale = width / tagged_width
    full_width, full_height, left, top = (round(value * scale) for value in place)
    same_shape = abs(tagged_height * scale - height) <= 1 + 0.002 * height
    inside = width <= full_width + 2 and -2 <= top <= full_height - height + 2
    if not (same_shape and inside and 1.9 < place[0] / place[1] < 2.1):
        return whole
    full_width, full_height = max(full_width, width), max(full_height, height)
    top = min(max(top, 0), full_height - height)
    return Crop(full_width, full_height, left, top, width, height)


def make_tags(crop: Crop, heading: float = 0, view: Perspective | None = None) -> dict[str, str]:
    """What Google and Facebook ask for. `heading` is the compass bearing of the sphere's centre."""
    tags = {
        "ProjectionType": "equirectangular",
        "UsePanoramaViewer": "True",
        **dict(zip(CROP_TAGS, map(str, crop), strict=True)),
        "PoseHeadingDegrees": f"{round(heading, 2) % 360:g}",
    }
    if view is not None:
        tags["InitialViewHeadingDegrees"] = str(round(heading + view.yaw) % 360)
        tags["InitialViewPitchDegrees"] = str(round(view.pitch))
        tags["InitialViewRollDegrees"] = str(round(view.roll))
        tags["InitialHorizontalFOVDegrees"] = f"{view.fov:g}"
    return tags
