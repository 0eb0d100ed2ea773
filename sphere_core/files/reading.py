"""Read pictures and panoramas from disk."""

import re
import struct
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image
from torch import Tensor

from ..choices import AUTO
from ..frames.frame import Encoding, Frame
from ..frames.recognition import is_grey, looks_like_labels
from ..runtime.report import Report
from . import exr, radiance, raster, tiff
from .gain_map import has_gain_map, with_gain_map
from .jpeg_coding import unreadable_coding
from .own_tags import holding
from .placement import place
from .profiles import Managed
from .vr_photo import right_eye_of, with_right_eye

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
HOLDS_REMEDY = "If it is a picture, set Load's `holds` to colour, or add --holds colour."


@dataclass(frozen=True)
class Reading:
    """How to read files. An opaque 8-bit picture stays in bytes."""

    holds: str = AUTO  # one of `HOLDS`
    grey_as_stored: bool = False  # take a grey file for depth, and ignore its tone curve
    keep_hidden: bool = False  # keep the colour of what was erased to transparent
    gain_map: bool = False  # give the light of an Ultra HDR JPEG
    both_eyes: bool = False  # give the right eye of a VR photo too

    def stored(self, path: Path, report: Report) -> Frame:
        """A picture, upright and in sRGB's primaries, wherever its 360 tags say that it lies."""
        if not path.is_file():
            raise FileNotFoundError(f"{path} doesn't exist. Check its name and folder.")
        kind = _format_of(path)
        try:
            frame = self._decoded(path, kind)
            if kind == "JPEG" and frame.metadata.placement:
                frame = self._with_other_eye(frame, path, report)
        except (OSError, SyntaxError, LookupError, struct.error, ZeroDivisionError) as error:
            raise ValueError(
                f"{path.name} is cut off or damaged ({error}). Copy or export it again."
            ) from error
        if self.gain_map and frame.metadata.bits < 32:
            frame = with_gain_map(frame, path)
        elif kind == "JPEG" and has_gain_map(path):
            frame = frame.with_metadata(gain_map=partial(_read_gain_map, path))
        frame = self._with_encoding(frame, kind, report).with_metadata(name=path.stem)
        return frame if self.keep_hidden else frame.erased()

    def placed(self, path: Path, report: Report) -> Frame:
        """A picture, levelled and placed on the whole sphere if its 360 tags call for that."""
        return place(self.stored(path, report), report)

    def _decoded(self, path: Path, kind: str) -> Frame:
        managed = Managed.ALL_BUT_GREY if self.grey_as_stored else Managed.ALL
        if self.holds in ("depth", "labels"):
            managed = Managed.NONE
        if kind == "TIFF":
            return tiff.read(path, managed)
        if kind == "OpenEXR":
            return exr.read(path, managed)
        if kind == "HDR":
            return radiance.read(path, managed)
        return raster.read(path, kind, managed)

    def _with_other_eye(self, frame: Frame, path: Path, report: Report) -> Frame:
        right_eye = right_eye_of(path)
        if right_eye and self.both_eyes:
            return with_right_eye(frame, right_eye)
        if right_eye:
            report.doubt(
                "This VR photo's right eye was left out. To keep it, set Load's `open_as` to VR "
                'photo, or add --eye "top and bottom".'
            )
        return frame

    def _with_encoding(self, frame: Frame, kind: str, report: Report) -> Frame:
        """What the user says that a picture holds, or else what its file and its looks say."""
        if self.holds != AUTO:
            return holding(frame, self.holds)
        if self.grey_as_stored and is_grey(frame.pixels):
            return replace(frame, encoding=Encoding.DISTANCE)
        is_exact = kind != "JPEG" and frame.metadata.bits < 32
        if is_exact and looks_like_labels(frame.pixels):
            frame = replace(frame, encoding=Encoding.LABELS)
        if frame.encoding.is_data:
            report.note(f"Read as {frame.encoding.value}, to stay exact. {HOLDS_REMEDY}")
        elif frame.metadata.bits == 16 and is_grey(frame.pixels):
            report.note(
                "Read as a grey picture, since it declares colour. If it is depth, set Load's "
                "`holds` to depth, or add --holds depth."
            )
        return frame


def read_picture(path: Path, **options: Any) -> Frame:
    """`Reading.stored`, in floats and with no report."""
    return Reading(**options).stored(path, Report()).in_floats()


def read_panorama(path: Path, **options: Any) -> Frame:
    """`Reading.placed`, in floats and with no report."""
    return place(read_picture(path, **options), Report())


def read_image(path: Path) -> tuple[Tensor, Tensor]:
    """A panorama (1, 3, H, W) as a screen shows it, in 0..1, and its mask (1, 1, H, W) of holes."""
    frame = read_panorama(path)
    frame = frame.repacked(replace(frame.metadata.packing, eyes=None))
    colour = frame.screen_values().clamp(0, 1)
    return colour, frame.missing_mask()


def _read_gain_map(path: Path) -> tuple[Frame, Frame]:
    """The `GainMap` of a file."""
    stored = Reading("colour").stored(path, Report())
    return place(stored, Report()), place(with_gain_map(stored, path), Report())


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
    if kind == "JPEG":
        kind = unreadable_coding(path) or kind
    if kind == "AVIF" and ".avif" not in Image.registered_extensions():
        kind = "an AVIF picture (which needs Pillow 11.3)"
    if kind == "a video":
        raise ValueError(
            f"{path.name} is a video, and a picture is needed here. Open it with ComfyUI's Load "
            "Video, or convert it to an .mp4 file."
        )
    if " " in kind:
        raise ValueError(
            f"{path.name} is {kind}, which omnipano can't read. Open it in a photo editor or the "
            "camera's own program, and export it as JPEG, PNG, TIFF or EXR."
        )
    return kind
