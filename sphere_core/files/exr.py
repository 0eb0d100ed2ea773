"""OpenEXR files, through the format's own library."""

import errno
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..filters.colour import SRGB_CHROMATICITIES, primaries
from ..frames.frame import Encoding, Frame
from ..frames.packing import Packing
from ..frames.tags import as_exif_text
from ..geometry.interpolation import sample_flat
from ..geometry.projection import centres
from ..runtime.limits import require_size
from ..runtime.report import Report
from ..steps.reproject import Reproject
from ..steps.step import run_steps
from .headers import described
from .profiles import CURVES, ColourSpace, from_interop_id
from .samples import as_colour, from_samples, on_canvas

LARGEST_HALF = float(np.finfo(np.float16).max)
ATTRIBUTES = {  # and their EXIF tags
    "owner": "Copyright",
    "artist": "Artist",
    "comments": "ImageDescription",
    "capDate": "DateTimeOriginal",
    "cameraMake": "Make",
    "cameraModel": "Model",
}
BEAUTY = ("", "composite.combined", "combined", "rgba", "beauty", "image")  # layers, by preference
# Of the stored +X, -X, +Y, -Y, +Z and -Z: our front, right, back, left, up and down.
CUBE_FACES = [4, 1, 5, 0, 2, 3]


def read(path: Path) -> Frame:
    """Linear light in sRGB's primaries, as large as the display window. A cube is unfolded."""
    for part in _parts(path, header_only=True):
        for window in ("dataWindow", "displayWindow"):
            require_size(*_box(part.header[window])[2:], path.name)
        if "deep" in str(part.header.get("type")):
            raise ValueError(f"{path.name} holds deep samples. Flatten it, and export it again.")
    header, channels = _colour_layer(_parts(path), path.name)
    space = _colour_space(header, path.name)
    left, top, width, height = _box(header["dataWindow"])
    if "RY" in channels:
        channels |= _from_luminance_chroma(channels, space, width, height)
    names = [*"RGB"] if "R" in channels else [next(name for name in channels if name != "A")]
    names += ["A"] if "A" in channels and channels["A"].any() else []  # renderers leave it empty
    samples = np.stack([channels[name] for name in names], -1, dtype=np.float32)
    picture = from_samples(samples, premultiplied=True)
    declared = str(header.get("colorInteropID", ""))
    if declared == "data":
        picture = replace(picture, encoding=Encoding.DISTANCE)
    elif declared not in ("", "unknown") or "chromaticities" in header:
        picture = replace(as_colour(picture), pixels=space.light(picture.pixels))
    corner_x, corner_y, *size = _box(header["displayWindow"])
    picture = on_canvas(picture, left - corner_x, top - corner_y, *size)
    if "CUBE" in str(header.get("envmap")) and size[1] == 6 * size[0]:
        picture = _from_cube(picture)
    return described(picture, _exif_tags(header), str(header.get("xmp", "")).encode())


def write(path: Path, samples: np.ndarray, frame: Frame, xmp: bytes, half: bool) -> None:
    """Linear RGB or RGBA (H, W, C). The library hides a failed last write, so it is read back."""
    library, tags = _library(), frame.metadata.tags
    header: dict[str, Any] = {
        name: tags.text(tag) for name, tag in ATTRIBUTES.items() if tags.text(tag)
    }
    header |= {"xmp": xmp.decode()} if xmp else {}
    header |= {"compression": library.ZIP_COMPRESSION, "type": library.scanlineimage}
    header["colorInteropID"] = "data" if frame.encoding.is_data else "lin_rec709_scene"
    header |= {} if frame.encoding.is_data else {"chromaticities": SRGB_CHROMATICITIES}
    if samples.shape[-1] == 4:
        samples = np.dstack([samples[..., :3] * samples[..., 3:], samples[..., 3]])
    if half and (peak := np.abs(samples).max()) > LARGEST_HALF:
        raise ValueError(f"Half floats end at 65504, but this light reaches {peak:g}. Choose exr.")
    samples = samples.astype(np.float16) if half else samples
    try:
        library.File(header, {"RGBA"[: samples.shape[-1]]: samples}).write(str(path))
        _parts(path)
    except (RuntimeError, OSError) as error:
        raise OSError(errno.EFBIG, str(error)) from error


def _library() -> Any:
    import OpenEXR

    if not hasattr(OpenEXR, "File"):
        raise ValueError(
            "Your OpenEXR package is older than 3.3. For EXR files, run `pip install -U openexr` "
            "with ComfyUI's Python."
        )
    return OpenEXR


def _parts(path: Path, header_only: bool = False) -> list[Any]:
    try:
        parts = list(_library().File(str(path), True, header_only).parts)
    except RuntimeError as error:
        raise OSError(str(error).rpartition('". ')[2]) from error
    if not parts or not (header_only or all(part.channels for part in parts)):
        raise OSError("its pixels can't be decoded")
    return parts


def _box(window: Any) -> tuple[int, int, int, int]:
    """Left, top, width and height."""
    left, top, right, bottom = (int(value) for corner in window for value in corner)
    return left, top, right - left + 1, bottom - top + 1


def _colour_layer(parts: list[Any], name: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and channels of the finished picture, among a renderer's layers and parts."""
    layers: dict[tuple[int, str], dict[str, np.ndarray]] = {}
    for index, part in enumerate(parts):
        for full_name, channel in part.channels.items():
            layer, _, own = full_name.rpartition(".")
            own = (
                own[0].upper() if own.lower() in ("red", "green", "blue", "alpha") else own.upper()
            )
            layers.setdefault((index, layer.lower()), {})[own] = channel.pixels
    usable = [
        key for key, its in layers.items() if {*"RGB"} <= {*its} or {"Y", "RY", "BY"} <= {*its}
    ]
    usable = usable or [key for key, its in layers.items() if len({*its} - {"A"}) == 1]
    for ending in BEAUTY:
        if best := [key for key in usable if key[1] == ending or key[1].endswith(f".{ending}")]:
            usable = best if ending else best[:1]
            break
    if len(usable) != 1:
        listed = [channel for part in parts for channel in part.channels]
        raise ValueError(
            f"{name} has the channels {', '.join(listed[:12])}, and it isn't clear which are its "
            "picture. Export one RGB layer."
        )
    return parts[0].header | parts[usable[0][0]].header, layers[usable[0]]


def _colour_space(header: dict[str, Any], name: str) -> ColourSpace:
    declared = str(header.get("colorInteropID", "unknown"))
    if declared not in ("unknown", "data", ""):
        return from_interop_id(declared, name)
    corners = header.get("chromaticities") if declared != "data" else None
    corners = SRGB_CHROMATICITIES if corners is None else tuple(np.ravel(corners).tolist())
    return ColourSpace(CURVES["lin"], primaries(corners))


def _from_luminance_chroma(
    channels: dict[str, np.ndarray], space: ColourSpace, width: int, height: int
) -> dict[str, np.ndarray]:
    """R, G and B from Y, (R - Y) / Y and (B - Y) / Y, whose samples lie on every nth pixel."""
    from scipy import ndimage

    luminance = channels["Y"].astype(np.float32)

    def primary(name: str) -> np.ndarray:
        chroma = channels[name].astype(np.float32)
        steps = np.divide(chroma.shape, (height, width))
        full = ndimage.affine_transform(
            chroma, np.diag(steps), 0, (height, width), mode="nearest", order=1
        )
        return np.asarray((full + 1) * luminance)

    red, blue = primary("RY"), primary("BY")
    of_red, of_green, of_blue = space.to_xyz[1].tolist()
    return {"R": red, "G": (luminance - of_red * red - of_blue * blue) / of_green, "B": blue}


def _from_cube(picture: Frame) -> Frame:
    """A panorama from a column of six faces, whose outer pixels lie right on the cube's edges."""
    side = picture.size[0]
    holes = torch.zeros_like(picture.pixels[:, :1]) if picture.missing is None else picture.missing
    faces = torch.cat(torch.cat([picture.pixels, holes], 1).split(side, -2))[CUBE_FACES]
    faces[4:] = faces[4:].flip(-2, -1)
    inner = centres(side, faces) * (1 - 1 / side)
    faces = sample_flat(faces, inner, inner[:, None])
    packing = Packing(faces=True)
    pixels, missing = packing.unpack(faces).split(3, 1)
    cube = replace(picture, pixels=pixels).with_missing(missing).with_metadata(packing=packing)
    return replace(run_steps([Reproject("cube-faces")], cube, Report()), projection=None)


def _exif_tags(header: dict[str, Any]) -> dict[str, Any]:
    names = ATTRIBUTES | {"Artist": "Artist"}  # as OpenImageIO spells it
    tags: dict[str, Any] = {
        tag: as_exif_text(str(header[name])) for name, tag in names.items() if name in header
    }
    for name, sides in (("Latitude", "SN"), ("Longitude", "WE")):
        if isinstance(angle := header.get(name.lower()), float) and abs(angle) <= 180:
            minutes, seconds = divmod(abs(angle) * 3600, 60)
            tags |= {
                f"GPS{name}": (*divmod(minutes, 60), seconds),
                f"GPS{name}Ref": sides[angle >= 0],
            }
    return tags
