"""Pictures of 16 bits or floating point, and all TIFFs that we write, through OpenImageIO."""

import io
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO as oiio
import torch
from einops import rearrange
from PIL import ImageCms, PngImagePlugin
from torch import Tensor

from ..colour import SRGB_CHROMATICITIES, primaries, to_srgb, to_srgb_primaries
from ..limits import require_size
from .eight_bit import png_chunks
from .gpano import to_xmp
from .picture import Format, Picture

PNG_HEADER = 33  # bytes, after which text may stand


def _open(path: Path) -> Any:
    """An image whose header has been read, and whose alpha will be left as it is stored."""
    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    image = oiio.ImageBuf(str(path), 0, 0, config)
    spec = image.nativespec()
    if image.has_error or not spec.width:
        raise OSError(image.geterror().partition("\n")[0] or oiio.geterror())
    require_size(max(spec.width, spec.full_width), max(spec.height, spec.full_height), path.name)
    return image


def is_deep(path: Path) -> bool:
    """Whether a file holds more than 8 bits a channel."""
    return bool(_open(path).nativespec().format.size() > 1)


def read(path: Path) -> tuple[Picture, bytes]:
    """An upright picture in sRGB's primaries, and its XMP."""
    image = _open(path)
    spec, kind = image.nativespec(), image.file_format_name
    names = [name.rpartition(".")[2] for name in spec.channelnames]
    grey = len(names) - ("A" in names) == 1
    if (
        not grey
        and list(spec.channelnames[:3]) != list("RGB")
        and names not in (list("RGB"), list("RGBA"))
    ):
        raise ValueError(
            f"{path.name} has the channels {', '.join(spec.channelnames[:8])}, and no plain R, G "
            "and B. Export one RGB layer."
        )
    if not image.read(0, 0, 0, min(4, len(names)), True, oiio.FLOAT):
        raise OSError(image.geterror().partition("\n")[0])
    upright = oiio.ImageBufAlgo.reorient(image) if image.orientation != 1 else image
    pixels = torch.from_numpy(upright.get_pixels(oiio.FLOAT, upright.roi_full))
    planes = rearrange(pixels, "h w c -> 1 c h w").nan_to_num_(0, 65504, -65504)
    if spec.format.basetype == oiio.INT32:  # how Pillow and its kin store 16-bit grey
        planes *= 2**31 / 65535
    colour = planes[:, :1].repeat(1, 3, 1, 1) if grey else planes[:, :3]

    holes = None
    if "A" in names[:4]:
        alpha = planes[:, names.index("A"), None].clamp(0, 1)
        if kind == "openexr" or (
            kind == "tiff" and not spec.get_int_attribute("tiff:UnassociatedAlpha")
        ):
            colour = colour / torch.where(alpha > 0, alpha, 1)
        holes = 1 - alpha
    floats = spec.format.basetype in (oiio.HALF, oiio.FLOAT, oiio.DOUBLE)
    if not grey:
        colour = _in_srgb(colour, spec, floats, path)
    linear = floats and not (grey and kind == "tiff")  # that is a depth map or the like
    tags = {a.name[6:]: str(a.value) for a in spec.extra_attribs if a.name.startswith("GPano:")}
    xmp = to_xmp(tags) if tags else spec.get_string_attribute("xmp").encode()
    return Picture(colour, holes, 32 if floats else 16, linear), xmp


def _in_srgb(colour: Tensor, spec: Any, linear: bool, path: Path) -> Tensor:
    """Apply the file's colour profile or chromaticities."""
    stored = spec.getattribute("ICCProfile")
    if stored is None:
        corners = spec.getattribute("chromaticities") or SRGB_CHROMATICITIES
        return to_srgb_primaries(colour, primaries(corners))
    profile = ImageCms.ImageCmsProfile(io.BytesIO(bytes(stored))).profile
    colorants = [profile.red_colorant, profile.green_colorant, profile.blue_colorant]
    to_xyz = [colorant[0] for colorant in colorants if colorant]
    if linear and len(to_xyz) == 3:
        return to_srgb_primaries(colour, torch.tensor(to_xyz, dtype=torch.float64).T)
    if str(profile.profile_description).startswith("sRGB IEC61966"):
        return colour
    with tempfile.TemporaryDirectory() as folder:  # Pillow's colour engine stops at 8 bits
        Path(folder, "profile.icc").write_bytes(bytes(stored))
        source = oiio.ImageBuf(rearrange(colour, "1 c h w -> h w c").contiguous().numpy())
        xyz = oiio.ImageBufAlgo.ociofiletransform(source, f"{folder}/profile.icc", False, True)
    if xyz.has_error:
        raise ValueError(
            f"{path.name} has a colour profile that can't be used at 16 bits. Export it as sRGB, "
            "Adobe RGB, Display P3 or ProPhoto."
        )
    from_xyz = primaries(SRGB_CHROMATICITIES).inverse().float()
    return to_srgb(rearrange(torch.from_numpy(xyz.get_pixels()) @ from_xyz.T, "h w c -> 1 c h w"))


def write(
    path: Path,
    kind: Format,
    bits: int,
    planes: Tensor,
    tags: Mapping[str, str],
    notes: Mapping[str, str],
) -> None:
    """Write RGB or RGBA (C, H, W) as a PNG, TIFF, EXR or HDR."""
    channels, height, width = planes.shape
    spec = oiio.ImageSpec(width, height, channels, {8: "uint8", 16: "uint16", 32: "float"}[bits])
    attributes: dict[str, str | int] = {"oiio:UnassociatedAlpha": 1}
    if kind.name == "OpenEXR":
        attributes = {**notes, **({"xmp": to_xmp(tags).decode()} if tags else {})}
        if channels == 4:
            planes = torch.cat([planes[:3] * planes[3:], planes[3:]])
    elif kind.name == "TIFF":
        attributes |= {f"GPano:{name}": text for name, text in tags.items()}
        if notes:
            attributes["ImageDescription"] = json.dumps(dict(notes))
    elif kind.name == "HDR":
        planes = planes.clamp(min=0)
    for name, value in attributes.items():
        spec.attribute(name, value)

    pixels = np.ascontiguousarray(rearrange(planes, "c h w -> h w c").float().cpu())
    file = oiio.ImageOutput.create(kind.name.lower())
    if not (file.open(str(path), spec) and file.write_image(pixels) and file.close()):
        error = file.geterror()
        file.close()
        raise OSError(f"The picture couldn't be written ({error}). Check the disk's free space.")
    if kind.name == "PNG":
        _add_text(path, png_chunks(tags, notes))


def _add_text(path: Path, text: PngImagePlugin.PngInfo) -> None:
    """XMP belongs in an iTXt chunk, which OpenImageIO doesn't write."""
    data = memoryview(path.read_bytes())
    with path.open("wb") as file:
        file.write(data[:PNG_HEADER])
        for name, content, _ in text.chunks:
            PngImagePlugin.putchunk(file, name, content)
        file.write(data[PNG_HEADER:])
