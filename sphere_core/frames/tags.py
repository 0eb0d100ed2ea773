"""What a file says of its picture: credit, date, camera and place.

Only listed tags are carried. The rest may hold an embedded picture or a serial number, or describe
pixels that have since changed.
"""

import math
import re
import struct
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from numbers import Real
from typing import Any

from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from . import xmp

MAIN, CAMERA, GPS = 0, ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo
# By EXIF directory, each carried tag, with its XMP property if it has one.
EXIF_TAGS: dict[int, dict[str, str]] = {
    MAIN: {
        "Artist": "dc:creator",
        "Copyright": "dc:rights",
        "ImageDescription": "dc:description",
        "Make": "tiff:Make",
        "Model": "tiff:Model",
        "DateTime": "xmp:ModifyDate",
        **dict.fromkeys(["XPTitle", "XPComment", "XPAuthor", "XPKeywords", "XPSubject"], ""),
    },
    CAMERA: {
        "DateTimeOriginal": "exif:DateTimeOriginal",
        "DateTimeDigitized": "xmp:CreateDate",
        "LensMake": "exifEX:LensMake",
        "LensModel": "exifEX:LensModel",
        **{name: f"exif:{name}" for name in ("ExposureTime", "FNumber", "FocalLength")},
        **dict.fromkeys(["OffsetTime", "OffsetTimeOriginal", "OffsetTimeDigitized"], ""),
        **dict.fromkeys(["ISOSpeedRatings", "FocalLengthIn35mmFilm", "SubsecTimeOriginal"], ""),
    },
    GPS: {
        **{
            n: f"exif:{n}" for n in ("GPSLatitude", "GPSLongitude", "GPSAltitude", "GPSAltitudeRef")
        },
        **dict.fromkeys(["GPSLatitudeRef", "GPSLongitudeRef"], ""),
        **dict.fromkeys(["GPSVersionID", "GPSTimeStamp", "GPSDateStamp", "GPSMapDatum"], ""),
        **dict.fromkeys(["GPSImgDirection", "GPSImgDirectionRef"], ""),
    },
}
IPTC_TAGS = {
    5: "dc:title",
    25: "dc:subject",
    80: "dc:creator",
    90: "photoshop:City",
    92: "Iptc4xmpCore:Location",
    95: "photoshop:State",
    101: "photoshop:Country",
    110: "photoshop:Credit",
    115: "photoshop:Source",
    116: "dc:rights",
    120: "dc:description",
}
# The XMP properties that are carried, by prefix, beside those of `EXIF_TAGS` and `IPTC_TAGS`.
CREDIT_PROPERTIES = {
    "xmp": "Rating Label",
    "xmpRights": "Marked Owner UsageTerms WebStatement",
    "cc": "license attributionName attributionURL",
    "plus": "CopyrightOwner ImageCreator Licensor",
    "photoshop": "Headline DateCreated AuthorsPosition CaptionWriter",
    "tiff": "Artist Copyright",
    "aux": "Lens",
    "exif": "DateTimeDigitized FocalLengthIn35mmFilm ISOSpeedRatings",
    "GPano": "CaptureSoftware StitchingSoftware FirstPhotoDate LastPhotoDate SourcePhotosCount",
}
LOCATION_PROPERTIES = {
    "dc": "coverage",
    "photoshop": "City State Country",
    "Iptc4xmpCore": "Location CountryCode CreatorContactInfo",  # the last has a street address
    "Iptc4xmpExt": "LocationCreated LocationShown",
    "exif": "GPSLatitude GPSLongitude GPSAltitude GPSAltitudeRef GPSTimeStamp GPSMapDatum",
}


def _prefixed(properties: Mapping[str, str]) -> frozenset[str]:
    named = ((prefix, names.split()) for prefix, names in properties.items())
    return frozenset(f"{prefix}:{name}" for prefix, names in named for name in names)


DIRECTION = frozenset({"GPSImgDirection", "GPSImgDirectionRef"})
# A compass bearing tells nothing of the place, so it is no part of this.
GPS_PLACE = EXIF_TAGS[GPS].keys() - DIRECTION - {"GPSVersionID"}
LOCATION = _prefixed(LOCATION_PROPERTIES) | GPS_PLACE
FOCAL_LENGTH = frozenset(
    f"{prefix}FocalLength{ending}" for prefix in ("", "exif:") for ending in ("", "In35mmFilm")
)
XMP_PROPERTIES = (
    _prefixed(CREDIT_PROPERTIES)
    | _prefixed(LOCATION_PROPERTIES)
    | {name for names in EXIF_TAGS.values() for name in names.values() if name}
    | {*IPTC_TAGS.values()}
)
WORKFLOW = re.compile(r'(workflow|prompt):[\[{n]|\{"(workflow|prompt)"')  # as ComfyUI stores one
XMP_NUMBER = re.compile(r"(\d{1,9}(?:\.\d+)?)(?:/([1-9]\d{0,9}))?")  # a decimal or a fraction
LONGEST = 8000  # bytes of one value, so that all fit a JPEG's segment


@dataclass(frozen=True)
class Tags:
    """`exif` values as Pillow gives them, and `xmp` properties as XML, both by name."""

    exif: Mapping[str, Any] = field(default_factory=dict)
    xmp: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        exif: Mapping[str, Any],
        packet: bytes = b"",
        iptc: Mapping[tuple[int, int], Any] | None = None,
    ) -> "Tags":
        """Keep what may be carried of EXIF tags by name, an XMP packet and an IPTC record."""
        older = {
            IPTC_TAGS[tag]: xmp.make_property(IPTC_TAGS[tag], *map(_decode, _listed(values)))
            for (record, tag), values in (iptc or {}).items()
            if record == 2 and tag in IPTC_TAGS and values
        }
        properties = (older | xmp.read_properties(packet)).items()
        tags = cls(
            {name: value for name, value in exif.items() if _is_sound(name, value)},
            {
                name: xml
                for name, xml in properties
                if name in XMP_PROPERTIES and len(xml) < LONGEST
            },
        )
        in_xmp = XMP_NUMBER.fullmatch(xmp.read_tags(packet, "exif").get("GPSImgDirection", ""))
        if in_xmp and tags.direction() is None:
            return tags.with_direction(float(in_xmp[1]) / float(in_xmp[2] or 1))
        return tags

    def without(self, names: Collection[str]) -> "Tags":
        """Less the tags and properties of these names."""
        return replace(
            self,
            exif={name: value for name, value in self.exif.items() if name not in names},
            xmp={name: xml for name, xml in self.xmp.items() if name not in names},
        )

    def text(self, name: str) -> str:
        """An EXIF tag's text, or an empty one."""
        return _decode(str(self.exif.get(name, "")).encode("latin-1", "replace"))

    def direction(self) -> float | None:
        """The compass bearing of the picture's centre, in degrees."""
        bearing = self.exif.get("GPSImgDirection")
        return float(bearing) if isinstance(bearing, Real) and 0 <= float(bearing) <= 360 else None

    def with_direction(self, bearing: float | None) -> "Tags":
        """With another compass bearing, or with none. It stays magnetic if it was."""
        if bearing is None:
            return self.without(DIRECTION)
        hundredths = IFDRational(round(100 * bearing) % 36000, 100)
        exif = {"GPSImgDirectionRef": "T", **self.exif, "GPSImgDirection": hundredths}
        return replace(self, exif=exif)

    def turned(self, yaw: float) -> "Tags":
        """The tags after the picture's centre has moved `yaw` degrees to the right."""
        bearing = self.direction()
        return self if bearing is None or not yaw else self.with_direction(bearing + yaw)

    def fov(self, width: int, height: int) -> float | None:
        """The degrees across a photo of this shape, from its focal length on 35 mm film."""
        focal = self.exif.get("FocalLengthIn35mmFilm")
        if not isinstance(focal, Real) or not float(focal) > 0:
            return None
        across = math.hypot(36, 24) * width / math.hypot(width, height)
        return 2 * math.degrees(math.atan(across / 2 / float(focal)))

    def to_exif(self) -> Image.Exif:
        """A new EXIF block, which has no thumbnail."""
        return _exif_block(self.exif)

    def all_in_xmp(self) -> "Tags":
        """With the EXIF tags also as XMP, for a format that has no EXIF."""
        texts = ((names[n], self._xmp_text(n)) for names in EXIF_TAGS.values() for n in names)
        mirrored = {name: xmp.make_property(name, text) for name, text in texts if name and text}
        if (bearing := self.direction()) is not None:
            name = "exif:GPSImgDirection"
            mirrored[name] = xmp.make_property(name, f"{round(100 * bearing)}/100")
        return replace(self, xmp={**mirrored, **self.xmp})

    def _xmp_text(self, name: str) -> str:
        value, side = self.exif.get(name), self.exif.get(f"{name}Ref")
        if isinstance(value, str) and name.startswith("DateTime"):
            try:
                moment = datetime.strptime(value[:19], "%Y:%m:%d %H:%M:%S")
            except ValueError:
                return ""
            return moment.isoformat() + self.text(name.replace("Date", "Offset", 1))
        if isinstance(value, tuple) and len(value) == 3 and side:
            minutes = sum(float(part) * 60 ** (1 - k) for k, part in enumerate(value))
            return f"{minutes // 60:.0f},{minutes % 60:.6f}{side}"
        if name == "GPSAltitudeRef" and value is not None:
            return "1" if value in (1, b"\1") else "0"  # 1 is below sea level
        if hasattr(value, "denominator"):
            return f"{value.numerator}/{value.denominator}"  # type: ignore[union-attr]
        return self.text(name) if isinstance(value, str) else ""


def named_tags(exif: Image.Exif) -> dict[str, Any]:
    """The tags of `EXIF_TAGS` that a file has."""
    found: dict[str, Any] = {}
    for directory, names in EXIF_TAGS.items():
        values = exif if directory == MAIN else exif.get_ifd(directory)
        found |= {n: values[_number(n)] for n in names if _number(n) in values}
    return found


def as_exif_text(text: str) -> str:
    """Text as Pillow holds an EXIF tag: each byte of its UTF-8 as one character."""
    return text.encode().decode("latin-1")


def _number(name: str) -> int:
    return int((ExifTags.GPS if name.startswith("GPS") else ExifTags.Base)[name])


def _exif_block(tags: Mapping[str, Any]) -> Image.Exif:
    exif = Image.Exif()
    tags = {name: _RawText(v) if isinstance(v, str) else v for name, v in tags.items()}
    for directory, names in EXIF_TAGS.items():
        values = {_number(name): tags[name] for name in names if name in tags}
        if directory == MAIN:
            exif.update(values)
        elif values:
            exif[directory] = values
    return exif


class _RawText(str):
    """Text that Pillow writes with the bytes that it was read from.

    Pillow turns a plain string's letters outside ASCII into question marks, and gives bytes the
    type of numbers in any tag that it doesn't know.
    """

    def encode(self, encoding: str = "", errors: str = "") -> bytes:
        return super().encode("latin-1")


def _is_sound(name: str, value: Any) -> bool:
    """Whether a value can be written again, and is no workflow in a camera's place."""
    if isinstance(value, str) and (WORKFLOW.match(value) or not value.strip("\0 ")):
        return False
    try:
        return len(_exif_block({name: value}).tobytes()) < LONGEST
    except (struct.error, TypeError, ValueError, AttributeError, ZeroDivisionError):
        return False


def _decode(text: bytes) -> str:
    """EXIF and IPTC text is UTF-8 in practice, and was Latin-1 before that."""
    try:
        return text.decode().strip("\0 ")
    except UnicodeDecodeError:
        return text.decode("latin-1").strip("\0 ")


def _listed(values: bytes | list[bytes]) -> list[bytes]:
    return values if isinstance(values, list) else [values]
