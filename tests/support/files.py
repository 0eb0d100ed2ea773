"""Files made and read without the code under test."""

import atexit
import json
import struct
import subprocess
import zlib
from fractions import Fraction
from functools import cache
from itertools import takewhile
from pathlib import Path

import numpy as np
import torch
from PIL import Image


@cache
def running_exiftool():
    """One process for all files, since starting takes far longer than reading or writing one."""
    command = ["exiftool", "-stay_open", "True", "-@", "-"]
    command += ["-common_args", "-charset", "filename=utf8"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.communicate, b"-stay_open\nFalse\n")
    return process


def ask_exiftool(path, *words):
    """What ExifTool prints for a file. Each word is a line of its argument file."""
    process = running_exiftool()
    lines = [*words, Path(path).absolute(), "-execute"]
    process.stdin.write("".join(f"{line}\n" for line in lines).encode())
    process.stdin.flush()
    return b"".join(takewhile(lambda line: not line.startswith(b"{ready}"), process.stdout))


def exiftool(path):
    """Every tag, by name."""
    (tags,) = json.loads(ask_exiftool(path, "-json", "-n"))
    assert "Error" not in tags, tags["Error"]
    return tags


def tag(path, **tags):
    """Have ExifTool write GPano tags."""
    write_tags(path, *(f"-XMP-GPano:{name}={value}" for name, value in tags.items()))


def write_tags(path, *words):
    said = ask_exiftool(path, "-overwrite_original", *words)
    assert b"1 image files updated" in said, said


CREDIT = {
    "Artist": "Zoë <O'Neill> 山",
    "Copyright": "© 2024 Zoë",
    "DateTimeOriginal": "2024:05:06 07:08:09",
    "Make": "RICOH",
    "Model": "THETA Z1",
}
POSE = {"PoseHeadingDegrees": 123, "InitialViewHeadingDegrees": 150, "InitialViewPitchDegrees": 10}


def as_from_a_camera(path):
    """Tag a 2:1 JPEG with `CREDIT` and `POSE`, a place, a serial number and a thumbnail."""
    thumbnail = path.absolute().with_name("thumbnail.jpg")
    Image.new("RGB", (16, 8), "magenta").save(thumbnail)
    place = ["-GPSLatitude=48.5", "-GPSLatitudeRef=N", "-GPSLongitude=2.25", "-GPSLongitudeRef=W"]
    others = [
        "-XMP:City=Brest",
        "-XMP:Rights=Ask me",
        "-IPTC:Credit=Agency",
        "-SerialNumber=S3CRET",
    ]
    words = [f"-EXIF:{name}={value}" for name, value in CREDIT.items()]
    write_tags(path, *words, *place, *others, f"-ThumbnailImage<={thumbnail}")
    tag(path, ProjectionType="equirectangular", **POSE)
    thumbnail.unlink()
    return path


def crop_tags(full_width, left, top, width, height):
    return {
        "FullPanoWidthPixels": full_width,
        "FullPanoHeightPixels": full_width // 2,
        "CroppedAreaLeftPixels": left,
        "CroppedAreaTopPixels": top,
        "CroppedAreaImageWidthPixels": width,
        "CroppedAreaImageHeightPixels": height,
    }


def ffmpeg_floats(path):
    """An EXR or HDR (3, H, W), as FFmpeg decodes it."""
    import av

    with av.open(str(path)) as file:
        frame = next(file.decode(video=0))
    planes = [np.frombuffer(plane, "<f4").reshape(frame.height, -1) for plane in frame.planes]
    return np.stack([planes[k][:, : frame.width] for k in (2, 0, 1)])


def store(path, planes, depth, **attributes):
    """Have OpenImageIO write (1, C, H, W). Each attribute is a field of its spec, or arguments."""
    import OpenImageIO as oiio

    spec = oiio.ImageSpec(planes.shape[-1], planes.shape[-2], planes.shape[1], depth)
    for name, value in attributes.items():
        setattr(spec, name, value) if hasattr(spec, name) else spec.attribute(name, *value)
    file = oiio.ImageOutput.create(str(path))
    assert file.open(str(path), spec)
    assert file.write_image(planes[0].permute(1, 2, 0).contiguous().numpy())
    file.close()
    return path


def plain_tiff(path, samples, order="<", big=False, tags=None):
    """Write samples (H, W, C) in one uncompressed strip. `tags` are whole numbers, by number."""
    height, width, channels = samples.shape
    strip = samples.astype(samples.dtype.newbyteorder(order)).tobytes()
    header = b"II" if order == "<" else b"MM"
    if big:
        header += struct.pack(f"{order}HHHQ", 43, 8, 0, 16 + len(strip))
    else:
        header += struct.pack(f"{order}HI", 42, 8 + len(strip))
    entries = {
        256: width,
        257: height,
        258: 8 * samples.itemsize,
        262: 2 if channels > 2 else 1,
        273: len(header),
        277: channels,
        279: len(strip),
        339: "uif".index(samples.dtype.kind) + 1,
        **(tags or {}),
    }
    count, entry, end = ("Q", "HHQI4x", bytes(8)) if big else ("H", "HHII", bytes(4))
    directory = struct.pack(order + count, len(entries))
    for number, value in sorted(entries.items()):
        directory += struct.pack(order + entry, number, 4, 1, value)
    path.write_bytes(header + strip + directory + end)
    return path


def add_png_chunk(path, name, content):
    """Put a chunk right after a PNG's header."""
    data, body = path.read_bytes(), name + content
    chunk = struct.pack(">I", len(content)) + body + struct.pack(">I", zlib.crc32(body))
    path.write_bytes(data[:33] + chunk + data[33:])


def grey_profile(gamma):
    curve = b"curv\0\0\0\0" + struct.pack(">IHH", 1, round(gamma * 256), 0)
    return _profile(b"GRAY", {b"kTRC": curve, b"wtpt": _xyz(0.9642, 1.0, 0.8249)})


def _xyz(*values):
    return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(v * 65536) for v in values))


def adobe_rgb_profile(gamma=563 / 256):
    """A minimal ICC profile with Adobe RGB's published colorants."""
    curve = b"curv\0\0\0\0" + struct.pack(">IHH", 1, round(gamma * 256), 0)
    white = _xyz(0.9642, 1.0, 0.8249)
    tags = {
        b"rXYZ": _xyz(0.60974, 0.31111, 0.01947),
        b"gXYZ": _xyz(0.20528, 0.62567, 0.06087),
        b"bXYZ": _xyz(0.14919, 0.06322, 0.74457),
        b"wtpt": white,
        **dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve),
    }
    return _profile(b"RGB ", tags)


def _profile(space, tags):
    table, data, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, content in tags.items():
        table += name + struct.pack(">II", start + len(data), len(content))
        data += content
    header = (
        struct.pack(">I4xI", start + len(data), 0x02100000) + b"mntr" + space + b"XYZ " + bytes(12)
    )
    return (header + b"acsp" + bytes(28) + tags[b"wtpt"][8:]).ljust(128, b"\0") + table + data


def v360(picture, options):
    """A picture (1, 3, H, W) through FFmpeg's filter, at 8 bits."""
    import av

    samples = (picture[0].permute(1, 2, 0) * 255).round().byte().contiguous().numpy()
    graph = av.filter.Graph()
    size = {"width": samples.shape[1], "height": samples.shape[0]}
    source = graph.add_buffer(**size, format="rgb24", time_base=Fraction(1))
    steps = graph.add("format", "gbrp"), graph.add("v360", options), graph.add("buffersink")
    graph.link_nodes(source, *steps).configure()
    graph.push(av.VideoFrame.from_ndarray(samples, "rgb24"))
    return torch.from_numpy(graph.pull().to_ndarray(format="rgb24")).permute(2, 0, 1)[None] / 255
