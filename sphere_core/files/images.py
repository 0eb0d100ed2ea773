"""Pictures on disk, as sRGB tensors in 0..1."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from einops import rearrange
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from torch import Tensor

from .atomic import atomic_write

FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".webp": "WEBP",
    ".tif": "TIFF",
    ".tiff": "TIFF",
}
MAX_WIDTH = 16384
MAX_PIXELS = MAX_WIDTH * MAX_WIDTH // 2


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    """A picture of an allowed size, whose failures to read become messages with a remedy."""
    try:
        with Image.open(path, formats=sorted(set(FORMATS.values()))) as file:
            if file.width * file.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield file
    except FileNotFoundError:
        raise FileNotFoundError(f"{path} doesn't exist. Check its name and folder.") from None
    except Image.DecompressionBombError:
        raise ValueError(
            f"{path.name} has more pixels than the limit of {MAX_WIDTH}x{MAX_WIDTH // 2}. "
            "Scale it down first."
        ) from None
    except ImageCms.PyCMSError as error:
        raise ValueError(
            f"{path.name} has a colour profile that can't be used ({error}). Export it as sRGB."
        ) from error
    except (OSError, SyntaxError) as error:
        raise ValueError(
            f"{path.name} is cut off, damaged or not a PNG, JPEG, WebP or TIFF picture "
            f"({error}). Copy or export it again."
        ) from error


def read_image(path: Path) -> tuple[Tensor, Tensor]:
    """An upright picture (1, 3, H, W), and its mask (1, 1, H, W): 1 where it is transparent."""
    with _opened(path) as file:
        picture = ImageOps.exif_transpose(file)
        colour = rearrange(_srgb(picture), "h w c -> 1 c h w")
    if not picture.has_transparency_data:
        return colour, torch.zeros_like(colour[:, :1])
    alpha = torch.from_numpy(np.array(picture.convert("RGBA").getchannel("A")))
    return colour, rearrange(1 - alpha / 255, "h w -> 1 1 h w")


def _srgb(picture: Image.Image) -> Tensor:
    """(H, W, 3) in 0..1."""
    if picture.mode.startswith("I") or picture.mode == "F":  # deep grey, which convert() clips
        white = 1 if picture.mode == "F" else 65535
        return torch.from_numpy(np.array(picture, np.float32) / white)[..., None].repeat(1, 1, 3)
    profile = picture.info.get("icc_profile")
    if profile and picture.mode not in ("1", "L", "LA"):
        inks = picture if picture.mode == "CMYK" else picture.convert("RGB")
        srgb = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(inks, io.BytesIO(profile), srgb, outputMode="RGB")
        picture = converted or picture
    return torch.from_numpy(np.array(picture.convert("RGB"))) / 255


def image_format(path: Path) -> str:
    """The file format that a name asks for."""
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"{path.name} names no picture format. End it in {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]


def to_bytes(image: Tensor) -> Tensor:
    """Round values in 0..1 to 8 bits."""
    return (image.float().clamp(0, 1) * 255).round().byte()


def write_image(path: Path, image: Tensor, text: Mapping[str, str] | None = None) -> None:
    """Write (C, H, W) as a new 8-bit file. A PNG also keeps `text`."""
    if not image.isfinite().all():
        raise ValueError(
            "This picture holds NaN or infinite values, which would be saved as black. "
            "Run the step that made it in bf16 or fp32."
        )
    kind = image_format(path)
    pixels = rearrange(to_bytes(image), "c h w -> h w c").squeeze(-1)
    chunks = PngImagePlugin.PngInfo()
    for key, value in (text or {}).items():
        chunks.add_text(key, value)
    options = {"PNG": {"pnginfo": chunks, "compress_level": 4}, "TIFF": {}}
    with atomic_write(path) as temporary:
        picture = Image.fromarray(pixels.cpu().numpy())
        picture.save(temporary, kind, **options.get(kind, {"quality": 95}))
