"""Videos made and read by FFmpeg's own programs and ExifTool, without the code under test."""

import json
import math
import subprocess

import numpy as np
import torch

from .files import write_tags
from .sphere import ray

RATE, SOUND_RATE = 10, 48000
TO_YUV = "scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int+full_chroma_inp"


def ffmpeg(*words, given=None):
    command = ["ffmpeg", "-v", "error", "-y", *map(str, words)]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def probe(path, *words):
    command = ["ffprobe", "-v", "error", "-of", "json", *(words or ["-show_streams"]), str(path)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def write_video(path, pictures, *options, sound=None, filters=TO_YUV):
    """Pictures (N, 3, H, W) and any sound (channels, n), as H.264 and AAC with little loss."""
    samples = (pictures.clamp(0, 1).permute(0, 2, 3, 1) * 65535).round().numpy().astype("<u2")
    size = f"{pictures.shape[-1]}x{pictures.shape[-2]}"
    inputs = ["-f", "rawvideo", "-pix_fmt", "rgb48le", "-s", size, "-r", RATE, "-i", "-"]
    if sound is not None:
        raw = path.with_suffix(".f32")
        raw.write_bytes(np.ascontiguousarray(sound.T, "<f4").tobytes())
        inputs += ["-f", "f32le", "-ar", SOUND_RATE, "-ac", len(sound), "-i", raw]
        inputs += ["-b:a", 128000 * len(sound), "-aac_pns", 0, "-aac_is", 0]
    coding = ["-vf", filters, "-colorspace", "bt709", "-pix_fmt", "yuv420p", "-c:v", "libx264"]
    coding += ["-crf", 8, "-preset", "veryfast", "-g", 5]
    ffmpeg(*inputs, *coding, *options, path, given=samples.tobytes())
    return path


def tag_v1(path, **tags):
    """Have ExifTool write Google's first spherical tags."""
    tags = {"Spherical": "true", "Stitched": "true", "StitchingSoftware": "tests", **tags}
    tags |= {"ProjectionType": "equirectangular"}
    write_tags(path, *(f"-XMP-GSpherical:{name}={value}" for name, value in tags.items()))
    return path


def read_video(path):
    """The pictures (N, 3, H, W) in 0..1, by the file's own colour tags."""
    stream = probe(path)["streams"][0]
    options = ["-sws_flags", "accurate_rnd+full_chroma_int", "-fps_mode", "passthrough"]
    raw = ffmpeg("-i", path, *options, "-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-")
    planes = np.frombuffer(raw, "<f4").reshape(-1, 3, stream["height"], stream["width"])
    return torch.from_numpy(planes[:, [2, 0, 1]])


def read_sound(path):
    """The first track's samples (channels, n), from the time 0."""
    channels = probe(path)["streams"][1]["channels"]
    raw = ffmpeg("-i", path, "-vn", "-af", "aresample=async=1:first_pts=0", "-f", "f32le", "-")
    return np.frombuffer(raw, "<f4").reshape(-1, channels).T


def frame_times(path):
    packets = probe(path, "-select_streams", "v", "-show_entries", "packet=pts_time")["packets"]
    return sorted(float(packet["pts_time"]) for packet in packets)


def sphere_tags(path):
    """What ffprobe reads of a file's projection and eyes."""
    side_data = probe(path)["streams"][0].get("side_data_list", [])
    return {name: value for each in side_data for name, value in each.items()}


def tone_from(yaw, pitch, seconds):
    """A tone as first-order AmbiX (4, n): W, left, up and front."""
    right, up, front = ray(yaw, pitch).tolist()
    tone = 0.4 * np.sin(math.tau * 440 * np.arange(round(seconds * SOUND_RATE)) / SOUND_RATE)
    return np.array([1, -right, up, front])[:, None] * tone


def direction_of_sound(samples):
    """The unit vector of AmbiX samples' mean intensity."""
    left, up, front = samples[1:4].astype(float) @ samples[0]
    return torch.nn.functional.normalize(torch.tensor([-left, up, front]), dim=0)


def degrees_between(first, second):
    return math.degrees(torch.cosine_similarity(first, second, 0).clamp(max=1).acos())
