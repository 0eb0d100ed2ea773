"""OpenEXR files, through the format's own library."""

import errno
import math
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL.TiffImagePlugin import IFDRational

from ..filters.colour import SRGB_CHROMATICITIES, are_primaries, primaries
from ..frames.frame import Encoding, Frame
from ..frames.packing import Packing
from ..frames.recognition import is_grey
from ..frames.tags import as_exif_text
from ..geometry.interpolation import sample_flat
from ..geometry.projection import centres
from ..runtime.report import Report
from ..steps.reproject import Reproject
from ..steps.step import run_steps
from .exr_headers import require_readable
from .headers import described
from .profiles import CURVES, ColourSpace, Managed, from_interop_id
from .samples import as_colour, from_samples, is_from_a_camera, on_canvas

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
DEPTH = ("depth", "z")  # the names that renderers give a layer of depth, or its channel
LUMINANCE_CHROMA = {"Y", "RY", "BY"}
SHORT_NAMES = {"RED": "R", "GREEN": "G", "BLUE": "B", "ALPHA": "A"}
# Of the stored +X, -X, +Y, -Y, +Z and -Z: our front, right, back, left, up and down.
CUBE_FACES = [4, 1, 5, 0, 2, 3]


class Layer(NamedTuple):
    """Channels (H, W) that share a prefix, by their own names, and the header of their part."""

    name: str
    header: dict[str, Any]
    channels: dict[str, np.ndarray]

    @property
    def is_colour(self) -> bool:
        """Whether it holds RGB, or luminance and chroma."""
        return self.channels.keys() >= {"R", "G", "B"} or self.channels.keys() >= LUMINANCE_CHROMA

    @property
    def only_channel(self) -> str | None:
        """The name of its one channel, alpha apart, if it has no more."""
        names = self.channels.keys() - {"A"}
        return names.pop() if len(names) == 1 else None

    @property
    def is_named_depth(self) -> bool:
        """Whether its own name, or that of its one channel, says that it is depth."""
        return any(map(self.is_called, DEPTH)) or (self.only_channel or "").lower() in DEPTH

    def is_called(self, name: str) -> bool:
        """Whether this is its name, with or without that of a view layer before it."""
        return f".{self.name.lower()}".endswith(f".{name}")


def read(path: Path, managed: Managed) -> Frame:
    """Light in sRGB's primaries, or depth, as large as the display window. A cube is unfolded."""
    require_readable(path)
    layer = _picture_layer(_layers(_parts(path)), path.name)
    header = layer.header
    frame = _layer_frame(layer, path.name, managed)
    left, top, _, _ = _box(header["dataWindow"])
    canvas_left, canvas_top, width, height = _box(header["displayWindow"])
    frame = on_canvas(frame, left - canvas_left, top - canvas_top, width, height)
    if "CUBE" in str(header.get("envmap")) and height == 6 * width:
        frame = _from_cube(frame)
    return described(frame, _exif_tags(header), str(header.get("xmp", "")).encode())


def write(path: Path, samples: np.ndarray, frame: Frame, xmp: bytes, half: bool) -> None:
    """Linear RGB or RGBA (H, W, C). The library hides a failed last write, so it is read back."""
    if samples.shape[-1] == 4:
        samples = np.dstack([samples[..., :3] * samples[..., 3:], samples[..., 3]])
    if half and (peak := np.abs(samples).max()) > LARGEST_HALF:
        raise ValueError(
            f"Half floats end at 65504, but this reaches {peak:g}. Choose exr, in full floats."
        )
    samples = samples.astype(np.float16) if half else samples
    channels = {"RGBA"[: samples.shape[-1]]: samples}
    try:
        _library().File(_new_header(frame, xmp), channels).write(str(path))
        _parts(path)
    except (RuntimeError, OSError) as error:
        raise OSError(errno.EFBIG, str(error)) from error


def _new_header(frame: Frame, xmp: bytes) -> dict[str, Any]:
    library, tags = _library(), frame.metadata.tags
    header = {"compression": library.ZIP_COMPRESSION, "type": library.scanlineimage}
    header |= {name: text for name, tag in ATTRIBUTES.items() if (text := tags.text(tag))}
    if xmp:
        header["xmp"] = xmp.decode()
    if frame.encoding.is_data:
        return header | {"colorInteropID": "data"}
    return header | {"colorInteropID": "lin_rec709_scene", "chromaticities": SRGB_CHROMATICITIES}


def _library() -> Any:
    import OpenEXR

    if not hasattr(OpenEXR, "File"):
        raise ValueError(
            "Your OpenEXR package is older than 3.3. For EXR files, run `pip install -U openexr` "
            "with ComfyUI's Python."
        )
    return OpenEXR


def _parts(path: Path) -> list[Any]:
    try:
        parts = list(_library().File(str(path), separate_channels=True).parts)
    except RuntimeError as error:
        raise OSError(str(error).rpartition('". ')[2]) from error
    if not parts or not all(part.channels for part in parts):
        raise OSError("its pixels can't be decoded")
    return parts


def _box(window: Any) -> tuple[int, int, int, int]:
    """Left, top, width and height."""
    left, top, right, bottom = (int(value) for corner in window for value in corner)
    return left, top, right - left + 1, bottom - top + 1


def _layers(parts: list[Any]) -> list[Layer]:
    """The layers of all parts. A part takes any attribute that it lacks from the first."""
    layers: dict[tuple[int, str], Layer] = {}
    for index, part in enumerate(parts):
        header = parts[0].header | part.header
        for full_name, channel in part.channels.items():
            prefix, _, own_name = full_name.rpartition(".")
            layer = layers.setdefault((index, prefix), Layer(prefix, header, {}))
            layer.channels[SHORT_NAMES.get(own_name.upper(), own_name.upper())] = channel.pixels
    return list(layers.values())


def _picture_layer(layers: list[Layer], file_name: str) -> Layer:
    """The finished picture among a renderer's layers, or its depth if it has no colour."""
    single = [layer for layer in layers if layer.only_channel]
    candidates = (
        [layer for layer in layers if layer.is_colour]
        or [layer for layer in single if layer.is_called("depth")]  # Blender's mist is a Z too
        or [layer for layer in single if layer.is_named_depth]
        or single
    )
    for name in BEAUTY:
        if named := [layer for layer in candidates if layer.is_called(name)]:
            candidates = named if name else named[:1]  # of unnamed parts, the first is the picture
            break
    if len(candidates) != 1:
        names = [f"{layer.name}.{own}".lstrip(".") for layer in layers for own in layer.channels]
        raise ValueError(
            f"{file_name} has the channels {', '.join(names[:12])}, and it isn't clear which are "
            "its picture. Export one RGB layer."
        )
    return candidates[0]


def _layer_frame(layer: Layer, file_name: str, managed: Managed) -> Frame:
    """A layer's data window, as light in sRGB's primaries or as depth with its stored numbers."""
    header = layer.header
    frame = from_samples(_samples(layer, file_name), premultiplied=not layer.is_named_depth)
    is_plain_grey = is_grey(frame.pixels)
    if header.get("colorInteropID") == "data" or (is_plain_grey and layer.is_named_depth):
        return replace(frame, encoding=Encoding.DISTANCE)
    if not managed.covers(is_plain_grey):
        return frame
    if space := _declared_space(header, file_name):
        return replace(as_colour(frame), pixels=space.light(frame.pixels))
    return as_colour(frame) if is_from_a_camera(_exif_tags(header)) else frame


def _samples(layer: Layer, file_name: str) -> np.ndarray:
    """Grey or RGB floats (H, W, C), and then any alpha."""
    channels = layer.channels
    if layer.only_channel:
        planes = [channels[layer.only_channel]]
    elif channels.keys() >= LUMINANCE_CHROMA:
        space = _declared_space(layer.header, file_name) or ColourSpace.named("lin", "rec709")
        planes = _from_luminance_chroma(channels, space, *_box(layer.header["dataWindow"])[2:])
    else:
        planes = [channels[name] for name in "RGB"]
    if "A" in channels and channels["A"].any():  # renderers leave it empty
        planes.append(channels["A"])
    return np.stack(planes, -1, dtype=np.float32)


def _declared_space(header: dict[str, Any], file_name: str) -> ColourSpace | None:
    identifier = str(header.get("colorInteropID", ""))
    if identifier not in ("", "unknown", "data"):
        return from_interop_id(identifier, file_name)
    chromaticities = tuple(np.ravel(header.get("chromaticities", ())).tolist())
    if are_primaries(chromaticities):
        return ColourSpace(CURVES["lin"], primaries(chromaticities))
    return None


def _from_luminance_chroma(
    channels: dict[str, np.ndarray], space: ColourSpace, width: int, height: int
) -> list[np.ndarray]:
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
    green = (luminance - of_red * red - of_blue * blue) / of_green
    return [red, green, blue]


def _from_cube(frame: Frame) -> Frame:
    """A panorama from a column of six faces, whose outer pixels lie right on the cube's edges."""
    side = frame.size[0]
    holes = frame.missing_mask()
    faces = torch.cat(torch.cat([frame.pixels, holes], 1).split(side, -2))[CUBE_FACES]
    faces[4:] = faces[4:].flip(-2, -1)
    inner = centres(side, faces) * (1 - 1 / side)
    faces = sample_flat(faces, inner, inner[:, None])
    packing = Packing(faces=True)
    pixels, missing = packing.unpack(faces).split(3, 1)
    cube = replace(frame, pixels=pixels).with_missing(missing).with_metadata(packing=packing)
    return replace(run_steps([Reproject("cube-faces")], cube, Report()), projection=None)


def _exif_tags(header: dict[str, Any]) -> dict[str, Any]:
    """The standard attributes of credit, camera and place, as EXIF tags by name."""
    names = ATTRIBUTES | {"Artist": "Artist"}  # as OpenImageIO spells it
    tags: dict[str, Any] = {
        tag: as_exif_text(str(header[name])) for name, tag in names.items() if name in header
    }
    for name, sides in (("Latitude", "SN"), ("Longitude", "WE")):
        if isinstance(angle := header.get(name.lower()), float) and abs(angle) <= 180:
            minutes, seconds = divmod(abs(angle) * 3600, 60)
            tags[f"GPS{name}"] = (*divmod(minutes, 60), seconds)
            tags[f"GPS{name}Ref"] = sides[angle >= 0]
    if isinstance(metres := header.get("altitude"), float) and math.isfinite(metres):
        tags["GPSAltitude"] = IFDRational(round(100 * abs(metres)), 100)
        tags["GPSAltitudeRef"] = bytes([metres < 0])  # 1 is below sea level
    return tags
