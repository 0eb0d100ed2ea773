"""JPEG, PNG, WebP, AVIF and 8-bit TIFF through Pillow, with FFmpeg for a PNG's 16 bits."""

import io
import re
import struct
import warnings
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageFile, IptcImagePlugin, PngImagePlugin

from ..filters.colour import SRGB_CHROMATICITIES, are_primaries, primaries, to_linear
from ..frames.frame import Frame
from ..frames.tags import as_exif_text, named_tags
from ..runtime.limits import MAX_PIXELS, MAX_WIDTH, require_size
from ..runtime.memory import as_float, bands
from . import ffmpeg
from .eight_bit import encode
from .headers import camera_colour_space, described, upright
from .profiles import ColourSpace, Managed, from_cicp, from_profile, power_curve
from .samples import as_colour, from_samples, is_from_a_camera

JPEG_XMP, PNG_XMP = b"http://ns.adobe.com/xap/1.0/\0", "XML:com.adobe.xmp"
JPEG_SEGMENT = 65533  # bytes
MAGICK_XMP = "Raw profile type xmp"
PNG_BITS, PNG_COLOUR_TYPE = 24, 25  # the bytes that hold these
PNG_HEADER = 33  # the first byte where text may stand
PNG_HAS_COLOUR = 2  # a bit of the colour type
PNG_TEXTS = {"Author": "Artist", "Copyright": "Copyright", "Description": "ImageDescription"}
# The canvas finds a WebP's workflow in any text tag. These two belong to scanned documents.
WEBP_NOTES = {"workflow": ExifTags.Base.DocumentName, "prompt": ExifTags.Base.PageName}
CICP = {"PNG": rb"\0\0\0\x04cICP(.)(.)", "AVIF": rb"colrnclx\0(.)\0(.)"}
HEADER_BYTES = 1 << 16


class Declared(NamedTuple):
    """What a file says of its colour: an ICC profile, another colour space, or that it is sRGB."""

    icc: bytes | None = None
    space: ColourSpace | None = None
    is_srgb: bool = False


def read(path: Path, kind: str, managed: Managed) -> Frame:
    """An upright sRGB frame from a file of Pillow's format `kind`."""
    with open_image(path, kind) as file, path.open("rb") as stream:
        require_size(*file.size, path.name)
        header = stream.read(HEADER_BYTES)
        # Loading a TIFF closes its file, so the tags are read first.
        iptc = IptcImagePlugin.getiptcinfo(file) if kind == "JPEG" else None
        tiff_xmp = getattr(file, "tag_v2", {}).get(ExifTags.Base.XMLPacket, b"")
        exif = file.getexif()
        tags, camera_space = named_tags(exif), camera_colour_space(exif)
        file.load()

        declared = Declared()
        if managed.covers(_is_grey(file, header)):
            declared = _declared_colour(file, header, camera_space, path.name)
        if kind == "PNG" and header[PNG_BITS] == 16:
            frame = from_samples(ffmpeg.decode("png", path.read_bytes()))
            space = from_profile(declared.icc, path.name) if declared.icc else declared.space
        else:
            frame = from_samples(_srgb_samples(file, declared.icc, path.name))
            space = declared.space
        if space:
            frame = replace(frame, pixels=space.srgb(as_float(frame.pixels)))
        if any(declared) or is_from_a_camera(tags):
            frame = as_colour(frame)

        frame = described(frame, _png_texts(file) | tags, _xmp(file) or bytes(tiff_xmp), iptc)
        if kind == "TIFF":  # which Pillow turns upright by itself
            return frame
        return upright(frame, exif.get(ExifTags.Base.Orientation))


def open_image(path: Path, kind: str) -> ImageFile.ImageFile:
    """Pillow's reader of the format `kind`, under this pack's limit on size."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # the limit is ours
            return Image.open(path, formats=[kind])
    except ValueError as error:
        raise ValueError(
            f"{path.name} has tags that can't be read ({error}). Export it again without them."
        ) from error
    except Image.DecompressionBombError:
        raise ValueError(
            f"{path.name} has more pixels than the limit of {MAX_WIDTH}x{MAX_PIXELS // MAX_WIDTH}. "
            "Scale it down first."
        ) from None


def _is_grey(file: Image.Image, header: bytes) -> bool:
    if file.format == "PNG":  # Pillow opens 16-bit grey with alpha as RGBA
        return not header[PNG_COLOUR_TYPE] & PNG_HAS_COLOUR
    return Image.getmodebase(file.mode) == "L"


def _declared_colour(
    file: Image.Image, header: bytes, camera_space: ColourSpace | None, name: str
) -> Declared:
    """The declaration that ranks highest. Code points outrank a PNG's profile, but no AVIF's."""
    icc, pattern = file.info.get("icc_profile"), CICP.get(str(file.format))
    code_points = pattern and re.search(pattern, header.partition(b"IDAT")[0], re.DOTALL)
    if code_points and (file.format == "PNG" or not icc):
        space = from_cicp(ord(code_points[1]), ord(code_points[2]), name)
        return Declared(space=space, is_srgb=space is None)
    if icc:
        return Declared(icc=icc)
    if "srgb" in file.info:
        return Declared(is_srgb=True)
    return Declared(space=_png_colour_space(file.info) or camera_space)


def _png_texts(file: Image.Image) -> dict[str, str]:
    """A PNG's standard keywords, as EXIF tags by name."""
    return {tag: as_exif_text(file.info[key]) for key, tag in PNG_TEXTS.items() if key in file.info}


def _xmp(file: Image.Image) -> bytes:
    segments = (content for _, content in getattr(file, "applist", ()))
    in_jpeg = (content[len(JPEG_XMP) :] for content in segments if content.startswith(JPEG_XMP))
    packet = next(in_jpeg, None) or file.info.get(PNG_XMP) or file.info.get("xmp") or b""
    if not packet and (profile := file.info.get(MAGICK_XMP)):  # a name, a length, and then hex
        packet = bytes.fromhex("".join(profile.split()[2:]))
    return packet.encode() if isinstance(packet, str) else bytes(packet)


def _png_colour_space(chunks: Mapping[Any, Any]) -> ColourSpace | None:
    """By gAMA and cHRM. Programs write a gamma of 1 / 2.2 when they mean sRGB, or nothing."""
    gamma, white_first = chunks.get("gamma", 0), chunks.get("chromaticity", ())
    corners = (*white_first[2:], *white_first[:2])
    is_other_curve = gamma > 0 and abs(gamma - 1 / 2.2) >= 0.01
    is_other_gamut = are_primaries(corners) and not np.allclose(
        corners, SRGB_CHROMATICITIES, atol=1e-3
    )
    if not (is_other_curve or is_other_gamut):
        return None
    curve = power_curve(1 / gamma) if gamma > 0 else to_linear
    return ColourSpace(curve, primaries(corners if is_other_gamut else SRGB_CHROMATICITIES))


def _srgb_samples(file: Image.Image, icc: bytes | None, name: str) -> np.ndarray:
    """RGB or RGBA (H, W, C), through the profile if there is one that suits the picture."""
    picture = file if file.mode == "RGB" else file.convert("RGB")
    inks = {b"GRAY": "L", b"CMYK": "CMYK", b"RGB ": "RGB"}.get((icc or b"")[16:20])
    if icc and inks in ("RGB", file.mode, Image.getmodebase(file.mode)):
        source = picture if inks == "RGB" else file.convert(inks)
        try:
            srgb = ImageCms.createProfile("sRGB")
            picture = (
                ImageCms.profileToProfile(source, io.BytesIO(icc), srgb, outputMode="RGB")
                or picture
            )
        except ImageCms.PyCMSError as error:
            raise ValueError(
                f"{name} has a colour profile that can't be used ({error}). Export it as sRGB."
            ) from error
    if file.has_transparency_data:
        return np.dstack([np.asarray(picture), np.asarray(file.convert("RGBA"))[..., 3]])
    samples = np.empty((picture.height, picture.width, 3), np.uint8)
    for rows in bands(picture.height, picture.width):  # all at once, Pillow makes two more copies
        samples[rows] = np.asarray(picture.crop((0, rows.start, picture.width, rows.stop)))
    return samples


def encode_png(
    samples: np.ndarray, exif: Image.Exif, xmp: bytes, notes: Mapping[str, str]
) -> bytes:
    """RGB or RGBA (H, W, C) of 8 or 16 bits, with the text before the pixels."""
    if samples.itemsize == 1:
        plain = encode(Image.fromarray(samples), "PNG", compress_type=zlib.Z_RLE)
    else:
        plain = ffmpeg.encode("png", samples)
    text, file = PngImagePlugin.PngInfo(), io.BytesIO()
    if exif:
        text.add(b"eXIf", exif.tobytes().removeprefix(b"Exif\0\0"))
    if xmp:
        text.add_itxt(PNG_XMP, xmp.decode())
    for key, value in notes.items():
        text.add_text(key, value)
    for name, content, *_ in text.chunks:  # Pillow 10.4 added a third item
        PngImagePlugin.putchunk(file, name, content)
    return b"".join([plain[:PNG_HEADER], file.getvalue(), memoryview(plain)[PNG_HEADER:]])


def encode_jpeg(samples: np.ndarray, exif: Image.Exif, xmp: bytes, quality: int) -> bytes:
    """RGB (H, W, 3). The XMP goes in as a segment, since Pillow 10 has no option for it."""
    content = JPEG_XMP + xmp
    if max(len(content), len(exif.tobytes())) > JPEG_SEGMENT:
        raise ValueError("This picture's tags are too long for a JPEG. Save it as PNG or TIFF.")
    segment = struct.pack(">HH", 0xFFE1, len(content) + 2) + content if xmp else b""
    block = exif.tobytes() if exif else b""
    return encode(Image.fromarray(samples), "JPEG", quality=quality, exif=block, extra=segment)


def encode_webp(
    samples: np.ndarray, exif: Image.Exif, xmp: bytes, notes: Mapping[str, str], quality: int
) -> bytes:
    """RGB or RGBA (H, W, C), which is lossless at quality 100."""
    exif.update({tag: f"{key}:{notes[key]}" for key, tag in WEBP_NOTES.items() if key in notes})
    options = {"quality": quality, "lossless": quality == 100, "exact": True, "xmp": xmp}
    return encode(Image.fromarray(samples), "WEBP", exif=exif.tobytes() if exif else b"", **options)
