"""Pictures of 8 bits a channel, through Pillow."""

import io
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from einops import rearrange
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from torch import Tensor

from ..limits import MAX_PIXELS, MAX_WIDTH, require_size
from .gpano import to_xmp
from .picture import Picture

JPEG_SEGMENT = 65533  # bytes
MAKE, MODEL = 0x010F, 0x0110  # the EXIF tags in which ComfyUI keeps a workflow and a prompt


def read(path: Path) -> tuple[Picture, bytes]:
    """An upright sRGB picture, and its XMP."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # the limit is ours
            with Image.open(path, formats=["JPEG", "PNG", "TIFF", "WEBP"]) as file:
                require_size(*file.size, path.name)
                picture = ImageOps.exif_transpose(file)
                xmp = file.info.get("xmp") or b""
        colour = from_pillow(_srgb(picture))
    except Image.DecompressionBombError:
        raise ValueError(
            f"{path.name} has more pixels than the limit of {MAX_WIDTH}x{MAX_PIXELS // MAX_WIDTH}. "
            "Scale it down first."
        ) from None
    except ImageCms.PyCMSError as error:
        raise ValueError(
            f"{path.name} has a colour profile that can't be used ({error}). Export it as sRGB."
        ) from error
    if not picture.has_transparency_data:
        return Picture(colour), xmp
    alpha = torch.from_numpy(np.array(picture.convert("RGBA").getchannel("A")))
    return Picture(colour, rearrange(1 - alpha / 255, "h w -> 1 1 h w")), xmp


def _srgb(picture: Image.Image) -> Image.Image:
    profile = picture.info.get("icc_profile")
    if profile and picture.mode not in ("1", "L", "LA"):
        inks = picture if picture.mode == "CMYK" else picture.convert("RGB")
        srgb = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(inks, io.BytesIO(profile), srgb, outputMode="RGB")
        picture = converted or picture
    return picture.convert("RGB")


def to_bytes(image: Tensor) -> Tensor:
    """Round values in 0..1 to 8 bits."""
    return image.float().clamp(0, 1).mul_(255).round_().byte()


def to_pillow(planes: Tensor) -> Image.Image:
    """Grey, RGB or RGBA (C, H, W) in 0..1."""
    return Image.fromarray(rearrange(to_bytes(planes), "c h w -> h w c").squeeze(-1).cpu().numpy())


def from_pillow(picture: Image.Image) -> Tensor:
    """RGB as (1, 3, H, W) in 0..1."""
    return rearrange(torch.from_numpy(np.array(picture)), "h w c -> 1 c h w") / 255


def png_chunks(tags: Mapping[str, str], notes: Mapping[str, str]) -> PngImagePlugin.PngInfo:
    """The text of a PNG."""
    chunks = PngImagePlugin.PngInfo()
    if tags:
        chunks.add_itxt("XML:com.adobe.xmp", to_xmp(tags))
    for key, value in notes.items():
        chunks.add_text(key, value)
    return chunks


def exif_block(notes: Mapping[str, str]) -> bytes:
    """Notes laid out as ComfyUI does in a WebP."""
    exif = Image.Exif()
    others = [key for key in notes if key != "prompt"]
    for key, value in notes.items():
        exif[MODEL if key == "prompt" else MAKE - others.index(key)] = f"{key}:{value}"
    return exif.tobytes() if notes else b""


def write(
    file: Path | io.BytesIO,
    kind: str,
    planes: Tensor,
    tags: Mapping[str, str],
    notes: Mapping[str, str],
    quality: int,
) -> None:
    """Write RGB or RGBA (C, H, W) as a PNG, JPEG or WebP. WebP is lossless at quality 100."""
    options: dict[str, Any] = {"pnginfo": png_chunks(tags, notes), "compress_level": 4}
    if kind != "PNG":
        options = {"xmp": to_xmp(tags) if tags else b"", "exif": exif_block(notes)}
        options |= {"quality": quality, "subsampling": 0 if quality >= 90 else 2}
        options |= {"lossless": quality == 100, "exact": True}
    to_pillow(planes).save(file, kind, **options)
