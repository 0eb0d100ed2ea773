"""Files made and read without the code under test."""

import json
import struct
import subprocess

import numpy as np


def exiftool(path):
    """Every tag, by name."""
    return json.loads(subprocess.check_output(["exiftool", "-json", "-n", path]))[0]


def tag(path, **tags):
    """Have ExifTool write GPano tags."""
    words = [f"-XMP-GPano:{name}={value}" for name, value in tags.items()]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *words, path], check=True)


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


def adobe_rgb_profile(gamma=563 / 256):
    """A minimal ICC profile with Adobe RGB's published colorants."""

    def xyz(*values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(v * 65536) for v in values))

    curve = b"curv\0\0\0\0" + struct.pack(">IHH", 1, round(gamma * 256), 0)
    white = xyz(0.9642, 1.0, 0.8249)
    tags = {
        b"rXYZ": xyz(0.60974, 0.31111, 0.01947),
        b"gXYZ": xyz(0.20528, 0.62567, 0.06087),
        b"bXYZ": xyz(0.14919, 0.06322, 0.74457),
        b"wtpt": white,
        **dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve),
    }
    table, data, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, content in tags.items():
        table += name + struct.pack(">II", start + len(data), len(content))
        data += content
    header = struct.pack(">I4xI", start + len(data), 0x02100000) + b"mntrRGB XYZ " + bytes(12)
    return (header + b"acsp" + bytes(28) + white[8:]).ljust(128, b"\0") + table + data
